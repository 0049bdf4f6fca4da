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
    state::{Bodies, Colliders, Zone},
};

/// A box costs the finder about a fifth of what a query costs the tree. So static colliders go through
/// the finder while there are at most this many for each moving one, and beyond that cost nothing.
const STATICS_PER_MOVER: usize = 4;

type Pair = [u32; 2];

/// Pairs of rows whose boxes overlap.
#[derive(Clone, Copy)]
pub(super) struct BoxPairs<'a> {
    pub pairs: &'a [Pair],
    /// Whether layers or bodies may rule some out. Those are never many more than there are colliders.
    pub need_filtering: bool,
}

pub(crate) struct BroadPhase<const N: usize> {
    pub finder: PairFinder<N>,
    pub pair_limit: usize,
    groups: Groups,
    plan: Plan,
    /// The revision of the colliders that the groups and searches were made for.
    planned_for: Option<u64>,
    /// The boxes in the order of the groups' members.
    grouped_boxes: List<Aabb<N>>,
    tree_queries: TreeQueries,
    pairs: List<Pair>,
}

impl<const N: usize> BroadPhase<N> {
    pub fn new() -> Self {
        Self {
            finder: PairFinder::new(),
            pair_limit: DEFAULT_PAIR_LIMIT,
            groups: Groups::default(),
            plan: Plan::default(),
            planned_for: None,
            grouped_boxes: List::default(),
            tree_queries: TreeQueries::default(),
            pairs: List::default(),
        }
    }

    pub(super) fn find<D: Dimension<N>>(
        &mut self,
        crew: Crew,
        bodies: &Bodies<N, D>,
        colliders: &Colliders<N, D>,
        stats: &mut StepStats,
    ) -> Result<BoxPairs<'_>, Error> {
        let (moving, fixed): (Range<usize>, Range<usize>) =
            (colliders.zones.rows(Zone::Moving), colliders.zones.rows(Zone::Fixed));
        let uses_tree: bool = fixed.len() > STATICS_PER_MOVER * moving.len();
        let count: usize = if uses_tree { moving.end } else { fixed.end };
        let is_single = |plan: &Plan| -> bool { !uses_tree && plan.searches == [Search::Within(0..count)] };
        if self.planned_for.replace(colliders.revision) != Some(colliders.revision) {
            self.groups.sort(&colliders.memberships[..count], &bodies.pool);
            self.plan.cover(self.groups.list());
            if !is_single(&self.plan) {
                self.groups.list_members();
            }
        }
        stats.boxes_searched = self.plan.searches.iter().map(Search::box_count).sum();

        let (limit, need_filtering): (usize, bool) =
            (self.pair_limit, self.groups.is_rough || self.plan.is_wasteful);
        let pairs: Option<&[Pair]> = if is_single(&self.plan) {
            self.finder.set_pair_limit(limit);
            within_limit(self.finder.find(&colliders.boxes[..count]))
        } else {
            self.pairs.clear();
            let mut outcome: Option<()> = self.run_searches(&colliders.boxes[..count]);
            if uses_tree && outcome.is_some() {
                stats.tree_queries = moving.len();
                outcome = self.tree_queries.append(crew, colliders, limit, &mut self.pairs);
            }
            self.pairs.settle();
            outcome.map(|()| &self.pairs[..])
        };
        stats.box_pairs = pairs.map_or(0, <[_]>::len);
        pairs.map(|pairs| BoxPairs { pairs, need_filtering }).ok_or(Error::TooManyPairs { limit })
    }

    /// Returns `None` at the pair limit.
    fn run_searches(&mut self, boxes: &[Aabb<N>]) -> Option<()> {
        if self.plan.searches.is_empty() {
            return Some(());
        }
        let members: &[u32] = self.groups.members();
        self.grouped_boxes.clear();
        self.grouped_boxes.extend(members.iter().map(|&row| boxes[row as usize]));
        self.grouped_boxes.settle();
        for search in &self.plan.searches {
            let boxes = |range: &Range<usize>| -> &[Aabb<N>] { &self.grouped_boxes[range.clone()] };
            self.finder.set_pair_limit(self.pair_limit - self.pairs.len());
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
