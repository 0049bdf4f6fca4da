//! Particles that were put inside each other. Pushed apart they would explode, so they shrink until they
//! only touch, and then grow back.

use std::array;

use throng_exec::greater;

use super::{Workspace, jobs::Cut, records};
use crate::{
    base::mix,
    math::{self, wide_vector},
    state::particles::{NEWCOMER, Particles},
};

/// How much of its radius a particle grows back in a second.
pub(super) const GROWTH: f32 = 0.5;

/// None shrinks below this share of its radius.
const SMALLEST: f32 = 1.0 / 1024.0;

/// An overlap up to this share of the distance is left to the contact: it is rounding, or that of a pile.
const TOLERATED: f32 = 1e-3;

impl<const N: usize> Workspace<N> {
    /// Shrinks each newcomer and whatever it overlaps, and lists those that lie exactly on another.
    /// Returns whether any lost over half its size: its crowd may then have been too dense to list in full.
    pub fn shrink_newcomers(&mut self, particles: &mut Particles<N>) -> bool {
        let (len, mut is_drastic): (usize, bool) = (particles.len(), false);
        let Particles { crowding, radii, sizes, has_newcomers, is_growing, .. } = particles;
        let position = |row: usize| -> [f32; N] { records::first(&self.records[row]) };
        self.twins.clear();
        for (job, lists) in Cut::new(len).jobs().zip(&self.neighbours.lists) {
            if !*has_newcomers && !lists.has_twins {
                continue;
            }
            for row in (job.first..job.end).filter(|&row| crowding[row] == NEWCOMER || lists.has_twins) {
                for other in lists.of(row - job.first).take_while(|&other| other < len) {
                    let apart: [f32; N] = math::sub(position(row), position(other));
                    let share: f32 = math::dot(apart, apart).sqrt() / (sizes.get(row) + sizes.get(other));
                    if share == 0.0 && self.twins.last() != Some(&(row as u32)) {
                        self.twins.push(row as u32);
                    }
                    // Twins that are still growing have been parted before, and must grow enough to stay apart.
                    let is_grown: bool = sizes.get(row) == radii.get(row);
                    if share == 0.0 && is_grown || share < 1.0 - TOLERATED && crowding[row] == NEWCOMER {
                        for row in [row, other] {
                            let size: f32 = greater(sizes.get(row) * share, radii.get(row) * SMALLEST);
                            (is_drastic, *is_growing) = (is_drastic || size < 0.5 * sizes.get(row), true);
                            sizes.set(row, size, len);
                        }
                    }
                }
            }
        }
        is_drastic
    }

    /// No contact can tell which way to push twins, so each takes a step of its own, as if by chance.
    pub fn part_twins(&mut self, particles: &mut Particles<N>) {
        particles.partings = particles.partings.wrapping_add(u32::from(!self.twins.is_empty()));
        for row in self.twins.drain(..).map(|row| row as usize) {
            let (radius, size): (f32, f32) = (particles.radii.get(row), particles.sizes.get(row));
            let reach: f32 = if size < 2.0 * SMALLEST * radius { radius } else { 4.0 * size };
            let mut bits: u64 = mix(u64::from(particles.partings) << 32 | u64::from(particles.slots[row]));
            let step: [f32; N] = array::from_fn(|_| {
                bits = bits.rotate_left(16);
                f32::from(bits as i16) / 65536.0 * reach
            });
            let way: [f32; N] = math::add(wide_vector::get(&self.ways, row), step);
            wide_vector::set(&mut self.ways, row, way);
        }
    }
}
