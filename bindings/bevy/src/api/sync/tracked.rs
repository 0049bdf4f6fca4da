//! The true transforms, behind those that are interpolated.

use bevy_ecs::prelude::*;
use bevy_math::{BVec3, Quat, Vec3};
use bevy_transform::components::Transform;

use super::{
    super::{BodyHandle, PhysicsWorld, space, time::Clocks},
    Edits, Pending,
    hierarchy::{Move, move_body},
    links::Link,
    pending::Change,
};
use crate::report::Report;

/// A `Transform` without its scale.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Pose {
    pub translation: Vec3,
    pub rotation: Quat,
}

impl Pose {
    pub fn of(transform: &Transform) -> Self {
        Self { translation: transform.translation, rotation: transform.rotation }
    }

    #[inline]
    pub fn write_to(self, transform: &mut Transform) {
        transform.translation = self.translation;
        transform.rotation = self.rotation;
    }

    /// This pose, with the `edited` parts of another.
    pub fn with(self, edited: Edited, other: Self) -> Self {
        Self {
            translation: Vec3::select(edited.axes, other.translation, self.translation),
            rotation: if edited.rotation { other.rotation } else { self.rotation },
        }
    }
}

/// The parts of a pose that the game has changed.
#[derive(Clone, Copy, Default)]
pub struct Edited {
    axes: BVec3,
    rotation: bool,
}

/// On every body and collider, and on their ancestors. After a pull, the entity's `Transform` is the
/// [blend](Self::blend) of these poses, so any difference from that is the game's edit.
#[derive(Component, Default)]
pub struct Tracked {
    /// The local pose before the last step.
    pub previous: Pose,
    /// The true local pose.
    pub current: Pose,
    pub scale: Vec3,
    /// The `LinearVelocity` as the plugin last saw it.
    pub velocity: space::Vector,
    /// Whether the fields above have been read from the `Transform`.
    pub is_read: bool,
    /// Whether it has had a body or a collider below it.
    pub is_ancestor: bool,
    /// Whether it has had a body below it.
    pub is_above_bodies: bool,
    /// Whether it is a body whose `Transform` is simply the engine's pose, and has no bodies below it.
    pub is_direct: bool,
    /// Whether it is a body that follows its `Transform`.
    pub is_animated: bool,
    /// Whether it is a [carried](super::carrying) body.
    pub is_carried: bool,
    /// Whether it is never interpolated.
    pub snaps: bool,
}

impl Tracked {
    pub fn read(&mut self, transform: &Transform) {
        (self.previous, self.current) = (Pose::of(transform), Pose::of(transform));
        (self.scale, self.is_read) = (transform.scale, true);
    }

    pub fn transform(&self) -> Transform {
        Transform {
            translation: self.current.translation,
            rotation: self.current.rotation,
            scale: space::simulated_scale(self.scale),
        }
    }

    /// The pose a share `alpha` of the way through the last step. What has not changed comes back to the bit.
    #[inline]
    pub fn blend(&self, alpha: f32) -> Pose {
        let (from, to) = (self.previous, self.current);
        if alpha == 1.0 {
            return to;
        }
        Pose {
            translation: from.translation + alpha * (to.translation - from.translation),
            rotation: if from.rotation == to.rotation {
                to.rotation
            } else {
                from.rotation.lerp(to.rotation, alpha)
            },
        }
    }

    /// Takes the pose that a step has given the body.
    #[inline]
    pub fn advance(&mut self, pose: Pose, transform: &mut Transform) {
        self.current = pose;
        if self.snaps {
            self.previous = pose;
        }
        pose.write_to(transform);
    }
}

/// Takes the parts of each `Transform` that the game has changed. So a system that only turns a falling body,
/// or sorts it by depth, does not pull it back to where it was drawn.
pub fn take_edits(
    mut physics: ResMut<PhysicsWorld>,
    mut pending: ResMut<Pending>,
    transforms: Query<(Entity, Ref<Transform>), With<Tracked>>,
    mut nodes: Query<(&mut Tracked, Option<&BodyHandle>)>,
    (mut edits, clocks, report): (Edits, Clocks, Report),
) {
    let (alpha, is_about_to_step) = (edits.progress.alpha, edits.progress.is_about_to_step());
    let are_stopped = clocks.are_stopped();
    let index_of = |entity, _: &Transform| Some(nodes.get(entity).ok()?.1.map_or(0, Link::index));
    for (_, entity) in edits.in_order(edits.transform_ticks(), &transforms, index_of) {
        let (Ok((_, transform)), Ok((mut tracked, body))) = (transforms.get(entity), nodes.get_mut(entity))
        else {
            continue;
        };
        let (shown, new) = (tracked.blend(alpha), Pose::of(&transform));
        let is_rescaled = transform.scale != tracked.scale;
        if !tracked.is_read || (shown == new && !is_rescaled) {
            continue;
        }
        if !transform.is_finite() || transform.rotation.length_squared() == 0.0 {
            report.refused::<Transform>(entity, "it is not finite, or its rotation is zero");
            continue;
        }

        let edited = Edited {
            axes: new.translation.cmpne(shown.translation),
            rotation: new.rotation != shown.rotation,
        };
        tracked.current = tracked.current.with(edited, new);
        tracked.scale = transform.scale;
        // An animated body travels during the step, and is drawn so, like what stands on it.
        let travels = tracked.is_animated && !is_rescaled && !are_stopped;
        if travels {
            pending.travellers.insert(entity);
        }
        if !(travels && is_about_to_step) || tracked.snaps {
            tracked.previous = tracked.previous.with(edited, new);
        }

        let is_alone =
            tracked.is_direct && !tracked.is_ancestor && !is_rescaled && space::is_simulated(new.rotation);
        match body.map(BodyHandle::id) {
            // A game may move a whole crowd in this way, so it is spared the hierarchy.
            Some(body)
                if is_alone
                    && !physics.needs_refresh
                    && physics.contains_body(body)
                    && !pending.changes.contains_key(&entity) =>
            {
                let Pose { translation, rotation } = tracked.current;
                let to = Move {
                    position: Some(space::to_vector(translation)),
                    rotation: edited.rotation.then(|| rotation.as_dquat()),
                    travels,
                };
                report.check::<Transform, _>(entity, move_body(&mut physics, body, to));
            }
            _ => {
                pending.edited.insert(entity, edited);
                pending.note(entity, if travels { Change::TRAVELS } else { Change::MOVED });
            }
        }
    }
}
