//! The 2D scenes. Those that also exist in 3D are in `per_dimension/`.

mod benchmarks;
#[path = "per_dimension/mod.rs"]
mod per_dimension;
mod rigid;
mod walkers;

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3};
use rand::RngExt;
use throng::d2 as engine;
pub use throng_files::scene::d2::{Attractor, Body, Collider, Description, Joint, Lock, Particle, Shape};
use throng_files::scene::d2::{Rotation, Spin, upright};

pub use self::per_dimension::{SceneDef, joint_grid, ragdolls};
pub(crate) use self::{
    benchmarks::{compounds, junkyard, many_pyramids, spinner, washer},
    per_dimension::{
        RunningScene, ball_pit, car, cave, collisions, dam_break, fountain, mixed_heap, platformer, pyramid,
        rope_bridge, sparse_collisions, sparse_triggers, stirred_pit, tabletop, triggers, water_wheel,
        wrecking_ball,
    },
    rigid::{bouncing, heap, mixed, tumbler},
    walkers::walkers,
};
use crate::{
    Falloff, Kind, Script, ShapeView,
    sampling::{self, blue_noise, rotated},
    vector::to_vec3,
    workload::SWIRL_RATE,
};

const N: usize = 2;

/// The size of the pen for 1,000 triggers, in metres.
const PEN_SIZE: [f32; N] = [8.8, 6.8];

/// The lattice spacing of the `collisions` scene, in metres. 200 bodies fill 8.8 × 6.8 m.
const COLLISIONS_SPACING: f32 = 0.547;

fn quaternion(angle: Rotation) -> Quat {
    Quat::from_rotation_z(angle)
}

/// A turn about the vertical, which a side view does not show.
fn heading(_angle: f32) -> Rotation {
    upright()
}

/// A turn about z, in radians.
fn tilt(angle: f32) -> Rotation {
    angle
}

/// The part of an angular velocity that turns things within the plane.
fn spin(angular_velocity: Vec3) -> Spin {
    angular_velocity.z
}

fn spin_vector(spin: Spin) -> Vec3 {
    Vec3::Z * spin
}

/// A side view of the table shows neither coins nor a twenty-sided die.
fn trinkets() -> Vec<(Vec3, Shape)> {
    Vec::new()
}

fn shape_view(shape: &engine::Shape) -> ShapeView<'_> {
    match *shape {
        engine::Shape::Ball { radius } => ShapeView::Ball { radius },
        engine::Shape::Cuboid { half_extents } => ShapeView::Cuboid { half_extents: to_vec3(half_extents) },
        engine::Shape::Capsule { a, b, radius } => {
            ShapeView::Capsule { a: to_vec3(a), b: to_vec3(b), radius }
        }
        engine::Shape::Segment { a, b } => ShapeView::Capsule { a: to_vec3(a), b: to_vec3(b), radius: 0.0 },
        engine::Shape::Polygon(ref polygon) => ShapeView::Polygon(polygon.vertices()),
        _ => ShapeView::Parts(shape),
    }
}

/// The `triggers` scene, with about two thirds of its circles replaced by spinning rectangles and triangles.
pub(crate) fn trigger_shapes(count: usize, seed: u64) -> SceneDef {
    let mut scene = triggers(count, seed);
    let rng = &mut sampling::rng(!seed);
    for body in &mut scene.description.bodies {
        let mut size = || -> f32 { rng.random_range(0.10..0.15) };
        let shapes = [
            Shape::Cuboid { half_extents: [size(), 0.7 * size()] },
            Shape::Polygon {
                vertices: (0..3)
                    .map(|corner| rotated([1.3 * size(), 0.0], corner as f32 * TAU / 3.0))
                    .collect(),
            },
        ];
        // The third choice keeps the circle.
        if let Some(shape) = shapes.into_iter().nth(rng.random_range(0..3)) {
            body.colliders[0].shape = shape;
            body.rotation = rng.random_range(-PI..PI);
            body.angular_velocity = rng.random_range(-2.0..2.0);
        }
    }
    scene
}

/// Evenly spaced trigger circles of radius 1, which the script turns about the origin.
pub(crate) fn swirl(count: usize, seed: u64) -> SceneDef {
    let circle = |point| Body::trigger(Kind::Kinematic, point, [0.0; 2], Shape::Ball { radius: 1.0 });
    SceneDef::new(
        blue_noise(count, &mut sampling::rng(seed)).into_iter().map(circle).collect(),
        Script::Swirl { rate: SWIRL_RATE },
    )
}

/// Planets in circular orbits round a sun. They are triggers, so that they pass through each other. The area
/// of their disc grows with the count.
pub(crate) fn planets(count: usize, seed: u64) -> SceneDef {
    const STRENGTH: f32 = 400.0;
    const SUN_RADIUS: f32 = 3.0;
    const INNERMOST: f32 = 6.0;
    let rng = &mut sampling::rng(seed);
    let planet = |_| {
        let distance = (INNERMOST * INNERMOST + rng.random::<f32>() * count as f32).sqrt();
        let angle = rng.random::<f32>() * TAU;
        let speed = (STRENGTH / distance).sqrt();
        let ball = Shape::Ball { radius: rng.random_range(0.15..0.35) };
        Body::trigger(Kind::Dynamic, rotated([distance, 0.0], angle), rotated([0.0, speed], angle), ball)
    };
    let mut sun = Body::trigger(Kind::Static, [0.0; 2], [0.0; 2], Shape::Ball { radius: SUN_RADIUS });
    sun.colliders[0].trigger = false;
    let mut scene = SceneDef::new((0..count).map(planet).chain([sun]).collect(), Script::None);
    scene.description.attractors.push(Attractor {
        falloff: Falloff::InverseSquare,
        position: [0.0; 2],
        strength: STRENGTH,
        radius: SUN_RADIUS,
    });
    scene
}
