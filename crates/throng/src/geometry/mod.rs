//! Shapes: their mass, bounds, distances and casts.
//!
//! A convex shape is a *core shape* (a point, a segment, a polygon, a box, a cylinder, a cone or a
//! polyhedron) grown by a radius, which may be zero. Any other shape is a *level*, which is made of convex
//! pieces (`level/`). A convex shape has four forms:
//!
//! | Form | Frame | Serves |
//! |---|---|---|
//! | `Shape` | the collider's | users, and mass properties (`mass`) |
//! | `Quad` in 2D, `OrientedShape` in 3D | rotated as in the world | bounds, and the wide kernels of contacts and triggers |
//! | `Hull`, a [`Convex`] | the world's, in `f64` | all other contacts, queries, casts, continuous collision, drawing |
//! | [`DistanceField`] | the collider's | particles, and the state hash |
//!
//! # Adding a convex shape
//!
//! 1. Add a variant to `Shape` in `d2/shape.rs` or `d3/shape.rs`, with its check, mass properties, inner ball
//!    and scaling. Give the public `Collider` a constructor for it, in the crate's own `d2/` or `d3/`.
//! 2. Make it of the [`GENERAL`] kind, in `d2/mod.rs` or `d3/mod.rs`.
//! 3. In 3D, give it a core in `hull.rs`, and that core its support map and its faces in `support.rs`.
//!    Contacts, triggers, queries and continuous collision all follow from those.
//! 4. Give it a [`DistanceField`]. A new variant of that also needs an arm in `state/hash.rs`.
//! 5. Add it to the scene file: in `throng-files`, with a new version number, and in the crate's own
//!    `convert.rs`; and to snapshot bytes, in `stored.rs` there. Draw it in `figure.rs` there.
//!    `throng-scenes` needs to know how to show it.

mod convex;
#[cfg(feature = "d2")]
pub(crate) mod d2;
#[cfg(feature = "d3")]
pub(crate) mod d3;
mod distance_field;
mod face;
mod frame;
mod level;
mod mass;
mod placed;
mod skin;

use std::fmt::Debug;

use throng_exec::greater;
use throng_pairs::Aabb;

#[cfg(feature = "snapshot-bytes")]
pub(crate) use self::level::TileChanges;
pub use self::level::{Part, Tiles};
pub(crate) use self::{
    convex::{CastHit, Closest, Convex, Search, ray_cast_ball},
    distance_field::{DistanceField, SeparatingPlane},
    face::{Face, cross},
    frame::Frame,
    level::{
        Facets, Level, MAX_FACETS, PartId, Piece, PlacedLevel, Sight, WayOut, facet_normal, ray_cast_facet,
    },
    mass::MassProperties,
    placed::Placed,
    skin::{Skin, Stop},
};
use crate::{
    base::{
        Error, Floats, ShapeFault,
        check::{self, MIN_LENGTH, RESOLUTION},
    },
    math::{
        Dimension,
        vector64::{between, length, to_f64},
    },
};

/// The [kind of shape](Geometry::shape_kind) that has no wide kernels.
pub(crate) const GENERAL: usize = 3;

/// The shapes of one dimension.
pub(crate) trait Geometry<const N: usize>: Dimension<N> {
    /// A shape in its own frame, as users give it.
    type Shape: Clone + Debug + Send + Sync;
    /// A shape other than a ball, rotated as in the world: one small record that has all a pair test reads.
    type OrientedShape: Copy + Default + Send + Sync;
    /// Any shape, placed in the world, in `f64`.
    type Hull<'a>: Convex<'a, N, Self>;
    /// The impulses of a contact between two shapes: a normal impulse for each point that it may have, then
    /// friction.
    type Impulses: Floats + Default;

    /// Checks a shape that a user gave.
    fn check_shape(shape: &Self::Shape) -> Result<(), Error>;
    /// A number below four, which is the same for shapes that share their collision kernels.
    fn shape_kind(shape: &Self::Shape) -> usize;
    /// The radius, if the shape is a ball.
    fn ball_radius(shape: &Self::Shape) -> Option<f32>;
    /// The radius to which the corners of a shape other than a ball are rounded.
    fn corner_radius(shape: &Self::Shape) -> f32;
    /// The radius on which a round shape rolls.
    fn rolling_radius(shape: &Self::Shape) -> Option<f32>;
    /// The shape, if it is a level. A level's `Hull` is the box that holds it.
    fn level(shape: &Self::Shape) -> Option<&dyn Level<N>>;
    /// The rotation that the oriented form of a shape of the [`GENERAL`] kind holds.
    fn rotation_of(oriented: &Self::OrientedShape) -> Self::Rotation;
    /// A convex shape in the form in which particles collide with it.
    fn distance_field(shape: &Self::Shape) -> DistanceField<'_, N>;
    /// The centre of the shape, and the radius of a ball about that centre which lies wholly inside the
    /// shape.
    fn inner_ball(shape: &Self::Shape) -> ([f32; N], f32);
    /// The mass properties at a density of 1.
    fn mass_properties(shape: &Self::Shape) -> MassProperties<N>;
    /// Rotates a shape other than a ball. Also returns its bounding box, relative to its origin.
    fn orient(shape: &Self::Shape, rotation: Self::Rotation) -> (Self::OrientedShape, Aabb<N>);
}

/// Checks that the ends of a capsule or a segment are in range, and far enough apart to survive rounding.
fn check_ends<const N: usize>(what: &'static str, a: [f32; N], b: [f32; N]) -> Result<(), Error> {
    let a = to_f64(check::offset("end point", a)?);
    let b = to_f64(check::offset("end point", b)?);
    let value = length(between(a, b)) as f32;
    if value < greater(MIN_LENGTH, length(a) as f32 * RESOLUTION) {
        return Err(Error::OutOfRange { what, value, expected: "enough to tell its ends apart" });
    }
    Ok(())
}

/// The one factor by which a round shape is scaled across its curve, of those that a user gave.
fn even_factor(factors: &[f32]) -> Result<f32, Error> {
    let is_even = factors.iter().all(|factor| (factor - factors[0]).abs() <= 1e-5 * factors[0]);
    if is_even { Ok(factors[0]) } else { Err(ShapeFault::UnevenScale.into()) }
}

/// The product of two vectors, axis by axis.
fn stretched<const N: usize>(vector: [f32; N], factors: [f32; N]) -> [f32; N] {
    std::array::from_fn(|axis| vector[axis] * factors[axis])
}
