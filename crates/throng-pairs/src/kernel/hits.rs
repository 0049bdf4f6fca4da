//! From lanes that hit to the caller's pairs, within the pair limit.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fearless_simd::{Simd, prelude::*, u32x8};
use throng_exec::{LANES, count_lanes, store_kept};

use super::tag::{CONTINUED, INDEX, SECOND_SET};
use crate::{Pair, error::OverLimit};

/// How many records are collected before they are turned into pairs.
const BATCH: usize = 512;

/// A thread's records. Each says that the entry of some tag hit some of a run of others.
pub(crate) struct Hits {
    tags: [u32; BATCH + LANES],
    /// The position of the first of the others.
    starts: [u32; BATCH + LANES],
    /// A bit for each of the others.
    bits: [u32; BATCH + LANES],
    pairs: [Pair; BATCH + LANES],
}

impl Default for Hits {
    fn default() -> Self {
        Self { tags: [0; _], starts: [0; _], bits: [0; _], pairs: [[0; 2]; _] }
    }
}

/// What is left of the pair limit, for all threads.
pub(crate) struct Budget {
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
        let proven = self.pairs.load(Relaxed).max(self.repeats.load(Relaxed) / self.most_repeats_of_a_pair);
        if proven > self.limit { Err(OverLimit) } else { Ok(()) }
    }
}

/// Where the hits of a job end up.
pub(crate) struct Output<'a> {
    pub hits: &'a mut Hits,
    pub pairs: &'a mut Vec<Pair>,
    pub budget: &'a Budget,
}

/// Records hits on one column of entries, without a branch on whether there are any.
pub(crate) struct Recorder<'a, 'b> {
    output: &'a mut Output<'b>,
    others: &'a [u32],
    len: usize,
}

impl<'a, 'b> Recorder<'a, 'b> {
    /// `others` are the tags of the entries that get hit.
    #[inline(always)]
    pub fn new(output: &'a mut Output<'b>, others: &'a [u32]) -> Self {
        Self { output, others, len: 0 }
    }

    #[inline(always)]
    pub fn record<S: Simd>(&mut self, simd: S, tag: u32, start: usize, bits: u32) -> Result<(), OverLimit> {
        let hits = &mut *self.output.hits;
        let at = self.len % BATCH;
        (hits.tags[at], hits.starts[at], hits.bits[at]) = (tag, start as u32, bits);
        self.advance(simd, usize::from(bits != 0))
    }

    #[inline(always)]
    pub fn record_lanes<S: Simd>(
        &mut self,
        tags: u32x8<S>,
        starts: u32x8<S>,
        bits: u32x8<S>,
    ) -> Result<(), OverLimit> {
        let hits = &mut *self.output.hits;
        let at = self.len % BATCH;
        let any = !bits.simd_eq(0);
        store_kept(tags, any, &mut hits.tags[at..]);
        store_kept(starts, any, &mut hits.starts[at..]);
        store_kept(bits, any, &mut hits.bits[at..]);
        self.advance(tags.simd, count_lanes(any))
    }

    #[inline(always)]
    fn advance<S: Simd>(&mut self, simd: S, records: usize) -> Result<(), OverLimit> {
        self.len += records;
        if self.len >= BATCH { self.flush(simd) } else { Ok(()) }
    }

    #[inline(always)]
    pub fn flush<S: Simd>(&mut self, simd: S) -> Result<(), OverLimit> {
        flush(simd, self.output, self.others, std::mem::take(&mut self.len))
    }
}

/// Each round takes one hit from every record, so no branch depends on how many a record holds.
#[inline(never)]
fn flush<S: Simd>(simd: S, output: &mut Output<'_>, others: &[u32], mut len: usize) -> Result<(), OverLimit> {
    simd.vectorize(
        #[inline(always)]
        || {
            let Hits { tags, starts, bits, pairs } = &mut *output.hits;
            let mut seen = 0;
            let before = output.pairs.len();
            while len > 0 {
                let mut found = 0;
                let mut left = 0;
                for record in 0..len.min(BATCH + LANES) {
                    let tag = tags[record];
                    let start = starts[record];
                    let hit = bits[record];
                    let other = others[(start + hit.trailing_zeros()) as usize];
                    let a = tag & (SECOND_SET | INDEX);
                    let b = other & (SECOND_SET | INDEX);
                    pairs[found] = [a.min(b), a.max(b) & INDEX];
                    found += usize::from(tag & other & CONTINUED == 0);
                    (tags[left], starts[left], bits[left]) = (tag, start, hit & (hit - 1));
                    left += usize::from(hit & (hit - 1) != 0);
                }
                output.pairs.extend_from_slice(&pairs[..found]);
                seen += std::mem::replace(&mut len, left);
            }
            let found = output.pairs.len() - before;
            output.budget.spend(found, seen - found)
        },
    )
}
