//! An allocator that keeps count, and can stand guard.
#![expect(unsafe_code, reason = "`GlobalAlloc` is an unsafe trait")]

mod guard;

use std::{
    alloc::{GlobalAlloc, Layout},
    ptr,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

pub use self::guard::Damage;
use self::guard::Guard;

#[cfg(not(feature = "tracy"))]
static SYSTEM: std::alloc::System = std::alloc::System;
#[cfg(feature = "tracy")]
static SYSTEM: tracy_client::ProfiledAllocator<std::alloc::System> =
    tracy_client::ProfiledAllocator::new(std::alloc::System, 0);

/// The system allocator, counted over all threads. Install it with `#[global_allocator]`.
#[derive(Debug, Default)]
pub struct TrackingAllocator {
    allocations: AtomicUsize,
    requested_bytes: AtomicUsize,
    live_bytes: AtomicUsize,
    /// Since the last measurement began.
    peak_bytes: AtomicUsize,
    guard: Option<Guard>,
    /// The most bytes that may be live, or zero for as many as the system gives.
    limit: AtomicUsize,
    on_shortage: Option<fn(Shortage) -> !>,
}

/// A request that the system or the limit refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shortage {
    /// How many bytes were live.
    pub live_bytes: usize,
    /// How many more were asked for.
    pub wanted_bytes: usize,
}

/// What some work did to the heap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// Blocks allocated or resized.
    pub allocations: usize,
    /// The sum of their sizes, which bounds the bytes that resizing copied.
    pub requested_bytes: usize,
    /// How many more bytes are live afterwards, or zero if fewer are.
    pub kept_bytes: usize,
    /// How many fewer are, or zero if more are.
    pub freed_bytes: usize,
    /// The most that were live meanwhile, beyond those at the start.
    pub peak_bytes: usize,
}

impl Usage {
    /// That of this work and then `next`, leaving out whatever happened between them.
    #[must_use]
    pub fn then(self, next: Self) -> Self {
        let (kept, freed): (usize, usize) =
            (self.kept_bytes + next.kept_bytes, self.freed_bytes + next.freed_bytes);
        Self {
            allocations: self.allocations + next.allocations,
            requested_bytes: self.requested_bytes + next.requested_bytes,
            kept_bytes: kept.saturating_sub(freed),
            freed_bytes: freed.saturating_sub(kept),
            peak_bytes: self
                .peak_bytes
                .max((self.kept_bytes + next.peak_bytes).saturating_sub(self.freed_bytes)),
        }
    }
}

impl TrackingAllocator {
    /// One that only counts.
    pub const fn new() -> Self {
        Self {
            allocations: AtomicUsize::new(0),
            requested_bytes: AtomicUsize::new(0),
            live_bytes: AtomicUsize::new(0),
            peak_bytes: AtomicUsize::new(0),
            guard: None,
            limit: AtomicUsize::new(0),
            on_shortage: None,
        }
    }

    /// One that calls `end` when a request is refused, where Rust would abort. `end` must neither allocate nor unwind.
    pub const fn ending_with(end: fn(Shortage) -> !) -> Self {
        Self { on_shortage: Some(end), ..Self::new() }
    }

    /// Refuses whatever would make more than `bytes` live. A system that overcommits refuses nothing itself, and
    /// kills the process once the memory is used.
    pub fn set_limit(&self, bytes: usize) {
        self.limit.store(bytes.max(1), Relaxed);
    }

    /// How many more bytes the limit allows, if there is one.
    pub fn room(&self) -> Option<usize> {
        let limit = self.limit.load(Relaxed);
        (limit > 0).then(|| limit.saturating_sub(self.live_bytes.load(Relaxed)))
    }

    /// One that also puts canaries before and after each block, and checks them when it is freed.
    pub const fn guarded() -> Self {
        Self { guard: Some(Guard::new()), ..Self::new() }
    }

    /// Checks the canaries of every live block, and returns their number. Without a guard there are none.
    ///
    /// # Errors
    /// The first damage ever found, by this or as a block was freed.
    pub fn check(&self) -> Result<usize, Damage> {
        self.guard.as_ref().map_or(Ok(0), Guard::walk)
    }

    /// Runs `work`, and tells what the whole process did meanwhile.
    pub fn measure<R>(&self, work: impl FnOnce() -> R) -> (R, Usage) {
        let read = || {
            [&self.allocations, &self.requested_bytes, &self.live_bytes].map(|counter| counter.load(Relaxed))
        };
        let [allocations, requested, live]: [usize; 3] = read();
        let outer_peak: usize = self.peak_bytes.swap(live, Relaxed);
        let (result, after): (R, [usize; 3]) = (work(), read());
        let usage = Usage {
            allocations: after[0].wrapping_sub(allocations),
            requested_bytes: after[1].wrapping_sub(requested),
            kept_bytes: after[2].saturating_sub(live),
            freed_bytes: live.saturating_sub(after[2]),
            peak_bytes: self.peak_bytes.fetch_max(outer_peak, Relaxed).saturating_sub(live),
        };
        (result, usage)
    }

    /// Counts a request that trades `freed` bytes for `taken`, and makes it unless it would pass the limit.
    fn request(&self, freed: usize, taken: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
        let wanted_bytes = taken.saturating_sub(freed);
        let block =
            if self.room().is_some_and(|room| wanted_bytes > room) { ptr::null_mut() } else { allocate() };
        if !block.is_null() {
            self.allocations.fetch_add(1, Relaxed);
            self.requested_bytes.fetch_add(taken, Relaxed);
            let growth: usize = taken.wrapping_sub(freed);
            self.peak_bytes
                .fetch_max(self.live_bytes.fetch_add(growth, Relaxed).wrapping_add(growth), Relaxed);
        } else if let Some(end) = self.on_shortage {
            end(Shortage { live_bytes: self.live_bytes.load(Relaxed), wanted_bytes });
        }
        block
    }
}

// SAFETY: every call goes to the system allocator or to the guard, and a block goes back where it came from.
unsafe impl GlobalAlloc for TrackingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.request(0, layout.size(), || match &self.guard {
            Some(guard) => guard.allocate(layout),
            // SAFETY: the caller's promises are those that the system asks for.
            None => unsafe { SYSTEM.alloc(layout) },
        })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller promises that the block is ours and of this layout, and that the size is valid.
        self.request(layout.size(), size, || unsafe {
            match &self.guard {
                Some(guard) => {
                    let moved: *mut u8 =
                        guard.allocate(Layout::from_size_align_unchecked(size, layout.align()));
                    if !moved.is_null() {
                        ptr::copy_nonoverlapping(block, moved, size.min(layout.size()));
                        guard.free(block, layout);
                    }
                    moved
                }
                None => SYSTEM.realloc(block, layout, size),
            }
        })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        self.live_bytes.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller promises that the block is ours and of this layout.
        unsafe {
            match &self.guard {
                Some(guard) => guard.free(block, layout),
                None => SYSTEM.dealloc(block, layout),
            }
        }
    }
}
