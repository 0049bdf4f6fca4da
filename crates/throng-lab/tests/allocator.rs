//! Tests that call the tracking allocator directly. Their deliberate overruns stay within the header and the
//! canaries that it adds to a block.
#![expect(unsafe_code, reason = "an overrun cannot be planted without it")]

use std::alloc::{GlobalAlloc, Layout};

use throng_lab::{Corruption, TrackingAllocator, Usage};

struct Block<'a> {
    heap: &'a TrackingAllocator,
    start: *mut u8,
    layout: Layout,
}

impl<'a> Block<'a> {
    fn new(heap: &'a TrackingAllocator, size: usize, align: usize) -> Self {
        let layout = Layout::from_size_align(size, align).unwrap();
        // SAFETY: the size is not zero.
        let block = Self { heap, start: unsafe { heap.alloc(layout) }, layout };
        assert!(!block.start.is_null() && block.start.addr().is_multiple_of(align));
        (0..size).for_each(|offset| block.write(offset as isize, offset as u8));
        block
    }

    fn write(&self, offset: isize, byte: u8) {
        // SAFETY: callers stay within the block or, if the allocator is guarded, within its header and
        // canaries.
        unsafe { self.start.offset(offset).write(byte) }
    }

    /// Resizes the block, and returns the bytes that survive.
    fn resize(&mut self, size: usize) -> &[u8] {
        let kept = size.min(self.layout.size());
        // SAFETY: the block is live and of this layout, and the bytes kept have been written.
        unsafe {
            self.start = self.heap.realloc(self.start, self.layout, size);
            self.layout = Layout::from_size_align(size, self.layout.align()).unwrap();
            std::slice::from_raw_parts(self.start, kept)
        }
    }
}

impl Drop for Block<'_> {
    fn drop(&mut self) {
        // SAFETY: the block is live and of this layout.
        unsafe { self.heap.dealloc(self.start, self.layout) }
    }
}

#[test]
fn counts_are_exact_with_or_without_a_guard() {
    for heap in &[TrackingAllocator::new(), TrackingAllocator::guarded()] {
        let (kept, first) = heap.measure(|| {
            drop(Block::new(heap, 1000, 8));
            let (mut block, inner) = heap.measure(|| Block::new(heap, 3, 1));
            assert_eq!((inner.peak_bytes, block.resize(50)), (3, &[0, 1, 2][..]));
            block
        });
        assert_eq!(
            first,
            Usage { allocations: 3, requested_bytes: 1053, kept_bytes: 50, freed_bytes: 0, peak_bytes: 1000 }
        );
        let second = heap.measure(|| drop((Block::new(heap, 990, 2), kept))).1;
        assert_eq!(
            first.then(second),
            Usage { allocations: 4, requested_bytes: 2043, kept_bytes: 0, freed_bytes: 0, peak_bytes: 1040 }
        );
    }
}

#[test]
fn a_limit_refuses_only_what_would_pass_it() {
    let heap = &TrackingAllocator::new();
    assert_eq!(heap.available_bytes(), None);
    heap.set_limit(1000);
    let mut block = Block::new(heap, 600, 8);
    // SAFETY: the block is live and of this layout, and no size is zero.
    let refused = unsafe { [heap.alloc(block.layout), heap.realloc(block.start, block.layout, 1001)] };
    assert_eq!((refused.map(<*mut u8>::is_null), heap.available_bytes()), ([true; 2], Some(400)));
    assert_eq!(block.resize(1000)[599], 599_usize as u8);
    drop(block);
    assert_eq!(heap.available_bytes(), Some(1000));
}

#[test]
fn a_check_sees_every_live_block_of_every_thread() {
    let heap = &TrackingAllocator::guarded();
    let churn = || {
        let mut blocks: Vec<Block<'_>> =
            (0..3000).map(|i| Block::new(heap, 1 + i % 77, 1 << (i % 13))).collect();
        (0..2000).for_each(|i| drop(blocks.swap_remove(i * 7919 % blocks.len())));
        blocks
    };
    let blocks = std::thread::scope(|scope| {
        scope.spawn(|| drop(churn()));
        churn()
    });
    assert_eq!(heap.check(), Ok(1000));
    drop(blocks);
    assert_eq!(heap.check(), Ok(0));
}

#[test]
fn an_overrun_is_caught_by_a_check_and_on_free() {
    for (offset, size) in
        [(21, Some(21)), (52, Some(21)), (-1, Some(21)), (-32, Some(21)), (-33, None), (-41, None)]
    {
        for frees_first in [false, true] {
            let heap = &TrackingAllocator::guarded();
            let [_older, victim, _newer] = [100, 21, 7].map(|size| Block::new(heap, size, 4));
            assert_eq!(heap.check(), Ok(3));
            let expected = Corruption { address: victim.start.addr(), size, is_overrun: offset > 0 };
            victim.write(offset, 0x55);
            let _live = (!frees_first).then_some(victim);
            assert_eq!(heap.check(), Err(expected), "at {offset}");
            drop(Block::new(heap, 5, 1));
            assert_eq!(heap.check(), Err(expected), "it is remembered");
        }
    }
}
