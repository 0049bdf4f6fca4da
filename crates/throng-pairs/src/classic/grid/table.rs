//! Where a grid keeps each cell: the one difference between the dense grid and the hashed one.

use std::array;

use crate::{Aabb, classic::bounds::inlier_bounds, kernel::grid::Grid};

/// A map from cells to slots, in which the cells of a row along x follow each other.
pub(in crate::classic) trait Table<const N: usize>: Send + Sync + Sized {
    /// Whether several rows can share slots.
    const IS_HASHED: bool;

    /// A table for `boxes`, which may need a larger `cell_size`.
    fn new(boxes: &[Aabb<N>], cell_size: &mut [f64; N]) -> Self;

    /// A power of two, round which the slots wrap.
    fn slot_count(&self) -> usize;

    /// The table's own coordinate for a cell. It never decreases as `cell` grows.
    fn coordinate(&self, axis: usize, cell: i32) -> i32;

    /// The slot of a row's cell 0.
    fn row_start(&self, y: i32, z: i32) -> u32;
}

/// Two rows differ in this if they are fewer than 2¹⁶ apart on both axes.
#[inline(always)]
pub(super) fn row_key(y: i32, z: i32) -> u32 {
    y.wrapping_add(z << 16) as u32
}

pub(super) fn grid_of<const N: usize>(cell_size: [f64; N]) -> Grid<N> {
    Grid::new([1.0; N], cell_size)
}

/// A slot for every cell of the boxes' territory. Outliers share the cells at its edge.
pub(in crate::classic) struct Dense<const N: usize> {
    origin: [i32; N],
    cells: [i32; N],
}

impl<const N: usize> Dense<N> {
    const MOST_CELLS_PER_BOX: usize = 8;
}

impl<const N: usize> Table<N> for Dense<N> {
    const IS_HASHED: bool = false;

    fn new(boxes: &[Aabb<N>], cell_size: &mut [f64; N]) -> Self {
        let territory = inlier_bounds(boxes);
        loop {
            let footprint = grid_of(*cell_size).footprint(&territory);
            let cells = footprint.more.map(|more| more as i32 + 1);
            if cells.iter().map(|&cells| f64::from(cells)).product::<f64>()
                <= (Self::MOST_CELLS_PER_BOX * boxes.len() + 256) as f64
            {
                return Self { origin: footprint.first.map(|first| first as i32), cells };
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

/// About a slot a box, in which each row starts where its hash says.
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
