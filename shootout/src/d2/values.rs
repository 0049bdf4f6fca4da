//! The values in the trials' scenes whose types depend on the dimension.

use throng_scenes::d2::{Lock, Shape};

use super::{N, Rotation, Spin};

/// The lock of a body that cannot turn.
pub const LOCKED: Lock = true;

/// A plane has only one axis of rotation, so this ignores the one that it is given.
pub fn rotation_about(_axis: [f32; N], angle: f32) -> Rotation {
    angle
}

pub fn rotation_about_z(angle: f32) -> Rotation {
    angle
}

pub fn angle_about_z(rotation: Rotation) -> f32 {
    rotation
}

pub fn spin([_, _, z]: [f32; 3]) -> Spin {
    z
}

/// A segment along x, centred on its body.
pub fn segment(length: f32) -> Option<Shape> {
    Some(Shape::Segment { a: [-length / 2.0, 0.0], b: [length / 2.0, 0.0] })
}
