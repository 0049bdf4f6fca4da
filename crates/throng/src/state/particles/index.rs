//! The spatial index that finds the particles in a box. The first query after a step builds it, so a world
//! that makes no query pays nothing.

use fearless_simd::{f32x8, prelude::*};
use throng_exec::{LANES, Simd, greater, lesser, vectorized};
use throng_pairs::Aabb;

use super::{Grid, Particles, padded_len, resize_buffer};
use crate::state::lazy::Lazy;

#[derive(Default)]
struct BuiltIndex<const N: usize> {
    grid: Grid<N>,
    /// The particles' slots, sorted by cell. A removal changes rows but no slots, so it leaves these valid.
    sorted_slots: Vec<u32>,
    /// Scratch for the sort: the key of each row.
    keys: Vec<u32>,
    /// The slots that have been added or edited since the index was built. Every query visits them all.
    unsorted_slots: Vec<u32>,
}

#[derive(Default)]
pub(crate) struct ParticleIndex<const N: usize> {
    pub simd: Simd,
    lazy: Lazy<BuiltIndex<N>>,
}

impl<const N: usize> ParticleIndex<N> {
    /// Makes the next query rebuild the index.
    pub fn outdate(&mut self) {
        self.lazy.outdate();
    }

    pub fn release_memory(&mut self) {
        self.lazy = Lazy::default();
    }

    /// Records that a particle is new, or may have left its cell.
    pub(super) fn mark_unsorted(&mut self, slot: u32) {
        let Some(index) = self.lazy.built_mut() else { return };
        if index.unsorted_slots.len() < max_unsorted(index.sorted_slots.len()) {
            index.unsorted_slots.push(slot);
        } else {
            self.outdate();
        }
    }
}

/// The most unsorted slots in an index of `len` particles. When edits and queries alternate, this balances
/// the cost of visiting the unsorted slots against the cost of rebuilding.
fn max_unsorted(len: usize) -> usize {
    2 * len.isqrt() + 64
}

impl<const N: usize> Particles<N> {
    /// Visits the row of every particle that overlaps `bounds`. It also visits some other rows, and may visit
    /// a row more than once.
    pub fn query_aabb(&self, bounds: Aabb<N>, mut visit: impl FnMut(usize)) {
        if self.slots.is_empty() {
            return;
        }
        let BuiltIndex { grid, sorted_slots, unsorted_slots, .. } =
            self.index.lazy.get_or_rebuild(|index| self.build_index(index));
        let mut visit_live = |slots: &[u32]| {
            let live = slots.iter().filter(|&&slot| self.pool.is_live(slot));
            live.for_each(|&slot| visit(self.pool.row(slot)));
        };
        grid.query(bounds, |range| visit_live(&sorted_slots[range]));
        visit_live(unsorted_slots);
    }

    fn build_index(&self, BuiltIndex { grid, sorted_slots, keys, unsorted_slots }: &mut BuiltIndex<N>) {
        let len = self.len();
        let mut bounds = Aabb::around(self.positions()[0], [0.0; N]);
        for position in self.positions() {
            for axis in 0..N {
                bounds.min[axis] = lesser(bounds.min[axis], position[axis]);
                bounds.max[axis] = greater(bounds.max[axis], position[axis]);
            }
        }
        grid.assign_levels(self, &self.radii);
        grid.lay_out(bounds, 0.0);
        resize_buffer(keys, padded_len(len), 0);
        resize_buffer(sorted_slots, len, 0);
        vectorized!(self.index.simd, simd => {
            let blocks = self.positions().chunks(LANES).zip(keys.as_chunks_mut().0);
            for (block, (positions, keys)) in blocks.enumerate() {
                let mut lanes = [f32x8::splat(simd, 0.0); N];
                for (lane, position) in positions.iter().enumerate() {
                    (0..N).for_each(|axis| lanes[axis][lane] = position[axis]);
                }
                grid.keys(self, &self.radii, block * LANES, lanes).store_array(keys);
            }
            grid.sort(simd, |row| keys[row], sorted_slots);
        });
        // The sort gave rows. Replace each with its slot.
        sorted_slots.iter_mut().for_each(|row| *row = self.slots[*row as usize]);
        unsorted_slots.clear();
        unsorted_slots.reserve(max_unsorted(len));
    }
}
