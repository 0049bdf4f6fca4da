//! The 3D shapes, and their measures.

use std::f64::consts::PI;

use throng_exec::lesser;

use crate::{
    base::{Error, check},
    geometry::{MassProperties, check_ends},
    math::{
        self, matrix,
        vector64::{Point, add_scaled, between, length, to_f64},
    },
};

/// The shape of a 3D collider. Sizes are from 1e-9 to 1e9, and points within ±1e9.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A solid sphere.
    Ball {
        /// Its radius.
        radius: f32,
    },
    /// A box.
    Cuboid {
        /// Half its size along each axis.
        half_extents: [f32; 3],
    },
    /// All that is within a radius of the line from `a` to `b`.
    Capsule {
        /// The centre of one end.
        a: [f32; 3],
        /// The centre of the other.
        b: [f32; 3],
        /// Half its thickness.
        radius: f32,
    },
}

impl Shape {
    pub(super) fn check(&self) -> Result<(), Error> {
        match *self {
            Self::Ball { radius } => check::size("radius", radius).map(drop),
            Self::Cuboid { half_extents } => check::size("half extent", half_extents).map(drop),
            Self::Capsule { a, b, radius } => {
                check::size("radius", radius).and(check_ends("capsule's length", a, b))
            }
        }
    }

    /// At a density of 1.
    pub(super) fn mass_properties(&self) -> MassProperties<3> {
        match *self {
            Self::Ball { radius } => MassProperties::ball(radius),
            Self::Cuboid { half_extents } => MassProperties::cuboid(half_extents),
            Self::Capsule { a, b, radius } => capsule_mass_properties(to_f64(a), to_f64(b), radius.into()),
        }
    }

    #[inline]
    pub(super) fn core(&self) -> ([f32; 3], f32) {
        match *self {
            Self::Ball { radius } => ([0.0; 3], radius),
            Self::Cuboid { half_extents: [x, y, z] } => ([0.0; 3], lesser(lesser(x, y), z)),
            Self::Capsule { a, b, radius } => (math::scale(math::add(a, b), 0.5), radius),
        }
    }
}

/// A cylinder and two half balls.
fn capsule_mass_properties(a: Point<3>, b: Point<3>, radius: f64) -> MassProperties<3> {
    let (line, squared): (Point<3>, f64) = (between(a, b), radius * radius);
    let (half, axis): (f64, Point<3>) = (length(line) / 2.0, math::scale(line, 1.0 / length(line)));
    let (cylinder, ball): (f64, f64) = (2.0 * half * PI * squared, 4.0 / 3.0 * PI * squared * radius);
    let across: f64 = (cylinder / 4.0 + ball / 5.0) * squared;
    let along: f64 =
        cylinder * half * half / 3.0 + ball * (squared / 5.0 + half * half + 0.75 * half * radius);
    MassProperties {
        mass: cylinder + ball,
        center: add_scaled(a, line, 0.5),
        second: matrix(|i, j| (along - across) * axis[i] * axis[j] + across * f64::from(i == j)),
    }
}
