//! Finding the particles that overlap each trigger at the end of a step, or passed through it, and turning
//! the changes into events.
//!
//! Each moving trigger queries the index of the particles. So do static and sleeping triggers, unless there
//! are more resting colliders than particles. In that case each particle queries the tree of those colliders.

mod paths;

use std::{mem, ops::ControlFlow};

use fearless_simd::{f32x8, prelude::*};
use throng_exec::{LANES, List, Scratch, Simd, vectorized};
use throng_pairs::Aabb;

use self::paths::{Paths, Waypoint};
use super::{ParticleSolver, colliders::Transform, coupling::Trajectories};
use crate::{
    base::{Error, Floats, StepContext},
    broad::key_sort::{Counters, sort_by_digits},
    geometry::{CastHit, Convex, Placed, Sight},
    math::{
        self, Pose,
        bounds::{expanded, translated, union},
        vector64::{add_scaled, between, to_f64},
    },
    narrow::ManifoldKernels,
    solver::SolverKernels,
    state::{Filter, NONE, Overlaps, PairKey, Particles, Purpose, Roles, SolverSet, State, pair_key},
    triggers::{SweepHit, Sweeps, events::merge, straight_touch},
};

#[derive(Default)]
pub(crate) struct ParticleTriggers<const N: usize> {
    pub(super) paths: Paths<N>,
    /// The rows of the particles that may overlap the trigger that is being tested.
    candidates: List<u32>,
    /// The overlaps that this step has found. A key holds a trigger's slot and then a particle's.
    keys: List<PairKey>,
    sort_scratch: Scratch<PairKey>,
    sort_counters: Counters,
    /// The particles that entered swept triggers, ordered by trigger and then by time.
    pub sweep_hits: List<SweepHit<N>>,
}

/// What the search for overlaps reads.
#[derive(Clone, Copy)]
struct Search<'a, const N: usize, D: ManifoldKernels<N>> {
    simd: Simd,
    dt: f32,
    state: &'a State<N, D>,
    sweeps: &'a Sweeps<N, D>,
    trajectories: &'a Trajectories<N, D>,
}

impl<const N: usize, D: SolverKernels<N>> ParticleSolver<N, D> {
    /// Finds and sorts the overlaps, without changing the state. Fails if there are more than `limit`.
    pub fn find_overlaps(
        &mut self,
        StepContext { simd, dt, .. }: StepContext,
        state: &State<N, D>,
        sweeps: &Sweeps<N, D>,
        limit: usize,
    ) -> Result<(), Error> {
        let search = Search { simd, dt, state, sweeps, trajectories: &self.coupling.trajectories };
        self.triggers.find_overlaps(search, limit)
    }
}

impl<const N: usize> ParticleTriggers<N> {
    /// Notes where the first `len` rows start the step.
    pub(super) fn note_starts<D: ManifoldKernels<N>>(&mut self, state: &State<N, D>, len: usize) {
        self.paths
            .note_starts(&state.particles, if state.colliders.role_counts.triggers > 0 { len } else { 0 });
    }

    fn find_overlaps<D: ManifoldKernels<N>>(
        &mut self,
        search: Search<'_, N, D>,
        limit: usize,
    ) -> Result<(), Error> {
        let State { colliders, particles, .. } = search.state;
        self.keys.clear();
        if colliders.role_counts.triggers == 0 || particles.len() == 0 {
            return Ok(());
        }
        self.paths.measure(search.simd, particles);
        let senses_particles =
            |filter: Filter| filter.can_pair(particles.combined_filter(), Purpose::Overlaps);
        let has_resting_triggers = senses_particles(colliders.resting_filters.union());
        let queries_tree = colliders.sets.resting().len() > particles.len();
        let resting = colliders.sets.resting().filter(|_| has_resting_triggers && !queries_tree);
        for trigger in colliders.sets.rows(SolverSet::Moving).chain(resting) {
            if senses_particles(colliders.pair_filters[trigger].filter) {
                self.add_overlaps_of_trigger(search, trigger);
                self.check_limit(limit)?;
            }
        }
        if has_resting_triggers && queries_tree {
            for particle in 0..particles.len() {
                self.add_resting_overlaps_of_particle(search, particle);
                self.check_limit(limit)?;
            }
        }
        self.keys.fit_capacity();

        let slot_bits = [particles.pool.slot_count(), colliders.pool.slot_count()]
            .map(|count| count.next_power_of_two().ilog2());
        let scratch = &mut self.sort_scratch.room(self.keys.expected())[..self.keys.len()];
        sort_by_digits(&mut self.sort_counters, slot_bits, &mut self.keys, scratch);
        self.keys.dedup();
        Ok(())
    }

    /// Turns the overlaps that [`Self::find_overlaps`] found into events, and into hits for the swept
    /// triggers.
    pub fn publish<D: ManifoldKernels<N>>(&mut self, state: &mut State<N, D>, sweeps: &Sweeps<N, D>) {
        self.find_sweep_hits(state, sweeps);
        self.update_events(&mut state.particles.overlaps);
    }

    fn check_limit(&self, limit: usize) -> Result<(), Error> {
        if self.keys.len() > limit { Err(Error::too_many_overlaps(limit)) } else { Ok(()) }
    }

    /// Adds the particles that overlap the trigger in a row, and those that it met on the way.
    fn add_overlaps_of_trigger<D: ManifoldKernels<N>>(&mut self, search: Search<'_, N, D>, trigger: usize) {
        let State { colliders, particles, .. } = search.state;
        let Filter { layers, mask, .. } = colliders.pair_filters[trigger].filter;
        let bounds = search.swept_bounds(trigger);
        let region = expanded(bounds, self.paths.margin);
        self.candidates.clear();
        particles.query_aabb(region, |particle| {
            // Which others the index visits depends on its history, and rounding can take the path of a far one
            // through the trigger. So only those that it has to visit count.
            let (center, radius) = (particles.positions()[particle], particles.radii.get(particle));
            if Aabb::around(center, [radius; N]).overlaps(&region) {
                let own = Aabb::around(center, [2.0 * radius; N]);
                let path = union(translated(own, self.paths.travel(particles, particle).scaled(-1.0)), own);
                self.candidates.extend(path.overlaps(&bounds).then_some(particle as u32));
            }
        });
        self.paths.query_long(bounds, |particle| self.candidates.push(particle as u32));
        self.candidates.fit_capacity();
        self.candidates.retain(|&particle| particles.passes_filter(particle as usize, layers, mask));
        self.add_overlapping_candidates(search.simd, search.state, trigger);
        self.add_passing_candidates(search, trigger);
    }

    /// Adds the candidates that met a trigger on the way. A trigger that is not swept meets in this way only
    /// the particles that have gone farther than their radius.
    fn add_passing_candidates<D: ManifoldKernels<N>>(&mut self, search: Search<'_, N, D>, trigger: usize) {
        let Search { state, sweeps, dt, .. } = search;
        let State { colliders, particles, .. } = state;
        if self.candidates.is_empty() {
            return;
        }
        let is_swept = colliders.pair_filters[trigger].filter.roles.has(Roles::SWEPT);
        let first_touch = first_touch_of(state, sweeps, trigger);
        let placed = Placed::<N, D>::new(&colliders.shapes[trigger].shape, collider_pose(state, trigger));
        // A path is taken into the frame in which the trigger stands where it ends the step.
        let own_travel = to_f64(search.travel(trigger));
        let seen = |point: Waypoint<N>| {
            add_scaled(to_f64(point.center), own_travel, f64::from(1.0 - point.time / dt))
        };
        for particle in self.candidates.iter().map(|&row| row as usize) {
            let key = pair_key::new(colliders.proxies[trigger].slot(), particles.slots[particle]);
            // A hit at time zero on a particle that was already inside does not count, so that the trigger
            // can leave the particle behind.
            let counts = |hit: CastHit<N>| hit.time > 0.0 || !was_overlapping(particles, key);
            let (radius, points) =
                (particles.radii.get(particle), self.paths.waypoints(particles, particle, dt));
            let has_met = if is_swept && points.clone().count() == 2 {
                first_touch(particle, self.paths.travel(particles, particle)).is_some_and(counts)
            } else {
                points.clone().zip(points.skip(1)).any(|(from, to)| {
                    let ball = Placed::Convex(D::Hull::ball(seen(from), radius.into()));
                    (is_swept || math::sub(to.center, from.center).length() > radius)
                        && ball
                            .cast(between(seen(from), seen(to)), 1.0, &placed, Sight::ALL)
                            .is_some_and(|(hit, _)| counts(hit))
                })
            };
            self.keys.extend(has_met.then_some(key));
        }
    }

    /// Adds the static and sleeping triggers that overlap the particle in a row, or that it passed through.
    fn add_resting_overlaps_of_particle<D: ManifoldKernels<N>>(
        &mut self,
        search: Search<'_, N, D>,
        particle: usize,
    ) {
        let State { colliders, particles, .. } = search.state;
        let query = colliders.tree.overlapping(&self.paths.bounds(particles, particle), |slot| {
            let row = colliders.pool.row(slot);
            let Filter { layers, mask, roles } = colliders.pair_filters[row].filter;
            if roles.has(Roles::TRIGGER) && particles.passes_filter(particle, layers, mask) {
                self.candidates.clear();
                self.candidates.push(particle as u32);
                self.add_overlapping_candidates(search.simd, search.state, row);
                self.add_passing_candidates(search, row);
            }
            ControlFlow::Continue(())
        });
        query.expect("a grown box is valid");
    }

    /// The narrow phase: adds the candidates that overlap the trigger at its final pose, and keeps the
    /// others.
    fn add_overlapping_candidates<D: ManifoldKernels<N>>(
        &mut self,
        simd: Simd,
        state: &State<N, D>,
        trigger: usize,
    ) {
        let State { colliders, particles, .. } = state;
        let slot = colliders.proxies[trigger].slot();
        let key_of = |row: u32| pair_key::new(slot, particles.slots[row as usize]);
        if let Placed::Level(level) =
            Placed::new(&colliders.shapes[trigger].shape, collider_pose(state, trigger))
        {
            let inside = self
                .candidates
                .extract_if(.., |row| level.overlaps(&particle_hull::<N, D>(particles, *row as usize)));
            return self.keys.extend(inside.map(key_of));
        }
        let transform = Transform::new(collider_pose(state, trigger));
        let field = D::distance_field(&colliders.shapes[trigger].shape);
        vectorized!(simd, simd => for rows in self.candidates.chunks_mut(LANES) {
            let mut centers = [f32x8::splat(simd, 0.0); N];
            let mut radii = f32x8::splat(simd, 0.0);
            for (lane, &row) in rows.iter().enumerate() {
                (0..N).for_each(|axis| centers[axis][lane] = particles.positions()[row as usize][axis]);
                radii[lane] = particles.radii.get(row as usize);
            }
            let (distance, _) = field.signed_distance(transform.point_to_local(centers));
            let overlap_bits = distance.simd_le(radii).to_bitmask();
            let inside = rows.iter_mut().enumerate().filter(|(lane, _)| overlap_bits >> lane & 1 != 0);
            self.keys.extend(inside.map(|(_, row)| key_of(mem::replace(row, NONE))));
        });
        self.candidates.retain(|&row| row != NONE);
    }

    /// Finds when and where each particle that has just entered a swept trigger did so, and drops those that
    /// a shot did not get as far as.
    fn find_sweep_hits<D: ManifoldKernels<N>>(&mut self, state: &State<N, D>, sweeps: &Sweeps<N, D>) {
        let State { colliders, particles, .. } = state;
        if colliders.role_counts.swept_triggers == 0 {
            return;
        }
        let mut keys = mem::take(&mut self.keys);
        keys.retain(|&key| {
            let slots = pair_key::slots(key);
            let (trigger, particle) = (colliders.pool.row(slots[0]), particles.pool.row(slots[1]));
            if !colliders.pair_filters[trigger].filter.roles.has(Roles::SWEPT)
                || was_overlapping(particles, key)
            {
                return true;
            }
            // The overlap was found in `f32`, so the cast, which is in `f64`, may miss a grazing one.
            let hit =
                first_touch_of(state, sweeps, trigger)(particle, self.paths.travel(particles, particle));
            let hit = hit.unwrap_or_else(|| {
                let end = collider_pose(state, trigger).position;
                let travel = between(
                    to_f64(self.paths.travel(particles, particle)),
                    to_f64(sweeps.travel(trigger, end)),
                );
                let time = f64::from(travel != [0.0; N]);
                CastHit {
                    time,
                    ..particle_hull::<N, D>(particles, particle).initial_hit(to_f64(end), travel)
                }
            });
            let is_reached = sweeps.gets_as_far_as(state, trigger, hit.time);
            self.sweep_hits.extend(is_reached.then(|| sweeps.timed(slots, hit)));
            is_reached
        });
        self.keys = keys;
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

impl<const N: usize, D: ManifoldKernels<N>> Search<'_, N, D> {
    /// How far the trigger in a row has moved in this step.
    fn travel(&self, trigger: usize) -> [f32; N] {
        let State { bodies, colliders, .. } = self.state;
        if colliders.pair_filters[trigger].filter.roles.has(Roles::SWEPT) {
            return self.sweeps.travel(trigger, collider_pose(self.state, trigger).position);
        }
        let travel = self.trajectories.travel(bodies, bodies.pool.row(colliders.owners[trigger]));
        if travel.length().is_finite() { travel } else { [0.0; N] }
    }

    /// The box around the trigger in a row, all along its path.
    fn swept_bounds(&self, trigger: usize) -> Aabb<N> {
        let end = self.state.placed_bounds(trigger);
        let is_swept = self.state.colliders.pair_filters[trigger].filter.roles.has(Roles::SWEPT);
        let swing = if is_swept { self.sweeps.swing(self.state, trigger) } else { 0.0 };
        expanded(union(translated(end, self.travel(trigger).scaled(-1.0)), end), swing)
    }
}

/// Gives a function that tells when a swept trigger first touched a particle, from that one's row and travel.
fn first_touch_of<'a, const N: usize, D: ManifoldKernels<N>>(
    state: &'a State<N, D>,
    sweeps: &'a Sweeps<N, D>,
    trigger: usize,
) -> impl Fn(usize, [f32; N]) -> Option<CastHit<N>> + 'a {
    let end = collider_pose(state, trigger);
    let placed = Placed::new(&state.colliders.shapes[trigger].shape, end);
    let own_travel = to_f64(sweeps.travel(trigger, end.position));
    let turns = sweeps.swing(state, trigger) > state.tolerances.rounding;
    move |particle, travel| {
        let (ball, travel) = (particle_hull::<N, D>(&state.particles, particle), to_f64(travel));
        if turns {
            sweeps.passages().first_touch_of_ball(state, trigger, ball.moved(travel, -1.0), travel)
        } else {
            straight_touch([&placed, &Placed::Convex(ball)], [own_travel, travel])
        }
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
