//! Bringing a rayon pool's threads to a board, without blocking and without allocating.
//!
//! Rayon offers one or the other: `install` blocks until the pool has a free thread, and `spawn` allocates. So a
//! leader has a thread for each pool, asleep but for a moment in each call, that blocks in its place.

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

use super::board::Board;
use crate::{Threads, threads::Pool};

/// The recruiting thread only waits.
const STACK_BYTES: usize = 256 << 10;

struct Request {
    shift: usize,
    helpers: usize,
}

struct Inbox {
    board: Arc<Board>,
    /// `None` for the pool that the leader runs in, or else the global one.
    pool: Option<Weak<ThreadPool>>,
    /// Only the latest counts, so nothing piles up while a pool is busy.
    request: AtomicCell<Option<Request>>,
    /// Whether a job that will read the request is queued in the leader's own pool.
    is_spawned: AtomicBool,
    is_closed: AtomicBool,
}

pub struct Recruiter {
    inbox: Arc<Inbox>,
    /// Started when first needed. It is `None` if the system refused, and the leader then works alone.
    thread: OnceCell<Option<Thread>>,
}

impl Recruiter {
    pub fn new(board: Arc<Board>, threads: &Threads) -> Self {
        let pool = given_pool(threads).map(Arc::downgrade);
        let inbox =
            Inbox { board, pool, request: None.into(), is_spawned: false.into(), is_closed: false.into() };
        Self { inbox: Arc::new(inbox), thread: OnceCell::new() }
    }

    pub fn serves(&self, threads: &Threads) -> bool {
        self.inbox.pool.as_ref().map(Weak::as_ptr) == given_pool(threads).map(Arc::as_ptr)
    }

    /// Whether its pool still exists.
    pub fn has_pool(&self) -> bool {
        self.inbox.pool.as_ref().is_none_or(|pool| pool.strong_count() > 0)
    }

    /// Asks for helpers for the board's present shift.
    pub fn recruit(&self, helpers: usize) {
        self.inbox.request.store(Some(Request { shift: self.inbox.board.shift(), helpers }));
        if self.inbox.pool.is_none() && rayon_core::current_thread_index().is_some() {
            self.spawn_in_own_pool();
        } else if let Some(thread) = self.thread.get_or_init(|| self.start_thread()) {
            thread.unpark();
        }
    }

    /// No other thread can name the pool that the leader runs in, so this case costs an allocation.
    fn spawn_in_own_pool(&self) {
        if !self.inbox.is_spawned.swap(true, SeqCst) {
            let inbox = self.inbox.clone();
            rayon_core::spawn(move || {
                inbox.is_spawned.store(false, SeqCst);
                inbox.serve();
            });
        }
    }

    fn start_thread(&self) -> Option<Thread> {
        let inbox = self.inbox.clone();
        let builder = thread::Builder::new().name("throng-recruit".into()).stack_size(STACK_BYTES);
        let started = builder.spawn(move || {
            while !inbox.is_closed.load(SeqCst) {
                if !inbox.serve() {
                    thread::park();
                }
            }
        });
        started.ok().map(|handle| handle.thread().clone())
    }
}

impl Drop for Recruiter {
    fn drop(&mut self) {
        self.inbox.is_closed.store(true, SeqCst);
        self.thread.get().into_iter().flatten().for_each(Thread::unpark);
    }
}

impl Inbox {
    /// If there is a request, blocks until its helpers have come and gone.
    fn serve(&self) -> bool {
        let request = self.request.take().filter(|request| request.shift == self.board.shift());
        let Some(Request { shift, helpers }) = request else { return false };
        let help = || fan_out(&self.board, shift, 1..helpers + 1);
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

/// Offers each of the `members` to a thread of the current pool.
fn fan_out(board: &Board, shift: usize, members: Range<usize>) {
    if members.len() == 1 || board.shift() != shift {
        return board.help(shift, members.start);
    }
    let middle = members.start + members.len() / 2;
    rayon_core::join(
        || fan_out(board, shift, members.start..middle),
        || fan_out(board, shift, middle..members.end),
    );
}
