//! Finding the particles near one particle, eight candidates at a time.

use std::ops::Range;

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};
use throng_exec::{LANES, count_lanes, lane_numbers, store_kept};

use crate::{
    math,
    state::particles::{Grid, Level, Particles},
};

/// Two particles meet only if their ranks in their cells are this close. Unless they lie inside each
/// other, no cell holds so many; where they do, this keeps the work from growing as the square of their number.
const RANKS: usize = 48;

/// The most that one [`Seeker::scan`] writes.
pub(super) const MOST_FOUND: usize = 27 * (2 * RANKS + 1) + LANES;

/// The sorted particles.
#[derive(Clone, Copy)]
pub(super) struct Crowd<'a, const N: usize> {
    pub particles: &'a Particles<N>,
    pub grid: &'a Grid<N>,
    pub columns: [&'a [f32]; N],
    /// The widest gap across which two are neighbours.
    pub skin: f32,
}

/// A particle that is looking for its neighbours. If `ALIKE`, all are of one size, and layers part none.
pub(super) struct Seeker<'a, S: Simd, const N: usize, const ALIKE: bool> {
    crowd: &'a Crowd<'a, N>,
    row: usize,
    position: [f32x8<S>; N],
    /// Its size and the skin; if `ALIKE`, the square of that and another's size.
    reach: f32x8<S>,
    /// The lanes in which it has met another at its very position.
    pub twins: mask32x8<S>,
}

impl<const N: usize> Crowd<'_, N> {
    pub fn is_alike(&self) -> bool {
        let Particles { sizes, layers, masks, .. } = self.particles;
        sizes.common().is_some() && layers.common().zip(masks.common()).is_some_and(|(a, b)| a & b != 0)
    }

    /// Whether there may be two whose layers let them collide.
    pub fn collides(&self) -> bool {
        self.particles.layers.common().zip(self.particles.masks.common()).is_none_or(|(a, b)| a & b != 0)
    }

    #[inline(always)]
    pub fn positions<S: Simd>(&self, simd: S, first: usize) -> [f32x8<S>; N] {
        let mut positions: [f32x8<S>; N] = [f32x8::splat(simd, 0.0); N];
        for axis in 0..N {
            positions[axis] = f32x8::from_slice(simd, &self.columns[axis][first..first + LANES]);
        }
        positions
    }
}

impl<'a, S: Simd, const N: usize, const ALIKE: bool> Seeker<'a, S, N, ALIKE> {
    #[inline(always)]
    pub fn new(simd: S, crowd: &'a Crowd<'a, N>, row: usize) -> Self {
        let size: f32 = crowd.particles.sizes.get(row);
        let reach: f32 =
            if ALIKE { (2.0 * size + crowd.skin) * (2.0 * size + crowd.skin) } else { size + crowd.skin };
        let mut position: [f32x8<S>; N] = [f32x8::splat(simd, 0.0); N];
        for axis in 0..N {
            position[axis] = f32x8::splat(simd, crowd.columns[axis][row]);
        }
        Self { crowd, row, position, reach: f32x8::splat(simd, reach), twins: mask32x8::splat(simd, false) }
    }

    /// Writes the rows of its neighbours in and around one cell of a level to `found`, and returns their number.
    #[inline(always)]
    pub fn scan(
        &mut self,
        level: &Level<N>,
        steps: &[u32; 9],
        key: u32,
        found: &mut [u32; MOST_FOUND],
    ) -> usize {
        let (grid, mut count): (&Grid<N>, usize) = (self.crowd.grid, 0);
        let is_roomy: bool = grid.fullest as usize <= RANKS;
        for step in &steps[..Level::<N>::RUNS] {
            let first: u32 = key.wrapping_add(*step).wrapping_sub(1) & level.mask;
            if is_roomy & (first < level.mask - 1) {
                count = self.sift(grid.span(level, first..first + 3), found, count);
                continue;
            }
            let home: Range<usize> = grid.span(level, key..key + 1);
            let rank: usize = if home.contains(&self.row) { self.row - home.start } else { 0 };
            for cell in (first..first + 3).map(|cell| cell & level.mask) {
                let Range { start, end } = grid.span(level, cell..cell + 1);
                let peers: Range<usize> =
                    end.min(start + rank.saturating_sub(RANKS))..end.min(start + rank + RANKS + 1);
                count = self.sift(peers, found, count);
            }
        }
        count
    }

    #[inline(always)]
    fn sift(
        &mut self,
        Range { start: mut first, end }: Range<usize>,
        found: &mut [u32; MOST_FOUND],
        mut count: usize,
    ) -> usize {
        let (simd, particles): (S, &Particles<N>) = (self.reach.simd, self.crowd.particles);
        // One round even of an empty run: that is cheaper than a branch that cannot be predicted.
        loop {
            let apart: [f32x8<S>; N] = math::sub(self.position, self.crowd.positions(simd, first));
            let (squared, rows): (f32x8<S>, u32x8<S>) =
                (math::dot(apart, apart), lane_numbers(simd) + first as u32);
            let mut keep: mask32x8<S> =
                rows.cast_signed().simd_lt(end as i32) & !rows.simd_eq(self.row as u32);
            if ALIKE {
                keep &= squared.simd_lt(self.reach);
            } else {
                let reach: f32x8<S> = self.reach + f32x8::load_array(simd, particles.sizes.eight(first));
                let layers: u32x8<S> = u32x8::load_array(simd, particles.layers.eight(first));
                let masks: u32x8<S> = u32x8::load_array(simd, particles.masks.eight(first));
                keep &= squared.simd_lt(reach * reach)
                    & !((layers & particles.masks.get(self.row)).simd_eq(0)
                        | (masks & particles.layers.get(self.row)).simd_eq(0));
            }
            self.twins |= keep & squared.simd_eq(0.0);
            store_kept(rows, keep, &mut found[count..]);
            (count, first) = (count + count_lanes(keep), first + LANES);
            if first >= end {
                return count;
            }
        }
    }
}
