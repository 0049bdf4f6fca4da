//! The 2D shapes as users give them, with their checks and mass properties.

use std::f64::consts::PI;

use throng_exec::{ieee, lesser};

use super::{Chain, Polygon};
use crate::{
    base::{Error, check},
    geometry::{MassProperties, Tiles, check_ends, even_factor, stretched},
    math::{
        matrix,
        vector64::{between, length, to_f64},
    },
};

/// A segment has the mass of a capsule that is this many radii long.
const SEGMENT_LENGTH_PER_RADIUS: f64 = 200.0;

/// The shape of a 2D collider, in the collider's frame. Sizes are from 1e-9 to 1e9, and coordinates are
/// within ±1e9.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A disc.
    Ball {
        /// The radius.
        radius: f32,
    },
    /// A rectangle.
    Cuboid {
        /// Half its width and half its height.
        half_extents: [f32; 2],
    },
    /// A convex polygon.
    Polygon(Polygon),
    /// All points within a radius of the line segment from `a` to `b`.
    Capsule {
        /// The centre of one end.
        a: [f32; 2],
        /// The centre of the other end.
        b: [f32; 2],
        /// The radius, which is half the capsule's thickness.
        radius: f32,
    },
    /// A line segment without thickness, which is solid from both sides. It has the mass of a capsule that is
    /// a hundredth as thick as the segment is long. Two solid segments keep 5 mm apart.
    Segment {
        /// One end.
        a: [f32; 2],
        /// The other end.
        b: [f32; 2],
    },
    /// A chain of segments, for a static or a kinematic body.
    Chain(Chain),
    /// A tile map, for a static or a kinematic body.
    Tiles(Tiles<2>),
}

impl Shape {
    /// A copy that is stretched from the origin by a factor along each axis.
    ///
    /// # Errors
    /// If a factor is not above zero, a ball's or a capsule's factors differ, or the result is out of range.
    pub fn scaled(&self, factors: impl Into<[f32; 2]>) -> Result<Self, Error> {
        ieee(|| {
            let factors = check::size("scale", factors.into())?;
            let stretch = |&point: &[f32; 2]| stretched(point, factors);
            let scaled = match self {
                _ if factors == [1.0; 2] => self.clone(),
                Self::Ball { radius } => Self::Ball { radius: radius * even_factor(&factors)? },
                Self::Cuboid { half_extents } => Self::Cuboid { half_extents: stretch(half_extents) },
                Self::Polygon(polygon) => {
                    Self::Polygon(Polygon::new(polygon.vertices().iter().map(stretch))?)
                }
                Self::Capsule { a, b, radius } => {
                    Self::Capsule { a: stretch(a), b: stretch(b), radius: radius * even_factor(&factors)? }
                }
                Self::Segment { a, b } => Self::Segment { a: stretch(a), b: stretch(b) },
                Self::Chain(chain) => Self::Chain(Chain::new(
                    chain.vertices().iter().map(stretch).collect(),
                    chain.is_closed(),
                )?),
                Self::Tiles(tiles) => Self::Tiles(tiles.resized(stretch(&tiles.size()))?),
            };
            scaled.check().map(|()| scaled)
        })
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        match *self {
            Self::Ball { radius } => check::size("radius", radius).map(drop),
            Self::Cuboid { half_extents } => check::size("half extent", half_extents).map(drop),
            Self::Polygon(_) | Self::Chain(_) | Self::Tiles(_) => Ok(()),
            Self::Capsule { a, b, radius } => {
                check::size("radius", radius).and(check_ends("capsule's length", a, b))
            }
            Self::Segment { a, b } => check_ends("segment's length", a, b),
        }
    }

    /// The mass properties at a density of 1.
    pub(super) fn mass_properties(&self) -> MassProperties<2> {
        match *self {
            Self::Ball { radius } => MassProperties::ball(radius),
            Self::Cuboid { half_extents } => MassProperties::cuboid(half_extents),
            Self::Polygon(ref polygon) => polygon.mass_properties(),
            Self::Capsule { a, b, radius } => capsule_mass_properties(a, b, radius.into()),
            Self::Segment { a, b } => capsule_mass_properties(
                a,
                b,
                length(between(to_f64(a), to_f64(b))) / SEGMENT_LENGTH_PER_RADIUS,
            ),
            Self::Chain(_) | Self::Tiles(_) => MassProperties::NONE,
        }
    }

    /// The centre and the radius of a ball that lies wholly inside the shape.
    #[inline]
    pub(super) fn inner_ball(&self) -> ([f32; 2], f32) {
        let middle = |a: [f32; 2], b: [f32; 2]| [(a[0] + b[0]) / 2.0, (a[1] + b[1]) / 2.0];
        match *self {
            Self::Ball { radius } => ([0.0; 2], radius),
            Self::Cuboid { half_extents: [x, y] } => ([0.0; 2], lesser(x, y)),
            Self::Polygon(ref polygon) => polygon.inner_ball(),
            Self::Capsule { a, b, radius } => (middle(a, b), radius),
            Self::Segment { a, b } => (middle(a, b), 0.0),
            Self::Chain(_) | Self::Tiles(_) => ([0.0; 2], 0.0),
        }
    }
}

/// A capsule is a rectangle and two half discs. The centroid of a half disc lies `4 r / 3π` beyond the
/// segment's end.
fn capsule_mass_properties(a: [f32; 2], b: [f32; 2], radius: f64) -> MassProperties<2> {
    let half_length = length(between(to_f64(a), to_f64(b))) / 2.0;
    let rectangle_area = 4.0 * half_length * radius;
    let disc_area = PI * radius * radius;
    // These are the second moments across the segment and along it.
    let across = (rectangle_area / 3.0 + disc_area / 4.0) * radius * radius;
    let caps_along = disc_area
        * (radius * radius / 4.0 + half_length * half_length + 8.0 * half_length * radius / (3.0 * PI));
    let along = rectangle_area * half_length * half_length / 3.0 + caps_along;
    let axis = [0, 1].map(|i| (f64::from(b[i]) - f64::from(a[i])) / (2.0 * half_length));
    MassProperties {
        mass: rectangle_area + disc_area,
        center: [0, 1].map(|i| (f64::from(a[i]) + f64::from(b[i])) / 2.0),
        second: matrix(|i, j| (along - across) * axis[i] * axis[j] + across * f64::from(i == j)),
    }
}
