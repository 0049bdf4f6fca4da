//! Writing the results of a step to the components.

use bevy_ecs::{entity::EntityIndexSet, prelude::*};
use bevy_transform::components::Transform;
use throng::BodyId;

use super::{
    super::{AngularVelocity, BodyHandle, LinearVelocity, PhysicsWorld, RigidBody, engine::World, space},
    Pending, Tracked,
    hierarchy::Hierarchy,
    tracked::Pose,
};
use crate::{changes::AlsoDisabled, entity_of, frame::Frame};

pub type Velocities = (&'static mut LinearVelocity, &'static mut AngularVelocity);

/// The cost follows the number of bodies that are awake.
pub fn moved_bodies(
    mut physics: ResMut<PhysicsWorld>,
    mut queries: ParamSet<(
        Query<(&mut Transform, &mut Tracked, Velocities)>,
        (Hierarchy, Query<(&BodyHandle, &mut Transform), AlsoDisabled>),
    )>,
    mut indirect: Local<EntityIndexSet>,
) {
    let mut bodies = queries.p0();
    for moved in physics.moved_bodies() {
        let Some(entity) = entity_of(moved.user_data) else { continue };
        let Ok((mut transform, mut tracked, (mut linear, mut angular))) = bodies.get_mut(entity) else {
            continue;
        };

        write_velocities(&physics, moved.body, (linear.reborrow(), angular.reborrow()));
        // An animated body has stopped at its `Transform`, unless it was given a velocity.
        if tracked.is_animated && (*linear, *angular) == Default::default() {
            continue;
        }
        if tracked.is_direct {
            let translation = space::moved_to(tracked.current.translation, moved.position.into());
            tracked.advance(Pose { translation, rotation: space::from_pose(moved.rotation) }, &mut transform);
        } else {
            indirect.insert(entity);
        }
    }
    if !indirect.is_empty() {
        let (mut hierarchy, mut bodies) = queries.p1();
        through_hierarchy(&mut physics, &mut hierarchy, &mut bodies, &mut indirect);
    }
}

#[inline(always)]
pub fn write_velocities(
    world: &World,
    body: BodyId,
    (mut linear, mut angular): (Mut<LinearVelocity>, Mut<AngularVelocity>),
) {
    if let (Ok(velocity), Ok(angular_velocity)) = (world.velocity(body), world.angular_velocity(body)) {
        linear.set_if_neq(LinearVelocity(velocity.into()));
        angular.set_if_neq(AngularVelocity(angular_velocity.into()));
    }
}

/// A dynamic body or a character goes its own way, whatever a body above it does, so its local pose is found against
/// the parent's new frame. Any other body is carried along, so it keeps its pose against the old frame.
fn through_hierarchy(
    world: &mut World,
    hierarchy: &mut Hierarchy,
    bodies: &mut Query<(&BodyHandle, &mut Transform), AlsoDisabled>,
    moved: &mut EntityIndexSet,
) {
    let mut below = EntityIndexSet::new();
    for &entity in moved.iter() {
        if hierarchy.nodes.get(entity).is_ok_and(|tracked| tracked.is_above_bodies)
            && !below.contains(&entity)
        {
            below.extend(hierarchy.descendants(entity).filter(|&entity| hierarchy.kinds.contains(entity)));
        }
    }
    let kind = |entity: Entity| hierarchy.kinds.get(entity).ok().copied();
    let is_free = |entity: &Entity| matches!(kind(*entity), Some(RigidBody::Dynamic | RigidBody::Character));
    let carried: Vec<Entity> = below.iter().copied().filter(|entity| !is_free(entity)).collect();
    moved.extend(below.iter().copied().filter(is_free));
    let (mut free, mut driven): (Vec<Entity>, Vec<Entity>) = moved.drain(..).partition(is_free);
    if !below.is_empty() {
        free.sort_by_cached_key(|&entity| hierarchy.ancestors(entity).count());
        driven.sort_by_cached_key(|&entity| std::cmp::Reverse(hierarchy.ancestors(entity).count()));
    }

    for group in [driven, free] {
        read_poses(world, hierarchy, bodies, group, |_, tracked, pose, transform| {
            tracked.advance(pose, transform)
        });
    }
    for entity in carried {
        if let Ok((body, _)) = bodies.get(entity) {
            // A pose that the engine refuses was reported when the game set it.
            hierarchy.place(entity, world, body.id(), false).ok();
        }
    }
}

/// Finds the local pose of each of some bodies in turn, and has `write` store it.
pub fn read_poses(
    world: &World,
    hierarchy: &mut Hierarchy,
    bodies: &mut Query<(&BodyHandle, &mut Transform), AlsoDisabled>,
    entities: Vec<Entity>,
    write: impl Fn(Entity, &mut Tracked, Pose, &mut Mut<Transform>),
) {
    // Siblings mostly come together.
    let (mut parent, mut frame) = (None, Frame::IDENTITY);
    for entity in entities {
        if hierarchy.parent(entity) != parent {
            (parent, frame) = (hierarchy.parent(entity), hierarchy.parent_frame(entity));
        }
        if let Ok((body, mut transform)) = bodies.get_mut(entity)
            && let Ok(pose) = hierarchy.pose_of_body(entity, &frame, world, body.id())
            && let Ok(mut tracked) = hierarchy.nodes.get_mut(entity)
        {
            write(entity, &mut tracked, pose, &mut transform);
        }
    }
}

/// Shows an impulse or a jump in the velocities at once. Otherwise an edit of one of their parts would undo it.
pub fn stale_velocities(
    physics: Res<PhysicsWorld>,
    mut pending: ResMut<Pending>,
    mut bodies: Query<(&BodyHandle, Velocities), AlsoDisabled>,
) {
    for entity in pending.stale_velocities.drain(..) {
        if let Ok((body, velocities)) = bodies.get_mut(entity) {
            write_velocities(&physics, body.id(), velocities);
        }
    }
}
