//! The Jacobians of eight 2D contacts, with one point each or two.
//!
//! With the anchors of `contact_frame.rs`, the normal constraint of points `i` and `j` has:
//!
//! ```text
//! vnᵢ = n·(vB - vA) + ωA rtAᵢ - ωB rtBᵢ
//! Kᵢⱼ = 1/mA + 1/mB + rtAᵢ rtAⱼ / IA + rtBᵢ rtBⱼ / IB
//! ```

use fearless_simd::{Simd, f32x8};
use throng_exec::{LANES, transpose};

use super::{block_solver, contact_frame::ContactFrame, friction::Friction};
use crate::{
    math::{self, Lanes, d2::D2, wide},
    narrow::d2::Manifold,
    solver::{self, Pass, PreparedPoints, Substep, WideMotions},
};

/// Friction comes last, because the solve with bias does not read it.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Jacobians<const P: usize> {
    frame: ContactFrame,
    /// `rtA` and `rtB`: how far along the tangent each point is from each centre of mass.
    tangent_offsets: [Lanes<[f32; P]>; 2],
    friction: Friction,
}

impl<const P: usize> Jacobians<P> {
    #[inline(always)]
    fn tangent_offsets<S: Simd>(&self, simd: S) -> [[f32x8<S>; P]; 2] {
        [self.tangent_offsets[0].load(simd), self.tangent_offsets[1].load(simd)]
    }

    /// `Kᵢⱼ`: the normal velocity that a unit impulse at point `i` gives point `j`.
    #[inline(always)]
    fn k<S: Simd>(&self, simd: S, i: usize, j: usize) -> f32x8<S> {
        let [rt_a, rt_b] = self.tangent_offsets(simd);
        math::sum::<_, 2>(self.frame.inverse_masses.load(simd))
            + math::dot(self.frame.inverse_inertias.load(simd), [rt_a[i] * rt_a[j], rt_b[i] * rt_b[j]])
    }
}

impl<const P: usize> solver::Jacobians<2, D2, P> for Jacobians<P> {
    #[inline(always)]
    fn prepare<S: Simd>(
        &mut self,
        simd: S,
        manifolds: [&Manifold; LANES],
        [inverse_a, inverse_b]: &WideMotions<S>,
        _: &Substep,
    ) -> PreparedPoints<S, P> {
        let mut fields: [[&[f32]; LANES]; 4] = [[&[]; LANES]; 4];
        for lane in 0..LANES {
            fields[0][lane] = &manifolds[lane].normal_and_separations;
            fields[1][lane] = &manifolds[lane].tangent_anchors;
            fields[2][lane] = &manifolds[lane].normal_anchors_and_material;
            fields[3][lane] = &manifolds[lane].impulses;
        }
        let [normal_x, normal_y, separations @ ..] = transpose(simd, fields[0], 0);
        let offsets = transpose(simd, fields[1], 0);
        let [rn_a, rn_b, friction, restitution] = transpose(simd, fields[2], 0);
        let [normal_impulses @ .., friction_impulse, _] = transpose(simd, fields[3], 0);

        self.frame.normal.store([normal_x, normal_y]);
        self.frame.inverse_masses.store([inverse_a[0], inverse_b[0]]);
        self.frame.inverse_inertias.store([inverse_a[2], inverse_b[2]]);
        self.tangent_offsets[0].store(first::<S, P>(&offsets[..2]));
        self.tangent_offsets[1].store(first::<S, P>(&offsets[2..]));
        self.friction.prepare(&self.frame, [rn_a, rn_b], friction, friction_impulse);

        let separations = first(&separations);
        let mut normal_masses = separations;
        for point in 0..P {
            normal_masses[point] = wide::recip_or_zero(self.k(simd, point, point));
        }
        PreparedPoints { separations, normal_masses, normal_impulses: first(&normal_impulses), restitution }
    }

    #[inline(always)]
    fn normal<S: Simd>(&self, simd: S) -> [f32x8<S>; 2] {
        self.frame.normal.load(simd)
    }

    #[inline(always)]
    fn inverse_masses<S: Simd>(&self, simd: S) -> [f32x8<S>; 2] {
        self.frame.inverse_masses.load(simd)
    }

    #[inline(always)]
    fn normal_velocities<S: Simd>(&self, [a, b]: &WideMotions<S>) -> [f32x8<S>; P] {
        let simd = a[0].simd;
        let linear = math::dot([b[0] - a[0], b[1] - a[1]], self.frame.normal.load(simd));
        let [rt_a, rt_b] = self.tangent_offsets(simd);
        math::add([linear; P], math::sub(math::scale(rt_a, a[2]), math::scale(rt_b, b[2])))
    }

    #[inline(always)]
    fn apply_normal_impulses<S: Simd>(&self, velocities: &mut WideMotions<S>, impulses: [f32x8<S>; P]) {
        let simd = impulses[0].simd;
        let [rt_a, rt_b] = self.tangent_offsets(simd);
        let impulse = math::scale(self.frame.normal.load(simd), math::sum(impulses));
        let moments = [-math::dot(rt_a, impulses), -math::dot(rt_b, impulses)];
        self.frame.apply_impulse(velocities, impulse, moments);
    }

    #[inline(always)]
    fn solve_block<S: Simd>(
        &self,
        _: Pass,
        old: [f32x8<S>; P],
        candidates: [f32x8<S>; P],
        scaled_masses: [f32x8<S>; P],
    ) -> [f32x8<S>; P] {
        if P == 1 {
            return [wide::max_zero(candidates[0]); P];
        }
        let k12 = self.k(old[0].simd, 0, 1);
        first(&block_solver::solve(k12, first(&old), first(&candidates), first(&scaled_masses)))
    }

    #[inline(always)]
    fn inelastic_impulses<S: Simd>(
        &self,
        normal_masses: [f32x8<S>; P],
        approach_speeds: [f32x8<S>; P],
    ) -> [f32x8<S>; P] {
        if P == 1 {
            return math::mul(normal_masses, approach_speeds);
        }
        let k12 = self.k(normal_masses[0].simd, 0, 1);
        first(&block_solver::inelastic_impulses(k12, first(&normal_masses), first(&approach_speeds)))
    }

    /// In 2D nothing turns about a normal, so a surface slides at one speed wherever the contact has moved.
    #[inline(always)]
    fn solve_friction<S: Simd>(
        &mut self,
        velocities: &mut WideMotions<S>,
        normal_impulses: [f32x8<S>; P],
        _time: [f32; 2],
    ) {
        self.friction.solve(&self.frame, velocities, math::sum(normal_impulses));
    }

    #[inline(always)]
    fn subtract_friction<S: Simd>(&self, velocities: &mut WideMotions<S>) {
        let [impulse] = self.friction.impulse.load(velocities[0][0].simd);
        self.friction.apply_impulse(&self.frame, velocities, -impulse);
    }

    #[inline(always)]
    fn scale_friction<S: Simd>(&mut self, simd: S, factor: f32) {
        self.friction.impulse.store(math::scale(self.friction.impulse.load::<S, 1>(simd), factor));
    }

    #[inline(always)]
    fn clear_friction(&mut self) {
        self.friction.impulse = Lanes::ZERO;
    }

    #[inline(always)]
    fn friction_impulses(&self, lane: usize) -> [f32; 3] {
        [0.0, 0.0, self.friction.impulse.get(lane)]
    }
}

/// The first `K` values, as an array. The lengths are constants, so the check is optimised away.
#[inline(always)]
fn first<S: Simd, const K: usize>(values: &[f32x8<S>]) -> [f32x8<S>; K] {
    *values.first_chunk().expect("a manifold has room for two points")
}
