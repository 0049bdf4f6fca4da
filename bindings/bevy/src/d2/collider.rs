//! The 2D shapes.

use bevy_ecs::prelude::*;
use bevy_math::{IVec2, Vec2, primitives};
use bevy_reflect::prelude::*;
use throng::Error;

use super::{api::ColliderHandle, engine};

/// A shape that collides. It belongs to the nearest [`RigidBody`](super::RigidBody) at or above its entity,
/// and is static if there is none. The transforms of the hierarchy place and scale it.
///
/// A polyline or a tile map cannot be on a dynamic body or a character.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(ColliderHandle)]
#[non_exhaustive]
pub enum Collider {
    /// A disc, which is the fastest shape.
    Circle {
        /// Its radius.
        radius: f32,
    },
    /// A rectangle.
    Rectangle {
        /// Its whole width and height.
        size: Vec2,
    },
    /// All points within a radius of a line segment.
    Capsule {
        /// Half its thickness.
        radius: f32,
        /// The centres of its round ends.
        ends: [Vec2; 2],
    },
    /// A line segment without thickness.
    Segment {
        /// Its ends.
        ends: [Vec2; 2],
    },
    /// The convex polygon round some points. Past 64 corners, those that stand out the least are dropped.
    ConvexHull {
        /// The points, in any order.
        points: Vec<Vec2>,
    },
    /// A chain of segments, which is solid from both sides.
    Polyline {
        /// Its corners, in order.
        vertices: Vec<Vec2>,
        /// Whether the last corner is joined to the first.
        closed: bool,
    },
    /// A tile map. The cell `[i, j]` spans from `[i, j]` to `[i + 1, j + 1]` times the size.
    Voxels {
        /// The size of a cell.
        size: Vec2,
        /// The solid cells.
        cells: Vec<IVec2>,
    },
}

impl Collider {
    /// A disc.
    pub fn circle(radius: f32) -> Self {
        Self::Circle { radius }
    }

    /// A rectangle of this whole width and height.
    pub fn rectangle(width: f32, height: f32) -> Self {
        Self::Rectangle { size: Vec2::new(width, height) }
    }

    /// An upright capsule. The `length` is that between the centres of its ends.
    pub fn capsule(radius: f32, length: f32) -> Self {
        Self::capsule_endpoints(radius, Vec2::new(0.0, -0.5 * length), Vec2::new(0.0, 0.5 * length))
    }

    /// A capsule whose ends have the centres `a` and `b`.
    pub fn capsule_endpoints(radius: f32, a: Vec2, b: Vec2) -> Self {
        Self::Capsule { radius, ends: [a, b] }
    }

    /// A line segment.
    pub fn segment(a: Vec2, b: Vec2) -> Self {
        Self::Segment { ends: [a, b] }
    }

    /// A triangle.
    pub fn triangle(a: Vec2, b: Vec2, c: Vec2) -> Self {
        Self::convex_hull([a, b, c])
    }

    /// The convex polygon round some points.
    pub fn convex_hull(points: impl IntoIterator<Item = Vec2>) -> Self {
        Self::ConvexHull { points: points.into_iter().collect() }
    }

    /// Cuts a concave outline into convex pieces. Put each on a child of one body.
    ///
    /// # Errors
    /// If the outline crosses itself, or has no area.
    pub fn convex_decomposition(outline: impl IntoIterator<Item = Vec2>) -> Result<Vec<Self>, Error> {
        let pieces = engine::Polygon::decompose(outline)?;
        Ok(pieces
            .iter()
            .map(|piece| Self::convex_hull(piece.vertices().iter().map(|&at| at.into())))
            .collect())
    }

    /// An open chain of segments.
    pub fn polyline(vertices: impl IntoIterator<Item = Vec2>) -> Self {
        Self::Polyline { vertices: vertices.into_iter().collect(), closed: false }
    }

    /// A closed chain of segments, which is hollow.
    pub fn closed_polyline(vertices: impl IntoIterator<Item = Vec2>) -> Self {
        Self::Polyline { vertices: vertices.into_iter().collect(), closed: true }
    }

    /// A tile map with cells of this `size`.
    pub fn voxels(size: Vec2, cells: impl IntoIterator<Item = IVec2>) -> Self {
        Self::Voxels { size, cells: cells.into_iter().collect() }
    }
}

impl Default for Collider {
    fn default() -> Self {
        Self::rectangle(1.0, 1.0)
    }
}

impl From<primitives::Circle> for Collider {
    fn from(circle: primitives::Circle) -> Self {
        Self::circle(circle.radius)
    }
}

impl From<primitives::Rectangle> for Collider {
    fn from(rectangle: primitives::Rectangle) -> Self {
        Self::Rectangle { size: rectangle.size() }
    }
}

impl From<primitives::Capsule2d> for Collider {
    fn from(capsule: primitives::Capsule2d) -> Self {
        Self::capsule(capsule.radius, 2.0 * capsule.half_length)
    }
}

impl From<primitives::Triangle2d> for Collider {
    fn from(triangle: primitives::Triangle2d) -> Self {
        Self::convex_hull(triangle.vertices)
    }
}
