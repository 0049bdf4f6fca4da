//! The events that are the same in 2D and 3D.

use super::{BodyId, ColliderId, JointId, ParticleId};

/// A trigger and a collider that began, went on or ceased to overlap.
///
/// Two triggers make one event, in which `trigger` is the one with the lower [`ColliderId::index`],
/// so look for yours on both sides, or use [`seen_from`](Self::seen_from).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TriggerEvent {
    /// The trigger.
    pub trigger: Participant,
    /// The collider that it overlaps, which may be a solid or a trigger.
    pub other: Participant,
}

impl TriggerEvent {
    /// The side that is on `body` and then the other side, or `None` if `body` is neither.
    pub fn seen_from(self, body: BodyId) -> Option<[Participant; 2]> {
        let Self { trigger, other } = self;
        [[trigger, other], [other, trigger]].into_iter().find(|sides| sides[0].body == body)
    }
}

/// A trigger and a particle that began or ceased to overlap. All fields are valid even if either has been
/// removed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ParticleEvent {
    /// The trigger.
    pub trigger: Participant,
    /// The particle.
    pub particle: ParticleId,
    /// The particle's user data, as it stands when the event is read.
    pub particle_data: u64,
    /// Whether the particle has been removed.
    pub particle_removed: bool,
}

/// One side of an event. All fields are valid even if the collider has been removed. The user data and
/// `removed` are as they stand when the event is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Participant {
    /// The collider.
    pub collider: ColliderId,
    /// The collider's user data.
    pub collider_data: u64,
    /// The collider's body.
    pub body: BodyId,
    /// The body's user data.
    pub body_data: u64,
    /// Whether the collider has been removed, alone or with its body.
    pub removed: bool,
}

/// A collider or a particle, for code that treats an enemy alike whichever it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Thing {
    /// A collider, with its body.
    Collider(Participant),
    /// A particle.
    Particle {
        /// Its handle.
        particle: ParticleId,
        /// Its user data.
        user_data: u64,
    },
}

impl Thing {
    /// The user data of the collider's body, or of the particle.
    pub fn user_data(self) -> u64 {
        match self {
            Self::Collider(participant) => participant.body_data,
            Self::Particle { user_data, .. } => user_data,
        }
    }

    /// The order of results that are otherwise equal: colliders first, and each kind by its index.
    pub(crate) fn rank(self) -> (bool, usize) {
        match self {
            Self::Collider(participant) => (false, participant.collider.index()),
            Self::Particle { particle, .. } => (true, particle.index()),
        }
    }
}

/// A joint that broke in the last step, and has been removed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BrokenJoint {
    /// The handle that the joint had.
    pub joint: JointId,
    /// The joint's user data.
    pub user_data: u64,
    /// Its bodies A and B. A target joint has only one, which is given twice.
    pub bodies: [BodyId; 2],
    /// The size of the force that it bore in that step.
    pub force: f32,
    /// The size of the torque that it bore in that step.
    pub torque: f32,
}
