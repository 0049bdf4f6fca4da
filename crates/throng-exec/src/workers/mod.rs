//! Sharing one stage's jobs among threads without allocating.
//!
//! The calling thread leads: it runs all that is serial, and takes jobs like any other. A pool's threads help
//! if they are free. The leader waits only for jobs that a helper has begun, and runs none of the pool's other
//! work, so it finishes whatever the pool is doing and whatever locks it holds.

#[cfg(feature = "parallel")]
mod board;
#[cfg(feature = "parallel")]
mod leader;
#[cfg(feature = "parallel")]
mod recruiter;
#[cfg(feature = "parallel")]
mod wave;

use std::{cell::Cell, time::Duration};

use crate::Threads;

thread_local! {
    static SHARED_TIME: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// The threads that may work on a call: the caller, and helpers.
#[derive(Clone, Copy, Debug)]
pub struct Workers {
    size: usize,
}

impl Workers {
    /// The calling thread alone.
    pub const SOLO: Self = Self { size: 1 };

    /// Runs `work` on the calling thread, with a member for every `grain` of the `items` but no more than there
    /// are threads. One worker wakes no thread, as that takes tens of microseconds. A call within
    /// another shares its helpers.
    pub fn enter<R>(threads: &Threads, items: usize, grain: usize, work: impl FnOnce(Workers) -> R) -> R {
        let wanted = items / grain;
        let workers = Self { size: if wanted > 1 { wanted.min(threads.count()) } else { 1 } };
        #[cfg(feature = "parallel")]
        let _call = (workers.size > 1).then(|| leader::Call::with_helpers(threads, workers.size - 1));
        work(workers)
    }

    /// Runs the user's code, with this thread's helpers given back to their pool meanwhile. That code may wait for
    /// the pool, and a helper waits for the call to end, so together they could deadlock.
    pub fn alone<R>(work: impl FnOnce() -> R) -> R {
        #[cfg(feature = "parallel")]
        let _call = leader::Call::without_helpers();
        work()
    }

    /// The number of members.
    pub fn size(self) -> usize {
        self.size
    }

    /// Those of these workers that `items` can keep busy, at `grain` items a member.
    pub fn for_items(self, items: usize, grain: usize) -> Self {
        Self { size: (items / grain).clamp(1, self.size) }
    }

    /// Runs every job, in any order.
    pub fn each<J: Send>(self, jobs: impl Iterator<Item = J>, work: impl Fn(J) + Sync) {
        // A vector of `()` owns no memory.
        self.each_with(&mut vec![(); self.size], jobs, |(), job| work(job));
    }

    /// As [`Workers::each`], and each member has one of the `scratches` to itself.
    pub fn each_with<D: Send, J: Send>(
        self,
        scratches: &mut [D],
        jobs: impl Iterator<Item = J>,
        work: impl Fn(&mut D, J) + Sync,
    ) {
        #[cfg(feature = "parallel")]
        if self.size > 1 {
            return wave::run_all(&mut scratches[..self.size], jobs, &work);
        }
        jobs.for_each(|job| work(&mut scratches[0], job));
    }

    /// The total time that this thread has spent leading stages of more than one member.
    pub fn shared_time() -> Duration {
        SHARED_TIME.get()
    }
}

#[cfg(all(test, feature = "parallel"))]
mod tests {
    use std::{
        panic::{AssertUnwindSafe, catch_unwind},
        sync::{
            Arc, Barrier,
            atomic::{AtomicUsize, Ordering::Relaxed},
        },
        thread,
    };

    use rayon_core::{ThreadPool, ThreadPoolBuilder};

    use super::*;
    use crate::FloatMode;

    fn pool(count: usize) -> Arc<ThreadPool> {
        Arc::new(ThreadPoolBuilder::new().num_threads(count).build().unwrap())
    }

    /// A stage that ends only if every member takes one of its jobs.
    fn all_together(workers: Workers, work: impl Fn() + Sync) {
        let barrier = Barrier::new(workers.size());
        workers.each(0..workers.size(), |_| {
            barrier.wait();
            work();
        });
    }

    #[test]
    fn every_member_comes_to_every_call_from_outside_a_pool_and_from_inside() {
        let pool = pool(5);
        let calls = |threads: Threads| {
            for size in [5, 2, 5, 3, 5].repeat(10) {
                Workers::enter(&threads, size, 1, |workers| {
                    assert_eq!(workers.size(), size);
                    all_together(workers, || ());
                    Workers::enter(&threads, 5, 1, |inner| all_together(inner, || ()));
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
            all_together(workers, || ());
            assert_eq!(Workers::alone(|| pool.broadcast(|_| ())).len(), 3);
            all_together(workers, || ());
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
        Workers::enter(&Threads::new(2).unwrap(), 2, 1, |workers| all_together(workers, || ()));
        gate.wait();
    }

    #[test]
    fn helpers_that_have_fallen_asleep_are_woken() {
        Workers::enter(&Threads::new(3).unwrap(), 3, 1, |workers| {
            all_together(workers, || ());
            thread::sleep(Duration::from_millis(200));
            all_together(workers, || ());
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
    fn a_panic_on_any_member_reaches_the_caller_and_spoils_no_later_call() {
        let threads = Threads::new(3).unwrap();
        let leader = thread::current().id();
        for on_leader in [false, true] {
            let job = || assert!((thread::current().id() == leader) != on_leader, "on purpose");
            let call = || Workers::enter(&threads, 3, 1, |workers| all_together(workers, job));
            assert_eq!(catch_unwind(AssertUnwindSafe(call)).unwrap_err().downcast_ref(), Some(&"on purpose"));
        }
        Workers::enter(&threads, 3, 1, |workers| all_together(workers, || ()));
    }

    #[test]
    fn helpers_compute_in_the_default_mode_whatever_their_own() {
        let threads = FloatMode::FLUSH_TO_ZERO.run(|| Threads::new(3).unwrap());
        Workers::enter(&threads, 3, 1, |workers| {
            all_together(workers, || assert_eq!(FloatMode::current(), FloatMode::DEFAULT))
        });
    }
}
