//! The 3D types and helpers that the shared tests are compiled with, and the tests that apply only to 3D.

#[path = "../per_dimension/mod.rs"]
#[allow(clippy::duplicate_mod, reason = "the tests are written once and compiled for each dimension")]
mod per_dimension;

mod block_tower;
mod capsules;
mod drawing;
mod edges;
mod friction;
mod hulls;
mod joints;
mod levels;
mod locks;
mod minkowski;
mod quaternions;
mod resting;
mod shapes;
mod tumbling;

use std::f64::consts::TAU;

use throng::d3 as engine;

use self::{levels::*, minkowski::MinkowskiDifference, per_dimension::*, shapes::*};

const N: usize = 3;

type Rotation = [f32; 4];
type Angular = [f32; 3];

fn quaternion(rotation: Rotation) -> DQuat {
    DQuat::from_array(rotation.map(f64::from)).normalize()
}

fn rotation(quaternion: DQuat) -> Rotation {
    quaternion.to_array().map(|part| part as f32)
}

fn about_y(angle: f64) -> Rotation {
    rotation(DQuat::from_rotation_y(angle))
}

fn widen_angular(spin: Angular) -> DVec3 {
    widen(spin)
}

fn narrow_angular(vector: DVec3) -> Angular {
    narrow(vector)
}

fn angular_from_fn(mut part: impl FnMut() -> f32) -> Angular {
    array::from_fn(|_| part())
}

fn tensor(inertia: [[f32; 3]; 3]) -> DMat3 {
    DMat3::from_cols_array_2d(&inertia.map(|column| column.map(f64::from)))
}

/// A unit vector, uniformly distributed over the sphere.
fn random_unit<const PARTS: usize>(rng: &mut Pcg32) -> [f32; PARTS] {
    loop {
        let parts: [f32; PARTS] = array::from_fn(|_| rng.random_range(-1.0..1.0));
        let length = parts.iter().map(|part| part * part).sum::<f32>().sqrt();
        if (0.1..1.0).contains(&length) {
            return parts.map(|part| part / length);
        }
    }
}

fn random_rotation(rng: &mut Pcg32) -> Rotation {
    random_unit(rng)
}

fn random_direction(rng: &mut Pcg32) -> [f32; N] {
    random_unit(rng)
}

/// Sample points of a drawn figure. The outermost lies on the collider's surface.
fn points_on(figure: Figure) -> Vec<[f32; N]> {
    match figure {
        Figure::Circle { center, normal, radius } => {
            let axis = widen(normal).normalize();
            let spoke = axis.any_orthonormal_vector() * f64::from(radius);
            let turn = |twelfth: u8| DQuat::from_axis_angle(axis, f64::from(twelfth) * TAU / 12.0);
            (0..12).map(|twelfth| narrow(widen(center) + turn(twelfth) * spoke)).collect()
        }
        Figure::Line { from, to } => vec![from, to],
    }
}

fn with_cone(joint: Joint, half_angle: f32) -> Joint {
    joint.swing(half_angle)
}
