//! The 2D shapes.
//!
//! `shape`, `polygon`, `decomposition` and `chain` are what users build. `quad` is the rotated form that pair
//! tests read. `hull` is the placed form, with distances and overlaps, and `cast` has its shape cast.

mod cast;
mod chain;
mod decomposition;
mod hull;
mod polygon;
mod quad;
mod shape;

use throng_exec::{greater, lesser};
use throng_pairs::Aabb;

pub use self::{chain::Chain, polygon::Polygon, shape::Shape};
pub(crate) use self::{hull::Hull, polygon::MAX_VERTICES, quad::Quad};
use super::{Convex, DistanceField, GENERAL, Geometry, Level, MassProperties};
use crate::{
    base::{Error, check::RESOLUTION},
    math::{Pose, d2::D2},
};

/// The kind of a ball.
pub(crate) const BALL: usize = 0;
/// The kind of a shape of two to four vertices, which fits in a [`Quad`]. Capsules and segments have two.
pub(crate) const POLYGON: usize = 1;
/// The kind of a polygon of more than four vertices.
pub(crate) const LARGE_POLYGON: usize = 2;

impl Geometry<2> for D2 {
    type Shape = Shape;
    type OrientedShape = Quad;
    type Hull<'a> = Hull<'a>;
    /// A contact has two normal impulses and one friction impulse.
    type Impulses = [f32; 3];

    fn check_shape(shape: &Shape) -> Result<(), Error> {
        shape.check()
    }

    fn shape_kind(shape: &Shape) -> usize {
        match shape {
            Shape::Ball { .. } => BALL,
            Shape::Polygon(polygon) if polygon.vertices().len() > 4 => LARGE_POLYGON,
            Shape::Chain(_) | Shape::Tiles(_) => GENERAL,
            _ => POLYGON,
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
        if let Shape::Ball { radius } | Shape::Capsule { radius, .. } = *shape { Some(radius) } else { None }
    }

    #[inline]
    fn level(shape: &Shape) -> Option<&dyn Level<2>> {
        match shape {
            Shape::Chain(chain) => Some(&*chain.0),
            Shape::Tiles(tiles) => Some(tiles),
            _ => None,
        }
    }

    fn rotation_of(quad: &Quad) -> [f32; 2] {
        quad.stored_rotation().expect("a level stores its rotation")
    }

    #[inline(always)]
    fn distance_field(shape: &Shape) -> DistanceField<'_, 2> {
        match *shape {
            Shape::Ball { radius } => DistanceField::Round { a: [0.0; 2], b: [0.0; 2], radius },
            Shape::Cuboid { half_extents } => DistanceField::Cuboid { half_extents },
            Shape::Polygon(ref polygon) => DistanceField::Polygon(polygon.vertices()),
            Shape::Capsule { a, b, radius } => DistanceField::Round { a, b, radius },
            Shape::Segment { a, b } => DistanceField::Round { a, b, radius: 0.0 },
            Shape::Chain(_) | Shape::Tiles(_) => unreachable!("particles meet a level piece by piece"),
        }
    }

    #[inline]
    fn inner_ball(shape: &Shape) -> ([f32; 2], f32) {
        shape.inner_ball()
    }

    fn mass_properties(shape: &Shape) -> MassProperties<2> {
        shape.mass_properties()
    }

    #[inline(always)]
    fn orient(shape: &Shape, rotation: [f32; 2]) -> (Quad, Aabb<2>) {
        let quad = match shape {
            Shape::Ball { .. } => unreachable!("a ball has no oriented form"),
            Shape::Cuboid { half_extents: [x, y] } => {
                // A very thin cuboid is thickened, so that rounding does not merge its corners as it is
                // rotated. The nearer it lies to an axis, the less is rounded across it.
                let resolution = RESOLUTION * lesser(rotation[0].abs(), rotation[1].abs());
                let [x, y] = [greater(*x, y * resolution), greater(*y, x * resolution)];
                Quad { x: [-x, x, x, -x], y: [-y, -y, y, y] }.rotated(rotation)
            }
            Shape::Segment { a, b } => Quad::of(&[*a, *b]).rotated(rotation),
            Shape::Capsule { a, b, radius } => {
                let ends = Quad::of(&[*a, *b]).rotated(rotation);
                let Aabb { min, max } = ends.bounds();
                return (ends, Aabb { min: min.map(|x| x - radius), max: max.map(|x| x + radius) });
            }
            Shape::Polygon(polygon) if polygon.vertices().len() <= 4 => polygon.quads()[0].rotated(rotation),
            Shape::Polygon(polygon) => {
                let count = polygon.vertices().len();
                let bounds = quad::bounds_of(&polygon.quads()[..count.div_ceil(4)], rotation);
                return (Quad::of_large_polygon(rotation, count), bounds);
            }
            Shape::Chain(_) | Shape::Tiles(_) => return orient_level(shape, rotation),
        };
        (quad, quad.bounds())
    }
}

#[cold]
fn orient_level(shape: &Shape, rotation: [f32; 2]) -> (Quad, Aabb<2>) {
    (Quad::of_large_polygon(rotation, 0), Hull::new(shape, Pose { position: [0.0; 2], rotation }).bounds())
}
