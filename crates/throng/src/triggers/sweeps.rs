//! Swept triggers, which overlap all that they passed during the step.

use throng_exec::{List, Workers, at_least, greater, lesser};

use super::OverlapKernels;
use crate::{
    base::StepStats,
    broad::{BoxPairs, update_bounds},
    geometry::{CastHit, Convex},
    math::{
        self,
        vector64::{to_f32, to_f64},
    },
    state::{ColliderProxy, Colliders, Overlaps, PairKey, Purpose, Roles, SolverSet, State, pair_key},
};

const PAIRS_PER_JOB: usize = 1024;

/// How two colliders met.
#[derive(Clone, Copy)]
struct Sweep<const N: usize> {
    /// The share of the step before they did. It is zero if they overlapped from the start.
    share: f32,
    /// On the second, where that is at the end of the step.
    point: [f32; N],
    /// Out of the second.
    normal: [f32; N],
    overlaps_at_end: bool,
}

impl<const N: usize> Sweep<N> {
    /// Of two placed colliders, of which the first has moved by `travel` against the second.
    fn of<D: OverlapKernels<N>>(
        colliders: &Colliders<N, D>,
        rows: [u32; 2],
        travel: [f32; N],
    ) -> Option<Self> {
        let [own, other]: [D::Hull<'_>; 2] = rows.map(|row| colliders.hull(row as usize));
        let (way, overlaps_at_end) = (to_f64(travel), own.overlaps(&other));
        // Rounding must not lose a touch at the very end of the way.
        let CastHit { time, point, normal } = (own.moved(way, -1.0).cast(way, 1.0, &other))
            .or_else(|| own.cast(way, 0.0, &other).map(|impact| CastHit { time: 1.0, ..impact }))?;
        Some(Self { share: time as f32, point: to_f32(point), normal: to_f32(normal), overlaps_at_end })
    }
}

/// An overlap of a swept trigger that began in the last step.
#[derive(Clone, Copy)]
pub(crate) struct SweepHit<const N: usize> {
    /// The swept trigger's, then the other's.
    pub slots: [u32; 2],
    /// In seconds from the start of the step.
    pub time: f32,
    pub point: [f32; N],
    pub normal: [f32; N],
}

impl<const N: usize> SweepHit<N> {
    /// By trigger, then by time.
    pub fn rank(&self) -> (u32, u32, u32) {
        (self.slots[0], self.time.to_bits(), self.slots[1])
    }
}

#[derive(Default)]
struct Findings<const N: usize> {
    keys: List<PairKey>,
    sweep_hits: List<SweepHit<N>>,
}

#[derive(Default)]
pub(crate) struct Sweeps<const N: usize> {
    dt: f32,
    /// For each moving row, where it started, and later how far it went. Empty if no trigger is swept.
    travels: List<[f32; N]>,
    plain: List<[u32; 2]>,
    swept: List<[u32; 2]>,
    findings: Vec<Findings<N>>,
    keys: List<PairKey>,
    /// In order of trigger, then of time.
    pub sweep_hits: List<SweepHit<N>>,
}

impl<const N: usize> Sweeps<N> {
    /// Call before anything moves.
    pub fn note_starts<D: OverlapKernels<N>>(&mut self, workers: Workers, state: &mut State<N, D>, dt: f32) {
        self.dt = dt;
        self.travels.clear();
        if state.colliders.role_counts.swept_triggers > 0 {
            update_bounds(workers, &state.bodies, &mut state.colliders);
            let proxies: &[ColliderProxy<N>] =
                &state.colliders.proxies[state.colliders.sets.rows(SolverSet::Moving)];
            self.travels.extend(proxies.iter().map(|proxy| proxy.center));
            self.travels.settle();
        }
    }

    /// Stretches the placed boxes back to where they started.
    pub(super) fn stretch<D: OverlapKernels<N>>(&mut self, colliders: &mut Colliders<N, D>) {
        let count: usize = self.travels.len();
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

    /// Sweeps the pairs that have a swept trigger. Returns the others, and the keys of those that met.
    pub(super) fn take<'a, D: OverlapKernels<N>>(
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
        let Self { dt, travels, plain, swept, findings, keys, sweep_hits } = self;
        plain.clear();
        swept.clear();
        for &pair in found.pairs {
            let [a, b] = pair.map(|row| &colliders.pair_filters[row as usize]);
            if !found.need_filtering || a.may_pair_with(b, Purpose::Overlaps) {
                let is_swept: bool = [a, b].iter().any(|side| side.filter.roles.has(Roles::SWEPT_TRIGGER));
                if is_swept { &mut *swept } else { &mut *plain }.push(pair);
            }
        }
        stats.shape_tests += swept.len();

        let findings: &mut [Findings<N>] = at_least(findings, swept.len().div_ceil(PAIRS_PER_JOB).max(1));
        let shares = swept.chunks(PAIRS_PER_JOB).chain([&[][..]]);
        workers.each(findings.iter_mut().zip(shares), |(findings, pairs)| {
            findings.keys.clear();
            findings.sweep_hits.clear();
            pairs.iter().for_each(|&pair| findings.sweep(colliders, travels, before, *dt, pair));
            findings.keys.settle();
            findings.sweep_hits.settle();
        });
        keys.clear();
        for findings in findings.iter() {
            keys.extend_from_slice(&findings.keys);
            sweep_hits.extend_from_slice(&findings.sweep_hits);
        }
        sweep_hits.sort_unstable_by_key(SweepHit::rank);
        plain.settle();
        swept.settle();
        keys.settle();
        sweep_hits.settle();
        (BoxPairs::trusted(plain), keys)
    }
}

impl<const N: usize> Findings<N> {
    fn sweep<D: OverlapKernels<N>>(
        &mut self,
        colliders: &Colliders<N, D>,
        travels: &[[f32; N]],
        before: &Overlaps,
        dt: f32,
        pair: [u32; 2],
    ) {
        let rank = |row: u32| -> u32 { colliders.proxies[row as usize].tag & ColliderProxy::<N>::RANK };
        let is_swept = |row: u32| colliders.pair_filters[row as usize].filter.roles.has(Roles::SWEPT_TRIGGER);
        let ranked: [u32; 2] = if rank(pair[0]) < rank(pair[1]) { pair } else { [pair[1], pair[0]] };
        let rows: [u32; 2] = if is_swept(ranked[0]) { ranked } else { [ranked[1], ranked[0]] };
        let [own, other]: [[f32; N]; 2] =
            rows.map(|row| travels.get(row as usize).copied().unwrap_or([0.0; N]));
        let Some(sweep) = Sweep::of(colliders, rows, math::sub(own, other)) else { return };

        let slot = |row: u32| -> u32 { colliders.proxies[row as usize].slot() };
        let key: PairKey = pair_key::new(slot(ranked[0]), slot(ranked[1]));
        let is_new: bool = before.live.as_slice().binary_search(&key).is_err();
        // One that only leaves what it was in has exited.
        if is_new || sweep.overlaps_at_end || sweep.share > 0.0 {
            self.keys.push(key);
        }
        if is_new {
            let (slots, time): ([u32; 2], f32) = (rows.map(slot), sweep.share * dt);
            let point: [f32; N] = math::sub(sweep.point, math::scale(other, 1.0 - sweep.share));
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
