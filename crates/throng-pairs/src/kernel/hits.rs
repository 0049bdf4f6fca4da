//! Turning the hit masks of SIMD overlap tests into the caller's pairs, within the pair limit.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fearless_simd::{Simd, f32x8, prelude::*, u32x8};
use throng_exec::{LANES, compress_store, count_lanes, lane_numbers};

use super::tag::{CONTINUED, INDEX, SECOND_SET};
use crate::{Pair, error::OverLimit};

/// How many records are collected before they are turned into pairs.
const BATCH: usize = 512;

/// A worker's buffer of hit records. A record says which of a run of up to 32 consecutive entries overlap one
/// entry.
pub(crate) struct Hits {
    /// The tag of the entry that was tested.
    tags: [u32; BATCH + LANES],
    /// The position of the first entry of the run.
    starts: [u32; BATCH + LANES],
    /// A bit for each entry of the run, which is set for a hit.
    bits: [u32; BATCH + LANES],
    /// The first and the second index of each pair of a round.
    pairs: [[u32; BATCH + LANES]; 2],
}

impl Default for Hits {
    fn default() -> Self {
        Self { tags: [0; _], starts: [0; _], bits: [0; _], pairs: [[0; _]; 2] }
    }
}

/// The pair limit and the count against it, shared by all workers.
pub(crate) struct Budget {
    limit: usize,
    pairs: AtomicUsize,
    /// The hits that were dropped as duplicates. Every `max_duplicates_per_pair` of them prove at least one
    /// pair, so they count against the limit too. Otherwise a heap of boxes would be swept to its end in each
    /// row that it only continues into, where every hit is a duplicate.
    duplicates: AtomicUsize,
    max_duplicates_per_pair: usize,
}

impl Budget {
    /// A budget for one pass, in which a pair can be hit up to `max_duplicates_per_pair` times.
    pub fn new(limit: usize, max_duplicates_per_pair: usize) -> Self {
        Self { limit, pairs: AtomicUsize::new(0), duplicates: AtomicUsize::new(0), max_duplicates_per_pair }
    }

    fn spend(&self, pairs: usize, duplicates: usize) -> Result<(), OverLimit> {
        self.pairs.fetch_add(pairs, Relaxed);
        self.duplicates.fetch_add(duplicates, Relaxed);
        self.check()
    }

    pub fn check(&self) -> Result<(), OverLimit> {
        let proven =
            self.pairs.load(Relaxed).max(self.duplicates.load(Relaxed) / self.max_duplicates_per_pair);
        if proven > self.limit { Err(OverLimit) } else { Ok(()) }
    }
}

/// The buffers that a job writes its hits and pairs to, and the budget that it charges.
pub(crate) struct Output<'a> {
    pub hits: &'a mut Hits,
    pub pairs: &'a mut Vec<Pair>,
    pub budget: &'a Budget,
}

/// Records hits against one array of entries, without branching on whether a test hit anything. Call
/// [`Recorder::flush`] at the end.
pub(crate) struct Recorder<'a, 'b> {
    output: &'a mut Output<'b>,
    others: &'a [u32],
    len: usize,
}

impl<'a, 'b> Recorder<'a, 'b> {
    /// `others` holds the tags of the entries that the runs refer to.
    #[inline(always)]
    pub fn new(output: &'a mut Output<'b>, others: &'a [u32]) -> Self {
        Self { output, others, len: 0 }
    }

    /// Records that the entry `tag` overlaps the entry at `start + i`, for each bit `i` that is set in
    /// `bits`.
    #[inline(always)]
    pub fn record<S: Simd>(&mut self, simd: S, tag: u32, start: usize, bits: u32) -> Result<(), OverLimit> {
        let hits = &mut *self.output.hits;
        let at = self.len % BATCH;
        (hits.tags[at], hits.starts[at], hits.bits[at]) = (tag, start as u32, bits);
        self.advance(simd, usize::from(bits != 0))
    }

    /// As [`Recorder::record`], for a record in each lane.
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
        compress_store(tags, any, &mut hits.tags[at..]);
        compress_store(starts, any, &mut hits.starts[at..]);
        compress_store(bits, any, &mut hits.bits[at..]);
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

/// Converts the first `len` records to pairs, and drops the duplicates. Each round takes one hit from every
/// record that has any left, so no branch depends on how many hits a record holds.
#[inline(never)]
fn flush<S: Simd>(simd: S, output: &mut Output<'_>, others: &[u32], mut len: usize) -> Result<(), OverLimit> {
    simd.vectorize(
        #[inline(always)]
        || {
            let Hits { tags, starts, bits, pairs: [lows, highs] } = &mut *output.hits;
            let mut seen = 0;
            let before = output.pairs.len();
            while len > 0 {
                let (mut found, mut left) = (0, 0);
                for at in (0..len.min(BATCH + LANES)).step_by(LANES) {
                    let tag = u32x8::from_slice(simd, &tags[at..at + LANES]);
                    let start = u32x8::from_slice(simd, &starts[at..at + LANES]);
                    let hits = u32x8::from_slice(simd, &bits[at..at + LANES]);
                    let is_record = lane_numbers(simd).cast_signed().simd_lt((len - at) as i32);
                    let later_hits = hits & (hits - 1);
                    let positions = start + place_of_bit(hits ^ later_hits);
                    let mut other = is_record.select(positions, u32x8::splat(simd, 0)).to_array();
                    for other in &mut other {
                        *other = others[*other as usize];
                    }
                    let other = u32x8::simd_from(simd, other);

                    let (a, b) = (tag & (SECOND_SET | INDEX), other & (SECOND_SET | INDEX));
                    let is_pair = is_record & (tag & other & CONTINUED).simd_eq(0);
                    compress_store(a.simd_lt(b).select(a, b), is_pair, &mut lows[found..]);
                    compress_store(a.simd_lt(b).select(b, a) & INDEX, is_pair, &mut highs[found..]);
                    found += count_lanes(is_pair);

                    let is_left = is_record & !later_hits.simd_eq(0);
                    compress_store(tag, is_left, &mut tags[left..]);
                    compress_store(start, is_left, &mut starts[left..]);
                    compress_store(later_hits, is_left, &mut bits[left..]);
                    left += count_lanes(is_left);
                }
                output
                    .pairs
                    .extend(lows[..found].iter().zip(&highs[..found]).map(|(&low, &high)| [low, high]));
                seen += std::mem::replace(&mut len, left);
            }
            let found = output.pairs.len() - before;
            output.budget.spend(found, seen - found)
        },
    )
}

/// The place of the one bit that is set in each lane. It is the exponent of that number as a float.
#[inline(always)]
fn place_of_bit<S: Simd>(bit: u32x8<S>) -> u32x8<S> {
    let float: f32x8<S> = bit.cast_signed().to_float();
    (float.abs().to_bits() >> 23) - 127
}
