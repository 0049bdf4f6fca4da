//! Stepping many worlds at once.

use std::sync::Mutex;

use throng_exec::{Threads, Workers, ieee, prefetch_all};

use super::World;
use crate::base::{Error, check};

/// Each thread gets about this many jobs, so that worlds of unequal cost even out.
const JOBS_PER_THREAD: usize = 16;

/// # Many worlds
impl World {
    /// Takes each of the `worlds` through a [step](Self::step), and shares them among the `threads`. Each
    /// ends just as it would by itself.
    ///
    /// A world of up to 256 bodies, colliders, joints and particles in all does not time the stages in its
    /// [statistics](Self::stats), as reading the clock would add up to a sixth to its step.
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
                for turn in 0..worlds.len() {
                    prefetch_worlds(&worlds[turn + 1..]);
                    let (index, world) = (job * per_job + turn, &mut worlds[turn]);
                    if let Err(error) = world.take_step(dt, !world.state.is_small()) {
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

/// Prefetches the `coming` worlds. A world's arrays can be found only once the world itself is in the cache,
/// so that is fetched a turn earlier.
fn prefetch_worlds(coming: &[World]) {
    if let Some(second) = coming.get(1) {
        prefetch_all(second);
    }
    if let Some(first) = coming.first().filter(|world| world.state.is_small()) {
        first.state.prefetch();
    }
}
