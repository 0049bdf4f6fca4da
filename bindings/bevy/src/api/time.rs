//! The clock of the simulation.

use bevy_ecs::{prelude::*, system::SystemParam};
use bevy_reflect::prelude::*;
use bevy_time::{Time, Virtual};

/// A step is as much longer as time is faster, and contacts are found once in each.
const MAX_SPEED: f32 = 10.0;

/// The context of `Time<Physics>`, the clock of the simulation. [`PhysicsTime`] pauses and slows it.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Clone, Debug, Default, PartialEq)]
pub struct Physics {
    paused: bool,
    relative_speed: f32,
}

impl Default for Physics {
    fn default() -> Self {
        Self { paused: false, relative_speed: 1.0 }
    }
}

/// Pauses and slows the simulation alone. `Time<Virtual>` does that to the whole game.
pub trait PhysicsTime {
    /// Stops the steps. Changes to components still take effect, and queries see them.
    fn pause(&mut self);

    /// Goes on with the steps.
    fn unpause(&mut self);

    /// Whether the simulation is paused.
    fn is_paused(&self) -> bool;

    /// The simulated seconds in each second of the game.
    fn relative_speed(&self) -> f32;

    /// Sets the speed, from 0 to 10, which makes each step as much longer. Any other number is logged and
    /// ignored.
    fn set_relative_speed(&mut self, speed: f32);
}

impl PhysicsTime for Time<Physics> {
    fn pause(&mut self) {
        self.context_mut().paused = true;
    }

    fn unpause(&mut self) {
        self.context_mut().paused = false;
    }

    fn is_paused(&self) -> bool {
        self.context().paused
    }

    fn relative_speed(&self) -> f32 {
        self.context().relative_speed
    }

    fn set_relative_speed(&mut self, speed: f32) {
        if (0.0..=MAX_SPEED).contains(&speed) {
            self.context_mut().relative_speed = speed;
        } else {
            log::error!("the speed of the physics must be from 0 to {MAX_SPEED}, and is given as {speed}");
        }
    }
}

impl Physics {
    /// The length of a step, as a share of a tick of the schedule.
    pub(super) fn speed(&self) -> f32 {
        // An inspector can set any speed.
        if self.paused || self.relative_speed.is_nan() {
            0.0
        } else {
            self.relative_speed.clamp(0.0, MAX_SPEED)
        }
    }
}

#[derive(SystemParam)]
pub(super) struct Clocks<'w> {
    physics: Res<'w, Time<Physics>>,
    game: Option<Res<'w, Time<Virtual>>>,
    progress: Res<'w, super::sync::Progress>,
}

impl Clocks<'_> {
    /// Whether no step is on its way.
    pub fn are_stopped(&self) -> bool {
        let game_is_stopped =
            self.game.as_ref().is_some_and(|time| time.is_paused() || time.relative_speed() == 0.0);
        !self.progress.is_before_step && (game_is_stopped || self.physics.context().speed() == 0.0)
    }
}
