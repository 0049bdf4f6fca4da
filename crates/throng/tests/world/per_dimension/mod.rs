//! The tests that hold in both dimensions, and their helpers.

mod bad_input;
mod costs;
mod events;
mod float_mode;
mod hash;
mod indexes;
mod mechanics;
mod model;
mod shapes;
#[cfg(feature = "parallel")]
mod threads;

use std::array;

use glam::DVec3;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use throng::{BodyId, ColliderId};

use super::{
    engine::{Attractor, Body, Collider, Shape, World},
    *,
};
use crate::reference::Hull;

const DT: f32 = 1.0 / 60.0;

fn rng(seed: u64) -> Pcg32 {
    Pcg32::seed_from_u64(seed)
}

fn xy(x: f32, y: f32) -> [f32; N] {
    array::from_fn(|axis| [x, y, 0.0][axis])
}

fn widen(vector: [f32; N]) -> DVec3 {
    DVec3::from_array(array::from_fn(|axis| vector.get(axis).copied().unwrap_or(0.0).into()))
}

fn random_vector(rng: &mut Pcg32, extent: f32) -> [f32; N] {
    array::from_fn(|_| rng.random_range(-extent..extent))
}

fn random_shape(rng: &mut Pcg32) -> Shape {
    match rng.random_range(0..3) {
        0 => Shape::Ball { radius: rng.random_range(0.2..1.0) },
        1 => Shape::Cuboid { half_extents: array::from_fn(|_| rng.random_range(0.2..1.0)) },
        _ => random_other_shape(rng),
    }
}

fn trigger(radius: f32) -> Collider {
    Collider::ball(radius).trigger(true)
}

fn spawn(world: &mut World, body: Body, collider: Collider) -> (BodyId, ColliderId) {
    let body = world.spawn(&body, &[]).unwrap();
    (body, world.add_collider(body, &collider).unwrap())
}

/// Steps, checks the invariants of the state, and returns the numbers of enters, stays and exits.
fn step(world: &mut World) -> [usize; 3] {
    world.step(DT).unwrap();
    world.validate().unwrap();
    [world.trigger_enters().count(), world.trigger_stays().count(), world.trigger_exits().count()]
}

/// The reference shape of a collider, placed by its body's pose and its own local pose.
fn hull_of(world: &World, collider: ColliderId) -> Hull {
    let (points, radius): (Vec<DVec3>, f32) = match *world.shape(collider).unwrap() {
        Shape::Ball { radius } => (vec![DVec3::ZERO], radius),
        Shape::Cuboid { half_extents } => {
            let corner = |bits: usize| {
                widen(array::from_fn(|axis| half_extents[axis] * [-1.0, 1.0][bits >> axis & 1]))
            };
            ((0..1 << N).map(corner).collect(), 0.0)
        }
        Shape::Capsule { a, b, radius } => (vec![widen(a), widen(b)], radius),
        #[allow(
            unreachable_patterns,
            reason = "reachable from outside the engine, where shapes are not exhaustive"
        )]
        ref other => (other_points(other), 0.0),
    };
    let body = world.body_of(collider).unwrap();
    let (offset, turn) = world.local_pose(collider).unwrap();
    let position = widen(world.position(body).unwrap());
    let rotation = quaternion(world.rotation(body).unwrap());
    let place = |point: DVec3| position + rotation * (widen(offset) + quaternion(turn) * point);
    Hull { points: points.into_iter().map(place).collect(), radius: radius.into() }
}

#[track_caller]
fn assert_near(actual: impl Into<f64>, expected: impl Into<f64>, tolerance: f64) {
    let actual: f64 = actual.into();
    let expected: f64 = expected.into();
    assert!(
        (actual - expected).abs() <= tolerance * expected.abs(),
        "{actual} is not within {tolerance} of {expected}"
    );
}
