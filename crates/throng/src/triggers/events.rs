//! Trigger events. This step's overlaps are sorted and merged with the last step's: what is new has entered,
//! and what is missing has exited.

use std::{mem, ops::Range};

use throng_exec::{Workers, grow_to};

use crate::{
    broad::key_sort::{self, BinnedKeys, take_front},
    state::{Overlaps, PairKey, SortedKeys},
};

#[derive(Default)]
pub(super) struct EventFinder {
    scratches: Vec<key_sort::Counters>,
    spans: Vec<RangeSpan>,
}

/// Where the keys of one range of triggers lie in the new and the old buffer. After the merge, where its
/// events lie.
#[derive(Clone, Default)]
struct RangeSpan {
    entered: Range<usize>,
    exited: Range<usize>,
}

impl EventFinder {
    /// Replaces the live overlaps by those that are `touching`, and finds the events.
    ///
    /// Three buffers take turns. The last step's keys are compacted in place to become the exits, and the
    /// sort's spare buffer becomes the enters.
    pub fn update(&mut self, workers: Workers, touching: BinnedKeys<'_>, overlaps: &mut Overlaps) {
        mem::swap(&mut overlaps.live, &mut overlaps.exited);
        let Overlaps { live, entered, exited, .. } = overlaps;
        let spans = grow_to(&mut self.spans, touching.range_count);
        live.len = lay_out(touching, exited.as_slice(), spans);
        // This buffer will be the next step's `live`, so it needs the same room.
        exited.buffer.room(live.len);

        let mut new = live.buffer.room(live.len);
        let mut spare = entered.buffer.room(live.len);
        let mut old = exited.buffer.room(exited.len);
        let jobs = spans.iter_mut().enumerate().map(|(range, span)| {
            let now = span.entered.len();
            let before = span.exited.len();
            (
                range,
                span,
                take_front(&mut new, now),
                take_front(&mut spare, now),
                take_front(&mut old, before),
            )
        });
        let scratches = grow_to(&mut self.scratches, workers.size());
        scratches.iter_mut().for_each(key_sort::Counters::reserve);
        workers.each_with(scratches, jobs, |counters, (range, span, new, spare, old)| {
            touching.sort(counters, range, new, spare);
            let [enters, exits] = merge(new, old, spare);
            span.entered.end = span.entered.start + enters;
            span.exited.end = span.exited.start + exits;
        });

        close_gaps(entered, spans.iter().map(|span| span.entered.clone()));
        close_gaps(exited, spans.iter().map(|span| span.exited.clone()));
    }
}

/// Gives each range its place among the new keys and among the `old`. Returns the number of new keys.
fn lay_out(touching: BinnedKeys<'_>, old: &[PairKey], spans: &mut [RangeSpan]) -> usize {
    let mut last = RangeSpan::default();
    for (range, span) in spans.iter_mut().enumerate() {
        let count = touching.len(range);
        let old_end = old.partition_point(|key| key >> (32 + touching.range_bits) <= range as u64);
        last = RangeSpan {
            entered: last.entered.end..last.entered.end + count,
            exited: last.exited.end..old_end,
        };
        *span = last.clone();
    }
    last.entered.end
}

/// Merges two sorted lists without a branch. Writes the keys that are only in `new` to `entered`, and moves
/// those that are only in `old` to its front. Returns the number of each.
pub(crate) fn merge(new: &[PairKey], old: &mut [PairKey], entered: &mut [PairKey]) -> [usize; 2] {
    let mut i = 0;
    let mut j = 0;
    let mut enters = 0;
    let mut exits = 0;
    while i < new.len() && j < old.len() {
        let now = new[i];
        let before = old[j];
        entered[enters] = now;
        old[exits] = before;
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
        let len = piece.len();
        keys.buffer.room(piece.end).copy_within(piece, keys.len);
        keys.len += len;
    }
}
