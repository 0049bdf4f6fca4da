//! The other contenders in a ball pit: the rigid-body engines, and the textbook method as our own baseline.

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
    pile::{Balls, judged},
    textbook::{Magnet, Textbook},
};

/// The radius that the rigid-body engines are given, in metres. Their tolerances are made for about this size.
const RIGID_RADIUS: f32 = 0.5;

pub fn rivals(scene: &SceneDef) -> Rivals {
    let count = scene.description.particles.len();
    engines(&as_bodies(scene), 1).map(|(name, engine)| (name, rigid(engine, count))).into()
}

/// The speed of a ball that has fallen from the lid to the floor, in radii a second.
pub fn fall_speed(scene: &SceneDef) -> f64 {
    let height = 2.0 * reach(scene)[1];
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
    let (radius, dt, substeps): (f32, f32, u32) = (
        scene.description.particles[0].radius,
        scene.description.time_step,
        scene.description.particle_substeps,
    );
    let (script, attractor) = (scene.script, scene.description.attractors.first().cloned());
    let positions: Vec<[f32; N]> =
        scene.description.particles.iter().map(|particle| particle.position).collect();
    let step = move |pit: &mut Textbook<N>, steps: usize| -> Duration {
        let magnet: Option<Magnet<N>> = match (script, &attractor) {
            (Script::Stir { orbit, .. }, Some(keys)) => Some(Magnet {
                position: orbit.at(steps as f32 * dt),
                strength: keys.strength,
                radius: keys.radius,
            }),
            _ => None,
        };
        timed(|| pit.step(dt, substeps, magnet))
    };
    let balls = move |pit: &Textbook<N>| -> Balls<N> {
        let both = pit.positions().iter().zip(pit.velocities(dt / substeps as f32));
        both.map(|(&position, velocity)| [position, velocity].map(|vector| vector.map(|part| part / radius)))
            .collect()
    };
    judged(Textbook::new(positions, radius, reach(scene), scene.description.gravity), step, balls)
}

/// Half the size of the space within the walls.
fn reach(scene: &SceneDef) -> [f32; N] {
    std::array::from_fn(|axis| {
        let wall: &Collider = scene.description.bodies[0]
            .colliders
            .iter()
            .find(|wall| wall.offset[axis] > 0.0)
            .expect("it is closed");
        let Shape::Cuboid { half_extents } = wall.shape else { panic!("a wall is a cuboid") };
        wall.offset[axis] - half_extents[axis]
    })
}

fn rigid(engine: Box<dyn Engine>, count: usize) -> Box<dyn Contender> {
    judged(
        engine,
        |engine, _| timed(|| _ = engine.step()),
        move |engine| {
            let motions = (1..=count).map(|body| engine.motion(body));
            motions
                .map(|motion| {
                    [motion.position, motion.velocity].map(|all| all.map(|part| part / RIGID_RADIUS))
                })
                .collect()
        },
    )
}

/// The same pit with a frictionless body for each particle, after the walls. Lengths and gravity are scaled alike, so
/// the motion is the same.
fn as_bodies(pit: &SceneDef) -> SceneDef {
    let (factor, mut scene): (f32, SceneDef) =
        (RIGID_RADIUS / pit.description.particles[0].radius, pit.clone());
    let scaled = |vector: [f32; N]| -> [f32; N] { vector.map(|part| part * factor) };
    for wall in &mut scene.description.bodies[0].colliders {
        let Shape::Cuboid { half_extents } = wall.shape else { panic!("a wall is a cuboid") };
        (wall.shape, wall.offset) =
            (Shape::Cuboid { half_extents: scaled(half_extents) }, scaled(wall.offset));
    }
    let ball = Collider { friction: 0.0, ..Collider::new(Shape::Ball { radius: RIGID_RADIUS }) };
    let body = |particle: Particle| Body::new(Kind::Dynamic, scaled(particle.position), vec![ball.clone()]);
    scene.description.bodies.extend(scene.description.particles.drain(..).map(body));
    scene.description.gravity = scaled(pit.description.gravity);
    scene
}
