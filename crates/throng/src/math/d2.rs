//! Rotations in 2D, as unit complex numbers `[cos θ, sin θ]`.

use fearless_simd::{Simd, f32x8};

use super::{Dimension, Lanes, Matrix, Real};
use crate::{
    base::{Error, Floats, check},
    math,
};

/// The marker of two dimensions.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct D2;

/// The product of complex numbers, which both rotates a vector and composes rotations.
#[inline(always)]
pub(crate) fn complex_mul<T: Real>([cos, sin]: [T; 2], [x, y]: [T; 2]) -> [T; 2] {
    [cos * x - sin * y, sin * x + cos * y]
}

impl Dimension<2> for D2 {
    type Rotation = [f32; 2];
    type Orientation = f32;
    type Angular = f32;
    type InverseInertia = f32;
    type Inertia = f32;

    const IDENTITY: [f32; 2] = [1.0, 0.0];
    const IDENTITY_ORIENTATION: f32 = 0.0;

    #[inline]
    fn axes(rotation: [f32; 2]) -> Matrix<2> {
        let [cos, sin] = super::vector64::normalize(rotation.map(f64::from)).unwrap_or([1.0, 0.0]);
        [[cos, sin], [-sin, cos]]
    }

    fn rotation(angle: f32) -> Result<[f32; 2], Error> {
        let (sin, cos) = libm::sincosf(check::finite("rotation", angle)?);
        Ok([cos, sin])
    }

    fn orientation([cos, sin]: [f32; 2]) -> f32 {
        libm::atan2f(sin, cos)
    }

    #[inline]
    fn rotate(rotation: [f32; 2], vector: [f32; 2]) -> [f32; 2] {
        complex_mul(rotation, vector)
    }

    #[inline(always)]
    fn rotate_lanes<S: Simd>(simd: S, rotation: &Lanes<[f32; 2]>, vector: [f32x8<S>; 2]) -> [f32x8<S>; 2] {
        complex_mul(rotation.load(simd), vector)
    }

    #[inline]
    fn compose(outer: [f32; 2], inner: [f32; 2]) -> [f32; 2] {
        complex_mul(outer, inner)
    }

    #[inline]
    fn inverse_rotation([cos, sin]: [f32; 2]) -> [f32; 2] {
        [cos, -sin]
    }

    /// Multiplies by `(1 + i θ/2)²` and normalises, which rotates by `2 atan(θ/2) ≈ θ`.
    fn integrate_rotation(rotation: [f32; 2], angle: f32) -> [f32; 2] {
        if angle == 0.0 {
            return rotation;
        }
        let turned = complex_mul([1.0 - 0.25 * angle * angle, angle], rotation);
        turned.scaled(1.0 / turned.length())
    }

    /// Returns the sine of the angle, which is close to a small angle.
    fn angle_between(from: [f32; 2], to: [f32; 2]) -> f32 {
        Self::moment(from, to)
    }

    fn rotation_by(angle: f32) -> [f32; 2] {
        let (sin, cos) = libm::sincosf(angle);
        [cos, sin]
    }

    fn turn_between(from: [f32; 2], to: [f32; 2]) -> f32 {
        // Adding zero clears the sign of a zero, which would choose the direction of half a turn.
        libm::atan2f(Self::moment(from, to) + 0.0, math::dot(from, to))
    }

    #[inline]
    fn angular_cross(angular_velocity: f32, [x, y]: [f32; 2]) -> [f32; 2] {
        [-y * angular_velocity, x * angular_velocity]
    }

    fn moment(anchor: [f32; 2], push: [f32; 2]) -> f32 {
        anchor[0] * push[1] - anchor[1] * push[0]
    }

    fn inertia(second: Matrix<2>) -> f32 {
        math::saturate(second[0][0] + second[1][1])
    }

    fn inverse_inertia(second: Matrix<2>, _: [bool; 3]) -> f32 {
        let inertia = second[0][0] + second[1][1];
        if inertia > 0.0 { math::saturate(1.0 / inertia) } else { 0.0 }
    }

    fn can_tumble(_: f32) -> bool {
        false
    }

    fn inverse_inertia_tensor(_: [f32; 2], inverse: f32) -> [[f32; 3]; 3] {
        [[inverse, 0.0, 0.0], [0.0; 3], [0.0; 3]]
    }

    fn apply_inverse_inertia(_: [f32; 2], inverse: f32, impulse: f32) -> f32 {
        inverse * impulse
    }
}
