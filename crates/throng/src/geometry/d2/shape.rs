//! The 2D shapes, and their measures.

use std::f64::consts::PI;

use throng_exec::lesser;

use super::polygon::Polygon;
use crate::{
    base::{Error, check},
    geometry::{MassProperties, check_ends},
    math::{
        matrix,
        vector64::{between, length, to_f64},
    },
};

/// The shape of a 2D collider. Sizes are from 1e-9 to 1e9, and points within ±1e9.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A disc.
    Ball {
        /// Its radius.
        radius: f32,
    },
    /// A rectangle.
    Cuboid {
        /// Half its width and half its height.
        half_extents: [f32; 2],
    },
    /// A convex polygon.
    Polygon(Polygon),
    /// All that is within a radius of the line from `a` to `b`.
    Capsule {
        /// The centre of one end.
        a: [f32; 2],
        /// The centre of the other.
        b: [f32; 2],
        /// Half its thickness.
        radius: f32,
    },
    /// A line without thickness, solid from both sides. It weighs as a capsule a hundredth as thick as
    /// the line is long. Two solid segments keep 5 mm apart.
    Segment {
        /// One end.
        a: [f32; 2],
        /// The other.
        b: [f32; 2],
    },
}

impl Shape {
    pub(super) fn check(&self) -> Result<(), Error> {
        match *self {
            Self::Ball { radius } => check::size("radius", radius).map(drop),
            Self::Cuboid { half_extents } => check::size("half extent", half_extents).map(drop),
            Self::Polygon(_) => Ok(()),
            Self::Capsule { a, b, radius } => {
                check::size("radius", radius).and(check_ends("capsule's length", a, b))
            }
            Self::Segment { a, b } => check_ends("segment's length", a, b),
        }
    }

    /// At a density of 1.
    pub(super) fn mass_properties(&self) -> MassProperties<2> {
        match *self {
            Self::Ball { radius } => MassProperties::ball(radius),
            Self::Cuboid { half_extents } => MassProperties::cuboid(half_extents),
            Self::Polygon(ref polygon) => polygon.mass_properties(),
            Self::Capsule { a, b, radius } => capsule_mass_properties(a, b, radius.into()),
            Self::Segment { a, b } => {
                capsule_mass_properties(a, b, length(between(to_f64(a), to_f64(b))) / 200.0)
            }
        }
    }

    #[inline]
    pub(super) fn core(&self) -> ([f32; 2], f32) {
        let middle = |a: [f32; 2], b: [f32; 2]| [(a[0] + b[0]) / 2.0, (a[1] + b[1]) / 2.0];
        match *self {
            Self::Ball { radius } => ([0.0; 2], radius),
            Self::Cuboid { half_extents: [x, y] } => ([0.0; 2], lesser(x, y)),
            Self::Polygon(ref polygon) => polygon.core(),
            Self::Capsule { a, b, radius } => (middle(a, b), radius),
            Self::Segment { a, b } => (middle(a, b), 0.0),
        }
    }
}

/// A rectangle and two half discs.
fn capsule_mass_properties(a: [f32; 2], b: [f32; 2], radius: f64) -> MassProperties<2> {
    let half: f64 = length(between(to_f64(a), to_f64(b))) / 2.0;
    let (rectangle, disc): (f64, f64) = (4.0 * half * radius, PI * radius * radius);
    let across: f64 = (rectangle / 3.0 + disc / 4.0) * radius * radius;
    let caps: f64 = disc * (radius * radius / 4.0 + half * half + 8.0 * half * radius / (3.0 * PI));
    let along: f64 = rectangle * half * half / 3.0 + caps;
    let axis: [f64; 2] = [0, 1].map(|i| (f64::from(b[i]) - f64::from(a[i])) / (2.0 * half));
    MassProperties {
        mass: rectangle + disc,
        center: [0, 1].map(|i| (f64::from(a[i]) + f64::from(b[i])) / 2.0),
        second: matrix(|i, j| (along - across) * axis[i] * axis[j] + across * f64::from(i == j)),
    }
}
