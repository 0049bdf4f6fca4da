//! The values in the trials' scenes whose types depend on the dimension.

use throng_scenes::d3::{Lock, Shape};

use super::{N, Rotation, Spin};

/// The lock of a body that cannot turn.
pub const LOCKED: Lock = Lock::All(true);

/// A turn about a unit vector.
pub fn rotation_about([x, y, z]: [f32; N], angle: f32) -> Rotation {
    let (sin, cos) = libm::sincosf(angle / 2.0);
    [x * sin, y * sin, z * sin, cos]
}

pub fn rotation_about_z(angle: f32) -> Rotation {
    rotation_about([0.0, 0.0, 1.0], angle)
}

/// The angle of a rotation that is mostly about z, from −π to π.
pub fn angle_about_z([_, _, z, w]: Rotation) -> f32 {
    2.0 * libm::atanf(z / w)
}

pub fn spin(angular_velocity: [f32; 3]) -> Spin {
    angular_velocity
}

/// There are no segments in 3D.
pub fn segment(_length: f32) -> Option<Shape> {
    None
}
