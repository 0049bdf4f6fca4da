//! An R-tree with eight children a node, kept between calls and tested against itself, on threads.

mod levels;
mod walk;

use std::ops::Range;

use throng_exec::{LANES, List, Scratch, at_least, vectorized};

use self::{
    levels::{Levels, MAX_LEVELS},
    walk::{Meeting, Walk},
};
use super::{Index, keep_pairs};
use crate::{
    Aabb, Cell, Pair, Tuning,
    error::OverLimit,
    kernel::{
        Context,
        hits::{Budget, Hits, Output, Recorder},
        share::share,
        tag::SECOND_SET,
    },
};

/// For 2D and 3D.
const MAX_GROWTH: [f32; 2] = [1.35, 1.2];

/// The last pairs are kept while at most one box in this many has changed.
const CALM: usize = 8;

/// The top of the tree is searched on one thread, down to this many meetings or more.
const MEETINGS_TO_SHARE: usize = 256;

/// Pairs come in the same order on any threads, because they always come in parts of this many meetings or probes.
const PART: usize = 8;

#[derive(Default)]
pub(super) struct Rtree<const N: usize> {
    max_growth: f32,
    tree: Levels<N>,
    meetings: [List<Meeting>; 2],
    scratches: Vec<WorkerScratch>,
    outputs: Vec<List<Pair>>,
    /// The pairs of the boxes in the tree, if `is_complete`.
    cache: List<Pair>,
    is_complete: bool,
    is_changed: Scratch<bool>,
}

/// One thread's memory.
#[repr(align(128))]
struct WorkerScratch {
    hits: Hits,
    /// For each level, the meetings still to hold.
    pending: [Vec<Meeting>; MAX_LEVELS],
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

    /// If few boxes have changed, appends the last pairs of the others, and returns true.
    fn recall(&mut self, count: usize, pairs: &mut Vec<Pair>) -> bool {
        let leaves = &self.tree.all()[0];
        let changes = &leaves.changes[..leaves.len];
        let changed: usize = changes.iter().map(|lanes| lanes.count_ones() as usize).sum();
        if changed > count / CALM {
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

    fn search(
        &mut self,
        context: &Context,
        only_changed: bool,
        pairs: &mut Vec<Pair>,
    ) -> Result<(), OverLimit> {
        let budget = Budget::new(context.limit.checked_sub(pairs.len()).ok_or(OverLimit)?, 1);
        let walk = Walk { levels: self.tree.all(), order: &self.tree.order, only_changed };
        let [meetings, below] = &mut self.meetings;
        let mut level = walk.levels.len() - 1;
        meetings.clear();
        meetings.push([0, 0]);
        while level > 0 && meetings.len() < MEETINGS_TO_SHARE {
            below.clear();
            vectorized!(context.simd, simd => for &meeting in meetings.iter() {
                walk.descend(simd, level, meeting, below);
            });
            meetings.clear();
            meetings.extend_from_slice(below);
            below.settle();
            meetings.settle();
            level -= 1;
        }
        let scratches = at_least(&mut self.scratches, context.workers.size());
        share(
            context.workers,
            scratches,
            &mut self.outputs,
            meetings.len().div_ceil(PART),
            &budget,
            pairs,
            |scratch, parts, pairs| {
                let mut output = Output { hits: &mut scratch.hits, pairs, budget: &budget };
                vectorized!(context.simd, simd => {
                    for part in parts {
                        walk.hold(simd, level, &meetings[items_of(part, meetings.len())], &mut scratch.pending, &mut output)?;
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
        let is_kept = self.tree.update(context, boxes, self.max_growth);
        let only_changed =
            std::mem::take(&mut self.is_complete) && is_kept && self.recall(boxes.len(), output.pairs);
        self.search(context, only_changed, output.pairs)?;
        self.cache.clear();
        self.cache.extend_from_slice(output.pairs);
        self.cache.settle();
        self.is_complete = true;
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
        self.is_complete = false;
        let walk = Walk { levels: self.tree.all(), order: &self.tree.order, only_changed: false };
        let budget = output.budget;
        let scratches = at_least(&mut self.scratches, context.workers.size());
        share(
            context.workers,
            scratches,
            &mut self.outputs,
            probes.len().div_ceil(PART),
            budget,
            output.pairs,
            |scratch, parts, pairs| {
                let mut output = Output { hits: &mut scratch.hits, pairs, budget };
                vectorized!(context.simd, simd => {
                    let mut recorder = Recorder::new(&mut output, walk.order);
                    for part in parts {
                        for probe in items_of(part, probes.len()) {
                            walk.query(simd, SECOND_SET | probe as u32, &probes[probe], &mut recorder)?;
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
