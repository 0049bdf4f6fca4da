//! From lanes that hit to the caller's pairs, within the pair limit.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fearless_simd::{Simd, mask32x8, prelude::*, u32x8};
use throng_exec::LANES;

use super::entry::{CONTINUED, INDEX, SECOND_SET};
use crate::{Pair, error::OverLimit};

/// How many hits are collected before they are turned into pairs.
const BATCH: usize = 512;

/// How many more may be recorded between two calls of [`Sink::make_room`].
const BURST: usize = 16 * LANES;

/// A thread's hits: the tags of both entries.
pub(super) struct Hits {
    tags: [[u32; BATCH + BURST + LANES]; 2],
    pairs: [Pair; BATCH + BURST + LANES],
}

impl Default for Hits {
    fn default() -> Self {
        Self { tags: [[0; _]; 2], pairs: [[0; 2]; _] }
    }
}

/// What is left of the pair limit, for all threads.
pub(super) struct Budget {
    limit: usize,
    pairs: AtomicUsize,
    /// Hits dropped as repeats, each weighed by the least share of a pair that it proves. Without
    /// this, a heap of boxes would be swept to the end in each row that it merely continues into.
    repeats: AtomicUsize,
    most_repeats_of_a_pair: usize,
}

impl Budget {
    /// For one pass, in which a pair can be hit `most_repeats_of_a_pair` times.
    pub fn new(limit: usize, most_repeats_of_a_pair: usize) -> Self {
        Self { limit, pairs: AtomicUsize::new(0), repeats: AtomicUsize::new(0), most_repeats_of_a_pair }
    }

    fn spend(&self, pairs: usize, repeats: usize) -> Result<(), OverLimit> {
        self.pairs.fetch_add(pairs, Relaxed);
        self.repeats.fetch_add(repeats, Relaxed);
        self.check()
    }

    pub fn check(&self) -> Result<(), OverLimit> {
        let proven: usize =
            self.pairs.load(Relaxed).max(self.repeats.load(Relaxed) / self.most_repeats_of_a_pair);
        if proven > self.limit { Err(OverLimit) } else { Ok(()) }
    }
}

/// Where a sweep records its hits.
pub(super) struct Sink<'a> {
    hits: &'a mut Hits,
    len: usize,
    pairs: &'a mut Vec<Pair>,
    budget: &'a Budget,
}

impl<'a> Sink<'a> {
    #[inline(always)]
    pub fn new(hits: &'a mut Hits, pairs: &'a mut Vec<Pair>, budget: &'a Budget) -> Self {
        Self { hits, len: 0, pairs, budget }
    }

    /// Records the lanes that `hit`, without a branch.
    #[inline(always)]
    pub fn record<S: Simd>(&mut self, hit: mask32x8<S>, a: u32x8<S>, b: u32x8<S>) {
        let lanes = self.len..self.len + LANES;
        a.compress(hit).store_slice(&mut self.hits.tags[0][lanes.clone()]);
        b.compress(hit).store_slice(&mut self.hits.tags[1][lanes]);
        self.len += hit.to_bitmask().count_ones() as usize;
    }

    /// Makes room for 16 more calls of [`Sink::record`].
    #[inline(always)]
    pub fn make_room<S: Simd>(&mut self, simd: S) -> Result<(), OverLimit> {
        if self.len > BATCH { self.flush(simd) } else { Ok(()) }
    }

    #[inline(always)]
    pub fn flush<S: Simd>(&mut self, simd: S) -> Result<(), OverLimit> {
        let len: usize = std::mem::take(&mut self.len);
        flush(simd, self.hits, len, self.pairs, self.budget)
    }
}

/// Drops repeats, puts each pair in order and strips the marks.
#[inline(never)]
fn flush<S: Simd>(
    simd: S,
    hits: &mut Hits,
    len: usize,
    pairs: &mut Vec<Pair>,
    budget: &Budget,
) -> Result<(), OverLimit> {
    simd.vectorize(
        #[inline(always)]
        || {
            let Hits { tags: [first, second], pairs: kept } = hits;
            first[len..len + LANES].fill(CONTINUED);
            second[len..len + LANES].fill(CONTINUED);
            let mut count: usize = 0;
            for at in (0..len).step_by(LANES) {
                let a: u32x8<S> = u32x8::from_slice(simd, &first[at..at + LANES]);
                let b: u32x8<S> = u32x8::from_slice(simd, &second[at..at + LANES]);
                let new: mask32x8<S> = (a & b & CONTINUED).simd_eq(0);
                let (a, b) = (a.compress(new) & (SECOND_SET | INDEX), b.compress(new) & (SECOND_SET | INDEX));
                let (front, back) = (a.min(b) & INDEX).interleave(a.max(b) & INDEX);
                let room: &mut [u32] = kept[count..count + LANES].as_flattened_mut();
                front.store_slice(&mut room[..LANES]);
                back.store_slice(&mut room[LANES..]);
                count += new.to_bitmask().count_ones() as usize;
            }
            pairs.extend_from_slice(&kept[..count]);
            budget.spend(count, len - count)
        },
    )
}
