//! Stepping many worlds at once.

use std::sync::Mutex;

use throng_exec::{Threads, Workers, ieee};

use super::World;
use crate::base::{Error, check};

/// Each thread gets about this many jobs, so that worlds of unequal cost even out.
const JOBS_PER_THREAD: usize = 16;

/// # Many worlds
impl World {
    /// Takes each of the `worlds` through a [step](Self::step), and shares them among the `threads`. Each
    /// ends just as it would by itself.
    ///
    /// # Errors
    /// If `dt` is negative or not finite, nothing happens. If some worlds fail, the others take their steps
    /// all the same, and the error is [`Error::InItem`], for the first that failed.
    pub fn step_all(worlds: &mut [Self], dt: f32, threads: &Threads) -> Result<(), Error> {
        let dt = ieee(|| check::not_negative("time step", dt))?;
        Workers::enter(threads, worlds.len(), 1, |workers| {
            let per_job = worlds.len().div_ceil(workers.size() * JOBS_PER_THREAD).max(1);
            let first_failure: Mutex<Option<(usize, Error)>> = Mutex::new(None);
            workers.each(worlds.chunks_mut(per_job).enumerate(), |(job, worlds)| {
                for (index, world) in (job * per_job..).zip(worlds) {
                    if let Err(error) = world.step(dt) {
                        let mut first = first_failure.lock().expect("no holder panics");
                        *first = first.take().filter(|first| first.0 < index).or(Some((index, error)));
                    }
                }
            });
            let first = first_failure.into_inner().expect("no holder panics");
            first.map_or(Ok(()), |(index, error)| Err(Error::in_item("world", index)(error)))
        })
    }
}
