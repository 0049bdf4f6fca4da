//! The rival engines, each built from the same scene and steered by the same script.

use std::{hint::black_box, time::Instant};

use throng_lab::{Contender, Frame};

use super::{
    N, boxnd,
    motion::Motion,
    rapier_triggers, rapier_world,
    rays::{self, Ray},
    scenes::SceneDef,
};
use crate::{finders::Rivals, job::SNAPSHOTS};

pub trait Engine {
    /// Returns the motion of the body at this index in the scene.
    fn motion(&self, body: usize) -> Motion;

    /// Returns the motions of the first `count` bodies.
    fn motions(&self, count: usize) -> Vec<Motion> {
        (0..count).map(|body| self.motion(body)).collect()
    }

    fn set_velocity(&mut self, body: usize, velocity: [f32; N]);

    /// Steps, reads the events, and returns the numbers of enters and exits. A pair counts once.
    fn step(&mut self) -> [u64; 2];

    /// Returns the distance to the ray's first hit.
    fn cast(&self, ray: &Ray) -> Option<f32>;
}

/// How a rival's settings differ from those of the races.
#[derive(Clone, Copy)]
pub struct Tuning {
    /// The frequency of its contacts, as a multiple of the default.
    pub stiffness: f32,
    /// Lifts the limit on spin and the threshold on bounces, and gives Rapier its gyroscopic term.
    pub is_unrestricted: bool,
    /// Gives Rapier its soft continuous collision, and several sub-steps of the usual kind.
    pub looks_ahead: bool,
}

impl Default for Tuning {
    fn default() -> Self {
        Self { stiffness: 1.0, is_unrestricted: false, looks_ahead: false }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Rival {
    /// Box2D or Box3D.
    BoxNd,
    Rapier,
}

impl Rival {
    pub const ALL: [Self; 2] = [Self::BoxNd, Self::Rapier];

    pub fn name(self) -> &'static str {
        match self {
            Self::BoxNd => boxnd::NAME,
            Self::Rapier => "Rapier",
        }
    }

    pub fn start(self, scene: &SceneDef, threads: usize, tuning: Tuning) -> Box<dyn Engine> {
        match self {
            Self::BoxNd => Box::new(boxnd::World::new(scene, threads, tuning)),
            Self::Rapier => Box::new(rapier_world::World::new(scene, threads, tuning)),
        }
    }
}

pub fn engines(scene: &SceneDef, threads: usize) -> [(&'static str, Box<dyn Engine>); 2] {
    Rival::ALL.map(|rival| (rival.name(), rival.start(scene, threads, Tuning::default())))
}

pub fn stepping(scene: &SceneDef, threads: usize) -> Rivals {
    engines(scene, threads).map(|(name, engine)| (name, scripted_contender(engine, scene))).into()
}

/// Returns the contenders for a scene that has only triggers. Its bodies move in straight lines, so the
/// engines get one sub-step: more would only cost them time.
pub fn trigger_contenders(scene: &SceneDef, threads: usize) -> Rivals {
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

/// Makes a contender that times a clone of Rapier's state. Dropping the oldest clone is not timed.
pub fn cloning(scene: &SceneDef) -> Box<dyn Contender> {
    let mut world = rapier_world::World::new(scene, 1, Tuning::default());
    let count = scene.description.bodies.len() as u64;
    let mut ring: [_; SNAPSHOTS] = std::array::from_fn(|_| world.clone_state());
    Box::new(move || {
        world.step();
        ring.rotate_left(1);
        let start = Instant::now();
        let state = black_box(world.clone_state());
        let time = start.elapsed();
        ring[0] = state;
        Frame { time, result: [count, 0] }
    })
}

/// Returns the name of the rival that counts its memory, and the bytes that it holds after `steps` steps.
pub fn bytes(scene: &SceneDef, steps: usize) -> (&'static str, usize) {
    let before = boxnd::bytes();
    let mut world = boxnd::World::new(scene, 1, Tuning::default());
    for _ in 0..steps {
        world.step();
    }
    (boxnd::NAME, boxnd::bytes() - before)
}

/// Makes a contender that times an engine's steps. The scene's script is not timed, and sets only the
/// velocities that it changes.
pub(super) fn scripted_contender(mut engine: Box<dyn Engine>, scene: &SceneDef) -> Box<dyn Contender> {
    let script = scene.script;
    let count = scene.description.bodies.len();
    let dt = scene.description.time_step;
    let mut totals: [u64; 2] = [0; 2];
    Box::new(move || {
        let (positions, before): (Vec<[f32; N]>, Vec<[f32; N]>) = (0..count)
            .map(|body| engine.motion(body))
            .map(|motion| (motion.position, motion.velocity))
            .unzip();
        let mut velocities = before.clone();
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
