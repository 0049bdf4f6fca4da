//! A prefilter for a search between a small set and a large one. It rejects the boxes of the large set that
//! are far from every box of the small set, for a fifth of the cost of sorting them.

use fearless_simd::{Simd, prelude::*, u32x8};
use throng_exec::{LANES, Scratch, compress_store, count_lanes, grow_to, lane_numbers, vectorized};

use crate::{
    Aabb,
    kernel::{
        Context,
        grid::{CellRange, Grid},
        wide_aabb::WideAabb,
    },
};

/// The size of a cell, in typical box sizes. Most boxes then touch at most two cells on each axis.
const CELL_SIZE: f64 = 1.21;

/// Cells are hashed into a bitmap that has at least this many bits for each marked cell.
const BITS_PER_MARK: usize = 128;

const BOXES_PER_JOB: usize = 4096;

/// Multipliers for hashing a cell: odd, with well-mixed bits.
const HASH_MULTIPLIERS: [u32; 3] = [0x9E37_79B9, 0x85EB_CA6B, 0xC2B2_AE35];

#[derive(Default)]
pub(super) struct Prefilter {
    map: Scratch<u32>,
    /// For each job, the indexes of the boxes that passed the filter, and their number.
    passed: Vec<(Scratch<u32>, usize)>,
}

impl Prefilter {
    /// The indexes of the boxes of `many` that may overlap a box of `few`. Returns `None` if `few` covers too
    /// many cells for the filter to pay.
    ///
    /// Each box of `few` marks the cells that it touches, and the cells just below them on each axis. A box
    /// that touches at most two cells on each axis can overlap it only if that box's lowest corner lies in a
    /// marked cell.
    pub fn near<const N: usize>(
        &mut self,
        context: &Context,
        typical_size: [f32; N],
        few: &[Aabb<N>],
        many: &[Aabb<N>],
    ) -> Option<impl Iterator<Item = usize>> {
        let grid = Grid::new(typical_size, [CELL_SIZE; N]);
        let marks_of = |aabb: &Aabb<N>| {
            grid.cell_range(aabb)
                .extra
                .iter()
                .fold(1_usize, |cells, &extra| cells.saturating_mul(extra as usize + 2))
        };
        let marks = few.iter().try_fold(0, |sum: usize, aabb| {
            Some(sum.saturating_add(marks_of(aabb))).filter(|&sum| sum <= many.len() / 2)
        })?;

        let bits = (marks * BITS_PER_MARK).next_power_of_two().ilog2().min(28);
        let map = self.map.room(1 << (bits - 5));
        map.fill(0);
        few.iter().for_each(|aabb| mark(&grid, aabb, map, bits));

        let passed = grow_to(&mut self.passed, many.len().div_ceil(BOXES_PER_JOB));
        let jobs = passed.iter_mut().zip(many.chunks(BOXES_PER_JOB)).enumerate();
        let workers = context.workers.for_items(many.len(), 4 * BOXES_PER_JOB);
        workers.each(jobs, |(job, ((indexes, count), boxes))| {
            let indexes = indexes.room(boxes.len() + LANES);
            let base = (job * BOXES_PER_JOB) as u32;
            *count =
                vectorized!(context.simd, simd => filter_boxes(simd, &grid, map, bits, boxes, base, indexes));
        });
        Some(passed.iter().flat_map(|(indexes, count)| &indexes[..*count]).map(|&index| index as usize))
    }
}

/// Sets the bits of the cells that a box marks, in a bitmap of 2^`bits` bits.
fn mark<const N: usize>(grid: &Grid<N>, aabb: &Aabb<N>, map: &mut [u32], bits: u32) {
    let CellRange { first, extra } = grid.cell_range(aabb);
    let hashes = |axis: usize| {
        let (first, cells) = if axis < N { (first[axis].wrapping_sub(1), extra[axis] + 2) } else { (0, 1) };
        (0..cells).map(move |step| first.wrapping_add(step).wrapping_mul(HASH_MULTIPLIERS[axis]))
    };
    for z in hashes(2) {
        for y in hashes(1) {
            for x in hashes(0) {
                let bit = x.wrapping_add(y).wrapping_add(z) >> (32 - bits);
                map[bit as usize / 32] |= 1 << (bit % 32);
            }
        }
    }
}

/// Writes the indexes, counted from `base`, of the boxes that begin in a marked cell or are too large for the
/// filter, and returns their number. The boxes after the last full group of eight always pass.
#[inline(always)]
fn filter_boxes<S: Simd, const N: usize>(
    simd: S,
    grid: &Grid<N>,
    map: &[u32],
    bits: u32,
    boxes: &[Aabb<N>],
    base: u32,
    indexes: &mut [u32],
) -> usize {
    let (groups, rest) = boxes.as_chunks::<LANES>();
    let mut index = lane_numbers(simd) + base;
    let mut count = 0;
    for group in groups {
        let wide = WideAabb::gather(simd, group.each_ref());
        let mut hash = u32x8::splat(simd, 0);
        let mut excess = u32x8::splat(simd, 0);
        for axis in 0..N {
            let first = grid.cells(axis, wide.min[axis]);
            hash += first * HASH_MULTIPLIERS[axis];
            excess |= (grid.cells(axis, wide.max[axis]) - first) & !1;
        }
        let bit = hash >> (32 - bits);
        let mut words = (bit >> 5).to_array();
        for word in &mut words {
            *word = map[*word as usize];
        }
        let passes = !(u32x8::simd_from(simd, words) >> (bit & 31) & 1 | excess).simd_eq(0);
        compress_store(index, passes, &mut indexes[count..]);
        count += count_lanes(passes);
        index += LANES as u32;
    }
    index.store_slice(&mut indexes[count..count + LANES]);
    count + rest.len()
}
