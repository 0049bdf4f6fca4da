//! Starting helpers on the host's own scheduler.

use std::{
    fmt,
    sync::Arc,
    thread::{self, ThreadId},
};

use super::stage_slot::StageSlot;

/// What [`Threads::from_scheduler`](crate::Threads::from_scheduler) was given.
#[derive(Clone)]
pub(crate) struct Scheduler {
    pub thread_count: usize,
    pub spawn: Arc<dyn Fn(Helper) + Send + Sync>,
}

impl Scheduler {
    /// Hands the host so many `helpers`, for the slot's current epoch.
    pub(super) fn recruit(&self, slot: &Arc<StageSlot>, helpers: usize) {
        let (epoch, leader) = (slot.epoch(), thread::current().id());
        (1..=helpers).for_each(|worker| (self.spawn)(Helper { slot: slot.clone(), epoch, worker, leader }));
    }
}

impl fmt::Debug for Scheduler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scheduler").field("thread_count", &self.thread_count).finish_non_exhaustive()
    }
}

/// A task for [your own scheduler](crate::Threads::from_scheduler), which lends a thread to one call.
pub struct Helper {
    slot: Arc<StageSlot>,
    epoch: usize,
    worker: usize,
    leader: ThreadId,
}

impl Helper {
    /// Takes a share of the call's jobs, and returns when the call ends. It returns at once if the call has
    /// ended already, or on the thread that made the call.
    pub fn run(self) {
        // The leader would wait here for itself.
        if thread::current().id() != self.leader {
            self.slot.run_helper(self.epoch, self.worker);
        }
    }
}

impl fmt::Debug for Helper {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Helper").field("worker", &self.worker).finish_non_exhaustive()
    }
}
