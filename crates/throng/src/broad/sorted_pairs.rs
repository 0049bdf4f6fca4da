//! The roll of a step's contacts: the pairs of solids in order of key, each with what it remembers.

use throng_exec::{Buckets, Scratch, Workers, at_least};

use super::{
    BoxPairs,
    key_sort::{self, BinnedKeys, KeyBins},
    limit::CrowdGuard,
};
use crate::{
    base::Error,
    geometry::Geometry,
    state::{ColliderProxy, Colliders, PairFilter, PairKey, Purpose, pair_key},
};

const COLLIDERS_PER_JOB: usize = 1024;

#[derive(Default)]
pub(crate) struct SortedPairs {
    bins: KeyBins,
    scratches: Vec<Buckets>,
    buffers: [Scratch<PairKey>; 2],
    crowd_guard: CrowdGuard,
}

impl SortedPairs {
    /// The keys of the pairs that may collide, in order.
    pub fn sort<const N: usize, D: Geometry<N>>(
        &mut self,
        workers: Workers,
        colliders: &Colliders<N, D>,
        found: BoxPairs<'_>,
        pair_limit: usize,
    ) -> Result<&[PairKey], Error> {
        let trusted: usize = if found.need_filtering { found.trusted_rows as usize } else { usize::MAX };
        let binned: BinnedKeys<'_> =
            self.bins.fill(workers, colliders, COLLIDERS_PER_JOB, found.pairs, &[], |pairs, keys| {
                let (proxies, mut count): (&[ColliderProxy<N>], usize) = (&colliders.proxies, 0);
                let pair_filters: &[PairFilter] = &colliders.pair_filters[..proxies.len()];
                for pair in pairs {
                    let [a, b]: [usize; 2] = pair.map(|row| row as usize);
                    let (first, second): (u32, u32) = (proxies[a].slot(), proxies[b].slot());
                    keys[count] = pair_key::new(first.min(second), first.max(second));
                    let may_pair = || pair_filters[a].may_pair_with(&pair_filters[b], Purpose::Contacts);
                    count += usize::from(a.max(b) < trusted || may_pair());
                }
                (count, count)
            });
        let len: usize = (0..binned.range_count).map(|range| binned.len(range)).sum();
        let [mut sorted, mut spare] = self.buffers.each_mut().map(|buffer| buffer.room(len));
        let jobs = (0..binned.range_count).map(|range| {
            (
                range,
                key_sort::front(&mut sorted, binned.len(range)),
                key_sort::front(&mut spare, binned.len(range)),
            )
        });
        let scratches: &mut [Buckets] = at_least(&mut self.scratches, workers.size());
        scratches.iter_mut().for_each(key_sort::ready);
        workers.each_with(scratches, jobs, |buckets, (range, sorted, spare)| {
            binned.sort(buckets, range, sorted, spare)
        });
        let keys = &self.buffers[0][..len];
        self.crowd_guard.check::<N>(keys, colliders.pool.slot_count(), pair_limit)?;
        Ok(keys)
    }
}
