//! Finding the particles that overlap each trigger at the end of a step, and turning the changes into events.
//!
//! Each moving trigger queries the index of the particles. So do static and sleeping triggers, unless there
//! are more resting colliders than particles. In that case each particle queries the tree of those colliders.

use std::{mem, ops::ControlFlow};

use fearless_simd::{f32x8, prelude::*};
use throng_exec::{Buckets, LANES, List, Scratch, Simd, vectorized};
use throng_pairs::Aabb;

use super::{
    bounds::{expanded, translated, union},
    colliders::Transform,
};
use crate::{
    base::Error,
    broad::key_sort::sort_by_digits,
    geometry::{CastHit, Convex, Placed, Sight},
    math::{
        self, Pose,
        vector64::{between, to_f32, to_f64},
    },
    narrow::ManifoldKernels,
    state::{Filter, Overlaps, PairKey, Particles, Purpose, Roles, SolverSet, State, pair_key},
    triggers::{SweepHit, events::merge},
};

#[derive(Default)]
pub(crate) struct ParticleTriggers<const N: usize> {
    /// The position of each moving collider at the start of the step. Empty if no trigger is swept.
    start_positions: List<[f32; N]>,
    /// The rows of the particles that may overlap the trigger that is being tested.
    candidates: List<u32>,
    /// The overlaps that this step has found. A key holds a trigger's slot and then a particle's.
    keys: List<PairKey>,
    sort_scratch: Scratch<PairKey>,
    sort_buckets: Buckets,
    /// The particles that entered swept triggers, ordered by trigger and then by time.
    pub sweep_hits: List<SweepHit<N>>,
}

impl<const N: usize> ParticleTriggers<N> {
    pub(super) fn note_starts<D: ManifoldKernels<N>>(&mut self, state: &State<N, D>) {
        self.start_positions.clear();
        if state.colliders.role_counts.swept_triggers > 0 {
            let rows = state.colliders.sets.rows(SolverSet::Moving);
            self.start_positions.extend(rows.map(|row| collider_pose(state, row).position));
            self.start_positions.fit_capacity();
        }
    }

    /// Finds and sorts the overlaps, without changing the state. Fails if there are more than `limit`.
    pub fn find_overlaps<D: ManifoldKernels<N>>(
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
        let senses_particles =
            |filter: Filter| filter.can_pair(particles.combined_filter(), Purpose::Overlaps);
        let has_resting_triggers = senses_particles(colliders.resting_filters.union());
        let queries_tree = colliders.sets.resting().len() > particles.len();
        let resting = colliders.sets.resting().filter(|_| has_resting_triggers && !queries_tree);
        for trigger in colliders.sets.rows(SolverSet::Moving).chain(resting) {
            if senses_particles(colliders.pair_filters[trigger].filter) {
                self.add_overlaps_of_trigger(simd, state, trigger);
                self.check_limit(limit)?;
            }
        }
        if has_resting_triggers && queries_tree {
            for particle in 0..particles.len() {
                self.add_resting_overlaps_of_particle(simd, state, particle);
                self.check_limit(limit)?;
            }
        }
        self.keys.fit_capacity();

        let slot_bits = [particles.pool.slot_count(), colliders.pool.slot_count()]
            .map(|count| count.next_power_of_two().ilog2());
        let scratch = &mut self.sort_scratch.room(self.keys.expected())[..self.keys.len()];
        sort_by_digits(&mut self.sort_buckets, slot_bits, &mut self.keys, scratch);
        self.keys.dedup();
        Ok(())
    }

    /// Turns the overlaps that [`Self::find_overlaps`] found into events, and into hits for the swept
    /// triggers.
    pub fn publish<D: ManifoldKernels<N>>(&mut self, state: &mut State<N, D>, dt: f32) {
        self.find_sweep_hits(state, dt);
        self.update_events(&mut state.particles.overlaps);
    }

    fn check_limit(&self, limit: usize) -> Result<(), Error> {
        if self.keys.len() > limit { Err(Error::too_many_overlaps(limit)) } else { Ok(()) }
    }

    /// Adds the particles that overlap the trigger in a row, and those that it swept through in this step.
    fn add_overlaps_of_trigger<D: ManifoldKernels<N>>(
        &mut self,
        simd: Simd,
        state: &State<N, D>,
        trigger: usize,
    ) {
        let State { colliders, particles, .. } = state;
        let end = collider_pose(state, trigger);
        let Filter { layers, mask, roles } = colliders.pair_filters[trigger].filter;
        let start = self.start_positions.get(trigger).filter(|_| roles.has(Roles::SWEPT));
        let to_start = start.map_or([0.0; N], |&start| math::sub(start, end.position));
        let end_bounds = state.placed_bounds(trigger);
        let swept_bounds = union(translated(end_bounds, to_start), end_bounds);
        self.candidates.clear();
        particles.query_aabb(expanded(swept_bounds, 0.0), |particle| {
            self.candidates
                .extend(particles.passes_filter(particle, layers, mask).then_some(particle as u32));
        });
        self.candidates.fit_capacity();
        self.add_overlapping_candidates(simd, state, trigger);
        if to_start == [0.0; N] {
            return;
        }

        let placed = Placed::new(&colliders.shapes[trigger].shape, end);
        let slot = colliders.proxies[trigger].slot();
        for particle in self.candidates.iter().map(|&particle| particle as usize) {
            let ball = particle_hull::<N, D>(particles, particle);
            let key = pair_key::new(slot, particles.slots[particle]);
            let back = to_f64(math::scale(to_start, -1.0));
            let hit = placed.moved(back, -1.0).cast(back, 1.0, &Placed::Convex(ball), Sight::ALL);
            // A hit at time zero on a particle that was already inside does not count, so that the trigger
            // can leave the particle behind.
            let is_swept = hit.is_some_and(|(hit, _)| hit.time > 0.0 || !was_overlapping(particles, key));
            self.keys.extend(is_swept.then_some(key));
        }
    }

    /// Adds the static and sleeping triggers that overlap the particle in a row.
    fn add_resting_overlaps_of_particle<D: ManifoldKernels<N>>(
        &mut self,
        simd: Simd,
        state: &State<N, D>,
        particle: usize,
    ) {
        let State { colliders, particles, .. } = state;
        let center = particles.positions()[particle];
        let bounds = expanded(Aabb { min: center, max: center }, particles.radii.get(particle));
        let query = colliders.tree.overlapping(&bounds, |slot| {
            let row = colliders.pool.row(slot);
            let Filter { layers, mask, roles } = colliders.pair_filters[row].filter;
            if roles.has(Roles::TRIGGER) && particles.passes_filter(particle, layers, mask) {
                self.candidates.clear();
                self.candidates.push(particle as u32);
                self.add_overlapping_candidates(simd, state, row);
            }
            ControlFlow::Continue(())
        });
        query.expect("a grown box is valid");
    }

    /// The narrow phase: adds the candidates that overlap the trigger at its final pose.
    fn add_overlapping_candidates<D: ManifoldKernels<N>>(
        &mut self,
        simd: Simd,
        state: &State<N, D>,
        trigger: usize,
    ) {
        let State { colliders, particles, .. } = state;
        if let Placed::Level(level) =
            Placed::new(&colliders.shapes[trigger].shape, collider_pose(state, trigger))
        {
            let inside = self
                .candidates
                .iter()
                .filter(|&&row| level.overlaps(&particle_hull::<N, D>(particles, row as usize)));
            let slot = colliders.proxies[trigger].slot();
            return self.keys.extend(inside.map(|&row| pair_key::new(slot, particles.slots[row as usize])));
        }
        let transform = Transform::new(collider_pose(state, trigger));
        let field = D::distance_field(&colliders.shapes[trigger].shape);
        vectorized!(simd, simd => for rows in self.candidates.chunks(LANES) {
            let mut centers = [f32x8::splat(simd, 0.0); N];
            let mut radii = f32x8::splat(simd, 0.0);
            for (lane, &row) in rows.iter().enumerate() {
                (0..N).for_each(|axis| centers[axis][lane] = particles.positions()[row as usize][axis]);
                radii[lane] = particles.radii.get(row as usize);
            }
            let (distance, _) = field.signed_distance(transform.point_to_local(centers));
            let overlap_bits = distance.simd_le(radii).to_bitmask();
            let inside = rows.iter().enumerate().filter(|(lane, _)| overlap_bits >> lane & 1 != 0);
            let slot = colliders.proxies[trigger].slot();
            self.keys.extend(inside.map(|(_, &row)| pair_key::new(slot, particles.slots[row as usize])));
        });
    }

    /// Casts each swept trigger against the particles that have just entered it, for the time and the point.
    fn find_sweep_hits<D: ManifoldKernels<N>>(&mut self, state: &State<N, D>, dt: f32) {
        let State { colliders, particles, .. } = state;
        if colliders.role_counts.swept_triggers == 0 {
            return;
        }
        for keys in self.keys.chunk_by(|&a, &b| pair_key::slots(a)[0] == pair_key::slots(b)[0]) {
            let trigger = colliders.pool.row(pair_key::slots(keys[0])[0]);
            if !colliders.pair_filters[trigger].filter.roles.has(Roles::SWEPT) {
                continue;
            }
            let end = collider_pose(state, trigger);
            let start = self.start_positions.get(trigger).copied().unwrap_or(end.position);
            let translation = between(to_f64(start), to_f64(end.position));
            let placed = Placed::new(&colliders.shapes[trigger].shape, end);
            for &key in keys.iter().filter(|&&key| !was_overlapping(particles, key)) {
                let slots = pair_key::slots(key);
                let ball = particle_hull::<N, D>(particles, particles.pool.row(slots[1]));
                // The overlap was found in `f32`, so the cast, which is in `f64`, may miss a grazing one.
                let hit = placed
                    .moved(translation, -1.0)
                    .cast(translation, 1.0, &Placed::Convex(ball), Sight::ALL)
                    .map(|(hit, _)| hit);
                let CastHit { time, point, normal } = hit.unwrap_or_else(|| CastHit {
                    time: 1.0,
                    ..ball.initial_hit(to_f64(end.position), translation)
                });
                let time = if translation == [0.0; N] { 0.0 } else { time as f32 * dt };
                self.sweep_hits.push(SweepHit { slots, time, point: to_f32(point), normal: to_f32(normal) });
            }
        }
        self.sweep_hits.sort_unstable_by_key(SweepHit::rank);
        self.sweep_hits.fit_capacity();
    }

    /// Stores this step's overlaps, and compares them with the last step's to find the enters and exits.
    fn update_events(&mut self, overlaps: &mut Overlaps) {
        if self.keys.is_empty() && overlaps.len() == 0 {
            return;
        }
        // The last step's overlaps move to `exited`, where the merge drops those that persist.
        mem::swap(&mut overlaps.live, &mut overlaps.exited);
        let Overlaps { live, entered, exited, .. } = overlaps;
        let capacity = self.keys.expected();
        live.len = self.keys.len();
        live.buffer.room(capacity)[..live.len].copy_from_slice(&self.keys);
        let previous = &mut exited.buffer.room(capacity.max(exited.len))[..exited.len];
        [entered.len, exited.len] = merge(&self.keys, previous, entered.buffer.room(capacity));
    }
}

/// Whether a trigger and a particle overlapped at the end of the last step.
fn was_overlapping<const N: usize>(particles: &Particles<N>, key: PairKey) -> bool {
    particles.overlaps.live.as_slice().binary_search(&key).is_ok()
}

fn particle_hull<'a, const N: usize, D: ManifoldKernels<N>>(
    particles: &Particles<N>,
    row: usize,
) -> D::Hull<'a> {
    D::Hull::ball(to_f64(particles.positions()[row]), particles.radii.get(row).into())
}

fn collider_pose<const N: usize, D: ManifoldKernels<N>>(state: &State<N, D>, row: usize) -> Pose<N, D> {
    state.bodies.pose(state.colliders.owners[row]).then(state.colliders.shapes[row].offset)
}
