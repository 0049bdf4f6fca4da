//! What a thread keeps in order to lead calls: its board, and a recruiter for each pool that it has used.

use std::{cell::RefCell, marker::PhantomData, sync::Arc};

use super::{
    board::{Board, Part},
    recruiter::Recruiter,
};
use crate::Threads;

#[derive(Default)]
struct Leader {
    board: Arc<Board>,
    /// One for each pool, as a recruiter is stuck for as long as its pool is busy.
    recruiters: RefCell<Vec<Recruiter>>,
    /// What the open call has asked for.
    demand: RefCell<Option<Demand>>,
}

#[derive(Clone)]
struct Demand {
    threads: Threads,
    helpers: usize,
}

thread_local! {
    /// While a thread is ending this may be gone, and the thread then works alone.
    static LEADER: Leader = Leader::default();
}

impl Leader {
    /// Dismisses the present helpers and asks for others, without waiting for them. Returns the last demand.
    fn replace_demand(&self, demand: Option<Demand>) -> Option<Demand> {
        self.board.dismiss();
        if let Some(Demand { threads, helpers }) = &demand {
            let mut recruiters = self.recruiters.borrow_mut();
            recruiters.retain(Recruiter::has_pool);
            let place =
                recruiters.iter().position(|recruiter| recruiter.serves(threads)).unwrap_or_else(|| {
                    recruiters.push(Recruiter::new(self.board.clone(), threads));
                    recruiters.len() - 1
                });
            recruiters[place].recruit(*helpers);
        }
        self.demand.replace(demand)
    }

    fn helpers(&self) -> usize {
        self.demand.borrow().as_ref().map_or(0, |demand| demand.helpers)
    }
}

/// While one lives, this thread's stages are offered to the helpers that it names. Then the outer call's return.
pub struct Call {
    outer: Option<Demand>,
    on_this_thread: PhantomData<*const ()>,
}

impl Call {
    /// `None` if an outer call has as many helpers already.
    pub fn with_helpers(threads: &Threads, helpers: usize) -> Option<Self> {
        Self::open_if(|present| helpers > present, || Some(Demand { threads: threads.clone(), helpers }))
    }

    /// `None` if there is no helper to dismiss.
    pub fn without_helpers() -> Option<Self> {
        Self::open_if(|present| present > 0, || None)
    }

    fn open_if(is_needed: impl Fn(usize) -> bool, demand: impl Fn() -> Option<Demand>) -> Option<Self> {
        let outer =
            LEADER.try_with(|leader| is_needed(leader.helpers()).then(|| leader.replace_demand(demand())));
        Some(Self { outer: outer.ok()??, on_this_thread: PhantomData })
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        LEADER.with(|leader| leader.replace_demand(self.outer.take()));
    }
}

/// Runs a stage with whichever helpers have come.
pub fn lead(part: Part<'_>) {
    LEADER.try_with(|leader| leader.board.lead(part)).unwrap_or_else(|_| part(0));
}
