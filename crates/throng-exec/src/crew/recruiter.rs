//! Bringing a rayon pool's threads to a board, without blocking and without allocating.
//!
//! Rayon offers one or the other: `install` blocks until the pool has a free thread, and `spawn` allocates. So a
//! leader has a thread of its own, asleep but for a moment in each call, that blocks in its place.

use std::{
    cell::OnceCell,
    ops::Range,
    sync::{
        Arc,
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
    /// `None` for the global pool.
    pool: Option<Arc<ThreadPool>>,
    shift: usize,
    helpers: usize,
}

struct Inbox {
    board: Arc<Board>,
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
    pub fn new(board: Arc<Board>) -> Self {
        let inbox = Inbox { board, request: None.into(), is_spawned: false.into(), is_closed: false.into() };
        Self { inbox: Arc::new(inbox), thread: OnceCell::new() }
    }

    /// Asks for helpers for the board's present shift.
    pub fn recruit(&self, threads: &Threads, helpers: usize) {
        let pool = if let Pool::Given(pool) = &threads.0 { Some(pool.clone()) } else { None };
        let is_own_pool = pool.is_none() && rayon_core::current_thread_index().is_some();
        self.inbox.request.store(Some(Request { pool, shift: self.inbox.board.shift(), helpers }));
        if is_own_pool {
            self.spawn_in_own_pool();
        } else if let Some(thread) = self.thread.get_or_init(|| self.start_thread()) {
            thread.unpark();
        }
    }

    /// Drops a request that has not been read.
    pub fn cancel(&self) {
        self.inbox.request.store(None);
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
        let Some(Request { pool, shift, helpers }) = self.request.take() else { return false };
        let help = || fan_out(&self.board, shift, 1..helpers + 1);
        match pool {
            Some(pool) => pool.install(help),
            None => rayon_core::scope(|_| help()),
        }
        true
    }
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
