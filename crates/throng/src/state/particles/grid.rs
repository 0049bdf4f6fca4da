//! A grid without bounds: cells wrap round a table whose size follows the number of particles.
//!
//! Particles within a factor of two in size share a *level*, whose cells are as wide as its largest.
//! Cells along x are neighbours in the table, so three of them are one run of the sorted particles.

use std::{array, ops::Range};

use fearless_simd::{Simd, f32x8, prelude::*, u32x8};
use throng_exec::{LANES, counts_to_starts, greater};
use throng_pairs::Aabb;

use super::{Column, fit};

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
    /// The greatest radius in it.
    pub largest: f32,
    pub count: usize,
    cells_per_length: f32,
    strides: [u32; N],
    /// Taken from every key, so that the table wraps at the edge of the crowd.
    corner: u32,
    /// One less than its number of cells, which is a power of two.
    pub mask: u32,
    /// Where its cells begin in the table.
    pub first_cell: u32,
}

#[derive(Default)]
pub(crate) struct Grid<const N: usize> {
    /// The largest first.
    pub levels: Vec<Level<N>>,
    /// Where each cell's particles begin in sorted order, and where the last cell's end.
    pub starts: Vec<u32>,
    /// The most particles in one cell.
    pub fullest: u32,
}

impl<const N: usize> Grid<N> {
    /// Makes a level for each class of the `len` radii.
    pub fn classify(&mut self, radii: &Column<f32>, len: usize) {
        self.levels.clear();
        if let Some(radius) = radii.common() {
            return self.levels.push(Level::new(radius, len));
        }
        // Positive floats order as their bits do, and the exponent is in the top nine.
        let top: u32 = (0..len).map(|row| radii.get(row).to_bits()).max().unwrap_or(0);
        let mut classes: [(u32, u32); 256] = [(0, 0); 256];
        for bits in (0..len).map(|row| radii.get(row).to_bits()) {
            let (largest, count) = &mut classes[((top - bits) >> 23) as usize % 256];
            (*largest, *count) = (bits.max(*largest), *count + 1);
        }
        let occupied = classes.iter().filter(|(_, count)| *count > 0);
        self.levels.reserve(16);
        self.levels.extend(occupied.map(|&(bits, count)| Level::new(f32::from_bits(bits), count as usize)));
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

    /// Where eight particles are in the table.
    #[inline(always)]
    pub fn keys<S: Simd>(&self, points: [f32x8<S>; N], radii: f32x8<S>) -> u32x8<S> {
        let mut keys: u32x8<S> = self.levels[0].keys(points);
        for level in &self.levels[1..] {
            keys = radii.simd_le(level.largest).select(level.keys(points) + level.first_cell, keys);
        }
        keys
    }

    /// A counting sort: fills `order` with the indexes of `keys`, by cell, and keeps their order in each.
    #[inline(always)]
    pub fn sort<S: Simd>(&mut self, simd: S, keys: impl Iterator<Item = u32> + Clone, order: &mut [u32]) {
        let cursors: &mut [u32] = &mut self.starts[1..];
        keys.clone().for_each(|key| cursors[key as usize] += 1);
        self.fullest = cursors.iter().fold(0, |most: u32, &count| most.max(count));
        counts_to_starts(simd, cursors);
        for (index, key) in keys.enumerate() {
            let cursor: &mut u32 = &mut cursors[key as usize];
            order[*cursor as usize] = index as u32;
            *cursor += 1;
        }
    }

    /// Where some cells of a level lie in sorted order.
    #[inline(always)]
    pub fn span(&self, level: &Level<N>, cells: Range<u32>) -> Range<usize> {
        let start = |cell: u32| self.starts[(level.first_cell + cell) as usize] as usize;
        start(cells.start)..start(cells.end)
    }

    /// Visits stretches of the sorted order that hold every particle that reaches into `bounds`, some twice.
    pub fn spans_in(&self, bounds: Aabb<N>, mut visit: impl FnMut(Range<usize>)) {
        for level in &self.levels {
            let reach: f32 = level.largest * WIDENING;
            let low: [i32; N] = bounds.min.map(|x| level.cell(x - reach));
            let widths: [u32; N] =
                array::from_fn(|axis| low[axis].abs_diff(level.cell(bounds.max[axis] + reach)) + 1);
            if widths.iter().map(|&width| f64::from(width)).product::<f64>() > f64::from(level.mask) {
                visit(self.span(level, 0..level.mask + 1));
                continue;
            }
            for mut run in 0..widths[1..].iter().product::<u32>() {
                let mut cell: [i32; N] = low;
                for axis in 1..N {
                    cell[axis] += (run % widths[axis]) as i32;
                    run /= widths[axis];
                }
                let first: u32 = level.fold(cell).wrapping_sub(level.corner) & level.mask;
                let (end, cells): (u32, u32) = (first + widths[0], level.mask + 1);
                visit(self.span(level, first..end.min(cells)));
                if end > cells {
                    visit(self.span(level, 0..end - cells));
                }
            }
        }
    }
}

impl<const N: usize> Level<N> {
    /// How many runs of three cells a cell and its neighbours make.
    pub const RUNS: usize = 3_usize.pow(N as u32 - 1);

    fn new(largest: f32, count: usize) -> Self {
        let mask = count.max(FEWEST_CELLS).next_power_of_two() as u32 - 1;
        Self { largest, count, cells_per_length: 0.0, strides: [1; N], corner: 0, mask, first_cell: 0 }
    }

    fn lay_out(&mut self, Aabb { min, max }: Aabb<N>, skin: f32, first_cell: u32) {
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
        if cells > 2.0 * table || !self.keeps_runs_apart() {
            self.strides =
                array::from_fn(|axis| if axis == 0 { 1 } else { (SCATTERING[axis - 1] * table) as u32 });
        }
        self.corner = self.fold(low);
    }

    /// If two runs of a neighbourhood shared a cell, its particles would be met twice.
    fn keeps_runs_apart(&self) -> bool {
        let steps: [u32; 9] = self.steps();
        let are_apart = |a: u32, b: u32| a.wrapping_sub(b).wrapping_add(2) & self.mask > 4;
        (0..Self::RUNS).all(|run| steps[..run].iter().all(|&earlier| are_apart(earlier, steps[run])))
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
