//! Where a leader posts each stage of a call, and its helpers watch for them.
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

/// How often a waiting thread looks before it starts to yield its core: for some tens of microseconds.
const SPINS: u32 = 1000;

/// How often a helper then yields before it sleeps: for about as long as a step's serial stages take.
const YIELDS: u32 = 1000;

/// One member's part in a stage, given its number. The leader is member 0.
pub type Part<'a> = &'a (dyn Fn(usize) + Sync);

struct Stage<'a> {
    part: Part<'a>,
    /// What a helper panicked with.
    panic: AtomicCell<Option<Box<dyn Any + Send>>>,
}

#[derive(Default)]
pub struct Board {
    /// The stage on offer, or null.
    stage: AtomicPtr<Stage<'static>>,
    /// Changes with each stage, and when helpers are dismissed.
    notices: AtomicUsize,
    /// Changes when helpers are dismissed. Each was recruited for one shift.
    shift: AtomicUsize,
    /// How many helpers may be holding `stage`.
    visitors: CachePadded<AtomicUsize>,
    sleepers: AtomicUsize,
    lock: Mutex<()>,
    bell: Condvar,
}

impl Board {
    /// The shift to recruit helpers for.
    pub fn shift(&self) -> usize {
        self.shift.load(SeqCst)
    }

    /// Sends all helpers back to their pool, and those that are yet to arrive too.
    pub fn dismiss(&self) {
        self.shift.fetch_add(1, SeqCst);
        self.notify();
    }

    /// Runs member 0's part, and offers the others to helpers. It returns when those that they took are done.
    pub fn lead(&self, part: Part<'_>) {
        let stage = Stage { part, panic: AtomicCell::new(None) };
        let posted = ptr::from_ref(&stage).cast_mut().cast();
        if self.stage.compare_exchange(ptr::null_mut(), posted, SeqCst, SeqCst).is_err() {
            // This is a stage within a job, and the helpers are busy with the outer one.
            return part(0);
        }
        {
            let _withdraw = Withdraw(self);
            self.notify();
            part(0);
        }
        if let Some(panic) = stage.panic.into_inner() {
            panic::resume_unwind(panic);
        }
    }

    /// Takes the part of `member` in each stage until the shift ends.
    pub fn help(&self, shift: usize, member: usize) {
        loop {
            let seen = self.notices.load(SeqCst);
            if self.shift() != shift {
                return;
            }
            self.visit(member);
            self.wait_for_notice(seen);
        }
    }

    fn visit(&self, member: usize) {
        // The leader must not have to wait for a helper that has nothing to do.
        if self.stage.load(SeqCst).is_null() {
            return;
        }
        self.visitors.fetch_add(1, SeqCst);
        // SAFETY: a stage lives until `Withdraw` has nulled the pointer and then seen no visitors. In the one
        // order of these sequentially consistent operations, this visit was counted before it read the pointer.
        if let Some(stage) = unsafe { self.stage.load(SeqCst).as_ref() }
            && let Err(panic) = panic::catch_unwind(AssertUnwindSafe(|| ieee(|| (stage.part)(member))))
        {
            stage.panic.store(Some(panic));
        }
        self.visitors.fetch_sub(1, SeqCst);
    }

    fn notify(&self) {
        self.notices.fetch_add(1, SeqCst);
        if self.sleepers.load(SeqCst) > 0 {
            // A sleeper holds the lock from its last look at `notices` until it waits.
            drop(self.lock.lock());
            self.bell.notify_all();
        }
    }

    fn wait_for_notice(&self, seen: usize) {
        let is_stale = || self.notices.load(SeqCst) == seen;
        (0..SPINS + YIELDS).take_while(|_| is_stale()).for_each(pause);
        if is_stale() {
            self.sleepers.fetch_add(1, SeqCst);
            let guard = self.lock.lock().unwrap_or_else(PoisonError::into_inner);
            drop(self.bell.wait_while(guard, |()| is_stale()));
            self.sleepers.fetch_sub(1, SeqCst);
        }
    }
}

/// Takes a stage off the board and waits for its visitors to leave, also if the leader's own part panics.
struct Withdraw<'a>(&'a Board);

impl Drop for Withdraw<'_> {
    fn drop(&mut self) {
        self.0.stage.store(ptr::null_mut(), SeqCst);
        let mut round = 0;
        while self.0.visitors.load(SeqCst) > 0 {
            pause(round);
            round = SPINS.min(round + 1);
        }
    }
}

fn pause(round: u32) {
    if round < SPINS { hint::spin_loop() } else { thread::yield_now() }
}
