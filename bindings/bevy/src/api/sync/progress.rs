//! How far the plugin has got, and what the game has changed since.

use std::vec::Drain;

use bevy_ecs::{
    change_detection::Tick,
    prelude::*,
    query::ArchetypeFilter,
    system::{SystemChangeTick, SystemParam},
};
use throng::Error;

use crate::changes::TickRange;

/// Where the plugin is in a frame.
#[derive(Resource)]
pub struct Progress {
    pub interpolates: bool,
    /// The change tick at which the plugin last let go of the components.
    pub synced: Tick,
    /// The same for the transforms, which it also writes between pulls.
    pub drawn: Tick,
    /// Whether a step has been taken since the last pull.
    pub has_stepped: bool,
    /// The change tick at which the transforms were last put at their true poses.
    pub settled: Tick,
    /// Whether nothing has been stepped or interpolated since then.
    pub is_settled: bool,
    /// How far the transforms are from the poses before the last step, at 0, to those after it, at 1.
    pub alpha: f32,
    /// Whether this pull is the one that a step makes.
    pub is_before_step: bool,
    /// The length of the step that is being taken.
    pub time_step: f32,
    /// A step that is longer than a tick takes this many times the sub-steps.
    pub substep_factor: u32,
    pub last_error: Option<Error>,
}

impl Progress {
    pub fn new(interpolates: bool) -> Self {
        let start = Tick::new(0);
        Self {
            interpolates,
            synced: start,
            drawn: start,
            has_stepped: false,
            settled: start,
            is_settled: true,
            alpha: 1.0,
            substep_factor: 1,
            is_before_step: false,
            time_step: 0.0,
            last_error: None,
        }
    }

    /// Whether a change of pose is drawn as part of the coming step.
    pub fn is_about_to_step(&self) -> bool {
        self.is_before_step && self.alpha == 1.0
    }
}

/// What the game has changed since the last pull.
#[derive(SystemParam)]
pub struct Edits<'w, 's> {
    pub progress: Res<'w, Progress>,
    now: SystemChangeTick,
    found: Local<'s, Vec<(usize, Entity)>>,
}

impl Edits<'_, '_> {
    pub fn ticks(&self) -> TickRange {
        TickRange { since: self.progress.synced, now: self.now.this_run() }
    }

    /// As [`ticks`](Self::ticks), for the transforms.
    pub fn transform_ticks(&self) -> TickRange {
        TickRange { since: self.progress.drawn, ..self.ticks() }
    }

    /// The entities whose `T` has changed within the `ticks`, in order of the `index` of their handles. Those
    /// without one are left out.
    ///
    /// The order in which bodies wake shows in the engine's results. Peers agree on the handles, but may
    /// differ in the order of Bevy's tables, as after a rollback.
    #[inline]
    pub fn in_order<T: Component, F: ArchetypeFilter>(
        &mut self,
        ticks: TickRange,
        query: &Query<(Entity, Ref<T>), F>,
        mut index: impl FnMut(Entity, &T) -> Option<usize>,
    ) -> Drain<'_, (usize, Entity)> {
        ticks.for_each_changed(query, |entity, value| {
            self.found.extend(index(entity, value).map(|index| (index, entity)));
        });
        self.found.sort_unstable_by_key(|&(index, _)| index);
        self.found.drain(..)
    }
}
