//! The spatial index that finds the particles in a box or along a path. The first query after a step builds
//! it, so a world that makes no query pays nothing. The resting rows have an index of their own, which lasts
//! from step to step.

use std::ops::Range;

use fearless_simd::{f32x8, prelude::*};
use throng_exec::{LANES, Simd, greater, lesser, vectorized};
use throng_pairs::Aabb;

use super::{Grid, Particles, Path, padded_len, resize_buffer};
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
    active: Lazy<BuiltIndex<N>>,
    resting: Lazy<BuiltIndex<N>>,
}

impl<const N: usize> ParticleIndex<N> {
    /// Makes the next query rebuild the index.
    pub fn outdate(&mut self) {
        self.active.outdate();
        self.resting.outdate();
    }

    pub fn outdate_active(&mut self) {
        self.active.outdate();
    }

    pub fn release_memory(&mut self) {
        (self.active, self.resting) = Default::default();
    }

    /// Records that a particle is new, or may have left its cell.
    pub(super) fn mark_unsorted(&mut self, slot: u32, is_active: bool) {
        let lazy = if is_active { &mut self.active } else { &mut self.resting };
        let Some(index) = lazy.built_mut() else { return };
        if index.unsorted_slots.len() < max_unsorted(index.sorted_slots.len()) {
            index.unsorted_slots.push(slot);
        } else {
            lazy.outdate();
        }
    }
}

/// The most unsorted slots in an index of `len` particles. When edits and queries alternate, this balances
/// the cost of visiting the unsorted slots against the cost of rebuilding.
fn max_unsorted(len: usize) -> usize {
    2 * len.isqrt() + 64
}

impl<const N: usize> Particles<N> {
    /// Visits the row of every particle that overlaps `bounds`. Like the other queries here, it also visits
    /// some other rows, and may visit a row more than once.
    pub fn query_aabb(&self, bounds: Aabb<N>, mut visit: impl FnMut(usize)) {
        self.query_active(bounds, &mut visit);
        self.query_resting(bounds, visit);
    }

    pub fn query_active(&self, bounds: Aabb<N>, visit: impl FnMut(usize)) {
        self.query_one(self.active_index(), bounds, visit);
    }

    pub(super) fn query_resting(&self, bounds: Aabb<N>, visit: impl FnMut(usize)) {
        self.query_one(self.resting_index(), bounds, visit);
    }

    /// Visits the row of every particle that a `path` meets up to the time `range`. `visit` returns the range
    /// from then on. `only_resting` leaves out the active rows.
    pub fn query_path(
        &self,
        path: Path<N>,
        mut range: f64,
        only_resting: bool,
        mut visit: impl FnMut(usize) -> f64,
    ) {
        let active = if only_resting { None } else { self.active_index() };
        for index in active.into_iter().chain(self.resting_index()) {
            let first_range = range;
            let mut visit_slots = |slots: &[u32]| {
                self.rows_of(slots).for_each(|row| range = lesser(range, visit(row)));
                range
            };
            let first_range = lesser(first_range, visit_slots(&index.unsorted_slots));
            index.grid.sweep(path, first_range, |cells| visit_slots(&index.sorted_slots[cells]));
        }
    }

    fn query_one(&self, index: Option<&BuiltIndex<N>>, bounds: Aabb<N>, mut visit: impl FnMut(usize)) {
        let Some(BuiltIndex { grid, sorted_slots, unsorted_slots, .. }) = index else { return };
        grid.query(bounds, |range| self.rows_of(&sorted_slots[range]).for_each(&mut visit));
        self.rows_of(unsorted_slots).for_each(visit);
    }

    fn rows_of(&self, slots: &[u32]) -> impl Iterator<Item = usize> {
        slots.iter().filter(|&&slot| self.pool.is_live(slot)).map(|&slot| self.pool.row(slot))
    }

    fn active_index(&self) -> Option<&BuiltIndex<N>> {
        self.index_of(&self.index.active, 0..self.active_len)
    }

    fn resting_index(&self) -> Option<&BuiltIndex<N>> {
        self.index_of(&self.index.resting, self.active_len..self.len())
    }

    fn index_of<'a>(&self, lazy: &'a Lazy<BuiltIndex<N>>, rows: Range<usize>) -> Option<&'a BuiltIndex<N>> {
        (!rows.is_empty()).then(|| lazy.get_or_rebuild(|index| self.build_index(index, rows)))
    }

    fn build_index(&self, index: &mut BuiltIndex<N>, rows: Range<usize>) {
        let BuiltIndex { grid, sorted_slots, keys, unsorted_slots } = index;
        let positions = &self.positions()[rows.clone()];
        let mut bounds = Aabb::around(positions[0], [0.0; N]);
        for position in positions {
            for axis in 0..N {
                bounds.min[axis] = lesser(bounds.min[axis], position[axis]);
                bounds.max[axis] = greater(bounds.max[axis], position[axis]);
            }
        }
        grid.assign_levels(self, &self.radii, rows.clone());
        grid.lay_out(bounds, 0.0);
        resize_buffer(keys, padded_len(rows.len()), 0);
        resize_buffer(sorted_slots, rows.len(), 0);
        vectorized!(self.index.simd, simd => {
            for (block, (positions, keys)) in positions.chunks(LANES).zip(keys.as_chunks_mut().0).enumerate() {
                let mut lanes = [f32x8::splat(simd, 0.0); N];
                for (lane, position) in positions.iter().enumerate() {
                    (0..N).for_each(|axis| lanes[axis][lane] = position[axis]);
                }
                grid.keys(self, &self.radii, rows.start + block * LANES, lanes).store_array(keys);
            }
            grid.sort(simd, |row| keys[row], sorted_slots);
        });
        // The sort gave rows. Replace each with its slot.
        sorted_slots.iter_mut().for_each(|row| *row = self.slots[rows.start + *row as usize]);
        unsorted_slots.clear();
        unsorted_slots.reserve(max_unsorted(rows.len()));
    }
}
