//! The map from space onto the ring.

use crate::{
    Aabb,
    kernel::grid::{CellRange, Grid},
};

/// A band has 2^`BAND_BITS` cells, which is about as many entries as fit in the first-level cache during a
/// sweep.
pub(super) const BAND_BITS: u32 = 11;
pub(super) const BAND_CELLS: usize = 1 << BAND_BITS;

/// An entry packs its position and its length into one `u32`. The length takes this many bits.
pub(super) const LENGTH_BITS: u32 = 8;
pub(super) const MAX_LENGTH: u32 = (1 << LENGTH_BITS) - 1;

/// A small search uses a ring smaller than a band, so that it has fewer cells to clear and sum. The smallest
/// ring is still longer than any entry.
const MIN_RING_BITS: u32 = LENGTH_BITS + 1;
const MAX_RING_BITS: u32 = 32 - LENGTH_BITS;

/// A box that touches more than `MAX_ROWS` rows, or more than `MAX_CELLS` cells in all, is *oversize* and is
/// left to a coarser ring. Each cell that a box covers costs a test, even where it overlaps nothing.
const MAX_ROWS: u32 = 64;
const MAX_CELLS: u32 = 1024;

/// If the boxes would cover more than this many cells on average, each box that covers more is oversize too.
const MAX_MEAN_CELLS: u32 = 32;

/// A box that lies this many cells from the origin is oversize too. Not much further out, scaled coordinates
/// overflow, and all the boxes there would share one cell.
pub(super) const MAX_CELL_INDEX: u32 = 1 << 29;

/// The length of a cell, in typical box sizes.
const CELL_LENGTH: f64 = 0.503;
/// The width of a row in 2D and in 3D, in typical box sizes.
const ROW_WIDTH: [f64; 2] = [5.03, 3.53];

/// How far round the ring a row's offset moves for each step along an axis, in units of 2⁻³² turns, for 2D
/// and 3D. The values are the inverse of the golden ratio and the inverse powers of the plastic number, whose
/// multiples spread most evenly (Martin Roberts' R-sequences).
const TURNS: [[u32; 3]; 2] = [[0, 0x9E37_79B9, 0], [0, 0xC13F_A9A9, 0x91E1_0DA5]];

/// The layout of one pass. Space is cut into rows along x, and the rows are wound round a ring of cells, each
/// from its own offset.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ring<const N: usize> {
    /// On x, this grid's cells are the ring's cells. On the other axes they are the rows.
    pub grid: Grid<N>,
    /// How many cells a step along each axis moves round the ring.
    pub stride: [u32; N],
    /// The ring has 2^`bits` cells.
    bits: u32,
    /// The most row boundaries that a box may cross on one axis.
    max_crossings: u32,
    /// The most cells that a box may cover in all its rows.
    max_cells: u32,
}

impl<const N: usize> Ring<N> {
    /// A ring for `count` boxes of about `typical_size`.
    pub fn new(typical_size: [f32; N], count: usize) -> Self {
        // A ring of one band needs no sort into bands, which makes up for up to two boxes a cell.
        let cells = (count + count / 4).min(if count <= 2 * BAND_CELLS { BAND_CELLS } else { usize::MAX });
        let bits = cells.next_power_of_two().ilog2().clamp(MIN_RING_BITS, MAX_RING_BITS);
        let grid = Grid::new(
            typical_size,
            std::array::from_fn(|axis| if axis == 0 { CELL_LENGTH } else { ROW_WIDTH[N - 2] }),
        );
        let stride: [u32; N] = std::array::from_fn(|axis| stride(N, bits, axis));
        Self { grid, stride, bits, max_crossings: MAX_CROSSINGS[N - 2][bits as usize], max_cells: MAX_CELLS }
    }

    /// Returns this ring with a lower limit on the cells of a box, if large boxes raise the mean of `sample`
    /// above [`MAX_MEAN_CELLS`] and at least one sampled box is within that lower limit.
    pub fn with_cell_limit_for<'a>(self, sample: impl Iterator<Item = &'a Aabb<N>> + Clone) -> Self {
        let cells = sample
            .filter_map(|aabb| self.cell_range(aabb))
            .map(|CellRange { extra, .. }| extra.iter().map(|extra| extra + 1).product::<u32>());
        let (count, sum) = cells.clone().fold((0, 0), |(count, sum), cells| (count + 1, sum + cells));
        let is_mean_too_large = sum > MAX_MEAN_CELLS * count && cells.min() <= Some(MAX_MEAN_CELLS);
        Self { max_cells: if is_mean_too_large { MAX_MEAN_CELLS } else { MAX_CELLS }, ..self }
    }

    pub fn band_count(&self) -> usize {
        1 << self.bits.saturating_sub(BAND_BITS)
    }

    /// The number of cells in a band.
    #[inline(always)]
    pub fn band_cells(&self) -> u32 {
        1 << self.bits.min(BAND_BITS)
    }

    /// The mask that wraps a position round the ring.
    #[inline(always)]
    pub fn mask(&self) -> u32 {
        (1 << self.bits) - 1
    }

    /// The cells that a box touches, or `None` if it is oversize for this ring.
    #[inline(always)]
    pub fn cell_range(&self, aabb: &Aabb<N>) -> Option<CellRange<N>> {
        let CellRange { first, extra } = self.grid.cell_range(aabb);
        let fits = extra[0] <= MAX_LENGTH
            && first.iter().all(|cell| cell.wrapping_add(MAX_CELL_INDEX) < 2 * MAX_CELL_INDEX)
            && extra[1..].iter().all(|&crossings| crossings <= self.max_crossings)
            && extra[1..].iter().map(|crossings| crossings + 1).product::<u32>()
                <= MAX_ROWS.min(self.max_cells / (extra[0] + 1));
        fits.then_some(CellRange { first, extra })
    }
}

const fn stride(dimensions: usize, bits: u32, axis: usize) -> u32 {
    (TURNS[dimensions - 2][axis] >> (32 - bits)) | 1
}

/// The most row boundaries that a box may cross on one axis, by dimension and by the ring's `bits`. The sweep
/// identifies rows by their offsets, so no two rows that a pair of overlapping boxes can reach may have the
/// same offset.
const MAX_CROSSINGS: [[u32; MAX_RING_BITS as usize + 1]; 2] = {
    let mut table = [[MAX_ROWS - 1; MAX_RING_BITS as usize + 1]; 2];
    // In 2D an odd stride visits every cell before it repeats one. 3D needs a search.
    let mut bits = MIN_RING_BITS;
    while bits <= MAX_RING_BITS {
        table[1][bits as usize] = (nearest_aliased_row(bits) - 1) / 2;
        bits += 1;
    }
    table
};

/// The distance to the nearest other row with the same offset in 3D, as the greater of the steps along y and
/// z, up to [`MAX_ROWS`].
const fn nearest_aliased_row(bits: u32) -> u32 {
    let mut distance = 1;
    while distance < MAX_ROWS {
        let mut across = -(distance as i32);
        while across <= distance as i32 {
            let y = stride(3, bits, 1);
            let z = stride(3, bits, 2);
            let far_on_y = (y * distance).wrapping_add(z.wrapping_mul(across as u32));
            let far_on_z = (z * distance).wrapping_add(y.wrapping_mul(across as u32));
            if far_on_y.trailing_zeros() >= bits || far_on_z.trailing_zeros() >= bits {
                return distance;
            }
            across += 1;
        }
        distance += 1;
    }
    distance
}

// `place_small` assumes that every ring allows one crossing on each axis, and a typical box may need that.
const _: () = {
    let mut bits = MIN_RING_BITS as usize;
    while bits <= MAX_RING_BITS as usize {
        assert!(MAX_CROSSINGS[1][bits] >= 2);
        bits += 1;
    }
};
