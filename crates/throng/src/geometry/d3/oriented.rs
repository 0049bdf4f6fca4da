//! A shape in the small, rotated form that pair tests read.

use std::array;

use throng_pairs::Aabb;

use super::{Hull, Shape};
use crate::{
    geometry::Convex,
    math::{self, Pose, d3::quaternion},
};

/// Two blocks of four floats. The radius in the collider's proxy tells the two kinds of shape apart.
///
/// - A cuboid has its rotation, and its half extents in its own frame.
/// - A capsule has the vector from its origin to the middle of its segment, and the vector from there to one
///   end. Both are along the world's axes.
/// - Any other shape has only its rotation.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(crate) struct OrientedShape(pub [[f32; 4]; 2]);

impl OrientedShape {
    /// Rotates a shape other than a ball. Also returns its bounding box, relative to its origin.
    #[inline]
    pub fn new(shape: &Shape, rotation: [f32; 4]) -> (Self, Aabb<3>) {
        let axes = quaternion::axes(rotation);
        let pad = |[x, y, z]: [f32; 3]| [x, y, z, 0.0];
        match *shape {
            Shape::Ball { .. } => unreachable!("a ball has no oriented form"),
            Shape::Cuboid { half_extents } => {
                let world_half_extents = math::from_basis(&axes.map(|axis| axis.map(f32::abs)), half_extents);
                (Self([rotation, pad(half_extents)]), Aabb::around([0.0; 3], world_half_extents))
            }
            Shape::Capsule { a, b, radius } => {
                let [center, half_segment] = [math::add(a, b), math::sub(b, a)]
                    .map(|doubled| math::from_basis(&axes, math::scale(doubled, 0.5)));
                let bounds = Aabb::around(center, half_segment.map(|extent| extent.abs() + radius));
                (Self([pad(center), pad(half_segment)]), bounds)
            }
            _ => (Self([rotation, [0.0; 4]]), general_bounds(shape, rotation)),
        }
    }

    /// The rotation of any shape but a capsule.
    #[inline(always)]
    pub fn rotation(&self) -> [f32; 4] {
        self.0[0]
    }

    /// The middle of a capsule's segment, from its origin.
    #[inline(always)]
    pub fn center(&self) -> [f32; 3] {
        array::from_fn(|axis| self.0[0][axis])
    }

    /// A cuboid's half extents, or the vector from the middle of a capsule's segment to one end.
    #[inline(always)]
    pub fn half(&self) -> [f32; 3] {
        array::from_fn(|axis| self.0[1][axis])
    }
}

#[inline(never)]
fn general_bounds(shape: &Shape, rotation: [f32; 4]) -> Aabb<3> {
    Hull::new(shape, Pose { position: [0.0; 3], rotation }).bounds()
}
