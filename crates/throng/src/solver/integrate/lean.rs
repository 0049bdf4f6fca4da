//! Tracking each resting body's *lean*: the angle by which it has rotated since it came to rest.
//!
//! Soft contacts let a tower bend. If the anchors of its contacts rotated with its boxes, its weight would
//! bend it further, and a tower of over 20 boxes would buckle where a rigid one stands. So the solver rotates
//! the anchors of a contact with several points back by each body's lean.

use fearless_simd::{Simd, mask32x8, prelude::*};

use crate::{math::Lanes, solver::SolverKernels, state::ColdBlock};

/// A body that rotates faster than this, in radians per second, is not at rest.
const MAX_ANGULAR_SPEED: f32 = 0.05;

/// A body that has leant further than this, in radians, is not at rest.
const MAX_LEAN: f32 = 0.02;

/// Adds `angular_velocity * dt` to the lean of each `moving` body that rests on a contact, and resets the
/// lean of the other moving bodies.
#[inline(always)]
pub(super) fn update<S: Simd, const N: usize, D: SolverKernels<N>>(
    simd: S,
    cold: &mut ColdBlock<N, D>,
    angular_velocity: &Lanes<D::Angular>,
    dt: f32,
    moving: mask32x8<S>,
    is_supported: mask32x8<S>,
) {
    let mut lean = cold.lean;
    lean.add_scaled(simd, angular_velocity, dt);
    let is_resting = is_supported
        & angular_velocity.squared(simd).simd_lt(MAX_ANGULAR_SPEED * MAX_ANGULAR_SPEED)
        & lean.squared(simd).simd_lt(MAX_LEAN * MAX_LEAN);
    lean.blend(simd, !is_resting, &Lanes::ZERO);
    cold.lean.blend(simd, moving, &lean);
}
