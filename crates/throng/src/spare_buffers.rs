//! The working memory that small worlds share. Thousands of them then need only one set of buffers for each
//! thread, and that stays in the cache.

use std::{
    array,
    sync::{
        Arc, Mutex, MutexGuard, Weak,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

/// Beyond this many threads, some share a shelf. One that finds it empty makes another set.
const SHELVES: usize = 64;

#[repr(align(128))]
struct Shelf<T>(Mutex<Option<Box<T>>>);

/// A set of buffers for each thread. The worlds that use them own them, so they go with the last of those.
pub(crate) struct SpareBuffers<T>([Shelf<T>; SHELVES]);

/// Where a world finds the spare buffers that others already own.
pub(crate) type Registry<T> = Mutex<Weak<SpareBuffers<T>>>;

impl<T> SpareBuffers<T> {
    pub fn join(registry: &Registry<T>) -> Arc<Self> {
        let mut known = registry.lock().expect("no holder panics");
        let spares =
            known.upgrade().unwrap_or_else(|| Arc::new(Self(array::from_fn(|_| Shelf(Mutex::new(None))))));
        *known = Arc::downgrade(&spares);
        spares
    }

    /// This thread's set.
    pub fn shelf(&self) -> MutexGuard<'_, Option<Box<T>>> {
        static NEXT: AtomicUsize = AtomicUsize::new(0);
        thread_local!(static SHELF: usize = NEXT.fetch_add(1, Relaxed) % SHELVES);
        self.0[SHELF.with(|shelf| *shelf)].0.lock().expect("no holder panics")
    }

    pub fn release_memory(&self) {
        self.0.iter().for_each(|shelf| *shelf.0.lock().expect("no holder panics") = None);
    }
}
