//! What keeps particles awake: their own motion, the particles and bodies that they touch, and whatever comes
//! near while they sleep. `sleep/` joins them into islands with the bodies.
//!
//! A pile may tremble without going anywhere, and a grain on a gentle slope goes somewhere very slowly. So a
//! particle is *still* while it stays within a small distance of an anchor, whatever its speed.

use throng_exec::{greater, lesser};
use throng_pairs::Aabb;

use super::{ParticleSolver, jobs::Partition};
use crate::{
    base::{Floats, check::MAX_LENGTH},
    math::{self, bounds::expanded, vector64::to_f64, wide_vector},
    solver::SolverKernels,
    state::{
        Filter, Particles, Purpose, SolverSet, State,
        particles::{NO_SHEAR, Path, SleepRecord, Stillness},
    },
};

/// Anchors lie on a lattice whose pitch is this fraction of the radius, and at most the second number of
/// metres. A still particle stays within [`MAX_DRIFT`] pitches of its anchor along each axis.
const PITCH_PER_RADIUS: f32 = 1.0 / 64.0;
const MAX_PITCH: f32 = 0.000_25;
const MAX_DRIFT: u8 = 2;

/// The pitch is this many times as wide for water and for sand in a heap. In both, some particles go on
/// changing places long after the whole is calm.
const RESTLESS_PITCH: f32 = 12.0;

/// An anchor has only eight bits for each axis. A particle that moves more than this many pitches between
/// two searches might seem to be back at it.
const MAX_PITCHES_PER_SEARCH: f32 = 100.0;

const TICKS_PER_SECOND: f32 = 128.0;

/// Particles share an island if they are this near, as a multiple of the sum of their contact radii.
const LINK_DISTANCE: f32 = 1.0625;

/// A particle wakes those that it could reach in this many steps.
const WAKING_STEPS: f32 = 1.5;

/// It may be deflected, or knock another on, so it wakes them in every direction. All these searches together
/// cover at most this many cells, and the second number more for each particle. Beyond its share, a particle
/// wakes only those along its path.
const WAKING_CELLS: [f32; 2] = [100_000.0, 16.0];

/// A particle that is found deeper than this in a sleeper, in radii, is separated from it gently.
const MAX_WAKING_OVERLAP: f32 = 0.25;

impl<const N: usize, D: SolverKernels<N>> ParticleSolver<N, D> {
    /// Advances the timers of the active particles by the `elapsed` seconds since the last search, and sets
    /// for each whether it has been still for `time_to_sleep`.
    pub fn time_stillness(
        &self,
        state: &mut State<N, D>,
        elapsed: f32,
        time_to_sleep: f32,
        can_sleep: &mut [bool],
    ) {
        let State { particles, tolerances, gravity, .. } = state;
        particles.make_room_for_sleep();
        let ticks = ((elapsed * TICKS_PER_SECOND) as u8).max(1);
        for (row, can_sleep) in can_sleep.iter_mut().enumerate() {
            let is_in_heap =
                !particles.shears.is_empty() && wide_vector::get(&particles.shears, row)[0] < NO_SHEAR;
            let pitch = lesser(PITCH_PER_RADIUS * particles.radii.get(row), MAX_PITCH * tolerances.unit)
                * if is_in_heap || particles.is_water(row) { RESTLESS_PITCH } else { 1.0 };
            let mut cell = [0_u8; 3];
            (0..N).for_each(|axis| cell[axis] = (particles.positions()[row][axis] / pitch) as i64 as u8);
            let velocity = wide_vector::get(&particles.velocities, row);
            let is_falling = velocity.dot(*gravity) > 0.5 * elapsed * gravity.dot(*gravity);
            let is_calm = velocity.length() * elapsed < MAX_PITCHES_PER_SEARCH * pitch
                && !particles.has_shrunk(row)
                && !is_falling;

            let record = &mut particles.sleep_records[particles.slots[row] as usize];
            let stillness = record.stillness();
            let is_near = |axis: usize| {
                (cell[axis].wrapping_sub(stillness.anchor[axis]) as i8).unsigned_abs() <= MAX_DRIFT
            };
            // The first tick says only that the anchor is set. One that has held for long is renewed, or in a
            // large island some particle would always have just crept away from its own.
            let stillness = if stillness.ticks == 0 || !is_calm || !(0..N).all(is_near) {
                Stillness { anchor: cell, ticks: 1 }
            } else if stillness.ticks.saturating_add(ticks) >= Stillness::MAX_TICKS {
                Stillness { anchor: cell, ticks: (time_to_sleep * TICKS_PER_SECOND) as u8 }
            } else {
                Stillness { ticks: stillness.ticks + ticks, ..stillness }
            };
            *record = SleepRecord::still(stillness);
            *can_sleep =
                row < self.solved_len && f32::from(stillness.ticks) >= time_to_sleep * TICKS_PER_SECOND;
        }
    }

    /// Visits the rows of each pair of particles that touch, or nearly do, after this step.
    pub fn for_each_link(&self, state: &State<N, D>, mut link: impl FnMut(usize, usize)) {
        let particles = &state.particles;
        for (job, lists) in Partition::new(self.solved_len).jobs().zip(&self.workspace.neighbours.job_lists) {
            for row in job.start..job.end {
                for other in lists.neighbours_of(row - job.start).filter(|&other| other < row) {
                    let offset = math::sub(particles.positions()[row], particles.positions()[other]);
                    let distance = LINK_DISTANCE
                        * (particles.contact_radii.get(row) + particles.contact_radii.get(other));
                    if offset.dot(offset) < distance * distance {
                        link(row, other);
                    }
                }
            }
        }
    }

    /// Visits the row of a moving body and that of an active particle, wherever the two may touch.
    pub fn for_each_touch(state: &State<N, D>, mut touch: impl FnMut(usize, usize)) {
        let State { bodies, colliders, particles, .. } = state;
        for collider in colliders.sets.rows(SolverSet::Moving) {
            let (filter, body) =
                (colliders.pair_filters[collider].filter, bodies.pool.row(colliders.owners[collider]));
            if filter.can_pair(particles.combined_filter(), Purpose::Contacts) {
                let region = state.touching_region(state.placed_bounds(collider));
                particles.query_active(region, |row| {
                    if particles.bounds_of(row).overlaps(&region)
                        && particles.passes_filter(row, filter.layers, filter.mask)
                    {
                        touch(body, row);
                    }
                });
            }
        }
    }

    /// Wakes the particles that a moving solid or another particle may reach in a step of `dt` seconds. The
    /// bodies that those touch are woken at the end of the step, since that moves rows.
    pub(super) fn wake_reached(&mut self, state: &mut State<N, D>, dt: f32) {
        let State { colliders, particles, .. } = state;
        particles.activate_woken();
        self.reached.clear();
        self.woken_islands.fit_capacity();
        self.reached.fit_capacity();
        if particles.sleeping_count == 0 {
            return;
        }
        for (collider, bounds) in self.coupling.trajectories.moving_solids() {
            let Filter { layers, mask, .. } = colliders.pair_filters[collider].filter;
            particles.for_each_sleeper_in(bounds, |row| {
                self.reached
                    .extend(particles.passes_filter(row, layers, mask).then_some(particles.slots[row]));
            });
            Self::wake_listed(&mut self.reached, &mut self.woken_islands, particles);
        }
        let cells =
            (WAKING_CELLS[0] + WAKING_CELLS[1] * particles.len() as f32) / particles.active_len as f32;
        let max_spread = libm::powf(cells, 1.0 / N as f32);
        for row in 0..particles.active_len {
            let (center, reach) = (particles.positions()[row], particles.full_contact_radius(row));
            let travel = wide_vector::get(&particles.velocities, row)
                .map(|x| (x * WAKING_STEPS * dt).clamp(-MAX_LENGTH, MAX_LENGTH));
            let spread = lesser(travel.length(), max_spread * reach);
            let travel = if spread < max_spread * reach { [0.0; N] } else { travel };
            // Water reaches beyond its radius, and the index knows only radii.
            let beyond = reach - particles.radii.get(row);
            let start = expanded(Aabb { min: center, max: center }, reach + beyond + spread);
            let (layers, mask) = (particles.layers.get(row), particles.masks.get(row));
            let mut is_buried = false;
            particles.query_path(Path { start, direction: to_f64(travel) }, 1.0, true, |other| {
                if particles.is_asleep(particles.slots[other]) && particles.passes_filter(other, layers, mask)
                {
                    let offset = math::sub(particles.positions()[other], center);
                    let along = lesser(greater(offset.dot(travel) / travel.dot(travel), 0.0), 1.0);
                    let distance = offset.plus_scaled(travel, -along).length();
                    let radius = particles.radii.get(other);
                    if distance < reach + lesser(particles.contact_radii.get(other), radius + beyond) + spread
                    {
                        self.reached.push(particles.slots[other]);
                        let cores = particles.core_radius(row) + particles.core_radius(other);
                        is_buried |= offset.length() < (1.0 - 0.5 * MAX_WAKING_OVERLAP) * cores;
                    }
                }
                1.0
            });
            if is_buried {
                particles.mark_newly_placed(row);
            }
            Self::wake_listed(&mut self.reached, &mut self.woken_islands, particles);
        }
        particles.activate_woken();
    }

    fn wake_listed(slots: &mut Vec<u32>, islands: &mut Vec<Aabb<N>>, particles: &mut Particles<N>) {
        // The order of a search depends on its history.
        slots.sort_unstable();
        islands.extend(slots.drain(..).filter_map(|slot| particles.wake_island(slot)));
    }
}
