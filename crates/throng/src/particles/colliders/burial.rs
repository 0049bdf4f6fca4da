//! Moving out the particles that start a step inside a solid, because one of the two was placed there.
//!
//! The [projection](super::projection) would ram them into those outside, and the heap would erupt. Instead
//! they are put on the solid's surface at once, where they count as
//! [placed inside](crate::particles::depenetration) the others.

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_exec::List;

use super::{CandidateCache, JobMotions, Solids, Surroundings, WorkerScratch, escape::axis_directions};
use crate::{
    math::{
        self,
        vector64::{Point, add_scaled, to_f64},
        wide, wide_vector,
    },
    narrow::ManifoldKernels,
};

/// A particle is buried if its centre is less than this many radii above a solid.
const BURIED_HEIGHT: f32 = 0.9;

/// A particle, and the solid that it is deepest in.
#[derive(Clone, Copy)]
pub(in crate::particles) struct Buried<const N: usize> {
    pub row: usize,
    center: [f32; N],
    collider_row: usize,
    /// The direction to the nearest point of the solid's surface, and the centre's height above that.
    normal: [f32; N],
    height: f32,
}

impl<const N: usize, D: ManifoldKernels<N>> Solids<'_, N, D> {
    /// Replaces `buried` with those of one job's particles, and finds the clearances of the others.
    #[inline(always)]
    pub fn find_buried<S: Simd>(
        &self,
        simd: S,
        motions: &mut JobMotions<'_, N>,
        cache: &mut CandidateCache<N>,
        scratch: &mut WorkerScratch<N>,
        buried: &mut List<Buried<N>>,
    ) {
        cache.begin_pass();
        buried.clear();
        let zero = f32x8::splat(simd, 0.0);
        motions
            .job
            .blocks()
            .for_each(|block| wide_vector::store(&mut motions.displacements[block], [zero; N]));
        for block in motions.job.blocks() {
            let motion = motions.load(simd, &self.particles, block);
            let limit = motion.live_only(motion.radius * BURIED_HEIGHT);
            let range = motion.live_only(motion.radius);
            let (candidates, mut bound) = cache.query(self, motions, &motion, range, &mut scratch.candidates);
            let (mut height, mut normal, mut rows) = (limit, [zero; N], zero.to_bits());
            for candidate in candidates {
                let distance = candidate.distance_bound(&motion);
                bound = wide::min(bound, distance);
                let lanes = distance.simd_lt(limit);
                if lanes.any_true() && candidate.one_way.is_none() {
                    let plane = self.relative_motion(candidate, &motion, lanes).plane;
                    let is_deepest = lanes & plane.start.simd_lt(height);
                    height = is_deepest.select(plane.start, height);
                    normal = wide::select(is_deepest, plane.normal, normal);
                    rows = is_deepest.select(zero.to_bits() + candidate.row, rows);
                }
            }
            motion.live_only(bound - motion.radius).store_array(&mut motions.clearances[block]);

            let mut lanes = height.simd_lt(limit).to_bitmask();
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize;
                lanes &= lanes - 1;
                buried.push(Buried {
                    row: motion.first_row + lane,
                    center: wide::lane(motion.start, lane),
                    collider_row: rows[lane] as usize,
                    normal: wide::lane(normal, lane),
                    height: height[lane],
                });
            }
        }
    }
}

impl<const N: usize, D: ManifoldKernels<N>> Surroundings<'_, N, D> {
    /// The nearest free place on the surface that a particle can reach without crossing another solid. If the
    /// way along the normal is blocked, a particle whose centre is inside tries the axes.
    pub fn exit(&self, buried: &Buried<N>) -> Option<[f32; N]> {
        let (center, normal) = (to_f64(buried.center), to_f64(buried.normal));
        let radius = f64::from(self.state.particles.radii.get(self.particle));
        let is_open = |direction: Point<N>, distance: f64| {
            self.is_passable(center, math::scale(direction, distance), Some(buried.collider_row))
                && self.is_clear(
                    add_scaled(center, direction, distance),
                    BURIED_HEIGHT.into(),
                    Some(buried.collider_row),
                )
        };
        let depth = radius - f64::from(buried.height);
        let exit = if is_open(normal, depth) {
            add_scaled(center, normal, depth)
        } else if buried.height < 0.0 {
            self.nearest_beside(buried.collider_row, center, axis_directions(), is_open)?
        } else {
            return None;
        };
        Some(exit.map(math::saturate))
    }
}
