//! The systems of each stage, in their order.

use bevy_app::App;
use bevy_ecs::{
    entity_disabling::DefaultQueryFilters,
    prelude::*,
    schedule::{ScheduleLabel, SingleThreadedExecutor},
    system::ScheduleSystem,
};

use super::{
    super::{time::Clocks, *},
    Pending, Progress, bodies, carrying, colliders, easing, hierarchy, joints, links, pending,
    properties::apply,
    refresh, tracked, velocities, write_back,
};

/// The engine's limit.
const MAX_SUBSTEPS: u32 = 1000;

#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    /// Finds whether a pull cannot wait.
    Look,
    /// Hands the game's changes to the engine.
    Pull,
    /// Puts the transforms back at their true poses.
    Settle,
    /// Steps, and writes the results to components and messages.
    Step,
    /// Triggers the observers.
    Notify,
    /// Interpolates the transforms.
    Ease,
}

pub fn build(app: &mut App, interpolates: bool) {
    app.init_resource::<Pending>().insert_resource(Progress::new(interpolates));
    unfiltered(app, pending::add_observers);

    let is_refresh = |physics: Res<PhysicsWorld>| physics.needs_refresh;
    let relink = (
        refresh::relink::<BodyHandle>,
        refresh::relink::<ColliderHandle>,
        refresh::relink::<JointHandle>,
        refresh::find_stray_colliders,
    );
    let structure = (
        world::apply_settings,
        relink.chain().run_if(is_refresh),
        pending::find_changes,
        tracked::take_edits,
        hierarchy::spread_changes,
        pending::sort,
        refresh::read_bodies.run_if(is_refresh),
        carrying::leave_free_bodies,
        bodies::link,
        colliders::link,
        links::remove_orphans,
    );
    let of_colliders = (
        (apply::<ColliderDensity>, apply::<CollisionLayers>, apply::<Swept>).chain(),
        (apply::<Friction>, apply::<Restitution>, apply::<RollingResistance>).chain(),
        (apply::<OneWay>, apply::<SurfaceVelocity>).chain(),
    );
    // A lock stops the body along its axis, so the velocities come after it. Pushes add to the velocities.
    let of_bodies = (
        (apply::<Mass>, apply::<GravityScale>, apply::<LinearDamping>, apply::<AngularDamping>).chain(),
        (apply::<Bullet>, apply::<SleepingDisabled>, apply::<LockedAxes>).chain(),
        (apply::<ConstantForce>, apply::<ConstantTorque>).chain(),
        (apply::<ConstantLocalForce>, apply::<ConstantLocalTorque>).chain(),
        (velocities::take_edits, apply::<AngularVelocity>, apply::<Character>).chain(),
        (character::apply_jumps, forces::apply_pushes, velocities::read_stale).chain(),
    );
    let contacts = || (character::read_contacts, events::list_colliding_entities).chain();
    let rest = (
        joints::link,
        contacts().run_if(is_refresh.or_else(|clocks: Clocks| clocks.are_stopped())),
        pending::finish,
    );
    add_stage(app, Stage::Pull, (structure.chain(), of_colliders.chain(), of_bodies.chain(), rest.chain()));

    let constants = (
        forces::apply_constant::<ConstantForce>,
        forces::apply_constant::<ConstantLocalForce>,
        forces::apply_constant::<ConstantTorque>,
        forces::apply_constant::<ConstantLocalTorque>,
    );
    let results = (write_back::moved_bodies, events::write_messages, events::note_broken_joints, contacts());
    add_stage(app, Stage::Step, (constants.chain(), carrying::aim, step, results.chain()));

    // A pair that changes from solid to sensor ends and starts in one step, in that order.
    let notify = (
        events::notify_observers::<CollisionEnd>,
        events::notify_observers::<CollisionStart>,
        events::notify_observers::<ParticleExit>,
        events::notify_observers::<ParticleEnter>,
        events::notify_observers::<JointBroken>,
    );
    add_stage(app, Stage::Notify, notify);
    add_stage(app, Stage::Look, (pending::look,));
    add_stage(app, Stage::Settle, (easing::settle,));
    add_stage(app, Stage::Ease, (easing::ease,));
}

/// The systems of a stage are short, and most need the engine's world, so they run in turn on one thread.
fn add_stage<M>(app: &mut App, stage: Stage, systems: impl IntoScheduleConfigs<ScheduleSystem, M>) {
    let mut schedule = Schedule::new(stage);
    schedule.set_executor(SingleThreadedExecutor::new()).add_systems(systems.chain());
    unfiltered(app, |world| schedule.initialize(world).map(drop).expect("it is a chain"));
    app.add_schedule(schedule);
}

/// Queries take the default filters as they are made. The plugin's must see disabled entities, to disable
/// their bodies.
fn unfiltered(app: &mut App, make: impl FnOnce(&mut World)) {
    app.world_mut().resource_scope(|world, _: Mut<DefaultQueryFilters>| make(world));
}

/// An error that comes in step after step is logged once.
fn step(mut physics: ResMut<PhysicsWorld>, mut progress: ResMut<Progress>, mut pending: ResMut<Pending>) {
    pending.travellers.clear();
    let substeps = physics.substeps();
    physics.set_substeps((substeps * progress.substep_factor).min(MAX_SUBSTEPS)).expect("it is in range");
    let error = physics.step(progress.time_step).err();
    physics.set_substeps(substeps).expect("it was set before");
    if let Some(error) = error.as_ref().filter(|_| progress.last_error.is_none()) {
        log::error!("the physics step has failed: {error}");
    }
    progress.last_error = error;
}
