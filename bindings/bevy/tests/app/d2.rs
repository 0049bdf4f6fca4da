//! What the shared tests need of 2D, and the tests that are particular to it.

use bevy::{mesh::Mesh2d as MeshOf, prelude::*};
use bevy_throng::d2::*;

#[path = "both/mod.rs"]
#[allow(clippy::useless_conversion, reason = "3D converts its rotations and spins")]
mod both;

use both::Game;

const N: usize = 2;
const NO_TURN: f32 = 0.0;
type Vector = Vec2;
type Direction = Dir2;

fn flat(point: Vec3) -> Vec2 {
    point.truncate()
}

fn about_z(angle: f32) -> f32 {
    angle
}

fn turn(angles: Vec3) -> Quat {
    Quat::from_rotation_z(angles.z)
}

fn for_engine(rotation: Quat) -> f32 {
    (2.0 * libm::atan2(rotation.z.into(), rotation.w.into())) as f32
}

fn ball(radius: f32) -> Collider {
    Collider::circle(radius)
}

fn block(width: f32, height: f32) -> Collider {
    Collider::rectangle(width, height)
}

fn level() -> Collider {
    Collider::polyline([Vec2::new(-1.0, 0.0), Vec2::new(1.0, 0.0)])
}

fn block_mesh() -> Mesh {
    Rectangle::new(1.0, 1.0).into()
}

#[test]
fn a_body_keeps_its_depth_and_its_flip() {
    let mut game = Game::new();
    let flipped =
        Transform::from_xyz(0.0, 0.0, 7.0).with_rotation(Quat::from_rotation_y(std::f32::consts::PI));
    let body = game.spawn((RigidBody::Dynamic, Mass(1.0), AngularVelocity(1.0), flipped));
    let hand = game.spawn((ball(0.1), Sensor, Transform::from_xyz(2.0, 0.0, 0.0), ChildOf(body)));
    game.steps(30);
    let transform = game.get::<Transform>(body);
    assert_eq!(transform.translation.z, 7.0);
    assert!(transform.rotation.angle_between(Quat::from_rotation_z(0.5) * flipped.rotation) < 2e-3);
    assert_eq!(game.at(game.global(hand).translation()), [hand]);
}

#[test]
fn sorting_by_depth_wakes_nothing() {
    let mut game = Game::new();
    game.floor();
    let body = game.spawn((RigidBody::Dynamic, block(1.0, 1.0), Transform::from_xyz(0.0, 0.5, 0.0)));
    for step in 0..60 {
        game.edit::<Transform>(body).translation.z = step as f32;
        game.steps(1);
    }
    assert!(game.physics().is_sleeping(game.body(body)).unwrap());
}

#[test]
fn a_scale_of_zero_along_z_does_no_harm() {
    let mut game = Game::new();
    let root = game.spawn(Transform::from_scale(Vec2::splat(2.0).extend(0.0)));
    let body = game.spawn((RigidBody::Dynamic, ChildOf(root)));
    game.steps(60);
    assert!((game.position(body).y + 4.905).abs() < 0.03);
}

#[test]
fn a_ring_has_two_outlines() {
    let outlines = Collider::outlines_from_mesh(&Annulus::new(1.0, 2.0).into()).unwrap();
    let mut radii: Vec<f32> = (outlines.iter())
        .map(|outline| match outline {
            Collider::Polyline { vertices, closed: true } if vertices.len() == 32 => {
                vertices[0].length().round()
            }
            other => panic!("{other:?}"),
        })
        .collect();
    radii.sort_by(f32::total_cmp);
    assert_eq!(radii, [1.0, 2.0]);
}

#[test]
fn a_hull_of_many_points_keeps_its_area() {
    let mut game = Game::new();
    let disc = Collider::convex_hull_from_mesh(&Circle::new(1.0).mesh().resolution(5000).into()).unwrap();
    let body = game.spawn((RigidBody::Dynamic, disc));
    game.steps(1);
    assert!((game.physics().mass(game.body(body)).unwrap() / std::f32::consts::PI - 1.0).abs() < 0.005);
}

#[test]
fn a_mirrored_tile_map_is_mirrored() {
    let mut game = Game::new();
    let tiles = Collider::voxels(Vec2::ONE, [IVec2::new(2, 0)]);
    let map = game.spawn((tiles, Transform::from_scale(Vec3::new(-2.0, 1.0, 1.0))));
    game.steps(0);
    assert_eq!(
        [-6.1, -5.9, -4.1, -3.9].map(|x| game.at(Vec3::new(x, 0.5, 0.0)) == [map]),
        [false, true, true, false]
    );
}
