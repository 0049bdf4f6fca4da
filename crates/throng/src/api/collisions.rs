//! Reading what solids touch, and what swept triggers hit.

use super::{Dim, N, World};
use crate::{
    Participant,
    state::{Contact, overlaps},
};

/// Two solids that began, went on or ceased to touch.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Collision {
    /// The one with the lower [index](crate::ColliderId::index), so look for yours on both sides.
    pub first: Participant,
    /// The other.
    pub second: Participant,
    /// Where they touch, in the world: the middle, if that is along an edge or over a face.
    pub point: [f32; N],
    /// From the first to the second, of unit length.
    pub normal: [f32; N],
    /// How fast they were closing along the normal as the step began, zero or more.
    pub approach_speed: f32,
    /// How hard they pushed each other along the normal over the step.
    pub impulse: f32,
}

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

/// # Collisions
///
/// Two solids touch in a step if they pushed each other in it, or overlap at its end. They go on
/// touching until they are 5 mm apart. At least one of them is on a dynamic body.
///
/// Enters and exits come in order of the first's [index](crate::ColliderId::index), then the second's.
/// Every enter gets exactly one exit, whatever ends the contact; sleep does not.
impl World {
    /// The collisions that began in the last step.
    pub fn collision_enters(&self) -> impl Iterator<Item = Collision> {
        self.state.contacts.entered().map(|contact| self.collision(contact))
    }

    /// The collisions that began earlier and went on through the last step. Those of sleeping bodies come
    /// last, as they were when they fell asleep.
    pub fn collision_stays(&self) -> impl Iterator<Item = Collision> {
        self.state
            .contacts
            .stayed()
            .chain(self.state.sleepers.contacts())
            .map(|contact| self.collision(contact))
    }

    /// The collisions that ended in the last step, with their last point and normal, and no speed or impulse.
    pub fn collision_exits(&self) -> impl Iterator<Item = Collision> {
        self.state.contacts.exited().map(|contact| Collision {
            approach_speed: 0.0,
            impulse: 0.0,
            ..self.collision(contact)
        })
    }

    /// A hit for each of the last step's [enters](Self::trigger_enters) that has a
    /// [swept](super::Collider::swept) trigger, or two if both are. They come in order of the trigger's
    /// index and then of time, so the first of a projectile's is what it struck first.
    ///
    /// Both colliders count as moving in straight lines, turned as they are at the end of the step.
    /// A teleport is not swept.
    pub fn trigger_hits(&self) -> impl ExactSizeIterator<Item = TriggerHit> {
        self.stepper.strikes().iter().map(|strike| {
            let [trigger, other]: [Participant; 2] = strike.slots.map(|slot| self.state.participant(slot));
            TriggerHit { trigger, other, time: strike.time, point: strike.point, normal: strike.normal }
        })
    }

    #[inline(always)]
    fn collision(
        &self,
        &Contact { key, point, normal, approach_speed, impulse, .. }: &Contact<N, Dim>,
    ) -> Collision {
        let [first, second] = overlaps::slots(key);
        let (first, second) = (self.state.participant(first), self.state.participant(second));
        Collision { first, second, point, normal, approach_speed, impulse }
    }
}
