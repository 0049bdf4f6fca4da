//! Swept triggers, which overlap everything that they passed during the step.

use throng_exec::{List, Workers, greater, grow_to, lesser};

use super::OverlapKernels;
use crate::{
    base::StepStats,
    broad::{BoxPairs, update_bounds},
    geometry::{CastHit, Sight},
    math::{
        self,
        vector64::{to_f32, to_f64},
    },
    state::{ColliderProxy, Colliders, Overlaps, PairKey, Purpose, Roles, SolverSet, State, pair_key},
};

const PAIRS_PER_JOB: usize = 1024;

/// The result of sweeping one collider against another.
#[derive(Clone, Copy)]
struct SweptOverlap<const N: usize> {
    /// The fraction of the step at which they met. It is zero if they overlapped from the start.
    fraction: f32,
    /// The point on the second collider, with that collider where it is at the end of the step.
    point: [f32; N],
    /// The normal, which points out of the second collider.
    normal: [f32; N],
    overlaps_at_end: bool,
}

impl<const N: usize> SweptOverlap<N> {
    /// Sweeps two placed colliders. The first has moved by `travel` relative to the second during the step.
    fn of<D: OverlapKernels<N>>(
        colliders: &Colliders<N, D>,
        rows: [u32; 2],
        travel: [f32; N],
    ) -> Option<Self> {
        let [own, other] = rows.map(|row| colliders.placed(row as usize));
        let translation = to_f64(travel);
        let overlaps_at_end = own.overlaps(&other);
        // This cast keeps rounding from losing an overlap at the very end of the path.
        let hit_at_end =
            || own.cast(translation, 0.0, &other, Sight::ALL).map(|(hit, _)| CastHit { time: 1.0, ..hit });
        let at_start = own.moved(translation, -1.0);
        let on_the_way = at_start.cast(translation, 1.0, &other, Sight::ALL).map(|(hit, _)| hit);
        let CastHit { time, point, normal } = on_the_way.or_else(hit_at_end)?;
        Some(Self { fraction: time as f32, point: to_f32(point), normal: to_f32(normal), overlaps_at_end })
    }
}

/// An overlap of a swept trigger that began in the last step.
#[derive(Clone, Copy)]
pub(crate) struct SweepHit<const N: usize> {
    /// The slot of the swept trigger, then that of what it hit.
    pub slots: [u32; 2],
    /// The time of the hit, in seconds from the start of the step.
    pub time: f32,
    pub point: [f32; N],
    pub normal: [f32; N],
}

impl<const N: usize> SweepHit<N> {
    /// A key that sorts hits by trigger, and then by time.
    pub fn rank(&self) -> (u32, u32, u32) {
        (self.slots[0], self.time.to_bits(), self.slots[1])
    }
}

#[derive(Default)]
struct JobOutput<const N: usize> {
    keys: List<PairKey>,
    sweep_hits: List<SweepHit<N>>,
}

#[derive(Default)]
pub(crate) struct Sweeps<const N: usize> {
    dt: f32,
    /// For each moving row, its starting position; after `stretch`, its translation over the step. Empty if
    /// no trigger is swept.
    travels: List<[f32; N]>,
    plain: List<[u32; 2]>,
    swept: List<[u32; 2]>,
    outputs: Vec<JobOutput<N>>,
    keys: List<PairKey>,
    /// The last step's hits, in order of trigger and then of time.
    pub sweep_hits: List<SweepHit<N>>,
}

impl<const N: usize> Sweeps<N> {
    /// Records where the moving colliders start. Call it before anything moves.
    pub fn note_starts<D: OverlapKernels<N>>(&mut self, workers: Workers, state: &mut State<N, D>, dt: f32) {
        self.dt = dt;
        self.travels.clear();
        if state.colliders.role_counts.swept_triggers > 0 {
            update_bounds(workers, &state.bodies, &mut state.colliders);
            let proxies = &state.colliders.proxies[state.colliders.sets.rows(SolverSet::Moving)];
            self.travels.extend(proxies.iter().map(|proxy| proxy.center));
            self.travels.fit_capacity();
        }
    }

    /// Extends the box of each placed collider back over its path.
    pub(super) fn stretch<D: OverlapKernels<N>>(&mut self, colliders: &mut Colliders<N, D>) {
        let count = self.travels.len();
        for ((travel, proxy), bounds) in
            self.travels.iter_mut().zip(colliders.proxies.iter()).zip(colliders.boxes.front_mut(count))
        {
            for axis in 0..N {
                travel[axis] = (proxy.center[axis] - travel[axis]).clamp(f32::MIN / 2.0, f32::MAX / 2.0);
                bounds.min[axis] = greater(bounds.min[axis] - greater(travel[axis], 0.0), f32::MIN);
                bounds.max[axis] = lesser(bounds.max[axis] - lesser(travel[axis], 0.0), f32::MAX);
            }
        }
    }

    /// Sweeps the pairs that have a swept trigger. Returns the remaining pairs, and the keys of the swept
    /// pairs that met.
    pub(super) fn sweep_pairs<'a, D: OverlapKernels<N>>(
        &'a mut self,
        workers: Workers,
        colliders: &Colliders<N, D>,
        found: BoxPairs<'a>,
        before: &Overlaps,
        stats: &mut StepStats,
    ) -> (BoxPairs<'a>, &'a [PairKey]) {
        if colliders.role_counts.swept_triggers == 0 {
            return (found, &[]);
        }
        let Self { dt, travels, plain, swept, outputs, keys, sweep_hits } = self;
        plain.clear();
        swept.clear();
        for &pair in found.pairs {
            let [a, b] = pair.map(|row| &colliders.pair_filters[row as usize]);
            if !found.need_filtering || a.may_pair_with(b, Purpose::Overlaps) {
                let is_swept = [a, b].iter().any(|side| side.filter.roles.has(Roles::SWEPT_TRIGGER));
                if is_swept { &mut *swept } else { &mut *plain }.push(pair);
            }
        }
        stats.shape_tests += swept.len();

        let outputs = grow_to(outputs, swept.len().div_ceil(PAIRS_PER_JOB).max(1));
        let jobs = swept.chunks(PAIRS_PER_JOB).chain([&[][..]]);
        workers.each(outputs.iter_mut().zip(jobs), |(output, pairs)| {
            output.keys.clear();
            output.sweep_hits.clear();
            pairs.iter().for_each(|&pair| output.sweep(colliders, travels, before, *dt, pair));
            output.keys.fit_capacity();
            output.sweep_hits.fit_capacity();
        });
        keys.clear();
        for output in outputs.iter() {
            keys.extend_from_slice(&output.keys);
            sweep_hits.extend_from_slice(&output.sweep_hits);
        }
        sweep_hits.sort_unstable_by_key(SweepHit::rank);
        plain.fit_capacity();
        swept.fit_capacity();
        keys.fit_capacity();
        sweep_hits.fit_capacity();
        (BoxPairs::trusted(plain), keys)
    }
}

impl<const N: usize> JobOutput<N> {
    fn sweep<D: OverlapKernels<N>>(
        &mut self,
        colliders: &Colliders<N, D>,
        travels: &[[f32; N]],
        before: &Overlaps,
        dt: f32,
        pair: [u32; 2],
    ) {
        let rank = |row: u32| colliders.proxies[row as usize].tag & ColliderProxy::<N>::RANK;
        let is_swept = |row: u32| colliders.pair_filters[row as usize].filter.roles.has(Roles::SWEPT_TRIGGER);
        let ranked = if rank(pair[0]) < rank(pair[1]) { pair } else { [pair[1], pair[0]] };
        let rows = if is_swept(ranked[0]) { ranked } else { [ranked[1], ranked[0]] };
        let [own, other] = rows.map(|row| travels.get(row as usize).copied().unwrap_or([0.0; N]));
        let Some(sweep) = SweptOverlap::of(colliders, rows, math::sub(own, other)) else { return };

        let slot = |row: u32| colliders.proxies[row as usize].slot();
        let key = pair_key::new(slot(ranked[0]), slot(ranked[1]));
        let is_new = before.live.as_slice().binary_search(&key).is_err();
        // A trigger that only moved out of what it started in has exited, although its path touches that.
        if is_new || sweep.overlaps_at_end || sweep.fraction > 0.0 {
            self.keys.push(key);
        }
        if is_new {
            let slots = rows.map(slot);
            let time = sweep.fraction * dt;
            let point = math::sub(sweep.point, math::scale(other, 1.0 - sweep.fraction));
            self.sweep_hits.push(SweepHit { slots, time, point, normal: sweep.normal });
            if is_swept(rows[1]) {
                self.sweep_hits.push(SweepHit {
                    slots: [slots[1], slots[0]],
                    time,
                    point,
                    normal: math::scale(sweep.normal, -1.0),
                });
            }
        }
    }
}
