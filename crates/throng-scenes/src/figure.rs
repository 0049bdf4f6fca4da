//! Colliders as flat shapes, for drawing.

use std::f32::consts::PI;

use crate::scatter::turned;

/// A collider, or one face of it, in the plane of a picture.
#[derive(Clone, Debug)]
pub struct Figure {
    /// Its shape in the picture.
    pub outline: Outline,
    /// The greater is drawn later.
    pub depth: f32,
    /// What decides its colour.
    pub mood: Mood,
    /// How much of what is behind it shows.
    pub fill: Fill,
}

/// What is inside an outline.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fill {
    /// Nothing, and the outline is faint.
    Empty,
    /// A colour that lets what is behind it through.
    Tinted,
    /// A colour that does not, with this share of its full brightness.
    Lit(f32),
}

/// A flat shape.
#[derive(Clone, Debug)]
pub enum Outline {
    /// A centre and a radius.
    Circle([f32; 2], f32),
    /// Vertices in order.
    Polygon(Vec<[f32; 2]>),
}

/// What decides a collider's colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mood {
    /// A solid on a dynamic body.
    Solid,
    /// One that is asleep.
    Asleep,
    /// One that takes its colour from the number of its last collision.
    Struck(u32),
    /// A solid on any other body.
    Unyielding,
    /// A particle.
    Particle,
    /// A trigger with nothing in it.
    Idle,
    /// A trigger that overlaps something.
    Triggered,
}

/// The corners of a capsule's outline.
pub(crate) fn stadium(a: [f32; 2], b: [f32; 2], radius: f32) -> Vec<[f32; 2]> {
    let start: f32 = libm::atan2f(b[1] - a[1], b[0] - a[0]) - PI / 2.0;
    let cap = |[x, y]: [f32; 2], start: f32| {
        (0..=12_u8)
            .map(move |step| turned([radius, 0.0], start + f32::from(step) * PI / 12.0))
            .map(move |[dx, dy]| [x + dx, y + dy])
    };
    cap(b, start).chain(cap(a, start + PI)).collect()
}
