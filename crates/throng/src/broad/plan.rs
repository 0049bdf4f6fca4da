//! Planning the searches: few of them must cover every two groups that can pair, and find few pairs that
//! cannot.
//!
//! One search serves a run of groups unless it could find too many useless pairs. Then the run is halved,
//! which gives a search within each half and one between the halves.

use std::ops::Range;

use super::groups::Group;
use crate::state::{PairFilter, Purpose};

/// A search is split if it could find more than this many useless pairs for each box.
const TOLERATED_WASTE: u64 = 2;

/// A search within one range of the groups' members, or between two ranges.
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
    /// Whether the searches cover any two groups that cannot pair.
    pub is_wasteful: bool,
    pub all_moving_can_pair: bool,
}

impl Plan {
    pub fn new(purpose: Purpose) -> Self {
        Self { purpose, searches: Vec::new(), is_wasteful: false, all_moving_can_pair: true }
    }

    pub fn cover(&mut self, groups: &[Group]) {
        self.searches.clear();
        self.is_wasteful = false;
        self.within(groups);
        let moving_classes = groups
            .iter()
            .map(|group| group.class)
            .filter(|class| class.exclusion_group != PairFilter::RESTING);
        self.all_moving_can_pair =
            moving_classes.clone().all(|a| moving_classes.clone().all(|b| a.can_pair(b, self.purpose)));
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
            // The side that stays whole is searched twice, so it should be the smaller.
            let splits_a = b.len() == 1 || (a.len() > 1 && members(a).len() >= members(b).len());
            let ((first, second), whole) = if splits_a { (halve(a), b) } else { (halve(b), a) };
            self.between(first, whole);
            self.between(second, whole);
        }
    }

    fn accept(&mut self, search: Search, waste: u64) -> bool {
        let tolerable = waste <= TOLERATED_WASTE * search.box_count() as u64;
        if tolerable {
            self.searches.push(search);
            self.is_wasteful |= waste > 0;
        }
        tolerable
    }
}

/// Counts the ordered pairs of members that cannot pair, or returns `None` if no pair can. With one group on
/// each side the count is zero or `None`, so only runs of several groups are ever halved.
fn waste(a: &[Group], b: &[Group], purpose: Purpose) -> Option<u64> {
    let mut waste: u64 = 0;
    let mut useful = false;
    for first in a {
        for second in b {
            if first.class.can_pair(second.class, purpose) {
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

/// Splits a run of groups into two with about the same number of members.
fn halve(groups: &[Group]) -> (&[Group], &[Group]) {
    let middle = members(groups).start + members(groups).len() / 2;
    groups.split_at(groups.partition_point(|group| group.members.end <= middle).clamp(1, groups.len() - 1))
}
