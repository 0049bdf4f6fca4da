//! Two methods on a dynamic tree of padded boxes. [`Bvh`] queries the tree for every box. [`CachedBvh`] keeps
//! the pairs of the padded boxes, and queries only for the leaves that have moved.

mod padded;
mod tree;

use throng_exec::{List, Scratch};

use self::{
    padded::{PaddedTree, Padding},
    tree::{Stack, Tree},
};
use super::Index;
use crate::{
    Aabb, Cell, Pair, Tuning,
    error::OverLimit,
    kernel::{Context, hits::Output},
};

/// Cached pairs are tested against the exact boxes this many at a time, without a branch.
const BLOCK: usize = 64;

pub(super) struct Bvh<const N: usize>(PaddedTree<N>);

impl<const N: usize> Bvh<N> {
    const PADDING: Padding = Padding { fraction: 0.05, lookahead: 12.0 };

    pub fn new(tuning: Tuning) -> Self {
        Self(PaddedTree::new(tuning, Self::PADDING))
    }
}

impl<const N: usize> Index<N> for Bvh<N> {
    fn within(
        &mut self,
        context: &Context,
        boxes: &[Aabb<N>],
        output: &mut Output<'_>,
    ) -> Result<(), OverLimit> {
        self.0.update(boxes);
        query_each(&self.0.tree, boxes, context.limit, output.pairs)
    }

    fn between(
        &mut self,
        context: &Context,
        boxes: &[Aabb<N>],
        probes: &[Aabb<N>],
        output: &mut Output<'_>,
    ) -> Result<(), OverLimit> {
        self.0.update(boxes);
        let tree = &self.0.tree;
        let mut stack = Stack::new();
        (0..).zip(probes).try_for_each(|(probe, bounds)| {
            tree.query(&mut stack, tree.root(), bounds, |other| {
                if bounds.overlaps(&boxes[other as usize]) {
                    output.pairs.push([other, probe]);
                }
            });
            within_limit(output.pairs, context.limit)
        })
    }

    fn for_each_cell(&self, visit: &mut dyn FnMut(Cell<N>)) {
        self.0.tree.for_each_cell(visit);
    }
}

pub(super) struct CachedBvh<const N: usize> {
    bvh: Bvh<N>,
    /// The overlapping pairs of padded boxes. They are valid only if `is_cache_valid`.
    cache: List<Pair>,
    is_cache_valid: bool,
    is_stale: Scratch<bool>,
}

impl<const N: usize> CachedBvh<N> {
    const PADDING: Padding = Padding { fraction: 0.1, lookahead: 20.0 };

    pub fn new(tuning: Tuning) -> Self {
        Self {
            bvh: Bvh(PaddedTree::new(tuning, Self::PADDING)),
            cache: List::default(),
            is_cache_valid: false,
            is_stale: Scratch::default(),
        }
    }

    /// Replaces the cached pairs of the leaves that have been moved, added or removed. The tree had
    /// `old_count` leaves before its update.
    fn update_cache(&mut self, old_count: usize, limit: usize) -> Result<(), OverLimit> {
        let PaddedTree { tree, padded, escaped, .. } = &self.bvh.0;
        if escaped.is_empty() && old_count == padded.len() {
            return Ok(());
        }
        let is_stale = self.is_stale.room(old_count.max(padded.len()));
        is_stale[..padded.len()].fill(false);
        is_stale[padded.len()..].fill(true);
        escaped.iter().for_each(|&index| is_stale[index as usize] = true);
        super::keep_pairs(&mut self.cache, |[a, b]| !(is_stale[a as usize] | is_stale[b as usize]));
        let mut stack = Stack::new();
        escaped.iter().try_for_each(|&own| {
            tree.query(&mut stack, tree.all_but(own), &padded[own as usize], |other| {
                // Two escaped boxes find each other, so only the one with the lower index adds the pair.
                if own < other || !is_stale[other as usize] {
                    self.cache.push([own.min(other), own.max(other)]);
                }
            });
            within_limit(&self.cache, limit)
        })
    }
}

impl<const N: usize> Index<N> for CachedBvh<N> {
    fn within(
        &mut self,
        context: &Context,
        boxes: &[Aabb<N>],
        output: &mut Output<'_>,
    ) -> Result<(), OverLimit> {
        let old_count = self.bvh.0.padded.len();
        let outcome = if self.bvh.0.update(boxes) || !self.is_cache_valid {
            self.cache.clear();
            query_each(&self.bvh.0.tree, &self.bvh.0.padded, context.limit, &mut self.cache)
        } else {
            self.update_cache(old_count, context.limit)
        };
        self.cache.fit_capacity();
        self.is_cache_valid = outcome.is_ok();
        if !self.is_cache_valid {
            // The padded boxes have too many pairs to cache. The limit applies to the pairs of the exact
            // boxes, which may still be within it.
            return query_each(&self.bvh.0.tree, boxes, context.limit, output.pairs);
        }
        for block in self.cache.chunks(BLOCK) {
            let mut exact = [[0; 2]; BLOCK];
            let mut count = 0;
            for &[a, b] in block {
                exact[count % BLOCK] = [a, b];
                count += usize::from(boxes[a as usize].overlaps(&boxes[b as usize]));
            }
            output.pairs.extend_from_slice(&exact[..count]);
        }
        within_limit(output.pairs, context.limit)
    }

    /// Probes are not padded, so their pairs cannot be cached. Only the tree is kept.
    fn between(
        &mut self,
        context: &Context,
        boxes: &[Aabb<N>],
        probes: &[Aabb<N>],
        output: &mut Output<'_>,
    ) -> Result<(), OverLimit> {
        self.is_cache_valid = false;
        self.bvh.between(context, boxes, probes, output)
    }

    fn for_each_cell(&self, visit: &mut dyn FnMut(Cell<N>)) {
        self.bvh.for_each_cell(visit);
    }
}

/// Appends the pairs among `boxes`, each of which must lie inside its leaf of `tree`.
fn query_each<const N: usize>(
    tree: &Tree<N>,
    boxes: &[Aabb<N>],
    limit: usize,
    pairs: &mut Vec<Pair>,
) -> Result<(), OverLimit> {
    let mut stack = Stack::new();
    tree.for_each_box(|own, later| {
        let bounds = &boxes[own as usize];
        tree.query(&mut stack, later.iter().copied(), bounds, |other| {
            if bounds.overlaps(&boxes[other as usize]) {
                pairs.push([own.min(other), own.max(other)]);
            }
        });
        within_limit(pairs, limit)
    })
}

fn within_limit(pairs: &[Pair], limit: usize) -> Result<(), OverLimit> {
    if pairs.len() > limit { Err(OverLimit) } else { Ok(()) }
}
