//! What the shared tests need to know of 2D, and the tests of 2D alone.

#[path = "../each/mod.rs"]
mod each;

mod differences;
mod outlines;
mod shapes;

use throng::d2 as engine;

use self::{differences::Differences, each::*, shapes::*};

const N: usize = 2;

type Rotation = f32;
type Spin = f32;

fn quaternion(angle: Rotation) -> DQuat {
    DQuat::from_rotation_z(angle.into())
}

fn rotation(quaternion: DQuat) -> Rotation {
    (2.0 * libm::atan2(quaternion.z, quaternion.w)) as f32
}

fn widen_spin(spin: Spin) -> DVec3 {
    DVec3::Z * f64::from(spin)
}

fn spin(vector: DVec3) -> Spin {
    vector.z as f32
}

fn spin_from(mut part: impl FnMut() -> f32) -> Spin {
    part()
}

fn tensor(inertia: f32) -> DMat3 {
    DMat3::from_diagonal(widen_spin(inertia))
}

fn random_rotation(rng: &mut Pcg32) -> Rotation {
    rng.random_range(-PI..PI)
}

fn random_direction(rng: &mut Pcg32) -> [f32; N] {
    let (sin, cos): (f32, f32) = libm::sincosf(random_rotation(rng));
    [cos, sin]
}

/// The outermost of these lies on the collider that was drawn, if that is lying down.
fn points_on(figure: Figure) -> Vec<[f32; N]> {
    match figure {
        Figure::Circle { center: [x, y], radius } => vec![[x, y - radius]],
        Figure::Line { to, .. } => vec![to],
    }
}
