//! The slot through which a leader hands each stage to its helpers.
#![expect(
    unsafe_code,
    reason = "helpers borrow a stage from the leader's stack, so that it never has to wait for them to start"
)]

use std::{
    any::Any,
    hint,
    panic::{self, AssertUnwindSafe},
    ptr,
    sync::{
        Condvar, Mutex, PoisonError,
        atomic::{AtomicPtr, AtomicUsize, Ordering::SeqCst},
    },
    thread,
};

use crossbeam_utils::{CachePadded, atomic::AtomicCell};

use crate::ieee;

/// How many times a waiting thread spins before it starts to yield its core. This takes some tens of
/// microseconds.
const SPINS: u32 = 1000;

/// How many times a helper then yields before it sleeps. This takes about as long as a step's serial stages.
const YIELDS: u32 = 1000;

/// The function that each worker runs in a stage. Its argument is the worker's number, which is 0 for the
/// leader.
pub type Task<'a> = &'a (dyn Fn(usize) + Sync);

struct Stage<'a> {
    task: Task<'a>,
    /// The payload of a helper's panic, which the leader resumes.
    panic: AtomicCell<Option<Box<dyn Any + Send>>>,
}

/// The state that a leader shares with its helpers.
#[derive(Default)]
pub struct StageSlot {
    /// The stage that is running, or null between stages.
    stage: AtomicPtr<Stage<'static>>,
    /// Incremented for each stage and each release of the helpers. Idle helpers wait for it to change.
    notifications: AtomicUsize,
    /// Incremented when the helpers are released. A helper is recruited for one epoch, and leaves when that
    /// ends.
    epoch: AtomicUsize,
    /// How many helpers may hold a reference to `stage`.
    active_helpers: CachePadded<AtomicUsize>,
    /// How many helpers are blocked on `condvar`, or about to be.
    sleepers: AtomicUsize,
    lock: Mutex<()>,
    condvar: Condvar,
}

impl StageSlot {
    /// The epoch to recruit helpers for.
    pub fn epoch(&self) -> usize {
        self.epoch.load(SeqCst)
    }

    /// Ends the epoch. Every helper returns to its pool, and any that has yet to start will return at once.
    pub fn release_helpers(&self) {
        self.epoch.fetch_add(1, SeqCst);
        self.notify();
    }

    /// Runs `task` as worker 0, and lets each helper that is present run it too. Returns when every helper
    /// that began the task has finished it.
    pub fn run_stage(&self, task: Task<'_>) {
        let stage = Stage { task, panic: AtomicCell::new(None) };
        let posted = ptr::from_ref(&stage).cast_mut().cast();
        if self.stage.compare_exchange(ptr::null_mut(), posted, SeqCst, SeqCst).is_err() {
            // This stage is nested in a job of another stage, which the helpers are busy with.
            return task(0);
        }
        {
            let _guard = StageGuard(self);
            self.notify();
            task(0);
        }
        if let Some(panic) = stage.panic.into_inner() {
            panic::resume_unwind(panic);
        }
    }

    /// Runs each stage as worker number `worker`, until the epoch ends.
    pub fn run_helper(&self, epoch: usize, worker: usize) {
        loop {
            let seen = self.notifications.load(SeqCst);
            if self.epoch() != epoch {
                return;
            }
            self.join_stage(worker);
            self.wait_for_notification(seen);
        }
    }

    fn join_stage(&self, worker: usize) {
        // An idle helper must not be counted as active, or the leader would wait for it.
        if self.stage.load(SeqCst).is_null() {
            return;
        }
        self.active_helpers.fetch_add(1, SeqCst);
        // SAFETY: a stage lives until `StageGuard` has set the pointer to null and then seen no active
        // helpers. All these operations are sequentially consistent, and this helper was counted before it
        // read the pointer. So either it reads null, or the guard sees it and waits.
        if let Some(stage) = unsafe { self.stage.load(SeqCst).as_ref() }
            && let Err(panic) = panic::catch_unwind(AssertUnwindSafe(|| ieee(|| (stage.task)(worker))))
        {
            stage.panic.store(Some(panic));
        }
        self.active_helpers.fetch_sub(1, SeqCst);
    }

    fn notify(&self) {
        self.notifications.fetch_add(1, SeqCst);
        if self.sleepers.load(SeqCst) > 0 {
            // A sleeper holds the lock from its last check of `notifications` until it waits, so taking the
            // lock here prevents a lost wake-up.
            drop(self.lock.lock());
            self.condvar.notify_all();
        }
    }

    fn wait_for_notification(&self, seen: usize) {
        let is_unchanged = || self.notifications.load(SeqCst) == seen;
        (0..SPINS + YIELDS).take_while(|_| is_unchanged()).for_each(back_off);
        if is_unchanged() {
            self.sleepers.fetch_add(1, SeqCst);
            let guard = self.lock.lock().unwrap_or_else(PoisonError::into_inner);
            drop(self.condvar.wait_while(guard, |()| is_unchanged()));
            self.sleepers.fetch_sub(1, SeqCst);
        }
    }
}

/// When dropped, empties the slot and waits for the active helpers to finish. It is a guard so that this also
/// happens if the leader's task panics.
struct StageGuard<'a>(&'a StageSlot);

impl Drop for StageGuard<'_> {
    fn drop(&mut self) {
        self.0.stage.store(ptr::null_mut(), SeqCst);
        let mut round = 0;
        while self.0.active_helpers.load(SeqCst) > 0 {
            back_off(round);
            round = SPINS.min(round + 1);
        }
    }
}

fn back_off(round: u32) {
    if round < SPINS { hint::spin_loop() } else { thread::yield_now() }
}
