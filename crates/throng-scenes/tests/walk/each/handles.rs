//! Handles to pass: mostly live ones, some stale, and some from another world.

use throng::{AttractorId, BodyId, ColliderId, ParticleId};

use super::{
    N, Walk,
    engine::{Attractor, Body, Collider, Particle, World},
};
use crate::dice::Dice;

/// Of each kind, one from another world, and then some that have been passed before.
#[derive(Clone)]
pub struct Handles {
    bodies: [BodyId; 8],
    colliders: [ColliderId; 8],
    particles: [ParticleId; 8],
    attractors: [AttractorId; 8],
}

impl Handles {
    pub fn new() -> Self {
        let mut other = World::new();
        let body: BodyId = other.spawn(&Body::fixed(), &[Collider::ball(1.0)]).unwrap();
        let collider: ColliderId = other.colliders_of(body).unwrap().next().unwrap();
        Self {
            bodies: [body; 8],
            colliders: [collider; 8],
            particles: [other.spawn_particle(&Particle::new(1.0)).unwrap(); 8],
            attractors: [other.add_attractor(&Attractor::fading([0.0; N], 1.0, 1.0)).unwrap(); 8],
        }
    }
}

impl Walk {
    pub fn body(&mut self) -> BodyId {
        choose(&mut self.dice, self.world.bodies().collect(), &mut self.handles.bodies)
    }

    pub fn collider(&mut self) -> ColliderId {
        let live = self.world.bodies().flat_map(|body| self.world.colliders_of(body).unwrap());
        choose(&mut self.dice, live.collect(), &mut self.handles.colliders)
    }

    pub fn particle(&mut self) -> ParticleId {
        choose(&mut self.dice, self.world.particles().collect(), &mut self.handles.particles)
    }

    pub fn attractor(&mut self) -> AttractorId {
        choose(&mut self.dice, self.world.attractors().collect(), &mut self.handles.attractors)
    }
}

fn choose<T: Copy>(dice: &mut Dice, live: Vec<T>, old: &mut [T; 8]) -> T {
    if live.is_empty() || dice.one_in(20) {
        return dice.pick(old);
    }
    let chosen: T = dice.pick(&live);
    old[1 + dice.below(7)] = chosen;
    chosen
}
