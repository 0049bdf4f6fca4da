//! The clock of the simulation.

use bevy_ecs::{prelude::*, system::SystemParam};
use bevy_reflect::prelude::*;
use bevy_time::{Time, Virtual};

/// Above a speed of 1 a tick takes several steps, and this bounds their number.
const MAX_SPEED: f32 = 100.0;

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

    /// Sets the speed, from 0 to 100. Below 1 the steps are shorter, and above it there are more of them. Any
    /// other number is logged and ignored.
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
    /// The number of steps in a tick of the schedule, and the share of the tick's length that each takes.
    pub(super) fn steps(&self) -> (u32, f32) {
        // An inspector can set any speed. NaN makes no step.
        let speed = if self.paused { 0.0 } else { self.relative_speed.clamp(0.0, MAX_SPEED) };
        let count = speed.ceil() as u32;
        (count, speed / count.max(1) as f32)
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
        let game_is_stopped = self.game.as_ref().is_some_and(|time| time.is_paused());
        !self.progress.is_before_step && (game_is_stopped || self.physics.context().steps().0 == 0)
    }
}
