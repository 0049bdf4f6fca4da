//! Sharing out the shape tests, and grouping the overlaps that they find for the sort.

use throng_exec::{Buckets, Crew, LANES, Scratch, Simd, at_least, vectorized};

use super::{broad::BoxPairs, sieve::sift};
use crate::{
    StepStats,
    dimension::Dimension,
    state::{Colliders, Zone, overlaps::Key},
};

/// The work is cut by the number of colliders, which is steadier than that of pairs.
const COLLIDERS_PER_JOB: usize = 2048;
const MAX_JOBS: usize = 64;

#[derive(Default)]
pub(super) struct NarrowPhase {
    /// Each thread's keys, before they are grouped.
    desks: Vec<Scratch<Key>>,
    chunks: Vec<KeyChunk>,
}

/// The overlaps that one job found, grouped by range of triggers.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct KeyChunk {
    keys: Scratch<Key>,
    ranges: Buckets,
    shape_tests: usize,
}

impl KeyChunk {
    pub fn range(&self, range: usize) -> &[Key] {
        &self.keys[self.ranges.range(range)]
    }
}

/// The overlaps of this step, not yet in order.
#[derive(Clone, Copy)]
pub(super) struct Touching<'a> {
    pub chunks: &'a [KeyChunk],
    pub range_count: usize,
    /// A range spans 2^this trigger slots.
    pub range_bits: u32,
    /// Every slot is below 2^this.
    pub slot_bits: u32,
}

impl NarrowPhase {
    pub fn test<const N: usize, D: Dimension<N>>(
        &mut self,
        crew: Crew,
        simd: Simd,
        colliders: &Colliders<N, D>,
        BoxPairs { pairs, need_filtering }: BoxPairs<'_>,
        stats: &mut StepStats,
    ) -> Touching<'_> {
        let job_count: usize =
            (colliders.zones.rows(Zone::Moving).len() / COLLIDERS_PER_JOB).clamp(1, MAX_JOBS);
        let slot_bits: u32 = colliders.pool.slot_count().next_power_of_two().ilog2();
        let range_count: usize = job_count.next_power_of_two();
        let range_bits: u32 = slot_bits - range_count.ilog2();

        let share: usize = pairs.len().div_ceil(job_count);
        let desks: &mut [Scratch<Key>] = at_least(&mut self.desks, crew.size());
        for desk in desks.iter_mut() {
            desk.room(share + LANES);
        }
        let chunks: &mut [KeyChunk] = at_least(&mut self.chunks, job_count);
        crew.each_with(desks, chunks.iter_mut().enumerate(), |desk, (job, chunk)| {
            let pairs: &[[u32; 2]] = &pairs[pairs.len().min(job * share)..pairs.len().min((job + 1) * share)];
            let keys: &mut [Key] = desk.room(share + LANES);
            let count: usize;
            (count, chunk.shape_tests) =
                vectorized!(simd, simd => sift(simd, colliders, BoxPairs { pairs, need_filtering }, keys));
            let range_of = |key: Key| (key >> (32 + range_bits)) as usize;
            chunk.ranges.group(range_count, keys[..count].iter().copied(), range_of, chunk.keys.room(count));
        });
        stats.shape_tests = chunks.iter().map(|chunk| chunk.shape_tests).sum();
        Touching { chunks, range_count, range_bits, slot_bits }
    }
}
