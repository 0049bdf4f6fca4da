//! How far a resting body has turned since it came to rest.
//!
//! Springs let a tower bend. If its contacts' arms turned with it, its weight would bend it further, and one of
//! over 20 boxes would buckle, as rigid ones do not. So the solver turns the arms of a face's points back by this.

use fearless_simd::{Simd, mask32x8, prelude::*};

use crate::{math::Lanes, solver::SolverKernels, state::ColdBlock};

/// A body that turns faster than this, in radians a second, is not at rest.
const FASTEST: f32 = 0.05;

/// Nor is one that has turned farther than this, in radians.
const FARTHEST: f32 = 0.02;

/// Of the lanes in `moving`, those that contacts hold have turned at `angular_velocity` for `dt` seconds.
#[inline(always)]
pub(super) fn follow<S: Simd, const N: usize, D: SolverKernels<N>>(
    simd: S,
    cold: &mut ColdBlock<N, D>,
    angular_velocity: &Lanes<D::Angular>,
    dt: f32,
    [moving, is_held]: [mask32x8<S>; 2],
) {
    let mut lean: Lanes<D::Angular> = cold.lean;
    lean.add_scaled(simd, angular_velocity, dt);
    let rests: mask32x8<S> = is_held
        & angular_velocity.squared(simd).simd_lt(FASTEST * FASTEST)
        & lean.squared(simd).simd_lt(FARTHEST * FARTHEST);
    lean.blend(simd, !rests, &Lanes::ZERO);
    cold.lean.blend(simd, moving, &lean);
}
