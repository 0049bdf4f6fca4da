//! Where a step's time and work went.

use std::time::Duration;

/// Times and work counts of one step, for profiling. What the counters count may change between versions.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct StepStats {
    /// Wall time by stage.
    pub times: StepTimes,
    /// How many threads the step offered work to. A small step stays on one.
    pub threads: usize,
    /// Bodies moved: those that are enabled, awake and not static.
    pub moving_bodies: usize,
    /// Bodies asleep at the end of the step.
    pub sleeping_bodies: usize,
    /// The enabled colliders of those moving bodies.
    pub moving_colliders: usize,
    /// Bounding boxes handed to the pair finder, summed over its searches.
    pub boxes_searched: usize,
    /// Queries of the tree of static and sleeping colliders.
    pub tree_queries: usize,
    /// Pairs of overlapping bounding boxes found, summed over the searches.
    pub box_pairs: usize,
    /// The pairs whose shapes were tested, because their layers and bodies allow them to pair.
    pub shape_tests: usize,
    /// Trigger overlaps at the end of the step.
    pub overlaps: usize,
    /// The pairs of solids that were passed to the solver, because they touched or might have during the
    /// step.
    pub contacts: usize,
    /// The islands that the exact solver took, because soft contacts would get them wrong.
    pub exact_islands: usize,
    /// The contacts of those islands.
    pub exact_contacts: usize,
    /// The Newton steps that the exact solver took, summed over those islands.
    pub exact_iterations: usize,
    /// The joints that were solved: those that hold a body that is dynamic, enabled and awake.
    pub joints: usize,
    /// How many of those were solved directly, as one system with the rest of their linkage.
    pub direct_joints: usize,
    /// The linkages that were pulled together after the solve, because a blow had opened a joint.
    pub mended_linkages: usize,
    /// The colliders whose paths were checked by continuous collision detection.
    pub paths_checked: usize,
    /// The characters that were moved.
    pub characters: usize,
    /// How many exact distances to their obstacles that took.
    pub character_tests: usize,
    /// How many times queries had to build the tree of moving colliders, between the step before and this
    /// one.
    pub query_tree_builds: usize,
    /// The particles that were moved: those that are awake.
    pub moving_particles: usize,
    /// The sub-steps that they took.
    pub particle_substeps: usize,
    /// How many times the particles were sorted and their neighbours listed: once if they are at rest, and at
    /// most once a sub-step.
    pub particle_sorts: usize,
    /// Whether the `times` have the stages, and not only the total.
    pub(crate) times_stages: bool,
}

/// Wall time by stage. All are zero on `wasm32-unknown-unknown`, which has no clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StepTimes {
    /// The whole step.
    pub total: Duration,
    /// The part of the stages below during which work was not shared among threads.
    pub serial: Duration,
    /// The work that was shared, on all threads together.
    pub jobs: Duration,
    /// The longest job of each part that was shared, summed. However many threads there are, a step takes
    /// this and [`serial`](Self::serial).
    pub longest_jobs: Duration,
    /// Applying forces and moving bodies.
    pub integrate: Duration,
    /// Placing colliders and computing their bounding boxes.
    pub bounds: Duration,
    /// The broad phase: finding the boxes that overlap.
    pub pairs: Duration,
    /// The narrow phase: testing the shapes of those pairs.
    pub shapes: Duration,
    /// Sorting the overlaps and contacts, and comparing them with the last step's.
    pub events: Duration,
    /// Solving the contacts and the joints.
    pub solve: Duration,
    /// Continuous collision detection: stopping fast bodies at what they would have passed through.
    pub tunnelling: Duration,
    /// Moving the characters.
    pub characters: Duration,
    /// Stepping the particles, and finding those in triggers.
    pub particles: Duration,
    /// Finding islands and putting them to sleep.
    pub sleep: Duration,
}

impl StepTimes {
    /// Each stage's name and time. Later versions may have more.
    pub fn stages(&self) -> impl Iterator<Item = (&'static str, Duration)> + use<> {
        let Self {
            integrate,
            bounds,
            pairs,
            shapes,
            events,
            solve,
            tunnelling,
            characters,
            particles,
            sleep,
            ..
        } = *self;
        [
            ("bounds", bounds),
            ("pairs", pairs),
            ("shapes", shapes),
            ("events", events),
            ("solve", solve),
            ("integrate", integrate),
            ("tunnelling", tunnelling),
            ("characters", characters),
            ("particles", particles),
            ("sleep", sleep),
        ]
        .into_iter()
    }
}

/// Runs `$work` as a stage of a step: adds its duration to `$stats.times.$name`, and shows it to a profiler
/// as a zone.
macro_rules! stage {
    ($stats:ident.$name:ident, $work:expr) => {{
        throng_exec::zone!(stringify!($name));
        let watch = $stats.times_stages.then(throng_exec::Stopwatch::start);
        let result = $work;
        if let Some(watch) = watch {
            $stats.times.$name += watch.elapsed();
        }
        result
    }};
}

pub(crate) use stage;
