//! Reading what solids touch.

use super::{Dim, N, World};
use crate::{
    base::{BodyId, Participant},
    state::{Contact, pair_key},
};

/// Two solids that began, went on or ceased to touch.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Collision {
    /// The one with the lower [index](crate::ColliderId::index), so look for yours on both sides, or use [`seen_from`](Self::seen_from).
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

impl Collision {
    /// The same with `body` as the first, if it is one of the two. The normal then points away from it.
    pub fn seen_from(self, body: BodyId) -> Option<Self> {
        let Self { first, second, normal, .. } = self;
        let swapped = Self { first: second, second: first, normal: normal.map(|part| -part), ..self };
        [self, swapped].into_iter().find(|collision| collision.first.body == body)
    }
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

    #[inline(always)]
    fn collision(
        &self,
        &Contact { key, point, normal, approach_speed, impulse, .. }: &Contact<N, Dim>,
    ) -> Collision {
        let [first, second] = pair_key::slots(key);
        let (first, second) = (self.state.participant(first), self.state.participant(second));
        Collision { first, second, point, normal, approach_speed, impulse }
    }
}
