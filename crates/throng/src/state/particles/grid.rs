//! A hierarchical grid of particles, built by a counting sort.
//!
//! Particles whose radii are within a factor of two share a [`Level`], whose cells fit the largest of them.
//! The cells of all levels form one table. A particle's *key* is the index of its cell in that table.

use std::ops::Range;

use fearless_simd::{Simd, f32x8, prelude::*, u32x8};
use throng_exec::{counts_to_starts, interleave};
use throng_pairs::Aabb;

use super::{Column, Level, Particles, resize_buffer};
use crate::state::{Filter, Roles};

/// The sort works on this many ranges of rows in turn. The rows are nearly sorted already, so consecutive
/// rows increment the same counter, and in a single stream each increment would wait for the one before.
const SORT_STREAMS: usize = 4;

/// The number of bits below the exponent in an `f32`.
const MANTISSA_BITS: u32 = 23;

/// The most factors of two by which radii can differ.
const MAX_SIZE_CLASSES: usize = 128;

/// The particles whose radii are within one factor of two.
#[derive(Clone, Copy, Default)]
struct SizeClass {
    /// The bits of the greatest radius.
    max_radius_bits: u32,
    /// The particles that collide with their own kind, and then those that do not. Each group has its count
    /// and the union of its filters, and becomes a level of its own.
    groups: [(u32, Filter); 2],
}

#[derive(Default)]
pub(crate) struct Grid<const N: usize> {
    /// The levels, from the largest radius to the smallest.
    pub levels: Vec<Level<N>>,
    /// The index in sorted order of each cell's first particle, followed by the number of particles.
    pub cell_starts: Vec<u32>,
}

impl<const N: usize> Grid<N> {
    /// Creates the levels for the particles. `radii` are either their true radii or their contact radii.
    pub fn assign_levels(&mut self, particles: &Particles<N>, radii: &Column<f32>) {
        let Particles { layers, masks, .. } = particles;
        let len = particles.len();
        self.levels.clear();
        if let (Some(radius), Some(layers), Some(mask)) = (radii.uniform(), layers.uniform(), masks.uniform())
        {
            return self.levels.push(Level::new(
                radius,
                len,
                layers & mask == 0,
                particles.combined_filter(),
            ));
        }
        // Positive floats are ordered as their bits are, and halving a float takes one from its exponent. So
        // a difference of bits, without its mantissa, counts the factors of two between two radii.
        let max_bits = (0..len).map(|row| radii.get(row).to_bits()).max().unwrap_or(0);
        let mut classes = [SizeClass::default(); MAX_SIZE_CLASSES];
        for row in 0..len {
            let bits = radii.get(row).to_bits();
            let filter =
                Filter { layers: layers.get(row), mask: masks.get(row), roles: Roles::DYNAMIC_SOLID };
            let class = &mut classes[((max_bits - bits) >> MANTISSA_BITS) as usize];
            class.max_radius_bits = bits.max(class.max_radius_bits);
            let (count, combined) = &mut class.groups[usize::from(filter.layers & filter.mask == 0)];
            *count += 1;
            *combined = combined.union(filter);
        }
        self.levels.reserve(16);
        for SizeClass { max_radius_bits, groups } in classes {
            for ((count, filter), ignores_own_kind) in groups.into_iter().zip([false, true]) {
                if count > 0 {
                    let max_radius = f32::from_bits(max_radius_bits);
                    self.levels.push(Level::new(max_radius, count as usize, ignores_own_kind, filter));
                }
            }
        }
    }

    /// Lays out empty cells for particles whose centres are within `bounds`. Any two particles whose
    /// separation is less than `skin` will be in the same or adjacent cells of the larger one's level.
    pub fn lay_out(&mut self, bounds: Aabb<N>, skin: f32) {
        let mut cell_count = 0;
        for level in &mut self.levels {
            level.lay_out(bounds, skin, cell_count);
            cell_count += level.key_mask + 1;
        }
        self.cell_starts.clear();
        resize_buffer(&mut self.cell_starts, 1 + cell_count as usize, 0);
    }

    /// The keys of the eight rows from `first`, which are at `positions`. Each particle goes in the last
    /// level of its kind that it fits.
    #[inline(always)]
    pub fn keys<S: Simd>(
        &self,
        particles: &Particles<N>,
        radii: &Column<f32>,
        first: usize,
        positions: [f32x8<S>; N],
    ) -> u32x8<S> {
        let simd = positions[0].simd;
        let mut keys = self.levels[0].keys(positions);
        for level in &self.levels[1..] {
            let ignores_own_kind =
                (particles.layers.load(simd, first) & particles.masks.load(simd, first)).simd_eq(0);
            let fits = radii.load(simd, first).simd_le(level.max_radius)
                & if level.ignores_own_kind { ignores_own_kind } else { !ignores_own_kind };
            keys = fits.select(level.keys(positions) + level.first_cell, keys);
        }
        keys
    }

    /// Fills `order` with the rows `0..order.len()`, sorted by `key`, and records where each cell starts.
    #[inline(always)]
    pub fn sort<S: Simd>(&mut self, simd: S, key: impl Fn(usize) -> u32, order: &mut [u32]) {
        // Each cursor ends at the end of its cell, which is the start of the next.
        let cursors = &mut self.cell_starts[1..];
        interleave::<SORT_STREAMS>(
            order.len(),
            order.len() / SORT_STREAMS,
            #[inline(always)]
            |_, row| cursors[key(row) as usize] += 1,
        );
        for level in &mut self.levels {
            let counts = &cursors[level.first_cell as usize..][..=level.key_mask as usize];
            level.max_occupancy = counts.iter().fold(0_u32, |max, &count| max.max(count));
        }
        counts_to_starts(simd, cursors);
        interleave::<SORT_STREAMS>(
            order.len(),
            order.len() / SORT_STREAMS,
            #[inline(always)]
            |_, row| {
                let cursor = &mut cursors[key(row) as usize];
                let sorted_row = *cursor as usize;
                *cursor += 1;
                order[sorted_row] = row as u32;
            },
        );
    }

    /// The range of the sorted order that a range of one level's cells holds.
    #[inline(always)]
    pub fn rows_of_cells(&self, level: &Level<N>, cells: Range<u32>) -> Range<usize> {
        let start = |cell: u32| self.cell_starts[(level.first_cell + cell) as usize] as usize;
        start(cells.start)..start(cells.end)
    }

    /// Visits ranges of the sorted order that together hold every particle that overlaps `bounds`. They also
    /// hold other particles, and may repeat some.
    pub fn query(&self, bounds: Aabb<N>, mut visit: impl FnMut(Range<usize>)) {
        for level in &self.levels {
            level.query(bounds, |cells| visit(self.rows_of_cells(level, cells)));
        }
    }
}
