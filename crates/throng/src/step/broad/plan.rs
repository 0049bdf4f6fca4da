//! Covering every pair of groups that meet with few searches, which find few pairs that do not.
//!
//! One search does for a run of groups unless it could turn up many useless pairs. Otherwise the run
//! is halved, so a collider takes part in about as many searches as the logarithm of the group count.

use std::ops::Range;

use super::groups::Group;

/// A search is split if it could find more than this many useless pairs for each box.
const TOLERATED_WASTE: u64 = 2;

/// Ranges of the groups' members.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Search {
    Within(Range<usize>),
    Between(Range<usize>, Range<usize>),
}

impl Search {
    pub fn box_count(&self) -> usize {
        match self {
            Self::Within(all) => all.len(),
            Self::Between(a, b) => a.len() + b.len(),
        }
    }
}

pub(super) fn plan(groups: &[Group], searches: &mut Vec<Search>) {
    searches.clear();
    within(groups, searches);
}

fn within(groups: &[Group], searches: &mut Vec<Search>) {
    let Some(waste) = waste(groups, groups) else { return };
    if waste / 2 <= TOLERATED_WASTE * members(groups).len() as u64 {
        return searches.push(Search::Within(members(groups)));
    }
    let (a, b) = halve(groups);
    within(a, searches);
    within(b, searches);
    between(a, b, searches);
}

fn between(a: &[Group], b: &[Group], searches: &mut Vec<Search>) {
    let Some(waste) = waste(a, b) else { return };
    if waste <= TOLERATED_WASTE * (members(a).len() + members(b).len()) as u64 {
        return searches.push(Search::Between(members(a), members(b)));
    }
    // The side that stays whole is searched twice, so let that be the smaller.
    let splits_a: bool = b.len() == 1 || (a.len() > 1 && members(a).len() >= members(b).len());
    let ((first, second), whole) = if splits_a { (halve(a), b) } else { (halve(b), a) };
    between(first, whole, searches);
    between(second, whole, searches);
}

/// How many ordered pairs of members cannot pair, or `None` if none can. It is zero for one group on
/// each side, so only runs of several are ever halved.
fn waste(a: &[Group], b: &[Group]) -> Option<u64> {
    let (mut waste, mut useful): (u64, bool) = (0, false);
    for first in a {
        for second in b {
            if first.class.meets(second.class) {
                useful = true;
            } else {
                waste += first.members.len() as u64 * second.members.len() as u64;
            }
        }
    }
    useful.then_some(waste)
}

fn members(groups: &[Group]) -> Range<usize> {
    groups[0].members.start..groups[groups.len() - 1].members.end
}

/// Two runs with about as many members each.
fn halve(groups: &[Group]) -> (&[Group], &[Group]) {
    let middle: usize = members(groups).start + members(groups).len() / 2;
    groups.split_at(groups.partition_point(|group| group.members.end <= middle).clamp(1, groups.len() - 1))
}
