//! The end of a step: what the triggers overlap, now that everything has moved.

use throng_exec::vectorized;

use super::{
    Pace, bounds,
    broad::{BoxPairs, BroadPhase},
    dormant::Dormant,
    events::Differ,
    keys::{Binned, Bins},
    sieve::sift,
    sweeps::Sweeps,
};
use crate::{
    Error, StepStats,
    dimension::Dimension,
    state::{State, overlaps::Key},
    stats::stage,
};

const COLLIDERS_PER_JOB: usize = 2048;

#[derive(Default)]
pub(super) struct TriggerStages<const N: usize> {
    pub sweeps: Sweeps<N>,
    dormant: Dormant,
    bins: Bins,
    differ: Differ,
}

impl<const N: usize> TriggerStages<N> {
    pub fn run<D: Dimension<N>>(
        &mut self,
        Pace { workers, simd, .. }: Pace,
        broad: &mut BroadPhase<N>,
        state: &mut State<N, D>,
        stats: &mut StepStats,
    ) -> Result<(), Error> {
        let State { bodies, colliders, overlaps, .. } = state;
        if colliders.headcount.triggers == 0 && overlaps.len() == 0 {
            colliders.stirred.clear();
            return Ok(());
        }
        stage!(stats.bounds, {
            bounds::place_moving(workers, bodies, colliders);
            self.sweeps.stretch(colliders);
        });
        let found = stage!(stats.pairs, {
            self.dormant.update(colliders, overlaps);
            let limit: usize = broad.pair_limit;
            broad
                .find(workers, bodies, colliders, stats)
                .and_then(|found| self.dormant.add_stirred(colliders, found, limit))
        });
        let found: BoxPairs<'_> = found?;
        let touching: Binned<'_> = stage!(stats.shapes, {
            let (found, swept): (BoxPairs<'_>, &[Key]) =
                self.sweeps.take(workers, colliders, found, overlaps, stats);
            self.bins.fill(
                workers,
                colliders,
                COLLIDERS_PER_JOB,
                found.pairs,
                swept,
                |pairs, keys| vectorized!(simd, simd => sift(simd, colliders, BoxPairs { pairs, ..found }, keys)),
            )
        });
        stats.shape_tests += touching.tested();
        stage!(stats.events, self.differ.update(workers, touching, overlaps));
        colliders.stirred.clear();
        stats.overlaps = overlaps.len();
        Ok(())
    }
}
