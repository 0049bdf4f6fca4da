//! Cutting the rows into jobs. The cut follows their number alone, so no result depends on the threads.

use std::{iter, ops::Range};

use fearless_simd::{Simd, mask32x8, prelude::*};
use throng_exec::{LANES, lane_numbers};

#[derive(Clone, Copy)]
pub(super) struct Cut {
    /// The number of particles.
    pub len: usize,
    pub packs_per_job: usize,
}

/// One job's rows, from the start of a pack.
#[derive(Clone, Copy)]
pub(super) struct Job {
    pub first: usize,
    pub end: usize,
}

impl Cut {
    pub fn new(len: usize) -> Self {
        Self { len, packs_per_job: (len / LANES / 128).next_power_of_two().clamp(64, 256) }
    }

    pub fn jobs(self) -> impl ExactSizeIterator<Item = Job> {
        let rows: usize = self.packs_per_job * LANES;
        (0..self.len).step_by(rows).map(move |first| Job { first, end: self.len.min(first + rows) })
    }

    /// Each job's share of something that has an item a pack. If that is empty, so are the shares.
    pub fn blocks<T>(self, blocks: &mut [T]) -> impl Iterator<Item = &mut [T]> {
        blocks.chunks_mut(self.packs_per_job).chain(iter::repeat_with(Default::default))
    }

    /// The same of a padded column.
    pub fn rows<T>(self, rows: &mut [T]) -> impl Iterator<Item = &mut [[T; LANES]]> {
        self.blocks(rows.as_chunks_mut().0)
    }
}

impl Job {
    /// Its packs, counted from its first.
    #[inline(always)]
    pub fn blocks(self) -> Range<usize> {
        0..(self.end - self.first).div_ceil(LANES)
    }

    /// The first row of one of those.
    #[inline(always)]
    pub fn row(self, block: usize) -> usize {
        self.first + block * LANES
    }

    /// The lanes of one of those that hold a particle.
    #[inline(always)]
    pub fn live<S: Simd>(self, simd: S, block: usize) -> mask32x8<S> {
        lane_numbers(simd).simd_lt((self.end - self.row(block)) as u32)
    }
}
