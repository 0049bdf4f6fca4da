//! The 3D shapes.
//!
//! `shape` is what users build. `oriented` is the rotated form that pair tests read. `hull` is the placed
//! form, with distances and overlaps, and `cast` has its shape casts. `segment_cuboid` has the closest points
//! that both hulls and the narrow phase need.

mod cast;
mod hull;
mod oriented;
pub(crate) mod segment_cuboid;
mod shape;

use throng_pairs::Aabb;

pub use self::shape::Shape;
pub(crate) use self::{hull::Hull, oriented::OrientedShape};
use super::{DistanceField, Geometry, MassProperties};
use crate::{base::Error, math::d3::D3};

// The kinds of shape. The narrow phase relies on their order.
pub(crate) const BALL: usize = 0;
pub(crate) const CAPSULE: usize = 1;
pub(crate) const CUBOID: usize = 2;

impl Geometry<3> for D3 {
    type Shape = Shape;
    type OrientedShape = OrientedShape;
    type Hull<'a> = Hull;
    /// A contact has four normal impulses, one friction impulse against twisting, and two against sliding.
    type Impulses = [f32; 7];

    fn check_shape(shape: &Shape) -> Result<(), Error> {
        shape.check()
    }

    fn shape_kind(shape: &Shape) -> usize {
        match shape {
            Shape::Ball { .. } => BALL,
            Shape::Capsule { .. } => CAPSULE,
            Shape::Cuboid { .. } => CUBOID,
        }
    }

    #[inline]
    fn ball_radius(shape: &Shape) -> Option<f32> {
        if let Shape::Ball { radius } = *shape { Some(radius) } else { None }
    }

    fn corner_radius(shape: &Shape) -> f32 {
        if let Shape::Capsule { radius, .. } = *shape { radius } else { 0.0 }
    }

    #[inline(always)]
    fn distance_field(shape: &Shape) -> DistanceField<'_, 3> {
        match *shape {
            Shape::Ball { radius } => DistanceField::Round { a: [0.0; 3], b: [0.0; 3], radius },
            Shape::Cuboid { half_extents } => DistanceField::Cuboid { half_extents },
            Shape::Capsule { a, b, radius } => DistanceField::Round { a, b, radius },
        }
    }

    #[inline]
    fn inner_ball(shape: &Shape) -> ([f32; 3], f32) {
        shape.inner_ball()
    }

    fn mass_properties(shape: &Shape) -> MassProperties<3> {
        shape.mass_properties()
    }

    #[inline]
    fn orient(shape: &Shape, rotation: [f32; 4]) -> (OrientedShape, Aabb<3>) {
        OrientedShape::new(shape, rotation)
    }
}
