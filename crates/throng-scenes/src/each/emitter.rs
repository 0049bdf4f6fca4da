//! Pouring particles at a target.

use std::array;

use glam::Vec3;
use rand::RngExt;
use rand_pcg::Pcg32;
use throng::{Error, ParticleId};
use throng_exec::{greater, lesser};

use super::{
    N, SceneDef,
    engine::{Particle, World},
    rigid::jittered,
};
use crate::{
    Bounds, EmitterControls, ParticleStream, Script, scatter,
    sight::{narrow, widen},
};

/// In radii, how far apart they leave the nozzle.
const PITCH: f32 = 2.2;

/// At the highest rate, a particle lasts this many steps.
const SHORTEST_LIFE: usize = 120;

pub struct Emitter {
    pub tap: EmitterControls,
    stream: ParticleStream<N>,
    /// Their mass, layers and mask.
    kind: super::Particle,
    rng: Pcg32,
    /// With those that the scene began with.
    poured: usize,
}

impl Emitter {
    /// The one that the scene's script runs, or for any other scene with particles, a closed one.
    pub fn of(scene: &SceneDef, stage: Bounds) -> Option<Self> {
        let (stream, is_on): (ParticleStream<N>, bool) = match scene.script {
            Script::Stir { stream: Some(stream), .. } => (stream, true),
            _ => (Self::improvise(scene, stage)?, false),
        };
        let ParticleStream { nozzle, target, count, per_step, radii, seed, .. } = stream;
        let room: f32 = narrow::<N>(stage.size()).into_iter().fold(f32::MAX, lesser);
        let abreast: usize = ((0.35 * room / (PITCH * radii[1])) as usize).clamp(1, 1000);
        let fitting: usize =
            abreast.pow(N as u32 - 1).saturating_mul(layers(&stream, scene.description.time_step));
        let max_per_step: usize = fitting.min(count / SHORTEST_LIFE).max(per_step);
        Some(Self {
            tap: EmitterControls {
                is_on,
                per_step,
                max_per_step,
                nozzle: widen(nozzle),
                target: widen(target),
            },
            kind: scene
                .description
                .particles
                .first()
                .cloned()
                .unwrap_or(super::Particle::new(nozzle, radii[1])),
            rng: scatter::rng(seed),
            poured: scene.description.particles.len(),
            stream,
        })
    }

    /// More of the scene's first particle, from high on its stage.
    fn improvise(scene: &SceneDef, stage: Bounds) -> Option<ParticleStream<N>> {
        let (radius, count): (f32, usize) =
            (scene.description.particles.first()?.radius, scene.description.particles.len());
        let at = |x: f32, y: f32| -> [f32; N] { narrow(stage.min + stage.size() * Vec3::new(x, y, 0.5)) };
        Some(ParticleStream {
            nozzle: at(0.3, 0.7),
            target: at(0.6, 0.6),
            speed: greater(
                (2.0 * widen(scene.description.gravity).length() * stage.size().y).sqrt(),
                100.0 * radius,
            ),
            count: count + count.max(5000),
            per_step: count.div_ceil(600).max(6),
            radii: [radius; 2],
            seed: 0,
        })
    }

    /// Pours one step's worth. Once all are out, the oldest make way. The user data of each is its number, up to
    /// the most that are out at once.
    pub fn pour(&mut self, world: &mut World, particles: &mut Vec<ParticleId>, dt: f32) -> Result<(), Error> {
        let (tap, ParticleStream { speed, count, radii: [least, most], .. }) = (self.tap, self.stream);
        let (nozzle, way): ([f32; N], [f32; N]) = (narrow(tap.nozzle), narrow(tap.target - tap.nozzle));
        let seconds: f32 = greater(way.iter().map(|part| part * part).sum::<f32>().sqrt() / speed, dt);
        let velocity: [f32; N] =
            array::from_fn(|axis| way[axis] / seconds - 0.5 * world.gravity()[axis] * seconds);

        let (pitch, layers): (f32, usize) = (PITCH * most, layers(&self.stream, dt));
        let across: f32 = tap.per_step.div_ceil(layers) as f32;
        let width = if N == 2 { across } else { across.sqrt().ceil() } as usize;
        let forward: Vec3 = widen(velocity).normalize_or(Vec3::X);
        let sideways: Vec3 = if N == 2 { Vec3::Z } else { forward.cross(Vec3::Y).normalize_or(Vec3::Z) };
        for index in 0..tap.per_step {
            let (lead, place): (f32, usize) = ((index % layers) as f32 / layers as f32 * dt, index / layers);
            let [up, aside] =
                [place % width, place / width].map(|cell| (cell as f32 - (width - 1) as f32 / 2.0) * pitch);
            let offset: Vec3 = sideways.cross(forward) * up + sideways * aside;
            let radius: f32 = least + (most - least) * self.rng.random::<f32>();
            let super::Particle { mass, layers, mask, .. } = self.kind;
            let particle: Particle = mass
                .into_iter()
                .fold(Particle::new(radius), Particle::mass)
                .layers(layers)
                .mask(mask)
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

/// They leave in layers across the stream, as many as clear the nozzle in a step of `dt`.
fn layers(stream: &ParticleStream<N>, dt: f32) -> usize {
    ((stream.speed * dt / (PITCH * stream.radii[1])) as usize).max(1)
}
