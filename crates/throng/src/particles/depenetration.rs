//! Separating particles that the user has placed inside each other.
//!
//! The contact springs would blow such particles apart. Instead, their contact radii shrink until they only
//! touch, and then grow back slowly.

use throng_exec::greater;

use super::{Workspace, jobs::Partition, records, water::GRAIN_DISTANCE};
use crate::{
    math,
    state::particles::{NEWLY_PLACED, Particles},
};

/// The fraction of its radius that a shrunken particle regains in a second.
pub(super) const GROWTH_RATE: f32 = 0.5;

/// A particle does not grow while it overlaps another by this many of its contact radii. So the pressure
/// stays bounded in a closed tank that is overfilled.
pub(super) const MAX_GROWING_OVERLAP: f32 = 0.125;

/// The least contact radius, as a fraction of the true radius.
pub(super) const MIN_SCALE: f32 = 1.0 / 1024.0;

/// An overlap of up to this fraction of the two radii is left to the contact spring. It comes from rounding,
/// or from the weight of a pile.
const OVERLAP_TOLERANCE: f32 = 1e-3;

/// Particles of water may be this much nearer than touching, since at rest they do not keep to a lattice.
const WATER_SPACING: f32 = 0.8;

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
}
