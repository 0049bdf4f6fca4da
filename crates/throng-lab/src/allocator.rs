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
    live_bytes: AtomicUsize,
}

/// What some work did to the heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Usage {
    /// Blocks allocated or resized.
    pub allocations: usize,
    /// How many more bytes are live afterwards, or zero if fewer are.
    pub kept_bytes: usize,
}

impl CountingAllocator {
    /// One that has counted nothing.
    pub const fn new() -> Self {
        Self { allocations: AtomicUsize::new(0), live_bytes: AtomicUsize::new(0) }
    }

    /// Runs `work`, and tells what the whole process did meanwhile.
    pub fn measure<R>(&self, work: impl FnOnce() -> R) -> (R, Usage) {
        let before: [usize; 2] = [self.allocations.load(Relaxed), self.live_bytes.load(Relaxed)];
        let result: R = work();
        let allocations: usize = self.allocations.load(Relaxed) - before[0];
        (result, Usage { allocations, kept_bytes: self.live_bytes.load(Relaxed).saturating_sub(before[1]) })
    }

    fn count(&self, block: *mut u8, freed: usize, taken: usize) -> *mut u8 {
        if !block.is_null() {
            self.allocations.fetch_add(1, Relaxed);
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
