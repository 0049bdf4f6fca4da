//! Testing the shapes of pairs whose boxes overlap.

use throng_exec::{Buckets, Crew, Scratch, at_least};

use crate::{
    StepStats,
    dimension::Dimension,
    math,
    state::{
        Colliders, Probe, Zone,
        overlaps::{self, Key},
    },
};

/// The work is cut by the number of colliders, which is steadier than that of pairs.
const COLLIDERS_PER_JOB: usize = 2048;
const MAX_JOBS: usize = 64;

/// How many pairs are sifted before those that need more than a ball test get it.
const BATCH: usize = 256;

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
        colliders: &Colliders<N, D>,
        pairs: &[[u32; 2]],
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
            desk.room(share);
        }
        let chunks: &mut [KeyChunk] = at_least(&mut self.chunks, job_count);
        crew.each_with(desks, chunks.iter_mut().enumerate(), |desk, (job, chunk)| {
            let pairs: &[[u32; 2]] = &pairs[pairs.len().min(job * share)..pairs.len().min((job + 1) * share)];
            let keys: &mut [Key] = desk.room(share);
            let count: usize;
            (count, chunk.shape_tests) = sift(colliders, pairs, keys);
            let range_of = |key: Key| (key >> (32 + range_bits)) as usize;
            chunk.ranges.group(range_count, keys[..count].iter().copied(), range_of, chunk.keys.room(count));
        });
        stats.shape_tests = chunks.iter().map(|chunk| chunk.shape_tests).sum();
        Touching { chunks, range_count, range_bits, slot_bits }
    }
}

/// Writes the keys of the pairs that overlap. Returns their number, and that of the pairs tested.
fn sift<const N: usize, D: Dimension<N>>(
    colliders: &Colliders<N, D>,
    pairs: &[[u32; 2]],
    keys: &mut [Key],
) -> (usize, usize) {
    let probes: &[Probe<N>] = &colliders.probes;
    let (mut count, mut tested): (usize, usize) = (0, 0);
    let mut others: [[u32; 2]; BATCH] = [[0; 2]; BATCH];
    for batch in pairs.chunks(BATCH) {
        let mut other_count: usize = 0;
        for &pair in batch {
            let (a, b): (&Probe<N>, &Probe<N>) = (&probes[pair[0] as usize], &probes[pair[1] as usize]);
            let (wanted, balls): (bool, bool) = (a.may_pair_with(b), a.is_ball() & b.is_ball());
            let (apart, reach): ([f32; N], f32) = (math::sub(a.center, b.center), a.radius + b.radius);
            keys[count] = key(a, b);
            count += usize::from(wanted & balls & (math::dot(apart, apart) <= reach * reach));
            // Rounding can make a test depend on the order of its shapes, so let slots decide that.
            others[other_count % BATCH] = if a.slot < b.slot { pair } else { [pair[1], pair[0]] };
            other_count += usize::from(wanted & !balls);
            tested += usize::from(wanted);
        }
        let kept: usize = D::keep_overlapping(colliders, &mut others[..other_count]);
        for &[a, b] in &others[..kept] {
            keys[count] = key(&probes[a as usize], &probes[b as usize]);
            count += 1;
        }
    }
    (count, tested)
}

/// The trigger comes first, and of two triggers the lower slot.
#[inline(always)]
fn key<const N: usize>(a: &Probe<N>, b: &Probe<N>) -> Key {
    let rank = |probe: &Probe<N>| -> u32 { u32::from(!probe.filter().trigger) << 31 | probe.slot };
    std::hint::select_unpredictable(
        rank(a) < rank(b),
        overlaps::key(a.slot, b.slot),
        overlaps::key(b.slot, a.slot),
    )
}
