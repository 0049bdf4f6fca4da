//! The broad phase: finding the pairs of colliders whose bounding boxes overlap, and whose filters let them
//! pair.
//!
//! - `bounds`, `prediction` and `ball_blocks` place the colliders and compute their boxes.
//! - `groups` and `plan` decide which sets of boxes to search against each other, and `finders` and
//!   `tree_queries` search.
//! - `rods` drops the pairs of long, thin colliders whose boxes are far larger than they are.
//! - `sorted_pairs` and `key_sort` put the pairs in an order that does not depend on how they were found.

mod ball_blocks;
mod bounds;
mod finders;
mod groups;
pub(crate) mod key_sort;
mod limit;
mod motion;
mod plan;
mod prediction;
mod rods;
mod sorted_pairs;
mod tree_queries;

use std::ops::Range;

use throng_exec::{List, Workers};
use throng_pairs::{Aabb, DEFAULT_PAIR_LIMIT};

pub(crate) use self::{
    bounds::{PlacementJob, update_bounds},
    finders::{Choice, Finders, Installer},
    motion::{BodyRef, INNER_SCALE, PredictedMotion, WideMotion},
    prediction::{Predictions, WIDTHS_AHEAD, margin, outruns_reach},
    sorted_pairs::SortedPairs,
};
use self::{
    groups::Groups,
    limit::{Failure, PairBudget},
    plan::{Plan, Search},
    tree_queries::TreeQueries,
};
use crate::{
    base::{Error, StepStats},
    geometry::Geometry,
    state::{Bodies, Colliders, Purpose, SolverSet},
};

/// A box costs the pair finder about a fifth of what a query costs the tree. So resting colliders go through
/// the finder while there are at most this many for each moving collider. Beyond that, the moving colliders
/// query the tree instead.
const RESTING_PER_MOVING: usize = 4;

/// After a single search of all boxes has failed, none is tried for this many steps.
const SINGLE_SEARCH_RETRY_STEPS: u32 = 64;

type Pair = [u32; 2];

/// Pairs of collider rows whose boxes overlap.
#[derive(Clone, Copy)]
pub(crate) struct BoxPairs<'a> {
    pub pairs: &'a [Pair],
    /// Whether some of the pairs may be ruled out by their layers, or by being on one body.
    pub need_filtering: bool,
    /// A pair whose rows are both below this needs no filtering in any case.
    pub trusted_rows: u32,
}

impl<'a> BoxPairs<'a> {
    pub fn trusted(pairs: &'a [Pair]) -> Self {
        Self { pairs, need_filtering: false, trusted_rows: u32::MAX }
    }
}

pub(crate) struct BroadPhase<const N: usize> {
    pub finders: Finders<N>,
    pub pair_limit: usize,
    groups: Groups,
    plan: Plan,
    /// The revision of the colliders that the groups and searches were made for.
    planned_for: Option<u64>,
    single_search_delay: u32,
    /// The boxes in the order of the groups' members.
    grouped_boxes: List<Aabb<N>>,
    tree_queries: TreeQueries,
    pairs: List<Pair>,
}

impl<const N: usize> BroadPhase<N> {
    pub fn new(purpose: Purpose) -> Self {
        Self {
            finders: Finders::new(),
            pair_limit: DEFAULT_PAIR_LIMIT,
            groups: Groups::default(),
            plan: Plan::new(purpose),
            planned_for: None,
            single_search_delay: 0,
            grouped_boxes: List::default(),
            tree_queries: TreeQueries::default(),
            pairs: List::default(),
        }
    }

    pub fn release_memory(&mut self) {
        let mut fresh = Self { pair_limit: self.pair_limit, ..Self::new(self.plan.purpose) };
        std::mem::swap(&mut fresh.finders, &mut self.finders);
        fresh.finders.keep_one();
        *self = fresh;
    }

    /// Call after a restore. The colliders' revision counts along one history, and the same number may mean
    /// other colliders in another.
    pub fn forget_plan(&mut self) {
        self.planned_for = None;
    }

    /// Finds the pairs of rows whose boxes overlap, of which at least one is moving. Fails at the pair limit.
    /// `expected` is about how many of them will be of use.
    pub fn find<D: Geometry<N>>(
        &mut self,
        workers: Workers,
        bodies: &Bodies<N, D>,
        colliders: &Colliders<N, D>,
        expected: usize,
        stats: &mut StepStats,
    ) -> Result<BoxPairs<'_>, Error> {
        let moving = colliders.sets.rows(SolverSet::Moving);
        let resting = colliders.sets.resting();
        let uses_tree = resting.len() > RESTING_PER_MOVING * moving.len();
        let count = if uses_tree { moving.end } else { resting.end };
        if self.planned_for.replace(colliders.revision) != Some(colliders.revision) {
            self.groups.sort(&colliders.pair_filters[..count], &bodies.pool);
            self.plan.cover(self.groups.list());
        }
        let boxes = &colliders.boxes[..count];
        let budget = PairBudget::new(self.plan.purpose, self.pair_limit);
        let limit = budget.pairs;
        self.finders.rewind();
        let need_filtering = self.groups.needs_filtering || self.plan.is_wasteful;
        let trusted_rows =
            if self.plan.all_moving_can_pair && !self.groups.needs_filtering { moving.end as u32 } else { 0 };
        let planned: usize = self.plan.searches.iter().map(Search::box_count).sum();
        stats.boxes_searched += planned;

        if !uses_tree && self.plan.searches == [Search::Within(0..count)] {
            let pairs = self.finders.next(limit).find(boxes).map_err(|error| budget.error(error.into()))?;
            stats.box_pairs += pairs.len();
            return Ok(BoxPairs { pairs, need_filtering, trusted_rows });
        }
        self.pairs.clear();
        let searched_all = self.try_single_search(boxes, planned, (expected, limit), stats);
        let mut outcome = if searched_all { Ok(()) } else { self.run_searches(boxes, limit) };
        if uses_tree && outcome.is_ok() {
            outcome = self
                .tree_queries
                .append(workers, colliders, self.plan.purpose, limit, &mut self.pairs, stats)
                .ok_or(Failure::TooManyPairs);
        }
        self.pairs.fit_capacity();
        outcome.map_err(|failure| budget.error(failure))?;
        stats.box_pairs += self.pairs.len();
        Ok(BoxPairs { pairs: &self.pairs, need_filtering: need_filtering || searched_all, trusted_rows })
    }

    /// Tries one search of all boxes in place of the plan, and returns whether that succeeded.
    ///
    /// A plan guards against the worst case, so it searches each moving box twice if many others rest, and
    /// many times if there are many layers. A single search is then usually cheaper. It gives up once it has
    /// found as many more pairs than `expected` as the plan would have searched more boxes.
    fn try_single_search(
        &mut self,
        boxes: &[Aabb<N>],
        planned: usize,
        (expected, limit): (usize, usize),
        stats: &mut StepStats,
    ) -> bool {
        self.single_search_delay = self.single_search_delay.saturating_sub(1);
        if 2 * planned <= 3 * boxes.len() || self.single_search_delay > 0 {
            return false;
        }
        let Ok(pairs) = self.finders.next(limit.min(expected + planned - boxes.len())).find(boxes) else {
            self.single_search_delay = SINGLE_SEARCH_RETRY_STEPS;
            stats.boxes_searched += boxes.len();
            return false;
        };
        self.pairs.extend_from_slice(pairs);
        stats.boxes_searched -= planned - boxes.len();
        true
    }

    fn run_searches(&mut self, boxes: &[Aabb<N>], limit: usize) -> Result<(), Failure> {
        if self.plan.searches.is_empty() {
            return Ok(());
        }
        let members = self.groups.members();
        self.grouped_boxes.clear();
        self.grouped_boxes.extend(members.iter().map(|&row| boxes[row as usize]));
        self.grouped_boxes.fit_capacity();
        for search in &self.plan.searches {
            let boxes = |range: &Range<usize>| -> &[Aabb<N>] { &self.grouped_boxes[range.clone()] };
            let finder = self.finders.next(limit - self.pairs.len());
            let (found, first, second) = match search {
                Search::Within(all) => (finder.find(boxes(all)), all.start, all.start),
                Search::Between(a, b) => (finder.find_between(boxes(a), boxes(b)), a.start, b.start),
            };
            self.pairs.extend(
                found?.iter().map(|&[i, j]| [members[first + i as usize], members[second + j as usize]]),
            );
        }
        Ok(())
    }
}
