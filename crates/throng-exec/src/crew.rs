//! Sharing one stage's jobs among threads without allocating.

use std::{cell::Cell, sync::Mutex, time::Duration};

use crate::{
    Stopwatch,
    threads::{Pool, Threads},
};

thread_local! {
    static SHARED_TIME: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// The threads at work on a call. One of several members exists only inside their pool.
#[derive(Clone, Copy, Debug)]
pub struct Crew {
    size: usize,
}

impl Crew {
    /// The calling thread alone.
    pub const SOLO: Self = Self { size: 1 };

    /// Runs `work` in the pool, with a member for every `grain` of the `items` but no more than there
    /// are threads. A crew of one stays on the calling thread, as waking a pool costs tens of
    /// microseconds. Entering the pool that the caller is already in is free.
    pub fn enter<R: Send>(
        threads: &Threads,
        items: usize,
        grain: usize,
        work: impl FnOnce(Crew) -> R + Send,
    ) -> R {
        let wanted: usize = items / grain;
        let crew = Self { size: if wanted > 1 { wanted.min(threads.count()) } else { 1 } };
        match &threads.0 {
            _ if crew.size == 1 => work(crew),
            Pool::None => work(crew),
            #[cfg(feature = "parallel")]
            Pool::Ambient => rayon_core::scope(|_| work(crew)),
            #[cfg(feature = "parallel")]
            Pool::Given(pool) => pool.install(|| work(crew)),
        }
    }

    /// The number of members.
    pub fn size(self) -> usize {
        self.size
    }

    /// The part of this crew that `items` can keep busy, at `grain` items a member.
    pub fn for_items(self, items: usize, grain: usize) -> Self {
        Self { size: (items / grain).clamp(1, self.size) }
    }

    /// Runs every job, in any order, on whichever member is free.
    pub fn each<J>(self, jobs: impl Iterator<Item = J> + Send, work: impl Fn(J) + Sync) {
        // A vector of `()` owns no memory.
        self.each_with(&mut vec![(); self.size], jobs, |(), job| work(job));
    }

    /// As [`Crew::each`], and each member has one of the `desks` to itself.
    pub fn each_with<D: Send, J>(
        self,
        desks: &mut [D],
        jobs: impl Iterator<Item = J> + Send,
        work: impl Fn(&mut D, J) + Sync,
    ) {
        let members: usize = self.size.min(jobs.size_hint().1.unwrap_or(usize::MAX));
        if members <= 1 {
            return jobs.for_each(|job| work(&mut desks[0], job));
        }
        let watch = Stopwatch::start();
        let queue = Mutex::new(jobs);
        let claim = || queue.lock().ok()?.next();
        fan_out(&mut desks[..members], &|desk: &mut D| {
            while let Some(job) = claim() {
                work(desk, job);
            }
        });
        SHARED_TIME.set(SHARED_TIME.get() + watch.elapsed());
    }

    /// The total time that this thread has spent leading stages of more than one member.
    pub fn shared_time() -> Duration {
        SHARED_TIME.get()
    }
}

/// A half that no thread has picked up falls back to the caller, who finds the queue empty. So a
/// stage ends when its jobs are done, and never waits for a thread to wake.
#[cfg(feature = "parallel")]
fn fan_out<D: Send>(desks: &mut [D], member: &(impl Fn(&mut D) + Sync)) {
    if let [desk] = desks {
        return member(desk);
    }
    let (near, far) = desks.split_at_mut(desks.len() / 2);
    rayon_core::join(|| fan_out(near, member), || fan_out(far, member));
}

#[cfg(not(feature = "parallel"))]
fn fan_out<D>(desks: &mut [D], member: &impl Fn(&mut D)) {
    desks.iter_mut().for_each(member);
}
