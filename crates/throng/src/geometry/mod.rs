//! Shapes: their mass, bounds, distances and casts.
//!
//! Every shape is a convex *core shape* (a point, a segment, a polygon or a box) grown by a radius, which may
//! be zero. It has four forms:
//!
//! | Form | Frame | Serves |
//! |---|---|---|
//! | `Shape` | the collider's | users, and mass properties (`mass`) |
//! | `Quad` in 2D, `OrientedShape` in 3D | rotated as in the world | bounds, contacts, trigger overlaps |
//! | `Hull`, a [`Convex`] | the world's, in `f64` | queries, casts, continuous collision, drawing |
//! | [`DistanceField`] | the collider's | particles, and the state hash |
//!
//! # Adding a shape
//!
//! 1. Add a variant to `Shape` in `d2/shape.rs` or `d3/shape.rs`, with its check, mass properties and inner
//!    ball. Give the public `Collider` a constructor for it: in `api/collider.rs` if both dimensions have the
//!    shape, and otherwise in the crate's own `d2/mod.rs` or `d3/mod.rs`.
//! 2. Implement the rest of [`Geometry`] for it, in `d2/mod.rs` or `d3/mod.rs`. The compiler does not point
//!    out `corner_radius`, or `shape_kind` in 2D, as those have catch-all arms.
//! 3. Build its `Hull` in `hull.rs`, both from the shape and from its oriented form.
//! 4. Give it a [`DistanceField`]. A new variant of that also needs an arm in `state/hash.rs`.
//! 5. Add it to the scene file: in `throng-files`, with a new version number, and in the crate's own
//!    `d2/convert.rs` or `d3/convert.rs`. `throng-scenes` needs to know how to show it.
//!
//! That is all for a 2D shape whose core fits a `Quad`: a sharp polygon of up to four vertices, or a segment
//! with any radius. Other shapes need more, which the compiler does not point out:
//!
//! - In 2D, `narrow/d2/edge.rs` and `triggers/` read more than four vertices only from `Shape::Polygon`.
//!   Neither `triggers/` nor [`DistanceField::Polygon`] knows of a polygon with a radius.
//! - In 3D, a `Hull` is a box, or a point or a segment with a radius. Any other shape needs its own distances
//!   and casts there, and its drawing in the crate's `d3/figure.rs`. `Hull::oriented` and `triggers/` take
//!   any oriented shape with a radius for a capsule, and any other for a cuboid.
//! - A new [kind of shape](Geometry::shape_kind) needs a kernel against every kind, in `narrow/d2/` or
//!   `narrow/d3/`, and room for those in `MAX_KERNELS`. Each dimension uses three of the four kinds that fit.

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
    convex::{CastHit, Convex, ray_cast_ball},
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
    /// The shape in the form in which particles collide with it.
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
