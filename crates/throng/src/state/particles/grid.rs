//! Particles by cell. Those within a factor of two in size share a [`Level`], whose cells are as wide as its largest.

use std::ops::Range;

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};
use throng_exec::{counts_to_starts, interleave};
use throng_pairs::Aabb;

use super::{Column, Level, Particles, fit};
use crate::state::{Filter, Roles};

/// Rows that are nearly in order count in the same cell one after another, and each would wait for the last. So
/// several stretches of them go at once.
const STREAMS: usize = 4;

/// The particles within a factor of two in size.
#[derive(Clone, Copy, Default)]
struct Class {
    /// The bits of the greatest radius.
    largest: u32,
    /// How many collide with their like, and the union of their filters; then the same of the aloof.
    kinds: [(u32, Filter); 2],
}

#[derive(Default)]
pub(crate) struct Grid<const N: usize> {
    /// The largest first.
    pub levels: Vec<Level<N>>,
    /// Where each cell's particles begin in sorted order, and where the last cell's end.
    pub starts: Vec<u32>,
}

impl<const N: usize> Grid<N> {
    /// Makes a level for each class of the particles, by their `radii` or their sizes.
    pub fn classify(&mut self, particles: &Particles<N>, radii: &Column<f32>) {
        let (Particles { layers, masks, .. }, len) = (particles, particles.len());
        self.levels.clear();
        if let (Some(radius), Some(layers), Some(mask)) = (radii.common(), layers.common(), masks.common()) {
            return self.levels.push(Level::new(radius, len, layers & mask == 0, particles.filter()));
        }
        // Positive floats order as their bits do, and the exponent is in the top nine.
        let top: u32 = (0..len).map(|row| radii.get(row).to_bits()).max().unwrap_or(0);
        let mut classes: [Class; 128] = [Class::default(); _];
        for row in 0..len {
            let (bits, layers, mask): (u32, u32, u32) =
                (radii.get(row).to_bits(), layers.get(row), masks.get(row));
            let Class { largest, kinds } = &mut classes[((top - bits) >> 23) as usize];
            let (count, filter) = &mut kinds[usize::from(layers & mask == 0)];
            (*largest, *count) = (bits.max(*largest), *count + 1);
            *filter = filter.union(Filter { layers, mask, roles: Roles::DYNAMIC_SOLID });
        }
        self.levels.reserve(16);
        for Class { largest, kinds } in classes {
            for ((count, filter), is_aloof) in
                kinds.into_iter().zip([false, true]).filter(|((count, _), _)| *count > 0)
            {
                self.levels.push(Level::new(f32::from_bits(largest), count as usize, is_aloof, filter));
            }
        }
    }

    /// Sizes the cells for particles within `bounds`, so that any two with a gap under `skin` are in
    /// neighbouring cells of the larger's level.
    pub fn lay_out(&mut self, bounds: Aabb<N>, skin: f32) {
        let mut cells: u32 = 0;
        for level in &mut self.levels {
            level.lay_out(bounds, skin, cells);
            cells += level.mask + 1;
        }
        self.starts.clear();
        fit(&mut self.starts, 1 + cells as usize, 0);
    }

    /// Where in the table the eight rows from `first` are, at these `points`.
    #[inline(always)]
    pub fn keys<S: Simd>(
        &self,
        particles: &Particles<N>,
        radii: &Column<f32>,
        first: usize,
        points: [f32x8<S>; N],
    ) -> u32x8<S> {
        let (simd, mut keys): (S, u32x8<S>) = (points[0].simd, self.levels[0].keys(points));
        for level in &self.levels[1..] {
            let is_aloof: mask32x8<S> =
                (particles.layers.load(simd, first) & particles.masks.load(simd, first)).simd_eq(0);
            let fits: mask32x8<S> = radii.load(simd, first).simd_le(level.largest)
                & if level.is_aloof { is_aloof } else { !is_aloof };
            keys = fits.select(level.keys(points) + level.first_cell, keys);
        }
        keys
    }

    /// A counting sort: fills `order` with its own indexes, by their keys.
    #[inline(always)]
    pub fn sort<S: Simd>(&mut self, simd: S, key: impl Fn(usize) -> u32, order: &mut [u32]) {
        let cursors: &mut [u32] = &mut self.starts[1..];
        interleave::<STREAMS>(
            order.len(),
            order.len() / STREAMS,
            #[inline(always)]
            |_, index| cursors[key(index) as usize] += 1,
        );
        for level in &mut self.levels {
            let counts: &[u32] = &cursors[level.first_cell as usize..][..=level.mask as usize];
            level.fullest = counts.iter().fold(0, |most: u32, &count| most.max(count));
        }
        counts_to_starts(simd, cursors);
        interleave::<STREAMS>(
            order.len(),
            order.len() / STREAMS,
            #[inline(always)]
            |_, index| {
                let cursor: &mut u32 = &mut cursors[key(index) as usize];
                let place = *cursor as usize;
                *cursor += 1;
                order[place] = index as u32;
            },
        );
    }

    /// Where some cells of a level lie in sorted order.
    #[inline(always)]
    pub fn span(&self, level: &Level<N>, cells: Range<u32>) -> Range<usize> {
        let start = |cell: u32| self.starts[(level.first_cell + cell) as usize] as usize;
        start(cells.start)..start(cells.end)
    }

    /// Visits stretches of the sorted order that hold every particle that reaches into `bounds`, some twice.
    pub fn spans_in(&self, bounds: Aabb<N>, mut visit: impl FnMut(Range<usize>)) {
        self.levels.iter().for_each(|level| level.cells_in(bounds, |cells| visit(self.span(level, cells))));
    }
}
