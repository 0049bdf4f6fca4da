//! Writing the results of a step to the components.

use bevy_ecs::{
    entity::{Entities, EntityIndexSet},
    prelude::*,
};
use bevy_transform::components::Transform;
use throng::BodyId;

use super::{
    super::{
        AngularVelocity, BodyHandle, LinearVelocity, PhysicsWorld, RigidBody,
        engine::{BodyPose, World},
        space,
    },
    Pending, Tracked,
    hierarchy::Hierarchy,
    tracked::Pose,
};
use crate::{
    changes::{ALL_IN_TABLES, Column},
    entity_of,
    frame::Frame,
};

pub type Velocities = (&'static mut LinearVelocity, &'static mut AngularVelocity);

/// What a step writes to in one of Bevy's tables.
struct Table<'w> {
    transforms: Column<'w, Transform>,
    tracked: Column<'w, Tracked>,
    linear: Column<'w, LinearVelocity>,
    angular: Column<'w, AngularVelocity>,
}

/// The cost follows the number of bodies that are awake. `Query::get_mut` would find each column anew for
/// each of them, which takes three times as long.
pub fn moved_bodies(
    mut physics: ResMut<PhysicsWorld>,
    mut queries: ParamSet<(
        Query<(Entity, &mut Transform, &mut Tracked, Velocities)>,
        (Hierarchy, Query<(&BodyHandle, &mut Transform)>),
    )>,
    entities: &Entities,
    mut indirect: Local<EntityIndexSet>,
) {
    let (mut bodies, mut tables) = (queries.p0(), Vec::new());
    for (rows, transforms, tracked, (linear, angular)) in bodies.contiguous_iter_mut().expect(ALL_IN_TABLES) {
        let index = entities.get_spawned(rows[0]).expect("it is in a table").table_id.as_usize();
        tables.resize_with(tables.len().max(index + 1), || None);
        tables[index] = Some(Table {
            transforms: transforms.into(),
            tracked: tracked.into(),
            linear: linear.into(),
            angular: angular.into(),
        });
    }
    let world: &World = &physics;
    world.moved_bodies().for_each(|moved| {
        if let Some(entity) = entity_of(moved.user_data)
            && let Ok(location) = entities.get_spawned(entity)
            && let Some(Some(table)) = tables.get_mut(location.table_id.as_usize())
            && !table.write(location.table_row.index(), world, moved)
        {
            indirect.insert(entity);
        }
    });
    if !indirect.is_empty() {
        let (mut hierarchy, mut bodies) = queries.p1();
        through_hierarchy(&mut physics, &mut hierarchy, &mut bodies, &mut indirect);
    }
}

impl Table<'_> {
    /// Returns false if the body's pose must go through the hierarchy.
    #[inline(always)]
    fn write(&mut self, row: usize, world: &World, moved: BodyPose) -> bool {
        let (linear, angular) = velocities_of(world, moved.body);
        self.linear.set_if_neq(row, linear);
        self.angular.set_if_neq(row, angular);
        let Tracked { is_animated, is_direct, current, .. } = self.tracked.values[row];
        // An animated body has stopped at its `Transform`, unless it was given a velocity.
        if is_animated && (linear, angular) == Default::default() {
            return true;
        }
        if is_direct {
            let translation = space::moved_to(current.translation, moved.position.into());
            let pose = Pose { translation, rotation: space::from_pose(moved.rotation) };
            self.tracked.change(row).advance(pose, self.transforms.change(row));
        }
        is_direct
    }
}

#[inline(always)]
fn velocities_of(world: &World, body: BodyId) -> (LinearVelocity, AngularVelocity) {
    let (linear, angular) =
        (world.velocity(body).unwrap_or_default(), world.angular_velocity(body).unwrap_or_default());
    (LinearVelocity(linear.into()), AngularVelocity(angular.into()))
}

pub fn write_velocities(
    world: &World,
    body: BodyId,
    mut components: (Mut<LinearVelocity>, Mut<AngularVelocity>),
) {
    if world.contains_body(body) {
        let (linear, angular) = velocities_of(world, body);
        components.0.set_if_neq(linear);
        components.1.set_if_neq(angular);
    }
}

/// A dynamic body or a character goes its own way, whatever a body above it does, so its local pose is found
/// against the parent's new frame. Any other body is carried along, so it keeps its pose against the old
/// frame.
fn through_hierarchy(
    world: &mut World,
    hierarchy: &mut Hierarchy,
    bodies: &mut Query<(&BodyHandle, &mut Transform)>,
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
    bodies: &mut Query<(&BodyHandle, &mut Transform)>,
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

/// Shows an impulse or a jump in the velocities at once. Otherwise an edit of one of their parts would undo
/// it.
pub fn stale_velocities(
    physics: Res<PhysicsWorld>,
    mut pending: ResMut<Pending>,
    mut bodies: Query<(&BodyHandle, Velocities)>,
) {
    for entity in pending.stale_velocities.drain(..) {
        if let Ok((body, velocities)) = bodies.get_mut(entity) {
            write_velocities(&physics, body.id(), velocities);
        }
    }
}
