//! Throng's side of the tasks whose code depends on the dimension.

use std::{
    array,
    hint::black_box,
    io::{self, Write},
    time::Instant,
};

use anyhow::Result;
use throng::{BodyId, Threads};
use throng_lab::{Contender, Frame};
use throng_scenes::Simulation;

use super::{
    N,
    engine::{self, QueryFilter, Snapshot, World},
    motion::Motion,
    rays::{self, Ray},
    scenes::SceneDef,
};
use crate::{
    job::SNAPSHOTS,
    pit_quality::{Balls, pit_contender},
    worker::Reply,
};

/// Makes a contender that times Throng's ray casts.
pub fn casting(scene: &SceneDef, threads: Threads) -> Result<Box<dyn Contender>> {
    let mut world = scene.build()?;
    let time_step = scene.description.time_step;
    world.set_threads(threads);
    let (mut own_rays, mut hits) = (Vec::new(), Vec::new());
    let cast = move |world: &World, rays: &[Ray]| {
        own_rays.clear();
        own_rays.extend(rays.iter().map(|ray| engine::Ray::new(ray.origin, ray.direction, Ray::LENGTH)));
        world.cast_rays(&own_rays, QueryFilter::new(), &mut hits).expect("the rays are valid");
        rays::tally(hits.iter().flatten().map(|hit| hit.distance))
    };
    Ok(rays::casting_all(scene, world, move |world| world.step(time_step).expect("few boxes overlap"), cast))
}

/// Makes a contender that times whole steps of characters, which are all bodies but the last. A frame's
/// result is that of [`progress`].
pub fn walking(scene: &SceneDef, threads: Threads) -> Result<Box<dyn Contender>> {
    let mut world = scene.build()?;
    let (scene, bodies): (_, Vec<BodyId>) = (scene.clone(), world.bodies().collect());
    world.set_threads(threads);
    Ok(Box::new(move || {
        let start = Instant::now();
        world.step(scene.description.time_step).expect("few boxes overlap");
        black_box(world.collision_enters().count() + world.collision_exits().count());
        let time = start.elapsed();
        let place = |&body: &BodyId| Some((world.position(body).ok()?, world.ground(body).ok()?.is_some()));
        Frame { time, result: progress(&scene, bodies.iter().filter_map(place)) }
    }))
}

/// How many characters stand on the ground, and the sum of how far each has come along its walk, in
/// millimetres.
pub fn progress(scene: &SceneDef, places: impl Iterator<Item = ([f32; N], bool)>) -> [u64; 2] {
    let (mut standing, mut distance) = (0, 0.0);
    for (body, (position, stands)) in scene.description.bodies.iter().zip(places) {
        let along_walk =
            |vector: [f32; N]| -> f32 { (0..N).map(|axis| vector[axis] * body.walk[axis]).sum() };
        standing += u64::from(stands);
        distance +=
            f64::from((along_walk(position) - along_walk(body.position)) / along_walk(body.walk).sqrt());
    }
    [standing, (1000.0 * distance) as u64]
}

/// Makes a contender that steps a world and times writing it as bytes or, with `times_reading`, making a
/// world of those. A frame's result is their number.
pub fn serialising(scene: &SceneDef, threads: Threads, times_reading: bool) -> Result<Box<dyn Contender>> {
    let (mut world, time_step) = (scene.build()?, scene.description.time_step);
    world.set_threads(threads);
    Ok(Box::new(move || {
        world.step(time_step).expect("few boxes overlap");
        let read = |bytes: &[u8]| super::engine::World::from_bytes(bytes).expect("it was just written");
        time_bytes(|| world.to_bytes(), times_reading.then_some(read))
    }))
}

/// Times `write` or, if there is one, `read` on its result. Dropping what they return is not timed.
pub fn time_bytes<T>(write: impl FnOnce() -> Vec<u8>, read: Option<impl FnOnce(&[u8]) -> T>) -> Frame {
    let mut start = Instant::now();
    let bytes = write();
    let _world = black_box(read.map(|read| {
        start = Instant::now();
        read(&bytes)
    }));
    Frame { time: start.elapsed(), result: [bytes.len() as u64, 0] }
}

/// Makes a contender that steps a world and saves it into a ring of snapshots. It times the save or, with
/// `times_restore`, a restore of the oldest snapshot. That restore is then undone, so that the world goes on.
pub fn rolling_back(scene: &SceneDef, threads: Threads, times_restore: bool) -> Result<Box<dyn Contender>> {
    let mut world = scene.build()?;
    let time_step = scene.description.time_step;
    world.set_threads(threads);
    let mut ring: [Snapshot; SNAPSHOTS] = Default::default();
    ring.iter_mut().for_each(|snapshot| world.save(snapshot));
    Ok(Box::new(move || {
        world.step(time_step).expect("few boxes overlap");
        ring.rotate_left(1);
        let [oldest, .., newest] = &mut ring;
        let start = Instant::now();
        world.save(newest);
        let mut time = start.elapsed();
        if times_restore {
            let start = Instant::now();
            world.restore(oldest).expect("the ring is full");
            time = start.elapsed();
            world.restore(newest).expect("the ring is full");
        }
        Frame { time, result: [world.body_count() as u64, 0] }
    }))
}

/// Makes a contender that times the steps of a pit of Throng's particles.
pub fn pit(scene: &SceneDef, simulation: Box<dyn Simulation>) -> Box<dyn Contender> {
    let radius = scene.description.particles[0].radius;
    pit_contender(
        simulation,
        |simulation, _| {
            simulation.steer().expect("a built-in script is valid");
            let start = Instant::now();
            simulation.step().expect("a pit has no pairs");
            start.elapsed()
        },
        move |simulation| {
            let mut balls: Balls<N> = Vec::new();
            simulation.for_each_particle(&mut |position, velocity| {
                balls.push([position, velocity].map(|vector| array::from_fn(|axis| vector[axis] / radius)))
            });
            balls
        },
    )
}

/// Serves `Task::Watch`: takes as many steps as each line of input asks for, and replies with every body's
/// motion.
pub fn watch(scene: &SceneDef) -> Result<()> {
    let mut world = scene.build()?;
    for line in io::stdin().lines() {
        (0..line?.parse()?).try_for_each(|_: usize| world.step(scene.description.time_step))?;
        let reply = Reply { motions: serde_json::to_value(motions(&world)?)?, ..Reply::default() };
        writeln!(io::stdout(), "{}", serde_json::to_string(&reply)?)?;
    }
    Ok(())
}

/// Returns the motion of every body, in the scene's order.
pub fn motions(world: &World) -> Result<Vec<Motion>> {
    let motion = |body: BodyId| -> Result<Motion> {
        Ok(Motion {
            position: world.position(body)?,
            rotation: world.rotation(body)?,
            velocity: world.velocity(body)?,
            spin: world.angular_velocity(body)?,
        })
    };
    world.bodies().map(motion).collect()
}
