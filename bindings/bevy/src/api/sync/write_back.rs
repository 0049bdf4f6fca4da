//! Writing the results of a step to the components.

use bevy_ecs::{
    entity::{Entities, EntityIndexSet},
    prelude::*,
};
use bevy_transform::components::Transform;

use super::{
    super::{
        AngularVelocity, BodyHandle, LinearVelocity, PhysicsWorld,
        engine::{BodyPose, World},
        space,
    },
    Tracked,
    hierarchy::Hierarchy,
    tracked::Pose,
    velocities,
};
use crate::{
    changes::{ALL_IN_TABLES, Column},
    entity_of,
    frame::Frame,
};

/// What a step writes to in one of Bevy's tables.
struct Table<'w> {
    transforms: Column<'w, Transform>,
    tracked: Column<'w, Tracked>,
    linear: Option<Column<'w, LinearVelocity>>,
    angular: Option<Column<'w, AngularVelocity>>,
}

/// The cost follows the number of bodies that are awake. `Query::get_mut` would find each column anew for
/// each of them, which takes three times as long.
pub fn moved_bodies(
    mut physics: ResMut<PhysicsWorld>,
    mut queries: ParamSet<(
        Query<(
            Entity,
            &mut Transform,
            &mut Tracked,
            Option<&mut LinearVelocity>,
            Option<&mut AngularVelocity>,
        )>,
        (Hierarchy, Query<(&BodyHandle, &mut Transform)>),
    )>,
    entities: &Entities,
    mut indirect: Local<EntityIndexSet>,
) {
    let (mut bodies, mut tables) = (queries.p0(), Vec::new());
    for (rows, transforms, tracked, linear, angular) in bodies.contiguous_iter_mut().expect(ALL_IN_TABLES) {
        let index = entities.get_spawned(rows[0]).expect("it is in a table").table_id.as_usize();
        tables.resize_with(tables.len().max(index + 1), || None);
        tables[index] = Some(Table {
            transforms: transforms.into(),
            tracked: tracked.into(),
            linear: linear.map(Into::into),
            angular: angular.map(Into::into),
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
        let Tracked { is_animated, is_carried, is_direct, is_above_bodies, current, .. } =
            self.tracked.values[row];
        if is_carried {
            return !is_above_bodies;
        }
        let (linear, angular) = velocities::of_body(world, moved.body);
        self.tracked.values[row].velocity = linear.0;
        self.linear.iter_mut().for_each(|column| column.set_if_neq(row, linear));
        self.angular.iter_mut().for_each(|column| column.set_if_neq(row, angular));
        // An animated body has stopped at its `Transform`, unless it was given a velocity.
        if is_animated && (linear, angular) == Default::default() {
            return !is_above_bodies;
        }
        if is_direct {
            let translation = space::moved_to(current.translation, moved.position.into());
            let pose = Pose { translation, rotation: space::from_pose(moved.rotation) };
            self.tracked.change(row).advance(pose, self.transforms.change(row));
        }
        is_direct
    }
}

/// Finds the local poses of the bodies that have `moved`, and of the [free](super::carrying) ones below them.
/// The others below them are put where the hierarchy now has them.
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
    let (free, carried): (Vec<Entity>, Vec<Entity>) =
        below.iter().partition(|&&entity| hierarchy.is_free(world, bodies, entity));
    moved.extend(free);
    let is_own = |entity: &Entity| hierarchy.nodes.get(*entity).is_ok_and(|tracked| !tracked.is_carried);
    let mut moved: Vec<Entity> = moved.drain(..).filter(is_own).collect();
    if !below.is_empty() {
        moved.sort_by_cached_key(|&entity| hierarchy.ancestors(entity).count());
    }
    read_poses(world, hierarchy, bodies, moved, |_, tracked, pose, transform| {
        tracked.advance(pose, transform)
    });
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
