//! The broad phase: finding the pairs of colliders whose bounding boxes overlap, and that may pair.

mod bounds;
mod finders;
mod groups;
pub(crate) mod key_sort;
mod limit;
mod motion;
mod plan;
mod prediction;
mod sorted_pairs;
mod tree_queries;

use std::ops::Range;

use throng_exec::{List, Workers};
use throng_pairs::{Aabb, DEFAULT_PAIR_LIMIT, PairFinder};

pub(crate) use self::{
    bounds::update_bounds,
    finders::{Choice, Finders, Installer},
    motion::{BodyRef, CORE_SCALE, PredictedMotion, WideMotion},
    prediction::Predictions,
    sorted_pairs::SortedPairs,
};
use self::{
    groups::Groups,
    limit::{Allowance, Failure},
    plan::{Plan, Search},
    tree_queries::TreeQueries,
};
use crate::{
    base::{Error, StepStats},
    geometry::Geometry,
    state::{Bodies, Colliders, Purpose, SolverSet},
};

/// A box costs the finder about a fifth of what a query costs the tree. So resting colliders go through
/// the finder while there are at most this many for each moving one, and beyond that cost nothing.
const STATICS_PER_MOVER: usize = 4;

const STEPS_AFTER_A_LOST_GAMBLE: u32 = 64;

type Pair = [u32; 2];

/// Pairs of rows whose boxes overlap.
#[derive(Clone, Copy)]
pub(crate) struct BoxPairs<'a> {
    pub pairs: &'a [Pair],
    /// Whether layers or bodies may rule some out.
    pub need_filtering: bool,
    /// Even then, none whose rows are both below this.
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
    steps_until_gamble: u32,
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
            steps_until_gamble: 0,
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

    /// Revisions count along one history, and mean nothing in another.
    pub fn forget_plan(&mut self) {
        self.planned_for = None;
    }

    pub fn find<D: Geometry<N>>(
        &mut self,
        workers: Workers,
        bodies: &Bodies<N, D>,
        colliders: &Colliders<N, D>,
        stats: &mut StepStats,
    ) -> Result<BoxPairs<'_>, Error> {
        let (moving, fixed): (Range<usize>, Range<usize>) =
            (colliders.sets.rows(SolverSet::Moving), colliders.sets.resting());
        let uses_tree: bool = fixed.len() > STATICS_PER_MOVER * moving.len();
        let count: usize = if uses_tree { moving.end } else { fixed.end };
        if self.planned_for.replace(colliders.revision) != Some(colliders.revision) {
            self.groups.sort(&colliders.pair_filters[..count], &bodies.pool);
            self.plan.cover(self.groups.list());
        }
        let boxes = &colliders.boxes[..count];
        let allowance = Allowance::new(self.plan.purpose, self.pair_limit);
        let limit = allowance.pairs;
        self.finders.rewind();
        let need_filtering: bool = self.groups.is_rough || self.plan.is_wasteful;
        let trusted_rows: u32 =
            if self.plan.movers_all_meet && !self.groups.is_rough { moving.end as u32 } else { 0 };
        let planned: usize = self.plan.searches.iter().map(Search::box_count).sum();
        stats.boxes_searched += planned;

        if !uses_tree && self.plan.searches == [Search::Within(0..count)] {
            let pairs: &[Pair] =
                self.finders.next(limit).find(boxes).map_err(|error| allowance.explain(error.into()))?;
            stats.box_pairs += pairs.len();
            return Ok(BoxPairs { pairs, need_filtering, trusted_rows });
        }
        self.pairs.clear();
        let gambled: bool = self.gamble(boxes, planned, limit, stats);
        let mut outcome = if gambled { Ok(()) } else { self.run_searches(boxes, limit) };
        if uses_tree && outcome.is_ok() {
            outcome = self
                .tree_queries
                .append(workers, colliders, (self.plan.purpose, limit), &mut self.pairs, stats)
                .ok_or(Failure::TooManyPairs);
        }
        self.pairs.settle();
        outcome.map_err(|failure| allowance.explain(failure))?;
        stats.box_pairs += self.pairs.len();
        Ok(BoxPairs { pairs: &self.pairs, need_filtering: need_filtering || gambled, trusted_rows })
    }

    /// A plan guards against the worst, and with many layers it searches each box many times. Where it
    /// does, this tries one search of everything, which gives up once it has cost as much as the plan.
    fn gamble(&mut self, boxes: &[Aabb<N>], planned: usize, limit: usize, stats: &mut StepStats) -> bool {
        self.steps_until_gamble = self.steps_until_gamble.saturating_sub(1);
        if planned <= 2 * boxes.len() || self.steps_until_gamble > 0 {
            return false;
        }
        let Ok(pairs) = self.finders.next(limit.min(planned - boxes.len())).find(boxes) else {
            self.steps_until_gamble = STEPS_AFTER_A_LOST_GAMBLE;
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
        let members: &[u32] = self.groups.members();
        self.grouped_boxes.clear();
        self.grouped_boxes.extend(members.iter().map(|&row| boxes[row as usize]));
        self.grouped_boxes.settle();
        for search in &self.plan.searches {
            let boxes = |range: &Range<usize>| -> &[Aabb<N>] { &self.grouped_boxes[range.clone()] };
            let finder: &mut PairFinder<N> = self.finders.next(limit - self.pairs.len());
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
