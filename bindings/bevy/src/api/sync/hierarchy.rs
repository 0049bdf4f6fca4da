//! Between the hierarchy's local transforms and the engine's poses in the world.
//!
//! `GlobalTransform` is never read. It is a frame late, and interpolated.

use bevy_ecs::{prelude::*, system::SystemParam};
use bevy_math::DQuat;
use bevy_transform::components::Transform;
use throng::{BodyId, Error};

use super::{
    super::{
        BodyHandle, RigidBody, Stretch,
        engine::World,
        space::{self, Rotation, Vector},
    },
    Pending, Tracked,
    pending::Change,
    tracked::Pose,
};
use crate::frame::{Frame, is_same_rotation};

#[derive(SystemParam)]
pub struct Hierarchy<'w, 's> {
    pub nodes: Query<'w, 's, &'static mut Tracked>,
    pub kinds: Query<'w, 's, &'static RigidBody>,
    parents: Query<'w, 's, &'static ChildOf>,
    children: Query<'w, 's, &'static Children, With<Tracked>>,
}

/// Where a body or a collider is, as the engine takes it.
pub struct Placement {
    pub position: Vector,
    pub rotation: Rotation,
    pub stretch: Stretch,
}

impl From<Frame> for Placement {
    fn from(frame: Frame) -> Self {
        let frame = simulated(frame);
        Self {
            position: space::to_vector(frame.translation.as_vec3()),
            rotation: space::to_rotation(frame.given),
            stretch: Stretch(space::to_matrix(frame.stretch)),
        }
    }
}

/// The same frame, with a rotation that a body can have.
fn simulated(frame: Frame) -> Frame {
    frame.with_rotation(space::simulated_part(frame.rotation))
}

impl Hierarchy<'_, '_> {
    pub fn parent(&self, entity: Entity) -> Option<Entity> {
        self.parents.get(entity).ok().map(ChildOf::parent)
    }

    pub fn ancestors(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        self.parents.iter_ancestors(entity)
    }

    /// The descendants that are bodies or colliders, or lead to any.
    pub fn descendants(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        self.children.iter_descendants(entity).filter(|&below| self.nodes.contains(below))
    }

    /// The nearest body at or above an entity.
    pub fn body_of(&self, entity: Entity) -> Option<Entity> {
        [entity].into_iter().chain(self.ancestors(entity)).find(|&entity| self.kinds.contains(entity))
    }

    /// Whether an entity is a body that goes its own way, whatever the bodies above it do.
    pub fn is_free(
        &self,
        world: &World,
        bodies: &Query<(&BodyHandle, &mut Transform)>,
        entity: Entity,
    ) -> bool {
        matches!(self.kinds.get(entity), Ok(RigidBody::Dynamic | RigidBody::Character))
            && bodies.get(entity).is_ok_and(|(body, _)| world.is_body_enabled(body.id()) == Ok(true))
    }

    pub fn local(&self, entity: Entity) -> Transform {
        self.nodes.get(entity).map_or(Transform::IDENTITY, Tracked::transform)
    }

    /// The true frame of an entity, in the world.
    pub fn frame(&self, entity: Entity) -> Frame {
        self.parent_frame(entity).then(&self.local(entity))
    }

    pub fn parent_frame(&self, entity: Entity) -> Frame {
        self.parent(entity).map_or(Frame::IDENTITY, |parent| self.frame(parent))
    }

    /// The frame of an entity, as seen from the pose of a `body` at or above it.
    pub fn frame_on(&self, body: Entity, entity: Entity) -> Frame {
        match self.parent(entity) {
            Some(parent) if entity != body => self.frame_on(body, parent).then(&self.local(entity)),
            _ => simulated(self.frame(entity)).without_pose(),
        }
    }

    /// The local pose that puts an entity where the engine has its body, under a `parent` with this frame. A
    /// part that is right already stays as it is, so that rounding does not add up.
    pub fn pose_of_body(
        &self,
        entity: Entity,
        parent: &Frame,
        world: &World,
        body: BodyId,
    ) -> Result<Pose, Error> {
        let local = self.local(entity);
        let (own, mut pose) = (parent.then(&local), Pose::of(&local));
        let position = Vector::from(world.position(body)?);
        if position != space::to_vector(own.translation.as_vec3()) {
            let translation = parent.local_translation(space::moved_precisely(own.translation, position));
            pose.translation = if translation.is_finite() { translation } else { pose.translation };
        }
        let (old, new) = (space::simulated_part(own.rotation), space::from_rotation(world.rotation(body)?));
        if !is_same_rotation(old, new) {
            pose.rotation = parent.local_rotation(new * old.inverse() * own.rotation);
        }
        Ok(pose)
    }

    /// Moves a body to where the hierarchy has its entity, unless that is where its pose was rounded to.
    pub fn place(&self, entity: Entity, world: &mut World, body: BodyId, travels: bool) -> Result<(), Error> {
        let (parent, local) = (self.parent_frame(entity), self.local(entity));
        let own = parent.then(&local);
        let now = space::moved_precisely(own.translation, world.position(body)?.into());
        let is_there = parent.local_translation(now) == local.translation;
        let position = (!is_there).then(|| space::to_vector(own.translation.as_vec3()));
        move_body(world, body, Move { position, rotation: Some(simulated(own).given), travels })
    }
}

/// A change of a body's pose.
pub struct Move {
    pub position: Option<Vector>,
    pub rotation: Option<DQuat>,
    /// Whether the body goes there during the next step, and not at once. A disabled one cannot.
    pub travels: bool,
}

/// A rotation that differs only by rounding is left out, as it would wake the body and change its bits.
#[inline]
pub fn move_body(world: &mut World, body: BodyId, to: Move) -> Result<(), Error> {
    let position = to.position.map_or(world.position(body)?, Into::into);
    if to.rotation.is_none() && !to.travels {
        return if position == world.position(body)? { Ok(()) } else { world.set_position(body, position) };
    }
    let now = world.rotation(body)?;
    let turned =
        to.rotation.filter(|&rotation| !is_same_rotation(rotation.normalize(), space::from_rotation(now)));
    let rotation = turned.map_or(now, |rotation| space::to_rotation(rotation).into());
    if to.travels && world.is_body_enabled(body)? {
        world.set_target_pose(body, position, rotation)
    } else {
        world.set_pose(body, position, rotation)
    }
}

/// Passes each change down to the descendants that it affects, and tracks the ancestors of all that has
/// changed.
pub fn spread_changes(
    mut commands: Commands,
    mut pending: ResMut<Pending>,
    mut hierarchy: Hierarchy,
    transforms: Query<&Transform>,
    mut stack: Local<Vec<Entity>>,
) {
    for index in 0..pending.changes.len() {
        let (&root, &change) = pending.changes.get_index(index).expect("none is removed");
        stack.extend(change.spreads.then_some(root));
        while let Some(entity) = stack.pop() {
            let children = hierarchy.children.get(entity).into_iter().flatten();
            for &child in children.filter(|&&child| hierarchy.nodes.contains(child)) {
                // A child that will spread as much itself is left to do so.
                let known = pending.changes.get(&child).copied().unwrap_or_default();
                if !known.spreads || (change.moved && !known.moved) {
                    pending.note(child, Change { travels: false, reshaped: false, ..change });
                    stack.push(child);
                }
            }
        }
    }

    let mut newly_tracked = bevy_ecs::entity::EntityHashSet::new();
    for &entity in pending.changes.keys() {
        let Ok(mut tracked) = hierarchy.nodes.get_mut(entity) else { continue };
        if !tracked.is_read {
            tracked.read(transforms.get(entity).unwrap_or(&Transform::IDENTITY));
        }
        let is_body = hierarchy.kinds.contains(entity);
        for ancestor in hierarchy.parents.iter_ancestors(entity) {
            if let Ok(mut tracked) = hierarchy.nodes.get_mut(ancestor) {
                tracked.is_ancestor = true;
                tracked.is_above_bodies |= is_body;
                tracked.is_direct &= !is_body;
            } else if newly_tracked.insert(ancestor) {
                let mut tracked = Tracked { is_ancestor: true, is_above_bodies: true, ..Tracked::default() };
                tracked.read(transforms.get(ancestor).unwrap_or(&Transform::IDENTITY));
                commands.entity(ancestor).try_insert(tracked);
            }
        }
    }
}
