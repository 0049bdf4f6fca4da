//! The components of a body.

use bevy_derive::{Deref, DerefMut};
use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use throng::{BodyKind, Error};

use super::{
    BodyHandle, Forces,
    engine::World,
    space::{self, Angular, Vector},
    sync::Property,
};

/// Makes its entity a rigid body. Its [`Collider`](super::Collider)s are on the entity and on its
/// descendants.
///
/// The body is where the entity's `Transform` puts it, and changing that teleports it. Its mass comes from
/// its colliders, unless it has a [`Mass`].
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(BodyHandle, LinearVelocity, AngularVelocity, Forces)]
pub enum RigidBody {
    /// Gravity, forces, contacts and joints move it.
    #[default]
    Dynamic,
    /// It does not move, and costs a step nothing.
    Static,
    /// Only its velocity moves it. It pushes and carries other bodies, and nothing pushes it back.
    Kinematic,
    /// It follows its `Transform`, pushing and carrying what it meets on the way. Move it in `FixedUpdate`,
    /// so that each step has its share of the way.
    Animated,
    /// It walks, as its [`Character`](super::Character) says.
    Character,
}

impl RigidBody {
    pub(super) fn kind(self) -> BodyKind {
        match self {
            Self::Dynamic => BodyKind::Dynamic,
            Self::Static => BodyKind::Static,
            Self::Kinematic | Self::Animated => BodyKind::Kinematic,
            Self::Character => BodyKind::Character,
        }
    }
}

/// The velocity of a body's centre of mass, in the world. Read it, or set it.
#[derive(Component, Clone, Copy, Debug, Default, Deref, DerefMut, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct LinearVelocity(pub Vector);

/// A body's angular velocity in the world, in radians per second. Read it, or set it.
#[derive(Component, Clone, Copy, Debug, Default, Deref, DerefMut, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct AngularVelocity(pub Angular);

/// A body's mass, in place of the sum of its colliders' masses. Their densities still decide how it is
/// spread.
#[derive(Component, Clone, Copy, Debug, Deref, DerefMut, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
pub struct Mass(pub f32);

/// A factor on the [`Gravity`](super::Gravity) of one body.
#[derive(Component, Clone, Copy, Debug, Deref, DerefMut, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
pub struct GravityScale(pub f32);

/// Drag. At a rate of `r`, a body's speed falls by about a factor of e every `1 / r` seconds.
#[derive(Component, Clone, Copy, Debug, Default, Deref, DerefMut, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct LinearDamping(pub f32);

/// As [`LinearDamping`], for the angular velocity.
#[derive(Component, Clone, Copy, Debug, Default, Deref, DerefMut, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct AngularDamping(pub f32);

/// The axes of the world along or about which nothing pushes a body. An [`AngularVelocity`] that you set
/// still turns it. In 2D, the rotation is that about z.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct LockedAxes {
    /// The locks along x, y and z. A body that has one costs as much as one with a joint.
    pub translation: [bool; 3],
    /// The locks about x, y and z.
    pub rotation: [bool; 3],
}

impl LockedAxes {
    /// The body moves, but does not turn.
    pub const ROTATION_LOCKED: Self = Self { rotation: [true; 3], ..Self::new() };
    /// The body turns, but does not move.
    pub const TRANSLATION_LOCKED: Self = Self { translation: [true; 3], ..Self::new() };
    /// The body neither moves nor turns.
    pub const ALL_LOCKED: Self = Self { translation: [true; 3], rotation: [true; 3] };

    /// No locks.
    pub const fn new() -> Self {
        Self { translation: [false; 3], rotation: [false; 3] }
    }
}

macro_rules! locks {
    ($($name:ident: $field:ident[$axis:literal], $what:literal;)*) => {
        impl LockedAxes {$(
            #[doc = concat!("Also locks the ", $what, ".")]
            pub const fn $name(mut self) -> Self {
                self.$field[$axis] = true;
                self
            }
        )*}
    };
}

locks! {
    lock_translation_x: translation[0], "motion along x";
    lock_translation_y: translation[1], "motion along y";
    lock_translation_z: translation[2], "motion along z";
    lock_rotation_x: rotation[0], "rotation about x";
    lock_rotation_y: rotation[1], "rotation about y";
    lock_rotation_z: rotation[2], "rotation about z";
}

/// Makes a body strike the first thing on its path within the step, and not in the next. No body needs this
/// to keep from passing through things.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct Bullet;

/// Keeps a body awake, and with it all that it touches.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct SleepingDisabled;

/// A body with this keeps its state, but does not move, collide or overlap. Bevy's `Disabled` does the same.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct RigidBodyDisabled;

/// The `Transform` of a body with this always has the pose of the last step, and is not interpolated.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct NoTransformEasing;

impl Property for AngularVelocity {
    type Handle = BodyHandle;

    #[inline]
    fn apply(value: Option<Self>, world: &mut World, body: &BodyHandle) -> Result<(), Error> {
        match value {
            Some(Self(velocity)) if velocity != Angular::from(world.angular_velocity(body.id())?) => {
                world.set_angular_velocity(body.id(), velocity)
            }
            _ => Ok(()),
        }
    }
}

impl Property for Mass {
    type Handle = BodyHandle;

    fn apply(value: Option<Self>, world: &mut World, body: &BodyHandle) -> Result<(), Error> {
        world.set_mass(body.id(), value.map(|mass| mass.0))
    }
}

impl Property for GravityScale {
    type Handle = BodyHandle;

    fn apply(value: Option<Self>, world: &mut World, body: &BodyHandle) -> Result<(), Error> {
        world.set_gravity_scale(body.id(), value.map_or(1.0, |scale| scale.0))
    }
}

impl Property for LinearDamping {
    type Handle = BodyHandle;

    fn apply(value: Option<Self>, world: &mut World, body: &BodyHandle) -> Result<(), Error> {
        world.set_linear_damping(body.id(), value.unwrap_or_default().0)
    }
}

impl Property for AngularDamping {
    type Handle = BodyHandle;

    fn apply(value: Option<Self>, world: &mut World, body: &BodyHandle) -> Result<(), Error> {
        world.set_angular_damping(body.id(), value.unwrap_or_default().0)
    }
}

impl Property for LockedAxes {
    type Handle = BodyHandle;

    fn apply(value: Option<Self>, world: &mut World, body: &BodyHandle) -> Result<(), Error> {
        let Self { translation, rotation } = value.unwrap_or_default();
        space::lock_rotation(world, body.id(), rotation)?;
        world.set_locked_translation(body.id(), std::array::from_fn(|axis| translation[axis]))
    }
}

impl Property for Bullet {
    type Handle = BodyHandle;

    fn apply(value: Option<Self>, world: &mut World, body: &BodyHandle) -> Result<(), Error> {
        world.set_bullet(body.id(), value.is_some())
    }
}

impl Property for SleepingDisabled {
    type Handle = BodyHandle;

    fn apply(value: Option<Self>, world: &mut World, body: &BodyHandle) -> Result<(), Error> {
        world.set_can_sleep(body.id(), value.is_none())
    }
}
