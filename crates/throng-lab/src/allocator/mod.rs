//! A global allocator that counts allocations. It can also enforce a limit, and detect writes outside a
//! block.
#![expect(unsafe_code, reason = "`GlobalAlloc` is an unsafe trait")]

mod guard;

use std::{
    alloc::{GlobalAlloc, Layout},
    ptr,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

pub use self::guard::Corruption;
use self::guard::Guard;

#[cfg(not(feature = "tracy"))]
static SYSTEM: std::alloc::System = std::alloc::System;
#[cfg(feature = "tracy")]
static SYSTEM: tracy_client::ProfiledAllocator<std::alloc::System> =
    tracy_client::ProfiledAllocator::new(std::alloc::System, 0);

/// Wraps the system allocator, and counts the allocations of all threads. Install it with
/// `#[global_allocator]`.
#[derive(Debug, Default)]
pub struct TrackingAllocator {
    allocations: AtomicUsize,
    requested_bytes: AtomicUsize,
    live_bytes: AtomicUsize,
    /// The most bytes that were live since the last measurement began.
    peak_bytes: AtomicUsize,
    guard: Option<Guard>,
    /// The most bytes that may be live, or zero for no limit.
    limit: AtomicUsize,
    on_failure: Option<fn(AllocationFailure) -> !>,
}

/// An allocation that the system or the limit refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AllocationFailure {
    /// How many bytes were live.
    pub live_bytes: usize,
    /// How many more bytes were requested.
    pub wanted_bytes: usize,
}

/// The heap usage of a piece of work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// The number of blocks that were allocated or resized.
    pub allocations: usize,
    /// The total size of those blocks. It is an upper bound on the bytes that resizing copied.
    pub requested_bytes: usize,
    /// The net growth in live bytes, or zero if they shrank.
    pub kept_bytes: usize,
    /// The net fall in live bytes, or zero if they grew.
    pub freed_bytes: usize,
    /// The peak of the live bytes during the work, less those that were live at its start.
    pub peak_bytes: usize,
}

impl Usage {
    /// Returns the usage of this work followed by `next`, ignoring whatever happened between the two.
    #[must_use]
    pub fn then(self, next: Self) -> Self {
        let kept = self.kept_bytes + next.kept_bytes;
        let freed = self.freed_bytes + next.freed_bytes;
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
    /// Makes an allocator that only counts.
    pub const fn new() -> Self {
        Self {
            allocations: AtomicUsize::new(0),
            requested_bytes: AtomicUsize::new(0),
            live_bytes: AtomicUsize::new(0),
            peak_bytes: AtomicUsize::new(0),
            guard: None,
            limit: AtomicUsize::new(0),
            on_failure: None,
        }
    }

    /// Makes an allocator that calls `handler` when an allocation fails, where Rust would abort. `handler`
    /// must neither allocate nor unwind.
    pub const fn with_failure_handler(handler: fn(AllocationFailure) -> !) -> Self {
        Self { on_failure: Some(handler), ..Self::new() }
    }

    /// Makes any allocation fail that would bring the live bytes above `bytes`. This is needed on a system
    /// that overcommits: it refuses nothing itself, and kills the process once the memory is used.
    pub fn set_limit(&self, bytes: usize) {
        self.limit.store(bytes.max(1), Relaxed);
    }

    /// How many more bytes the limit allows, if there is one.
    pub fn available_bytes(&self) -> Option<usize> {
        let limit = self.limit.load(Relaxed);
        (limit > 0).then(|| limit.saturating_sub(self.live_bytes.load(Relaxed)))
    }

    /// Makes an allocator that also puts canaries before and after each block, and checks them when the block
    /// is freed.
    pub const fn guarded() -> Self {
        Self { guard: Some(Guard::new()), ..Self::new() }
    }

    /// Checks the canaries of every live block, and returns the number of blocks. An allocator that is not
    /// guarded returns zero.
    ///
    /// # Errors
    /// The first corruption that was ever found, whether by this check or when a block was freed.
    pub fn check(&self) -> Result<usize, Corruption> {
        self.guard.as_ref().map_or(Ok(0), Guard::check_all)
    }

    /// Runs `work`, and returns its result with the heap usage of the whole process during that time.
    pub fn measure<R>(&self, work: impl FnOnce() -> R) -> (R, Usage) {
        let read = || {
            [&self.allocations, &self.requested_bytes, &self.live_bytes].map(|counter| counter.load(Relaxed))
        };
        let [allocations, requested, live] = read();
        let outer_peak = self.peak_bytes.swap(live, Relaxed);
        let result = work();
        let after = read();
        let usage = Usage {
            allocations: after[0].wrapping_sub(allocations),
            requested_bytes: after[1].wrapping_sub(requested),
            kept_bytes: after[2].saturating_sub(live),
            freed_bytes: live.saturating_sub(after[2]),
            peak_bytes: self.peak_bytes.fetch_max(outer_peak, Relaxed).saturating_sub(live),
        };
        (result, usage)
    }

    /// Calls `allocate` to replace `freed` bytes with `taken` bytes, unless that would exceed the limit.
    /// Updates the counts if it succeeds, and calls the failure handler if not.
    fn request(&self, freed: usize, taken: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
        let wanted_bytes = taken.saturating_sub(freed);
        let block = if self.available_bytes().is_some_and(|available_bytes| wanted_bytes > available_bytes) {
            ptr::null_mut()
        } else {
            allocate()
        };
        if !block.is_null() {
            self.allocations.fetch_add(1, Relaxed);
            self.requested_bytes.fetch_add(taken, Relaxed);
            let growth = taken.wrapping_sub(freed);
            self.peak_bytes
                .fetch_max(self.live_bytes.fetch_add(growth, Relaxed).wrapping_add(growth), Relaxed);
        } else if let Some(handler) = self.on_failure {
            handler(AllocationFailure { live_bytes: self.live_bytes.load(Relaxed), wanted_bytes });
        }
        block
    }
}

// SAFETY: every call goes to the system allocator or to the guard, and a block is freed by the one that
// allocated it.
unsafe impl GlobalAlloc for TrackingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.request(0, layout.size(), || match &self.guard {
            Some(guard) => guard.allocate(layout),
            // SAFETY: the system allocator has the same contract as this function.
            None => unsafe { SYSTEM.alloc(layout) },
        })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller promises that the block is ours and of this layout, and that the size is valid.
        self.request(layout.size(), size, || unsafe {
            match &self.guard {
                Some(guard) => {
                    let moved = guard.allocate(Layout::from_size_align_unchecked(size, layout.align()));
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
