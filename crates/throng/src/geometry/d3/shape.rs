//! The 3D shapes as users give them, with their checks and mass properties.

use std::f64::consts::PI;

use throng_exec::{ieee, lesser};

use super::{ConvexHull, HeightField, Mesh};
use crate::{
    base::{Error, check},
    geometry::{MassProperties, Tiles, check_ends, even_factor, stretched},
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
    /// A cylinder along y, which is truly round.
    Cylinder {
        /// Half its length.
        half_height: f32,
        /// The radius.
        radius: f32,
    },
    /// A cone along y, with its tip at the top. The origin is half way up, and so above the centre of mass.
    Cone {
        /// Half its height.
        half_height: f32,
        /// The radius of its base.
        radius: f32,
    },
    /// A convex polyhedron.
    Hull(ConvexHull),
    /// A triangle mesh, for a static or a kinematic body.
    Mesh(Mesh),
    /// A height field, for a static or a kinematic body.
    HeightField(HeightField),
    /// A map of voxels, for a static or a kinematic body.
    Tiles(Tiles<3>),
}

impl Shape {
    /// A copy that is stretched from the origin by a factor along each axis.
    ///
    /// # Errors
    /// If a factor is not above zero, a round shape would not stay round, or the result is out of range.
    pub fn scaled(&self, factors: impl Into<[f32; 3]>) -> Result<Self, Error> {
        ieee(|| {
            let factors @ [x, y, z] = check::size("scale", factors.into())?;
            let stretch = |&point: &[f32; 3]| stretched(point, factors);
            let scaled = match self {
                _ if factors == [1.0; 3] => self.clone(),
                Self::Ball { radius } => Self::Ball { radius: radius * even_factor(&factors)? },
                Self::Cuboid { half_extents } => Self::Cuboid { half_extents: stretch(half_extents) },
                Self::Capsule { a, b, radius } => {
                    Self::Capsule { a: stretch(a), b: stretch(b), radius: radius * even_factor(&factors)? }
                }
                Self::Cylinder { half_height, radius } => {
                    Self::Cylinder { half_height: half_height * y, radius: radius * even_factor(&[x, z])? }
                }
                Self::Cone { half_height, radius } => {
                    Self::Cone { half_height: half_height * y, radius: radius * even_factor(&[x, z])? }
                }
                Self::Hull(hull) => Self::Hull(ConvexHull::new(hull.vertices().iter().map(stretch))?),
                Self::Mesh(mesh) => Self::Mesh(Mesh::new(
                    mesh.vertices().iter().map(stretch),
                    mesh.triangles().iter().copied(),
                )?),
                Self::HeightField(field) => {
                    let heights = field.heights().iter().map(|height| height * y);
                    let (spacing, holes) =
                        (stretched(field.spacing(), [x, z]), field.holes().iter().copied());
                    Self::HeightField(HeightField::with_holes(field.columns(), heights, spacing, holes)?)
                }
                Self::Tiles(tiles) => Self::Tiles(tiles.resized(stretch(&tiles.size()))?),
            };
            scaled.check().map(|()| scaled)
        })
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        match *self {
            Self::Ball { radius } => check::size("radius", radius).map(drop),
            Self::Cuboid { half_extents } => check::size("half extent", half_extents).map(drop),
            Self::Capsule { a, b, radius } => {
                check::size("radius", radius).and(check_ends("capsule's length", a, b))
            }
            Self::Cylinder { half_height, radius } | Self::Cone { half_height, radius } => {
                check::size("half height", half_height).and(check::size("radius", radius)).map(drop)
            }
            Self::Hull(_) | Self::Mesh(_) | Self::HeightField(_) | Self::Tiles(_) => Ok(()),
        }
    }

    /// The mass properties at a density of 1.
    pub(super) fn mass_properties(&self) -> MassProperties<3> {
        match *self {
            Self::Ball { radius } => MassProperties::ball(radius),
            Self::Cuboid { half_extents } => MassProperties::cuboid(half_extents),
            Self::Capsule { a, b, radius } => capsule_mass_properties(to_f64(a), to_f64(b), radius.into()),
            Self::Cylinder { half_height, radius } => {
                let [h, r] = to_f64([half_height, radius]);
                MassProperties::centered(2.0 * PI * r * r * h, [r * r / 4.0, h * h / 3.0, r * r / 4.0])
            }
            Self::Cone { half_height, radius } => {
                let [h, r] = to_f64([half_height, radius]);
                let variances = [r * r, h * h, r * r].map(|square| 0.15 * square);
                MassProperties {
                    center: [0.0, -0.5 * h, 0.0],
                    ..MassProperties::centered(2.0 / 3.0 * PI * r * r * h, variances)
                }
            }
            Self::Hull(ref hull) => hull.0.mass,
            Self::Mesh(_) | Self::HeightField(_) | Self::Tiles(_) => MassProperties::NONE,
        }
    }

    /// The centre and the radius of a ball that lies wholly inside the shape.
    #[inline]
    pub(super) fn inner_ball(&self) -> ([f32; 3], f32) {
        match *self {
            Self::Ball { radius } => ([0.0; 3], radius),
            Self::Cuboid { half_extents: [x, y, z] } => ([0.0; 3], lesser(lesser(x, y), z)),
            Self::Capsule { a, b, radius } => (math::scale(math::add(a, b), 0.5), radius),
            Self::Cylinder { half_height, radius } => ([0.0; 3], lesser(half_height, radius)),
            Self::Cone { half_height, radius } => {
                let slant = (4.0 * half_height * half_height + radius * radius).sqrt();
                let inner_radius = 2.0 * half_height * (radius / (radius + slant));
                ([0.0, inner_radius - half_height, 0.0], inner_radius)
            }
            Self::Hull(ref hull) => hull.0.inner_ball,
            Self::Mesh(_) | Self::HeightField(_) | Self::Tiles(_) => ([0.0; 3], 0.0),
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
