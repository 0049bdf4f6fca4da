//! The parts from which the shootout builds its own scenes. Sizes and positions are given in 3D, in metres,
//! and a 2D scene leaves out z.

use std::array;

use throng_scenes::Kind;

use super::{
    N,
    scenes::{Body, Collider, Description, Shape},
};

/// In metres a second squared.
pub const GRAVITY: f32 = 10.0;

pub fn vector(parts: [f32; 3]) -> [f32; N] {
    array::from_fn(|axis| parts[axis])
}

/// A cuboid of this full size.
pub fn cuboid(size: [f32; 3]) -> Collider {
    Collider::new(Shape::Cuboid { half_extents: vector(size.map(|length| length / 2.0)) })
}

pub fn dynamic(position: [f32; 3], collider: Collider) -> Body {
    Body::new(Kind::Dynamic, vector(position), vec![collider])
}

pub fn fixed(position: [f32; 3], collider: Collider) -> Body {
    Body::new(Kind::Static, vector(position), vec![collider])
}

/// A square floor whose top is at a height of 0.
pub fn floor(width: f32) -> Body {
    fixed([0.0, -0.5, 0.0], cuboid([width, 1.0, width]))
}

/// A scene of `bodies` under gravity, with every other setting at its default.
pub fn falling(bodies: impl IntoIterator<Item = Body>) -> Description {
    let gravity = vector([0.0, -GRAVITY, 0.0]);
    Description { gravity, bodies: bodies.into_iter().collect(), ..Description::default() }
}
