//! A running scene of either dimension.

use throng::{
    BodyId, BrokenJoint, DEFAULT_PAIR_LIMIT, Error, InvalidState, Method, Participant, Simd, StepStats,
    Threads, Tuning,
};
use throng_pairs::PairFinder;

use crate::{Drawable, Interactive, SceneError};

/// How to step a scene.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "each field goes to the world's setter of that name")]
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
        let mut finder = PairFinder::new();
        finder.set_method(self.method);
        finder.set_tuning(self.tuning)?;
        finder.set_simd(self.simd);
        finder.set_threads(self.threads.clone());
        finder.set_pair_limit(self.pair_limit);
        Ok(finder)
    }
}

/// The number of events of each kind so far. An event is counted once for its pair, not once for each side.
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
    /// Particles that entered a trigger.
    pub particle_enter: u64,
    /// Particles that left a trigger.
    pub particle_exit: u64,
    /// Joints that broke.
    pub joint_break: u64,
}

/// A running scene. The index in a body's or a collider's handle is its position in the scene's description.
pub trait Simulation: Drawable + Interactive + Send {
    /// Runs the scene's script. This is the part of a frame that a game would do.
    fn steer(&mut self) -> Result<(), Error>;

    /// Steps the world and reads every enter and exit event. This is the engine's part of a frame.
    fn step(&mut self) -> Result<(), Error>;

    /// Calls `visit` with the name and the two participants of each event of the last step. Exits come before
    /// enters.
    fn for_each_event(&self, visit: &mut dyn FnMut(&'static str, [Participant; 2]));

    /// Calls `visit` for each particle event of the last step, with its name, the trigger, and the particle's
    /// position in the scene's order. Exits come before enters.
    fn for_each_particle_event(&self, visit: &mut dyn FnMut(&'static str, Participant, usize));

    /// Calls `visit` with each body's position and velocity.
    fn for_each_body(&self, visit: &mut dyn FnMut(&[f32], &[f32]));

    /// Calls `visit` with each particle's position and velocity, in the scene's order.
    fn for_each_particle(&self, visit: &mut dyn FnMut(&[f32], &[f32]));

    /// The world as it is now, as the text of a scene file. It leaves out what a user's pointer is doing.
    fn to_json(&self) -> Result<String, SceneError>;

    /// The same as the bytes of a snapshot, from which the scene goes on with its script.
    fn to_snapshot(&self) -> Result<Vec<u8>, Error>;

    /// The events of all steps so far.
    fn event_counts(&self) -> EventCounts;

    /// The statistics of the last step.
    fn stats(&self) -> &StepStats;

    /// The bodies that the last step halted, because their motion overflowed.
    fn halted_bodies(&self) -> &[BodyId];

    /// The joints that broke in the last step.
    fn broken_joints(&self) -> &[BrokenJoint];

    /// The hash of the world's state.
    fn state_hash(&self) -> u64;

    /// Checks the invariants of the world's state.
    fn validate(&self) -> Result<(), InvalidState>;

    /// The number of dimensions: 2 or 3.
    fn dimensions(&self) -> usize;

    /// The number of bodies.
    fn body_count(&self) -> usize;

    /// The number of colliders.
    fn collider_count(&self) -> usize;

    /// The number of joints, without the one by which a user holds a body.
    fn joint_count(&self) -> usize;

    /// The number of particles.
    fn particle_count(&self) -> usize;

    /// The length of a step, in seconds.
    fn time_step(&self) -> f32;
}
