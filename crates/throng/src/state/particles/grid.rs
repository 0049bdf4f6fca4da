//! A hierarchical grid of particles, built by a counting sort.
//!
//! Particles whose radii are within a factor of two share a [`Level`], whose cells fit the largest of them.
//! Each *group* has levels of its own: grains, water, and particles that pass through their own kind, as
//! bullets usually do. The last may pile up in one cell indefinitely, so they are also parted by their
//! filters, and are then never tested against each other.
//!
//! The cells of all levels form one table. A particle's *key* is the index of its cell in that table.

use std::ops::Range;

use fearless_simd::{Simd, f32x8, prelude::*, u32x8};
use throng_exec::{counts_to_starts, greater, interleave, lesser};
use throng_pairs::Aabb;

use super::{Column, Level, Particles, Path, WATER, resize_buffer};
use crate::state::{Filter, Roles};

/// The sort works on this many ranges of rows in turn. The rows are nearly sorted already, so consecutive
/// rows increment the same counter, and in a single stream each increment would wait for the one before.
const SORT_STREAMS: usize = 4;

/// The number of bits below the exponent in an `f32`.
const MANTISSA_BITS: u32 = 23;

/// The most factors of two by which radii can differ.
const MAX_SIZE_CLASSES: usize = 128;

/// The groups. Of the filters that pass through their own kind, the first few get one each, from
/// `FIRST_FILTER_GROUP` on, and the others share `PASSING_GROUP`.
pub(super) const WATER_GROUP: u32 = 1;
pub(super) const PASSING_GROUP: u32 = 2;
const FIRST_FILTER_GROUP: u32 = 3;
const GROUPS: usize = 9;

/// The particles whose radii are within one factor of two.
#[derive(Clone, Copy, Default)]
struct SizeClass {
    /// The bits of the greatest radius.
    max_radius_bits: u32,
    /// The count of each group, and the union of its filters.
    groups: [(u32, Filter); GROUPS],
}

#[derive(Default)]
pub(crate) struct Grid<const N: usize> {
    /// The levels, from the largest radius to the smallest.
    pub levels: Vec<Level<N>>,
    /// The index in sorted order of each cell's first particle, followed by the number of particles.
    pub cell_starts: Vec<u32>,
    /// The layers and the mask of each group from [`FIRST_FILTER_GROUP`] on.
    group_filters: Vec<[u32; 2]>,
    /// The box around the centres.
    bounds: Aabb<N>,
}

impl<const N: usize> Grid<N> {
    /// Creates the levels for the particles in some `rows`. `radii` are either their true radii or their
    /// contact radii.
    pub fn assign_levels(&mut self, particles: &Particles<N>, radii: &Column<f32>, rows: Range<usize>) {
        let Particles { layers, masks, kinds, .. } = particles;
        self.levels.clear();
        self.group_filters.clear();
        if let (Some(radius), Some(layers), Some(mask), Some(kind)) =
            (radii.uniform(), layers.uniform(), masks.uniform(), kinds.uniform())
        {
            let group = self.group_of(layers, mask, kind);
            return self.levels.push(Level::new(radius, rows.len(), group, particles.combined_filter()));
        }
        // Positive floats are ordered as their bits are, and halving a float takes one from its exponent. So
        // a difference of bits, without its mantissa, counts the factors of two between two radii.
        let max_bits = rows.clone().map(|row| radii.get(row).to_bits()).max().unwrap_or(0);
        let mut classes = [SizeClass::default(); MAX_SIZE_CLASSES];
        for row in rows {
            let bits = radii.get(row).to_bits();
            let filter =
                Filter { layers: layers.get(row), mask: masks.get(row), roles: Roles::DYNAMIC_SOLID };
            let class = &mut classes[((max_bits - bits) >> MANTISSA_BITS) as usize];
            class.max_radius_bits = bits.max(class.max_radius_bits);
            let (count, combined) =
                &mut class.groups[self.group_of(filter.layers, filter.mask, kinds.get(row)) as usize];
            *count += 1;
            *combined = combined.union(filter);
        }
        self.levels.reserve(16);
        for SizeClass { max_radius_bits, groups } in
            classes.into_iter().filter(|class| class.max_radius_bits > 0)
        {
            for ((count, filter), group) in groups.into_iter().zip(0..) {
                if count > 0 {
                    let max_radius = f32::from_bits(max_radius_bits);
                    self.levels.push(Level::new(max_radius, count as usize, group, filter));
                }
            }
        }
    }

    /// The group of a particle. This adds one for its filter if it needs one and there is room.
    #[inline]
    fn group_of(&mut self, layers: u32, mask: u32, kind: u32) -> u32 {
        if layers & mask != 0 {
            return if kind == WATER { WATER_GROUP } else { 0 };
        }
        let filters = &mut self.group_filters;
        if !filters.contains(&[layers, mask]) && filters.len() < GROUPS - FIRST_FILTER_GROUP as usize {
            filters.push([layers, mask]);
        }
        let index = filters.iter().position(|&filter| filter == [layers, mask]);
        index.map_or(PASSING_GROUP, |index| FIRST_FILTER_GROUP + index as u32)
    }

    /// Lays out empty cells for particles whose centres are within `bounds`. Any two particles whose
    /// separation is less than `skin` will be in the same or adjacent cells of the larger one's level.
    pub fn lay_out(&mut self, bounds: Aabb<N>, skin: f32) {
        let mut cell_count = 0;
        self.bounds = bounds;
        for level in &mut self.levels {
            level.lay_out(bounds, skin, cell_count);
            cell_count += level.key_mask + 1;
        }
        self.cell_starts.clear();
        resize_buffer(&mut self.cell_starts, 1 + cell_count as usize, 0);
    }

    /// The keys of the eight rows from `first`, which are at `positions`. Each particle goes in the last
    /// level of its group that it fits.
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
        if self.levels.len() == 1 {
            return keys;
        }
        let (layers, masks) = (particles.layers.load(simd, first), particles.masks.load(simd, first));
        let is_water = particles.kinds.load(simd, first).simd_eq(WATER);
        let mut groups = is_water.to_vector().cast_unsigned() & WATER_GROUP;
        groups = (layers & masks).simd_eq(0).select(u32x8::splat(simd, PASSING_GROUP), groups);
        for (&[own_layers, own_mask], group) in self.group_filters.iter().zip(FIRST_FILTER_GROUP..) {
            let has_filter = layers.simd_eq(own_layers) & masks.simd_eq(own_mask);
            groups = has_filter.select(u32x8::splat(simd, group), groups);
        }
        for level in &self.levels[1..] {
            let fits = radii.load(simd, first).simd_le(level.max_radius) & groups.simd_eq(level.group);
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
            self.query_level(level, bounds, &mut visit);
        }
    }

    /// Does the same for every particle that a `path` meets up to the time `range`. `visit` returns the range
    /// from then on.
    pub fn sweep(&self, path: Path<N>, mut range: f64, mut visit: impl FnMut(Range<usize>) -> f64) {
        let Path { start, direction } = path;
        let speed = direction.map(f64::abs).into_iter().fold(0.0, greater);
        let width = (0..N).map(|axis| f64::from(start.max[axis] - start.min[axis])).fold(0.0, greater);
        for level in &self.levels {
            let Some(times) = path.times_within(self.bounds, level.cell_width()) else { continue };
            let (mut time, end) = times.into_inner();
            // The path is cut into pieces about two cells long, until those have cost as much as all cells.
            let duration = greater(2.0 * f64::from(level.cell_width()), width) / speed;
            let mut pieces_left = level.count / (4 * Level::<N>::RUNS);
            while time <= lesser(end, range) {
                let last = lesser(lesser(end, range), f64::MAX);
                let next = if pieces_left == 0 { last } else { lesser(time + duration, last) };
                self.query_level(level, path.bounds(time..next), |rows| range = lesser(range, visit(rows)));
                if next == last {
                    break;
                }
                (time, pieces_left) = (next, pieces_left - 1);
            }
        }
    }

    #[inline]
    fn query_level(&self, level: &Level<N>, mut bounds: Aabb<N>, mut visit: impl FnMut(Range<usize>)) {
        let margin = level.search_margin();
        for axis in 0..N {
            bounds.min[axis] = greater(bounds.min[axis] - margin, self.bounds.min[axis]);
            bounds.max[axis] = lesser(bounds.max[axis] + margin, self.bounds.max[axis]);
        }
        if (0..N).all(|axis| bounds.min[axis] <= bounds.max[axis]) {
            level.query(bounds, |cells| visit(self.rows_of_cells(level, cells)));
        }
    }
}
