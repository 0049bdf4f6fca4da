//! The engine's world as a resource, and its gravity.

use std::ops::{Deref, DerefMut};

use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use throng::Error;

use super::{
    engine::{Snapshot, World},
    space::Vector,
};

/// The engine's [`World`], to which this dereferences. Use it for particles, attractors, blasts, tiles,
/// snapshots, and whatever else has no component.
///
/// [`BodyHandle`](super::BodyHandle) and its like give an entity's handles, and
/// [`entity_of`](crate::entity_of) goes back from the engine's user data. What you set here holds until the
/// component for it changes. The transforms and velocities of awake bodies follow after the next step.
#[derive(Resource, Debug)]
pub struct PhysicsWorld {
    world: World,
    pub(super) needs_refresh: bool,
    /// Whether it has yet to get the plugin's settings.
    is_new: bool,
}

impl PhysicsWorld {
    /// Goes back to a snapshot, as [`World::restore`] does, and has the entities [follow](Self::refresh).
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        self.world.restore(snapshot).map(|()| self.refresh())
    }

    /// Has the next sync read every body's pose and velocity back, and match the world to the entities that
    /// exist. Call it after you have replaced the world, or moved a static body through it.
    pub fn refresh(&mut self) {
        self.needs_refresh = true;
    }
}

impl Default for PhysicsWorld {
    fn default() -> Self {
        Self { world: World::new(), needs_refresh: true, is_new: true }
    }
}

impl Deref for PhysicsWorld {
    type Target = World;

    #[inline]
    fn deref(&self) -> &World {
        &self.world
    }
}

impl DerefMut for PhysicsWorld {
    #[inline]
    fn deref_mut(&mut self) -> &mut World {
        &mut self.world
    }
}

/// The acceleration of every dynamic body, character and particle. Unless you insert this, it is 9.81 m/s²
/// downwards, in the plugin's [length unit](super::PhysicsPlugins::with_length_unit).
#[derive(Resource, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
pub struct Gravity(pub Vector);

impl Gravity {
    /// No gravity, as in a top-down game.
    pub const ZERO: Self = Self(Vector::ZERO);
}

impl Default for Gravity {
    fn default() -> Self {
        Self(9.81 * Vector::NEG_Y)
    }
}

/// The length unit that the plugin was given.
#[derive(Resource)]
pub(super) struct LengthUnit(pub f32);

impl PhysicsWorld {
    pub(super) fn configure(&mut self, unit: f32) {
        self.is_new = false;
        self.set_threads(crate::threads::of_compute_pool());
        if let Err(error) = self.set_length_unit(unit) {
            log::error!("the length unit is refused: {error}");
        }
    }
}

/// A game may start afresh by inserting a new [`PhysicsWorld`].
pub(super) fn apply_settings(
    mut physics: ResMut<PhysicsWorld>,
    gravity: Option<Res<Gravity>>,
    unit: Res<LengthUnit>,
) {
    let is_new = physics.is_new;
    if is_new {
        physics.configure(unit.0);
    }
    if let Some(gravity) = gravity.filter(|gravity| gravity.is_changed() || is_new)
        && let Err(error) = physics.set_gravity(gravity.0)
    {
        log::error!("the Gravity is refused: {error}");
    }
}
