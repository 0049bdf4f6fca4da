//! The map from a grid's cells to slots, which is the only difference between the dense grid and the hashed
//! one.

use std::array;

use crate::{Aabb, classic::bounds::inlier_bounds, kernel::grid::Grid};

/// A map from cells to slots, in which the cells of a row along x have consecutive slots.
pub(in crate::classic) trait Table<const N: usize>: Send + Sync + Sized {
    /// Whether several rows can share slots.
    const IS_HASHED: bool;

    /// A table for `boxes`. It may enlarge `cell_size`.
    fn new(boxes: &[Aabb<N>], cell_size: &mut [f64; N]) -> Self;

    /// The number of slots, which is a power of two. Slot numbers wrap round at it.
    fn slot_count(&self) -> usize;

    /// The table's own coordinate for a cell. It never decreases as `cell` grows.
    fn coordinate(&self, axis: usize, cell: i32) -> i32;

    /// The slot of a row's cell 0.
    fn row_start(&self, y: i32, z: i32) -> u32;
}

/// A key that differs between any two rows that are fewer than 2¹⁶ apart on both axes.
#[inline(always)]
pub(super) fn row_key(y: i32, z: i32) -> u32 {
    y.wrapping_add(z << 16) as u32
}

pub(super) fn grid_of<const N: usize>(cell_size: [f64; N]) -> Grid<N> {
    Grid::new([1.0; N], cell_size)
}

/// A table with a slot for every cell within the boxes' [`inlier_bounds`]. Outliers share the cells at the
/// edge.
pub(in crate::classic) struct Dense<const N: usize> {
    origin: [i32; N],
    cells: [i32; N],
}

impl<const N: usize> Dense<N> {
    const MAX_CELLS_PER_BOX: usize = 8;
}

impl<const N: usize> Table<N> for Dense<N> {
    const IS_HASHED: bool = false;

    fn new(boxes: &[Aabb<N>], cell_size: &mut [f64; N]) -> Self {
        let bounds = inlier_bounds(boxes);
        loop {
            let cell_range = grid_of(*cell_size).cell_range(&bounds);
            let cells = cell_range.extra.map(|extra| extra as i32 + 1);
            if cells.iter().map(|&cells| f64::from(cells)).product::<f64>()
                <= (Self::MAX_CELLS_PER_BOX * boxes.len() + 256) as f64
            {
                return Self { origin: cell_range.first.map(|first| first as i32), cells };
            }
            *cell_size = array::from_fn(|axis| 2.0 * cell_size[axis]);
        }
    }

    fn slot_count(&self) -> usize {
        (self.cells.iter().product::<i32>() as usize).next_power_of_two()
    }

    #[inline(always)]
    fn coordinate(&self, axis: usize, cell: i32) -> i32 {
        (cell - self.origin[axis]).max(0).min(self.cells[axis] - 1)
    }

    #[inline(always)]
    fn row_start(&self, y: i32, z: i32) -> u32 {
        ((z * self.cells[1] + y) * self.cells[0]) as u32
    }
}

/// A table of about one slot for each box, in which each row starts at a hash of its coordinates.
pub(in crate::classic) struct Hashed {
    bits: u32,
}

impl<const N: usize> Table<N> for Hashed {
    const IS_HASHED: bool = true;

    fn new(boxes: &[Aabb<N>], _: &mut [f64; N]) -> Self {
        Self { bits: boxes.len().max(16).next_power_of_two().ilog2() }
    }

    fn slot_count(&self) -> usize {
        1 << self.bits
    }

    #[inline(always)]
    fn coordinate(&self, _: usize, cell: i32) -> i32 {
        cell
    }

    #[inline(always)]
    fn row_start(&self, y: i32, z: i32) -> u32 {
        row_key(y, z).wrapping_mul(0x9E37_79B9) >> (32 - self.bits)
    }
}
