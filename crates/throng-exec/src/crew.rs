//! Sharing one stage's jobs among threads without allocating.

use std::{cell::Cell, sync::Mutex, time::Duration};

use crate::{
    Stopwatch,
    threads::{Pool, Threads},
};

/// The most jobs that are on offer at once. They wait on the stack.
const WAVE: usize = 128;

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

    /// Runs every job, in any order.
    pub fn each<J: Send>(self, jobs: impl Iterator<Item = J>, work: impl Fn(J) + Sync) {
        // A vector of `()` owns no memory.
        self.each_with(&mut vec![(); self.size], jobs, |(), job| work(job));
    }

    /// As [`Crew::each`], and each member has one of the `desks` to itself.
    pub fn each_with<D: Send, J: Send>(
        self,
        desks: &mut [D],
        mut jobs: impl Iterator<Item = J>,
        work: impl Fn(&mut D, J) + Sync,
    ) {
        if self.size == 1 {
            return jobs.for_each(|job| work(&mut desks[0], job));
        }
        while wave(&mut desks[..self.size], &mut jobs, &work) == WAVE {}
    }

    /// The total time that this thread has spent leading stages of more than one member.
    pub fn shared_time() -> Duration {
        SHARED_TIME.get()
    }
}

/// Runs up to [`WAVE`] jobs, and returns their number.
///
/// Each thread starts on the same share in every stage, so it mostly reads what is in its own cache;
/// then it helps the others, from the far end of theirs.
#[inline(never)]
fn wave<D: Send, J: Send>(
    desks: &mut [D],
    jobs: &mut impl Iterator<Item = J>,
    work: &(impl Fn(&mut D, J) + Sync),
) -> usize {
    let mut board: [Mutex<Option<J>>; WAVE] = [const { Mutex::new(None) }; WAVE];
    let count: usize = board.iter_mut().zip(jobs).map(|(slot, job)| *slot = Mutex::new(Some(job))).count();
    let members: usize = desks.len().min(count);
    let share = |member: usize| &board[count * member / members..count * (member + 1) / members];
    let claim = |slot: &Mutex<Option<J>>| -> Option<J> { slot.lock().ok()?.take() };
    let watch = Stopwatch::start();
    fan_out(&mut desks[..members], &|desk: &mut D| {
        crate::zone!("worker");
        let own: usize = thread_index() % members;
        share(own).iter().filter_map(claim).for_each(|job| work(desk, job));
        for other in (own + 1..own + members).map(|member| share(member % members)) {
            other.iter().rev().filter_map(claim).for_each(|job| work(desk, job));
        }
    });
    if members > 1 {
        SHARED_TIME.set(SHARED_TIME.get() + watch.elapsed());
    }
    count
}

fn thread_index() -> usize {
    #[cfg(feature = "parallel")]
    return rayon_core::current_thread_index().unwrap_or(0);
    #[cfg(not(feature = "parallel"))]
    return 0;
}

/// A half that no thread has picked up falls back to the caller, who finds no job left. So a
/// stage ends when its jobs are done, and never waits for a thread to wake.
#[cfg(feature = "parallel")]
fn fan_out<D: Send>(desks: &mut [D], member: &(impl Fn(&mut D) + Sync)) {
    if desks.len() <= 1 {
        return desks.iter_mut().for_each(member);
    }
    let (near, far) = desks.split_at_mut(desks.len() / 2);
    rayon_core::join(|| fan_out(near, member), || fan_out(far, member));
}

#[cfg(not(feature = "parallel"))]
fn fan_out<D>(desks: &mut [D], member: &impl Fn(&mut D)) {
    desks.iter_mut().for_each(member);
}
