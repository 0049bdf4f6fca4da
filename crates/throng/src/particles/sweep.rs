//! Listing the neighbours of a whole pack at once. Its particles lie in a row of cells, so they share nine short
//! runs of candidates (three in 2D). In a dense crowd this is faster than [scanning](super::scan) for each.

use fearless_simd::{Simd, f32x8, i32x8, mask32x8, prelude::*, u32x8};
use throng_exec::{GatherList, LANES};

use super::scan::Scan;
use crate::{math, state::particles::Level};

/// A run has a bit for each candidate, in a word that must stay positive.
const LONGEST: usize = 28;

/// Candidates are tested this many at a time.
const STRIDE: usize = 4;

/// For each run, its first row, and the candidates that each lane has as neighbours.
pub(super) struct Sweep<S: Simd> {
    starts: [u32; 9],
    near: [u32x8<S>; 9],
    /// Whether one may lie exactly on another.
    pub has_twins: bool,
}

impl<S: Simd> Sweep<S> {
    /// Of the eight rows from `first`, which are in the scan's level and whose layers part none. Gives up where
    /// runs are long, overlap, or wrap round the table.
    #[inline(always)]
    pub fn of<const N: usize, const ALIKE: bool>(
        scan: &Scan<'_, S, N, ALIKE>,
        first: usize,
        keys: [u32; LANES],
    ) -> Option<Self> {
        let (simd, crowd) = (scan.simd, &scan.crowd);
        let width = (keys[LANES - 1] - keys[0]) as usize + 3;
        if width > scan.level.clear_width as usize {
            return None;
        }
        let (mut starts, mut lens): ([u32; 9], [usize; 9]) = ([0; 9], [0; 9]);
        for run in 0..Level::<N>::RUNS {
            let cell =
                ((keys[0] - scan.level.first_cell).wrapping_add(scan.steps[run]) & scan.level.mask) as usize;
            let end: u32 = *scan.starts.get(cell + width)?;
            (starts[run], lens[run]) = (scan.starts[cell], (end - scan.starts[cell]) as usize);
            if lens[run] > LONGEST {
                return None;
            }
        }

        let own: [f32x8<S>; N] = crowd.positions(simd, first);
        let reach: f32x8<S> =
            crowd.particles.sizes.load(simd, first) * if ALIKE { 2.0 } else { 1.0 } + crowd.skin;
        let (mut near, mut coincident) = ([u32x8::splat(simd, 0); 9], i32x8::splat(simd, 0));
        for run in 0..Level::<N>::RUNS {
            let mut bits: i32x8<S> = i32x8::splat(simd, 0);
            for group in (0..lens[run].div_ceil(STRIDE)).rev() {
                let (row, mut others) = (starts[run] as usize + group * STRIDE, [&[0.0; STRIDE]; N]);
                for axis in 0..N {
                    others[axis] = crowd.columns[axis][row..row + STRIDE].as_array().expect("it is as long");
                }
                for other in (0..STRIDE).rev() {
                    let mut apart: [f32x8<S>; N] = own;
                    for axis in 0..N {
                        apart[axis] -= others[axis][other];
                    }
                    let reach: f32x8<S> =
                        if ALIKE { reach } else { reach + crowd.particles.sizes.get(row + other) };
                    let squared: f32x8<S> = math::dot(apart, apart);
                    bits = bits + bits - squared.simd_lt(reach * reach).to_vector();
                    if run == 0 {
                        coincident -= squared.simd_eq(0.0).to_vector();
                    }
                }
            }
            near[run] = bits.cast_unsigned() & ((1 << lens[run]) - 1);
        }
        near[0] ^= u32x8::load_array(simd, [1, 2, 4, 8, 16, 32, 64, 128]) << (first as u32 - starts[0]);
        Some(Self { starts, near, has_twins: coincident.simd_gt(1).any_true() })
    }

    /// Adds a row for each lane's first neighbour, then one for its second, until all have run out.
    #[inline(always)]
    pub fn write<const N: usize>(mut self, list: &mut GatherList) {
        let simd: S = self.near[0].simd;
        loop {
            let (mut bits, mut start) = (u32x8::splat(simd, 0), u32x8::splat(simd, 0));
            let mut is_open: mask32x8<S> = mask32x8::splat(simd, true);
            for run in 0..Level::<N>::RUNS {
                let (near, open) = (self.near[run], is_open.to_vector().cast_unsigned());
                (bits, start) =
                    (bits | near & open, is_open.select(u32x8::splat(simd, self.starts[run]), start));
                (self.near[run], is_open) = (near & (near + open), is_open & near.simd_eq(0));
            }
            // Not `is_open.all_true()`, which LLVM 22 cannot compile for wasm.
            if bits.cast_signed().simd_gt(0).all_false() {
                return;
            }
            // As a float, the lowest bit has its number in the exponent.
            let lowest: f32x8<S> = (bits.cast_signed() & -bits.cast_signed()).to_float();
            list.push([(start + (lowest.to_bits() >> 23) - 127) | is_open.to_vector().cast_unsigned()], 1);
        }
    }
}
