//! The sorted list of the pairs of solids, from which a step's contacts are made.

use std::array;

use throng_exec::{LANES, Scratch, grow_to, vectorized};

use super::{
    BoxPairs,
    key_sort::{self, Counters, KeyBins},
    limit::CrowdGuard,
    rods::Rods,
};
use crate::{
    base::{Error, StepContext},
    geometry::Geometry,
    state::{ColliderProxy, Colliders, Joints, PairKey, Purpose, State, pair_key},
};

const COLLIDERS_PER_JOB: usize = 512;

#[derive(Default)]
pub(crate) struct SortedPairs {
    bins: KeyBins,
    scratches: Vec<Counters>,
    buffers: [Scratch<PairKey>; 2],
    crowd_guard: CrowdGuard,
}

impl SortedPairs {
    /// Filters the `found` pairs, and returns their keys in order. Fails if the solids are too crowded for
    /// the pair limit.
    pub fn sort<const N: usize, D: Geometry<N>>(
        &mut self,
        StepContext { workers, simd, .. }: StepContext,
        State { colliders, joints, .. }: &State<N, D>,
        rods: &Rods,
        found: BoxPairs<'_>,
        pair_limit: usize,
    ) -> Result<&[PairKey], Error> {
        let trusted = if found.need_filtering { found.trusted_rows as usize } else { usize::MAX };
        let binned =
            self.bins.fill(workers, colliders, COLLIDERS_PER_JOB, found.pairs, &[], |pairs, keys| {
                let proxies: &[ColliderProxy<N>] = &colliders.proxies;
                let mut count = 0;
                let pair_filters = &colliders.pair_filters[..proxies.len()];
                let mut add = |pair: &[u32; 2]| {
                    let [a, b] = pair.map(|row| row as usize);
                    let first = proxies[a].slot();
                    let second = proxies[b].slot();
                    keys[count] = pair_key::new(first.min(second), first.max(second));
                    let may_pair = || pair_filters[a].may_pair_with(&pair_filters[b], Purpose::Contacts);
                    count += usize::from(a.max(b) < trusted || may_pair());
                };
                if rods.is_empty() {
                    pairs.iter().for_each(add);
                } else {
                    vectorized!(simd, simd => for pairs in pairs.chunks(LANES) {
                        let padded = || array::from_fn(|lane| pairs[lane.min(pairs.len() - 1)]);
                        let block = pairs.try_into().unwrap_or_else(|_| padded());
                        let mut lanes = rods.may_touch::<_, N>(simd, &block) & ((1 << pairs.len()) - 1);
                        while lanes != 0 {
                            add(&pairs[lanes.trailing_zeros() as usize]);
                            lanes &= lanes - 1;
                        }
                    });
                }
                if !joints.setups.is_empty() {
                    count = drop_joined(&mut keys[..count], colliders, joints);
                }
                (count, count)
            });
        let len: usize = (0..binned.range_count).map(|range| binned.len(range)).sum();
        let [mut sorted, mut spare] = self.buffers.each_mut().map(|buffer| buffer.room(len));
        let jobs = (0..binned.range_count).map(|range| {
            (
                range,
                key_sort::take_front(&mut sorted, binned.len(range)),
                key_sort::take_front(&mut spare, binned.len(range)),
            )
        });
        let scratches = grow_to(&mut self.scratches, workers.size());
        scratches.iter_mut().for_each(Counters::reserve);
        workers.each_with(scratches, jobs, |counters, (range, sorted, spare)| {
            binned.sort(counters, range, sorted, spare)
        });
        let keys = &self.buffers[0][..len];
        self.crowd_guard.check::<N>(keys, colliders.pool.slot_count(), pair_limit)?;
        Ok(keys)
    }
}

/// Moves the `keys` whose bodies no joint keeps from colliding to the front, and returns how many they are.
#[inline(never)]
fn drop_joined<const N: usize, D: Geometry<N>>(
    keys: &mut [PairKey],
    colliders: &Colliders<N, D>,
    joints: &Joints<N, D>,
) -> usize {
    let mut count = 0;
    for index in 0..keys.len() {
        let [a, b] = pair_key::slots(keys[index]).map(|slot| colliders.pool[slot].body);
        keys[count] = keys[index];
        count += usize::from(joints.allow_contact(a, b));
    }
    count
}
