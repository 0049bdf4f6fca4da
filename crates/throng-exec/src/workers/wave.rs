//! Dealing a stage's jobs to the workers.

use crossbeam_utils::atomic::AtomicCell;

use super::{SHARED_TIME, leader};
use crate::Stopwatch;

/// The most jobs that are on offer at once. They wait on the stack.
const WAVE: usize = 128;

/// Items that the first thread to ask may take. A `Mutex` would allocate at its first lock on some systems.
struct Offers<T> {
    slots: [AtomicCell<Option<T>>; WAVE],
    len: usize,
}

impl<T> Offers<T> {
    fn new() -> Self {
        Self { slots: [const { AtomicCell::new(None) }; WAVE], len: 0 }
    }

    fn fill(&mut self, items: impl Iterator<Item = T>) {
        self.len = self.slots.iter_mut().zip(items).map(|(slot, item)| *slot = Some(item).into()).count();
    }
}

/// Runs every job, with a member for each of the `scratches`.
pub fn run_all<D: Send, J: Send>(
    scratches: &mut [D],
    mut jobs: impl Iterator<Item = J>,
    work: &(impl Fn(&mut D, J) + Sync),
) {
    while run_wave(scratches, &mut jobs, work) == WAVE {}
}

/// Runs up to [`WAVE`] jobs, and returns their number.
///
/// Each member starts on the same share in every stage, so it mostly reads what is in its own cache. Then it
/// helps the others, from the far end of theirs, so the leader covers for a member that never comes.
#[inline(never)]
fn run_wave<D: Send, J: Send>(
    scratches: &mut [D],
    jobs: &mut impl Iterator<Item = J>,
    work: &(impl Fn(&mut D, J) + Sync),
) -> usize {
    let mut waiting = Offers::new();
    waiting.fill(jobs);
    let count = waiting.len;
    let mut seats = Offers::new();
    seats.fill(scratches.iter_mut().take(count));
    let members = seats.len;

    let share = |member: usize| &waiting.slots[count * member / members..count * (member + 1) / members];
    let take_part = |own: usize| {
        let Some(scratch) = seats.slots.get(own).and_then(AtomicCell::take) else { return };
        crate::zone!("worker");
        share(own).iter().filter_map(AtomicCell::take).for_each(|job| work(scratch, job));
        for other in (own + 1..own + members).map(|member| share(member % members)) {
            other.iter().rev().filter_map(AtomicCell::take).for_each(|job| work(scratch, job));
        }
    };
    if members > 1 {
        let watch = Stopwatch::start();
        leader::lead(&take_part);
        SHARED_TIME.set(SHARED_TIME.get() + watch.elapsed());
    } else {
        take_part(0);
    }
    count
}
