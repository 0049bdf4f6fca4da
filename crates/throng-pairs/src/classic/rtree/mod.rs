//! An R-tree with eight children a node, kept between calls and tested against itself, on threads.

mod levels;
mod traversal;

use std::ops::Range;

use throng_exec::{LANES, List, Scratch, grow_to, vectorized};

use self::{
    levels::{Levels, MAX_LEVELS},
    traversal::{NodePair, Traversal},
};
use super::{Index, keep_pairs};
use crate::{
    Aabb, Cell, Pair, Tuning,
    error::OverLimit,
    kernel::{
        Context,
        hits::{Budget, Hits, Output, Recorder},
        parallel::search_in_parallel,
        tag::SECOND_SET,
    },
};

/// The default growth of the leaves at which the tree is rebuilt, in 2D and in 3D.
const MAX_GROWTH: [f32; 2] = [1.35, 1.2];

/// The cached pairs are reused while at most one box in this many has changed.
const BOXES_PER_CHANGE: usize = 8;

/// The top of the tree is searched on one thread, until there are at least this many node pairs to share
/// among the workers.
const NODE_PAIRS_TO_SHARE: usize = 256;

/// Work is always done in parts of this many node pairs or probes, so that the order of the pairs does not
/// depend on the number of threads.
const PART: usize = 8;

#[derive(Default)]
pub(super) struct Rtree<const N: usize> {
    max_growth: f32,
    tree: Levels<N>,
    node_pairs: [List<NodePair>; 2],
    scratches: Vec<WorkerScratch>,
    outputs: Vec<List<Pair>>,
    /// The pairs of the last search. They are valid only if `is_cache_valid`.
    cache: List<Pair>,
    is_cache_valid: bool,
    is_changed: Scratch<bool>,
}

/// One worker's memory.
#[repr(align(128))]
struct WorkerScratch {
    hits: Hits,
    /// For each level, the node pairs that are still to be searched.
    pending: [Vec<NodePair>; MAX_LEVELS],
}

impl Default for WorkerScratch {
    fn default() -> Self {
        Self { hits: Hits::default(), pending: std::array::from_fn(|_| Vec::with_capacity(LANES * LANES)) }
    }
}

impl<const N: usize> Rtree<N> {
    pub fn new(tuning: Tuning) -> Self {
        Self { max_growth: tuning.max_growth.unwrap_or(MAX_GROWTH[N - 2]), ..Self::default() }
    }

    /// If few boxes have changed, appends the cached pairs among the unchanged boxes, and returns true.
    fn reuse_cached_pairs(&mut self, count: usize, pairs: &mut Vec<Pair>) -> bool {
        let leaves = &self.tree.all()[0];
        let changes = &leaves.changes[..leaves.len];
        let changed: usize = changes.iter().map(|lanes| lanes.count_ones() as usize).sum();
        if changed > count / BOXES_PER_CHANGE {
            return false;
        }
        if changed > 0 {
            let is_changed = self.is_changed.room(count);
            is_changed.fill(false);
            for (lanes, indexes) in
                changes.iter().zip(self.tree.order.chunks(LANES)).filter(|leaf| *leaf.0 != 0)
            {
                (0..LANES)
                    .filter(|lane| lanes >> lane & 1 == 1)
                    .for_each(|lane| is_changed[indexes[lane] as usize] = true);
            }
            keep_pairs(&mut self.cache, |[a, b]| !(is_changed[a as usize] | is_changed[b as usize]));
        }
        pairs.extend_from_slice(&self.cache);
        true
    }

    /// Tests the tree against itself. With `only_changed`, it finds only the pairs that have a changed box.
    fn search(
        &mut self,
        context: &Context,
        only_changed: bool,
        pairs: &mut Vec<Pair>,
    ) -> Result<(), OverLimit> {
        let budget = Budget::new(context.limit.checked_sub(pairs.len()).ok_or(OverLimit)?, 1);
        let traversal = Traversal { levels: self.tree.all(), order: &self.tree.order, only_changed };
        let [node_pairs, below] = &mut self.node_pairs;
        let mut level = traversal.levels.len() - 1;
        node_pairs.clear();
        node_pairs.push([0, 0]);
        while level > 0 && node_pairs.len() < NODE_PAIRS_TO_SHARE {
            below.clear();
            vectorized!(context.simd, simd => for &node_pair in node_pairs.iter() {
                traversal.descend(simd, level, node_pair, below);
            });
            node_pairs.clear();
            node_pairs.extend_from_slice(below);
            below.fit_capacity();
            node_pairs.fit_capacity();
            level -= 1;
        }
        let scratches = grow_to(&mut self.scratches, context.workers.size());
        search_in_parallel(
            context.workers,
            scratches,
            &mut self.outputs,
            node_pairs.len().div_ceil(PART),
            &budget,
            pairs,
            |scratch, parts, pairs| {
                let mut output = Output { hits: &mut scratch.hits, pairs, budget: &budget };
                vectorized!(context.simd, simd => {
                    for part in parts {
                        let node_pairs = &node_pairs[items_of(part, node_pairs.len())];
                        traversal.find_pairs(simd, level, node_pairs, &mut scratch.pending, &mut output)?;
                    }
                    Ok(())
                })
            },
        )
    }
}

fn items_of(part: usize, count: usize) -> Range<usize> {
    part * PART..count.min((part + 1) * PART)
}

impl<const N: usize> Index<N> for Rtree<N> {
    fn within(
        &mut self,
        context: &Context,
        boxes: &[Aabb<N>],
        output: &mut Output<'_>,
    ) -> Result<(), OverLimit> {
        let is_refitted = self.tree.update(context, boxes, self.max_growth);
        let only_changed = std::mem::take(&mut self.is_cache_valid)
            && is_refitted
            && self.reuse_cached_pairs(boxes.len(), output.pairs);
        self.search(context, only_changed, output.pairs)?;
        self.cache.clear();
        self.cache.extend_from_slice(output.pairs);
        self.cache.fit_capacity();
        self.is_cache_valid = true;
        Ok(())
    }

    fn between(
        &mut self,
        context: &Context,
        boxes: &[Aabb<N>],
        probes: &[Aabb<N>],
        output: &mut Output<'_>,
    ) -> Result<(), OverLimit> {
        self.tree.update(context, boxes, self.max_growth);
        self.is_cache_valid = false;
        let traversal = Traversal { levels: self.tree.all(), order: &self.tree.order, only_changed: false };
        let budget = output.budget;
        let scratches = grow_to(&mut self.scratches, context.workers.size());
        search_in_parallel(
            context.workers,
            scratches,
            &mut self.outputs,
            probes.len().div_ceil(PART),
            budget,
            output.pairs,
            |scratch, parts, pairs| {
                let mut output = Output { hits: &mut scratch.hits, pairs, budget };
                vectorized!(context.simd, simd => {
                    let mut recorder = Recorder::new(&mut output, traversal.order);
                    for part in parts {
                        for probe in items_of(part, probes.len()) {
                            traversal.query(simd, SECOND_SET | probe as u32, &probes[probe], &mut recorder)?;
                        }
                        recorder.flush(simd)?;
                    }
                    Ok(())
                })
            },
        )
    }

    fn for_each_cell(&self, visit: &mut dyn FnMut(Cell<N>)) {
        for (depth, level) in (0..).zip(self.tree.all().iter().rev()) {
            level.bounds[..level.len].iter().for_each(|&bounds| visit(Cell::new(bounds, depth)));
        }
    }
}
