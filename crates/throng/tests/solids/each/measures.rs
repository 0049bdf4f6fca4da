//! Measuring bodies, and comparing the results.

use super::*;

pub fn position(world: &World, body: BodyId) -> DVec3 {
    widen(world.position(body).unwrap())
}

pub fn height(world: &World, body: BodyId) -> f32 {
    world.position(body).unwrap()[1]
}

pub fn velocity(world: &World, body: BodyId) -> DVec3 {
    widen(world.velocity(body).unwrap())
}

pub fn speed(world: &World, body: BodyId) -> f32 {
    velocity(world, body).length() as f32
}

pub fn attitude(world: &World, body: BodyId) -> DQuat {
    quaternion(world.rotation(body).unwrap())
}

pub fn angle_about_z(world: &World, body: BodyId) -> f64 {
    let across: DVec3 = attitude(world, body) * DVec3::X;
    libm::atan2(across.y, across.x)
}

pub fn angular_velocity(world: &World, body: BodyId) -> DVec3 {
    widen_spin(world.angular_velocity(body).unwrap())
}

/// In the world's frame.
pub fn inertia(world: &World, body: BodyId) -> DMat3 {
    let axes: DMat3 = DMat3::from_quat(attitude(world, body));
    axes * tensor(world.inertia(body).unwrap()) * axes.transpose()
}

/// About the body's own centre of mass.
pub fn angular_momentum(world: &World, body: BodyId) -> DVec3 {
    inertia(world, body) * angular_velocity(world, body)
}

pub fn kinetic_energy(world: &World) -> f64 {
    let twice = |body: BodyId| -> f64 {
        f64::from(world.mass(body).unwrap()) * velocity(world, body).length_squared()
            + angular_momentum(world, body).dot(angular_velocity(world, body))
    };
    world.bodies().map(twice).sum::<f64>() / 2.0
}

/// The horizontal part.
pub fn level(vector: DVec3) -> DVec3 {
    vector.with_y(0.0)
}

#[track_caller]
pub fn assert_within(actual: impl Into<f64>, expected: impl Into<f64>, tolerance: f64) {
    let (actual, expected): (f64, f64) = (actual.into(), expected.into());
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}

/// The same with the tolerance as a share.
#[track_caller]
pub fn assert_near(actual: impl Into<f64>, expected: impl Into<f64> + Copy, share: f64) {
    assert_within(actual, expected, share * expected.into().abs());
}

/// The same for vectors, with the tolerance as a distance.
#[track_caller]
pub fn assert_close(actual: DVec3, expected: DVec3, tolerance: f64) {
    assert!(actual.distance(expected) <= tolerance, "{actual} is not within {tolerance} of {expected}");
}
