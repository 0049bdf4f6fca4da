//! The Jacobians of eight 3D contacts.
//!
//! A contact has six rows, at its centre and in the basis of `contact_frame.rs`. Three are for the normal
//! constraint: separating, and tilting about each tangent. Three are for friction: twisting, and sliding
//! along each tangent. A point at the offset `(uᵢ, vᵢ)` from the centre combines the first three:
//!
//! ```text
//! vnᵢ = vn + uᵢ slope_u + vᵢ slope_v
//! ```

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_exec::{LANES, transpose};

use super::{
    block_solver::BlockSolver,
    contact_frame::{ContactFrame, PreparedFrame},
    friction::{self, Friction},
};
use crate::{
    math::{self, Lanes, d3::D3, dot, wide},
    narrow::d3::{Manifold, UNUSED_SEPARATION},
    solver::{self, Pass, PreparedPoints, Substep, WideMotions},
};

/// Friction comes last, because the solve with bias does not read it.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Jacobians<B, const P: usize> {
    block_solver: B,
    frame: ContactFrame,
    friction: Friction<P>,
}

impl<B: BlockSolver<P>, const P: usize> solver::Jacobians<3, D3, P> for Jacobians<B, P> {
    #[inline(always)]
    fn prepare<S: Simd>(
        &mut self,
        simd: S,
        manifolds: [&Manifold; LANES],
        inverse_masses: &WideMotions<S>,
        substep: &Substep,
    ) -> PreparedPoints<S, P> {
        let [normal @ .., min_separation] =
            load_field(simd, manifolds, |manifold| &manifold.normal_and_separation);
        let [normal_impulse, friction_impulses @ ..] =
            load_field(simd, manifolds, |manifold| &manifold.center_impulses);
        let [anchor_a @ .., friction] = load_field(simd, manifolds, |manifold| &manifold.anchors[0]);
        let [anchor_b @ .., restitution] = load_field(simd, manifolds, |manifold| &manifold.anchors[1]);
        let PreparedFrame { inverse_inertias, center_k } =
            self.frame.prepare(normal, [anchor_a, anchor_b], inverse_masses);
        self.friction.prepare(&self.frame, &inverse_inertias, friction, friction_impulses);

        // A single point is at the contact's centre, and needs nothing more from its manifold.
        let mut points = PreparedPoints {
            separations: [min_separation; P],
            normal_masses: [wide::recip_or_zero(center_k[0][0]); P],
            normal_impulses: [normal_impulse; P],
            restitution,
        };
        if P > 1 {
            let us = load_field(simd, manifolds, |manifold| &manifold.tangent_offsets[0]);
            let vs = load_field(simd, manifolds, |manifold| &manifold.tangent_offsets[1]);
            let separations = load_field(simd, manifolds, |manifold| &manifold.separations);
            let impulses = load_field(simd, manifolds, |manifold| &manifold.impulses);
            let zero = f32x8::splat(simd, 0.0);

            // A point is active if it touches, is as near as the nearest, or bore load in the last step. A
            // point that will stay apart would only pull in the direct solve. An absent point is at
            // `UNUSED_SEPARATION`.
            let max_separation = wide::max_zero(min_separation) + substep.rounding;
            let mut offsets = [[zero; P]; 2];
            let mut is_active = [zero.simd_lt(zero); P];
            for point in 0..P {
                offsets[0][point] = us[point];
                offsets[1][point] = vs[point];
                is_active[point] = separations[point].simd_lt(max_separation)
                    | impulses[point].simd_gt(0.0) & separations[point].simd_lt(UNUSED_SEPARATION);
            }
            let mass_scale = substep.softness([inverse_masses[0][0], inverse_masses[1][0]]).mass_scale;
            let masses = self.block_solver.prepare(offsets, &center_k, is_active, mass_scale);
            for point in 0..P {
                let is_present = separations[point].simd_lt(UNUSED_SEPARATION);
                points.normal_masses[point] = is_present.select(masses[point], zero);
                points.normal_impulses[point] = is_present.select(impulses[point], zero);
                points.separations[point] = separations[point];
            }
        }
        self.friction.set_twist_radii(self.block_solver.offsets(simd), f32x8::splat(simd, substep.slop));
        points
    }

    #[inline(always)]
    fn normal<S: Simd>(&self, simd: S) -> [f32x8<S>; 3] {
        self.frame.basis[0].load(simd)
    }

    #[inline(always)]
    fn inverse_masses<S: Simd>(&self, simd: S) -> [f32x8<S>; 2] {
        self.frame.inverse_masses.load(simd)
    }

    #[inline(always)]
    fn normal_velocities<S: Simd>(&self, motions: &WideMotions<S>) -> [f32x8<S>; P] {
        let [at_center, slope_u, slope_v] = self.frame.normal_velocity_and_slopes(motions);
        let Some([us, vs]) = self.block_solver.offsets(at_center.simd) else { return [at_center; P] };
        math::add([at_center; P], math::add(math::scale(us, slope_u), math::scale(vs, slope_v)))
    }

    #[inline(always)]
    fn apply_normal_impulses<S: Simd>(&self, velocities: &mut WideMotions<S>, impulses: [f32x8<S>; P]) {
        match self.block_solver.offsets(impulses[0].simd) {
            Some([us, vs]) => {
                let off_center = [dot(us, impulses), dot(vs, impulses)];
                self.frame.apply_normal_impulse(velocities, math::sum(impulses), Some(off_center));
            }
            None => self.frame.apply_normal_impulse(velocities, impulses[0], None),
        }
    }

    #[inline(always)]
    fn solve_block<S: Simd>(
        &self,
        pass: Pass,
        old: [f32x8<S>; P],
        candidates: [f32x8<S>; P],
        scaled_masses: [f32x8<S>; P],
    ) -> [f32x8<S>; P] {
        self.block_solver.solve(pass, old, candidates, scaled_masses)
    }

    #[inline(always)]
    fn inelastic_impulses<S: Simd>(
        &self,
        normal_masses: [f32x8<S>; P],
        approach_speeds: [f32x8<S>; P],
    ) -> [f32x8<S>; P] {
        self.block_solver.inelastic_impulses(normal_masses, approach_speeds)
    }

    #[inline(always)]
    fn solve_friction<S: Simd>(
        &mut self,
        velocities: &mut WideMotions<S>,
        normal_impulses: [f32x8<S>; P],
        elapsed: [f32; 2],
    ) {
        self.friction.solve(&self.frame, velocities, normal_impulses, elapsed);
    }

    #[inline(always)]
    fn subtract_friction<S: Simd>(&self, velocities: &mut WideMotions<S>) {
        let impulses = self.friction.impulses.load(velocities[0][0].simd);
        friction::apply_impulses(&self.frame, velocities, math::scale(impulses, -1.0));
    }

    #[inline(always)]
    fn scale_friction<S: Simd>(&mut self, simd: S, factor: f32) {
        self.friction.impulses.store(math::scale(self.friction.impulses.load::<S, 3>(simd), factor));
    }

    #[inline(always)]
    fn clear_friction(&mut self) {
        self.friction.impulses = Lanes::ZERO;
    }

    #[inline(always)]
    fn friction_impulses(&self, lane: usize) -> [f32; 7] {
        let [twist, u, v] = self.friction.impulses.get(lane);
        [0.0, 0.0, 0.0, 0.0, twist, u, v]
    }
}

/// Transposes one field of four floats, from each of eight manifolds, into four wide values.
#[inline(always)]
fn load_field<S: Simd>(
    simd: S,
    manifolds: [&Manifold; LANES],
    field: impl Fn(&Manifold) -> &[f32; 4],
) -> [f32x8<S>; 4] {
    let mut fields: [&[f32]; LANES] = [&[]; LANES];
    for lane in 0..LANES {
        fields[lane] = field(manifolds[lane]);
    }
    transpose(simd, fields, 0)
}
