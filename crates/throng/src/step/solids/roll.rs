//! The roll of a step's contacts: the pairs of solids in order of key, each with what it remembers.

use throng_exec::{Buckets, Scratch, Workers, at_least};

use crate::{
    dimension::Dimension,
    lanes::Floats,
    state::{
        Colliders, Contact, Membership, Probe, Purpose, Reach,
        overlaps::{self, Key},
    },
    step::{
        broad::BoxPairs,
        keys::{self, Binned, Bins},
    },
};

const COLLIDERS_PER_JOB: usize = 1024;

#[derive(Default)]
pub(crate) struct Roll {
    bins: Bins,
    scratches: Vec<Buckets>,
    buffers: [Scratch<Key>; 2],
}

impl Roll {
    /// The keys of the pairs that may collide, in order.
    pub fn call<const N: usize, D: Dimension<N>>(
        &mut self,
        workers: Workers,
        colliders: &Colliders<N, D>,
        found: BoxPairs<'_>,
    ) -> &[Key] {
        let trusted: usize = if found.need_filtering { found.trusted_rows as usize } else { usize::MAX };
        let binned: Binned<'_> =
            self.bins.fill(workers, colliders, COLLIDERS_PER_JOB, found.pairs, &[], |pairs, keys| {
                let (probes, mut count): (&[Probe<N>], usize) = (&colliders.probes, 0);
                let memberships: &[Membership] = &colliders.memberships[..probes.len()];
                for pair in pairs {
                    let [a, b]: [usize; 2] = pair.map(|row| row as usize);
                    let (first, second): (u32, u32) = (probes[a].slot(), probes[b].slot());
                    keys[count] = overlaps::key(first.min(second), first.max(second));
                    let may_pair = || memberships[a].may_pair_with(&memberships[b], Purpose::Contacts);
                    count += usize::from(a.max(b) < trusted || may_pair());
                }
                (count, count)
            });
        let len: usize = (0..binned.range_count).map(|range| binned.len(range)).sum();
        let [mut sorted, mut spare] = self.buffers.each_mut().map(|buffer| buffer.room(len));
        let jobs = (0..binned.range_count).map(|range| {
            (range, keys::front(&mut sorted, binned.len(range)), keys::front(&mut spare, binned.len(range)))
        });
        let scratches: &mut [Buckets] = at_least(&mut self.scratches, workers.size());
        scratches.iter_mut().for_each(keys::ready);
        workers.each_with(scratches, jobs, |buckets, (range, sorted, spare)| {
            binned.sort(buckets, range, sorted, spare)
        });
        &self.buffers[0][..len]
    }
}

/// Starts a contact for each key, with what the one of that key among `before` has learnt. `scale` fits
/// its impulses to this step's length.
#[inline]
pub(crate) fn carry_over<const N: usize, D: Dimension<N>>(
    keys: &[Key],
    before: &[Contact<N, D>],
    scale: f32,
    contacts: &mut [Contact<N, D>],
) {
    let mut next: usize = keys.first().map_or(0, |&first| before.partition_point(|old| old.key < first));
    let blank: Contact<N, D> = Contact::default();
    for (contact, &key) in contacts.iter_mut().zip(keys) {
        while before.get(next).is_some_and(|old| old.key < key) {
            next += 1;
        }
        let is_known: bool = before.get(next).is_some_and(|old| old.key == key);
        let old: &Contact<N, D> = if is_known { &before[next] } else { &blank };
        next += usize::from(is_known);
        let scale: f32 = if old.reach == Reach::Touching { scale } else { 0.0 };
        let (impulses, load): (D::Impulses, u8) =
            (old.impulses.scaled(scale), old.load * u8::from(old.touches()));
        *contact = Contact { key, impulses, reach: Reach::Apart, past: old.reach, load, ..blank };
    }
}
