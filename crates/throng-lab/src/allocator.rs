//! An allocator that keeps count.
#![expect(unsafe_code, reason = "`GlobalAlloc` is an unsafe trait")]

use std::{
    alloc::{GlobalAlloc, Layout, System},
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

/// The system allocator, counted over all threads. Install it with `#[global_allocator]`.
#[derive(Debug, Default)]
pub struct CountingAllocator {
    allocations: AtomicUsize,
    requested_bytes: AtomicUsize,
    live_bytes: AtomicUsize,
}

/// What some work did to the heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Usage {
    /// Blocks allocated or resized.
    pub allocations: usize,
    /// The sum of their sizes, which bounds the bytes that resizing copied.
    pub requested_bytes: usize,
    /// How many more bytes are live afterwards, or zero if fewer are.
    pub kept_bytes: usize,
}

impl CountingAllocator {
    /// One that has counted nothing.
    pub const fn new() -> Self {
        Self {
            allocations: AtomicUsize::new(0),
            requested_bytes: AtomicUsize::new(0),
            live_bytes: AtomicUsize::new(0),
        }
    }

    /// Runs `work`, and tells what the whole process did meanwhile.
    pub fn measure<R>(&self, work: impl FnOnce() -> R) -> (R, Usage) {
        let read = || {
            [&self.allocations, &self.requested_bytes, &self.live_bytes].map(|counter| counter.load(Relaxed))
        };
        let (before, result, after): ([usize; 3], R, [usize; 3]) = (read(), work(), read());
        let [allocations, requested_bytes, kept_bytes] =
            [0, 1, 2].map(|counter| after[counter].saturating_sub(before[counter]));
        (result, Usage { allocations, requested_bytes, kept_bytes })
    }

    fn count(&self, block: *mut u8, freed: usize, taken: usize) -> *mut u8 {
        if !block.is_null() {
            self.allocations.fetch_add(1, Relaxed);
            self.requested_bytes.fetch_add(taken, Relaxed);
            self.live_bytes.fetch_add(taken.wrapping_sub(freed), Relaxed);
        }
        block
    }
}

// SAFETY: every call goes to the system allocator unchanged.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that `System` asks for.
        self.count(unsafe { System.alloc(layout) }, 0, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        self.count(unsafe { System.realloc(block, layout, size) }, layout.size(), size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        self.live_bytes.fetch_sub(layout.size(), Relaxed);
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}
