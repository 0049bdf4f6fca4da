//! A parallel radix sort of pair keys, in which no two threads write to the same memory. First each job makes
//! the keys of its pairs and bins them by range of first slot. Then one job for each range collects that
//! range's keys from all the bins, and sorts them.

use std::mem;

use throng_exec::{Buckets, LANES, Scratch, Workers, grow_to};

use crate::{
    geometry::Geometry,
    state::{Colliders, PairKey, SolverSet},
};

const MAX_JOBS: usize = 64;

/// The most bits that one pass of the radix sort takes. Its counters must stay in the first-level cache.
const DIGIT_BITS: u32 = 11;

/// Fewer keys than this are sorted by comparison.
const FEW_KEYS: usize = 128;

#[derive(Default)]
pub(crate) struct KeyBins {
    /// For each worker, room for a job's keys before they are binned.
    scratches: Vec<Scratch<PairKey>>,
    chunks: Vec<KeyChunk>,
}

/// One worker's counters.
#[derive(Default)]
pub(crate) struct Counters(Buckets);

impl Counters {
    /// Makes room for any sort.
    pub fn reserve(&mut self) {
        self.0.reserve(1 << DIGIT_BITS);
    }
}

/// The keys that one job made, binned by range.
#[derive(Default)]
#[repr(align(128))]
struct KeyChunk {
    keys: Scratch<PairKey>,
    ranges: Buckets,
    tested: usize,
}

/// Keys that are binned by range of first slot, but not yet sorted.
#[derive(Clone, Copy)]
pub(crate) struct BinnedKeys<'a> {
    chunks: &'a [KeyChunk],
    pub range_count: usize,
    /// A range spans `1 << range_bits` first slots.
    pub range_bits: u32,
    /// Every slot is below `1 << slot_bits`.
    slot_bits: u32,
}

impl KeyBins {
    /// Bins the keys of `pairs`, and the `ready_made` ones. `make` writes the keys for a slice of the pairs,
    /// and returns how many keys it wrote and how many pairs it tested.
    ///
    /// The number of jobs follows the number of colliders, which changes less from step to step than the
    /// number of pairs.
    pub fn fill<const N: usize, D: Geometry<N>>(
        &mut self,
        workers: Workers,
        colliders: &Colliders<N, D>,
        colliders_per_job: usize,
        pairs: &[[u32; 2]],
        ready_made: &[PairKey],
        make: impl Fn(&[[u32; 2]], &mut [PairKey]) -> (usize, usize) + Sync,
    ) -> BinnedKeys<'_> {
        let job_count = (colliders.sets.rows(SolverSet::Moving).len() / colliders_per_job).clamp(1, MAX_JOBS);
        let slot_bits = colliders.pool.slot_count().next_power_of_two().ilog2();
        let range_count = job_count.next_power_of_two();
        let range_bits = slot_bits - range_count.ilog2();
        let group = |chunk: &mut KeyChunk, keys: &[PairKey]| {
            let range_of = move |key: PairKey| (key >> (32 + range_bits)) as usize;
            chunk.ranges.group_slice(range_count, keys, range_of, |_, key| key, chunk.keys.room(keys.len()));
        };

        let pairs_per_job = pairs.len().div_ceil(job_count);
        let scratches = grow_to(&mut self.scratches, workers.size());
        for scratch in scratches.iter_mut() {
            scratch.room(pairs_per_job + LANES);
        }
        let chunks = grow_to(&mut self.chunks, job_count + 1);
        workers.each_with(scratches, chunks[..job_count].iter_mut().enumerate(), |scratch, (job, chunk)| {
            let pairs =
                &pairs[pairs.len().min(job * pairs_per_job)..pairs.len().min((job + 1) * pairs_per_job)];
            let count: usize;
            (count, chunk.tested) = make(pairs, scratch.room(pairs_per_job + LANES));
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

    /// Collects the keys of one range into `sorted`, in order. A radix sort takes the same time however they
    /// are distributed.
    pub fn sort(&self, counters: &mut Counters, range: usize, sorted: &mut [PairKey], spare: &mut [PairKey]) {
        let digits = digits(0, self.slot_bits).chain(digits(32, self.range_bits));
        let passes = if sorted.len() < FEW_KEYS { 0 } else { digits.clone().count() };
        let (from, to) = if passes.is_multiple_of(2) { (sorted, spare) } else { (spare, sorted) };
        let mut rest = &mut *from;
        for keys in self.chunks.iter().map(|chunk| &chunk.keys[chunk.ranges.range(range)]) {
            take_front(&mut rest, keys.len()).copy_from_slice(keys);
        }
        if passes == 0 {
            return from.sort_unstable();
        }
        radix_passes(counters, digits, from, to);
    }
}

/// Sorts keys on one thread. `bits` are the widths of the keys' lower and upper halves.
pub(crate) fn sort_by_digits(
    counters: &mut Counters,
    bits: [u32; 2],
    keys: &mut [PairKey],
    spare: &mut [PairKey],
) {
    counters.reserve();
    let digits = digits(0, bits[0]).chain(digits(32, bits[1]));
    if keys.len() < FEW_KEYS {
        return keys.sort_unstable();
    }
    if digits.clone().count().is_multiple_of(2) {
        return radix_passes(counters, digits, keys, spare);
    }
    spare.copy_from_slice(keys);
    radix_passes(counters, digits, spare, keys);
}

/// The result is in `from` after an even number of passes, and otherwise in `to`.
fn radix_passes<'a>(
    Counters(buckets): &mut Counters,
    digits: impl Iterator<Item = (u32, u32)>,
    mut from: &'a mut [PairKey],
    mut to: &'a mut [PairKey],
) {
    for (shift, bits) in digits {
        buckets.group_slice(1 << bits, from, move |key| (key >> shift) as usize, |_, key| key, to);
        mem::swap(&mut from, &mut to);
    }
}

pub(crate) fn take_front<'a>(keys: &mut &'a mut [PairKey], count: usize) -> &'a mut [PairKey] {
    keys.split_off_mut(..count).expect("the ranges add up to the whole")
}

/// Splits a field of `bits` bits, which starts at bit `shift`, into digits. Returns the shift and width of
/// each, lowest first.
fn digits(shift: u32, bits: u32) -> impl Iterator<Item = (u32, u32)> + Clone {
    let count = bits.div_ceil(DIGIT_BITS);
    (0..count)
        .map(move |digit| (shift + bits * digit / count, bits * (digit + 1) / count - bits * digit / count))
}
