//! A joint's angles, and the axes along which they change.
//!
//! In 3D, B's frame relative to A's is a *twist* by `ψ` about x, followed by the *swing* that takes x to B's
//! own x axis, `b`, by the shortest way: by the angle `φ` about the unit vector `n`. The three angles are
//! `ψ`, and the y and z components of `φ n`. With B's angular velocity `ω` relative to A, in A's frame:
//!
//! ```text
//! dψ/dt     = ω·(x + b) / (1 + cos φ)
//! d(φ n)/dt = (ω·n) n + (φ / sin φ) (ω·(b × n)) (x × n)
//! ```
//!
//! Both are singular at a swing of half a turn, so their factors are bounded.

use std::f32::consts::TAU;

use crate::math::{
    self, Scalar, quaternion,
    spatial::{self, Angular, Rotation},
};

/// Below this sine, a swing is too slight to have an axis.
const MIN_SINE: f32 = 1e-6;

/// The bounds on `1 / (1 + cos φ)` and on `φ / sin φ`.
const MAX_TWIST_FACTOR: f32 = 100.0;
const MAX_SWING_FACTOR: f32 = 30.0;

#[derive(Clone, Copy)]
pub(crate) struct Angles<T> {
    pub positions: [T; 3],
    /// For each angle, the vector in the world whose product with `ωB - ωA` is its rate.
    pub axes: [Angular<T>; 3],
    /// `φ`, and the y and z components of `n`.
    pub swing: T,
    pub swing_axis: [T; 2],
}

impl<T: Scalar> Angles<T> {
    /// Angles that have not been measured: `angle`, and zeros.
    #[inline(always)]
    pub fn unmeasured(angle: T) -> Self {
        let zero = angle.constant(0.0);
        Self { positions: [angle, zero, zero], axes: [[zero; 3]; 3], swing: zero, swing_axis: [zero; 2] }
    }

    /// The one angle of a 2D joint.
    #[inline(always)]
    pub fn planar(angle: T) -> Self {
        let mut angles = Self::unmeasured(angle);
        angles.axes[0] = [angle.constant(1.0); 3];
        angles
    }

    /// The angles between two `frames`. The first has as many whole turns as bring it nearest to `near`.
    #[inline(always)]
    pub fn between<const N: usize>(frames: [Rotation<T>; 2], near: T) -> Self {
        let relative = spatial::compose::<T, N>(spatial::inverse::<T, N>(frames[0]), frames[1]);
        let angle = if N == 2 {
            relative[1].arctangent(relative[0])
        } else {
            relative[0].arctangent(relative[3]).times(2.0)
        };
        let mut angles = Self::planar(angle + (near - angle).times(1.0 / TAU).nearest_whole().times(TAU));
        let (zero, one) = (near.constant(0.0), near.constant(1.0));
        if N == 2 {
            return angles;
        }

        let b @ [cos, by, bz] = quaternion::axes(relative)[0];
        let sin = (by * by + bz * bz).square_root();
        let swing = sin.arctangent(cos);
        let (min_sine, inverse_sine) = (near.constant(MIN_SINE), one / sin);
        let [ny, nz] = [
            sin.if_below(min_sine, one, -bz * inverse_sine),
            sin.if_below(min_sine, zero, by * inverse_sine),
        ];
        let factor = (swing * inverse_sine).at_most(near.constant(MAX_SWING_FACTOR));
        let across =
            math::scale(math::cross(b, [zero, ny, nz]), swing.if_below(min_sine.times(2.0), one, factor));
        let twist_factor = one / cos.plus(1.0).at_least(near.constant(1.0 / MAX_TWIST_FACTOR));
        let in_frame = [
            math::scale([cos + one, by, bz], twist_factor),
            math::sub(math::scale([zero, ny, nz], ny), math::scale(across, nz)),
            math::add(math::scale([zero, ny, nz], nz), math::scale(across, ny)),
        ];
        let frame = quaternion::axes(frames[0]);
        for axis in 0..3 {
            angles.axes[axis] = math::from_basis(&frame, in_frame[axis]);
        }
        angles.positions = [angles.positions[0], swing * ny, swing * nz];
        Self { swing, swing_axis: [ny, nz], ..angles }
    }
}
