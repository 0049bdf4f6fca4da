//! Which walls a pack has to consider. Where a job has few around it, one search serves all its packs.

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_exec::{LANES, List, greater};
use throng_pairs::Aabb;

use super::{
    Flights, Walls,
    wall::{self, Flight, Wall},
};
use crate::{
    math::{self, wide},
    narrow::ManifoldKernels,
    particles::extent::{Extent, grown},
};

/// With more walls than this around a job, each pack searches for itself.
const MOST_SHARED: usize = 12;

/// A search goes this many times as far as it must, which gives clearance for some sub-steps.
const FORESIGHT: f32 = 3.0;

/// A pack this many times wider than its searches is searched for particle by particle.
const SCATTERED: f32 = 16.0;

/// The walls around one job.
#[derive(Default)]
pub(in crate::particles) struct Survey<const N: usize> {
    status: Status,
    region: Aabb<N>,
    walls: Vec<Wall<N>>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Status {
    #[default]
    Unmade,
    /// It was made in this pass, so making it again would not help.
    Fresh,
    Aged,
    Overfull,
}

/// A thread's working memory.
#[derive(Default)]
pub(in crate::particles) struct WorkerScratch<const N: usize> {
    pub(super) walls: List<Wall<N>>,
    /// The indexes of those within reach.
    pub(super) near: List<u32>,
}

impl<const N: usize> WorkerScratch<N> {
    /// Gives it room for whatever any scratch has held, as the next step may hand it that job.
    pub fn level(scratches: &mut [Self]) {
        let walls: usize = scratches.iter().map(|scratch| scratch.walls.expected()).max().unwrap_or(0);
        for scratch in scratches {
            scratch.walls.plan_for(walls);
            scratch.near.plan_for(walls.max(scratch.near.len()));
        }
    }
}

impl<const N: usize> Survey<N> {
    pub fn forget(&mut self) {
        self.status = Status::Unmade;
        self.walls.clear();
        self.walls.reserve_exact(MOST_SHARED);
    }

    pub(super) fn begin_pass(&mut self) {
        self.status = if self.status == Status::Fresh { Status::Aged } else { self.status };
    }

    /// Walls in order, among them all within `reach` of a flight's centres; and how far those are from any other.
    #[inline(always)]
    pub(super) fn around<'a, S: Simd, D: ManifoldKernels<N>>(
        &'a mut self,
        walls: &Walls<'_, N, D>,
        flights: &Flights<'_, N>,
        (flight, reach): (&Flight<S, N>, f32x8<S>),
        own: &'a mut List<Wall<N>>,
    ) -> (&'a [Wall<N>], f32x8<S>) {
        let simd: S = reach.simd;
        while self.status != Status::Overfull {
            let depth: f32x8<S> = -wall::outside(self.region, flight.from);
            if self.status != Status::Unmade && depth.simd_ge(reach).all_true() {
                return (&self.walls, depth);
            }
            if self.status == Status::Fresh {
                break;
            }
            let mut extent: Extent<S, N> = Extent::new(simd);
            for block in flights.job.blocks() {
                let Flight { from, radius, live, .. } = flights.flight(simd, &walls.particles, block);
                extent.take_around(live, from, (flights.lengths(simd, block) + radius * 2.0) * FORESIGHT);
            }
            self.make(walls, grown(extent.bounds(), 0.0));
        }

        let (range, mut extent): (f32x8<S>, Extent<S, N>) = (reach * FORESIGHT, Extent::new(simd));
        extent.take_around(flight.live, flight.from, range);
        let mut points: [[f32; N]; LANES] = [[0.0; N]; LANES];
        for lane in 0..LANES {
            points[lane] = wide::lane(flight.from, lane);
        }
        let count = flight.live.to_bitmask().count_ones() as usize;
        search(walls, grown(extent.bounds(), 0.0), &points[..count], &range.to_array()[..count], own);
        (own, range)
    }

    fn make<D: ManifoldKernels<N>>(&mut self, walls: &Walls<'_, N, D>, region: Aabb<N>) {
        self.walls.clear();
        let is_complete: bool = walls.collect(region, MOST_SHARED, &mut self.walls);
        (self.status, self.region) = (if is_complete { Status::Fresh } else { Status::Overfull }, region);
        put_in_order(&mut self.walls);
    }
}

fn search<const N: usize, D: ManifoldKernels<N>>(
    walls: &Walls<'_, N, D>,
    region: Aabb<N>,
    points: &[[f32; N]],
    ranges: &[f32],
    found: &mut List<Wall<N>>,
) {
    found.clear();
    let width: f32 = math::sub(region.max, region.min).into_iter().fold(0.0, greater);
    if width <= SCATTERED * ranges.iter().copied().fold(0.0, greater) {
        walls.collect(region, usize::MAX, found);
    } else {
        for (&point, &range) in points.iter().zip(ranges) {
            walls.collect(grown(Aabb { min: point, max: point }, range), usize::MAX, found);
        }
    }
    found.settle();
    put_in_order(found);
}

/// The shapes of the trees must leave no trace.
fn put_in_order<const N: usize>(walls: &mut Vec<Wall<N>>) {
    walls.sort_unstable_by_key(|wall| (wall.kind, wall.row));
    walls.dedup_by_key(|wall| wall.row);
}
