//! The solver's view of eight 2D contacts, with one point each or two.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use throng_exec::{LANES, transpose};

use crate::{
    math::{self, Lanes, d2::D2, wide},
    narrow::d2::{Manifold, tangent},
    solver::{self, Pass, Start, Substep, WideMotions},
};

/// What only friction reads comes last.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Jacobians<const P: usize> {
    normal: Lanes<[f32; 2]>,
    inverse_masses: Lanes<[f32; 2]>,
    inverse_inertias: Lanes<[f32; 2]>,
    /// Those of [`Manifold::offsets`], for each side.
    offsets: [Lanes<[f32; P]>; 2],

    depths: Lanes<[f32; 2]>,
    sliding_mass: Lanes<f32>,
    friction: Lanes<f32>,
    /// Both points lie on one tangent, so one impulse serves them both.
    friction_impulse: Lanes<f32>,
}

impl<const P: usize> Jacobians<P> {
    #[inline(always)]
    fn offsets<S: Simd>(&self, simd: S) -> [[f32x8<S>; P]; 2] {
        [self.offsets[0].load(simd), self.offsets[1].load(simd)]
    }

    /// How much a unit impulse at one point parts them at another.
    #[inline(always)]
    fn coupling<S: Simd>(&self, simd: S, from: usize, to: usize) -> f32x8<S> {
        let [a, b] = self.offsets(simd);
        math::sum::<_, 2>(self.inverse_masses.load(simd))
            + math::dot(self.inverse_inertias.load(simd), [a[from] * a[to], b[from] * b[to]])
    }

    /// An impulse on the second body and its opposite on the first, given its moment about each.
    #[inline(always)]
    fn apply<S: Simd>(&self, [a, b]: &mut WideMotions<S>, impulse: [f32x8<S>; 2], moments: [f32x8<S>; 2]) {
        let simd: S = impulse[0].simd;
        let [masses, inertias]: [[f32x8<S>; 2]; 2] =
            [self.inverse_masses.load(simd), self.inverse_inertias.load(simd)];
        for axis in 0..2 {
            a[axis] -= impulse[axis] * masses[0];
            b[axis] += impulse[axis] * masses[1];
        }
        a[2] -= moments[0] * inertias[0];
        b[2] += moments[1] * inertias[1];
    }

    #[inline(always)]
    fn apply_friction<S: Simd>(&self, velocities: &mut WideMotions<S>, impulse: f32x8<S>) {
        let (along, depths) = (tangent(self.normal.load(impulse.simd)), self.depths.load(impulse.simd));
        self.apply(velocities, math::scale(along, impulse), math::scale(depths, impulse));
    }
}

impl<const P: usize> solver::Jacobians<2, D2, P> for Jacobians<P> {
    #[inline(always)]
    fn prepare<S: Simd>(
        &mut self,
        simd: S,
        manifolds: [&Manifold; LANES],
        [a, b]: &WideMotions<S>,
        leans: Option<WideMotions<S>>,
        _: &Substep,
    ) -> Start<S, P> {
        let mut blocks: [[&[f32]; LANES]; 4] = [[&[]; LANES]; 4];
        for lane in 0..LANES {
            let Manifold { plane, offsets, surface, impulses } = manifolds[lane];
            (blocks[0][lane], blocks[1][lane], blocks[2][lane], blocks[3][lane]) =
                (plane, offsets, surface, impulses);
        }
        let (plane, mut offsets) = (transpose(simd, blocks[0], 0), transpose(simd, blocks[1], 0));
        let [depth_a, depth_b, friction, restitution] = transpose(simd, blocks[2], 0);
        let impulses: [f32x8<S>; 4] = transpose(simd, blocks[3], 0);
        if let Some([a, b]) = leans {
            offsets = math::sub(offsets, [a[2] * depth_a, a[2] * depth_a, b[2] * depth_b, b[2] * depth_b]);
        }
        self.normal.store([plane[0], plane[1]]);
        self.inverse_masses.store([a[0], b[0]]);
        self.inverse_inertias.store([a[2], b[2]]);
        self.offsets[0].store(first::<S, P>(&offsets[..2]));
        self.offsets[1].store(first::<S, P>(&offsets[2..]));
        self.depths.store([depth_a, depth_b]);
        self.sliding_mass.store([wide::recip_or_zero(
            a[0] + b[0] + (a[2] * depth_a * depth_a + b[2] * depth_b * depth_b),
        )]);
        self.friction.store([friction]);
        self.friction_impulse.store([impulses[2]]);
        let mut masses: [f32x8<S>; P] = [friction; P];
        for point in 0..P {
            masses[point] = wide::recip_or_zero(self.coupling(simd, point, point));
        }
        Start { separations: first(&plane[2..]), masses, impulses: first(&impulses), restitution }
    }

    #[inline(always)]
    fn normal<S: Simd>(&self, simd: S) -> [f32x8<S>; 2] {
        self.normal.load(simd)
    }

    #[inline(always)]
    fn inverse_masses<S: Simd>(&self, simd: S) -> [f32x8<S>; 2] {
        self.inverse_masses.load(simd)
    }

    #[inline(always)]
    fn normal_velocity<S: Simd>(&self, [a, b]: &WideMotions<S>) -> [f32x8<S>; P] {
        let straight: f32x8<S> = math::dot([b[0] - a[0], b[1] - a[1]], self.normal.load(a[0].simd));
        let [on_a, on_b] = self.offsets(straight.simd);
        math::add([straight; P], math::sub(math::scale(on_a, a[2]), math::scale(on_b, b[2])))
    }

    #[inline(always)]
    fn push<S: Simd>(&self, velocities: &mut WideMotions<S>, impulses: [f32x8<S>; P]) {
        let (sum, simd): (f32x8<S>, S) = (math::sum(impulses), impulses[0].simd);
        let [on_a, on_b] = self.offsets(simd);
        let moments: [f32x8<S>; 2] = [-math::dot(on_a, impulses), -math::dot(on_b, impulses)];
        self.apply(velocities, math::scale(self.normal.load(simd), sum), moments);
    }

    #[inline(always)]
    fn solve_block<S: Simd>(
        &self,
        _: Pass,
        before: [f32x8<S>; P],
        mut alone: [f32x8<S>; P],
        responses: [f32x8<S>; P],
    ) -> [f32x8<S>; P] {
        if P == 2 {
            let relief: [f32x8<S>; P] = math::scale(responses, self.coupling(before[0].simd, 0, P - 1));
            let determinant: f32x8<S> = -(relief[0] * relief[P - 1]) + 1.0;
            let change: f32x8<S> =
                (alone[P - 1] - before[P - 1] - relief[P - 1] * (alone[0] - before[0])) / determinant;
            // Points that act as one have no single answer, and there taking them in turn is as good.
            let change: f32x8<S> = wide::max(wide::masked(determinant.simd_gt(0.02), change), -before[P - 1]);
            alone[0] = wide::max_zero(alone[0] - relief[0] * change);
            alone[P - 1] -= relief[P - 1] * (alone[0] - before[0]);
        }
        alone[P - 1] = wide::max_zero(alone[P - 1]);
        alone
    }

    /// Both points together, or if one would have to pull, the harder hit alone.
    #[inline(always)]
    fn stopping<S: Simd>(&self, masses: [f32x8<S>; P], approaches: [f32x8<S>; P]) -> [f32x8<S>; P] {
        let mut impulses: [f32x8<S>; P] = masses;
        if P == 1 {
            impulses[0] *= approaches[0];
            return impulses;
        }
        // In units of each point's own response, so that nothing overflows with the bodies' masses.
        let (first, second) = (approaches[0] * masses[0], approaches[P - 1] * masses[P - 1]);
        let coupling: f32x8<S> = self.coupling(first.simd, 0, P - 1);
        let (on_first, on_second) = (coupling * masses[0], coupling * masses[P - 1]);
        let determinant: f32x8<S> = -(on_first * on_second) + 1.0;
        let both: [f32x8<S>; 2] =
            [(first - on_first * second) / determinant, (second - on_second * first) / determinant];
        let together: mask32x8<S> = determinant.simd_gt(1e-3)
            & wide::min(first, second).simd_gt(0.0)
            & both[0].simd_ge(0.0)
            & both[1].simd_ge(0.0);
        let first_leads: mask32x8<S> = (first * approaches[0]).simd_ge(second * approaches[P - 1]);
        impulses[0] = together.select(both[0], wide::masked(first_leads, first));
        impulses[P - 1] = together.select(both[1], wide::masked(!first_leads, second));
        impulses
    }

    #[inline(always)]
    fn solve_friction<S: Simd>(&mut self, velocities: &mut WideMotions<S>, loads: [f32x8<S>; P]) {
        let (simd, [a, b]) = (loads[0].simd, *velocities);
        let (along, [depth_a, depth_b]) = (tangent(self.normal.load(simd)), self.depths.load(simd));
        let ([mass], [friction]) = (self.sliding_mass.load(simd), self.friction.load(simd));
        let ([before], limit) = (self.friction_impulse.load(simd), friction * math::sum(loads));
        let sliding: f32x8<S> =
            math::dot([b[0] - a[0], b[1] - a[1]], along) + (b[2] * depth_b - a[2] * depth_a);
        let impulse: f32x8<S> = wide::clamp_abs(before - mass * sliding, limit);
        self.friction_impulse.store([impulse]);
        self.apply_friction(velocities, impulse - before);
    }

    #[inline(always)]
    fn remove_friction<S: Simd>(&self, velocities: &mut WideMotions<S>) {
        let [impulse] = self.friction_impulse.load(velocities[0][0].simd);
        self.apply_friction(velocities, -impulse);
    }

    #[inline(always)]
    fn forget_friction(&mut self) {
        self.friction_impulse = Lanes::ZERO;
    }

    #[inline(always)]
    fn friction(&self, lane: usize) -> [f32; 3] {
        [0.0, 0.0, self.friction_impulse.get(lane)]
    }
}

#[inline(always)]
fn first<S: Simd, const P: usize>(values: &[f32x8<S>]) -> [f32x8<S>; P] {
    *values.first_chunk().expect("a manifold has room for two points")
}
