//! The rival engines, each built from the same scene and steered by the same script.

use std::{hint::black_box, time::Instant};

use throng_lab::{Contender, Frame};
use throng_scenes::Script;

use super::{
    N, boxnd,
    motion::Motion,
    rapier_triggers, rapier_world,
    rays::{self, Ray},
    scenes::SceneDef,
};
use crate::{finders::Rivals, job::SNAPSHOTS};

pub trait Engine {
    /// That of a body, by its place in the scene.
    fn motion(&self, body: usize) -> Motion;

    fn set_velocity(&mut self, body: usize, velocity: [f32; N]);

    /// Steps, reads the events, and returns the enters and exits, once a pair.
    fn step(&mut self) -> [u64; 2];

    /// How far the ray goes before its first hit.
    fn cast(&self, ray: &Ray) -> Option<f32>;
}

pub fn engines(scene: &SceneDef, threads: usize) -> [(&'static str, Box<dyn Engine>); 2] {
    [
        (boxnd::NAME, Box::new(boxnd::World::new(scene, threads))),
        ("Rapier", Box::new(rapier_world::World::new(scene, threads))),
    ]
}

pub fn stepping(scene: &SceneDef, threads: usize) -> Rivals {
    engines(scene, threads).map(|(name, engine)| (name, steered(engine, scene))).into()
}

/// For a scene of triggers alone. Its bodies fly straight, so further sub-steps would only cost an engine time.
pub fn sensing(scene: &SceneDef, threads: usize) -> Rivals {
    let mut scene = scene.clone();
    scene.description.substeps = 1;
    let mut rivals = stepping(&scene, threads);
    rivals.push((rapier_triggers::NAME, rapier_triggers::stepping(&scene, threads)));
    rivals
}

pub fn casting(scene: &SceneDef, threads: usize) -> Rivals {
    let contender = |engine: Box<dyn Engine>| -> Box<dyn Contender> {
        rays::casting(scene, engine, |engine| _ = engine.step(), |engine, ray| engine.cast(ray))
    };
    engines(scene, threads).map(|(name, engine)| (name, contender(engine))).into()
}

/// Dropping the oldest clone is left out of the time.
pub fn cloning(scene: &SceneDef) -> Box<dyn Contender> {
    let (mut world, count) = (rapier_world::World::new(scene, 1), scene.description.bodies.len() as u64);
    let mut ring: [_; SNAPSHOTS] = std::array::from_fn(|_| world.state());
    Box::new(move || {
        world.step();
        ring.rotate_left(1);
        let start = Instant::now();
        let (state, time) = (black_box(world.state()), start.elapsed());
        ring[0] = state;
        Frame { time, result: [count, 0] }
    })
}

/// The name of the rival that counts its memory, and the bytes that it holds after some steps.
pub fn bytes(scene: &SceneDef, steps: usize) -> (&'static str, usize) {
    let before: usize = boxnd::bytes();
    let mut world = boxnd::World::new(scene, 1);
    for _ in 0..steps {
        world.step();
    }
    (boxnd::NAME, boxnd::bytes() - before)
}

/// The script runs outside the timing, and touches only the bodies whose velocity it changes.
fn steered(mut engine: Box<dyn Engine>, scene: &SceneDef) -> Box<dyn Contender> {
    let (script, count, dt): (Script<N>, usize, f32) =
        (scene.script, scene.description.bodies.len(), scene.description.time_step);
    let mut totals: [u64; 2] = [0; 2];
    Box::new(move || {
        let (positions, before): (Vec<[f32; N]>, Vec<[f32; N]>) = (0..count)
            .map(|body| engine.motion(body))
            .map(|motion| (motion.position, motion.velocity))
            .unzip();
        let mut velocities: Vec<[f32; N]> = before.clone();
        script.steer(&positions, &mut velocities, dt);
        (0..count)
            .filter(|&body| velocities[body] != before[body])
            .for_each(|body| engine.set_velocity(body, velocities[body]));

        let start = Instant::now();
        let [enters, exits] = engine.step();
        totals = [totals[0] + enters, totals[1] + exits];
        Frame { time: start.elapsed(), result: totals }
    })
}
