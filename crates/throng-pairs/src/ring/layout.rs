//! The map from space onto the ring.

use crate::{
    Aabb,
    kernel::grid::{Footprint, Grid},
};

/// A band has 2^this cells: about as many entries as fit in the first-level cache while swept.
pub(super) const BAND_BITS: u32 = 11;
pub(super) const BAND_CELLS: usize = 1 << BAND_BITS;

/// An entry keeps its position and its length in one `u32`.
pub(super) const LENGTH_BITS: u32 = 8;
pub(super) const MAX_LENGTH: u32 = (1 << LENGTH_BITS) - 1;

/// A ring smaller than a band saves a small search from clearing and summing cells. It holds any entry.
const MIN_RING_BITS: u32 = LENGTH_BITS + 1;
const MAX_RING_BITS: u32 = 32 - LENGTH_BITS;

/// A box that touches more rows than this, or more cells in all, is left to a coarser ring. Each cell
/// that it covers costs it a test, even where it overlaps nothing.
const MAX_ROWS: u32 = 64;
const MAX_CELLS: u32 = 1024;

/// Where boxes would cover this many cells on average, those that cover more are left to one as well.
const MAX_MEAN_CELLS: u32 = 32;

/// So is one that lies this many cells from the origin. Not much further out coordinates overflow when
/// scaled, and all boxes there would share a cell.
pub(super) const HORIZON: u32 = 1 << 29;

/// In typical box sizes, the length of a cell and the width of a row in 2D and in 3D.
const CELL_LENGTH: f64 = 0.503;
const ROW_WIDTH: [f64; 2] = [5.03, 3.53];

/// For 2D and 3D, how far round the ring each step along an axis moves a row, in 2⁻³² turns. They are
/// the golden ratio's inverse and the plastic number's inverse powers, whose multiples spread most
/// evenly (Martin Roberts' R-sequences).
const TURNS: [[u32; 3]; 2] = [[0, 0x9E37_79B9, 0], [0, 0xC13F_A9A9, 0x91E1_0DA5]];

/// Space cut into rows along x, and the rows wound round a ring of cells, each from its own offset.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ring<const N: usize> {
    /// Its cells on x are the ring's, and those on other axes are rows.
    pub grid: Grid<N>,
    /// How many cells a step along each axis moves round the ring.
    pub stride: [u32; N],
    /// The ring has 2^this cells.
    bits: u32,
    /// The most row boundaries that a box may cross on one axis.
    max_crossings: u32,
    max_cells: u32,
}

impl<const N: usize> Ring<N> {
    /// A ring for `count` boxes of about `typical_size`.
    pub fn new(typical_size: [f32; N], count: usize) -> Self {
        // One band needs no sort into bands, which is worth some crowding.
        let cells = (count + count / 4).min(if count <= 2 * BAND_CELLS { BAND_CELLS } else { usize::MAX });
        let bits = cells.next_power_of_two().ilog2().clamp(MIN_RING_BITS, MAX_RING_BITS);
        let grid = Grid::new(
            typical_size,
            std::array::from_fn(|axis| if axis == 0 { CELL_LENGTH } else { ROW_WIDTH[N - 2] }),
        );
        let stride: [u32; N] = std::array::from_fn(|axis| stride(N, bits, axis));
        Self { grid, stride, bits, max_crossings: MAX_CROSSINGS[N - 2][bits as usize], max_cells: MAX_CELLS }
    }

    /// The same ring, but refusing large boxes if `sample` has enough of them to clog it.
    pub fn unclogged<'a>(self, sample: impl Iterator<Item = &'a Aabb<N>> + Clone) -> Self {
        let cells = sample
            .filter_map(|aabb| self.footprint(aabb))
            .map(|Footprint { more, .. }| more.iter().map(|more| more + 1).product::<u32>());
        let (count, sum) = cells.clone().fold((0, 0), |(count, sum), cells| (count + 1, sum + cells));
        let clogs = sum > MAX_MEAN_CELLS * count && cells.min() <= Some(MAX_MEAN_CELLS);
        Self { max_cells: if clogs { MAX_MEAN_CELLS } else { MAX_CELLS }, ..self }
    }

    pub fn band_count(&self) -> usize {
        1 << self.bits.saturating_sub(BAND_BITS)
    }

    /// The number of cells in a band.
    #[inline(always)]
    pub fn band_cells(&self) -> u32 {
        1 << self.bits.min(BAND_BITS)
    }

    /// Wraps a position round the ring.
    #[inline(always)]
    pub fn mask(&self) -> u32 {
        (1 << self.bits) - 1
    }

    /// Where a box lies, or `None` if it is too large for this ring.
    #[inline(always)]
    pub fn footprint(&self, aabb: &Aabb<N>) -> Option<Footprint<N>> {
        let Footprint { first, more } = self.grid.footprint(aabb);
        let fits = more[0] <= MAX_LENGTH
            && first.iter().all(|cell| cell.wrapping_add(HORIZON) < 2 * HORIZON)
            && more[1..].iter().all(|&crossings| crossings <= self.max_crossings)
            && more[1..].iter().map(|crossings| crossings + 1).product::<u32>()
                <= MAX_ROWS.min(self.max_cells / (more[0] + 1));
        fits.then_some(Footprint { first, more })
    }
}

const fn stride(dimensions: usize, bits: u32, axis: usize) -> u32 {
    (TURNS[dimensions - 2][axis] >> (32 - bits)) | 1
}

/// The sweep tells rows apart by their offsets, so no two rows that a pair of overlapping boxes can
/// reach may share one. By dimension and ring size, the most crossings a box for which that holds.
const MAX_CROSSINGS: [[u32; MAX_RING_BITS as usize + 1]; 2] = {
    let mut table = [[MAX_ROWS - 1; MAX_RING_BITS as usize + 1]; 2];
    // In 2D an odd stride visits every cell before it repeats one. 3D needs a search.
    let mut bits = MIN_RING_BITS;
    while bits <= MAX_RING_BITS {
        table[1][bits as usize] = (nearest_twin_row(bits) - 1) / 2;
        bits += 1;
    }
    table
};

/// How many steps along y or z, whichever is more, lead to another row with the same offset.
const fn nearest_twin_row(bits: u32) -> u32 {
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

// The placing kernel takes one crossing on each axis for granted, and a typical box may need it.
const _: () = {
    let mut bits = MIN_RING_BITS as usize;
    while bits <= MAX_RING_BITS as usize {
        assert!(MAX_CROSSINGS[1][bits] >= 2);
        bits += 1;
    }
};
