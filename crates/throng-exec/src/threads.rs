//! The user's choice of threads.

#[cfg(feature = "parallel")]
use std::fmt;
#[cfg(feature = "threads")]
use std::sync::Arc;

#[cfg(feature = "parallel")]
use rayon_core::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

#[cfg(feature = "threads")]
use crate::workers::{Helper, Scheduler};

/// Which threads do the work. Every choice gives the same bits, and small jobs stay on the calling
/// thread whatever the choice.
///
/// The calling thread always takes part, and a pool's threads help when they are free. So a call never waits
/// for a busy pool, and may be made under a lock that the pool's other jobs want.
#[derive(Clone, Debug)]
pub struct Threads(pub(crate) Pool);

#[derive(Clone, Debug)]
pub(crate) enum Pool {
    /// The calling thread alone.
    None,
    /// The rayon pool that the caller runs in, or else the global pool.
    #[cfg(feature = "parallel")]
    Ambient,
    #[cfg(feature = "parallel")]
    Given(Arc<ThreadPool>),
    #[cfg(feature = "threads")]
    Host(Scheduler),
}

impl Threads {
    /// The most threads that share a job.
    #[cfg(feature = "threads")]
    const MAX: usize = 256;

    /// The calling thread alone.
    pub fn single() -> Self {
        Self(Pool::None)
    }

    /// The rayon pool that the caller runs in, or else rayon's global pool. Without the `parallel`
    /// feature, the calling thread alone.
    pub fn all() -> Self {
        #[cfg(feature = "parallel")]
        return Self(Pool::Ambient);
        #[cfg(not(feature = "parallel"))]
        return Self::single();
    }

    /// A new pool of `count` threads, from 1 to 256. Clones share it.
    ///
    /// # Errors
    /// If `count` is out of range or the system refuses the threads.
    #[cfg(feature = "parallel")]
    pub fn new(count: usize) -> Result<Self, ThreadsError> {
        match count {
            1 => Ok(Self::single()),
            2..=Self::MAX => {
                let pool = ThreadPoolBuilder::new().num_threads(count).thread_name(|i| format!("throng-{i}"));
                pool.build().map(Self::from_pool).map_err(|cause| ThreadsError { count, cause: Some(cause) })
            }
            _ => Err(ThreadsError { count, cause: None }),
        }
    }

    /// Uses your own `rayon::ThreadPool`.
    #[cfg(feature = "parallel")]
    pub fn from_pool(pool: impl Into<Arc<ThreadPool>>) -> Self {
        Self(Pool::Given(pool.into()))
    }

    /// Uses your own scheduler, in place of rayon. A large call gives `spawn` a [`Helper`] for each thread
    /// that it wants besides its own, and `spawn` should queue a task that runs it. The call never waits for
    /// a helper to start, so one that starts late, or never, costs only speed.
    ///
    /// `count` includes the calling thread, and is kept within 1 to 256.
    #[cfg(feature = "threads")]
    pub fn from_scheduler(count: usize, spawn: impl Fn(Helper) + Send + Sync + 'static) -> Self {
        Self(Pool::Host(Scheduler { thread_count: count.clamp(1, Self::MAX), spawn: Arc::new(spawn) }))
    }

    /// How many threads share a large job.
    pub fn count(&self) -> usize {
        match &self.0 {
            Pool::None => 1,
            #[cfg(feature = "parallel")]
            Pool::Ambient => rayon_core::current_num_threads(),
            #[cfg(feature = "parallel")]
            Pool::Given(pool) => pool.current_num_threads(),
            #[cfg(feature = "threads")]
            Pool::Host(scheduler) => scheduler.thread_count,
        }
    }
}

/// Why [`Threads::new`] could not start a pool.
#[cfg(feature = "parallel")]
#[derive(Debug)]
pub struct ThreadsError {
    count: usize,
    cause: Option<ThreadPoolBuildError>,
}

#[cfg(feature = "parallel")]
impl fmt::Display for ThreadsError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.cause {
            Some(cause) => write!(f, "cannot start {} threads: {cause}", self.count),
            None => write!(f, "the thread count must be from 1 to {}, not {}", Threads::MAX, self.count),
        }
    }
}

#[cfg(feature = "parallel")]
impl std::error::Error for ThreadsError {}
