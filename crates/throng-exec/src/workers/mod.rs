//! Sharing one stage's jobs among threads without allocating.
//!
//! The calling thread is the *leader*: it runs all the serial code, and takes jobs like any other worker. The
//! threads of a rayon pool, or of the host's scheduler, join it as *helpers* when they are free. The leader
//! waits only for jobs that a helper has begun, and never runs the pool's other work. So a call finishes
//! however busy the pool is, and whatever locks the caller holds.

#[cfg(feature = "threads")]
mod jobs;
#[cfg(feature = "threads")]
mod leader;
#[cfg(feature = "parallel")]
mod recruiter;
#[cfg(feature = "threads")]
mod scheduler;
#[cfg(feature = "threads")]
mod stage_slot;

use std::{
    cell::Cell,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    time::Duration,
};

#[cfg(feature = "threads")]
pub use self::scheduler::Helper;
#[cfg(feature = "threads")]
pub(crate) use self::scheduler::Scheduler;
use crate::Threads;

thread_local! {
    static SHARED_TIME: Cell<SharedTime> =
        const { Cell::new(SharedTime { wall: Duration::ZERO, jobs: Duration::ZERO, longest_jobs: Duration::ZERO }) };
}

/// Sums over the stages that a thread has led, and that had more than one worker.
#[derive(Clone, Copy, Debug)]
pub struct SharedTime {
    /// How long each stage took.
    pub wall: Duration,
    /// How long its jobs took, on all threads together.
    pub jobs: Duration,
    /// How long each stage's longest job took. No number of threads could make the stage quicker than that.
    pub longest_jobs: Duration,
}

/// The threads that may work on a call: the caller, and helpers.
#[derive(Clone, Copy, Debug)]
pub struct Workers {
    size: usize,
}

impl Workers {
    /// The calling thread alone.
    pub const SINGLE: Self = Self { size: 1 };

    /// Runs `work` on the calling thread, with one worker for every `grain` of the `items`, up to the number
    /// of threads. If that makes one worker, no thread is woken, as waking takes tens of microseconds. A
    /// nested call shares the helpers of the enclosing call, and as those are awake, it takes one for every
    /// quarter of a `grain`.
    pub fn enter<R>(threads: &Threads, items: usize, grain: usize, work: impl FnOnce(Workers) -> R) -> R {
        let wanted = items / grain;
        #[cfg(feature = "threads")]
        let wanted = wanted.max((items / grain.div_ceil(4)).min(1 + leader::helpers()));
        let workers = Self { size: if wanted > 1 { wanted.min(threads.count()) } else { 1 } };
        #[cfg(feature = "threads")]
        let _call = (workers.size > 1).then(|| leader::CallGuard::with_helpers(threads, workers.size - 1));
        work(workers)
    }

    /// Runs the user's code, and returns this thread's helpers to their pool meanwhile. Otherwise there could
    /// be a deadlock: the user's code may wait for the pool, whose threads are waiting for the call to end.
    pub fn without_helpers<R>(work: impl FnOnce() -> R) -> R {
        #[cfg(feature = "threads")]
        let _call = leader::CallGuard::without_helpers();
        work()
    }

    /// The number of workers, the caller included.
    pub fn size(self) -> usize {
        self.size
    }

    /// As many of these workers as `items` can keep busy at `grain` items each, and at least one.
    pub fn for_items(self, items: usize, grain: usize) -> Self {
        Self { size: (items / grain).clamp(1, self.size) }
    }

    /// Runs every job, in any order.
    pub fn each<J: Send>(self, jobs: impl Iterator<Item = J>, work: impl Fn(J) + Sync) {
        // A vector of `()` owns no memory.
        self.each_with(&mut vec![(); self.size], jobs, |(), job| work(job));
    }

    /// As [`Workers::each`], but each worker has exclusive use of one of the `scratches`.
    pub fn each_with<W: Send, J: Send>(
        self,
        scratches: &mut [W],
        jobs: impl Iterator<Item = J>,
        work: impl Fn(&mut W, J) + Sync,
    ) {
        #[cfg(feature = "threads")]
        if self.size > 1 {
            return jobs::run_all(&mut scratches[..self.size], jobs, &work);
        }
        jobs.for_each(|job| work(&mut scratches[0], job));
    }

    /// Sums `count` over pieces of the `items`, which must be light work. Even that is worth sharing, since
    /// each worker mostly has its own pieces in its cache.
    pub fn sum<T: Sync>(self, items: &[T], count: impl Fn(&[T]) -> usize + Sync) -> usize {
        const MIN_PIECE: usize = 1024;
        if self.size == 1 {
            return count(items);
        }
        let total = AtomicUsize::new(0);
        let pieces = items.chunks(items.len().div_ceil(8 * self.size).max(MIN_PIECE));
        self.each(pieces, |piece| _ = total.fetch_add(count(piece), Relaxed));
        total.into_inner()
    }

    /// The totals of this thread so far.
    pub fn shared_time() -> SharedTime {
        SHARED_TIME.get()
    }
}

#[cfg(all(test, feature = "parallel"))]
mod tests {
    use std::{
        panic::{AssertUnwindSafe, catch_unwind},
        sync::{Arc, Barrier},
        thread,
    };

    use rayon_core::{ThreadPool, ThreadPoolBuilder};

    use super::*;
    use crate::FloatMode;

    fn pool(count: usize) -> Arc<ThreadPool> {
        Arc::new(ThreadPoolBuilder::new().num_threads(count).build().unwrap())
    }

    /// Runs a stage that can end only if every worker takes one of its jobs.
    fn on_every_worker(workers: Workers, work: impl Fn() + Sync) {
        let barrier = Barrier::new(workers.size());
        workers.each(0..workers.size(), |_| {
            barrier.wait();
            work();
        });
    }

    #[test]
    fn every_worker_joins_every_call_from_outside_a_pool_and_from_inside() {
        let pool = pool(5);
        let calls = |threads: Threads| {
            for size in [5, 2, 5, 3, 5].repeat(10) {
                Workers::enter(&threads, size, 1, |workers| {
                    assert_eq!(workers.size(), size);
                    on_every_worker(workers, || ());
                    Workers::enter(&threads, 5, 1, |inner| on_every_worker(inner, || ()));
                });
            }
        };
        calls(Threads::from_pool(pool.clone()));
        pool.install(|| calls(Threads::from_pool(pool.clone())));
        pool.install(|| calls(Threads::all()));
    }

    #[test]
    fn the_whole_pool_is_free_for_the_users_code_and_helps_again_after_it() {
        let pool = pool(3);
        Workers::enter(&Threads::from_pool(pool.clone()), 3, 1, |workers| {
            on_every_worker(workers, || ());
            assert_eq!(Workers::without_helpers(|| pool.broadcast(|_| ())).len(), 3);
            on_every_worker(workers, || ());
        });
    }

    #[test]
    fn a_busy_pool_does_not_keep_another_from_helping() {
        let busy = pool(2);
        let gate = Arc::new(Barrier::new(3));
        let held = gate.clone();
        busy.spawn_broadcast(move |_| (0..2).for_each(|_| _ = held.wait()));
        gate.wait();
        Workers::enter(&Threads::from_pool(busy.clone()), 2, 1, |_| thread::sleep(Duration::from_millis(50)));
        Workers::enter(&Threads::new(2).unwrap(), 2, 1, |workers| on_every_worker(workers, || ()));
        gate.wait();
    }

    #[test]
    fn every_helper_of_a_hosts_scheduler_joins_and_returns() {
        let (sender, spawned) = std::sync::mpsc::channel();
        let threads =
            Threads::from_scheduler(4, move |helper| sender.send(thread::spawn(|| helper.run())).unwrap());
        for size in [4, 2, 1, 3] {
            Workers::enter(&threads, size, 1, |workers| on_every_worker(workers, || ()));
            assert_eq!(spawned.try_iter().map(|helper| helper.join().unwrap()).count(), size - 1);
        }
    }

    #[test]
    fn a_call_finishes_if_its_helpers_are_run_at_once_or_late_or_never() {
        let (sender, late) = std::sync::mpsc::channel();
        let schedulers = [
            Threads::from_scheduler(3, Helper::run),
            Threads::from_scheduler(3, move |helper| sender.send(helper).unwrap()),
            Threads::from_scheduler(3, drop),
        ];
        for threads in schedulers {
            let done = AtomicUsize::new(0);
            Workers::enter(&threads, 3, 1, |workers| workers.each(0..10, |_| _ = done.fetch_add(1, Relaxed)));
            assert_eq!(done.into_inner(), 10);
        }
        assert_eq!(thread::spawn(move || late.into_iter().map(Helper::run).count()).join().unwrap(), 2);
    }

    #[test]
    fn helpers_that_have_fallen_asleep_are_woken() {
        Workers::enter(&Threads::new(3).unwrap(), 3, 1, |workers| {
            on_every_worker(workers, || ());
            thread::sleep(Duration::from_millis(200));
            on_every_worker(workers, || ());
        });
    }

    #[test]
    fn each_job_runs_once_with_a_scratch_to_itself() {
        let threads = Threads::new(4).unwrap();
        for count in (0..300).cycle().take(3000) {
            let mut scratches = [const { Vec::new() }; 4];
            let inner_jobs = AtomicUsize::new(0);
            Workers::enter(&threads, 4, 1, |workers| {
                workers.each_with(&mut scratches, 0..count, |scratch, job| {
                    scratch.push(job);
                    workers.each(0..2, |_| _ = inner_jobs.fetch_add(1, Relaxed));
                });
            });
            let mut done = scratches.concat();
            done.sort_unstable();
            assert!(done.into_iter().eq(0..count) && inner_jobs.into_inner() == 2 * count);
        }
    }

    #[test]
    fn a_panic_on_any_worker_reaches_the_caller_and_spoils_no_later_call() {
        let threads = Threads::new(3).unwrap();
        let leader = thread::current().id();
        for on_leader in [false, true] {
            let job = || assert!((thread::current().id() == leader) != on_leader, "on purpose");
            let call = || Workers::enter(&threads, 3, 1, |workers| on_every_worker(workers, job));
            assert_eq!(catch_unwind(AssertUnwindSafe(call)).unwrap_err().downcast_ref(), Some(&"on purpose"));
        }
        Workers::enter(&threads, 3, 1, |workers| on_every_worker(workers, || ()));
    }

    #[test]
    fn helpers_compute_in_the_default_mode_whatever_their_own() {
        let threads = FloatMode::FLUSH_TO_ZERO.run(|| Threads::new(3).unwrap());
        Workers::enter(&threads, 3, 1, |workers| {
            on_every_worker(workers, || assert_eq!(FloatMode::current(), FloatMode::DEFAULT))
        });
    }
}
