//! The cells for one class of particles. They have no bounds, but wrap round a table whose size follows the
//! number of particles. Cells along x are neighbours in the table, so three of them are one run of the sorted particles.

use std::{array, ops::Range};

use fearless_simd::{Simd, f32x8, prelude::*, u32x8};
use throng_exec::{LANES, greater};
use throng_pairs::Aabb;

use crate::state::{Filter, Purpose};

/// The fewest cells in a level's table. With these, [`SCATTERING`] keeps neighbouring runs apart.
const FEWEST_CELLS: usize = 256;

/// As shares of the table, the strides of a grid that is far larger than it: the R2 sequence (Roberts, 2018).
const SCATTERING: [f64; 2] = [0.754_877_666, 0.569_840_291];

/// Cells are this much wider than they need be, for the rounding of positions up to 2¹⁵ cells out.
const WIDENING: f32 = 1.0 + 1.0 / 256.0;

/// Adding this to a float that is less leaves the nearest whole number in its low bits.
const WHOLE: f32 = 8_388_608.0;

#[derive(Clone, Copy)]
pub(crate) struct Level<const N: usize> {
    /// No radius in it is greater.
    pub largest: f32,
    pub count: usize,
    /// Whether its particles pass through their like, as bullets do. They may crowd into one cell for good.
    pub is_aloof: bool,
    /// A filter that meets whatever any of them does.
    pub filter: Filter,
    /// The most particles in one cell.
    pub fullest: u32,
    cells_per_length: f32,
    strides: [u32; N],
    /// Runs of up to this many cells share none. If they did, its particles would be met twice.
    pub clear_width: u32,
    /// Taken from every key, so that the table wraps at the edge of the crowd.
    corner: u32,
    /// One less than its number of cells, which is a power of two.
    pub mask: u32,
    /// Where its cells begin in the table.
    pub first_cell: u32,
}

impl<const N: usize> Level<N> {
    /// How many runs of three cells a cell and its neighbours make.
    pub const RUNS: usize = 3_usize.pow(N as u32 - 1);

    pub(super) fn new(largest: f32, count: usize, is_aloof: bool, filter: Filter) -> Self {
        let mask = count.max(FEWEST_CELLS).next_power_of_two() as u32 - 1;
        Self {
            largest,
            count,
            is_aloof,
            filter,
            fullest: 0,
            cells_per_length: 0.0,
            strides: [1; N],
            clear_width: 0,
            corner: 0,
            mask,
            first_cell: 0,
        }
    }

    /// Whether any of its particles may collide with any of the other's.
    #[inline(always)]
    pub fn meets(&self, other: &Self) -> bool {
        self.filter.meets(other.filter, Purpose::Contacts)
    }

    /// Visits stretches of its cells that hold every particle that reaches into `bounds`, some twice.
    pub(super) fn cells_in(&self, bounds: Aabb<N>, mut visit: impl FnMut(Range<u32>)) {
        let (reach, cells): (f32, u32) = (self.largest * WIDENING, self.mask + 1);
        let low: [i32; N] = bounds.min.map(|x| self.cell(x - reach));
        let widths: [u32; N] =
            array::from_fn(|axis| low[axis].abs_diff(self.cell(bounds.max[axis] + reach)) + 1);
        if widths.iter().map(|&width| f64::from(width)).product::<f64>() >= f64::from(cells) {
            return visit(0..cells);
        }
        for mut run in 0..widths[1..].iter().product::<u32>() {
            let mut cell: [i32; N] = low;
            for axis in 1..N {
                cell[axis] += (run % widths[axis]) as i32;
                run /= widths[axis];
            }
            let first: u32 = self.fold(cell).wrapping_sub(self.corner) & self.mask;
            visit(first..cells.min(first + widths[0]));
            if first + widths[0] > cells {
                visit(0..first + widths[0] - cells);
            }
        }
    }

    pub(super) fn lay_out(&mut self, Aabb { min, max }: Aabb<N>, skin: f32, first_cell: u32) {
        (self.cells_per_length, self.first_cell) =
            (1.0 / ((2.0 * self.largest + skin) * WIDENING), first_cell);
        let low: [i32; N] = min.map(|x| self.cell(x) - 1);
        // Up comes last, so that a floor is met by few packs.
        let mut cells: f64 = 1.0;
        for axis in (0..N).filter(|&axis| axis != 1).chain([1]) {
            self.strides[axis] = cells as u32;
            cells *= f64::from(low[axis].abs_diff(self.cell(max[axis]))) + if axis == 1 { 0.0 } else { 2.0 };
        }
        let table = f64::from(self.mask + 1);
        if cells > 2.0 * table || self.least_step() < 3 {
            self.strides =
                array::from_fn(|axis| if axis == 0 { 1 } else { (SCATTERING[axis - 1] * table) as u32 });
        }
        (self.corner, self.clear_width) = (self.fold(low), self.least_step());
    }

    /// The least distance in the table between any two of the runs around a cell.
    fn least_step(&self) -> u32 {
        let steps: [u32; 9] = self.steps();
        let distance = |a: u32, b: u32| (a.wrapping_sub(b) & self.mask).min(b.wrapping_sub(a) & self.mask);
        let distances =
            (0..Self::RUNS).flat_map(|run| (0..run).map(move |earlier| distance(steps[earlier], steps[run])));
        distances.min().expect("there are several runs")
    }

    /// What to add to a key for the middle of each of the [`Level::RUNS`] around it.
    pub fn steps(&self) -> [u32; 9] {
        array::from_fn(|run| {
            self.fold(array::from_fn(|axis| [0, run as i32 % 3 - 1, run as i32 / 3 - 1][axis]))
        })
    }

    /// Far out, where floats are more than a cell apart, each has a cell of its own.
    fn cell(&self, coordinate: f32) -> i32 {
        let scaled: f32 = coordinate * self.cells_per_length;
        let steps = (greater(scaled.abs() + WHOLE, WHOLE).to_bits() - WHOLE.to_bits()) as i32;
        if scaled < 0.0 { -steps } else { steps }
    }

    fn fold(&self, cell: [i32; N]) -> u32 {
        (0..N)
            .fold(0, |key: u32, axis| key.wrapping_add((cell[axis] as u32).wrapping_mul(self.strides[axis])))
    }

    /// The cells of [`LANES`] points, counted from this level's first.
    #[inline(always)]
    pub fn keys<S: Simd>(&self, points: [f32x8<S>; N]) -> u32x8<S> {
        const { assert!(FEWEST_CELLS.is_multiple_of(LANES)) };
        let mut keys: u32x8<S> = u32x8::splat(points[0].simd, self.corner.wrapping_neg());
        for axis in 0..N {
            let scaled: f32x8<S> = points[axis] * self.cells_per_length;
            let steps: u32x8<S> = ((scaled.abs() + WHOLE).to_bits() - WHOLE.to_bits()) * self.strides[axis];
            keys = scaled.simd_lt(0.0).select(keys - steps, keys + steps);
        }
        keys & self.mask
    }
}
