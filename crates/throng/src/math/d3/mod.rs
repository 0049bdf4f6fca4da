//! Rotations in 3D, as unit quaternions `[x, y, z, w]`, and inertia tensors.

mod inertia;

use fearless_simd::{Simd, f32x8};

pub(crate) use self::inertia::Inertia;
pub(crate) use super::quaternion;
use super::{Dimension, Lanes, Matrix};
use crate::{
    base::{Error, Floats, check},
    math,
};

/// The marker of three dimensions.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct D3;

impl Dimension<3> for D3 {
    type Rotation = [f32; 4];
    type Orientation = [f32; 4];
    type Angular = [f32; 3];
    type InverseInertia = [f32; 8];
    type Inertia = [[f32; 3]; 3];

    const IDENTITY: [f32; 4] = [0.0, 0.0, 0.0, 1.0];
    const IDENTITY_ORIENTATION: [f32; 4] = Self::IDENTITY;

    #[inline]
    fn axes(rotation: [f32; 4]) -> Matrix<3> {
        let rotation = rotation.map(f64::from);
        quaternion::axes(rotation).map(|axis| super::scale(axis, 1.0 / super::dot(rotation, rotation)))
    }

    fn rotation(quaternion: [f32; 4]) -> Result<[f32; 4], Error> {
        let components = check::finite("rotation", quaternion)?.map(f64::from);
        let length = components.iter().map(|component| component * component).sum::<f64>().sqrt();
        if length == 0.0 {
            return Err(Error::OutOfRange {
                what: "rotation quaternion's length",
                value: 0.0,
                expected: "above zero",
            });
        }
        // A quaternion that is as near to unit length as rounding allows keeps its bits, so that it reads
        // back as written.
        Ok(if (length - 1.0).abs() < 2e-7 {
            quaternion
        } else {
            components.map(|component| (component / length) as f32)
        })
    }

    fn orientation(rotation: [f32; 4]) -> [f32; 4] {
        rotation
    }

    #[inline]
    fn rotate(rotation: [f32; 4], vector: [f32; 3]) -> [f32; 3] {
        quaternion::rotate(rotation, vector)
    }

    #[inline(always)]
    fn rotate_lanes<S: Simd>(simd: S, rotation: &Lanes<[f32; 4]>, vector: [f32x8<S>; 3]) -> [f32x8<S>; 3] {
        quaternion::rotate(rotation.load(simd), vector)
    }

    #[inline]
    fn compose(outer: [f32; 4], inner: [f32; 4]) -> [f32; 4] {
        quaternion::compose(outer, inner)
    }

    #[inline]
    fn inverse_rotation(rotation: [f32; 4]) -> [f32; 4] {
        quaternion::inverse(rotation)
    }

    /// Multiplies by the quaternion `[θ/2, 1]` and normalises, which rotates by `2 atan(|θ|/2) ≈ |θ|`.
    fn integrate_rotation(rotation: [f32; 4], angle: [f32; 3]) -> [f32; 4] {
        if angle == [0.0; 3] {
            return rotation;
        }
        let turned = quaternion::compose([angle[0], angle[1], angle[2], 2.0], rotation);
        turned.scaled(1.0 / turned.length())
    }

    /// Returns the axis times the sine of the angle, which is close to a small angle.
    fn angle_between(from: [f32; 4], to: [f32; 4]) -> [f32; 3] {
        let [x, y, z, w] = quaternion::compose(to, quaternion::inverse(from));
        math::scale([x, y, z], 2.0 * w)
    }

    fn rotation_by(angle: [f32; 3]) -> [f32; 4] {
        let length = angle.length();
        let (sin, cos) = libm::sincosf(0.5 * length);
        let [x, y, z] = angle.scaled(if length > 0.0 { sin / length } else { 0.0 });
        [x, y, z, cos]
    }

    fn turn_between(from: [f32; 4], to: [f32; 4]) -> [f32; 3] {
        let [x, y, z, w] = quaternion::compose(to, quaternion::inverse(from));
        let sin = [x, y, z].length();
        if from == to || sin == 0.0 {
            return [0.0; 3];
        }
        let angle = 2.0 * libm::atan2f(sin, w.abs());
        [x, y, z].scaled(if w < 0.0 { -angle } else { angle } / sin)
    }

    #[inline]
    fn angular_cross(angular_velocity: [f32; 3], anchor: [f32; 3]) -> [f32; 3] {
        math::cross(angular_velocity, anchor)
    }

    fn moment(anchor: [f32; 3], push: [f32; 3]) -> [f32; 3] {
        math::cross(anchor, push)
    }

    fn inertia(second: Matrix<3>) -> [[f32; 3]; 3] {
        inertia::tensor(second).map(|row| row.map(math::saturate))
    }

    fn inverse_inertia(second: Matrix<3>, locks: [bool; 3]) -> [f32; 8] {
        inertia::inverse(second, locks)
    }

    fn can_tumble(inverse: [f32; 8]) -> bool {
        !Inertia::of(inverse).is_isotropic()
    }

    fn inverse_inertia_tensor(rotation: [f32; 4], inverse: [f32; 8]) -> [[f32; 3]; 3] {
        Inertia::of(inverse).in_world(rotation)
    }

    fn apply_inverse_inertia(rotation: [f32; 4], inverse: [f32; 8], impulse: [f32; 3]) -> [f32; 3] {
        math::to_basis(&Self::inverse_inertia_tensor(rotation, inverse), impulse)
    }
}
