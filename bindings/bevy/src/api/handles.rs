//! The components that tie an entity to what it is in the engine's world.
//!
//! The engine's side of each tie is its user data, which is the entity's bits.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use throng::{BodyId, ColliderId, JointId};

use super::{Joint, Stretch, sync::Tracked};

/// The bits of a handle that names nothing in any world.
const NO_HANDLE: u64 = u64::MAX;

/// The engine's handle of an entity's [`RigidBody`](super::RigidBody), for calls on the
/// [`PhysicsWorld`](super::PhysicsWorld).
///
/// An entity that is given the handle of another entity that is gone takes over its body. So a rollback that
/// brings back entities should bring back this too.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[require(Transform, Tracked)]
pub struct BodyHandle(pub(super) BodyId);

/// As [`BodyHandle`], for a [`Collider`](super::Collider).
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(Transform, Tracked)]
pub struct ColliderHandle {
    pub(super) id: ColliderId,
    /// The stretch that the engine's shape was made with.
    pub(super) stretch: Stretch,
    /// Whether the engine has refused the collider, and that has been logged.
    pub(super) is_refused: bool,
}

/// As [`BodyHandle`], for a [`Joint`].
#[derive(Component, Clone, Debug, PartialEq)]
pub struct JointHandle {
    pub(super) id: JointId,
    /// What the engine's joint was last told.
    pub(super) applied: Option<Joint>,
    /// The stretches of its bodies, which its anchors were placed with.
    pub(super) stretches: [Stretch; 2],
    pub(super) is_broken: bool,
}

impl BodyHandle {
    /// The handle. Until the body has been made, the engine refuses it as it does a stale one.
    #[inline]
    pub fn id(&self) -> BodyId {
        self.0
    }
}

impl ColliderHandle {
    /// The handle. Until the collider has been made, the engine refuses it as it does a stale one.
    #[inline]
    pub fn id(&self) -> ColliderId {
        self.id
    }
}

impl JointHandle {
    /// The handle. Until the joint has been made, the engine refuses it as it does a stale one.
    pub fn id(&self) -> JointId {
        self.id
    }

    /// Whether the joint has broken. To mend it, remove its [`Joint`] and insert one again.
    pub fn is_broken(&self) -> bool {
        self.is_broken
    }
}

impl From<BodyId> for BodyHandle {
    fn from(id: BodyId) -> Self {
        Self(id)
    }
}

impl From<ColliderId> for ColliderHandle {
    fn from(id: ColliderId) -> Self {
        Self { id, stretch: Stretch::default(), is_refused: false }
    }
}

impl From<JointId> for JointHandle {
    fn from(id: JointId) -> Self {
        Self { id, applied: None, stretches: Default::default(), is_broken: false }
    }
}

impl Default for BodyHandle {
    fn default() -> Self {
        BodyId::from_bits(NO_HANDLE).into()
    }
}

impl Default for ColliderHandle {
    fn default() -> Self {
        ColliderId::from_bits(NO_HANDLE).into()
    }
}

impl Default for JointHandle {
    fn default() -> Self {
        JointId::from_bits(NO_HANDLE).into()
    }
}
