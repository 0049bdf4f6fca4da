//! Which particles the triggers hold at the end of a step. Whichever side is fewer searches the other.

use std::{mem, ops::ControlFlow};

use fearless_simd::{f32x8, prelude::*};
use throng_exec::{Buckets, LANES, List, Scratch, Simd, vectorized};
use throng_pairs::Aabb;

use super::{
    extent::{grown, union},
    walls::Stance,
};
use crate::{
    base::Error,
    broad::key_sort::sort_by_digits,
    geometry::{CastHit, Convex},
    math::{
        self, Pose,
        vector64::{Point, between, to_f32, to_f64},
    },
    narrow::ManifoldKernels,
    state::{Filter, Overlaps, PairKey, Particles, Purpose, Roles, SolverSet, State, pair_key},
    triggers::{SweepHit, events::merge},
};

#[derive(Default)]
pub(crate) struct ParticleTriggers<const N: usize> {
    /// For each moving collider, where it started. Empty if no trigger is swept.
    starts: List<[f32; N]>,
    /// The rows of the particles that one trigger may hold.
    candidates: List<u32>,
    keys: List<PairKey>,
    spare: Scratch<PairKey>,
    buckets: Buckets,
    /// The enters of swept triggers, in order of trigger and then of time. The other slot is a particle's.
    pub sweep_hits: List<SweepHit<N>>,
}

impl<const N: usize> ParticleTriggers<N> {
    pub(super) fn note_starts<D: ManifoldKernels<N>>(&mut self, state: &State<N, D>) {
        self.starts.clear();
        if state.colliders.role_counts.swept_triggers > 0 {
            self.starts
                .extend(state.colliders.sets.rows(SolverSet::Moving).map(|row| pose(state, row).position));
            self.starts.settle();
        }
    }

    /// Finds the overlaps, and changes nothing yet.
    pub fn look<D: ManifoldKernels<N>>(
        &mut self,
        simd: Simd,
        state: &State<N, D>,
        limit: usize,
    ) -> Result<(), Error> {
        let State { colliders, particles, .. } = state;
        self.keys.clear();
        if colliders.role_counts.triggers == 0 || particles.len() == 0 {
            return Ok(());
        }
        let watches = |filter: Filter| filter.meets(particles.filter(), Purpose::Overlaps);
        let is_watched_at_rest: bool = watches(colliders.resting_filters.union());
        let asks_tree: bool = colliders.sets.resting().len() > particles.len();
        let resting = colliders.sets.resting().filter(|_| is_watched_at_rest && !asks_tree);
        for row in colliders.sets.rows(SolverSet::Moving).chain(resting) {
            if watches(colliders.pair_filters[row].filter) {
                self.search(simd, state, row);
                self.check(limit)?;
            }
        }
        for particle in (0..particles.len()).filter(|_| is_watched_at_rest && asks_tree) {
            let at: [f32; N] = particles.positions()[particle];
            let search = colliders.tree.overlapping(
                &grown(Aabb { min: at, max: at }, particles.radii.get(particle)),
                |slot| {
                    let row: usize = colliders.pool.row(slot);
                    let Filter { layers, mask, roles } = colliders.pair_filters[row].filter;
                    if roles.has(Roles::TRIGGER) && particles.meets(particle, layers, mask) {
                        self.candidates.clear();
                        self.candidates.push(particle as u32);
                        self.test(simd, state, row);
                    }
                    ControlFlow::Continue(())
                },
            );
            search.expect("a grown box is valid");
            self.check(limit)?;
        }
        self.keys.settle();
        let bits = [particles.pool.slot_count(), colliders.pool.slot_count()]
            .map(|count| count.next_power_of_two().ilog2());
        let (len, room): (usize, usize) = (self.keys.len(), self.keys.expected());
        sort_by_digits(&mut self.buckets, bits, &mut self.keys, &mut self.spare.room(room)[..len]);
        self.keys.dedup();
        Ok(())
    }

    /// Works out how the swept triggers met those that it last found and that are new to them.
    fn time_sweep_hits<D: ManifoldKernels<N>>(&mut self, state: &State<N, D>, dt: f32) {
        let State { colliders, particles, .. } = state;
        if colliders.role_counts.swept_triggers == 0 {
            return;
        }
        for keys in self.keys.chunk_by(|&a, &b| pair_key::slots(a)[0] == pair_key::slots(b)[0]) {
            let row: usize = colliders.pool.row(pair_key::slots(keys[0])[0]);
            if !colliders.pair_filters[row].filter.roles.has(Roles::SWEPT) {
                continue;
            }
            let end: Pose<N, D> = pose(state, row);
            let start: [f32; N] = self.starts.get(row).copied().unwrap_or(end.position);
            let way: Point<N> = between(to_f64(start), to_f64(end.position));
            let hull = D::Hull::new(&colliders.shapes[row].shape, end);
            for &key in
                keys.iter().filter(|key| particles.overlaps.live.as_slice().binary_search(key).is_err())
            {
                let slots: [u32; 2] = pair_key::slots(key);
                let ball = ball::<N, D>(particles, particles.pool.row(slots[1]));
                // The overlap was found in `f32`, and a graze may be none in `f64`.
                let CastHit { time, point, normal } = (hull.moved(way, -1.0).cast(way, 1.0, &ball))
                    .unwrap_or_else(|| CastHit { time: 1.0, ..ball.initial_hit(hull.origin(), way) });
                let time: f32 = if way == [0.0; N] { 0.0 } else { time as f32 * dt };
                self.sweep_hits.push(SweepHit { slots, time, point: to_f32(point), normal: to_f32(normal) });
            }
        }
        self.sweep_hits.sort_unstable_by_key(SweepHit::rank);
        self.sweep_hits.settle();
    }

    /// Turns the overlaps that [`ParticleTriggers::look`] found into events, and into hits for the swept triggers.
    pub fn publish<D: ManifoldKernels<N>>(&mut self, state: &mut State<N, D>, dt: f32) {
        self.time_sweep_hits(state, dt);
        self.report(&mut state.particles.overlaps);
    }

    /// Makes what it last found the present overlaps, and works out the events.
    fn report(&mut self, overlaps: &mut Overlaps) {
        if self.keys.is_empty() && overlaps.len() == 0 {
            return;
        }
        mem::swap(&mut overlaps.live, &mut overlaps.exited);
        let (Overlaps { live, entered, exited, .. }, room) = (overlaps, self.keys.expected());
        live.len = self.keys.len();
        live.buffer.room(room)[..live.len].copy_from_slice(&self.keys);
        let old: &mut [PairKey] = &mut exited.buffer.room(room.max(exited.len))[..exited.len];
        [entered.len, exited.len] = merge(&self.keys, old, entered.buffer.room(room));
    }

    fn check(&self, limit: usize) -> Result<(), Error> {
        if self.keys.len() > limit { Err(Error::too_many_overlaps(limit)) } else { Ok(()) }
    }

    /// Adds the overlaps of one trigger.
    fn search<D: ManifoldKernels<N>>(&mut self, simd: Simd, state: &State<N, D>, row: usize) {
        let (State { colliders, particles, .. }, end) = (state, pose(state, row));
        let Filter { layers, mask, roles } = colliders.pair_filters[row].filter;
        let start: Option<&[f32; N]> = self.starts.get(row).filter(|_| roles.has(Roles::SWEPT));
        let back: [f32; N] = start.map_or([0.0; N], |&start| math::sub(start, end.position));
        let bounds: Aabb<N> = state.placed_bounds(row);
        let bounds: Aabb<N> =
            union(Aabb { min: math::add(bounds.min, back), max: math::add(bounds.max, back) }, bounds);
        self.candidates.clear();
        particles.near(grown(bounds, 0.0), |particle| {
            self.candidates.extend(particles.meets(particle, layers, mask).then_some(particle as u32));
        });
        self.candidates.settle();
        self.test(simd, state, row);
        if back == [0.0; N] {
            return;
        }
        let (hull, slot) = (D::Hull::new(&colliders.shapes[row].shape, end), colliders.proxies[row].slot());
        for particle in self.candidates.iter().map(|&particle| particle as usize) {
            let ball = ball::<N, D>(particles, particle);
            let key: PairKey = pair_key::new(slot, particles.slots[particle]);
            // One that only leaves what it was in has exited.
            let is_passed: bool = hull
                .moved(to_f64(back), 1.0)
                .cast(to_f64(math::scale(back, -1.0)), 1.0, &ball)
                .is_some_and(|impact| {
                    impact.time > 0.0 || particles.overlaps.live.as_slice().binary_search(&key).is_err()
                });
            self.keys.extend(is_passed.then_some(key));
        }
    }

    /// Adds the candidates that overlap a trigger where it is now.
    fn test<D: ManifoldKernels<N>>(&mut self, simd: Simd, state: &State<N, D>, row: usize) {
        let State { colliders, particles, .. } = state;
        let (stance, outline) =
            (Stance::of(pose(state, row)), D::distance_field(&colliders.shapes[row].shape));
        vectorized!(simd, simd => for rows in self.candidates.chunks(LANES) {
            let (mut centers, mut radii) = ([f32x8::splat(simd, 0.0); N], f32x8::splat(simd, 0.0));
            for (lane, &row) in rows.iter().enumerate() {
                (0..N).for_each(|axis| centers[axis][lane] = particles.positions()[row as usize][axis]);
                radii[lane] = particles.radii.get(row as usize);
            }
            let touching: u64 = outline.signed_distance(stance.local_point(centers)).0.simd_le(radii).to_bitmask();
            let held = rows.iter().enumerate().filter(|(lane, _)| touching >> lane & 1 != 0);
            let slot: u32 = colliders.proxies[row].slot();
            self.keys.extend(held.map(|(_, &row)| pair_key::new(slot, particles.slots[row as usize])));
        });
    }
}

fn ball<'a, const N: usize, D: ManifoldKernels<N>>(particles: &Particles<N>, row: usize) -> D::Hull<'a> {
    D::Hull::ball(to_f64(particles.positions()[row]), particles.radii.get(row).into())
}

fn pose<const N: usize, D: ManifoldKernels<N>>(state: &State<N, D>, row: usize) -> Pose<N, D> {
    state.bodies.pose(state.colliders.owners[row]).then(state.colliders.shapes[row].offset)
}
