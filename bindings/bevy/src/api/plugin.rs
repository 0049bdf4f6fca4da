//! The plugin, and where it runs in a frame.

use bevy_app::prelude::*;
use bevy_ecs::{
    intern::Interned,
    prelude::*,
    schedule::{InternedScheduleLabel, ScheduleLabel},
};
use bevy_time::Time;
use bevy_transform::TransformSystems;

use super::*;
use crate::threads;

/// Adds physics to an app. By default it steps in `FixedPostUpdate`, and interpolates the transforms.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct PhysicsPlugins {
    schedule: InternedScheduleLabel,
    length_unit: f32,
    interpolates: bool,
}

/// The plugin's systems, to order your own against.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PhysicsSystems {
    /// In `FixedFirst`: puts the interpolated transforms back at their true poses.
    Settle,
    /// In `FixedPostUpdate`, or the schedule that you chose: takes changes, steps, writes the results to the
    /// components, and sends the events.
    Step,
    /// In `RunFixedMainLoop`, after the fixed steps: interpolates the transforms.
    Interpolate,
    /// In `PostUpdate`, before the transforms are propagated: takes the changes that `Update` made.
    Sync,
}

impl PhysicsPlugins {
    /// Steps in another schedule, such as that of a rollback library, by the `Time` that it has. The
    /// transforms are interpolated only if that is `FixedPostUpdate`, or if you [ask for
    /// it](Self::with_interpolation).
    pub fn new(schedule: impl ScheduleLabel) -> Self {
        let schedule: Interned<dyn ScheduleLabel> = schedule.intern();
        Self { schedule, length_unit: 1.0, interpolates: schedule == FixedPostUpdate.intern() }
    }

    /// Tells how many of your units make a metre, such as 50 in a game of pixels. That scales the engine's
    /// tolerances and the default [`Gravity`]. It converts none of your values.
    pub fn with_length_unit(self, length_unit: f32) -> Self {
        Self { length_unit, ..self }
    }

    /// Whether transforms are drawn between the poses of the last two fixed steps.
    pub fn with_interpolation(self, interpolates: bool) -> Self {
        Self { interpolates, ..self }
    }
}

impl Default for PhysicsPlugins {
    fn default() -> Self {
        Self::new(FixedPostUpdate)
    }
}

impl Plugin for PhysicsPlugins {
    fn build(&self, app: &mut App) {
        let mut physics = PhysicsWorld::default();
        physics.configure(self.length_unit);
        if !app.world().contains_resource::<Gravity>() {
            app.insert_resource(Gravity(physics.length_unit() * Gravity::default().0));
        }
        app.insert_resource(world::LengthUnit(physics.length_unit()))
            .insert_resource(physics)
            .init_resource::<Time<Physics>>()
            .add_message::<CollisionStart>()
            .add_message::<CollisionEnd>()
            .add_message::<JointBroken>()
            .add_message::<ParticleEnter>()
            .add_message::<ParticleExit>()
            .add_plugins(register_types)
            // By now the task pool is there, whatever the order of the plugins.
            .add_systems(PreStartup, |mut physics: ResMut<PhysicsWorld>| {
                physics.set_threads(threads::of_compute_pool());
            })
            .add_systems(self.schedule, sync::tick.in_set(PhysicsSystems::Step).before(PhysicsSystems::Sync))
            .add_systems(
                PostUpdate,
                sync_physics.in_set(PhysicsSystems::Sync).before(TransformSystems::Propagate),
            );

        let ease = sync::ease
            .in_set(PhysicsSystems::Interpolate)
            .in_set(RunFixedMainLoopSystems::AfterFixedMainLoop);
        app.add_systems(FixedFirst, sync::settle.in_set(PhysicsSystems::Settle))
            .add_systems(RunFixedMainLoop, ease);
        sync::build(app, self.interpolates);
        #[cfg(feature = "mesh")]
        app.add_plugins((constructor::plugin, particle_mesh::plugin));
    }
}

/// Registering a type registers those of its fields too.
fn register_types(app: &mut App) {
    app.register_type::<(RigidBody, LinearVelocity, AngularVelocity, Mass, GravityScale, LockedAxes)>()
        .register_type::<(LinearDamping, AngularDamping, Bullet, SleepingDisabled, RigidBodyDisabled)>()
        .register_type::<(Forces, ConstantForce, ConstantTorque, ConstantLocalForce, ConstantLocalTorque)>()
        .register_type::<(Collider, Sensor, Swept, ColliderDisabled, ColliderDensity, CollisionLayers)>()
        .register_type::<(Friction, Restitution, RollingResistance, OneWay, SurfaceVelocity)>()
        .register_type::<(Character, CharacterContacts, Joint, JointDisabled, CollidingEntities, NoTransformEasing)>()
        .register_type::<(Gravity, Time<Physics>)>();
}
