//! One level of the grid: a spatial hash for particles of similar radius.
//!
//! The cells are unbounded, and wrap round a table whose length follows the number of particles. The cell
//! with the integer coordinates `c` has the key `(c · strides − key_offset) mod length`. The stride along x
//! is 1, so cells that are consecutive along x hold one *run* of consecutive sorted particles.

use std::{array, ops::Range};

use fearless_simd::{Simd, f32x8, prelude::*, u32x8};
use throng_exec::{LANES, greater};
use throng_pairs::Aabb;

use super::grid::{PASSING_GROUP, WATER_GROUP};
use crate::state::{Filter, Purpose};

/// The greatest [`Level::RUNS`], which is that of 3D.
pub(crate) const MAX_RUNS: usize = 9;

/// The fewest cells in a level's table. With this many, [`HASH_STRIDES`] keep adjacent runs from overlapping.
const MIN_CELLS: usize = 256;

/// The strides along y and z, as fractions of the table's length, for particles that are spread over far more
/// cells than the table has. They come from the R2 low-discrepancy sequence (Roberts, 2018).
const HASH_STRIDES: [f64; 2] = [0.754_877_666, 0.569_840_291];

/// Cells are wider than they need be by this factor, which covers the rounding of positions up to 2¹⁵ cells
/// from the origin.
const ROUNDING_MARGIN: f32 = 1.0 + 1.0 / 256.0;

/// 2²³. Adding it to a smaller positive float leaves the nearest integer in the low bits of the sum.
const ROUND_TO_INTEGER: f32 = 8_388_608.0;

/// The index of the y axis, which is usually the vertical.
const UP: usize = 1;

#[derive(Clone, Copy)]
pub(crate) struct Level<const N: usize> {
    /// No particle in the level has a greater radius.
    pub max_radius: f32,
    /// The number of particles in the level.
    pub count: usize,
    /// The group of the particles. See [`Grid`](super::Grid).
    pub(super) group: u32,
    /// The union of the particles' filters.
    pub filter: Filter,
    /// The most particles in any one cell.
    pub max_occupancy: u32,
    inverse_cell_width: f32,
    strides: [u32; N],
    /// Adjacent runs of up to this many cells do not overlap in the table. Wider runs could share a cell,
    /// whose particles would then be found twice.
    pub max_run_width: u32,
    /// This is subtracted from every key, so that the table wraps at the edge of the particles' bounding box.
    key_offset: u32,
    /// One less than the number of cells, which is a power of two.
    pub key_mask: u32,
    /// The index of the level's first cell in the grid's table.
    pub first_cell: u32,
}

impl<const N: usize> Level<N> {
    /// The number of runs of three cells that cover a cell and all the cells adjacent to it.
    pub const RUNS: usize = 3_usize.pow(N as u32 - 1);

    pub(super) fn new(max_radius: f32, count: usize, group: u32, filter: Filter) -> Self {
        Self {
            max_radius,
            count,
            group,
            filter,
            max_occupancy: 0,
            inverse_cell_width: 0.0,
            strides: [1; N],
            max_run_width: 0,
            key_offset: 0,
            key_mask: count.max(MIN_CELLS).next_power_of_two() as u32 - 1,
            first_cell: 0,
        }
    }

    /// Whether each particle's mask leaves out its own layers.
    #[inline(always)]
    pub fn ignores_own_kind(&self) -> bool {
        self.group >= PASSING_GROUP
    }

    #[inline(always)]
    pub fn is_water(&self) -> bool {
        self.group == WATER_GROUP
    }

    pub(super) fn cell_width(&self) -> f32 {
        1.0 / self.inverse_cell_width
    }

    /// How far from a box the centre of a particle that overlaps it can be.
    pub(super) fn search_margin(&self) -> f32 {
        self.max_radius * ROUNDING_MARGIN
    }

    /// Whether the filters may let a particle of this level collide with a particle of the other.
    #[inline(always)]
    pub fn may_collide(&self, other: &Self) -> bool {
        self.filter.can_pair(other.filter, Purpose::Contacts)
    }

    /// Visits ranges of keys whose cells together hold every particle of this level whose centre is in
    /// `bounds`. Some cells may be visited twice.
    pub(super) fn query(&self, bounds: Aabb<N>, mut visit: impl FnMut(Range<u32>)) {
        let table_len = self.key_mask + 1;
        let min_cell = bounds.min.map(|x| self.cell_coordinate(x));
        let widths: [u32; N] =
            array::from_fn(|axis| min_cell[axis].abs_diff(self.cell_coordinate(bounds.max[axis])) + 1);
        if widths.iter().map(|&width| f64::from(width)).product::<f64>() >= self.count as f64 {
            return visit(0..table_len);
        }
        for mut run in 0..widths[1..].iter().product::<u32>() {
            let mut cell = min_cell;
            for axis in 1..N {
                cell[axis] += (run % widths[axis]) as i32;
                run /= widths[axis];
            }
            let first = self.linear_index(cell).wrapping_sub(self.key_offset) & self.key_mask;
            visit(first..table_len.min(first + widths[0]));
            if first + widths[0] > table_len {
                visit(0..first + widths[0] - table_len);
            }
        }
    }

    /// Chooses the cell width and the strides, for particles whose centres are within the given box.
    pub(super) fn lay_out(&mut self, Aabb { min, max }: Aabb<N>, skin: f32, first_cell: u32) {
        self.inverse_cell_width = 1.0 / ((2.0 * self.max_radius + skin) * ROUNDING_MARGIN);
        self.first_cell = first_cell;

        // First try the strides of a dense array over the box, with a border of one cell. The vertical axis
        // varies slowest, so that the particles on a floor fill few blocks.
        let min_cell = min.map(|x| self.cell_coordinate(x) - 1);
        let mut dense_len = 1.0_f64;
        for axis in (0..N).filter(|&axis| axis != UP).chain([UP]) {
            self.strides[axis] = dense_len as u32;
            let width = f64::from(min_cell[axis].abs_diff(self.cell_coordinate(max[axis])));
            dense_len *= width + if axis == UP { 0.0 } else { 2.0 };
        }
        // Hash instead if that array is much longer than the table, or if adjacent runs would overlap.
        let table_len = f64::from(self.key_mask + 1);
        if dense_len > 2.0 * table_len || self.min_run_spacing() < 3 {
            self.strides =
                array::from_fn(
                    |axis| if axis == 0 { 1 } else { (HASH_STRIDES[axis - 1] * table_len) as u32 },
                );
        }
        self.key_offset = self.linear_index(min_cell);
        self.max_run_width = self.min_run_spacing();
    }

    /// The least distance in the table between any two of the runs around a cell.
    fn min_run_spacing(&self) -> u32 {
        let offsets = self.run_offsets();
        let distance =
            |a: u32, b: u32| (a.wrapping_sub(b) & self.key_mask).min(b.wrapping_sub(a) & self.key_mask);
        let distances = (0..Self::RUNS)
            .flat_map(|run| (0..run).map(move |earlier| distance(offsets[earlier], offsets[run])));
        distances.min().expect("there are several runs")
    }

    /// What to add to a cell's key to get the middle cell of each of the [`Level::RUNS`] around it.
    pub fn run_offsets(&self) -> [u32; MAX_RUNS] {
        array::from_fn(|run| {
            self.linear_index(array::from_fn(|axis| [0, run as i32 % 3 - 1, run as i32 / 3 - 1][axis]))
        })
    }

    /// The integer coordinate of the cell that contains `x`. Far from the origin, where consecutive floats
    /// are more than a cell apart, each float has a cell of its own.
    fn cell_coordinate(&self, x: f32) -> i32 {
        let scaled = x * self.inverse_cell_width;
        let shifted = greater(scaled.abs() + ROUND_TO_INTEGER, ROUND_TO_INTEGER);
        let magnitude = (shifted.to_bits() - ROUND_TO_INTEGER.to_bits()) as i32;
        if scaled < 0.0 { -magnitude } else { magnitude }
    }

    /// `cell · strides`, modulo 2³².
    fn linear_index(&self, cell: [i32; N]) -> u32 {
        (0..N).fold(0_u32, |sum, axis| sum.wrapping_add((cell[axis] as u32).wrapping_mul(self.strides[axis])))
    }

    /// The keys of the cells that contain eight points, counted from this level's first cell.
    #[inline(always)]
    pub fn keys<S: Simd>(&self, points: [f32x8<S>; N]) -> u32x8<S> {
        const { assert!(MIN_CELLS.is_multiple_of(LANES)) };
        let mut keys = u32x8::splat(points[0].simd, self.key_offset.wrapping_neg());
        for axis in 0..N {
            let scaled = points[axis] * self.inverse_cell_width;
            let magnitude = (scaled.abs() + ROUND_TO_INTEGER).to_bits() - ROUND_TO_INTEGER.to_bits();
            let term = magnitude * self.strides[axis];
            keys = scaled.simd_lt(0.0).select(keys - term, keys + term);
        }
        keys & self.key_mask
    }
}
