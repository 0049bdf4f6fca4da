//! What the shared tests need to know of 3D, and the tests of 3D alone.

#[path = "../each/mod.rs"]
#[allow(clippy::duplicate_mod, reason = "the tests are written once and compiled for each dimension")]
mod each;

mod capsules;
mod differences;
mod drawing;
mod edges;
mod friction;
mod locks;
mod quaternions;
mod resting;
mod shapes;
mod tumbling;

use std::f64::consts::TAU;

use throng::d3 as engine;

use self::{differences::Differences, each::*, shapes::*};

const N: usize = 3;

type Rotation = [f32; 4];
type Spin = [f32; 3];

fn quaternion(rotation: Rotation) -> DQuat {
    DQuat::from_array(rotation.map(f64::from)).normalize()
}

fn rotation(quaternion: DQuat) -> Rotation {
    quaternion.to_array().map(|part| part as f32)
}

fn about_y(angle: f64) -> Rotation {
    rotation(DQuat::from_rotation_y(angle))
}

fn widen_spin(spin: Spin) -> DVec3 {
    widen(spin)
}

fn spin(vector: DVec3) -> Spin {
    narrow(vector)
}

fn spin_from(mut part: impl FnMut() -> f32) -> Spin {
    array::from_fn(|_| part())
}

fn tensor(inertia: [[f32; 3]; 3]) -> DMat3 {
    DMat3::from_cols_array_2d(&inertia.map(|column| column.map(f64::from)))
}

/// Evenly spread over a sphere.
fn random_unit<const PARTS: usize>(rng: &mut Pcg32) -> [f32; PARTS] {
    loop {
        let parts: [f32; PARTS] = array::from_fn(|_| rng.random_range(-1.0..1.0));
        let length: f32 = parts.iter().map(|part| part * part).sum::<f32>().sqrt();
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

/// The outermost of these lies on the collider that was drawn.
fn points_on(figure: Figure) -> Vec<[f32; N]> {
    match figure {
        Figure::Circle { center, normal, radius } => {
            let axis: DVec3 = widen(normal).normalize();
            let spoke: DVec3 = axis.any_orthonormal_vector() * f64::from(radius);
            let turn =
                |twelfth: u8| -> DQuat { DQuat::from_axis_angle(axis, f64::from(twelfth) * TAU / 12.0) };
            (0..12).map(|twelfth| narrow(widen(center) + turn(twelfth) * spoke)).collect()
        }
        Figure::Line { from, to } => vec![from, to],
    }
}
