//! The solver's view of eight 3D contacts. Each has six rows in the basis of its normal, about the middle of
//! the touch: pressing, twisting, and tilting and sliding along two tangents. Its points share those.

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_exec::{LANES, transpose};

use super::{
    block_solver::BlockSolver,
    contact_frame::{ContactFrame, Prepared},
};
use crate::{
    math::{self, Lanes, d3::D3, dot, wide},
    narrow::d3::{FAR, Manifold},
    solver::{self, Pass, Start, Substep, WideMotions},
};

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Jacobians<H, const P: usize> {
    block_solver: H,
    frame: ContactFrame,
    /// How far each point is from the middle. Even a lone one is a patch as wide as the slop, or a ball would
    /// spin on the spot for ever.
    leverages: Lanes<[f32; P]>,
}

impl<H: BlockSolver<P>, const P: usize> solver::Jacobians<3, D3, P> for Jacobians<H, P> {
    #[inline(always)]
    fn prepare<S: Simd>(
        &mut self,
        simd: S,
        manifolds: [&Manifold; LANES],
        inverses: &WideMotions<S>,
        leans: Option<WideMotions<S>>,
        substep: &Substep,
    ) -> Start<S, P> {
        let Prepared { separation, impulse, restitution, inverse_effective_mass } =
            self.frame.prepare(simd, manifolds, inverses, leans);
        let slop: f32x8<S> = f32x8::splat(simd, substep.slop);
        let mut start = Start {
            separations: [separation; P],
            masses: [wide::recip_or_zero(inverse_effective_mass[0][0]); P],
            impulses: [impulse; P],
            restitution,
        };
        let mut leverages: [f32x8<S>; P] = [slop; P];
        if P > 1 {
            let [us, vs] = [
                block(simd, manifolds, |manifold| &manifold.spots[0]),
                block(simd, manifolds, |manifold| &manifold.spots[1]),
            ];
            let (separations, impulses) = (
                block(simd, manifolds, |manifold| &manifold.separations),
                block(simd, manifolds, |manifold| &manifold.impulses),
            );
            let (mut spots, mut is_active) = ([leverages; 2], [separation.simd_lt(separation); P]);
            for point in 0..P {
                (spots[0][point], spots[1][point]) = (us[point], vs[point]);
                // Solving for a point that will stay open would only make it pull.
                is_active[point] = separations[point].simd_lt(wide::max_zero(separation) + slop * 0.01)
                    | impulses[point].simd_gt(0.0) & separations[point].simd_lt(FAR);
                leverages[point] = wide::max((us[point] * us[point] + vs[point] * vs[point]).sqrt(), slop);
            }
            let [_, hardness] = substep.springs([inverses[0][0], inverses[1][0]]);
            let masses: [f32x8<S>; P] =
                self.block_solver.prepare(spots, &inverse_effective_mass, is_active, hardness);
            for point in 0..P {
                [start.masses[point], start.impulses[point]] = wide::select(
                    separations[point].simd_lt(FAR),
                    [masses[point], impulses[point]],
                    [f32x8::splat(simd, 0.0); 2],
                );
                start.separations[point] = separations[point];
            }
        }
        self.leverages.store(leverages);
        start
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
    fn normal_velocity<S: Simd>(&self, motions: &WideMotions<S>) -> [f32x8<S>; P] {
        let [middle, along_u, along_v] = self.frame.pressing(motions);
        let Some([us, vs]) = self.block_solver.spots(middle.simd) else { return [middle; P] };
        math::add([middle; P], math::add(math::scale(us, along_u), math::scale(vs, along_v)))
    }

    #[inline(always)]
    fn push<S: Simd>(&self, velocities: &mut WideMotions<S>, impulses: [f32x8<S>; P]) {
        match self.block_solver.spots(impulses[0].simd) {
            Some([us, vs]) => self.frame.press(
                velocities,
                math::sum(impulses),
                Some([dot(us, impulses), dot(vs, impulses)]),
            ),
            None => self.frame.press(velocities, impulses[0], None),
        }
    }

    #[inline(always)]
    fn solve_block<S: Simd>(
        &self,
        pass: Pass,
        before: [f32x8<S>; P],
        alone: [f32x8<S>; P],
        responses: [f32x8<S>; P],
    ) -> [f32x8<S>; P] {
        self.block_solver.solve_block(pass, before, alone, responses)
    }

    #[inline(always)]
    fn stopping<S: Simd>(&self, masses: [f32x8<S>; P], approaches: [f32x8<S>; P]) -> [f32x8<S>; P] {
        self.block_solver.stopping(masses, approaches)
    }

    #[inline(always)]
    fn solve_friction<S: Simd>(&mut self, velocities: &mut WideMotions<S>, loads: [f32x8<S>; P]) {
        self.frame.solve_friction(
            velocities,
            math::sum(loads),
            dot(loads, self.leverages.load(loads[0].simd)),
        );
    }

    #[inline(always)]
    fn remove_friction<S: Simd>(&self, velocities: &mut WideMotions<S>) {
        self.frame.apply_friction(
            velocities,
            math::scale(self.frame.friction_impulses.load(velocities[0][0].simd), -1.0),
        );
    }

    #[inline(always)]
    fn forget_friction(&mut self) {
        self.frame.friction_impulses = Lanes::ZERO;
    }

    #[inline(always)]
    fn friction(&self, lane: usize) -> [f32; 7] {
        let [twist, u, v] = self.frame.friction_impulses.get(lane);
        [0.0, 0.0, 0.0, 0.0, twist, u, v]
    }
}

/// One block of each manifold.
#[inline(always)]
pub(super) fn block<S: Simd>(
    simd: S,
    manifolds: [&Manifold; LANES],
    of: impl Fn(&Manifold) -> &[f32; 4],
) -> [f32x8<S>; 4] {
    let mut blocks: [&[f32]; LANES] = [&[]; LANES];
    for lane in 0..LANES {
        blocks[lane] = of(manifolds[lane]);
    }
    transpose(simd, blocks, 0)
}
