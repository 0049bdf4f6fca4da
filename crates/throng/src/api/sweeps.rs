//! Reading what swept triggers hit.

use super::{N, World};
use crate::{
    base::{Participant, ParticleId},
    triggers::SweepHit,
};

/// When and where a swept trigger began to overlap a collider.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TriggerHit {
    /// The swept trigger.
    pub trigger: Participant,
    /// The collider that it met.
    pub other: Participant,
    /// The time of the hit, in seconds from the start of the step. If the two overlapped from the start, it
    /// is zero, and the point and normal are those of a [cast](World::cast_shape) that starts inside.
    pub time: f32,
    /// The point on the other collider, in the world, at that time.
    pub point: [f32; N],
    /// The unit normal, which points out of the other collider.
    pub normal: [f32; N],
}

/// When and where a swept trigger began to overlap a particle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ParticleHit {
    /// The swept trigger.
    pub trigger: Participant,
    /// The particle that it met.
    pub particle: ParticleId,
    /// The particle's user data.
    pub particle_data: u64,
    /// The time of the hit, as in a [`TriggerHit`]. The two kinds of time can be compared.
    pub time: f32,
    /// The point on the particle, in the world.
    pub point: [f32; N],
    /// The unit normal, which points out of the particle.
    pub normal: [f32; N],
}

/// # Swept triggers
impl World {
    /// A hit for each of the last step's [enters](Self::trigger_enters) that has a
    /// [swept](super::Collider::swept) trigger, or two hits if both sides are swept. Hits are ordered by the
    /// trigger's index and then by time, so a projectile's first hit is the collider that it struck first.
    ///
    /// Both colliders are taken to move in straight lines, with the rotations that they have at the end of
    /// the step. A teleport is not swept.
    pub fn trigger_hits(&self) -> impl ExactSizeIterator<Item = TriggerHit> {
        self.pipeline.sweep_hits()[0].iter().map(|hit| {
            let [trigger, other] = hit.slots.map(|slot| self.state.participant(slot));
            TriggerHit { trigger, other, time: hit.time, point: hit.point, normal: hit.normal }
        })
    }

    /// A hit for each of the last step's [particle enters](Self::particle_enters) that has a swept trigger,
    /// in the same order as [`trigger_hits`](Self::trigger_hits). A particle is taken to have been at its
    /// final position throughout the step.
    ///
    /// Nothing stops a trigger, so it also hits the particles behind a wall. Compare their times with that of
    /// the wall's hit.
    pub fn particle_hits(&self) -> impl ExactSizeIterator<Item = ParticleHit> {
        self.pipeline.sweep_hits()[1].iter().map(
            |&SweepHit { slots: [trigger, slot], time, point, normal }| {
                let pool = &self.state.particles.pool;
                let trigger = self.state.participant(trigger);
                let particle = ParticleId(pool.handle(slot));
                ParticleHit { trigger, particle, particle_data: pool[slot], time, point, normal }
            },
        )
    }
}
