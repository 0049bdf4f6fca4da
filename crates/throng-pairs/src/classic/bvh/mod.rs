//! Two searches of a binary tree of padded boxes: by a query for each box, and by keeping the leaves' pairs.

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

/// Kept pairs are tested this many at a time, without a branch.
const BLOCK: usize = 64;

pub(super) struct Bvh<const N: usize>(PaddedTree<N>);

impl<const N: usize> Bvh<N> {
    const PADDING: Padding = Padding { share: 0.05, lookahead: 12.0 };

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
    /// The pairs of padded boxes, if `is_complete`.
    cache: List<Pair>,
    is_complete: bool,
    is_stale: Scratch<bool>,
}

impl<const N: usize> CachedBvh<N> {
    const PADDING: Padding = Padding { share: 0.1, lookahead: 20.0 };

    pub fn new(tuning: Tuning) -> Self {
        Self {
            bvh: Bvh(PaddedTree::new(tuning, Self::PADDING)),
            cache: List::default(),
            is_complete: false,
            is_stale: Scratch::default(),
        }
    }

    /// Replaces the pairs of the leaves that have moved or gone. There were `known` before.
    fn mend(&mut self, known: usize, limit: usize) -> Result<(), OverLimit> {
        let PaddedTree { tree, padded, escaped, .. } = &self.bvh.0;
        if escaped.is_empty() && known == padded.len() {
            return Ok(());
        }
        let is_stale = self.is_stale.room(known.max(padded.len()));
        is_stale[..padded.len()].fill(false);
        is_stale[padded.len()..].fill(true);
        escaped.iter().for_each(|&index| is_stale[index as usize] = true);
        super::keep_pairs(&mut self.cache, |[a, b]| !(is_stale[a as usize] | is_stale[b as usize]));
        let mut stack = Stack::new();
        escaped.iter().try_for_each(|&own| {
            tree.query(&mut stack, tree.all_but(own), &padded[own as usize], |other| {
                // Two that escaped find each other.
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
        let known = self.bvh.0.padded.len();
        let outcome = if self.bvh.0.update(boxes) || !self.is_complete {
            self.cache.clear();
            query_each(&self.bvh.0.tree, &self.bvh.0.padded, context.limit, &mut self.cache)
        } else {
            self.mend(known, context.limit)
        };
        self.cache.settle();
        self.is_complete = outcome.is_ok();
        if !self.is_complete {
            // The limit is on the pairs of the boxes themselves, which may yet be few enough.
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

    /// Probes have no padding to stay in, so nothing is kept but the tree.
    fn between(
        &mut self,
        context: &Context,
        boxes: &[Aabb<N>],
        probes: &[Aabb<N>],
        output: &mut Output<'_>,
    ) -> Result<(), OverLimit> {
        self.is_complete = false;
        self.bvh.between(context, boxes, probes, output)
    }

    fn for_each_cell(&self, visit: &mut dyn FnMut(Cell<N>)) {
        self.bvh.for_each_cell(visit);
    }
}

/// Appends the pairs among `boxes`, each of which lies in its leaf.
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
