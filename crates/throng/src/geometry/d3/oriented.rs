//! What a pair test reads of a cuboid or a capsule.

use std::array;

use throng_pairs::Aabb;

use super::Shape;
use crate::math::{self, d3::quaternion};

/// Two blocks of four floats. A cuboid has its rotation and its half extents. A capsule, whose probe has a
/// radius, has the way from its origin to its middle and from there to one end, turned as in the world.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(crate) struct OrientedShape(pub [[f32; 4]; 2]);

impl OrientedShape {
    /// Also the shape's box about its origin.
    #[inline]
    pub fn of(shape: &Shape, rotation: [f32; 4]) -> (Self, Aabb<3>) {
        let axes: [[f32; 3]; 3] = quaternion::axes(rotation);
        let block = |[x, y, z]: [f32; 3]| -> [f32; 4] { [x, y, z, 0.0] };
        match *shape {
            Shape::Ball { .. } => unreachable!("a ball has no frame"),
            Shape::Cuboid { half_extents } => {
                let reach: [f32; 3] = math::from_basis(&axes.map(|axis| axis.map(f32::abs)), half_extents);
                (Self([rotation, block(half_extents)]), Aabb::around([0.0; 3], reach))
            }
            Shape::Capsule { a, b, radius } => {
                let [middle, half]: [[f32; 3]; 2] = [math::add(a, b), math::sub(b, a)]
                    .map(|twice| math::from_basis(&axes, math::scale(twice, 0.5)));
                (
                    Self([block(middle), block(half)]),
                    Aabb::around(middle, half.map(|part| part.abs() + radius)),
                )
            }
        }
    }

    /// A cuboid's.
    #[inline(always)]
    pub fn rotation(&self) -> [f32; 4] {
        self.0[0]
    }

    /// A capsule's.
    #[inline(always)]
    pub fn middle(&self) -> [f32; 3] {
        array::from_fn(|axis| self.0[0][axis])
    }

    /// A cuboid's half extents, or half a capsule's line.
    #[inline(always)]
    pub fn half(&self) -> [f32; 3] {
        array::from_fn(|axis| self.0[1][axis])
    }
}
