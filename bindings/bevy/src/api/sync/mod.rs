//! Keeping the entities and the engine's world alike.
//!
//! A *pull* hands the engine all that the game has changed since the last one. Whatever writes to the
//! components makes sure first that none has been edited since, and ends by noting the change tick. So any later tick is the game's doing, and the
//! plugin never takes its own results for an edit.

mod bodies;
mod colliders;
mod easing;
mod hierarchy;
mod joints;
mod links;
mod pending;
mod properties;
mod refresh;
mod tracked;
mod write_back;

use std::{any::TypeId, time::Duration, vec::Drain};

use bevy_app::App;
use bevy_ecs::{
    change_detection::Tick,
    entity_disabling::DefaultQueryFilters,
    prelude::*,
    query::ArchetypeFilter,
    schedule::{ScheduleLabel, SingleThreadedExecutor},
    system::{ScheduleSystem, SystemChangeTick, SystemParam},
};
use bevy_time::{Fixed, Time};
use bevy_transform::components::Transform;
use throng::Error;

pub(super) use self::{
    pending::{AwaitsMesh, Pending},
    properties::Property,
    tracked::Tracked,
};
use super::*;
use crate::changes::TickRange;

/// Where the plugin is in a frame.
#[derive(Resource)]
pub(super) struct Progress {
    interpolates: bool,
    /// The change tick at which the plugin last let go of the components.
    synced: Tick,
    /// The same for the transforms, which it also writes between pulls.
    drawn: Tick,
    /// Whether a step has been taken since the last pull.
    has_stepped: bool,
    /// The change tick at which the transforms were last put at their true poses.
    settled: Tick,
    /// How far the transforms are from the poses before the last step, at 0, to those after it, at 1.
    pub alpha: f32,
    /// Whether this pull is the one that a step makes.
    pub is_before_step: bool,
    /// The length of the step that is being taken.
    time_step: f32,
    last_error: Option<Error>,
}

/// What the game has changed since the last pull.
#[derive(SystemParam)]
pub(super) struct Edits<'w, 's> {
    progress: Res<'w, Progress>,
    now: SystemChangeTick,
    found: Local<'s, Vec<(usize, Entity)>>,
}

impl Edits<'_, '_> {
    pub fn ticks(&self) -> TickRange {
        TickRange { since: self.progress.synced, now: self.now.this_run() }
    }

    /// As [`ticks`](Self::ticks), for a `T` that may be the `Transform`.
    fn ticks_of<T: 'static>(&self) -> TickRange {
        let is_drawn = TypeId::of::<T>() == TypeId::of::<Transform>();
        TickRange { since: if is_drawn { self.progress.drawn } else { self.progress.synced }, ..self.ticks() }
    }

    /// The entities whose `T` has changed, in order of the `index` of their handles. Those without one are left out.
    ///
    /// The order in which bodies wake shows in the engine's results. Peers agree on the handles, but may differ in
    /// the order of Bevy's tables, as after a rollback.
    #[inline]
    pub fn in_order<T: Component, F: ArchetypeFilter>(
        &mut self,
        query: &Query<(Entity, Ref<T>), F>,
        mut index: impl FnMut(Entity, &T) -> Option<usize>,
    ) -> Drain<'_, (usize, Entity)> {
        self.ticks_of::<T>().for_each_changed(query, |entity, value| {
            self.found.extend(index(entity, value).map(|index| (index, entity)));
        });
        self.found.sort_unstable_by_key(|&(index, _)| index);
        self.found.drain(..)
    }
}

#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Stage {
    Look,
    Pull,
    Settle,
    Step,
    Notify,
    Ease,
}

pub(super) fn build(app: &mut App, interpolates: bool) {
    use properties::apply;

    let start = Tick::new(0);
    app.init_resource::<Pending>().add_plugins(pending::observers).insert_resource(Progress {
        interpolates,
        synced: start,
        drawn: start,
        has_stepped: false,
        settled: start,
        alpha: 1.0,
        is_before_step: false,
        time_step: 0.0,
        last_error: None,
    });

    let is_refresh = |physics: Res<PhysicsWorld>| physics.needs_refresh;
    let relink = (
        refresh::relink::<BodyHandle>,
        refresh::relink::<ColliderHandle>,
        refresh::relink::<JointHandle>,
        refresh::find_stray_colliders,
    );
    let structure = (
        relink.chain().run_if(is_refresh),
        pending::find_changes,
        tracked::take_edits,
        hierarchy::spread_changes,
        pending::sort,
        refresh::read_bodies.run_if(is_refresh),
        bodies::link,
        colliders::link,
        links::remove_orphans,
        world::apply_gravity,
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
        (apply::<LinearVelocity>, apply::<AngularVelocity>, apply::<Character>).chain(),
        (character::apply_jumps, forces::apply_pushes, write_back::stale_velocities).chain(),
    );
    let contacts = || (character::read_contacts, events::list_colliding_entities).chain();
    let rest = (joints::link, contacts().run_if(is_refresh), pending::finish);
    add_stage(app, Stage::Pull, (structure.chain(), of_colliders.chain(), of_bodies.chain(), rest.chain()));

    let constants = (
        forces::apply_constant::<ConstantForce>,
        forces::apply_constant::<ConstantLocalForce>,
        forces::apply_constant::<ConstantTorque>,
        forces::apply_constant::<ConstantLocalTorque>,
    );
    let results = (write_back::moved_bodies, events::write_messages, events::note_broken_joints, contacts());
    add_stage(app, Stage::Step, (constants.chain(), step, results.chain()));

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
    // Queries take the default filters as they are made. These must see disabled entities, to disable their bodies.
    let world = app.world_mut();
    world.resource_scope(|world, _: Mut<DefaultQueryFilters>| {
        schedule.initialize(world).expect("it is a chain")
    });
    app.add_schedule(schedule);
}

/// Hands the engine all that has changed in the components, at once.
///
/// The plugin does this before each step, and at the end of each frame. Call it, or add it as a system, to
/// query something that you have just spawned, or to have the components follow a restored snapshot.
pub fn sync_physics(world: &mut World) {
    run(world, Stage::Pull);
}

/// Takes one step of `dt` seconds at once, even during a pause, with all its syncing and events. Use it to
/// simulate again after a rollback, or to go frame by frame.
pub fn step_physics(world: &mut World, dt: f32) {
    let mut progress = world.resource_mut::<Progress>();
    (progress.is_before_step, progress.time_step) = (true, dt);
    run(world, Stage::Pull);
    if world.resource::<Progress>().alpha != 1.0 {
        run(world, Stage::Settle);
    }
    run(world, Stage::Step);
    world.resource_mut::<Progress>().is_before_step = false;
    // What the observers change is the game's doing.
    world.run_schedule(Stage::Notify);
}

/// Takes the steps that are due in one tick of the plugin's schedule.
pub(super) fn tick(world: &mut World) {
    let (count, share) = world.resource::<Time<Physics>>().context().steps();
    let dt = share * world.resource::<Time>().delta_secs();
    let count = if dt > 0.0 { count } else { 0 };
    world.resource_mut::<Time<Physics>>().advance_by(Duration::from_secs_f32(dt) * count);
    for _ in 0..count {
        step_physics(world, dt);
    }
}

/// What the game did after a step is always pulled apart from what it does before the next, whether or not a frame ends
/// between the two. So the engine gets the same calls at any frame rate.
pub(super) fn settle(world: &mut World) {
    if world.resource::<Progress>().has_stepped || is_pull_due(world) {
        run(world, Stage::Pull);
    }
    if world.resource::<Progress>().interpolates {
        run(world, Stage::Settle);
    }
}

pub(super) fn ease(world: &mut World) {
    if is_pull_due(world) {
        run(world, Stage::Pull);
    }
    if world.resource::<Progress>().interpolates && world.contains_resource::<Time<Fixed>>() {
        run(world, Stage::Ease);
    }
}

fn is_pull_due(world: &mut World) -> bool {
    world.run_schedule(Stage::Look);
    world.resource::<Pending>().is_due
}

fn run(world: &mut World, stage: Stage) {
    world.run_schedule(stage);
    let now = world.increment_change_tick();
    let mut progress = world.resource_mut::<Progress>();
    progress.drawn = now;
    if matches!(stage, Stage::Pull | Stage::Step) {
        (progress.synced, progress.has_stepped) = (now, stage == Stage::Step);
    }
}

/// An error that comes in step after step is logged once.
fn step(mut physics: ResMut<PhysicsWorld>, mut progress: ResMut<Progress>) {
    let error = physics.step(progress.time_step).err();
    if let Some(error) = error.as_ref().filter(|_| progress.last_error.is_none()) {
        log::error!("the physics step has failed: {error}");
    }
    progress.last_error = error;
}
