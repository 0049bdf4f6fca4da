//! Finding the neighbours of a whole block at once.
//!
//! In a dense region, a block's particles lie in a few consecutive cells along x. They then share nine short
//! runs of candidates, or three in 2D. Testing each candidate against all eight particles is faster there
//! than [searching for each particle](super::particle_search).

use fearless_simd::{Simd, f32x8, i32x8, mask32x8, prelude::*, u32x8};
use throng_exec::{GatherList, LANES};

use super::particle_search::LevelSearch;
use crate::{
    math,
    state::particles::{Level, MAX_RUNS},
};

/// The most candidates in a run. Each takes one bit of an `i32`, which must stay positive.
const MAX_RUN_LEN: usize = 28;

/// The loop over a run's candidates is unrolled by this factor.
const UNROLL: usize = 4;

/// The bit at which the exponent of an `f32` starts, and the exponent's bias.
const EXPONENT_SHIFT: u32 = 23;
const EXPONENT_BIAS: u32 = 127;

/// The neighbours of one block, as bit sets.
pub(super) struct BlockNeighbours<S: Simd> {
    /// The first row of each run.
    run_starts: [u32; MAX_RUNS],
    /// For each run and each lane, a bit for every candidate that is a neighbour of that lane's particle.
    hits: [u32x8<S>; MAX_RUNS],
    /// Whether one of the block's particles may be at exactly the same position as another.
    pub has_coincident: bool,
}

impl<S: Simd> BlockNeighbours<S> {
    /// Finds the neighbours of the eight rows from `first`, whose cells are `keys`. The rows must be in the
    /// search's level, and no filter may rule out a pair.
    ///
    /// Returns `None` if the runs are too long, overlap each other or wrap round the end of the table.
    #[inline(always)]
    pub fn find<const N: usize, const UNIFORM: bool>(
        search: &LevelSearch<'_, S, N, UNIFORM>,
        first: usize,
        keys: [u32; LANES],
    ) -> Option<Self> {
        let simd = search.simd;
        let sorted = &search.sorted;
        // A run spans the block's cells and one more at each end.
        let width = (keys[LANES - 1] - keys[0]) as usize + 3;
        if width > search.level.max_run_width as usize {
            return None;
        }
        let first_key = keys[0] - search.level.first_cell;
        let mut run_starts = [0_u32; MAX_RUNS];
        let mut run_lens = [0_usize; MAX_RUNS];
        for run in 0..Level::<N>::RUNS {
            let cell = (first_key.wrapping_add(search.run_offsets[run]) & search.level.key_mask) as usize;
            let end = *search.cell_starts.get(cell + width)?;
            run_starts[run] = search.cell_starts[cell];
            run_lens[run] = (end - search.cell_starts[cell]) as usize;
            if run_lens[run] > MAX_RUN_LEN {
                return None;
            }
        }

        let positions = sorted.positions(simd, first);
        let cutoff =
            sorted.particles.contact_radii.load(simd, first) * if UNIFORM { 2.0 } else { 1.0 } + sorted.skin;
        let mut hits = [u32x8::splat(simd, 0); MAX_RUNS];
        let mut coincident_count = i32x8::splat(simd, 0);
        for run in 0..Level::<N>::RUNS {
            // The candidates go in reverse, so that the first ends up in the lowest bit.
            let mut bits = i32x8::splat(simd, 0);
            for group in (0..run_lens[run].div_ceil(UNROLL)).rev() {
                let row = run_starts[run] as usize + group * UNROLL;
                let mut candidates = [&[0.0_f32; UNROLL]; N];
                for axis in 0..N {
                    candidates[axis] =
                        sorted.coordinates[axis][row..row + UNROLL].as_array().expect("it is as long");
                }
                for candidate in (0..UNROLL).rev() {
                    let mut offset = positions;
                    for axis in 0..N {
                        offset[axis] -= candidates[axis][candidate];
                    }
                    let cutoff = if UNIFORM {
                        cutoff
                    } else {
                        cutoff + sorted.particles.contact_radii.get(row + candidate)
                    };
                    let distance_squared = math::dot(offset, offset);
                    // A true mask is −1, so this shifts the bits up and brings the new result in at the
                    // bottom.
                    bits = bits + bits - distance_squared.simd_lt(cutoff * cutoff).to_vector();
                    if run == 0 {
                        coincident_count -= distance_squared.simd_eq(0.0).to_vector();
                    }
                }
            }
            hits[run] = bits.cast_unsigned() & ((1 << run_lens[run]) - 1);
        }
        // Each particle has found itself in the first run, and has counted itself as coincident.
        hits[0] ^= u32x8::load_array(simd, [1, 2, 4, 8, 16, 32, 64, 128]) << (first as u32 - run_starts[0]);
        Some(Self { run_starts, hits, has_coincident: coincident_count.simd_gt(1).any_true() })
    }

    /// Appends an entry with each lane's first neighbour, then one with each lane's second, and so on until
    /// no lane has any left.
    #[inline(always)]
    pub fn append_to<const N: usize>(mut self, entries: &mut GatherList) {
        let simd = self.hits[0].simd;
        loop {
            // Each lane picks its first run that has a hit, and clears that run's lowest bit. `searching` is
            // −1 until the lane has picked, so `hits & (hits + searching)` is the usual `x & (x − 1)`.
            let mut bits = u32x8::splat(simd, 0);
            let mut start = u32x8::splat(simd, 0);
            let mut is_searching = mask32x8::splat(simd, true);
            for run in 0..Level::<N>::RUNS {
                let hits = self.hits[run];
                let searching = is_searching.to_vector().cast_unsigned();
                bits |= hits & searching;
                start = is_searching.select(u32x8::splat(simd, self.run_starts[run]), start);
                self.hits[run] = hits & (hits + searching);
                is_searching &= hits.simd_eq(0);
            }
            // This stands for `is_searching.all_true()`, which LLVM 22 cannot compile for wasm.
            if bits.cast_signed().simd_gt(0).all_false() {
                return;
            }
            // Converted to a float, the lowest set bit has its index in the exponent. A lane with no
            // neighbour left gets all bits set, which `push` clamps to the sentinel's row.
            let lowest_bit: f32x8<S> = (bits.cast_signed() & -bits.cast_signed()).to_float();
            let rows = start + (lowest_bit.to_bits() >> EXPONENT_SHIFT) - EXPONENT_BIAS;
            entries.push([rows | is_searching.to_vector().cast_unsigned()], 1);
        }
    }
}
