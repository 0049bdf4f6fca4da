//! Reading what swept triggers hit.

use super::{N, World};
use crate::{
    base::{Participant, ParticleId},
    triggers::SweepHit,
};

/// How a swept trigger came to overlap something.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TriggerHit {
    /// The swept trigger.
    pub trigger: Participant,
    /// What it met.
    pub other: Participant,
    /// Seconds from the start of the step. If they overlapped from the start it is zero, and the point and
    /// normal are those of a [cast](World::cast_shape) that starts inside.
    pub time: f32,
    /// On the other, in the world, at that time.
    pub point: [f32; N],
    /// Out of the other, of unit length.
    pub normal: [f32; N],
}

/// How a swept trigger came to overlap a particle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ParticleHit {
    /// The swept trigger.
    pub trigger: Participant,
    /// What it met.
    pub particle: ParticleId,
    /// The particle's user data.
    pub particle_data: u64,
    /// As for a [`TriggerHit`], with which it can be compared.
    pub time: f32,
    /// On the particle, in the world.
    pub point: [f32; N],
    /// Out of the particle, of unit length.
    pub normal: [f32; N],
}

/// # Swept triggers
impl World {
    /// A hit for each of the last step's [enters](Self::trigger_enters) that has a
    /// [swept](super::Collider::swept) trigger, or two if both are. They come in order of the trigger's
    /// index and then of time, so the first of a projectile's is the collider that it struck first.
    ///
    /// Both colliders count as moving in straight lines, turned as they are at the end of the step.
    /// A teleport is not swept.
    pub fn trigger_hits(&self) -> impl ExactSizeIterator<Item = TriggerHit> {
        self.pipeline.sweep_hits()[0].iter().map(|strike| {
            let [trigger, other]: [Participant; 2] = strike.slots.map(|slot| self.state.participant(slot));
            TriggerHit { trigger, other, time: strike.time, point: strike.point, normal: strike.normal }
        })
    }

    /// The same for the last step's [particle enters](Self::particle_enters). A particle counts as being
    /// throughout where it is at the end of the step.
    ///
    /// Nothing stops a trigger, so it also hits those behind a wall: compare their times with the wall's.
    pub fn particle_hits(&self) -> impl ExactSizeIterator<Item = ParticleHit> {
        self.pipeline.sweep_hits()[1].iter().map(
            |&SweepHit { slots: [trigger, slot], time, point, normal }| {
                let pool = &self.state.particles.pool;
                let (trigger, particle) = (self.state.participant(trigger), ParticleId(pool.handle(slot)));
                ParticleHit { trigger, particle, particle_data: pool[slot], time, point, normal }
            },
        )
    }
}
