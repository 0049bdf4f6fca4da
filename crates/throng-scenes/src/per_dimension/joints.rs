//! The parts that the scenes with joints are built from.

use std::array;

use throng_files::scene::JointKind;

use super::{N, Shape};

/// The kind of joint that holds two points together, and leaves every rotation free.
pub const BALL_JOINT: JointKind = if N == 2 { JointKind::Revolute } else { JointKind::Spherical };

/// A vector of the scene's dimension. In 2D, `z` is dropped.
pub fn xyz(x: f32, y: f32, z: f32) -> [f32; N] {
    array::from_fn(|axis| [x, y, z][axis])
}

/// A vector in the plane that both dimensions have.
pub fn xy([x, y]: [f32; 2]) -> [f32; N] {
    xyz(x, y, 0.0)
}

/// A cuboid of this whole size. In 2D, the depth is dropped.
pub fn cuboid([x, y, z]: [f32; 3]) -> Shape {
    Shape::Cuboid { half_extents: xyz(x / 2.0, y / 2.0, z / 2.0) }
}

/// The cell at `index` in a lattice that is filled along its first side, then its second, and then its third,
/// which has no end.
pub fn cell(index: usize, [first, second]: [usize; 2]) -> [usize; 3] {
    [index % first, index / first % second, index / (first * second)]
}

pub fn sum(a: [f32; N], b: [f32; N]) -> [f32; N] {
    array::from_fn(|axis| a[axis] + b[axis])
}
