//! The parts that several trials use.

use std::f32::consts::PI;

pub use super::super::{
    parts::{GRAVITY, cuboid, dynamic, falling, fixed, floor, vector},
    scenes::{Body, Collider, Description, Shape},
};
use super::{super::LOCKED, N};

pub const DIE_SIDE: f32 = 0.016;

pub const PERSON_RADIUS: f32 = 0.3;
pub const PERSON_HEIGHT: f32 = 1.7;

pub fn cube(side: f32) -> Collider {
    cuboid([side; 3])
}

pub fn ball(radius: f32) -> Collider {
    Collider::new(Shape::Ball { radius })
}

pub fn dense(density: f32, collider: Collider) -> Collider {
    Collider { density: Some(density), ..collider }
}

pub fn moving(velocity: [f32; 3], body: Body) -> Body {
    Body { velocity: vector(velocity), ..body }
}

/// A scene of `bodies` under gravity, with a floor after them.
pub fn on_the_floor(bodies: impl IntoIterator<Item = Body>) -> Description {
    falling(bodies.into_iter().chain([floor(60.0)]))
}

pub fn weightless(bodies: impl IntoIterator<Item = Body>) -> Description {
    Description { gravity: [0.0; N], ..falling(bodies) }
}

/// An upright capsule of 70 kg that cannot turn, whose feet are at `[x, y]`.
pub fn person([x, y]: [f32; 2]) -> Body {
    let (radius, shaft) = (PERSON_RADIUS, PERSON_HEIGHT - 2.0 * PERSON_RADIUS);
    let disc = PI * radius * radius;
    let volume = if N == 2 { disc + 2.0 * radius * shaft } else { disc * (shaft + 4.0 / 3.0 * radius) };
    let [a, b] = [-0.5, 0.5].map(|end| vector([0.0, end * shaft, 0.0]));
    let capsule = dense(70.0 / volume, Collider::new(Shape::Capsule { a, b, radius }));
    Body { rotation_locked: LOCKED, ..dynamic([x, y + PERSON_HEIGHT / 2.0, 0.0], capsule) }
}

/// The walls on every side of a space of the size `inner`, which is centred on their body.
pub fn walls(inner: [f32; 3], thickness: f32) -> Vec<Collider> {
    let wall = |axis: usize, side: f32| {
        let mut size = inner.map(|length| length + 2.0 * thickness);
        let mut offset = [0.0; 3];
        size[axis] = thickness;
        offset[axis] = side * (inner[axis] + thickness) / 2.0;
        Collider { offset: vector(offset), ..cuboid(size) }
    };
    (0..N).flat_map(|axis| [wall(axis, -1.0), wall(axis, 1.0)]).collect()
}
