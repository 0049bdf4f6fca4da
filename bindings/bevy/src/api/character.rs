//! Characters: bodies that walk.

use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use throng::{BodyId, BodyKind, Error};

use super::{
    BodyHandle, PhysicsWorld, RigidBody,
    engine::{self, World},
    space::Vector,
    sync::{Edits, Pending, Property, Tracked},
};
use crate::{entity_of, report::Report, user_data::entity_or_placeholder};

/// Tells a [`RigidBody::Character`] what to do, and makes its entity one unless it is given another kind.
/// Give it one solid collider, such as an upright capsule.
///
/// It slides along walls, climbs slopes and steps, rides platforms and pushes crates. It never tips over, and
/// only you turn it.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(RigidBody::Character, CharacterContacts)]
pub struct Character {
    /// The velocity that it keeps, relative to its ground. Under gravity only the level part counts.
    pub walk: Vector,
    /// The steepest slope that it stands on, in radians. The default is 50°.
    pub max_slope: f32,
    /// The highest step that it walks up. By default that is three quarters of its radius.
    pub step_height: Option<f32>,
    /// Which way is up. By default that is against gravity.
    pub up: Option<Vector>,
    /// The speed of a [jump](Self::jump) that it has yet to make.
    pub pending_jump: Option<f32>,
    /// Whether it has yet to [drop](Self::drop_through).
    pub pending_drop: bool,
}

impl Character {
    /// Jumps at this upward speed, and so rises by `speed² / 2 g`. That works in the air too, so ask its
    /// [`CharacterContacts`] first.
    pub fn jump(&mut self, speed: f32) {
        self.pending_jump = Some(speed);
    }

    /// Falls through the [`OneWay`](super::OneWay) colliders that it stands on.
    pub fn drop_through(&mut self) {
        self.pending_drop = true;
    }
}

impl Default for Character {
    fn default() -> Self {
        Self {
            walk: Vector::ZERO,
            max_slope: 50_f32.to_radians(),
            step_height: None,
            up: None,
            pending_jump: None,
            pending_drop: false,
        }
    }
}

/// What a [`Character`] met in the last step.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CharacterContacts {
    /// What it stands on.
    pub ground: Option<Touch>,
    /// What was too steep for it.
    pub wall: Option<Touch>,
    /// What it struck its head on.
    pub ceiling: Option<Touch>,
    /// Whether it had no room, as between a moving wall and a fixed one.
    pub is_squeezed: bool,
}

impl CharacterContacts {
    /// Whether it stands on something.
    pub fn is_grounded(&self) -> bool {
        self.ground.is_some()
    }

    fn of(world: &World, body: BodyId) -> Result<Self, Error> {
        let [ground, wall, ceiling] =
            [world.ground(body)?, world.wall(body)?, world.ceiling(body)?].map(|touch| touch.map(Touch::new));
        Ok(Self { ground, wall, ceiling, is_squeezed: world.is_squeezed(body)? })
    }
}

/// A solid that a character has met.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Touch {
    /// The entity of the collider.
    pub entity: Entity,
    /// The entity of its body, if it has one.
    pub body: Option<Entity>,
    /// The point on the solid.
    pub point: Vector,
    /// The unit normal, which points out of the solid.
    pub normal: Vector,
    /// The velocity of the solid's surface there.
    pub velocity: Vector,
}

impl Touch {
    fn new(touch: engine::Touch) -> Self {
        Self {
            entity: entity_or_placeholder(touch.target.collider_data),
            body: entity_of(touch.target.body_data),
            point: touch.point.into(),
            normal: touch.normal.into(),
            velocity: touch.velocity.into(),
        }
    }
}

impl Property for Character {
    type Handle = BodyHandle;

    fn apply(value: Option<Self>, world: &mut World, body: &BodyHandle) -> Result<(), Error> {
        let (body, character) = (body.id(), value.unwrap_or_default());
        // A character that has become a ragdoll for a while keeps its component.
        if world.body_kind(body)? != BodyKind::Character {
            return Ok(());
        }
        world.set_walk(body, character.walk)?;
        world.set_max_slope(body, character.max_slope)?;
        world.set_step_height(body, character.step_height)?;
        world.set_up(body, character.up.map(Into::into))
    }
}

pub(super) fn apply_jumps(
    mut physics: ResMut<PhysicsWorld>,
    mut pending: ResMut<Pending>,
    mut queries: ParamSet<(Query<(Entity, Ref<Character>)>, Query<(&mut Character, &BodyHandle)>)>,
    handles: Query<&BodyHandle>,
    mut edits: Edits,
    report: Report,
) {
    let jumpers = edits.in_order(edits.ticks(), &queries.p0(), |entity, character| {
        (character.pending_jump.is_some() || character.pending_drop)
            .then(|| handles.get(entity).ok())
            .flatten()
            .map(|body| body.id().index())
    });
    let mut characters = queries.p1();
    for (_, entity) in jumpers {
        let Ok((mut character, body)) = characters.get_mut(entity) else { continue };
        let (jump, drops) = (character.pending_jump.take(), std::mem::take(&mut character.pending_drop));
        if physics.body_kind(body.id()) != Ok(BodyKind::Character) {
            continue;
        }
        if let Some(speed) = jump {
            report.check::<Character, _>(entity, physics.jump(body.id(), speed));
            pending.stale_velocities.push(entity);
        }
        if drops {
            report.check::<Character, _>(entity, physics.drop_through(body.id()));
        }
    }
}

/// Reads what the characters that have moved have met.
pub(super) fn read_contacts(
    physics: Res<PhysicsWorld>,
    mut characters: Query<(&BodyHandle, &mut CharacterContacts), Changed<Tracked>>,
) {
    for (body, mut contacts) in &mut characters {
        contacts.set_if_neq(CharacterContacts::of(&physics, body.id()).unwrap_or_default());
    }
}
