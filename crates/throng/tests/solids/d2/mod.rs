//! The 2D types and helpers that the shared tests are compiled with, and the tests that apply only to 2D.

#[path = "../per_dimension/mod.rs"]
mod per_dimension;

mod levels;
mod minkowski;
mod polygons;
mod shapes;

use throng::d2 as engine;

use self::{levels::*, minkowski::MinkowskiDifference, per_dimension::*, shapes::*};

const N: usize = 2;

type Rotation = f32;
type Angular = f32;

fn quaternion(angle: Rotation) -> DQuat {
    DQuat::from_rotation_z(angle.into())
}

fn rotation(quaternion: DQuat) -> Rotation {
    (2.0 * libm::atan2(quaternion.z, quaternion.w)) as f32
}

fn widen_angular(spin: Angular) -> DVec3 {
    DVec3::Z * f64::from(spin)
}

fn narrow_angular(vector: DVec3) -> Angular {
    vector.z as f32
}

fn angular_from_fn(mut part: impl FnMut() -> f32) -> Angular {
    part()
}

fn tensor(inertia: f32) -> DMat3 {
    DMat3::from_diagonal(widen_angular(inertia))
}

fn random_rotation(rng: &mut Pcg32) -> Rotation {
    rng.random_range(-PI..PI)
}

fn random_direction(rng: &mut Pcg32) -> [f32; N] {
    let (sin, cos) = libm::sincosf(random_rotation(rng));
    [cos, sin]
}

/// Sample points of a drawn figure. The outermost lies on the collider's surface, provided that a capsule is
/// lying flat.
fn points_on(figure: Figure) -> Vec<[f32; N]> {
    match figure {
        Figure::Circle { center: [x, y], radius } => vec![[x, y - radius]],
        Figure::Line { to, .. } => vec![to],
    }
}

/// 2D has no cones.
fn with_cone(joint: Joint, _half_angle: f32) -> Joint {
    joint
}
