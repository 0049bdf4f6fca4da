//! Starting helpers on a rayon pool, without blocking the leader and without allocating.
//!
//! Rayon cannot do both: `install` blocks until the pool has a free thread, and `spawn` allocates. So a
//! leader has a recruiter thread for each pool, which makes the blocking call in its place. That thread
//! sleeps except for a moment in each call.

use std::{
    cell::OnceCell,
    ops::Range,
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    thread::{self, Thread},
};

use crossbeam_utils::atomic::AtomicCell;
use rayon_core::ThreadPool;

use super::stage_slot::StageSlot;
use crate::{Threads, threads::Pool};

/// The recruiter thread only waits, so a small stack is enough.
const STACK_BYTES: usize = 256 << 10;

struct Request {
    epoch: usize,
    helpers: usize,
}

/// The state that a [`Recruiter`] shares with its thread.
struct Shared {
    slot: Arc<StageSlot>,
    /// `None` stands for the pool that the leader runs in, or else the global pool.
    pool: Option<Weak<ThreadPool>>,
    /// A new request replaces the last, so requests do not pile up while the pool is busy.
    request: AtomicCell<Option<Request>>,
    /// Whether a job that will read the request is queued in the leader's own pool.
    is_spawned: AtomicBool,
    is_closed: AtomicBool,
}

pub struct Recruiter {
    shared: Arc<Shared>,
    /// The recruiter thread, which is started when first needed. It is `None` if the system refused to start
    /// it, and the leader then works alone.
    thread: OnceCell<Option<Thread>>,
}

impl Recruiter {
    pub fn new(slot: Arc<StageSlot>, threads: &Threads) -> Self {
        let pool = given_pool(threads).map(Arc::downgrade);
        let shared =
            Shared { slot, pool, request: None.into(), is_spawned: false.into(), is_closed: false.into() };
        Self { shared: Arc::new(shared), thread: OnceCell::new() }
    }

    pub fn is_for(&self, threads: &Threads) -> bool {
        self.shared.pool.as_ref().map(Weak::as_ptr) == given_pool(threads).map(Arc::as_ptr)
    }

    /// Whether the recruiter's pool still exists.
    pub fn has_pool(&self) -> bool {
        self.shared.pool.as_ref().is_none_or(|pool| pool.strong_count() > 0)
    }

    /// Requests helpers for the current epoch, and returns without waiting for them.
    pub fn recruit(&self, helpers: usize) {
        self.shared.request.store(Some(Request { epoch: self.shared.slot.epoch(), helpers }));
        if self.shared.pool.is_none() && rayon_core::current_thread_index().is_some() {
            self.spawn_in_own_pool();
        } else if let Some(thread) = self.thread.get_or_init(|| self.start_thread()) {
            thread.unpark();
        }
    }

    /// The recruiter thread has no way to refer to the pool that the leader runs in, so this case spawns a
    /// job, which allocates.
    fn spawn_in_own_pool(&self) {
        if !self.shared.is_spawned.swap(true, SeqCst) {
            let shared = self.shared.clone();
            rayon_core::spawn(move || {
                shared.is_spawned.store(false, SeqCst);
                shared.serve();
            });
        }
    }

    fn start_thread(&self) -> Option<Thread> {
        let shared = self.shared.clone();
        let builder = thread::Builder::new().name("throng-recruit".into()).stack_size(STACK_BYTES);
        let started = builder.spawn(move || {
            while !shared.is_closed.load(SeqCst) {
                if !shared.serve() {
                    thread::park();
                }
            }
        });
        started.ok().map(|handle| handle.thread().clone())
    }
}

impl Drop for Recruiter {
    fn drop(&mut self) {
        self.shared.is_closed.store(true, SeqCst);
        self.thread.get().into_iter().flatten().for_each(Thread::unpark);
    }
}

impl Shared {
    /// Serves the pending request, and blocks until its helpers have been released. Returns whether there was
    /// a request for the current epoch.
    fn serve(&self) -> bool {
        let request = self.request.take().filter(|request| request.epoch == self.slot.epoch());
        let Some(Request { epoch, helpers }) = request else { return false };
        let help = || fan_out(&self.slot, epoch, 1..helpers + 1);
        match &self.pool {
            Some(pool) => pool.upgrade().iter().for_each(|pool| pool.install(help)),
            None => rayon_core::scope(|_| help()),
        }
        true
    }
}

fn given_pool(threads: &Threads) -> Option<&Arc<ThreadPool>> {
    if let Pool::Given(pool) = &threads.0 { Some(pool) } else { None }
}

/// Runs a helper for each worker number in `workers`, on the threads of the current pool.
fn fan_out(slot: &StageSlot, epoch: usize, workers: Range<usize>) {
    if workers.len() == 1 || slot.epoch() != epoch {
        return slot.run_helper(epoch, workers.start);
    }
    let middle = workers.start + workers.len() / 2;
    rayon_core::join(
        || fan_out(slot, epoch, workers.start..middle),
        || fan_out(slot, epoch, middle..workers.end),
    );
}
