//! Finding the colliders near a block of particles.
//!
//! If a job has few colliders around it, one cached query of the trees serves all its blocks, for as many
//! sub-steps as they stay inside the queried region. Otherwise each block makes a query of its own.

use std::ops::ControlFlow;

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_exec::{LANES, List, greater};
use throng_pairs::Aabb;

use super::{
    JobMotions, Solids,
    candidate::{CandidateCollider, box_distance},
    motion::ParticleMotions,
};
use crate::{
    math::{
        self,
        bounds::{WideBounds, expanded, union},
        wide,
    },
    narrow::ManifoldKernels,
    state::{Purpose, SolverSet},
};

/// If a job has more colliders around it than this, each of its blocks makes its own query.
const MAX_CACHED: usize = 12;

/// A query extends this many times as far as it must, which gives the particles clearance for a few
/// sub-steps.
const LOOKAHEAD: f32 = 3.0;

/// If a block's box is this many times wider than the range of its query, each particle is queried
/// separately.
const MAX_BLOCK_SPREAD: f32 = 16.0;

/// The colliders that may enter a region around one job's particles during the step.
#[derive(Default)]
pub(in crate::particles) struct CandidateCache<const N: usize> {
    status: CacheStatus,
    region: Aabb<N>,
    candidates: Vec<CandidateCollider<N>>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum CacheStatus {
    /// The cache has not been filled in this step.
    #[default]
    Empty,
    /// The cache was filled in this pass over the job, so filling it again would give the same region.
    Fresh,
    /// The cache was filled in an earlier pass. It is refilled when a block needs more than its region.
    Old,
    /// The job has too many colliders around it, so the cache is off for the rest of the step.
    Overflowed,
}

/// The buffers of one worker thread.
#[derive(Default)]
pub(in crate::particles) struct WorkerScratch<const N: usize> {
    /// The result of one block's own query.
    pub(super) candidates: List<CandidateCollider<N>>,
    /// The indexes of the candidates that are within range of the block.
    pub(super) in_range: List<u32>,
}

impl<const N: usize> WorkerScratch<N> {
    /// Gives every worker the capacity that the busiest has needed, since any worker may get any job next.
    pub fn equalise_capacities(scratches: &mut [Self]) {
        let capacity = scratches.iter().map(|scratch| scratch.candidates.expected()).max().unwrap_or(0);
        for scratch in scratches {
            scratch.candidates.reserve_for(capacity);
            scratch.in_range.reserve_for(capacity.max(scratch.in_range.len()));
        }
    }
}

impl<const N: usize> CandidateCache<N> {
    /// Empties the cache at the start of a step.
    pub fn reset(&mut self) {
        self.status = CacheStatus::Empty;
        self.candidates.clear();
        self.candidates.reserve_exact(MAX_CACHED);
    }

    /// Call this before each pass over the job's blocks.
    pub fn begin_pass(&mut self) {
        if self.status == CacheStatus::Fresh {
            self.status = CacheStatus::Old;
        }
    }

    /// Returns sorted candidates that include every collider within `range` of the block's centres. Also
    /// returns a lower bound on the distance from each centre to any collider that is not among them.
    ///
    /// If the cache cannot serve the block, the candidates are stored in `scratch`.
    #[inline(always)]
    pub(super) fn query<'a, S: Simd, D: ManifoldKernels<N>>(
        &'a mut self,
        solids: &Solids<'_, N, D>,
        motions: &JobMotions<'_, N>,
        motion: &ParticleMotions<S, N>,
        range: f32x8<S>,
        scratch: &'a mut List<CandidateCollider<N>>,
    ) -> (&'a [CandidateCollider<N>], f32x8<S>) {
        let simd = range.simd;
        while self.status != CacheStatus::Overflowed {
            let depth_in_region = -box_distance(self.region, motion.start);
            if self.status != CacheStatus::Empty && depth_in_region.simd_ge(range).all_true() {
                return (&self.candidates, depth_in_region);
            }
            if self.status == CacheStatus::Fresh {
                break;
            }
            let mut job_bounds = WideBounds::empty(simd);
            for block in motions.job.blocks() {
                let ParticleMotions { start, radius, live, .. } =
                    motions.load(simd, &solids.particles, block);
                job_bounds.add_balls(
                    live,
                    start,
                    (motions.max_travel(simd, block) + radius * 2.0) * LOOKAHEAD,
                );
            }
            self.fill(solids, expanded(job_bounds.to_aabb(), 0.0));
        }

        let range = range * LOOKAHEAD;
        let mut block_bounds = WideBounds::empty(simd);
        block_bounds.add_balls(motion.live, motion.start, range);
        let mut centers = [[0.0_f32; N]; LANES];
        for lane in 0..LANES {
            centers[lane] = wide::lane(motion.start, lane);
        }
        let count = motion.live.to_bitmask().count_ones() as usize;
        let region = expanded(block_bounds.to_aabb(), 0.0);
        solids.query_block(region, &centers[..count], &range.to_array()[..count], scratch);
        (scratch, range)
    }

    fn fill<D: ManifoldKernels<N>>(&mut self, solids: &Solids<'_, N, D>, region: Aabb<N>) {
        self.candidates.clear();
        let is_complete = solids.query_region(region, MAX_CACHED, &mut self.candidates);
        self.status = if is_complete { CacheStatus::Fresh } else { CacheStatus::Overflowed };
        self.region = region;
        sort_candidates(&mut self.candidates);
    }
}

impl<const N: usize, D: ManifoldKernels<N>> Solids<'_, N, D> {
    /// Finds the candidates for one block. `region` is the box around the block's `centers` and `ranges`.
    fn query_block(
        &self,
        region: Aabb<N>,
        centers: &[[f32; N]],
        ranges: &[f32],
        candidates: &mut List<CandidateCollider<N>>,
    ) {
        candidates.clear();
        let width = math::sub(region.max, region.min).into_iter().fold(0.0, greater);
        if width <= MAX_BLOCK_SPREAD * ranges.iter().copied().fold(0.0, greater) {
            self.query_region(region, usize::MAX, candidates);
        } else {
            for (&center, &range) in centers.iter().zip(ranges) {
                self.query_region(expanded(Aabb { min: center, max: center }, range), usize::MAX, candidates);
            }
        }
        candidates.fit_capacity();
        sort_candidates(candidates);
    }

    /// Appends the colliders that may enter `region` during the step, until there are `limit` candidates.
    /// Returns whether all of them fitted.
    fn query_region(
        &self,
        region: Aabb<N>,
        limit: usize,
        candidates: &mut Vec<CandidateCollider<N>>,
    ) -> bool {
        let Self { colliders, trajectories, .. } = *self;
        let mut is_complete = true;
        let mut add = |row: usize, swept_bounds: Aabb<N>| {
            if colliders.pair_filters[row].filter.can_pair(trajectories.particle_filter, Purpose::Contacts) {
                self.for_each_candidate(row, swept_bounds, region, |candidate| {
                    is_complete &= candidates.len() < limit;
                    candidates.extend(is_complete.then_some(candidate));
                    is_complete
                });
            }
            if is_complete { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        trajectories.query_moving_solids(region, &mut add);

        // The world's tree holds the static and sleeping colliders. Particles may push the sleeping ones.
        let margin = trajectories.sleeping_margin;
        let query = colliders.tree.overlapping(&expanded(region, margin), |slot| {
            let row = colliders.pool.row(slot);
            let is_asleep = colliders.sets.of(row) == SolverSet::Sleeping;
            add(row, expanded(colliders.boxes[row], if is_asleep { margin } else { 0.0 }))
        });
        query.expect("a grown box is valid");
        is_complete
    }
}

/// Sorts candidates into the order in which they are resolved, and merges duplicates. The order in which a
/// tree returns them depends on its shape, which must not affect any result.
fn sort_candidates<const N: usize>(candidates: &mut Vec<CandidateCollider<N>>) {
    let key = |it: &CandidateCollider<N>| (it.mobility, it.row, it.piece.map(|piece| piece.id()));
    candidates.sort_unstable_by_key(key);
    candidates.dedup_by(|next, kept| {
        let is_same = key(next) == key(kept);
        // The box of a piece of a turning level depends on the region in which it was found.
        if is_same {
            kept.swept_bounds = union(kept.swept_bounds, next.swept_bounds);
        }
        is_same
    });
}

#[cfg(all(test, feature = "d2"))]
mod tests {
    use super::{
        super::{Transform, candidate::Mobility},
        *,
    };
    use crate::{
        math::{Dimension, Pose, d2::D2},
        state::Material,
    };

    #[test]
    fn a_collider_that_is_found_twice_gets_the_same_box_in_either_order() {
        let found_within = |half: f32| CandidateCollider {
            mobility: Mobility::Kinematic,
            row: 3,
            piece: None,
            swept_bounds: Aabb::around([0.0; 2], [half; 2]),
            transform: Transform::new(Pose::<2, D2> { position: [0.0; 2], rotation: D2::IDENTITY }),
            filter: None,
            material: Material { friction: 0.0, restitution: 0.0 },
            one_way: None,
            surface_velocity: None,
        };
        for halves in [[1.0, 2.0], [2.0, 1.0]] {
            let mut candidates = halves.map(found_within).to_vec();
            sort_candidates(&mut candidates);
            let boxes: Vec<_> = candidates.iter().map(|candidate| candidate.swept_bounds).collect();
            assert_eq!(boxes, [Aabb::around([0.0; 2], [2.0; 2])]);
        }
    }
}
