//! Finding the particles in a box. The first search after a step builds the index, so a world that asks
//! nothing pays nothing.

use fearless_simd::{f32x8, prelude::*};
use throng_exec::{LANES, Simd, greater, lesser, vectorized};
use throng_pairs::Aabb;

use super::{Grid, Particles, fit, padded};
use crate::state::lazy::Lazy;

#[derive(Default)]
struct Index<const N: usize> {
    grid: Grid<N>,
    /// By cell. A removal moves rows, but no slot.
    slots: Vec<u32>,
    keys: Vec<u32>,
    /// The slots that have been put somewhere since it was built. Every search reads them all.
    arrivals: Vec<u32>,
}

#[derive(Default)]
pub(crate) struct ParticleIndex<const N: usize> {
    pub simd: Simd,
    lazy: Lazy<Index<N>>,
}

impl<const N: usize> ParticleIndex<N> {
    pub fn outdate(&mut self) {
        self.lazy.outdate();
    }

    pub fn release_memory(&mut self) {
        self.lazy = Lazy::default();
    }

    pub(super) fn note_arrival(&mut self, slot: u32) {
        let Some(index) = self.lazy.built_mut() else { return };
        if index.arrivals.len() < most_arrivals(index.slots.len()) {
            index.arrivals.push(slot);
        } else {
            self.outdate();
        }
    }
}

/// Where edits and searches alternate, this many balances reading the arrivals against building anew.
fn most_arrivals(len: usize) -> usize {
    2 * len.isqrt() + 64
}

impl<const N: usize> Particles<N> {
    /// Visits the row of every particle that reaches into `bounds`, and of some others, some twice.
    pub fn near(&self, bounds: Aabb<N>, mut visit: impl FnMut(usize)) {
        if self.slots.is_empty() {
            return;
        }
        let Index { grid, slots, arrivals, .. } =
            self.index.lazy.get_or_rebuild(|index| self.build_index(index));
        let mut visit_live = |slots: &[u32]| {
            slots
                .iter()
                .filter(|&&slot| self.pool.is_live(slot))
                .for_each(|&slot| visit(self.pool.row(slot)));
        };
        grid.spans_in(bounds, |span| visit_live(&slots[span]));
        visit_live(arrivals);
    }

    fn build_index(&self, index: &mut Index<N>) {
        let (Index { grid, slots, keys, arrivals }, len) = (index, self.len());
        let mut bounds: Aabb<N> = Aabb::around(self.positions()[0], [0.0; N]);
        for position in self.positions() {
            for axis in 0..N {
                bounds.min[axis] = lesser(bounds.min[axis], position[axis]);
                bounds.max[axis] = greater(bounds.max[axis], position[axis]);
            }
        }
        grid.classify(self, &self.radii);
        grid.lay_out(bounds, 0.0);
        fit(keys, padded(len), 0);
        fit(slots, len, 0);
        vectorized!(self.index.simd, simd => {
            let blocks = self.positions().chunks(LANES).zip(keys.as_chunks_mut().0);
            for (block, (points, keys)) in blocks.enumerate() {
                let mut lanes: [f32x8<_>; N] = [f32x8::splat(simd, 0.0); N];
                for (lane, point) in points.iter().enumerate() {
                    (0..N).for_each(|axis| lanes[axis][lane] = point[axis]);
                }
                grid.keys(self, &self.radii, block * LANES, lanes).store_array(keys);
            }
            grid.sort(simd, |row| keys[row], slots);
        });
        slots.iter_mut().for_each(|row| *row = self.slots[*row as usize]);
        arrivals.clear();
        arrivals.reserve(most_arrivals(len));
    }
}
