//! Shapes: their mass, bounds, distances and casts.
//!
//! A new shape starts as a variant of `Shape` in `d2/shape.rs` or `d3/shape.rs`. The compiler then asks for its arms in
//! [`Geometry`] and in `hull.rs`, which serve queries, continuous collision and particles. Its contacts need a kernel in
//! `narrow/`, and its trigger overlaps a test in `triggers/`; both are chosen by [`Geometry::shape_kind`].

mod convex;
#[cfg(feature = "d2")]
pub(crate) mod d2;
#[cfg(feature = "d3")]
pub(crate) mod d3;
mod distance_field;
mod mass;

use std::fmt::Debug;

use throng_exec::greater;
use throng_pairs::Aabb;

pub(crate) use self::{
    convex::{CastHit, Convex, cast_at_ball},
    distance_field::{DistanceField, SeparatingPlane},
    mass::MassProperties,
};
use crate::{
    base::{
        Error, Floats,
        check::{self, MIN_LENGTH, RESOLUTION},
    },
    math::{
        Dimension,
        vector64::{between, length, to_f64},
    },
};

/// The shapes of one dimension.
pub(crate) trait Geometry<const N: usize>: Dimension<N> {
    /// A shape in its own frame, as users give it.
    type Shape: Clone + Debug + Send + Sync;
    /// A shape other than a ball, rotated as in the world: one small record that has all a pair test reads.
    type OrientedShape: Copy + Default + Send + Sync;
    /// Any shape, placed in the world, in `f64`.
    type Hull<'a>: Convex<'a, N, Self>;
    /// The impulses of a contact between two shapes: a normal impulse for each point that it may have, then friction.
    type Impulses: Floats + Default;

    fn check_shape(shape: &Self::Shape) -> Result<(), Error>;
    /// A number below four, which is the same for shapes that share their collision kernels.
    fn shape_kind(shape: &Self::Shape) -> usize;
    /// The radius, if the shape is a ball.
    fn ball_radius(shape: &Self::Shape) -> Option<f32>;
    /// The radius to which the corners of a shape other than a ball are rounded.
    fn corner_radius(shape: &Self::Shape) -> f32;
    /// The shape in the form in which particles collide with it.
    fn distance_field(shape: &Self::Shape) -> DistanceField<'_, N>;
    /// The centre of the shape, and the radius of a ball about that centre which lies wholly inside the shape.
    fn inner_ball(shape: &Self::Shape) -> ([f32; N], f32);
    /// The mass properties at a density of 1.
    fn mass_properties(shape: &Self::Shape) -> MassProperties<N>;
    /// Rotates a shape other than a ball. Also returns its bounding box, relative to its origin.
    fn orient(shape: &Self::Shape, rotation: Self::Rotation) -> (Self::OrientedShape, Aabb<N>);
}

/// The ends of a capsule or a segment.
fn check_ends<const N: usize>(what: &'static str, a: [f32; N], b: [f32; N]) -> Result<(), Error> {
    let (a, b) = (to_f64(check::offset("end point", a)?), to_f64(check::offset("end point", b)?));
    let value = length(between(a, b)) as f32;
    if value < greater(MIN_LENGTH, length(a) as f32 * RESOLUTION) {
        return Err(Error::OutOfRange { what, value, expected: "enough to tell its ends apart" });
    }
    Ok(())
}
