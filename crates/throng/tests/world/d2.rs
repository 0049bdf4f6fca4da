//! The 2D types and helpers that the shared tests are compiled with.

#[path = "per_dimension/mod.rs"]
mod per_dimension;

use std::f32::consts::{PI, TAU};

use glam::{DQuat, DVec3};
use rand::RngExt;
use rand_pcg::Pcg32;
use throng::d2::{self as engine, Polygon, Shape};

const N: usize = 2;

type Rotation = f32;

fn about_z(angle: f32) -> Rotation {
    angle
}

fn angular_about_z(rate: f32) -> f32 {
    rate
}

fn inertia_about_z(inertia: f32) -> f32 {
    inertia
}

fn quaternion(angle: Rotation) -> DQuat {
    DQuat::from_rotation_z(angle.into())
}

fn random_rotation(rng: &mut Pcg32) -> Rotation {
    rng.random_range(-PI..PI)
}

fn random_angular_velocity(rng: &mut Pcg32) -> f32 {
    rng.random_range(-5.0..5.0)
}

/// A polygon of 3 to 11 vertices on an ellipse, off its origin.
fn random_other_shape(rng: &mut Pcg32) -> Shape {
    let count: u32 = rng.random_range(3..12);
    let stretch: f32 = rng.random_range(0.2..1.0);
    let vertex = |corner: u32| -> [f32; 2] {
        let (sin, cos) = libm::sincosf((corner as f32 + rng.random_range(0.0..0.7)) / count as f32 * TAU);
        [cos * stretch + 0.4, sin * 0.8]
    };
    Shape::Polygon(Polygon::new((0..count).map(vertex)).unwrap())
}

fn other_points(shape: &Shape) -> Vec<DVec3> {
    let Shape::Polygon(polygon) = shape else { panic!("{shape:?}") };
    polygon.vertices().iter().map(|&[x, y]| DVec3::new(x.into(), y.into(), 0.0)).collect()
}
