//! Reading what swept triggers hit.

use super::{Collider, N, World};
use crate::{
    base::{ColliderId, Error, Participant, ParticleId, Thing},
    state::{Filter, Roles},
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

/// When and where a swept trigger began to overlap a collider or a particle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SweptHit {
    /// The swept trigger.
    pub trigger: Participant,
    /// What it met.
    pub thing: Thing,
    /// The time of the hit, as in a [`TriggerHit`].
    pub time: f32,
    /// The point on the thing, in the world, at that time.
    pub point: [f32; N],
    /// The unit normal, which points out of the thing.
    pub normal: [f32; N],
}

impl Collider {
    /// Makes a [swept](Self::swept) trigger a shot, which stops at the first solid that it meets. It hits
    /// that solid and nothing beyond. Its body ends the step there, at rest.
    ///
    /// Of the solids that it starts a step inside, only static ones stop it. So it can leave whoever fires
    /// it.
    pub fn stops_at_solids(self, stops: bool) -> Self {
        Self { filter: Filter { roles: self.filter.roles.with(Roles::STOPS, stops), ..self.filter }, ..self }
    }

    /// A swept trigger of this shape that [stops at solids](Self::stops_at_solids).
    pub fn shot(self) -> Self {
        self.trigger(true).swept(true).stops_at_solids(true)
    }
}

/// # Swept triggers
impl World {
    /// See [`Collider::stops_at_solids`].
    pub fn stops_at_solids(&self, collider: ColliderId) -> Result<bool, Error> {
        self.filter(collider).map(|filter| filter.roles.has(Roles::STOPS))
    }

    /// Sets whether the collider stops at solids, if it is a swept trigger.
    pub fn set_stops_at_solids(&mut self, collider: ColliderId, stops: bool) -> Result<(), Error> {
        self.refilter(collider, |filter| Filter { roles: filter.roles.with(Roles::STOPS, stops), ..filter })
    }

    /// A hit for each of the last step's [enters](Self::trigger_enters) that has a
    /// [swept](super::Collider::swept) trigger, or two hits if both sides are swept. Hits are ordered by the
    /// trigger's index and then by time, so a projectile's first hit is the collider that it struck first.
    ///
    /// Both bodies are taken to move in straight lines, and to turn at constant rates. A teleport is not
    /// swept.
    pub fn trigger_hits(&self) -> impl ExactSizeIterator<Item = TriggerHit> {
        self.pipeline.sweep_hits()[0].iter().map(|hit| {
            let [trigger, other] = hit.slots.map(|slot| self.state.participant(slot));
            TriggerHit { trigger, other, time: hit.time, point: hit.point, normal: hit.normal }
        })
    }

    /// The [hits on colliders](Self::trigger_hits) and [those on particles](Self::particle_hits) in one list,
    /// ordered by the trigger's index and then by time.
    pub fn swept_hits(&self) -> impl ExactSizeIterator<Item = SweptHit> {
        let mut lists = self.pipeline.sweep_hits();
        (0..lists[0].len() + lists[1].len()).map(move |_| {
            let keys = lists.map(|hits| {
                hits.first().map_or((u32::MAX, u32::MAX), |hit| (hit.slots[0], hit.time.to_bits()))
            });
            let is_particle = keys[1] < keys[0];
            let &SweepHit { slots: [trigger, slot], time, point, normal } =
                lists[usize::from(is_particle)].split_off_first().expect("the hits were counted");
            let thing = if is_particle {
                self.particle_thing(slot)
            } else {
                Thing::Collider(self.state.participant(slot))
            };
            SweptHit { trigger: self.state.participant(trigger), thing, time, point, normal }
        })
    }

    /// A hit for each of the last step's [particle enters](Self::particle_enters) that has a swept trigger,
    /// in the same order as [`trigger_hits`](Self::trigger_hits). A particle is taken to move in a straight
    /// line.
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
