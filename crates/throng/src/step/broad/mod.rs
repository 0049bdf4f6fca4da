//! Finding the pairs of collider rows whose boxes overlap, and that may pair.

mod groups;
mod plan;
mod statics;

use std::ops::Range;

use throng_exec::{Crew, List};
use throng_pairs::{Aabb, DEFAULT_PAIR_LIMIT, PairFinder};

use self::{
    groups::Groups,
    plan::{Plan, Search},
    statics::TreeQueries,
};
use crate::{
    Error, StepStats,
    dimension::Dimension,
    state::{Bodies, Colliders, Purpose, Zone},
};

/// A box costs the finder about a fifth of what a query costs the tree. So resting colliders go through
/// the finder while there are at most this many for each moving one, and beyond that cost nothing.
const STATICS_PER_MOVER: usize = 4;

/// A pair of solids takes this many times the memory of others, and counts so against the pair limit.
const PAIRS_PER_CONTACT: usize = 8;

const STEPS_AFTER_A_LOST_GAMBLE: u32 = 64;

type Pair = [u32; 2];

/// Pairs of rows whose boxes overlap.
#[derive(Clone, Copy)]
pub(crate) struct BoxPairs<'a> {
    pub pairs: &'a [Pair],
    /// Whether layers or bodies may rule some out.
    pub need_filtering: bool,
}

pub(crate) struct BroadPhase<const N: usize> {
    pub finder: PairFinder<N>,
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
            finder: PairFinder::new(),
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
        std::mem::swap(&mut fresh.finder, &mut self.finder);
        fresh.finder.shrink_to_fit();
        *self = fresh;
    }

    /// The most pairs that a search may find.
    fn room(&self) -> usize {
        self.pair_limit / if self.plan.purpose == Purpose::Contacts { PAIRS_PER_CONTACT } else { 1 }
    }

    pub fn find<D: Dimension<N>>(
        &mut self,
        crew: Crew,
        bodies: &Bodies<N, D>,
        colliders: &Colliders<N, D>,
        stats: &mut StepStats,
    ) -> Result<BoxPairs<'_>, Error> {
        let (moving, fixed): (Range<usize>, Range<usize>) =
            (colliders.zones.rows(Zone::Moving), colliders.zones.resting());
        let uses_tree: bool = fixed.len() > STATICS_PER_MOVER * moving.len();
        let count: usize = if uses_tree { moving.end } else { fixed.end };
        if self.planned_for.replace(colliders.revision) != Some(colliders.revision) {
            self.groups.sort(&colliders.memberships[..count], &bodies.pool);
            self.plan.cover(self.groups.list());
        }
        let (boxes, limit): (&[Aabb<N>], usize) = (&colliders.boxes[..count], self.room());
        let too_many = Error::TooManyPairs { limit: self.pair_limit };
        let need_filtering: bool = self.groups.is_rough || self.plan.is_wasteful;
        let planned: usize = self.plan.searches.iter().map(Search::box_count).sum();
        stats.boxes_searched += planned;

        if !uses_tree && self.plan.searches == [Search::Within(0..count)] {
            self.finder.set_pair_limit(limit);
            let pairs: &[Pair] = within_limit(self.finder.find(boxes)).ok_or(too_many)?;
            stats.box_pairs += pairs.len();
            return Ok(BoxPairs { pairs, need_filtering });
        }
        self.pairs.clear();
        let gambled: bool = self.gamble(boxes, planned, stats);
        let mut outcome: Option<()> = if gambled { Some(()) } else { self.run_searches(boxes) };
        if uses_tree && outcome.is_some() {
            outcome =
                self.tree_queries.append(crew, colliders, (self.plan.purpose, limit), &mut self.pairs, stats);
        }
        self.pairs.settle();
        outcome.ok_or(too_many)?;
        stats.box_pairs += self.pairs.len();
        Ok(BoxPairs { pairs: &self.pairs, need_filtering: need_filtering || gambled })
    }

    /// A plan guards against the worst, and with many layers it searches each box many times. Where it
    /// does, this tries one search of everything, which gives up once it has cost as much as the plan.
    fn gamble(&mut self, boxes: &[Aabb<N>], planned: usize, stats: &mut StepStats) -> bool {
        self.steps_until_gamble = self.steps_until_gamble.saturating_sub(1);
        if planned <= 2 * boxes.len() || self.steps_until_gamble > 0 {
            return false;
        }
        self.finder.set_pair_limit(self.room().min(planned - boxes.len()));
        let Some(pairs) = within_limit(self.finder.find(boxes)) else {
            self.steps_until_gamble = STEPS_AFTER_A_LOST_GAMBLE;
            stats.boxes_searched += boxes.len();
            return false;
        };
        self.pairs.extend_from_slice(pairs);
        stats.boxes_searched -= planned - boxes.len();
        true
    }

    /// Returns `None` at the pair limit.
    fn run_searches(&mut self, boxes: &[Aabb<N>]) -> Option<()> {
        if self.plan.searches.is_empty() {
            return Some(());
        }
        let room: usize = self.room();
        let members: &[u32] = self.groups.members();
        self.grouped_boxes.clear();
        self.grouped_boxes.extend(members.iter().map(|&row| boxes[row as usize]));
        self.grouped_boxes.settle();
        for search in &self.plan.searches {
            let boxes = |range: &Range<usize>| -> &[Aabb<N>] { &self.grouped_boxes[range.clone()] };
            self.finder.set_pair_limit(room - self.pairs.len());
            let (found, first, second) = match search {
                Search::Within(all) => (self.finder.find(boxes(all)), all.start, all.start),
                Search::Between(a, b) => (self.finder.find_between(boxes(a), boxes(b)), a.start, b.start),
            };
            self.pairs.extend(
                within_limit(found)?
                    .iter()
                    .map(|&[i, j]| [members[first + i as usize], members[second + j as usize]]),
            );
        }
        Some(())
    }
}

fn within_limit(found: Result<&[Pair], throng_pairs::Error>) -> Option<&[Pair]> {
    match found {
        Err(throng_pairs::Error::TooManyPairs { .. }) => None,
        other => Some(other.expect("a world's boxes are valid, and few enough")),
    }
}
