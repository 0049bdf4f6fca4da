//! Matching the entities to a world that has been restored.
//!
//! The engine says where the bodies are, and the entities say which exist.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;

use super::{
    super::{AngularVelocity, BodyHandle, ColliderHandle, LinearVelocity, PhysicsWorld},
    Edits, Pending,
    hierarchy::Hierarchy,
    links::{Link, Owners},
    pending::Change,
    tracked::Pose,
    velocities,
    write_back::read_poses,
};

pub fn relink<L: Link>(
    mut physics: ResMut<PhysicsWorld>,
    mut pending: ResMut<Pending>,
    mut links: Query<(Entity, &mut L), Owners<L>>,
) {
    let world = &mut **physics;
    // An entity that has been brought back with its handle takes the place of the one that is gone.
    for (entity, link) in &links {
        let id = link.handle();
        if L::entity(world, id)
            .is_some_and(|named| !links.get(named).is_ok_and(|(_, link)| link.handle() == id))
        {
            L::set_user_data(world, id, entity.to_bits()).expect("the object is there");
        }
    }
    // An entity may have had another object at the time of the snapshot.
    for id in L::all(world) {
        let Some(named) = L::entity(world, id) else { continue };
        match links.get_mut(named) {
            Ok((_, mut link)) if link.linked(world, named).is_none_or(|own| own == id) => link.set_handle(id),
            _ => L::suspects(&mut pending).push(id),
        }
    }
    for (entity, link) in &links {
        if link.linked(world, entity).is_none() {
            L::ask_for(&mut pending, entity);
        }
    }
}

/// A collider may have gone to another body since the snapshot. One without a body is where its entity says.
pub fn find_stray_colliders(
    physics: Res<PhysicsWorld>,
    mut pending: ResMut<Pending>,
    hierarchy: Hierarchy,
    colliders: Query<(Entity, &ColliderHandle), Owners<ColliderHandle>>,
    bodies: Query<&BodyHandle, Owners<BodyHandle>>,
) {
    for (entity, collider) in &colliders {
        let wanted = hierarchy.body_of(entity).and_then(|owner| bodies.get(owner).ok());
        if wanted.is_none_or(|body| physics.body_of(collider.id()) != Ok(body.id())) {
            pending.note(entity, Change::MOVED);
        }
    }
}

/// What the game has written since the last pull is kept, as it may be the input of the first step after a
/// rollback.
pub fn read_bodies(
    physics: Res<PhysicsWorld>,
    mut pending: ResMut<Pending>,
    mut hierarchy: Hierarchy,
    mut transforms: Query<(&BodyHandle, &mut Transform)>,
    mut bodies: Query<
        (Entity, Ref<BodyHandle>, Option<(&mut LinearVelocity, &mut AngularVelocity)>),
        Owners<BodyHandle>,
    >,
    edits: Edits,
) {
    let mut entities = Vec::new();
    for (entity, body, velocities) in &mut bodies {
        if body.linked(&physics, entity).is_none() {
            continue;
        }
        entities.push(entity);
        // The velocities of an entity that has just been brought back may be only defaults.
        if let (true, Some((mut linear, mut angular))) = (edits.ticks().contains(body.added()), velocities)
            && (*linear, *angular) == Default::default()
        {
            (*linear, *angular) = velocities::of_body(&physics, body.id());
        }
    }
    pending.stale_velocities.extend(&entities);
    entities.sort_by_cached_key(|&entity| hierarchy.ancestors(entity).count());
    read_poses(&physics, &mut hierarchy, &mut transforms, entities, |entity, tracked, pose, transform| {
        let pose = pose.with(pending.edited.get(&entity).copied().unwrap_or_default(), tracked.current);
        (tracked.previous, tracked.current) = (pose, pose);
        if Pose::of(transform) != pose {
            pose.write_to(transform);
        }
    });
}
