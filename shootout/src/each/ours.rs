//! Throng in the races that need its world itself.

use std::io::{self, Write};

use anyhow::Result;
use throng::{BodyId, Threads};
use throng_lab::Contender;

use super::{
    engine::{Hit, QueryFilter, World},
    motion::Motion,
    rays::{self, Ray},
    scenes::Scene,
};
use crate::worker::Reply;

pub fn casting(scene: &Scene, threads: Threads) -> Result<Box<dyn Contender>> {
    let (mut world, time_step): (World, f32) = (scene.build()?, scene.time_step);
    world.set_threads(threads);
    let cast = |world: &World, ray: &Ray| -> Option<f32> {
        let hit: Option<Hit> = world
            .cast_ray(ray.origin, ray.direction, Ray::LENGTH, QueryFilter::new())
            .expect("the ray is valid");
        hit.map(|hit| hit.distance)
    };
    Ok(rays::casting(scene, world, move |world| world.step(time_step).expect("few boxes overlap"), cast))
}

/// Takes as many steps as each line of input asks, and replies with every body's motion.
pub fn watch(scene: &Scene) -> Result<()> {
    let mut world: World = scene.build()?;
    for line in io::stdin().lines() {
        (0..line?.parse()?).try_for_each(|_: usize| world.step(scene.time_step))?;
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
