//! What bodies, colliders and joints have in common: a handle on the entity, and the entity as user data.

use bevy_ecs::{component::Mutable, prelude::*};
use throng::{BodyId, ColliderId, Error, JointId};

use super::{
    super::{
        BodyHandle, Collider, ColliderHandle, Joint, JointHandle, PhysicsWorld, RigidBody, engine::World,
    },
    Pending,
    pending::Change,
};
use crate::entity_of;

/// A component that has a handle.
pub trait Link: Component<Mutability = Mutable> + Default {
    type Id: Copy + PartialEq;
    /// The component that calls for the engine's object.
    type Owner: Component;

    fn handle(&self) -> Self::Id;
    fn index(&self) -> usize;
    fn set_handle(&mut self, id: Self::Id);
    fn all(world: &World) -> Vec<Self::Id>;
    fn user_data(world: &World, id: Self::Id) -> Result<u64, Error>;
    fn set_user_data(world: &mut World, id: Self::Id, user_data: u64) -> Result<(), Error>;
    fn suspects(pending: &mut Pending) -> &mut Vec<Self::Id>;

    /// Has the next pull make the entity's object.
    fn ask_for(pending: &mut Pending, entity: Entity) {
        pending.note(entity, Change::MOVED);
    }

    /// The entity that the engine names for an object, if the object is there.
    fn entity(world: &World, id: Self::Id) -> Option<Entity> {
        Self::user_data(world, id).ok().and_then(entity_of)
    }

    /// The handle, if its object is this entity's. A clone of an entity has the handle of the original.
    fn linked(&self, world: &World, entity: Entity) -> Option<Self::Id> {
        Some(self.handle()).filter(|&id| Self::entity(world, id) == Some(entity))
    }
}

/// The entities that call for an object of the engine's.
pub type Owners<L> = With<<L as Link>::Owner>;

impl Link for BodyHandle {
    type Id = BodyId;
    type Owner = RigidBody;

    fn handle(&self) -> BodyId {
        self.0
    }

    fn index(&self) -> usize {
        self.id().index()
    }

    fn set_handle(&mut self, id: BodyId) {
        self.0 = id;
    }

    fn all(world: &World) -> Vec<BodyId> {
        world.bodies().collect()
    }

    fn user_data(world: &World, id: BodyId) -> Result<u64, Error> {
        world.body_data(id)
    }

    fn set_user_data(world: &mut World, id: BodyId, user_data: u64) -> Result<(), Error> {
        world.set_body_data(id, user_data)
    }

    fn suspects(pending: &mut Pending) -> &mut Vec<BodyId> {
        &mut pending.suspect_bodies
    }
}

impl Link for ColliderHandle {
    type Id = ColliderId;
    type Owner = Collider;

    fn handle(&self) -> ColliderId {
        self.id
    }

    fn index(&self) -> usize {
        self.id().index()
    }

    fn set_handle(&mut self, id: ColliderId) {
        self.id = id;
    }

    fn all(world: &World) -> Vec<ColliderId> {
        world.bodies().flat_map(|body| world.colliders_of(body)).flatten().collect()
    }

    fn user_data(world: &World, id: ColliderId) -> Result<u64, Error> {
        world.collider_data(id)
    }

    fn set_user_data(world: &mut World, id: ColliderId, user_data: u64) -> Result<(), Error> {
        world.set_collider_data(id, user_data)
    }

    fn suspects(pending: &mut Pending) -> &mut Vec<ColliderId> {
        &mut pending.suspect_colliders
    }
}

impl Link for JointHandle {
    type Id = JointId;
    type Owner = Joint;

    fn handle(&self) -> JointId {
        self.id
    }

    fn index(&self) -> usize {
        self.id().index()
    }

    fn set_handle(&mut self, id: JointId) {
        (self.id, self.is_broken) = (id, false);
    }

    fn all(world: &World) -> Vec<JointId> {
        world.joints().collect()
    }

    fn user_data(world: &World, id: JointId) -> Result<u64, Error> {
        world.joint_data(id)
    }

    fn set_user_data(world: &mut World, id: JointId, user_data: u64) -> Result<(), Error> {
        world.set_joint_data(id, user_data)
    }

    fn suspects(pending: &mut Pending) -> &mut Vec<JointId> {
        &mut pending.suspect_joints
    }

    fn ask_for(pending: &mut Pending, entity: Entity) {
        pending.joints.insert(entity);
    }
}

/// Whether the engine names an entity for an object, and that entity does not have it.
fn is_orphan<L: Link>(world: &World, handles: &Query<&L, Owners<L>>, id: L::Id) -> bool {
    L::entity(world, id).is_some_and(|entity| !handles.get(entity).is_ok_and(|link| link.handle() == id))
}

pub fn remove_orphans(
    mut physics: ResMut<PhysicsWorld>,
    pending: ResMut<Pending>,
    bodies: Query<&BodyHandle, Owners<BodyHandle>>,
    colliders: Query<&ColliderHandle, Owners<ColliderHandle>>,
    joints: Query<&JointHandle, Owners<JointHandle>>,
) {
    let (world, pending) = (&mut **physics, pending.into_inner());
    for body in pending.suspect_bodies.drain(..) {
        if is_orphan(world, &bodies, body) {
            // The joints go with the body, and come back if its entity gets another.
            let lost = world.joints_of(body).into_iter().flatten();
            let lost = lost.filter_map(|joint| JointHandle::entity(world, joint));
            pending.waiting_joints.extend(lost.filter(|&entity| joints.contains(entity)));
            world.despawn(body).expect("the body is there");
        }
    }
    for collider in pending.suspect_colliders.drain(..) {
        if is_orphan(world, &colliders, collider) {
            remove_collider(world, collider);
        }
    }
    for joint in pending.suspect_joints.drain(..) {
        if is_orphan(world, &joints, joint) {
            world.remove_joint(joint).expect("the joint is there");
        }
    }
}

/// Removes an entity's collider. One that has no [`RigidBody`] takes along the body that was made for it.
pub fn remove_collider(world: &mut World, collider: ColliderId) {
    let body = world.body_of(collider).expect("the collider is there");
    let result = match BodyHandle::entity(world, body) {
        Some(_) => world.remove_collider(collider),
        None => world.despawn(body),
    };
    result.expect("both are there");
}
