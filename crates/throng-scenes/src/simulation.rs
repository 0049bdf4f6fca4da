//! A running scene of either dimension.

use throng::{BodyId, DEFAULT_PAIR_LIMIT, Error, Method, Participant, Simd, StepStats, Threads, Tuning};
use throng_pairs::PairFinder;

use crate::{Drawable, Interactive, SceneError};

/// How to step a scene.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "each goes to the world's setter of that name")]
pub struct Settings {
    pub threads: Threads,
    pub simd: Simd,
    pub method: Method,
    pub tuning: Tuning,
    pub pair_limit: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            threads: Threads::single(),
            simd: Simd::Auto,
            method: Method::Auto,
            tuning: Tuning::new(),
            pair_limit: DEFAULT_PAIR_LIMIT,
        }
    }
}

impl Settings {
    /// A pair finder with these settings.
    pub fn finder<const N: usize>(&self) -> Result<PairFinder<N>, throng_pairs::Error> {
        let mut finder: PairFinder<N> = PairFinder::new();
        finder.set_method(self.method);
        finder.set_tuning(self.tuning)?;
        finder.set_simd(self.simd);
        finder.set_threads(self.threads.clone());
        finder.set_pair_limit(self.pair_limit);
        Ok(finder)
    }
}

/// Events so far, each counted once a pair.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EventCounts {
    /// Trigger overlaps that began.
    pub trigger_enter: u64,
    /// Trigger overlaps that ended.
    pub trigger_exit: u64,
    /// Collisions that began.
    pub collision_enter: u64,
    /// Collisions that ended.
    pub collision_exit: u64,
    /// Particles that came into a trigger.
    pub particle_enter: u64,
    /// Particles that left one.
    pub particle_exit: u64,
}

/// A running scene. Its bodies' and colliders' indexes count them in the scene's order.
pub trait Simulation: Drawable + Interactive + Send {
    /// Runs the scene's script: the game's share of a frame.
    fn steer(&mut self) -> Result<(), Error>;

    /// Steps the world and reads every enter and exit: the engine's share of a frame.
    fn step(&mut self) -> Result<(), Error>;

    /// Calls `visit` with the name and the two sides of each of the last step's exits, then its enters.
    fn for_each_event(&self, visit: &mut dyn FnMut(&'static str, [Participant; 2]));

    /// The same for particles: the name, the trigger, and the particle's place in the scene's order.
    fn for_each_particle_event(&self, visit: &mut dyn FnMut(&'static str, Participant, usize));

    /// Calls `visit` with each body's position and velocity.
    fn for_each_body(&self, visit: &mut dyn FnMut(&[f32], &[f32]));

    /// The same for each particle, in the scene's order.
    fn for_each_particle(&self, visit: &mut dyn FnMut(&[f32], &[f32]));

    /// The world as it is now, as the text of a scene file.
    fn to_json(&self) -> Result<String, SceneError>;

    /// The events of all steps so far.
    fn event_counts(&self) -> EventCounts;

    /// Those of the last step.
    fn stats(&self) -> &StepStats;

    /// The bodies that the last step halted, because their motion overflowed.
    fn halted_bodies(&self) -> &[BodyId];

    /// The world's.
    fn state_hash(&self) -> u64;

    /// 2 or 3.
    fn dimensions(&self) -> usize;

    /// The number of bodies.
    fn body_count(&self) -> usize;

    /// The number of colliders.
    fn collider_count(&self) -> usize;

    /// The number of particles.
    fn particle_count(&self) -> usize;

    /// The length of a step, in seconds.
    fn time_step(&self) -> f32;
}
