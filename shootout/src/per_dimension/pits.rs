//! The other contenders in a ball pit: the rigid-body engines, and our own baseline, which uses the textbook
//! method.

use std::time::{Duration, Instant};

use throng_lab::Contender;
use throng_scenes::{Kind, Script};

use super::{
    N,
    rivals::{Engine, engines},
    scenes::{Body, Collider, Particle, SceneDef, Shape},
};
use crate::{
    finders::Rivals,
    pit_quality::{Balls, pit_contender},
    textbook::{Attractor, Textbook},
};

/// The radius of a ball in the rigid-body engines, in metres. Their tolerances are made for about this size.
const RIGID_RADIUS: f32 = 0.5;

pub fn rivals(scene: &SceneDef) -> Rivals {
    let count = scene.description.particles.len();
    engines(&as_bodies(scene), 1).map(|(name, engine)| (name, rigid_body_pit(engine, count))).into()
}

/// Returns the speed `√(2 g h)` of a ball that has fallen from the lid to the floor, in radii a second.
pub fn fall_speed(scene: &SceneDef) -> f64 {
    let height = 2.0 * inner_half_extents(scene)[1];
    f64::from(
        (2.0 * scene.description.gravity[1].abs() * height).sqrt() / scene.description.particles[0].radius,
    )
}

fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

pub fn textbook(scene: &SceneDef) -> Box<dyn Contender> {
    let radius = scene.description.particles[0].radius;
    let dt = scene.description.time_step;
    let substeps = scene.description.particle_substeps.expect("a pit fixes its sub-steps");
    let script = scene.script;
    let attractor = scene.description.attractors.first().cloned();
    let positions: Vec<[f32; N]> =
        scene.description.particles.iter().map(|particle| particle.position).collect();
    let step = move |pit: &mut Textbook<N>, steps: usize| {
        let moved_attractor = match (script, &attractor) {
            (Script::Stir { orbit, .. }, Some(attractor)) => Some(Attractor {
                position: orbit.at(steps as f32 * dt),
                strength: attractor.strength,
                radius: attractor.radius,
            }),
            _ => None,
        };
        timed(|| pit.step(dt, substeps, moved_attractor))
    };
    let balls = move |pit: &Textbook<N>| -> Balls<N> {
        let states = pit.positions().iter().zip(pit.velocities(dt / substeps as f32));
        states
            .map(|(&position, velocity)| {
                [position, velocity].map(|vector| vector.map(|component| component / radius))
            })
            .collect()
    };
    pit_contender(
        Textbook::new(positions, radius, inner_half_extents(scene), scene.description.gravity),
        step,
        balls,
    )
}

/// Returns the half extents of the space within the walls.
fn inner_half_extents(scene: &SceneDef) -> [f32; N] {
    std::array::from_fn(|axis| {
        let wall = scene.description.bodies[0]
            .colliders
            .iter()
            .find(|wall| wall.offset[axis] > 0.0)
            .expect("it is closed");
        let Shape::Cuboid { half_extents } = wall.shape else { panic!("a wall is a cuboid") };
        wall.offset[axis] - half_extents[axis]
    })
}

/// Makes a contender of an engine whose bodies 1 to `count` are the balls.
fn rigid_body_pit(engine: Box<dyn Engine>, count: usize) -> Box<dyn Contender> {
    pit_contender(
        engine,
        |engine, _| timed(|| _ = engine.step()),
        move |engine| {
            let motions = (1..=count).map(|body| engine.motion(body));
            motions
                .map(|motion| {
                    [motion.position, motion.velocity]
                        .map(|vector| vector.map(|component| component / RIGID_RADIUS))
                })
                .collect()
        },
    )
}

/// Returns the same pit with a frictionless body in place of each particle. The walls stay the first body.
/// Lengths and gravity are scaled by one factor, so the motion is the same.
fn as_bodies(pit: &SceneDef) -> SceneDef {
    let factor = RIGID_RADIUS / pit.description.particles[0].radius;
    let mut scene = pit.clone();
    let scaled = |vector: [f32; N]| vector.map(|component| component * factor);
    for wall in &mut scene.description.bodies[0].colliders {
        let Shape::Cuboid { half_extents } = wall.shape else { panic!("a wall is a cuboid") };
        wall.shape = Shape::Cuboid { half_extents: scaled(half_extents) };
        wall.offset = scaled(wall.offset);
    }
    let ball = Collider { friction: 0.0, ..Collider::new(Shape::Ball { radius: RIGID_RADIUS }) };
    let body = |particle: Particle| Body::new(Kind::Dynamic, scaled(particle.position), vec![ball.clone()]);
    scene.description.bodies.extend(scene.description.particles.drain(..).map(body));
    scene.description.gravity = scaled(pit.description.gravity);
    scene
}
