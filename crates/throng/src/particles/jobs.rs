//! Partitioning the particles into jobs for the worker threads. The partition depends only on the number of
//! particles, so no result depends on the number of threads.

use std::{iter, ops::Range};

use fearless_simd::{Simd, mask32x8, prelude::*};
use throng_exec::{LANES, lane_numbers};

/// A partition aims for about this many jobs, within the two limits on a job's size.
const TARGET_JOBS: usize = 128;
const MIN_BLOCKS_PER_JOB: usize = 64;
const MAX_BLOCKS_PER_JOB: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct Partition {
    /// The number of particles.
    pub len: usize,
    pub blocks_per_job: usize,
}

/// The range of rows of one job. It starts at the start of a block.
#[derive(Clone, Copy)]
pub(super) struct Job {
    pub start: usize,
    pub end: usize,
}

impl Partition {
    pub fn new(len: usize) -> Self {
        let blocks = (len / LANES / TARGET_JOBS).next_power_of_two();
        Self { len, blocks_per_job: blocks.clamp(MIN_BLOCKS_PER_JOB, MAX_BLOCKS_PER_JOB) }
    }

    pub fn jobs(self) -> impl ExactSizeIterator<Item = Job> {
        let rows = self.blocks_per_job * LANES;
        (0..self.len).step_by(rows).map(move |start| Job { start, end: self.len.min(start + rows) })
    }

    /// Splits an array with one item for each block into one slice for each job. An empty array, such as an
    /// unused column, gives every job an empty slice.
    pub fn split_blocks<T>(self, blocks: &mut [T]) -> impl Iterator<Item = &mut [T]> {
        blocks.chunks_mut(self.blocks_per_job).chain(iter::repeat_with(Default::default))
    }

    /// Splits a padded array with one item for each row into one slice of blocks for each job.
    pub fn split_rows<T>(self, rows: &mut [T]) -> impl Iterator<Item = &mut [[T; LANES]]> {
        self.split_blocks(rows.as_chunks_mut().0)
    }
}

impl Job {
    /// The job's blocks, numbered from zero within the job.
    #[inline(always)]
    pub fn blocks(self) -> Range<usize> {
        0..(self.end - self.start).div_ceil(LANES)
    }

    #[inline(always)]
    pub fn first_row(self, block: usize) -> usize {
        self.start + block * LANES
    }

    /// The lanes of a block that hold a particle. Only the very last block can have others.
    #[inline(always)]
    pub fn live_lanes<S: Simd>(self, simd: S, block: usize) -> mask32x8<S> {
        lane_numbers(simd).cast_signed().simd_lt((self.end - self.first_row(block)) as i32)
    }
}
