//! The solver's view of eight 3D contacts. Each has six rows in the basis of its normal, about the middle of
//! the touch: pressing, twisting, and tilting and sliding along two tangents. Its points share those.

mod footing;
mod sharing;

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_exec::{LANES, transpose};

use self::footing::{Footing, Prepared};
pub(crate) use self::sharing::{Alone, Shared, Sharing};
use super::{
    Space,
    manifold::{FAR, Manifold},
};
use crate::{
    lanes::Lanes,
    math::{self, dot},
    step::solver::{self, Pairs, Pass, Start, Substep},
    wide,
};

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Levers<H, const P: usize> {
    sharing: H,
    footing: Footing,
    /// How far each point is from the middle. Even a lone one is a patch as wide as the slop, or a ball would
    /// spin on the spot for ever.
    leverages: Lanes<[f32; P]>,
}

impl<H: Sharing<P>, const P: usize> solver::Levers<3, Space, P> for Levers<H, P> {
    #[inline(always)]
    fn prepare<S: Simd>(
        &mut self,
        simd: S,
        manifolds: [&Manifold; LANES],
        inverses: &Pairs<S>,
        leans: Option<Pairs<S>>,
        substep: &Substep,
    ) -> Start<S, P> {
        let Prepared { gap, impulse, restitution, give } =
            self.footing.prepare(simd, manifolds, inverses, leans);
        let slop: f32x8<S> = f32x8::splat(simd, substep.slop);
        let mut start = Start {
            gaps: [gap; P],
            masses: [wide::inverse(give[0][0]); P],
            impulses: [impulse; P],
            restitution,
        };
        let mut leverages: [f32x8<S>; P] = [slop; P];
        if P > 1 {
            let [us, vs] = [
                block(simd, manifolds, |manifold| &manifold.spots[0]),
                block(simd, manifolds, |manifold| &manifold.spots[1]),
            ];
            let (gaps, impulses) = (
                block(simd, manifolds, |manifold| &manifold.gaps),
                block(simd, manifolds, |manifold| &manifold.impulses),
            );
            let (mut spots, mut is_active) = ([leverages; 2], [gap.simd_lt(gap); P]);
            for point in 0..P {
                (spots[0][point], spots[1][point]) = (us[point], vs[point]);
                // Solving for a point that will stay open would only make it pull.
                is_active[point] = gaps[point].simd_lt(wide::positive(gap) + slop * 0.01)
                    | impulses[point].simd_gt(0.0) & gaps[point].simd_lt(FAR);
                leverages[point] = wide::most((us[point] * us[point] + vs[point] * vs[point]).sqrt(), slop);
            }
            let [_, hardness] = substep.springs([inverses[0][0], inverses[1][0]]);
            let masses: [f32x8<S>; P] = self.sharing.prepare(spots, &give, is_active, hardness);
            for point in 0..P {
                [start.masses[point], start.impulses[point]] = wide::pick(
                    gaps[point].simd_lt(FAR),
                    [masses[point], impulses[point]],
                    [f32x8::splat(simd, 0.0); 2],
                );
                start.gaps[point] = gaps[point];
            }
        }
        self.leverages.store(leverages);
        start
    }

    #[inline(always)]
    fn normal<S: Simd>(&self, simd: S) -> [f32x8<S>; 3] {
        self.footing.basis[0].load(simd)
    }

    #[inline(always)]
    fn inverse_masses<S: Simd>(&self, simd: S) -> [f32x8<S>; 2] {
        self.footing.inverse_masses.load(simd)
    }

    #[inline(always)]
    fn parting<S: Simd>(&self, motions: &Pairs<S>) -> [f32x8<S>; P] {
        let [middle, along_u, along_v] = self.footing.pressing(motions);
        let Some([us, vs]) = self.sharing.spots(middle.simd) else { return [middle; P] };
        math::add([middle; P], math::add(math::scale(us, along_u), math::scale(vs, along_v)))
    }

    #[inline(always)]
    fn push<S: Simd>(&self, velocities: &mut Pairs<S>, impulses: [f32x8<S>; P]) {
        match self.sharing.spots(impulses[0].simd) {
            Some([us, vs]) => self.footing.press(
                velocities,
                math::sum(impulses),
                Some([dot(us, impulses), dot(vs, impulses)]),
            ),
            None => self.footing.press(velocities, impulses[0], None),
        }
    }

    #[inline(always)]
    fn agree<S: Simd>(
        &self,
        pass: Pass,
        before: [f32x8<S>; P],
        alone: [f32x8<S>; P],
        responses: [f32x8<S>; P],
    ) -> [f32x8<S>; P] {
        self.sharing.agree(pass, before, alone, responses)
    }

    #[inline(always)]
    fn stopping<S: Simd>(&self, masses: [f32x8<S>; P], approaches: [f32x8<S>; P]) -> [f32x8<S>; P] {
        self.sharing.stopping(masses, approaches)
    }

    #[inline(always)]
    fn rub<S: Simd>(&mut self, velocities: &mut Pairs<S>, loads: [f32x8<S>; P]) {
        self.footing.rub(velocities, math::sum(loads), dot(loads, self.leverages.load(loads[0].simd)));
    }

    #[inline(always)]
    fn unrub<S: Simd>(&self, velocities: &mut Pairs<S>) {
        self.footing.drag(velocities, math::scale(self.footing.grip.load(velocities[0][0].simd), -1.0));
    }

    #[inline(always)]
    fn forget_friction(&mut self) {
        self.footing.grip = Lanes::ZERO;
    }

    #[inline(always)]
    fn friction(&self, lane: usize) -> [f32; 7] {
        let [twist, u, v] = self.footing.grip.get(lane);
        [0.0, 0.0, 0.0, 0.0, twist, u, v]
    }
}

/// One block of each manifold.
#[inline(always)]
fn block<S: Simd>(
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
