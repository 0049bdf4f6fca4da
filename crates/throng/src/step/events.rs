//! Sorting this step's overlaps and merging them with the last step's, which yields enters and exits.

use std::{mem, ops::Range};

use throng_exec::{Buckets, Crew, at_least};

use super::narrow::Touching;
use crate::state::{
    Overlaps,
    overlaps::{Key, Keys},
};

/// The most bits that one pass of the radix sort takes: its counters must stay in the first-level cache.
const DIGIT_BITS: u32 = 11;

/// Fewer keys than this are sorted by comparison.
const FEW_KEYS: usize = 128;

#[derive(Default)]
pub(super) struct Differ {
    desks: Vec<Buckets>,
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
    pub fn update(&mut self, crew: Crew, touching: Touching<'_>, overlaps: &mut Overlaps) {
        mem::swap(&mut overlaps.live, &mut overlaps.exited);
        let Overlaps { live, entered, exited, .. } = overlaps;
        let outcomes: &mut [Outcome] = at_least(&mut self.outcomes, touching.range_count);
        live.len = lay_out(touching, exited.as_slice(), outcomes);
        // It is the next step's `live`.
        exited.buffer.room(live.len);

        let (mut new, mut spare) = (live.buffer.room(live.len), entered.buffer.room(live.len));
        let mut old: &mut [Key] = exited.buffer.room(exited.len);
        let jobs = outcomes.iter_mut().enumerate().map(|(range, outcome)| {
            let (now, before): (usize, usize) = (outcome.entered.len(), outcome.exited.len());
            (range, outcome, front(&mut new, now), front(&mut spare, now), front(&mut old, before))
        });
        let desks: &mut [Buckets] = at_least(&mut self.desks, crew.size());
        desks.iter_mut().for_each(|desk| desk.reserve(1 << DIGIT_BITS));
        crew.each_with(desks, jobs, |buckets, (range, outcome, new, spare, old)| {
            sort(buckets, touching, range, new, spare);
            let [enters, exits] = merge(new, old, spare);
            outcome.entered.end = outcome.entered.start + enters;
            outcome.exited.end = outcome.exited.start + exits;
        });

        close_gaps(entered, outcomes.iter().map(|outcome| outcome.entered.clone()));
        close_gaps(exited, outcomes.iter().map(|outcome| outcome.exited.clone()));
    }
}

/// Gives each range its place among the new keys and among the `old`. Returns the number of new ones.
fn lay_out(touching: Touching<'_>, old: &[Key], outcomes: &mut [Outcome]) -> usize {
    let mut last = Outcome::default();
    for (range, outcome) in outcomes.iter_mut().enumerate() {
        let count: usize = touching.chunks.iter().map(|chunk| chunk.range(range).len()).sum();
        let old_end: usize = old.partition_point(|key| key >> (32 + touching.range_bits) <= range as u64);
        last =
            Outcome { entered: last.entered.end..last.entered.end + count, exited: last.exited.end..old_end };
        *outcome = last.clone();
    }
    last.entered.end
}

fn front<'a>(keys: &mut &'a mut [Key], count: usize) -> &'a mut [Key] {
    keys.split_off_mut(..count).expect("the ranges add up to the whole")
}

/// Collects one range's keys into `sorted`. A radix sort takes the same time however they are spread.
fn sort(buckets: &mut Buckets, touching: Touching<'_>, range: usize, sorted: &mut [Key], spare: &mut [Key]) {
    let digits = digits(0, touching.slot_bits).chain(digits(32, touching.range_bits));
    let passes: usize = if sorted.len() < FEW_KEYS { 0 } else { digits.clone().count() };
    let (mut from, mut to) = if passes.is_multiple_of(2) { (sorted, spare) } else { (spare, sorted) };
    let mut rest: &mut [Key] = from;
    for keys in touching.chunks.iter().map(|chunk| chunk.range(range)) {
        front(&mut rest, keys.len()).copy_from_slice(keys);
    }
    if passes == 0 {
        return from.sort_unstable();
    }
    for (shift, bits) in digits {
        buckets.group(1 << bits, from.iter().copied(), |key| (key >> shift) as usize, to);
        mem::swap(&mut from, &mut to);
    }
}

/// The shift and width of each digit of a field of `bits` bits, lowest first.
fn digits(shift: u32, bits: u32) -> impl Iterator<Item = (u32, u32)> + Clone {
    let count: u32 = bits.div_ceil(DIGIT_BITS);
    (0..count)
        .map(move |digit| (shift + bits * digit / count, bits * (digit + 1) / count - bits * digit / count))
}

/// Writes the keys that are only in `new` to `entered`, and moves those that are only in `old` to its
/// front. Returns the number of each.
fn merge(new: &[Key], old: &mut [Key], entered: &mut [Key]) -> [usize; 2] {
    let (mut i, mut j, mut enters, mut exits): (usize, usize, usize, usize) = (0, 0, 0, 0);
    while i < new.len() && j < old.len() {
        let (now, before): (Key, Key) = (new[i], old[j]);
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

fn close_gaps(keys: &mut Keys, pieces: impl Iterator<Item = Range<usize>>) {
    keys.len = 0;
    for piece in pieces {
        let len: usize = piece.len();
        keys.buffer.room(piece.end).copy_within(piece, keys.len);
        keys.len += len;
    }
}
