//! Parting particles that are at exactly the same position. A contact between them has no normal, so it could
//! not.
//!
//! Those that have just been found so are *scattered*: put at pseudo-random places nearby, where they count as
//! newly placed. Any that coincide again while they grow back are only *jittered*.

use std::array;

use throng_exec::{greater, lesser};

use super::{Workspace, colliders::Surroundings, coupling::Trajectories, depenetration::MIN_SCALE, records};
use crate::{
    base::{Floats, check::MAX_LENGTH, mix},
    math::{self, vector64::to_f64, wide_vector},
    narrow::ManifoldKernels,
    state::{Particles, State},
};

/// A few particles are scattered by up to this many radii.
const MIN_REACH: f32 = 0.5;

/// A *crowd* is at least this many on one spot. It is scattered over this fraction of its final width.
///
/// Small particles push only feebly. Each doubling of a dense crowd's width takes a time in proportion to the
/// number of particles across it, so a large one must not start small.
const MIN_CROWD: usize = 64;
const CROWD_SCALE: f32 = 0.33;

/// Finding room for a crowd takes a look at every particle, so only this many get it in one step.
const MAX_CROWDS: usize = 256;

/// A particle tries this many places until no solid is in the way, each within this fraction of the reach of
/// the one before.
const MAX_TRIES: usize = 16;
const RETRY_REACH: f32 = 0.85;

impl<const N: usize> Workspace<N> {
    /// Scatters the coincident particles that have the least contact radius. Returns whether any has moved,
    /// in which case the neighbour lists must be rebuilt.
    pub fn scatter_coincident<D: ManifoldKernels<N>>(
        &mut self,
        state: &mut State<N, D>,
        trajectories: &Trajectories<N, D>,
    ) -> bool {
        let history = &mut state.particles.history;
        history.jitter_count = history.jitter_count.wrapping_add(u32::from(!self.coincident_rows.is_empty()));
        let (mut next, mut crowds, mut has_moved) = (0, 0, false);
        while let Some(&first) = self.coincident_rows.get(next) {
            let spot = self.position_of(first as usize);
            let is_on_spot = |&&row: &&u32| self.position_of(row as usize) == spot;
            let count = 1 + self.coincident_rows[next + 1..].iter().take_while(is_on_spot).count();
            crowds += usize::from(count >= MIN_CROWD);
            let is_crowd = count >= MIN_CROWD && crowds <= MAX_CROWDS;
            let room = if is_crowd { self.room_around(&state.particles, first as usize) } else { 0.0 };
            let reach_in_radii = CROWD_SCALE * libm::powf(count as f32, 1.0 / N as f32);

            for row in self.coincident_rows[next..next + count].iter().map(|&row| row as usize) {
                let radius = state.particles.radii.get(row);
                let reach = greater(lesser(reach_in_radii * radius, room), MIN_REACH * radius);
                if has_least_radius(&state.particles, row)
                    && let Some(offset) =
                        free_offset(Surroundings { state, trajectories, particle: row }, spot, reach)
                {
                    self.records[row][..N].copy_from_slice(&math::add(spot, offset));
                    self.clearances[row] = 0.0;
                    state.particles.mark_newly_placed(row);
                    has_moved = true;
                }
            }
            next += count;
        }
        has_moved
    }

    /// Adds a displacement of about its own size to each particle that is still coincident.
    pub fn jitter_coincident(&mut self, particles: &Particles<N>) {
        for row in self.coincident_rows.drain(..).map(|row| row as usize) {
            let point: [f32; N] = point_in_unit_ball(&mut !seed_of(particles, row));
            let displacement = wide_vector::get(&self.displacements, row);
            let jittered = displacement.plus_scaled(point, 2.0 * particles.core_radius(row));
            wide_vector::set(&mut self.displacements, row, jittered);
        }
    }

    /// The distance from the particle in a row to the nearest that it collides with, awake or asleep, other
    /// than those which are being scattered too.
    fn room_around(&self, particles: &Particles<N>, row: usize) -> f32 {
        let (layers, mask) = (particles.layers.get(row), particles.masks.get(row));
        let spot = self.position_of(row);
        let others = self.all_positions(particles).enumerate().filter(|&(other, _)| {
            particles.passes_filter(other, layers, mask) && !has_least_radius(particles, other)
        });
        let gaps = others
            .map(|(other, position)| math::sub(position, spot).length() - particles.contact_radii.get(other));
        gaps.fold(MAX_LENGTH, lesser)
    }

    fn position_of(&self, row: usize) -> [f32; N] {
        records::prefix(&self.records[row])
    }
}

fn has_least_radius<const N: usize>(particles: &Particles<N>, row: usize) -> bool {
    particles.core_radius(row) < 2.0 * MIN_SCALE * particles.radii.get(row)
}

/// A way from a `spot`, no longer than `reach`, that meets no solid.
fn free_offset<const N: usize, D: ManifoldKernels<N>>(
    surroundings: Surroundings<'_, N, D>,
    spot: [f32; N],
    mut reach: f32,
) -> Option<[f32; N]> {
    let mut seed = seed_of(&surroundings.state.particles, surroundings.particle);
    (0..MAX_TRIES).find_map(|_| {
        let offset = math::scale(point_in_unit_ball(&mut seed), reach);
        reach *= RETRY_REACH;
        surroundings.is_free_at_start(to_f64(spot), to_f64(offset)).then_some(offset)
    })
}

fn seed_of<const N: usize>(particles: &Particles<N>, row: usize) -> u64 {
    u64::from(particles.history.jitter_count) << 32 | u64::from(particles.slots[row])
}

/// A pseudo-random point, which takes 16 bits for each axis. This advances the `seed`.
fn point_in_unit_ball<const N: usize>(seed: &mut u64) -> [f32; N] {
    loop {
        let bits = mix(*seed);
        *seed = bits.wrapping_add(1);
        let point: [f32; N] = array::from_fn(|axis| f32::from((bits >> (16 * axis)) as i16) / 32768.0);
        if point.dot(point) <= 1.0 {
            return point;
        }
    }
}
