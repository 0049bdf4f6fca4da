//! Separating particles that the user has placed inside each other.
//!
//! The contact springs would blow such particles apart. Instead, their contact radii shrink until they only
//! touch, and then grow back slowly.

use std::array;

use throng_exec::{greater, lesser};

use super::{Workspace, jobs::Partition, records, water::GRAIN_DISTANCE};
use crate::{
    base::{Floats, check::MAX_LENGTH, mix},
    math::{self, wide_vector},
    state::particles::{NEWLY_PLACED, Particles},
};

/// The fraction of its radius that a shrunken particle regains in a second.
pub(super) const GROWTH_RATE: f32 = 0.5;

/// A particle does not grow while it overlaps another by this many of its contact radii. So the pressure
/// stays bounded in a closed tank that is overfilled.
pub(super) const MAX_GROWING_OVERLAP: f32 = 0.125;

/// The least contact radius, as a fraction of the true radius.
const MIN_SCALE: f32 = 1.0 / 1024.0;

/// An overlap of up to this fraction of the two radii is left to the contact spring. It comes from rounding,
/// or from the weight of a pile.
const OVERLAP_TOLERANCE: f32 = 1e-3;

/// Particles of water may be this much nearer than touching, since at rest they do not keep to a lattice.
const WATER_SPACING: f32 = 0.8;

/// A crowd on one spot is scattered over this fraction of the width that it will have.
const SCATTERED_SCALE: f32 = 0.33;

/// Finding room for a crowd takes a look at every particle, so no more than this many crowds get it.
const MAX_SCATTERED_CROWDS: usize = 64;

impl<const N: usize> Workspace<N> {
    /// Shrinks each newly placed particle and the neighbours that it overlaps, and lists the particles that
    /// coincide with another.
    ///
    /// Returns whether any contact radius fell below half its former value. The particles around it may then
    /// have been too dense for the neighbour lists to hold every pair.
    pub fn shrink_overlapping(&mut self, particles: &mut Particles<N>) -> bool {
        let len = particles.active_len;
        let position = |row: usize| -> [f32; N] { records::prefix(&self.records[row]) };
        let mut has_halved = false;
        self.coincident_rows.clear();
        for (job, lists) in Partition::new(len).jobs().zip(&self.neighbours.job_lists) {
            if !particles.history.has_newly_placed && !lists.has_coincident {
                continue;
            }
            for row in job.start..job.end {
                let is_new = particles.crowding[row] == NEWLY_PLACED;
                if !is_new && !lists.has_coincident {
                    continue;
                }
                for other in lists.neighbours_of(row - job.start).take_while(|&other| other < len) {
                    // With both contact radii multiplied by `scale`, the two particles would just touch.
                    let offset = math::sub(position(row), position(other));
                    let size =
                        |own: usize, other: usize| match (particles.is_water(own), particles.is_water(other))
                        {
                            (false, _) => particles.core_radius(own),
                            (true, false) => particles.core_radius(own) * GRAIN_DISTANCE,
                            (true, true) => particles.core_radius(own) * WATER_SPACING,
                        };
                    let scale = math::dot(offset, offset).sqrt() / (size(row, other) + size(other, row));
                    let coincides = scale == 0.0;
                    if coincides && self.coincident_rows.last() != Some(&(row as u32)) {
                        self.coincident_rows.push(row as u32);
                    }
                    // Coincident particles that are still growing have been jittered before. They do not
                    // shrink again, because they must grow large enough to stay apart.
                    let is_placed_inside = scale < 1.0 - OVERLAP_TOLERANCE && is_new;
                    if coincides && !particles.has_shrunk(row) || is_placed_inside {
                        for row in [row, other] {
                            let before = particles.contact_radii.get(row);
                            let shrunk =
                                greater(before * scale, particles.full_contact_radius(row) * MIN_SCALE);
                            has_halved = has_halved || shrunk < 0.5 * before;
                            particles.history.is_growing = true;
                            particles.contact_radii.set(row, shrunk, particles.slots.len());
                        }
                    }
                }
            }
        }
        has_halved
    }

    /// Adds a pseudo-random displacement to each coincident particle. A contact between two particles at the
    /// same position has no normal, so it could not separate them.
    pub fn jitter_coincident(&mut self, particles: &mut Particles<N>) {
        particles.history.jitter_count =
            particles.history.jitter_count.wrapping_add(u32::from(!self.coincident_rows.is_empty()));
        let position = |row: &u32| -> [f32; N] { records::prefix(&self.records[*row as usize]) };
        for crowd in self.coincident_rows.chunk_by(|a, b| position(a) == position(b)) {
            let min_reach = self.room_for_crowd(particles, crowd);
            for row in crowd.iter().map(|&row| row as usize) {
                let (radius, contact_radius) = (particles.radii.get(row), particles.core_radius(row));
                let is_least = contact_radius < 2.0 * MIN_SCALE * radius;
                let reach = if is_least { greater(0.5 * radius, min_reach) } else { 2.0 * contact_radius };
                let seed = u64::from(particles.history.jitter_count) << 32 | u64::from(particles.slots[row]);
                let jitter = math::scale(point_in_unit_ball(seed), reach);
                let displacement = math::add(wide_vector::get(&self.displacements, row), jitter);
                wide_vector::set(&mut self.displacements, row, displacement);
            }
        }
        self.coincident_rows.clear();
    }

    /// The radius of the ball over which to scatter a large `crowd` that is on one spot. It stops short of
    /// every other particle.
    ///
    /// Small particles push only feebly. Each doubling of a dense crowd's width takes a time in proportion to
    /// the number of particles across it, so a large one must not start small.
    fn room_for_crowd(&self, particles: &Particles<N>, crowd: &[u32]) -> f32 {
        if crowd.len() * MAX_SCATTERED_CROWDS < particles.active_len {
            return 0.0;
        }
        let first = crowd[0] as usize;
        let center: [f32; N] = records::prefix(&self.records[first]);
        let full_size = particles.radii.get(first) * libm::powf(crowd.len() as f32, 1.0 / N as f32);
        let gaps = self.records[..particles.active_len].iter().enumerate().filter_map(|(row, record)| {
            let distance = math::sub(records::prefix(record), center).length();
            (distance > 0.0).then(|| distance - particles.contact_radii.get(row))
        });
        gaps.fold(lesser(SCATTERED_SCALE * full_size, MAX_LENGTH), lesser)
    }
}

/// A pseudo-random point, which takes 16 bits for each axis.
fn point_in_unit_ball<const N: usize>(mut seed: u64) -> [f32; N] {
    loop {
        let bits = mix(seed);
        let point: [f32; N] = array::from_fn(|axis| f32::from((bits >> (16 * axis)) as i16) / 32768.0);
        if point.dot(point) <= 1.0 {
            return point;
        }
        seed = bits.wrapping_add(1);
    }
}
