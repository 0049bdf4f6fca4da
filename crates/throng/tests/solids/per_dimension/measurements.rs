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

pub fn orientation(world: &World, body: BodyId) -> DQuat {
    quaternion(world.rotation(body).unwrap())
}

pub fn angle_about_z(world: &World, body: BodyId) -> f64 {
    let across = orientation(world, body) * DVec3::X;
    libm::atan2(across.y, across.x)
}

pub fn angular_velocity(world: &World, body: BodyId) -> DVec3 {
    widen_angular(world.angular_velocity(body).unwrap())
}

/// The inertia tensor in world space.
pub fn inertia(world: &World, body: BodyId) -> DMat3 {
    let axes = DMat3::from_quat(orientation(world, body));
    axes * tensor(world.inertia(body).unwrap()) * axes.transpose()
}

/// The angular momentum about the body's own centre of mass.
pub fn angular_momentum(world: &World, body: BodyId) -> DVec3 {
    inertia(world, body) * angular_velocity(world, body)
}

pub fn kinetic_energy(world: &World) -> f64 {
    let twice = |body: BodyId| {
        f64::from(world.mass(body).unwrap()) * velocity(world, body).length_squared()
            + angular_momentum(world, body).dot(angular_velocity(world, body))
    };
    world.bodies().map(twice).sum::<f64>() / 2.0
}

/// The depth of the deepest overlap between two solids that touch, by the reference geometry.
pub fn deepest_overlap(world: &World) -> f64 {
    let depth = |Collision { first, second, .. }| {
        -Hull::of(world, first.collider).separation(&Hull::of(world, second.collider))
    };
    world.collision_enters().chain(world.collision_stays()).map(depth).max_by(f64::total_cmp).unwrap()
}

pub fn is_all_asleep(world: &World) -> bool {
    world.stats().sleeping_bodies > 0 && world.stats().moving_bodies == 0
}

/// The horizontal part of a vector.
pub fn horizontal(vector: DVec3) -> DVec3 {
    vector.with_y(0.0)
}

#[track_caller]
pub fn assert_within(actual: impl Into<f64>, expected: impl Into<f64>, tolerance: f64) {
    let actual: f64 = actual.into();
    let expected: f64 = expected.into();
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}

/// Like [`assert_within`], with the tolerance as a fraction of the expected value.
#[track_caller]
pub fn assert_near(actual: impl Into<f64>, expected: impl Into<f64> + Copy, fraction: f64) {
    assert_within(actual, expected, fraction * expected.into().abs());
}

/// Asserts that two vectors are at most `tolerance` apart.
#[track_caller]
pub fn assert_close(actual: DVec3, expected: DVec3, tolerance: f64) {
    assert!(actual.distance(expected) <= tolerance, "{actual} is not within {tolerance} of {expected}");
}
