//! Detects writes outside a heap block. Each block gets a canary on both sides, and a linked list holds all
//! live blocks so that they can be checked at any time.
//!
//! The layout in memory is `padding, header, canary, the caller's bytes, canary`.

use std::{
    alloc::{GlobalAlloc, Layout},
    cell::UnsafeCell,
    fmt,
    ptr::{self, null_mut},
    sync::atomic::{
        AtomicBool,
        Ordering::{Acquire, Release},
    },
};

use super::SYSTEM;

/// The canary is as long as the widest store that a SIMD kernel makes.
const CANARY: [u8; 32] = [0xCA; 32];

/// Evidence that something wrote outside a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Corruption {
    /// The address of the block's first byte.
    pub address: usize,
    /// The block's size in bytes, or `None` if the header that records it was overwritten too.
    pub size: Option<usize>,
    /// True for a write past the block's end, and false for one before its start.
    pub is_overrun: bool,
}

impl fmt::Display for Corruption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let side = if self.is_overrun { "past the end" } else { "before the start" };
        write!(f, "something wrote {side} of the block at {:#x}", self.address)?;
        self.size.map_or(Ok(()), |size| write!(f, ", which has {size} bytes"))
    }
}

impl std::error::Error for Corruption {}

#[repr(C)]
struct Header {
    links: Links,
    /// A checksum of `links`, so that an overwritten pointer is never followed.
    checksum: usize,
    canary: [u8; CANARY.len()],
}

#[derive(Clone, Copy)]
struct Links {
    previous: *mut Header,
    next: *mut Header,
    size: usize,
}

impl Links {
    fn checksum(self) -> usize {
        !self.previous.addr() ^ self.next.addr().rotate_left(13) ^ self.size.rotate_left(29)
    }
}

#[derive(Debug)]
struct LiveBlocks {
    newest: *mut Header,
    /// The first corruption found. From then on the list is left alone and no block is freed, because the
    /// neighbouring blocks may be corrupt too.
    corruption: Option<Corruption>,
}

#[derive(Debug)]
pub(super) struct Guard {
    /// A spin lock, because a `Mutex` allocates on some systems.
    is_locked: AtomicBool,
    blocks: UnsafeCell<LiveBlocks>,
}

// SAFETY: the list and its headers are touched only under the lock.
unsafe impl Sync for Guard {}

impl Guard {
    pub const fn new() -> Self {
        Self {
            is_locked: AtomicBool::new(false),
            blocks: UnsafeCell::new(LiveBlocks { newest: null_mut(), corruption: None }),
        }
    }

    pub fn allocate(&self, layout: Layout) -> *mut u8 {
        let Some((outer, offset)) = guarded_layout(layout) else { return null_mut() };
        // SAFETY: `outer` is not empty. It has room for a header before `offset`, and for a canary after the
        // caller's bytes.
        unsafe {
            let start = SYSTEM.alloc(outer);
            if start.is_null() {
                return start;
            }
            let block = start.add(offset);
            block.add(layout.size()).cast::<[u8; CANARY.len()]>().write(CANARY);
            let header = block.cast::<Header>().sub(1);
            let _ = self.with_list(|newest| {
                let links = Links { previous: null_mut(), next: *newest, size: layout.size() };
                header.write(Header { links, checksum: links.checksum(), canary: CANARY });
                relink(ptr::replace(newest, header), |older| older.previous = header)
            });
            block
        }
    }

    /// # Safety
    /// `block` is live, and came from [`Guard::allocate`] with this layout.
    pub unsafe fn free(&self, block: *mut u8, layout: Layout) {
        let Some((outer, offset)) = guarded_layout(layout) else { return };
        // SAFETY: the block has a header, and its links are followed only after their checksum is verified.
        unsafe {
            let unlinked = self.with_list(|newest| {
                let Links { previous, next, .. } = checked_links(block.cast::<Header>().sub(1))?;
                if previous.is_null() {
                    *newest = next;
                }
                relink(previous, |newer| newer.next = next)?;
                relink(next, |older| older.previous = previous)
            });
            if unlinked.is_ok() {
                SYSTEM.dealloc(block.sub(offset), outer);
            }
        }
    }

    /// Checks every live block, and returns how many there are.
    pub fn check_all(&self) -> Result<usize, Corruption> {
        self.with_list(|&mut mut header| {
            let mut count: usize = 0;
            while !header.is_null() {
                // SAFETY: the list holds the headers of live blocks.
                header = unsafe { checked_links(header) }?.next;
                count += 1;
            }
            Ok(count)
        })
    }

    /// Runs `work` on the head of the list, under the lock, and remembers any corruption that it reports. If
    /// corruption was found earlier, returns that instead of running `work`.
    fn with_list<R>(
        &self,
        work: impl FnOnce(&mut *mut Header) -> Result<R, Corruption>,
    ) -> Result<R, Corruption> {
        while self.is_locked.swap(true, Acquire) {
            std::thread::yield_now();
        }
        // SAFETY: this thread holds the lock.
        let LiveBlocks { newest, corruption } = unsafe { &mut *self.blocks.get() };
        let outcome = corruption.map_or_else(|| work(newest), Err);
        *corruption = outcome.as_ref().err().copied();
        self.is_locked.store(false, Release);
        outcome
    }
}

/// Returns the layout of a block with its header and canaries, and the offset of the caller's bytes in it.
fn guarded_layout(layout: Layout) -> Option<(Layout, usize)> {
    let align = layout.align().max(align_of::<Header>());
    let offset = size_of::<Header>().next_multiple_of(align);
    let size = offset.checked_add(layout.size())?.checked_add(CANARY.len())?;
    Some((Layout::from_size_align(size, align).ok()?, offset))
}

/// Checks a block's checksum and canaries, and returns its links.
///
/// # Safety
/// `header` must belong to a live block.
unsafe fn checked_links(header: *mut Header) -> Result<Links, Corruption> {
    // SAFETY: the header is live, and the size is used only after the checksum is verified.
    unsafe {
        let Header { links, checksum, canary } = header.read();
        let block: *mut u8 = header.add(1).cast();
        let size = (checksum == links.checksum()).then_some(links.size);
        if size.is_none() || canary != CANARY {
            Err(Corruption { address: block.addr(), size, is_overrun: false })
        } else if block.add(links.size).cast::<[u8; CANARY.len()]>().read() != CANARY {
            Err(Corruption { address: block.addr(), size, is_overrun: true })
        } else {
            Ok(links)
        }
    }
}

/// Checks a block, applies `change` to its links and updates their checksum. Does nothing if `header` is
/// null.
///
/// # Safety
/// `header` must be null or belong to a live block.
unsafe fn relink(header: *mut Header, change: impl FnOnce(&mut Links)) -> Result<(), Corruption> {
    if !header.is_null() {
        // SAFETY: the header is live.
        unsafe {
            let mut links = checked_links(header)?;
            change(&mut links);
            (*header).links = links;
            (*header).checksum = links.checksum();
        }
    }
    Ok(())
}
