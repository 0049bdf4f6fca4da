//! Keeping the entities and the engine's world alike.
//!
//! A *pull* hands the engine all that the game has changed since the last one. Whatever writes to the
//! components makes sure first that none has been edited since, and ends by noting the change tick. So any
//! later tick is the game's doing, and the plugin never takes its own results for an edit.

mod bodies;
mod carrying;
mod colliders;
mod easing;
mod hierarchy;
mod joints;
mod links;
mod pending;
mod progress;
mod properties;
mod refresh;
mod stages;
mod tracked;
mod velocities;
mod write_back;

use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};

use self::stages::Stage;
pub(super) use self::{
    pending::{AwaitsMesh, Pending},
    progress::{Edits, Progress},
    properties::Property,
    stages::build,
    tracked::Tracked,
};
use super::Physics;

/// Hands the engine all that has changed in the components, at once.
///
/// The plugin does this before each step, and at the end of each frame. Call it, or add it as a system, to
/// query something that you have just spawned, or to have the components follow a restored snapshot.
pub fn sync_physics(world: &mut World) {
    run(world, Stage::Pull);
}

/// Takes one step of `dt` seconds at once, even during a pause, with all its syncing and events. Use it to
/// simulate again after a rollback, or to go frame by frame. Its result is drawn as it is, and not
/// interpolated.
pub fn step_physics(world: &mut World, dt: f32) {
    step(world, dt, 1);
    if world.resource::<Progress>().interpolates {
        run(world, Stage::Settle);
    }
    world.run_schedule(Stage::Notify);
}

/// Takes the step of one tick of the plugin's schedule, if one is due.
pub(super) fn tick(world: &mut World) {
    let speed = world.resource::<Time<Physics>>().context().speed();
    let dt = speed * world.resource::<Time>().delta_secs();
    world.resource_mut::<Time<Physics>>().advance_by(Duration::from_secs_f32(dt));
    if dt > 0.0 {
        step(world, dt, speed.ceil() as u32);
        // What the observers change is the game's doing, so no tick is noted after them.
        world.run_schedule(Stage::Notify);
    }
}

fn step(world: &mut World, dt: f32, substep_factor: u32) {
    let mut progress = world.resource_mut::<Progress>();
    (progress.is_before_step, progress.time_step, progress.substep_factor) = (true, dt, substep_factor);
    run(world, Stage::Pull);
    if matches!(world.resource(), Progress { interpolates: true, is_settled: false, .. }) {
        run(world, Stage::Settle);
    }
    run(world, Stage::Step);
    world.resource_mut::<Progress>().is_before_step = false;
}

/// What the game did after a step is always pulled apart from what it does before the next, whether or not a
/// frame ends between the two. So the engine gets the same calls at any frame rate.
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
    if stage != Stage::Pull {
        progress.is_settled = stage == Stage::Settle;
    }
    if matches!(stage, Stage::Pull | Stage::Step) {
        (progress.synced, progress.has_stepped) = (now, stage == Stage::Step);
    }
}
