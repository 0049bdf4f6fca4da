//! The contenders of a race: a pair finder on a workload, or a world on a scene.

use std::time::Instant;

use anyhow::Result;
use throng_pairs::{Aabb, PairFinder};
use throng_scenes::{AnyScene, AnyWorkload, Settings, Workload};

use crate::{Contender, Frame, TrackingAllocator, Usage};

/// A search of fewer boxes than this is too quick for the clock. For such a workload, a frame runs enough
/// searches, on successive steps, to cover this many boxes, and reports their mean time.
const BOXES_PER_TIMING: usize = 512;

/// A broad phase that can be timed: it takes boxes, and returns exactly the pairs that overlap.
pub trait Finder<const N: usize> {
    /// Returns the indexes of the overlapping pairs, in any order.
    fn find(&mut self, boxes: &[Aabb<N>]) -> &[[u32; 2]];
}

impl<const N: usize> Finder<N> for PairFinder<N> {
    fn find(&mut self, boxes: &[Aabb<N>]) -> &[[u32; 2]] {
        PairFinder::find(self, boxes).expect("a workload's boxes are valid, and the limit is off")
    }
}

/// Adds up the heap usage of several pieces of work. Without a tracking allocator it only runs them.
struct HeapMeter {
    heap: Option<&'static TrackingAllocator>,
    usage: Usage,
}

impl HeapMeter {
    fn measure<R>(&mut self, work: impl FnOnce() -> R) -> R {
        let Some(heap) = self.heap else { return work() };
        let (result, usage) = heap.measure(work);
        self.usage = self.usage.then(usage);
        result
    }
}

/// A contender whose frames come from a function. The function runs through the meter whatever work should
/// count towards the contender's memory.
struct Metered<F> {
    meter: HeapMeter,
    run_frame: F,
}

impl<F: FnMut(&mut HeapMeter) -> Frame> Contender for Metered<F> {
    fn run(&mut self, frames: usize) -> Vec<Frame> {
        (0..frames).map(|_| (self.run_frame)(&mut self.meter)).collect()
    }

    fn peak_bytes(&self) -> Option<usize> {
        self.meter.heap.map(|_| self.meter.usage.peak_bytes)
    }
}

/// Makes a contender that times `finder` on each frame of `workload`. A frame's result is the [`pair_digest`]
/// of its pairs.
pub fn pair_contender<const N: usize>(
    mut workload: Workload<N>,
    mut finder: impl Finder<N> + 'static,
    heap: Option<&'static TrackingAllocator>,
) -> Box<dyn Contender> {
    let count = workload.boxes().len();
    let searches = BOXES_PER_TIMING.div_ceil(count.max(1));
    let mut earlier_boxes: Vec<Aabb<N>> = Vec::new();
    let run_frame = move |meter: &mut HeapMeter| {
        earlier_boxes.clear();
        for _ in 1..searches {
            workload.advance();
            earlier_boxes.extend_from_slice(workload.boxes());
        }
        workload.advance();
        meter.measure(|| {
            let start = Instant::now();
            earlier_boxes.chunks(count.max(1)).for_each(|boxes| _ = finder.find(boxes));
            let pairs = finder.find(workload.boxes());
            Frame { time: start.elapsed() / searches as u32, result: pair_digest(pairs) }
        })
    };
    Box::new(Metered { meter: HeapMeter { heap, usage: Usage::default() }, run_frame })
}

/// Makes a [`pair_contender`] of Throng's own finder, without a pair limit.
pub fn throng_pair_contender(
    workload: AnyWorkload,
    settings: &Settings,
    heap: &'static TrackingAllocator,
) -> Result<Box<dyn Contender>> {
    let settings = Settings { pair_limit: usize::MAX, ..settings.clone() };
    Ok(match workload {
        AnyWorkload::D2(workload) => pair_contender(workload, settings.finder()?, Some(heap)),
        AnyWorkload::D3(workload) => pair_contender(workload, settings.finder()?, Some(heap)),
    })
}

/// Makes a contender that times each step of a built-in scene, including the reading of its events. A frame's
/// result is the number of box pairs and the state hash.
pub fn scene_contender(
    scene: &AnyScene,
    settings: &Settings,
    heap: &'static TrackingAllocator,
) -> Result<Box<dyn Contender>> {
    let mut meter = HeapMeter { heap: Some(heap), usage: Usage::default() };
    let settings = Settings { pair_limit: usize::MAX, ..settings.clone() };
    let mut simulation = meter.measure(|| scene.start(&settings))?;
    let run_frame = move |meter: &mut HeapMeter| {
        meter.measure(|| {
            simulation.steer().expect("a built-in script is valid");
            let start = Instant::now();
            simulation.step().expect("the limit is off");
            Frame {
                time: start.elapsed(),
                result: [simulation.stats().box_pairs as u64, simulation.state_hash()],
            }
        })
    };
    Ok(Box::new(Metered { meter, run_frame }))
}

/// Returns the number of pairs, and a hash that ignores both the order of the pairs and the order within
/// each.
pub fn pair_digest(pairs: &[[u32; 2]]) -> [u64; 2] {
    let hash = |&[a, b]: &[u32; 2]| {
        let mixed = (u64::from(a.min(b)) << 32 | u64::from(a.max(b))).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        (mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9)
    };
    [pairs.len() as u64, pairs.iter().map(hash).fold(0, u64::wrapping_add)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_digest_ignores_order_and_nothing_else() {
        assert_eq!(pair_digest(&[[1, 2], [3, 4]]), pair_digest(&[[4, 3], [1, 2]]));
        assert_ne!(pair_digest(&[[1, 2], [3, 4]]), pair_digest(&[[1, 4], [3, 2]]));
    }
}
