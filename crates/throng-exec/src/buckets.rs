//! Counting sort, the workhorse of every stage.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*, u32x4, u32x8};

use crate::{LANES, Scratch};

/// Where each bucket lies in an array that one counting sort has grouped.
///
/// A parallel sort takes two stages and shares no writes: each job groups its own chunk into coarse
/// buckets, then each bucket's job collects its piece from every chunk.
#[derive(Clone, Debug, Default)]
pub struct Buckets {
    ends: Scratch<u32>,
}

impl Buckets {
    /// Writes `items` to `grouped` in order of bucket, keeping their order within each. `bucket_count`
    /// is a power of two.
    #[inline(always)]
    pub fn group<T: Copy>(
        &mut self,
        bucket_count: usize,
        items: impl Iterator<Item = T> + Clone,
        bucket_of: impl Fn(T) -> usize,
        grouped: &mut [T],
    ) {
        assert!(bucket_count.is_power_of_two());
        let cursors = self.ends.room(bucket_count);
        let mask = cursors.len() - 1;
        cursors.fill(0);
        for item in items.clone() {
            cursors[bucket_of(item) & mask] += 1;
        }
        let mut total = 0;
        for cursor in cursors.iter_mut() {
            total += std::mem::replace(cursor, total);
        }
        for item in items {
            let cursor = &mut cursors[bucket_of(item) & mask];
            let position = *cursor as usize;
            *cursor += 1;
            grouped[position] = item;
        }
    }

    /// The same for few buckets, where `item` gives each of as many items as `grouped` holds. An increment
    /// then often waits for the one before, so several runs of the items go at once, each with its own counters.
    #[inline(always)]
    pub fn group_few<T: Copy>(
        &mut self,
        bucket_count: usize,
        item: impl Fn(usize) -> T,
        bucket_of: impl Fn(T) -> usize,
        grouped: &mut [T],
    ) {
        const RUNS: usize = 4;
        assert!(bucket_count.is_power_of_two());
        let cursors = self.ends.room(RUNS * bucket_count).as_chunks_mut().0;
        let mask = cursors.len() - 1;
        let len = grouped.len();
        let run_len = grouped.len() / RUNS;
        cursors.fill([0; RUNS]);
        interleave::<RUNS>(
            len,
            run_len,
            #[inline(always)]
            |run, index| cursors[bucket_of(item(index)) & mask][run] += 1,
        );
        let mut total = 0;
        for cursor in cursors.as_flattened_mut() {
            total += std::mem::replace(cursor, total);
        }
        interleave::<RUNS>(
            len,
            run_len,
            #[inline(always)]
            |run, index| {
                let item = item(index);
                let cursor = &mut cursors[bucket_of(item) & mask][run];
                let position = *cursor as usize;
                *cursor += 1;
                grouped[position] = item;
            },
        );
        for bucket in 0..bucket_count {
            self.ends[bucket] = self.ends[RUNS * bucket + RUNS - 1];
        }
    }

    /// Makes room for up to `bucket_count` buckets.
    pub fn reserve(&mut self, bucket_count: usize) {
        self.ends.room(bucket_count);
    }

    /// Records that `len` items form a single bucket, which needs no sort.
    pub fn single(&mut self, len: usize) {
        self.ends.room(1)[0] = len as u32;
    }

    /// The positions of one bucket's items.
    #[inline]
    pub fn range(&self, bucket: usize) -> Range<usize> {
        self.span(bucket, bucket)
    }

    /// The positions of the items of the buckets from `first` to `last`.
    #[inline]
    pub fn span(&self, first: usize, last: usize) -> Range<usize> {
        let start = first.checked_sub(1).map_or(0, |before| self.ends[before]);
        start as usize..self.ends[last] as usize
    }
}

/// Visits the indexes below `len` as `RUNS` runs in turn. The last run takes what is left over.
#[inline(always)]
pub fn interleave<const RUNS: usize>(len: usize, run_len: usize, mut visit: impl FnMut(usize, usize)) {
    for step in 0..run_len {
        for run in 0..RUNS {
            visit(run, run * run_len + step);
        }
    }
    (RUNS * run_len..len).for_each(|index| visit(RUNS - 1, index));
}

/// Replaces each count by the sum of those before it. The length is a multiple of [`LANES`].
#[inline(always)]
pub fn counts_to_starts<S: Simd>(simd: S, counts: &mut [u32]) {
    let zero = u32x8::splat(simd, 0);
    let mut total = zero;
    for lanes in counts.as_chunks_mut::<LANES>().0 {
        let own = u32x8::load_array_ref(simd, lanes);
        let sums = own + zero.slide_within_blocks::<3>(own);
        let sums = sums + zero.slide_within_blocks::<2>(sums);
        let sums = sums + u32x4::splat(simd, 0).combine(u32x4::splat(simd, sums[3]));
        (total + sums - own).store_array(lanes);
        total += sums[LANES - 1];
    }
}
