//! Covering every pair of groups that meet with few searches, which find few pairs that do not.
//!
//! One search does for a run of groups unless it could turn up many useless pairs. Otherwise the run
//! is halved, into two searches within and one between.

use std::ops::Range;

use super::groups::Group;
use crate::state::{PairFilter, Purpose};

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

pub(super) struct Plan {
    pub purpose: Purpose,
    pub searches: Vec<Search>,
    /// Whether they cover any two groups that do not meet.
    pub is_wasteful: bool,
    pub movers_all_meet: bool,
}

impl Plan {
    pub fn new(purpose: Purpose) -> Self {
        Self { purpose, searches: Vec::new(), is_wasteful: false, movers_all_meet: true }
    }

    pub fn cover(&mut self, groups: &[Group]) {
        self.searches.clear();
        self.is_wasteful = false;
        self.within(groups);
        let movers = groups
            .iter()
            .map(|group| group.class)
            .filter(|class| class.exclusion_group != PairFilter::RESTING);
        self.movers_all_meet = movers.clone().all(|a| movers.clone().all(|b| a.meets(b, self.purpose)));
    }

    fn within(&mut self, groups: &[Group]) {
        let Some(waste) = waste(groups, groups, self.purpose) else { return };
        if !self.accept(Search::Within(members(groups)), waste.div_ceil(2)) {
            let (a, b) = halve(groups);
            self.within(a);
            self.within(b);
            self.between(a, b);
        }
    }

    fn between(&mut self, a: &[Group], b: &[Group]) {
        let Some(waste) = waste(a, b, self.purpose) else { return };
        if !self.accept(Search::Between(members(a), members(b)), waste) {
            // The side that stays whole is searched twice, so let that be the smaller.
            let splits_a: bool = b.len() == 1 || (a.len() > 1 && members(a).len() >= members(b).len());
            let ((first, second), whole) = if splits_a { (halve(a), b) } else { (halve(b), a) };
            self.between(first, whole);
            self.between(second, whole);
        }
    }

    fn accept(&mut self, search: Search, waste: u64) -> bool {
        let tolerable: bool = waste <= TOLERATED_WASTE * search.box_count() as u64;
        if tolerable {
            self.searches.push(search);
            self.is_wasteful |= waste > 0;
        }
        tolerable
    }
}

/// How many ordered pairs of members cannot pair, or `None` if none can. It is zero for one group on
/// each side, so only runs of several are ever halved.
fn waste(a: &[Group], b: &[Group], purpose: Purpose) -> Option<u64> {
    let (mut waste, mut useful): (u64, bool) = (0, false);
    for first in a {
        for second in b {
            if first.class.meets(second.class, purpose) {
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
