//! Turning pairs into keys and sorting those, on many threads that share no writes: each job groups its
//! keys by range of slots, then each range's job collects its keys and sorts them.

use std::mem;

use throng_exec::{Buckets, LANES, Scratch, Workers, at_least};

use crate::{
    geometry::Geometry,
    state::{Colliders, PairKey, SolverSet},
};

const MAX_JOBS: usize = 64;

/// The most bits that one pass of the radix sort takes: its counters must stay in the first-level cache.
const DIGIT_BITS: u32 = 11;

/// Fewer keys than this are sorted by comparison.
const FEW_KEYS: usize = 128;

#[derive(Default)]
pub(crate) struct KeyBins {
    /// Each thread's keys, before they are grouped.
    scratches: Vec<Scratch<PairKey>>,
    chunks: Vec<KeyChunk>,
}

/// The keys that one job made, grouped by range.
#[derive(Default)]
#[repr(align(128))]
struct KeyChunk {
    keys: Scratch<PairKey>,
    ranges: Buckets,
    tested: usize,
}

/// Keys, not yet in order.
#[derive(Clone, Copy)]
pub(crate) struct BinnedKeys<'a> {
    chunks: &'a [KeyChunk],
    pub range_count: usize,
    /// A range spans 2^this first slots.
    pub range_bits: u32,
    /// Every slot is below 2^this.
    slot_bits: u32,
}

impl KeyBins {
    /// `make` writes the keys of a share of the pairs. It returns their number, and that of the pairs that
    /// it tested. The work is cut by the number of colliders, which is steadier than that of pairs.
    pub fn fill<const N: usize, D: Geometry<N>>(
        &mut self,
        workers: Workers,
        colliders: &Colliders<N, D>,
        colliders_per_job: usize,
        pairs: &[[u32; 2]],
        ready_made: &[PairKey],
        make: impl Fn(&[[u32; 2]], &mut [PairKey]) -> (usize, usize) + Sync,
    ) -> BinnedKeys<'_> {
        let job_count: usize =
            (colliders.sets.rows(SolverSet::Moving).len() / colliders_per_job).clamp(1, MAX_JOBS);
        let slot_bits: u32 = colliders.pool.slot_count().next_power_of_two().ilog2();
        let range_count: usize = job_count.next_power_of_two();
        let range_bits: u32 = slot_bits - range_count.ilog2();
        let group = |chunk: &mut KeyChunk, keys: &[PairKey]| {
            let range_of = |key: PairKey| (key >> (32 + range_bits)) as usize;
            chunk.ranges.group(range_count, keys.iter().copied(), range_of, chunk.keys.room(keys.len()));
        };

        let share: usize = pairs.len().div_ceil(job_count);
        let scratches: &mut [Scratch<PairKey>] = at_least(&mut self.scratches, workers.size());
        for scratch in scratches.iter_mut() {
            scratch.room(share + LANES);
        }
        let chunks: &mut [KeyChunk] = at_least(&mut self.chunks, job_count + 1);
        workers.each_with(scratches, chunks[..job_count].iter_mut().enumerate(), |scratch, (job, chunk)| {
            let pairs: &[[u32; 2]] = &pairs[pairs.len().min(job * share)..pairs.len().min((job + 1) * share)];
            let count: usize;
            (count, chunk.tested) = make(pairs, scratch.room(share + LANES));
            group(chunk, &scratch[..count]);
        });
        group(&mut chunks[job_count], ready_made);
        chunks[job_count].tested = 0;
        BinnedKeys { chunks, range_count, range_bits, slot_bits }
    }
}

impl BinnedKeys<'_> {
    pub fn tested(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.tested).sum()
    }

    pub fn len(&self, range: usize) -> usize {
        self.chunks.iter().map(|chunk| chunk.ranges.range(range).len()).sum()
    }

    /// Collects one range's keys into `sorted`. A radix sort takes the same time however they are spread.
    pub fn sort(&self, buckets: &mut Buckets, range: usize, sorted: &mut [PairKey], spare: &mut [PairKey]) {
        let digits = digits(0, self.slot_bits).chain(digits(32, self.range_bits));
        let passes: usize = if sorted.len() < FEW_KEYS { 0 } else { digits.clone().count() };
        let (from, to) = if passes.is_multiple_of(2) { (sorted, spare) } else { (spare, sorted) };
        let mut rest: &mut [PairKey] = from;
        for keys in self.chunks.iter().map(|chunk| &chunk.keys[chunk.ranges.range(range)]) {
            front(&mut rest, keys.len()).copy_from_slice(keys);
        }
        if passes == 0 {
            return from.sort_unstable();
        }
        radix_passes(buckets, digits, from, to);
    }
}

/// Sorts keys whose lower and upper halves have so many `bits`.
pub(crate) fn sort_by_digits(
    buckets: &mut Buckets,
    bits: [u32; 2],
    keys: &mut [PairKey],
    spare: &mut [PairKey],
) {
    ready(buckets);
    let digits = digits(0, bits[0]).chain(digits(32, bits[1]));
    if keys.len() < FEW_KEYS {
        return keys.sort_unstable();
    }
    if digits.clone().count().is_multiple_of(2) {
        return radix_passes(buckets, digits, keys, spare);
    }
    spare.copy_from_slice(keys);
    radix_passes(buckets, digits, spare, keys);
}

/// The result is in `from` after an even number of passes, and otherwise in `to`.
fn radix_passes<'a>(
    buckets: &mut Buckets,
    digits: impl Iterator<Item = (u32, u32)>,
    mut from: &'a mut [PairKey],
    mut to: &'a mut [PairKey],
) {
    for (shift, bits) in digits {
        buckets.group(1 << bits, from.iter().copied(), |key| (key >> shift) as usize, to);
        mem::swap(&mut from, &mut to);
    }
}

/// Gives a thread's counters room for any [`BinnedKeys::sort`].
pub(crate) fn ready(buckets: &mut Buckets) {
    buckets.reserve(1 << DIGIT_BITS);
}

pub(crate) fn front<'a>(keys: &mut &'a mut [PairKey], count: usize) -> &'a mut [PairKey] {
    keys.split_off_mut(..count).expect("the ranges add up to the whole")
}

/// The shift and width of each digit of a field of `bits` bits, lowest first.
fn digits(shift: u32, bits: u32) -> impl Iterator<Item = (u32, u32)> + Clone {
    let count: u32 = bits.div_ceil(DIGIT_BITS);
    (0..count)
        .map(move |digit| (shift + bits * digit / count, bits * (digit + 1) / count - bits * digit / count))
}
