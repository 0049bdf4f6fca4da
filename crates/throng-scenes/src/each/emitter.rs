//! Pouring particles at a target.

use std::array;

use glam::Vec3;
use rand::RngExt;
use rand_pcg::Pcg32;
use throng::{Error, ParticleId};
use throng_exec::greater;

use super::{
    N, Scene,
    engine::{Particle, World},
    rigid::jittered,
};
use crate::{
    Bounds, Pouring, Script, Tap, scatter,
    sight::{narrow, widen},
};

pub struct Emitter {
    pub tap: Tap,
    /// Along the line to the target, in metres a second.
    speed: f32,
    /// The most that are out at once.
    count: usize,
    radii: [f32; 2],
    rng: Pcg32,
    poured: usize,
}

impl Emitter {
    /// The one that the scene's script runs, or for any other scene with particles, a closed one.
    pub fn of(scene: &Scene, stage: Bounds) -> Option<Self> {
        if let Script::Stir { pouring: Some(pouring), .. } = scene.script {
            let Pouring { nozzle, target, speed, count, each_step, radii, seed } = pouring;
            let tap = Tap { is_open: true, each_step, nozzle: widen(nozzle), target: widen(target) };
            return Some(Self { tap, speed, count, radii, rng: scatter::rng(seed), poured: 0 });
        }
        let (radius, count): (f32, usize) = (scene.particles.first()?.radius, scene.particles.len());
        let at = |x: f32, y: f32| -> Vec3 { stage.min + stage.size() * Vec3::new(x, y, 0.5) };
        let each_step: usize = count.div_ceil(600).max(6);
        Some(Self {
            tap: Tap { is_open: false, each_step, nozzle: at(0.3, 0.7), target: at(0.6, 0.6) },
            speed: greater((2.0 * widen(scene.gravity).length() * stage.size().y).sqrt(), 100.0 * radius),
            count: count + count.max(5000),
            radii: [radius; 2],
            rng: scatter::rng(0),
            poured: 0,
        })
    }

    /// Pours one step's worth. Once all are out, the oldest make way. The user data of each is its number, up to
    /// the most that are out at once.
    pub fn pour(&mut self, world: &mut World, particles: &mut Vec<ParticleId>, dt: f32) -> Result<(), Error> {
        let Self { tap, speed, count, radii: [least, most], .. } = *self;
        let (nozzle, way): ([f32; N], [f32; N]) = (narrow(tap.nozzle), narrow(tap.target - tap.nozzle));
        let seconds: f32 = greater(way.iter().map(|part| part * part).sum::<f32>().sqrt() / speed, dt);
        let velocity: [f32; N] =
            array::from_fn(|axis| way[axis] / seconds - 0.5 * world.gravity()[axis] * seconds);

        // They leave in layers across the stream, as many as clear the nozzle in a step.
        let pitch: f32 = 2.2 * most;
        let layers: usize = ((speed * dt / pitch) as usize).max(1);
        let across: f32 = tap.each_step.div_ceil(layers) as f32;
        let width = if N == 2 { across } else { across.sqrt().ceil() } as usize;
        let forward: Vec3 = widen(velocity).normalize_or(Vec3::X);
        let sideways: Vec3 = if N == 2 { Vec3::Z } else { forward.cross(Vec3::Y).normalize_or(Vec3::Z) };
        for index in 0..tap.each_step {
            let (lead, place): (f32, usize) = ((index % layers) as f32 / layers as f32 * dt, index / layers);
            let [up, aside] =
                [place % width, place / width].map(|cell| (cell as f32 - (width - 1) as f32 / 2.0) * pitch);
            let offset: Vec3 = sideways.cross(forward) * up + sideways * aside;
            let particle = Particle::new(least + (most - least) * self.rng.random::<f32>())
                .user_data((self.poured % count) as u64)
                .position(array::from_fn(|axis| nozzle[axis] + velocity[axis] * lead + offset[axis]))
                .velocity(jittered(&mut self.rng, velocity, 0.02 * speed));
            if particles.len() < count {
                particles.push(world.spawn_particle(&particle)?);
            } else {
                let oldest: &mut ParticleId = &mut particles[self.poured % count];
                world.despawn_particle(*oldest)?;
                *oldest = world.spawn_particle(&particle)?;
            }
            self.poured += 1;
        }
        Ok(())
    }
}
