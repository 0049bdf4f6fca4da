//! Collision events: which solids touch.

use super::{Dim, N, World};
use crate::{
    base::{BodyId, Participant},
    geometry::Part,
    state::Contact,
};

/// Two solids that began, went on or ceased to touch.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Collision {
    /// The collider with the lower [index](crate::ColliderId::index). Look for yours on both sides, or use
    /// [`seen_from`](Self::seen_from).
    pub first: Participant,
    /// The other collider.
    pub second: Participant,
    /// If one of the two is a chain, a mesh, a height field or a tile map, its piece that pushed the hardest.
    /// The point and the normal are that piece's.
    pub part: Option<Part<N>>,
    /// The contact point, in the world. If they touch along an edge or over a face, it is the middle of that.
    pub point: [f32; N],
    /// The unit normal, from the first collider to the second.
    pub normal: [f32; N],
    /// How fast they were approaching along the normal when the step began, zero or more.
    pub approach_speed: f32,
    /// The total normal impulse between them over the step.
    pub impulse: f32,
}

impl Collision {
    /// The same collision with `body` as the first, or `None` if `body` is neither side. The normal then
    /// points away from `body`.
    pub fn seen_from(self, body: BodyId) -> Option<Self> {
        let Self { first, second, normal, .. } = self;
        let swapped = Self { first: second, second: first, normal: normal.map(|part| -part), ..self };
        [self, swapped].into_iter().find(|collision| collision.first.body == body)
    }
}

/// # Collisions
///
/// Two solids touch in a step if they pushed each other during it, or overlap at its end. They go on touching
/// until they are 5 mm apart. At least one of the two is on a dynamic body or a character. A character
/// touches what it stands on, and whatever stopped or pushed it in the step.
///
/// Enters and exits are ordered by the first collider's [index](crate::ColliderId::index), and then by the
/// second's. Every enter is followed by exactly one exit, whatever ends the contact. Falling asleep does not
/// end it.
impl World {
    /// The collisions that began in the last step.
    pub fn collision_enters(&self) -> impl Iterator<Item = Collision> {
        self.state.contacts.entered().map(|contact| self.collision(&contact))
    }

    /// The collisions that began earlier and went on through the last step. Those of sleeping bodies come
    /// last, as they were when they fell asleep.
    pub fn collision_stays(&self) -> impl Iterator<Item = Collision> {
        self.state
            .contacts
            .stayed()
            .chain(self.state.sleepers.collisions().copied())
            .map(|contact| self.collision(&contact))
    }

    /// The collisions that ended in the last step. Each has its last point and normal, and zero for its speed
    /// and impulse.
    pub fn collision_exits(&self) -> impl Iterator<Item = Collision> {
        self.state.contacts.exited().map(
            #[inline(always)]
            |contact| Collision { approach_speed: 0.0, impulse: 0.0, ..self.collision(contact) },
        )
    }

    /// It is inlined so that a caller pays only for the fields that it reads.
    #[inline(always)]
    pub(super) fn collision(&self, contact: &Contact<N, Dim>) -> Collision {
        let Contact { key, normal, approach_speed, impulse, .. } = *contact;
        let [first, second] = key.slots();
        let first = self.state.participant(first);
        let second = self.state.participant(second);
        Collision {
            first,
            second,
            part: contact.part.get(),
            point: contact.finite_point(),
            normal,
            approach_speed,
            impulse,
        }
    }
}
