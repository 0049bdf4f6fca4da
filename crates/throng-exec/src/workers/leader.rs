//! The thread-local state of a leader: its stage slot, and a recruiter for each pool that it has used.

use std::{cell::RefCell, marker::PhantomData, sync::Arc};

#[cfg(feature = "parallel")]
use super::recruiter::Recruiter;
use super::stage_slot::{StageSlot, Task};
use crate::{Threads, threads::Pool};

#[derive(Default)]
struct Leader {
    slot: Arc<StageSlot>,
    /// Each pool has its own recruiter, because a recruiter blocks for as long as its pool is busy.
    #[cfg(feature = "parallel")]
    recruiters: RefCell<Vec<Recruiter>>,
    /// The helpers that the innermost call has asked for.
    demand: RefCell<Option<Demand>>,
}

#[derive(Clone)]
struct Demand {
    threads: Threads,
    helpers: usize,
}

thread_local! {
    /// This may already be destroyed while the thread is exiting. The thread then works alone.
    static LEADER: Leader = Leader::default();
}

impl Leader {
    /// Releases the current helpers and recruits those of `demand`, without waiting for them to arrive.
    /// Returns the previous demand.
    fn replace_demand(&self, demand: Option<Demand>) -> Option<Demand> {
        self.slot.release_helpers();
        if let Some(Demand { threads, helpers }) = &demand {
            match &threads.0 {
                Pool::None => {}
                Pool::Host(scheduler) => scheduler.recruit(&self.slot, *helpers),
                #[cfg(feature = "parallel")]
                Pool::Ambient | Pool::Given(_) => self.recruit_from_rayon(threads, *helpers),
            }
        }
        self.demand.replace(demand)
    }

    #[cfg(feature = "parallel")]
    fn recruit_from_rayon(&self, threads: &Threads, helpers: usize) {
        let mut recruiters = self.recruiters.borrow_mut();
        recruiters.retain(Recruiter::has_pool);
        let index = recruiters.iter().position(|recruiter| recruiter.is_for(threads)).unwrap_or_else(|| {
            recruiters.push(Recruiter::new(self.slot.clone(), threads));
            recruiters.len() - 1
        });
        recruiters[index].recruit(helpers);
    }

    fn helpers(&self) -> usize {
        self.demand.borrow().as_ref().map_or(0, |demand| demand.helpers)
    }
}

/// Sets this thread's helpers for the duration of a call. Dropping it restores the helpers of the enclosing
/// call.
pub struct CallGuard {
    outer: Option<Demand>,
    /// Makes the guard `!Send`, as it belongs to thread-local state.
    not_send: PhantomData<*const ()>,
}

impl CallGuard {
    /// Recruits `helpers` helpers. Returns `None` if an enclosing call already has at least as many.
    pub fn with_helpers(threads: &Threads, helpers: usize) -> Option<Self> {
        Self::open_if(|current| helpers > current, || Some(Demand { threads: threads.clone(), helpers }))
    }

    /// Releases the helpers. Returns `None` if there are none.
    pub fn without_helpers() -> Option<Self> {
        Self::open_if(|current| current > 0, || None)
    }

    fn open_if(is_needed: impl Fn(usize) -> bool, demand: impl Fn() -> Option<Demand>) -> Option<Self> {
        let outer =
            LEADER.try_with(|leader| is_needed(leader.helpers()).then(|| leader.replace_demand(demand())));
        Some(Self { outer: outer.ok()??, not_send: PhantomData })
    }
}

impl Drop for CallGuard {
    fn drop(&mut self) {
        LEADER.with(|leader| leader.replace_demand(self.outer.take()));
    }
}

/// How many helpers this thread has asked for.
pub fn helpers() -> usize {
    LEADER.try_with(Leader::helpers).unwrap_or(0)
}

/// Runs a stage on this thread and on whichever helpers have arrived.
pub fn run_stage(task: Task<'_>) {
    LEADER.try_with(|leader| leader.slot.run_stage(task)).unwrap_or_else(|_| task(0));
}
