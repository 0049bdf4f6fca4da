//! Distributing a stage's jobs among the workers, with work stealing.

use std::{
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    time::Duration,
};

use crossbeam_utils::atomic::AtomicCell;

use super::{SHARED_TIME, SharedTime, leader};
use crate::Stopwatch;

/// The most jobs in one batch. A batch is stored on the leader's stack.
const BATCH: usize = 128;

/// Items that are each taken by the first thread to ask. A `Mutex` is not used because on some systems it
/// allocates at its first lock.
struct Claimable<T> {
    slots: [AtomicCell<Option<T>>; BATCH],
    len: usize,
}

impl<T> Claimable<T> {
    fn new() -> Self {
        Self { slots: [const { AtomicCell::new(None) }; BATCH], len: 0 }
    }

    fn fill(&mut self, items: impl Iterator<Item = T>) {
        self.len = self.slots.iter_mut().zip(items).map(|(slot, item)| *slot = Some(item).into()).count();
    }
}

/// Runs every job, with one worker for each of the `scratches`.
pub fn run_all<W: Send, J: Send>(
    scratches: &mut [W],
    mut jobs: impl Iterator<Item = J>,
    work: &(impl Fn(&mut W, J) + Sync),
) {
    while run_batch(scratches, &mut jobs, work) == BATCH {}
}

/// Runs up to [`BATCH`] jobs, and returns their number.
///
/// Each worker starts on the same share of the jobs in every stage, so it mostly reads data that is in its
/// own cache. It then steals from the far ends of the other shares. So the leader does the share of any
/// helper that never arrives.
#[inline(never)]
fn run_batch<W: Send, J: Send>(
    scratches: &mut [W],
    jobs: &mut impl Iterator<Item = J>,
    work: &(impl Fn(&mut W, J) + Sync),
) -> usize {
    let mut batch = Claimable::new();
    batch.fill(jobs);
    let count = batch.len;
    let mut free_scratches = Claimable::new();
    free_scratches.fill(scratches.iter_mut().take(count));
    let worker_count = free_scratches.len;

    let share =
        |worker: usize| &batch.slots[count * worker / worker_count..count * (worker + 1) / worker_count];
    // The time of all jobs, and that of the longest.
    let nanoseconds = [const { AtomicU64::new(0) }; 2];
    let task = |own: usize| {
        let Some(scratch) = free_scratches.slots.get(own).and_then(AtomicCell::take) else { return };
        crate::zone!("worker");
        let others =
            (own + 1..own + worker_count).flat_map(|worker| share(worker % worker_count).iter().rev());
        let (mut watch, mut sum, mut longest) = (Stopwatch::start(), 0, 0);
        for job in share(own).iter().chain(others).filter_map(AtomicCell::take) {
            work(scratch, job);
            let time = watch.lap().as_nanos() as u64;
            (sum, longest) = (sum + time, longest.max(time));
        }
        nanoseconds[0].fetch_add(sum, Relaxed);
        nanoseconds[1].fetch_max(longest, Relaxed);
    };
    if worker_count > 1 {
        let watch = Stopwatch::start();
        leader::run_stage(&task);
        let [sum, longest] = nanoseconds.map(|time| Duration::from_nanos(time.into_inner()));
        let SharedTime { wall, jobs, longest_jobs } = SHARED_TIME.get();
        SHARED_TIME.set(SharedTime {
            wall: wall + watch.elapsed(),
            jobs: jobs + sum,
            longest_jobs: longest_jobs + longest,
        });
    } else {
        task(0);
    }
    count
}
