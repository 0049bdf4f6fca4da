//! What happened in a step, as messages and for observers.

use std::collections::{HashMap, HashSet};

use bevy_derive::Deref;
use bevy_ecs::{entity::EntityHashSet, prelude::*};
use bevy_reflect::prelude::*;
use throng::{ColliderId, Participant, ParticleEvent, ParticleId};

use super::{
    BodyHandle, ColliderHandle, JointHandle, PhysicsWorld,
    engine::{Collision, Manifold},
    space::Vector,
};
use crate::{entity_of, user_data::entity_or_placeholder};

/// Two colliders began to touch, or a [`Sensor`](super::Sensor) to overlap a collider. Nothing needs to be
/// switched on for this.
///
/// As a message it comes once, and a sensor is `collider1` unless both are sensors. For observers it comes
/// once for each of the two, with that one as `collider1`.
#[derive(EntityEvent, Message, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CollisionStart {
    /// The entity of one collider.
    #[event_target]
    pub collider1: Entity,
    /// The entity of the other.
    pub collider2: Entity,
    /// The entity of the first collider's body, if it has one.
    pub body1: Option<Entity>,
    /// The entity of the second collider's body, if it has one.
    pub body2: Option<Entity>,
    /// How they met, unless one is a sensor.
    pub impact: Option<Impact>,
}

/// How two solids met.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// Where they touch.
    pub point: Vector,
    /// The unit normal, from the first collider to the second.
    pub normal: Vector,
    /// How fast they were closing along the normal.
    pub speed: f32,
    /// How hard they pushed each other along it, over the step.
    pub impulse: f32,
}

/// The end of a [`CollisionStart`]. Each of those has exactly one, whatever ends it. That of a despawned
/// entity comes in the next step, and names it.
#[derive(EntityEvent, Message, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CollisionEnd {
    /// The entity of one collider.
    #[event_target]
    pub collider1: Entity,
    /// The entity of the other.
    pub collider2: Entity,
    /// The entity of the first collider's body, if it has one.
    pub body1: Option<Entity>,
    /// The entity of the second collider's body, if it has one.
    pub body2: Option<Entity>,
}

/// A [`Joint`](super::Joint) bore more than it could, and no longer holds. Its entity is the target.
#[derive(EntityEvent, Message, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointBroken {
    /// The entity of the joint.
    #[event_target]
    pub joint: Entity,
    /// The size of the force that it bore.
    pub force: f32,
    /// The size of the torque that it bore.
    pub torque: f32,
}

/// A particle entered a sensor, whose entity is the target.
#[derive(EntityEvent, Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ParticleEnter {
    /// The entity of the sensor.
    #[event_target]
    pub sensor: Entity,
    /// The particle.
    pub particle: ParticleId,
    /// The particle's user data.
    pub user_data: u64,
}

/// A particle left a sensor, whose entity is the target, or one of the two was removed.
#[derive(EntityEvent, Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ParticleExit {
    /// The entity of the sensor.
    #[event_target]
    pub sensor: Entity,
    /// The particle.
    pub particle: ParticleId,
    /// The particle's user data.
    pub user_data: u64,
}

/// Add this to a collider or a body, and after each step it has the colliders that touch or overlap that.
#[derive(Component, Clone, Debug, Default, Deref, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct CollidingEntities(EntityHashSet);

impl CollisionStart {
    #[inline(always)]
    fn new(sides: [Participant; 2], impact: Option<Impact>) -> Self {
        let CollisionEnd { collider1, collider2, body1, body2 } = CollisionEnd::new(sides);
        Self { collider1, collider2, body1, body2, impact }
    }

    #[inline(always)]
    fn of_solids(collision: Collision) -> Self {
        let Collision { first, second, point, normal, approach_speed: speed, impulse, .. } = collision;
        Self::new(
            [first, second],
            Some(Impact { point: point.into(), normal: normal.into(), speed, impulse }),
        )
    }
}

impl CollisionEnd {
    #[inline(always)]
    fn new([first, second]: [Participant; 2]) -> Self {
        Self {
            collider1: entity_or_placeholder(first.collider_data),
            collider2: entity_or_placeholder(second.collider_data),
            body1: entity_of(first.body_data),
            body2: entity_of(second.body_data),
        }
    }
}

pub(super) fn write_messages(
    physics: Res<PhysicsWorld>,
    mut starts: MessageWriter<CollisionStart>,
    mut ends: MessageWriter<CollisionEnd>,
    mut enters: MessageWriter<ParticleEnter>,
    mut exits: MessageWriter<ParticleExit>,
) {
    ends.write_batch(physics.collision_exits().map(|exit| CollisionEnd::new([exit.first, exit.second])));
    ends.write_batch(physics.trigger_exits().map(|exit| CollisionEnd::new([exit.trigger, exit.other])));
    starts.write_batch(physics.collision_enters().map(CollisionStart::of_solids));
    starts.write_batch(
        physics.trigger_enters().map(|enter| CollisionStart::new([enter.trigger, enter.other], None)),
    );

    let parts = |event: ParticleEvent| {
        (entity_or_placeholder(event.trigger.collider_data), event.particle, event.particle_data)
    };
    let exit = |(sensor, particle, user_data)| ParticleExit { sensor, particle, user_data };
    let enter = |(sensor, particle, user_data)| ParticleEnter { sensor, particle, user_data };
    exits.write_batch(physics.particle_exits().map(parts).map(exit));
    enters.write_batch(physics.particle_enters().map(parts).map(enter));
}

pub(super) fn note_broken_joints(
    physics: Res<PhysicsWorld>,
    mut handles: Query<&mut JointHandle>,
    mut messages: MessageWriter<JointBroken>,
) {
    for broken in physics.broken_joints() {
        let Some(joint) = entity_of(broken.user_data) else { continue };
        if let Ok(mut handle) = handles.get_mut(joint) {
            handle.is_broken = true;
        }
        messages.write(JointBroken { joint, force: broken.force, torque: broken.torque });
    }
}

pub(super) fn list_colliding_entities(
    physics: Res<PhysicsWorld>,
    mut lists: Query<(&mut CollidingEntities, Option<&BodyHandle>, Option<&ColliderHandle>)>,
    mut manifolds: Local<Vec<Manifold>>,
    mut found: Local<EntityHashSet>,
) {
    // The engine lists contacts by body, so each body is asked once, however many of its colliders have
    // lists.
    let (mut asked, mut touching) = (HashSet::new(), HashMap::<ColliderId, Vec<Participant>>::new());
    for (mut list, body, collider) in &mut lists {
        let of_body = body.and_then(|body| physics.colliders_of(body.id()).ok());
        let alone = collider.map(ColliderHandle::id).filter(|_| of_body.is_none());
        found.clear();
        for own in of_body.into_iter().flatten().chain(alone) {
            if let (Ok(body), Ok(false)) = (physics.body_of(own), physics.is_trigger(own))
                && asked.insert(body)
            {
                physics.contacts_of(body, &mut manifolds).expect("the body is there");
                for Manifold { collision, .. } in &*manifolds {
                    touching.entry(collision.first.collider).or_default().push(collision.second);
                }
            }
            let others = touching
                .get(&own)
                .into_iter()
                .flatten()
                .copied()
                .chain(physics.overlapping(own).into_iter().flatten());
            found.extend(others.filter_map(|other| entity_of(other.collider_data)));
        }
        if list.0 != *found {
            list.0.clone_from(&found);
        }
    }
}

/// An event that may be observed from two sides.
pub(super) trait Sided: EntityEvent + Message + Copy {
    fn other_side(self) -> Option<Self> {
        None
    }
}

impl Sided for CollisionStart {
    fn other_side(self) -> Option<Self> {
        let Self { collider1, collider2, body1, body2, impact } = self;
        let impact = impact.map(|impact| Impact { normal: -impact.normal, ..impact });
        Some(Self { collider1: collider2, collider2: collider1, body1: body2, body2: body1, impact })
    }
}

impl Sided for CollisionEnd {
    fn other_side(self) -> Option<Self> {
        let Self { collider1, collider2, body1, body2 } = self;
        Some(Self { collider1: collider2, collider2: collider1, body1: body2, body2: body1 })
    }
}

impl Sided for JointBroken {}
impl Sided for ParticleEnter {}
impl Sided for ParticleExit {}

/// Triggers the new messages for the entities that are observed. Events that nobody observes cost nothing.
pub(super) fn notify_observers<E>(mut messages: MessageReader<E>, world: &World, mut commands: Commands)
where
    E: Sided + for<'a> Event<Trigger<'a>: Default>,
{
    let observers = world.event_key::<E>().and_then(|key| world.observers().try_get_observers(key));
    let Some(observers) = observers else { return messages.clear() };
    let is_observed = |event: &E| {
        !observers.global_observers().is_empty()
            || observers.entity_observers().contains_key(&event.event_target())
    };
    let sides = messages.read().flat_map(|&event| [Some(event), event.other_side()]).flatten();
    for event in sides.filter(is_observed) {
        commands.queue(move |world: &mut World| {
            // An earlier observer may have despawned the target.
            if world.get_entity(event.event_target()).is_ok() {
                world.trigger(event);
            }
        });
    }
}
