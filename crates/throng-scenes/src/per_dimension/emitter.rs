//! The emitter, which pours a stream of particles at a target.

use std::array;

use glam::Vec3;
use rand::RngExt;
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};
use throng::{Error, ParticleId};
use throng_exec::{greater, lesser};

use super::{
    N, SceneDef,
    engine::{Particle, World},
    rigid::jittered,
};
use crate::{
    Bounds, EmitterControls, ParticleStream, sampling,
    vector::{to_array, to_vec3},
};

/// The distance between particles as they leave the nozzle, in radii.
const SPACING: f32 = 2.2;

/// The number of steps for which a particle lives, before it is replaced, when the emitter pours at its
/// highest rate.
const MIN_LIFETIME_STEPS: usize = 120;

pub struct Emitter {
    pub controls: EmitterControls,
    stream: ParticleStream<N>,
    /// New particles take their kind, mass, layers and mask from this one.
    template: super::Particle,
    pub pouring: Pouring,
}

/// How far an emitter has come.
#[derive(Clone, Serialize, Deserialize)]
pub struct Pouring {
    rng: Pcg32,
    /// The number of particles emitted so far, including those that the scene started with.
    emitted: usize,
}

impl Emitter {
    /// Returns the emitter of the scene's script, turned on. Any other scene with particles gets a default
    /// emitter, turned off, and a scene without particles gets none.
    pub fn for_scene(scene: &SceneDef, view_bounds: Bounds) -> Option<Self> {
        let (stream, is_on) = match scene.script.stream() {
            Some(stream) => (stream, true),
            None => (Self::default_stream(scene, view_bounds)?, false),
        };
        let ParticleStream { nozzle, target, count, per_step, radii, seed, .. } = stream;
        let shortest_side = to_array::<N>(view_bounds.size()).into_iter().fold(f32::MAX, lesser);
        // The stream may be about a third as wide as the scene.
        let max_width = ((0.35 * shortest_side / (SPACING * radii[1])) as usize).clamp(1, 1000);
        let max_that_fit =
            max_width.pow(N as u32 - 1).saturating_mul(layers_per_step(&stream, scene.description.time_step));
        let max_per_step = max_that_fit.min(count / MIN_LIFETIME_STEPS).max(per_step);
        let first_particle = scene.description.particles.first().cloned();
        Some(Self {
            controls: EmitterControls {
                is_on,
                per_step,
                max_per_step,
                nozzle: to_vec3(nozzle),
                target: to_vec3(target),
            },
            template: first_particle.unwrap_or(super::Particle::new(nozzle, radii[1])),
            pouring: Pouring { rng: sampling::rng(seed), emitted: scene.description.particles.len() },
            stream,
        })
    }

    /// A stream of copies of the scene's first particle, which starts high in the view bounds.
    fn default_stream(scene: &SceneDef, view_bounds: Bounds) -> Option<ParticleStream<N>> {
        let radius = scene.description.particles.first()?.radius;
        let count = scene.description.particles.len();
        let at = |x: f32, y: f32| to_array(view_bounds.min + view_bounds.size() * Vec3::new(x, y, 0.5));
        Some(ParticleStream {
            nozzle: at(0.3, 0.7),
            target: at(0.6, 0.6),
            speed: greater(
                (2.0 * to_vec3(scene.description.gravity).length() * view_bounds.size().y).sqrt(),
                100.0 * radius,
            ),
            count: count + count.max(5000),
            per_step: count.div_ceil(600).max(6),
            radii: [radius; 2],
            seed: 0,
        })
    }

    /// Emits the particles of one step. Once the stream's `count` is reached, each new particle replaces the
    /// oldest. A particle's user data is its serial number modulo `count`.
    pub fn pour(&mut self, world: &mut World, particles: &mut Vec<ParticleId>, dt: f32) -> Result<(), Error> {
        let controls = self.controls;
        let ParticleStream { speed, count, radii: [min_radius, max_radius], .. } = self.stream;
        let nozzle: [f32; N] = to_array(controls.nozzle);
        let to_target: [f32; N] = to_array(controls.target - controls.nozzle);
        // This velocity reaches the target after `seconds`: `to_target = velocity * seconds + gravity *
        // seconds² / 2`.
        let seconds = greater(to_target.iter().map(|part| part * part).sum::<f32>().sqrt() / speed, dt);
        let velocity: [f32; N] =
            array::from_fn(|axis| to_target[axis] / seconds - 0.5 * world.gravity()[axis] * seconds);

        // The particles leave in layers across the stream. A layer is a row in 2D and a square in 3D.
        let spacing = SPACING * max_radius;
        let layers = layers_per_step(&self.stream, dt);
        let per_layer = controls.per_step.div_ceil(layers) as f32;
        let width = if N == 2 { per_layer } else { per_layer.sqrt().ceil() } as usize;
        let forward = to_vec3(velocity).normalize_or(Vec3::X);
        let sideways = if N == 2 { Vec3::Z } else { forward.cross(Vec3::Y).normalize_or(Vec3::Z) };
        for index in 0..controls.per_step {
            let head_start = (index % layers) as f32 / layers as f32 * dt;
            let index_in_layer = index / layers;
            let [up, aside] = [index_in_layer % width, index_in_layer / width]
                .map(|cell| (cell as f32 - (width - 1) as f32 / 2.0) * spacing);
            let offset = sideways.cross(forward) * up + sideways * aside;
            let radius = min_radius + (max_radius - min_radius) * self.pouring.rng.random::<f32>();
            let super::Particle { water, mass, layers: collision_layers, mask, .. } = self.template;
            let mut particle = if water { Particle::water(radius) } else { Particle::new(radius) };
            if let Some(mass) = mass {
                particle = particle.mass(mass);
            }
            let particle = particle
                .layers(collision_layers)
                .mask(mask)
                .user_data((self.pouring.emitted % count) as u64)
                .position(array::from_fn(|axis| nozzle[axis] + velocity[axis] * head_start + offset[axis]))
                .velocity(jittered(&mut self.pouring.rng, velocity, 0.02 * speed));
            if particles.len() < count {
                particles.push(world.spawn_particle(&particle)?);
            } else {
                let oldest = &mut particles[self.pouring.emitted % count];
                world.despawn_particle(*oldest)?;
                *oldest = world.spawn_particle(&particle)?;
            }
            self.pouring.emitted = self.pouring.emitted.wrapping_add(1);
        }
        Ok(())
    }
}

/// The number of layers of particles that can leave the nozzle in a step of `dt` without overlapping.
fn layers_per_step(stream: &ParticleStream<N>, dt: f32) -> usize {
    ((stream.speed * dt / (SPACING * stream.radii[1])) as usize).max(1)
}
