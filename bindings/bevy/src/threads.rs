//! Lending Bevy's threads to the engine.

use bevy_tasks::{ComputeTaskPool, available_parallelism};
use throng::Threads;

/// The calling thread, and those of the compute pool.
pub fn of_compute_pool() -> Threads {
    // Without its `multi_threaded` feature, Bevy would run each helper on the thread that wants the help.
    match ComputeTaskPool::try_get().filter(|_| bevy_tasks::cfg::multi_threaded!()) {
        Some(pool) => {
            let count = (pool.thread_num() + 1).min(available_parallelism());
            Threads::from_scheduler(count, |helper| pool.spawn(async { helper.run() }).detach())
        }
        None => Threads::single(),
    }
}
