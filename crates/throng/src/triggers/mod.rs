//! Triggers (sensors): what each overlaps once everything has moved, and the enter and exit events that
//! follow.

#[cfg(feature = "d2")]
mod d2;
#[cfg(feature = "d3")]
mod d3;
mod dormant;
pub(crate) mod events;
mod narrow;
mod overlap;
mod sweeps;

use throng_exec::vectorized;

use self::{
    dormant::Dormant,
    events::EventFinder,
    narrow::collect_overlaps,
    overlap::{Candidate, bitmask},
};
pub(crate) use self::{
    overlap::OverlapKernels,
    sweeps::{SweepHit, Sweeps, straight_touch},
};
use crate::{
    base::{Error, StepContext, StepStats, stage},
    broad::{BoxPairs, BroadPhase, key_sort::KeyBins, update_bounds},
    geometry::Geometry,
    state::State,
};

const COLLIDERS_PER_JOB: usize = 2048;

#[derive(Default)]
pub(crate) struct Triggers<const N: usize, D: Geometry<N>> {
    pub sweeps: Sweeps<N, D>,
    dormant: Dormant,
    bins: KeyBins,
    event_finder: EventFinder,
}

impl<const N: usize, D: OverlapKernels<N>> Triggers<N, D> {
    /// Finds the overlaps in the same four stages as contacts are found in: bounds, broad phase, narrow phase
    /// and sort.
    pub fn update(
        &mut self,
        StepContext { workers, simd, .. }: StepContext,
        broad_phase: &mut BroadPhase<N>,
        state: &mut State<N, D>,
        stats: &mut StepStats,
    ) -> Result<(), Error> {
        let State { bodies, colliders, overlaps, .. } = state;
        if colliders.role_counts.triggers == 0 && overlaps.len() == 0 {
            colliders.dirty.clear();
            return Ok(());
        }
        stage!(stats.bounds, {
            update_bounds(workers, bodies, colliders);
            self.sweeps.stretch(state);
        });
        let State { bodies, colliders, overlaps, .. } = state;
        let found = stage!(stats.pairs, {
            self.dormant.update(colliders, overlaps);
            let limit = broad_phase.pair_limit;
            let found = broad_phase.find(workers, bodies, colliders, overlaps.live.as_slice().len(), stats);
            found.and_then(|found| self.dormant.add_dirty(colliders, found, limit))
        })?;
        let touching = stage!(stats.shapes, {
            let (found, swept) = self.sweeps.sweep_pairs(workers, state, found, stats);
            let colliders = &state.colliders;
            self.bins.fill(workers, colliders, COLLIDERS_PER_JOB, found.pairs, swept, |pairs, keys| {
                vectorized!(simd, simd => collect_overlaps(simd, colliders, BoxPairs { pairs, ..found }, keys))
            })
        });
        stats.shape_tests += touching.tested();
        stage!(stats.events, self.event_finder.update(workers, touching, &mut state.overlaps));
        state.colliders.dirty.clear();
        stats.overlaps = state.overlaps.len();
        Ok(())
    }
}
