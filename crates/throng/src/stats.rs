//! Where a step's time and work went.

use std::time::Duration;

/// The work of one step. It is for profiling: what the searches count may change between versions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StepStats {
    /// Wall time by stage.
    pub times: StepTimes,
    /// How many threads had a share. Small steps stay on one.
    pub threads: usize,
    /// Bodies moved: those that are enabled and not static.
    pub moving_bodies: usize,
    /// Their enabled colliders.
    pub moving_colliders: usize,
    /// Bounding boxes handed to the pair finder, summed over its searches.
    pub boxes_searched: usize,
    /// Queries of the tree of static colliders.
    pub tree_queries: usize,
    /// Pairs of overlapping bounding boxes found. The pair limit applies to this.
    pub box_pairs: usize,
    /// Those whose layers and bodies let them pair, and whose shapes were therefore tested.
    pub shape_tests: usize,
    /// Trigger overlaps at the end of the step.
    pub overlaps: usize,
}

/// Wall time by stage. All are zero on `wasm32-unknown-unknown`, which has no clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StepTimes {
    /// The whole step, with any wait for threads to wake.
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
    /// Sorting the overlaps and comparing them with the last step's.
    pub events: Duration,
}

impl StepTimes {
    /// Each stage's name and time, in order. Later versions may have more.
    pub fn stages(&self) -> impl Iterator<Item = (&'static str, Duration)> + use<> {
        let Self { integrate, bounds, pairs, shapes, events, .. } = *self;
        [
            ("integrate", integrate),
            ("bounds", bounds),
            ("pairs", pairs),
            ("shapes", shapes),
            ("events", events),
        ]
        .into_iter()
    }
}
