//! Where a step's time and work went.

use std::time::Duration;

/// The work of one step. It is for profiling: what the searches count may change between versions.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct StepStats {
    /// Wall time by stage.
    pub times: StepTimes,
    /// How many threads were offered a share. Small steps stay on one.
    pub threads: usize,
    /// Bodies moved: those that are enabled, awake and not static.
    pub moving_bodies: usize,
    /// Bodies asleep at the end of the step.
    pub sleeping_bodies: usize,
    /// The moving bodies' enabled colliders.
    pub moving_colliders: usize,
    /// Bounding boxes handed to the pair finder, summed over its searches.
    pub boxes_searched: usize,
    /// Queries of the tree of static and sleeping colliders.
    pub tree_queries: usize,
    /// Pairs of overlapping bounding boxes found, summed over the searches.
    pub box_pairs: usize,
    /// Those whose layers and bodies let them pair, and whose shapes were therefore tested.
    pub shape_tests: usize,
    /// Trigger overlaps at the end of the step.
    pub overlaps: usize,
    /// Pairs of solids that the solver had: those that touched, or might have.
    pub contacts: usize,
    /// Colliders whose paths were checked for tunnelling.
    pub paths_checked: usize,
    /// How often queries had to index the moving colliders since the step before.
    pub query_tree_builds: usize,
    /// How often the particles were sorted and their neighbours listed: once at rest, and at most once a sub-step.
    pub particle_sorts: usize,
}

/// Wall time by stage. All are zero on `wasm32-unknown-unknown`, which has no clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StepTimes {
    /// The whole step.
    pub total: Duration,
    /// The part of the stages below during which work was not shared among threads.
    pub serial: Duration,
    /// Applying forces and moving bodies.
    pub integrate: Duration,
    /// Placing colliders and their bounding boxes.
    pub bounds: Duration,
    /// Finding the boxes that overlap.
    pub pairs: Duration,
    /// Testing their shapes.
    pub shapes: Duration,
    /// Sorting the overlaps and contacts, and comparing them with the last step's.
    pub events: Duration,
    /// Solving the contacts.
    pub solve: Duration,
    /// Stopping fast bodies at what they would have passed through.
    pub tunnelling: Duration,
    /// Stepping the particles, and finding those in triggers.
    pub particles: Duration,
    /// Finding islands and putting them to sleep.
    pub sleep: Duration,
}

impl StepTimes {
    /// Each stage's name and time. Later versions may have more.
    pub fn stages(&self) -> impl Iterator<Item = (&'static str, Duration)> + use<> {
        let Self { integrate, bounds, pairs, shapes, events, solve, tunnelling, particles, sleep, .. } =
            *self;
        [
            ("bounds", bounds),
            ("pairs", pairs),
            ("shapes", shapes),
            ("events", events),
            ("solve", solve),
            ("integrate", integrate),
            ("tunnelling", tunnelling),
            ("particles", particles),
            ("sleep", sleep),
        ]
        .into_iter()
    }
}

/// Does `$work` as one stage of a step: adds its time to that stage's in `$stats`, and shows it to a profiler.
macro_rules! stage {
    ($stats:ident.$name:ident, $work:expr) => {{
        throng_exec::zone!(stringify!($name));
        let (watch, result) = (throng_exec::Stopwatch::start(), $work);
        $stats.times.$name += watch.elapsed();
        result
    }};
}

pub(crate) use stage;
