//! Counting sort, which most stages use to group their items.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*, u32x4, u32x8};

use crate::{LANES, Scratch};

/// The range of each bucket in an array that a counting sort has grouped.
///
/// A parallel sort takes two stages, in which no two jobs write the same memory. First each job groups its
/// own chunk into coarse buckets. Then a job for each bucket collects that bucket's items from every chunk.
#[derive(Clone, Debug, Default)]
pub struct Buckets {
    ends: Scratch<u32>,
}

impl Buckets {
    /// Writes `items` to `grouped` in order of bucket. The sort is stable. `bucket_count` must be a power of
    /// two, and `bucket_of` is taken modulo it.
    #[inline(always)]
    pub fn group<T: Copy>(
        &mut self,
        bucket_count: usize,
        items: impl Iterator<Item = T> + Clone,
        bucket_of: impl Fn(T) -> usize,
        grouped: &mut [T],
    ) {
        assert!(bucket_count.is_power_of_two());
        if bucket_count == 1 {
            let len = items.enumerate().map(|(position, item)| grouped[position] = item).count();
            return self.all_in(0, len);
        }
        let cursors = self.ends.room(bucket_count);
        let mask = cursors.len() - 1;
        cursors.fill(0);
        items.clone().for_each(|item| cursors[bucket_of(item) & mask] += 1);
        let mut total = 0;
        for cursor in cursors.iter_mut() {
            total += std::mem::replace(cursor, total);
        }
        items.for_each(|item| {
            let cursor = &mut cursors[bucket_of(item) & mask];
            let position = *cursor as usize;
            *cursor += 1;
            grouped[position] = item;
        });
    }

    /// A form of [`Buckets::group`] for few buckets. It sorts `item(i)` for each `i` below `grouped.len()`.
    ///
    /// With few buckets, consecutive items often increment the same counter, and each increment waits for the
    /// last. So the items are cut into runs that are processed in turn, each with its own counters.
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

    /// Records that all `len` items are in one `bucket`, which is the last. That needs no sort.
    pub fn all_in(&mut self, bucket: usize, len: usize) {
        self.ends.room(bucket + 1).fill(0);
        self.ends[bucket] = len as u32;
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

/// Cuts `0..len` into `RUNS` runs of `run_len` indexes, and calls `visit(run, index)` with one index of each
/// run in turn. The last run also takes the remainder.
#[inline(always)]
pub fn interleave<const RUNS: usize>(len: usize, run_len: usize, mut visit: impl FnMut(usize, usize)) {
    for step in 0..run_len {
        for run in 0..RUNS {
            visit(run, run * run_len + step);
        }
    }
    (RUNS * run_len..len).for_each(|index| visit(RUNS - 1, index));
}

/// Computes an exclusive prefix sum: each count becomes the sum of the counts before it. The length must be a
/// multiple of [`LANES`].
#[inline(always)]
pub fn counts_to_starts<S: Simd>(simd: S, counts: &mut [u32]) {
    let zero = u32x8::splat(simd, 0);
    let mut total = zero;
    for lanes in counts.as_chunks_mut::<LANES>().0 {
        let values = u32x8::load_array_ref(simd, lanes);
        let sums = values + zero.slide_within_blocks::<3>(values);
        let sums = sums + zero.slide_within_blocks::<2>(sums);
        let sums = sums + u32x4::splat(simd, 0).combine(u32x4::splat(simd, sums[3]));
        (total + sums - values).store_array(lanes);
        total += sums[LANES - 1];
    }
}
