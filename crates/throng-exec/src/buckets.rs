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

    /// A faster form of [`Buckets::group`], which sorts `item_of(index, source)` for each of the `sources`.
    #[inline(always)]
    pub fn group_slice<S: Copy, T>(
        &mut self,
        bucket_count: usize,
        sources: &[S],
        bucket_of: impl Fn(S) -> usize,
        item_of: impl Fn(usize, S) -> T,
        grouped: &mut [T],
    ) {
        assert!(bucket_count.is_power_of_two());
        if bucket_count == 1 {
            for (index, (item, &source)) in grouped[..sources.len()].iter_mut().zip(sources).enumerate() {
                *item = item_of(index, source);
            }
            return self.all_in(0, sources.len());
        }
        let cursors = self.ends.room(bucket_count);
        let bucket_of = move |source: S| bucket_of(source) & (bucket_count - 1);
        cursors.fill(0);
        sources.iter().for_each(|&source| cursors[bucket_of(source)] += 1);
        let mut total = 0;
        for cursor in cursors.iter_mut() {
            total += std::mem::replace(cursor, total);
        }
        distribute(sources, cursors, bucket_of, item_of, grouped);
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

/// The last pass of a counting sort. For each of the `sources` in turn, it writes `item_of(index, source)` at
/// the cursor of its bucket, and moves that on.
///
/// A load that sometimes follows a store to the same place, as that of a cursor does, is made to wait until
/// all earlier stores have their addresses. Here those come from cursors too, so each item would wait for the
/// last. Moving four cursors before writing any item makes the pass twice as fast.
// Inlined in a larger loop, it would spill its registers.
#[inline(never)]
pub fn distribute<S: Copy, T>(
    sources: &[S],
    cursors: &mut [u32],
    bucket_of: impl Fn(S) -> usize,
    item_of: impl Fn(usize, S) -> T,
    sorted: &mut [T],
) {
    const GROUP: usize = 4;
    let mut claim = |source: S| {
        let cursor = &mut cursors[bucket_of(source)];
        std::mem::replace(cursor, *cursor + 1) as usize
    };
    let (groups, rest) = sources.as_chunks::<GROUP>();
    for (number, group) in groups.iter().enumerate() {
        let mut positions = [0; GROUP];
        for member in 0..GROUP {
            positions[member] = claim(group[member]);
        }
        for member in 0..GROUP {
            sorted[positions[member]] = item_of(GROUP * number + member, group[member]);
        }
    }
    for (index, &source) in (GROUP * groups.len()..).zip(rest) {
        sorted[claim(source)] = item_of(index, source);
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
