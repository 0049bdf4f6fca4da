//! What runs in a race: a pair finder on a workload, or a world on a scene.

use std::time::Instant;

use anyhow::Result;
use throng_pairs::{Aabb, PairFinder};
use throng_scenes::{AnyScene, AnyWorkload, Settings, Simulation, Workload};

use crate::{Contender, Frame, TrackingAllocator, Usage};

/// A search of fewer boxes is too quick for the clock. Its frame is the mean of enough searches, on
/// successive steps of the workload, to make up this many.
const BOXES_PER_TIMING: usize = 512;

/// Boxes in, the exact overlapping pairs out.
pub trait Finder<const N: usize> {
    /// In any order.
    fn find(&mut self, boxes: &[Aabb<N>]) -> &[[u32; 2]];
}

impl<const N: usize> Finder<N> for PairFinder<N> {
    fn find(&mut self, boxes: &[Aabb<N>]) -> &[[u32; 2]] {
        PairFinder::find(self, boxes).expect("a workload's boxes are valid, and the limit is off")
    }
}

/// Counts what some pieces of work take from the heap, if it has a tracking allocator.
struct Meter {
    heap: Option<&'static TrackingAllocator>,
    usage: Usage,
}

impl Meter {
    fn count<R>(&mut self, work: impl FnOnce() -> R) -> R {
        let Some(heap) = self.heap else { return work() };
        let (result, usage): (R, Usage) = heap.measure(work);
        self.usage = self.usage.then(usage);
        result
    }
}

/// A contender whose frames come from a function, and tell the meter what to count.
struct Metered<F>(Meter, F);

impl<F: FnMut(&mut Meter) -> Frame> Contender for Metered<F> {
    fn run(&mut self, frames: usize) -> Vec<Frame> {
        (0..frames).map(|_| self.1(&mut self.0)).collect()
    }

    fn peak_bytes(&self) -> Option<usize> {
        self.0.heap.map(|_| self.0.usage.peak_bytes)
    }
}

/// Times `finder` on each frame of `workload`. A frame's result is its [`pair_digest`].
pub fn finding<const N: usize>(
    mut workload: Workload<N>,
    mut finder: impl Finder<N> + 'static,
    heap: Option<&'static TrackingAllocator>,
) -> Box<dyn Contender> {
    let count: usize = workload.boxes().len();
    let (searches, mut earlier): (usize, Vec<Aabb<N>>) =
        (BOXES_PER_TIMING.div_ceil(count.max(1)), Vec::new());
    Box::new(Metered(Meter { heap, usage: Usage::default() }, move |meter: &mut Meter| {
        earlier.clear();
        for _ in 1..searches {
            workload.advance();
            earlier.extend_from_slice(workload.boxes());
        }
        workload.advance();
        meter.count(|| {
            let start = Instant::now();
            earlier.chunks(count.max(1)).for_each(|boxes| _ = finder.find(boxes));
            let pairs: &[[u32; 2]] = finder.find(workload.boxes());
            Frame { time: start.elapsed() / searches as u32, result: pair_digest(pairs) }
        })
    }))
}

/// The same for Throng's own finder, without a pair limit.
pub fn finding_with(
    workload: AnyWorkload,
    settings: &Settings,
    heap: &'static TrackingAllocator,
) -> Result<Box<dyn Contender>> {
    let settings = Settings { pair_limit: usize::MAX, ..settings.clone() };
    Ok(match workload {
        AnyWorkload::D2(workload) => finding(workload, settings.finder()?, Some(heap)),
        AnyWorkload::D3(workload) => finding(workload, settings.finder()?, Some(heap)),
    })
}

/// Times each step of a built-in scene, with the reading of its events. A frame's result is its box pairs and
/// its state hash.
pub fn stepping(
    scene: &AnyScene,
    settings: &Settings,
    heap: &'static TrackingAllocator,
) -> Result<Box<dyn Contender>> {
    let mut meter = Meter { heap: Some(heap), usage: Usage::default() };
    let settings = Settings { pair_limit: usize::MAX, ..settings.clone() };
    let mut simulation: Box<dyn Simulation> = meter.count(|| scene.start(&settings))?;
    Ok(Box::new(Metered(meter, move |meter: &mut Meter| {
        meter.count(|| {
            simulation.steer().expect("a built-in script is valid");
            let start = Instant::now();
            simulation.step().expect("the limit is off");
            Frame {
                time: start.elapsed(),
                result: [simulation.stats().box_pairs as u64, simulation.state_hash()],
            }
        })
    })))
}

/// The number of pairs, and a hash of them that ignores their order and the order within each.
pub fn pair_digest(pairs: &[[u32; 2]]) -> [u64; 2] {
    let hash = |&[a, b]: &[u32; 2]| -> u64 {
        let mixed: u64 =
            (u64::from(a.min(b)) << 32 | u64::from(a.max(b))).wrapping_mul(0x9E37_79B9_7F4A_7C15);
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
