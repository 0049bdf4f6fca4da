//! 2D scenes.

#[path = "each/mod.rs"]
mod each;
mod rigid;

use std::f32::consts::{PI, TAU};

use glam::Quat;
use rand::RngExt;
use rand_pcg::Pcg32;
use throng::d2 as engine;
pub use throng_files::scene::d2::{Attractor, Body, Collider, Description, Particle, Shape};
use throng_files::scene::d2::{Rotation, Spin, upright};

pub use self::each::SceneDef;
pub(crate) use self::{
    each::{
        Running, ball_pit, collisions, fountain, mixed_heap, pyramid, sparse_collisions, sparse_triggers,
        stirred_pit, triggers,
    },
    rigid::{bouncing, heap, mixed, tumbler},
};
use crate::{
    Falloff, Kind, Script, ShapeView,
    scatter::{self, blue_noise, turned},
    sight::widen,
    workload::SWIRL_RATE,
};

const N: usize = 2;

/// The pen of 1,000 triggers, in metres.
const PEN: [f32; N] = [8.8, 6.8];

/// The side of the square that each body of `collisions` has to itself: 200 fill 8.8 × 6.8 m.
const ROOM: f32 = 0.547;

fn quaternion(angle: Rotation) -> Quat {
    Quat::from_rotation_z(angle)
}

fn form(shape: &engine::Shape) -> ShapeView<'_> {
    match *shape {
        engine::Shape::Ball { radius } => ShapeView::Ball { radius },
        engine::Shape::Cuboid { half_extents } => ShapeView::Cuboid { half_extents: widen(half_extents) },
        engine::Shape::Capsule { a, b, radius } => ShapeView::Capsule { a: widen(a), b: widen(b), radius },
        engine::Shape::Segment { a, b } => ShapeView::Capsule { a: widen(a), b: widen(b), radius: 0.0 },
        engine::Shape::Polygon(ref polygon) => ShapeView::Polygon(polygon.vertices()),
        _ => unreachable!("a scene holds no other shape"),
    }
}

pub(crate) fn trigger_shapes(count: usize, seed: u64) -> SceneDef {
    let mut scene: SceneDef = triggers(count, seed);
    let rng: &mut Pcg32 = &mut scatter::rng(!seed);
    for body in &mut scene.description.bodies {
        let mut size = || -> f32 { rng.random_range(0.10..0.15) };
        let shapes: [Shape; 2] = [
            Shape::Cuboid { half_extents: [size(), 0.7 * size()] },
            Shape::Polygon {
                vertices: (0..3)
                    .map(|corner| turned([1.3 * size(), 0.0], corner as f32 * TAU / 3.0))
                    .collect(),
            },
        ];
        if let Some(shape) = shapes.into_iter().nth(rng.random_range(0..3)) {
            body.colliders[0].shape = shape;
            (body.rotation, body.angular_velocity) = (rng.random_range(-PI..PI), rng.random_range(-2.0..2.0));
        }
    }
    scene
}

pub(crate) fn swirl(count: usize, seed: u64) -> SceneDef {
    let circle =
        |point: [f32; 2]| Body::trigger(Kind::Kinematic, point, [0.0; 2], Shape::Ball { radius: 1.0 });
    SceneDef::new(
        blue_noise(count, &mut scatter::rng(seed)).into_iter().map(circle).collect(),
        Script::Swirl { rate: SWIRL_RATE },
    )
}

/// The planets are triggers, so that they pass through each other. Their disc grows with the count.
pub(crate) fn planets(count: usize, seed: u64) -> SceneDef {
    const STRENGTH: f32 = 400.0;
    const SUN_RADIUS: f32 = 3.0;
    const INNERMOST: f32 = 6.0;
    let rng: &mut Pcg32 = &mut scatter::rng(seed);
    let planet = |_| -> Body {
        let distance: f32 = (INNERMOST * INNERMOST + rng.random::<f32>() * count as f32).sqrt();
        let (angle, speed): (f32, f32) = (rng.random::<f32>() * TAU, (STRENGTH / distance).sqrt());
        let ball = Shape::Ball { radius: rng.random_range(0.15..0.35) };
        Body::trigger(Kind::Dynamic, turned([distance, 0.0], angle), turned([0.0, speed], angle), ball)
    };
    let mut sun: Body = Body::trigger(Kind::Static, [0.0; 2], [0.0; 2], Shape::Ball { radius: SUN_RADIUS });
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
