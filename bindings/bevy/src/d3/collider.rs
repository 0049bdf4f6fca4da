//! The 3D shapes.

use bevy_ecs::prelude::*;
use bevy_math::{IVec3, Vec2, Vec3, primitives};
use bevy_reflect::prelude::*;

use super::api::ColliderHandle;

/// A shape that collides. It belongs to the nearest [`RigidBody`](super::RigidBody) at or above its entity,
/// and is static if there is none. The transforms of the hierarchy place and scale it.
///
/// A triangle mesh, a height field or voxels cannot be on a dynamic body or a character.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(ColliderHandle)]
#[non_exhaustive]
pub enum Collider {
    /// A sphere, which is the fastest shape.
    Sphere {
        /// Its radius.
        radius: f32,
    },
    /// A box.
    Cuboid {
        /// Its whole length along each axis.
        size: Vec3,
    },
    /// All points within a radius of a line segment.
    Capsule {
        /// Half its thickness.
        radius: f32,
        /// The centres of its round ends.
        ends: [Vec3; 2],
    },
    /// An upright cylinder.
    Cylinder {
        /// Its radius.
        radius: f32,
        /// Its whole height.
        height: f32,
    },
    /// A cone with its tip at the top, and its origin half way up.
    Cone {
        /// The radius of its base.
        radius: f32,
        /// Its whole height.
        height: f32,
    },
    /// The convex polyhedron round some points.
    ConvexHull {
        /// The points, in any order.
        points: Vec<Vec3>,
    },
    /// A triangle mesh, which is solid from both sides.
    Trimesh {
        /// Its vertices.
        vertices: Vec<Vec3>,
        /// The indices of each triangle's corners.
        triangles: Vec<[u32; 3]>,
    },
    /// A grid of heights, with its first corner at the origin.
    Heightfield {
        /// The number of heights in a row, which runs along x.
        columns: usize,
        /// The rows, one after another along z.
        heights: Vec<f32>,
        /// The distance between two heights, along x and along z.
        spacing: Vec2,
    },
    /// A map of voxels. The cell `[i, j, k]` spans from there to `[i + 1, j + 1, k + 1]`, times the size.
    Voxels {
        /// The size of a cell.
        size: Vec3,
        /// The solid cells.
        cells: Vec<IVec3>,
    },
}

impl Collider {
    /// A sphere.
    pub fn sphere(radius: f32) -> Self {
        Self::Sphere { radius }
    }

    /// A box of these whole lengths.
    pub fn cuboid(x: f32, y: f32, z: f32) -> Self {
        Self::Cuboid { size: Vec3::new(x, y, z) }
    }

    /// An upright capsule. The `length` is that between the centres of its ends.
    pub fn capsule(radius: f32, length: f32) -> Self {
        let end = |y| Vec3::new(0.0, y, 0.0);
        Self::capsule_endpoints(radius, end(-0.5 * length), end(0.5 * length))
    }

    /// A capsule whose ends have the centres `a` and `b`.
    pub fn capsule_endpoints(radius: f32, a: Vec3, b: Vec3) -> Self {
        Self::Capsule { radius, ends: [a, b] }
    }

    /// An upright cylinder.
    pub fn cylinder(radius: f32, height: f32) -> Self {
        Self::Cylinder { radius, height }
    }

    /// A cone with its tip at the top.
    pub fn cone(radius: f32, height: f32) -> Self {
        Self::Cone { radius, height }
    }

    /// The convex polyhedron round some points.
    pub fn convex_hull(points: impl IntoIterator<Item = Vec3>) -> Self {
        Self::ConvexHull { points: points.into_iter().collect() }
    }

    /// A triangle mesh.
    pub fn trimesh(vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Self {
        Self::Trimesh { vertices, triangles }
    }

    /// A [grid of heights](Self::Heightfield).
    pub fn heightfield(columns: usize, heights: Vec<f32>, spacing: Vec2) -> Self {
        Self::Heightfield { columns, heights, spacing }
    }

    /// A map of voxels of this `size`.
    pub fn voxels(size: Vec3, cells: impl IntoIterator<Item = IVec3>) -> Self {
        Self::Voxels { size, cells: cells.into_iter().collect() }
    }
}

impl Default for Collider {
    fn default() -> Self {
        Self::cuboid(1.0, 1.0, 1.0)
    }
}

impl From<primitives::Sphere> for Collider {
    fn from(sphere: primitives::Sphere) -> Self {
        Self::sphere(sphere.radius)
    }
}

impl From<primitives::Cuboid> for Collider {
    fn from(cuboid: primitives::Cuboid) -> Self {
        Self::Cuboid { size: cuboid.size() }
    }
}

impl From<primitives::Capsule3d> for Collider {
    fn from(capsule: primitives::Capsule3d) -> Self {
        Self::capsule(capsule.radius, 2.0 * capsule.half_length)
    }
}

impl From<primitives::Cylinder> for Collider {
    fn from(cylinder: primitives::Cylinder) -> Self {
        Self::cylinder(cylinder.radius, 2.0 * cylinder.half_height)
    }
}

impl From<primitives::Cone> for Collider {
    fn from(cone: primitives::Cone) -> Self {
        Self::cone(cone.radius, cone.height)
    }
}
