//! Throng in the races that need its world itself.

use std::{
    array,
    io::{self, Write},
    time::Instant,
};

use anyhow::Result;
use throng::{BodyId, Threads};
use throng_lab::{Contender, Frame};
use throng_scenes::Simulation;

use super::{
    N,
    engine::{Hit, QueryFilter, Snapshot, World},
    motion::Motion,
    rays::{self, Ray},
    scenes::SceneDef,
};
use crate::{
    job::SNAPSHOTS,
    pile::{Balls, judged},
    worker::Reply,
};

pub fn casting(scene: &SceneDef, threads: Threads) -> Result<Box<dyn Contender>> {
    let (mut world, time_step): (World, f32) = (scene.build()?, scene.description.time_step);
    world.set_threads(threads);
    let cast = |world: &World, ray: &Ray| -> Option<f32> {
        let hit: Option<Hit> = world
            .cast_ray(ray.origin, ray.direction, Ray::LENGTH, QueryFilter::new())
            .expect("the ray is valid");
        hit.map(|hit| hit.distance)
    };
    Ok(rays::casting(scene, world, move |world| world.step(time_step).expect("few boxes overlap"), cast))
}

/// Times the save, or the restore. That undoes as many steps as the ring allows, and is then undone itself.
pub fn rolling_back(scene: &SceneDef, threads: Threads, times_restore: bool) -> Result<Box<dyn Contender>> {
    let (mut world, time_step): (World, f32) = (scene.build()?, scene.description.time_step);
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

pub fn pit(scene: &SceneDef, simulation: Box<dyn Simulation>) -> Box<dyn Contender> {
    let radius: f32 = scene.description.particles[0].radius;
    judged(
        simulation,
        |simulation, _| {
            simulation.steer().expect("a built-in script is valid");
            let start = Instant::now();
            simulation.step().expect("a pit has no pairs");
            start.elapsed()
        },
        move |simulation| {
            let mut balls: Balls<N> = Vec::new();
            simulation.for_each_particle(&mut |at, velocity| {
                balls.push([at, velocity].map(|all| array::from_fn(|axis| all[axis] / radius)))
            });
            balls
        },
    )
}

/// Takes as many steps as each line of input asks, and replies with every body's motion.
pub fn watch(scene: &SceneDef) -> Result<()> {
    let mut world: World = scene.build()?;
    for line in io::stdin().lines() {
        (0..line?.parse()?).try_for_each(|_: usize| world.step(scene.description.time_step))?;
        let motion = |body: BodyId| -> Result<Motion> {
            Ok(Motion {
                position: world.position(body)?,
                rotation: world.rotation(body)?,
                velocity: world.velocity(body)?,
                spin: world.angular_velocity(body)?,
            })
        };
        let motions: Vec<Motion> = world.bodies().map(motion).collect::<Result<_>>()?;
        let reply = Reply { motions: serde_json::to_value(motions)?, ..Reply::default() };
        writeln!(io::stdout(), "{}", serde_json::to_string(&reply)?)?;
    }
    Ok(())
}
