//! The rival engines, each built from the same scene and steered by the same script.

mod box2d;
mod box3d;
mod rapier;

use std::time::Instant;

use throng_lab::{Contender, Frame};
use throng_scenes::{Scene, Script};

use crate::{
    finders::Rivals,
    job::{Job, Motion, Ray, casting},
};

pub trait Engine<const N: usize> {
    /// The position and velocity of a body, by its place in the scene.
    fn motion(&self, body: usize) -> ([f32; N], [f32; N]);

    fn set_velocity(&mut self, body: usize, velocity: [f32; N]);

    /// Steps, reads the events, and returns the enters and exits, once a pair.
    fn step(&mut self) -> [u64; 2];
}

/// A 2D engine.
pub trait Flat: Engine<2> {
    fn full_motion(&self, body: usize) -> Motion;

    /// How far the ray goes before its first hit.
    fn cast(&self, ray: &Ray) -> Option<f32>;
}

pub fn flat_rivals(job: &Job) -> [(&'static str, Box<dyn Flat>); 2] {
    let scene = job.flat_scene();
    [
        ("Box2D", Box::new(box2d::World::new(&scene, job.threads))),
        ("Rapier", Box::new(rapier::d2::World::new(&scene).on(job.threads))),
    ]
}

pub fn ray_rivals(job: &Job) -> Rivals {
    let scene = job.flat_scene();
    flat_rivals(job)
        .map(|(name, engine)| {
            (name, casting(&scene, engine, |engine| _ = engine.step(), |engine, ray| engine.cast(ray)))
        })
        .into()
}

pub fn box2d_bytes(job: &Job, steps: usize) -> usize {
    let before: usize = box2d::bytes();
    let mut world = box2d::World::new(&job.flat_scene(), 1);
    for _ in 0..steps {
        world.step();
    }
    box2d::bytes() - before
}

pub fn rivals(job: &Job) -> Rivals {
    match job.scene() {
        Scene::D2(scene) => {
            let (script, count, dt) = (scene.script, scene.bodies.len(), scene.time_step);
            vec![
                ("Box2D", stepping(box2d::World::new(&scene, job.threads), script, count, dt)),
                ("Rapier", stepping(rapier::d2::World::new(&scene).on(job.threads), script, count, dt)),
            ]
        }
        Scene::D3(scene) => {
            let (script, count, dt) = (scene.script, scene.bodies.len(), scene.time_step);
            vec![
                ("Box3D", stepping(box3d::World::new(&scene), script, count, dt)),
                ("Rapier", stepping(rapier::d3::World::new(&scene), script, count, dt)),
            ]
        }
    }
}

/// The script runs outside the timing, and touches only the bodies whose velocity it changes.
fn stepping<const N: usize>(
    mut engine: impl Engine<N> + 'static,
    script: Script<N>,
    count: usize,
    dt: f32,
) -> Box<dyn Contender> {
    let mut totals: [u64; 2] = [0; 2];
    Box::new(move || {
        let (positions, before): (Vec<[f32; N]>, Vec<[f32; N]>) =
            (0..count).map(|body| engine.motion(body)).unzip();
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
