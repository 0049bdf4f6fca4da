//! Finding the solids that water is near. A solid takes the place of some of a particle's neighbours, so it
//! counts towards the [density](crate::particles::water).

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};

use super::{CandidateCache, JobMotions, Solids, WorkerScratch, candidate::Mobility};
use crate::{math::wide, narrow::ManifoldKernels};

/// The nearest solid of some kind to each particle of a block.
#[derive(Clone, Copy)]
pub(in crate::particles) struct Wall<S: Simd, const N: usize> {
    /// From the particle's centre. It is at least half of the particle's radius, and the whole reach if there
    /// is no solid.
    pub distance: f32x8<S>,
    pub normal: [f32x8<S>; N],
    /// For a dynamic body, its row and its centre of mass.
    pub body_row: u32x8<S>,
    pub center: [f32x8<S>; N],
}

impl<const N: usize, D: ManifoldKernels<N>> Solids<'_, N, D> {
    /// For some `lanes` of a block, the nearest solid within `reach` that particles cannot push, and the
    /// nearest that they can. Taking only the nearest makes flush tiles count as one floor.
    #[inline(always)]
    pub fn nearest_walls<S: Simd>(
        &self,
        motions: &mut JobMotions<'_, N>,
        block: usize,
        lanes: mask32x8<S>,
        reach: f32x8<S>,
        cache: &mut CandidateCache<N>,
        scratch: &mut WorkerScratch<N>,
    ) -> Option<[Wall<S, N>; 2]> {
        let simd = reach.simd;
        let row = motions.job.first_row(block);
        let clearance = f32x8::load_array_ref(simd, &motions.clearances[block]);
        if (lanes & (clearance + self.particles.radii.load(simd, row)).simd_lt(reach)).all_false() {
            return None;
        }
        let motion = motions.load(simd, &self.particles, block);
        let range = motion.live_only(wide::max(wide::masked(lanes, reach), motion.radius));
        let (candidates, mut bound) = cache.query(self, motions, &motion, range, &mut scratch.candidates);

        let zero = f32x8::splat(simd, 0.0);
        let none = Wall { distance: reach, normal: [zero; N], body_row: zero.to_bits(), center: [zero; N] };
        let (mut walls, mut is_near) = ([none; 2], false);
        for candidate in candidates {
            let distance = candidate.distance_bound(&motion);
            bound = wide::min(bound, distance);
            let is_dynamic = candidate.mobility == Mobility::Dynamic;
            let wall = &mut walls[usize::from(is_dynamic)];
            let near = lanes & distance.simd_lt(wall.distance);
            if near.all_false() || candidate.one_way.is_some() {
                continue;
            }
            let plane = self.relative_motion(candidate, &motion, near).plane;
            let is_nearest = near & plane.start.simd_lt(wall.distance);
            wall.distance = is_nearest.select(wide::max(plane.start, motion.radius * 0.5), wall.distance);
            wall.normal = wide::select(is_nearest, plane.normal, wall.normal);
            if is_dynamic {
                let body_row = self.body_row(candidate);
                let (cold, lane) = self.bodies.cold(body_row);
                let center = self.bodies.pose(self.bodies.slots[body_row]).point(cold.center.get(lane));
                wall.center = wide::select(is_nearest, wide::splat(simd, center), wall.center);
                wall.body_row = is_nearest.select(u32x8::splat(simd, body_row as u32), wall.body_row);
            }
            is_near = true;
        }
        motion
            .live_only(wide::max(bound - motion.radius, clearance))
            .store_array(&mut motions.clearances[block]);
        is_near.then_some(walls)
    }
}
