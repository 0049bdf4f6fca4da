//! The 3D shapes.
//!
//! | File | Job |
//! |---|---|
//! | `shape.rs`, `mesh.rs`, `polyhedron.rs`, `quickhull.rs`, `decomposition.rs` | what users build |
//! | `oriented.rs` | the rotated form that the wide kernels read |
//! | `hull.rs`, `cast.rs` | the placed form, and the distances and casts of boxes, capsules and balls |
//! | `support.rs`, `gjk.rs`, `simplex.rs` | the same for any convex shape, from its support map |
//! | `distances.rs` | the distance fields of the shapes that only 3D has |
//! | `segment_cuboid.rs` | the closest points that both hulls and the narrow phase need |

mod cast;
#[cfg(feature = "decomposition")]
mod decomposition;
pub(super) mod distances;
mod gjk;
mod hull;
mod mesh;
mod oriented;
mod polyhedron;
mod quickhull;
pub(crate) mod segment_cuboid;
mod shape;
mod simplex;
mod support;

use throng_pairs::Aabb;

pub(crate) use self::{
    hull::{Core, Hull},
    oriented::OrientedShape,
    polyhedron::Polyhedron,
};
pub use self::{mesh::Mesh, polyhedron::ConvexHull, shape::Shape};
pub use super::level::HeightField;
use super::{DistanceField, GENERAL, Geometry, Level, MassProperties};
use crate::{base::Error, math::d3::D3};

// The kinds of shape. The narrow phase relies on their order.
pub(crate) const BALL: usize = 0;
pub(crate) const CAPSULE: usize = 1;
pub(crate) const CUBOID: usize = 2;

impl Geometry<3> for D3 {
    type Shape = Shape;
    type OrientedShape = OrientedShape;
    type Hull<'a> = Hull<'a>;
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
            _ => GENERAL,
        }
    }

    #[inline]
    fn ball_radius(shape: &Shape) -> Option<f32> {
        if let Shape::Ball { radius } = *shape { Some(radius) } else { None }
    }

    fn corner_radius(shape: &Shape) -> f32 {
        if let Shape::Capsule { radius, .. } = *shape { radius } else { 0.0 }
    }

    fn rolling_radius(shape: &Shape) -> Option<f32> {
        match *shape {
            Shape::Ball { radius }
            | Shape::Capsule { radius, .. }
            | Shape::Cylinder { radius, .. }
            | Shape::Cone { radius, .. } => Some(radius),
            _ => None,
        }
    }

    #[inline]
    fn level(shape: &Shape) -> Option<&dyn Level<3>> {
        match shape {
            Shape::Mesh(mesh) => Some(&*mesh.0),
            Shape::HeightField(field) => Some(field),
            Shape::Tiles(tiles) => Some(tiles),
            _ => None,
        }
    }

    fn rotation_of(oriented: &OrientedShape) -> [f32; 4] {
        oriented.rotation()
    }

    #[inline(always)]
    fn distance_field(shape: &Shape) -> DistanceField<'_, 3> {
        match *shape {
            Shape::Ball { radius } => DistanceField::Round { a: [0.0; 3], b: [0.0; 3], radius },
            Shape::Cuboid { half_extents } => DistanceField::Cuboid { half_extents },
            Shape::Capsule { a, b, radius } => DistanceField::Round { a, b, radius },
            Shape::Cylinder { half_height, radius } => {
                DistanceField::Frustum { half_height, radii: [radius; 2] }
            }
            Shape::Cone { half_height, radius } => {
                DistanceField::Frustum { half_height, radii: [radius, 0.0] }
            }
            Shape::Hull(ref hull) => DistanceField::Polyhedron(&hull.0),
            Shape::Mesh(_) | Shape::HeightField(_) | Shape::Tiles(_) => {
                unreachable!("particles meet a level piece by piece")
            }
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
