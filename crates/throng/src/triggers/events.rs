//! Sorting this step's overlaps and merging them with the last step's, which yields enters and exits.

use std::{mem, ops::Range};

use throng_exec::{Buckets, Workers, at_least};

use crate::{
    broad::key_sort::{self, BinnedKeys, front},
    state::{Overlaps, PairKey, SortedKeys},
};

#[derive(Default)]
pub(super) struct Differ {
    scratches: Vec<Buckets>,
    outcomes: Vec<Outcome>,
}

/// Where one range of triggers lies in the buffers, and after the merge how much of that is events.
#[derive(Clone, Default)]
struct Outcome {
    entered: Range<usize>,
    exited: Range<usize>,
}

impl Differ {
    /// Three buffers take turns: last step's keys are whittled down in place to become the exits, and
    /// the sort's second buffer becomes the enters.
    pub fn update(&mut self, workers: Workers, touching: BinnedKeys<'_>, overlaps: &mut Overlaps) {
        mem::swap(&mut overlaps.live, &mut overlaps.exited);
        let Overlaps { live, entered, exited, .. } = overlaps;
        let outcomes: &mut [Outcome] = at_least(&mut self.outcomes, touching.range_count);
        live.len = lay_out(touching, exited.as_slice(), outcomes);
        // It is the next step's `live`.
        exited.buffer.room(live.len);

        let (mut new, mut spare) = (live.buffer.room(live.len), entered.buffer.room(live.len));
        let mut old: &mut [PairKey] = exited.buffer.room(exited.len);
        let jobs = outcomes.iter_mut().enumerate().map(|(range, outcome)| {
            let (now, before): (usize, usize) = (outcome.entered.len(), outcome.exited.len());
            (range, outcome, front(&mut new, now), front(&mut spare, now), front(&mut old, before))
        });
        let scratches: &mut [Buckets] = at_least(&mut self.scratches, workers.size());
        scratches.iter_mut().for_each(key_sort::ready);
        workers.each_with(scratches, jobs, |buckets, (range, outcome, new, spare, old)| {
            touching.sort(buckets, range, new, spare);
            let [enters, exits] = merge(new, old, spare);
            outcome.entered.end = outcome.entered.start + enters;
            outcome.exited.end = outcome.exited.start + exits;
        });

        close_gaps(entered, outcomes.iter().map(|outcome| outcome.entered.clone()));
        close_gaps(exited, outcomes.iter().map(|outcome| outcome.exited.clone()));
    }
}

/// Gives each range its place among the new keys and among the `old`. Returns the number of new ones.
fn lay_out(touching: BinnedKeys<'_>, old: &[PairKey], outcomes: &mut [Outcome]) -> usize {
    let mut last = Outcome::default();
    for (range, outcome) in outcomes.iter_mut().enumerate() {
        let count: usize = touching.len(range);
        let old_end: usize = old.partition_point(|key| key >> (32 + touching.range_bits) <= range as u64);
        last =
            Outcome { entered: last.entered.end..last.entered.end + count, exited: last.exited.end..old_end };
        *outcome = last.clone();
    }
    last.entered.end
}

/// Writes the keys that are only in `new` to `entered`, and moves those that are only in `old` to its
/// front. Returns the number of each.
pub(crate) fn merge(new: &[PairKey], old: &mut [PairKey], entered: &mut [PairKey]) -> [usize; 2] {
    let (mut i, mut j, mut enters, mut exits): (usize, usize, usize, usize) = (0, 0, 0, 0);
    while i < new.len() && j < old.len() {
        let (now, before): (PairKey, PairKey) = (new[i], old[j]);
        (entered[enters], old[exits]) = (now, before);
        enters += usize::from(now < before);
        exits += usize::from(before < now);
        i += usize::from(now <= before);
        j += usize::from(before <= now);
    }
    entered[enters..][..new.len() - i].copy_from_slice(&new[i..]);
    old.copy_within(j.., exits);
    [enters + new.len() - i, exits + old.len() - j]
}

fn close_gaps(keys: &mut SortedKeys, pieces: impl Iterator<Item = Range<usize>>) {
    keys.len = 0;
    for piece in pieces {
        let len: usize = piece.len();
        keys.buffer.room(piece.end).copy_within(piece, keys.len);
        keys.len += len;
    }
}
