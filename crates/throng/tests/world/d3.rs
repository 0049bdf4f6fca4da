//! The 3D types and helpers that the shared tests are compiled with, and the tests that apply only to 3D.

#[path = "per_dimension/mod.rs"]
#[allow(clippy::duplicate_mod, reason = "the tests are written once and compiled for each dimension")]
mod per_dimension;

use std::array;

use glam::{DQuat, DVec3, Mat3, Quat, Vec3};
use rand::RngExt;
use rand_pcg::Pcg32;
use throng::d3::{self as engine, Body, Collider, Shape, World};

const N: usize = 3;

type Rotation = [f32; 4];

fn about_z(angle: f32) -> Rotation {
    Quat::from_rotation_z(angle).into()
}

fn angular_about_z(rate: f32) -> [f32; 3] {
    [0.0, 0.0, rate]
}

fn inertia_about_z(inertia: [[f32; 3]; 3]) -> f32 {
    inertia[2][2]
}

fn quaternion(rotation: Rotation) -> DQuat {
    DQuat::from_array(rotation.map(f64::from)).normalize()
}

/// The rotation is often about z alone, which leaves edges parallel.
fn random_rotation(rng: &mut Pcg32) -> Rotation {
    if rng.random_bool(0.3) {
        about_z(rng.random_range(-3.0..3.0))
    } else {
        array::from_fn(|_| rng.random_range(-1.0..1.0))
    }
}

fn random_angular_velocity(rng: &mut Pcg32) -> [f32; 3] {
    array::from_fn(|_| rng.random_range(-5.0..5.0))
}

/// A thin rod, whose overlaps mostly depend on edge-edge axes, or a capsule that is offset from its origin.
fn random_other_shape(rng: &mut Pcg32) -> Shape {
    if rng.random() {
        return Shape::Cuboid { half_extents: [rng.random_range(0.8..1.5), 0.15, 0.1] };
    }
    let [a, b]: [[f32; 3]; 2] = [0; 2].map(|_| array::from_fn(|_| rng.random_range(-0.7..0.7)));
    Shape::Capsule { a, b, radius: rng.random_range(0.1..0.5) }
}

fn other_points(shape: &Shape) -> Vec<DVec3> {
    panic!("{shape:?}")
}

#[test]
fn an_angular_impulse_gives_a_lopsided_body_that_angular_momentum() {
    let mut world = World::new();
    let turn = Quat::from_scaled_axis(Vec3::new(0.3, -1.1, 0.6));
    let tilt = Quat::from_scaled_axis(Vec3::new(0.9, 0.2, -0.4));
    let brick = Collider::cuboid([1.0, 2.0, 3.0]).rotation(tilt);
    let body = world.spawn(&Body::dynamic().rotation(turn), &[brick]).unwrap();

    let principal = Mat3::from_diagonal(Vec3::new(4.0 + 9.0, 1.0 + 9.0, 1.0 + 4.0) * 48.0 / 3.0);
    let turned = |by: Quat| Mat3::from_quat(by) * principal * Mat3::from_quat(by).transpose();
    assert!(Mat3::from_cols_array_2d(&world.inertia(body).unwrap()).abs_diff_eq(turned(tilt), 1e-3));

    let impulse = Vec3::new(5.0, -7.0, 2.0);
    world.apply_angular_impulse(body, impulse).unwrap();
    assert!(
        (turned(turn * tilt) * Vec3::from(world.angular_velocity(body).unwrap())).abs_diff_eq(impulse, 1e-4)
    );
}

#[test]
fn angular_velocity_is_in_world_space() {
    let mut world = World::new();
    let start = Quat::from_rotation_x(1.0);
    let spin = Vec3::new(1.0, 2.0, -0.5);
    let body = world.spawn(&Body::kinematic().rotation(start).angular_velocity(spin), &[]).unwrap();
    (0..60).for_each(|_| world.step(1.0 / 60.0).unwrap());
    assert!(
        Quat::from_array(world.rotation(body).unwrap())
            .abs_diff_eq(Quat::from_scaled_axis(spin) * start, 1e-4)
    );
}

#[test]
fn a_quaternion_is_normalised_unless_it_is_zero() {
    let mut world = World::new();
    let body = world.spawn(&Body::dynamic().rotation([3e30; 4]), &[]).unwrap();
    assert_eq!(world.rotation(body), Ok([0.5; 4]));
    assert!(world.set_rotation(body, [0.0; 4]).unwrap_err().to_string().contains("quaternion"));
}
