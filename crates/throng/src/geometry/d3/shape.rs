//! The 3D shapes as users give them, with their checks and mass properties.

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

/// The shape of a 3D collider, in the collider's frame. Sizes are from 1e-9 to 1e9, and coordinates are
/// within ±1e9.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A solid sphere.
    Ball {
        /// The radius.
        radius: f32,
    },
    /// A box.
    Cuboid {
        /// Half its size along each axis.
        half_extents: [f32; 3],
    },
    /// All points within a radius of the line segment from `a` to `b`.
    Capsule {
        /// The centre of one end.
        a: [f32; 3],
        /// The centre of the other end.
        b: [f32; 3],
        /// The radius, which is half the capsule's thickness.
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

    /// The mass properties at a density of 1.
    pub(super) fn mass_properties(&self) -> MassProperties<3> {
        match *self {
            Self::Ball { radius } => MassProperties::ball(radius),
            Self::Cuboid { half_extents } => MassProperties::cuboid(half_extents),
            Self::Capsule { a, b, radius } => capsule_mass_properties(to_f64(a), to_f64(b), radius.into()),
        }
    }

    /// The centre and the radius of a ball that lies wholly inside the shape.
    #[inline]
    pub(super) fn inner_ball(&self) -> ([f32; 3], f32) {
        match *self {
            Self::Ball { radius } => ([0.0; 3], radius),
            Self::Cuboid { half_extents: [x, y, z] } => ([0.0; 3], lesser(lesser(x, y), z)),
            Self::Capsule { a, b, radius } => (math::scale(math::add(a, b), 0.5), radius),
        }
    }
}

/// A capsule is a cylinder and two half balls. The centroid of a half ball lies `3 r / 8` beyond the
/// segment's end.
fn capsule_mass_properties(a: Point<3>, b: Point<3>, radius: f64) -> MassProperties<3> {
    let segment = between(a, b);
    let half_length = length(segment) / 2.0;
    let axis = math::scale(segment, 1.0 / length(segment));
    let radius_squared = radius * radius;
    let cylinder_volume = 2.0 * half_length * PI * radius_squared;
    let ball_volume = 4.0 / 3.0 * PI * radius_squared * radius;
    // These are the second moments across the segment and along it.
    let across = (cylinder_volume / 4.0 + ball_volume / 5.0) * radius_squared;
    let caps_along =
        ball_volume * (radius_squared / 5.0 + half_length * half_length + 0.75 * half_length * radius);
    let along = cylinder_volume * half_length * half_length / 3.0 + caps_along;
    MassProperties {
        mass: cylinder_volume + ball_volume,
        center: add_scaled(a, segment, 0.5),
        second: matrix(|i, j| (along - across) * axis[i] * axis[j] + across * f64::from(i == j)),
    }
}
