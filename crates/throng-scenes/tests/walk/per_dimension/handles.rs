//! Chooses handles for calls: mostly live ones, some stale, and some from another world.

use throng::{AttractorId, BodyId, BodyKind, ColliderId, JointId, ParticleId};

use super::{
    N, Walk,
    engine::{Attractor, Body, Collider, Joint, Particle, World},
};
use crate::random::Random;

/// In each array, the first handle is from another world. The rest were used earlier, and may be stale.
#[derive(Clone)]
pub struct Handles {
    bodies: [BodyId; 8],
    colliders: [ColliderId; 8],
    joints: [JointId; 8],
    particles: [ParticleId; 8],
    attractors: [AttractorId; 8],
}

impl Handles {
    pub fn new() -> Self {
        let mut other = World::new();
        let body = other.spawn(&Body::fixed(), &[Collider::ball(1.0)]).unwrap();
        let collider = other.colliders_of(body).unwrap().next().unwrap();
        Self {
            bodies: [body; 8],
            colliders: [collider; 8],
            joints: [other.add_joint(&Joint::target(body, 1.0)).unwrap(); 8],
            particles: [other.spawn_particle(&Particle::new(1.0)).unwrap(); 8],
            attractors: [other.add_attractor(&Attractor::fading([0.0; N], 1.0, 1.0)).unwrap(); 8],
        }
    }
}

impl Walk {
    pub fn body(&mut self) -> BodyId {
        choose(&mut self.random, self.world.bodies().collect(), &mut self.handles.bodies)
    }

    pub fn body_of_kind(&mut self, kind: BodyKind) -> BodyId {
        let live = self.world.bodies().filter(|&body| self.world.body_kind(body) == Ok(kind));
        choose(&mut self.random, live.collect(), &mut self.handles.bodies)
    }

    pub fn collider(&mut self) -> ColliderId {
        let live = self.world.bodies().flat_map(|body| self.world.colliders_of(body).unwrap());
        choose(&mut self.random, live.collect(), &mut self.handles.colliders)
    }

    pub fn joint(&mut self) -> JointId {
        choose(&mut self.random, self.world.joints().collect(), &mut self.handles.joints)
    }

    pub fn particle(&mut self) -> ParticleId {
        choose(&mut self.random, self.world.particles().collect(), &mut self.handles.particles)
    }

    pub fn attractor(&mut self) -> AttractorId {
        choose(&mut self.random, self.world.attractors().collect(), &mut self.handles.attractors)
    }
}

fn choose<T: Copy>(random: &mut Random, live: Vec<T>, old: &mut [T; 8]) -> T {
    if live.is_empty() || random.one_in(20) {
        return random.pick(old);
    }
    let chosen = random.pick(&live);
    old[1 + random.below(7)] = chosen;
    chosen
}
