//! Pouring particles at a target.

use std::array;

use rand::RngExt;
use rand_pcg::Pcg32;
use throng::{Error, ParticleId};
use throng_exec::greater;

use super::{
    N,
    engine::{Particle, World},
    rigid::jittered,
};
use crate::{Pouring, scatter};

/// The speed along the line to the target, in metres a second.
const SPEED: f32 = 2.0;

pub struct Emitter {
    pouring: Pouring<N>,
    rng: Pcg32,
    poured: usize,
}

impl Emitter {
    pub fn new(pouring: Pouring<N>) -> Self {
        Self { pouring, rng: scatter::rng(pouring.seed), poured: 0 }
    }

    /// Pours one step's worth. Once all are out, the oldest make way. Each has its place in `particles` as its user data.
    pub fn pour(&mut self, world: &mut World, particles: &mut Vec<ParticleId>, dt: f32) -> Result<(), Error> {
        let Pouring { nozzle, target, count, each_step, radii, .. } = self.pouring;
        let way: [f32; N] = array::from_fn(|axis| target[axis] - nozzle[axis]);
        let seconds: f32 = greater(way.iter().map(|part| part * part).sum::<f32>().sqrt() / SPEED, dt);
        let velocity: [f32; N] =
            array::from_fn(|axis| way[axis] / seconds - 0.5 * world.gravity()[axis] * seconds);

        // They leave in layers across the stream, as many as clear the nozzle in a step.
        let pitch: f32 = 2.2 * radii[1];
        let layers: usize = ((SPEED * dt / pitch) as usize).max(1);
        let across: f32 = each_step.div_ceil(layers) as f32;
        let width = if N == 2 { across } else { across.sqrt().ceil() } as usize;
        for index in 0..each_step {
            let (lead, place): (f32, usize) = ((index % layers) as f32 / layers as f32 * dt, index / layers);
            let [up, aside] =
                [place % width, place / width].map(|cell| (cell as f32 - (width - 1) as f32 / 2.0) * pitch);
            let spot = array::from_fn(|axis| nozzle[axis] + velocity[axis] * lead + [0.0, up, aside][axis]);
            let particle = Particle::new(self.rng.random_range(radii[0]..radii[1]))
                .user_data((self.poured % count) as u64)
                .position(spot)
                .velocity(jittered(&mut self.rng, velocity, 0.02 * SPEED));
            match particles.get_mut(self.poured % count) {
                Some(oldest) => {
                    world.despawn_particle(*oldest)?;
                    *oldest = world.spawn_particle(&particle)?;
                }
                None => particles.push(world.spawn_particle(&particle)?),
            }
            self.poured += 1;
        }
        Ok(())
    }
}
