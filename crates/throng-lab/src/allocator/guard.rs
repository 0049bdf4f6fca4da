//! Canaries round every block, and a list through all that are live.
//!
//! A block lies as `padding, header, canary, the caller's bytes, canary`.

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

/// As long as the widest store that a kernel makes.
const CANARY: [u8; 32] = [0xCA; 32];

/// A write outside a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Damage {
    /// Where the block starts.
    pub address: usize,
    /// In bytes, unless the record of that was overwritten too.
    pub size: Option<usize>,
    /// Whether it was past the end, and not before the start.
    pub is_overrun: bool,
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let side: &str = if self.is_overrun { "past the end" } else { "before the start" };
        write!(f, "something wrote {side} of the block at {:#x}", self.address)?;
        self.size.map_or(Ok(()), |size| write!(f, ", which has {size} bytes"))
    }
}

impl std::error::Error for Damage {}

#[repr(C)]
struct Header {
    links: Links,
    /// Of the links, so that no pointer that has been overwritten is followed.
    seal: usize,
    canary: [u8; CANARY.len()],
}

#[derive(Clone, Copy)]
struct Links {
    previous: *mut Header,
    next: *mut Header,
    size: usize,
}

impl Links {
    fn seal(self) -> usize {
        !self.previous.addr() ^ self.next.addr().rotate_left(13) ^ self.size.rotate_left(29)
    }
}

#[derive(Debug)]
struct LiveBlocks {
    newest: *mut Header,
    /// Once there is any, the list is left alone and no block is freed: its neighbours may be damaged too.
    damage: Option<Damage>,
}

#[derive(Debug)]
pub(super) struct Guard {
    /// A `Mutex` allocates on some systems.
    is_locked: AtomicBool,
    blocks: UnsafeCell<LiveBlocks>,
}

// SAFETY: the list and its headers are touched only under the lock.
unsafe impl Sync for Guard {}

impl Guard {
    pub const fn new() -> Self {
        Self {
            is_locked: AtomicBool::new(false),
            blocks: UnsafeCell::new(LiveBlocks { newest: null_mut(), damage: None }),
        }
    }

    pub fn allocate(&self, layout: Layout) -> *mut u8 {
        let Some((whole, offset)) = framed(layout) else { return null_mut() };
        // SAFETY: `whole` is not empty, and has room for a header before `offset` and a canary after the bytes.
        unsafe {
            let start: *mut u8 = SYSTEM.alloc(whole);
            if start.is_null() {
                return start;
            }
            let block: *mut u8 = start.add(offset);
            block.add(layout.size()).cast::<[u8; CANARY.len()]>().write(CANARY);
            let header: *mut Header = block.cast::<Header>().sub(1);
            let _: Result<(), Damage> = self.while_sound(|newest| {
                let links = Links { previous: null_mut(), next: *newest, size: layout.size() };
                header.write(Header { links, seal: links.seal(), canary: CANARY });
                relink(ptr::replace(newest, header), |older| older.previous = header)
            });
            block
        }
    }

    /// # Safety
    /// `block` is live, and came from [`Guard::allocate`] with this layout.
    pub unsafe fn free(&self, block: *mut u8, layout: Layout) {
        let Some((whole, offset)) = framed(layout) else { return };
        // SAFETY: the block has a header, whose links are followed only once they are seen to be whole.
        unsafe {
            let unlinked: Result<(), Damage> = self.while_sound(|newest| {
                let Links { previous, next, .. } = inspect(block.cast::<Header>().sub(1))?;
                if previous.is_null() {
                    *newest = next;
                }
                relink(previous, |newer| newer.next = next)?;
                relink(next, |older| older.previous = previous)
            });
            if unlinked.is_ok() {
                SYSTEM.dealloc(block.sub(offset), whole);
            }
        }
    }

    pub fn walk(&self) -> Result<usize, Damage> {
        self.while_sound(|&mut mut header| {
            let mut count: usize = 0;
            while !header.is_null() {
                // SAFETY: the list holds the headers of live blocks.
                header = unsafe { inspect(header) }?.next;
                count += 1;
            }
            Ok(count)
        })
    }

    /// Does `work` on the list, under the lock, unless there is damage. Remembers any that it finds.
    fn while_sound<R>(&self, work: impl FnOnce(&mut *mut Header) -> Result<R, Damage>) -> Result<R, Damage> {
        while self.is_locked.swap(true, Acquire) {
            std::thread::yield_now();
        }
        // SAFETY: this thread holds the lock.
        let LiveBlocks { newest, damage } = unsafe { &mut *self.blocks.get() };
        let outcome: Result<R, Damage> = damage.map_or_else(|| work(newest), Err);
        *damage = outcome.as_ref().err().copied();
        self.is_locked.store(false, Release);
        outcome
    }
}

/// The layout of a block with its frame, and where in that the caller's bytes start.
fn framed(layout: Layout) -> Option<(Layout, usize)> {
    let align: usize = layout.align().max(align_of::<Header>());
    let offset: usize = size_of::<Header>().next_multiple_of(align);
    let size: usize = offset.checked_add(layout.size())?.checked_add(CANARY.len())?;
    Some((Layout::from_size_align(size, align).ok()?, offset))
}

/// The links of a block whose frame is whole.
///
/// # Safety
/// `header` is that of a live block.
unsafe fn inspect(header: *mut Header) -> Result<Links, Damage> {
    // SAFETY: the header is live, and the size is used only once its seal vouches for it.
    unsafe {
        let (Header { links, seal, canary }, block): (Header, *mut u8) =
            (header.read(), header.add(1).cast());
        let size: Option<usize> = (seal == links.seal()).then_some(links.size);
        if size.is_none() || canary != CANARY {
            Err(Damage { address: block.addr(), size, is_overrun: false })
        } else if block.add(links.size).cast::<[u8; CANARY.len()]>().read() != CANARY {
            Err(Damage { address: block.addr(), size, is_overrun: true })
        } else {
            Ok(links)
        }
    }
}

/// # Safety
/// `header` is null, or that of a live block.
unsafe fn relink(header: *mut Header, change: impl FnOnce(&mut Links)) -> Result<(), Damage> {
    if !header.is_null() {
        // SAFETY: the header is live.
        unsafe {
            let mut links: Links = inspect(header)?;
            change(&mut links);
            ((*header).links, (*header).seal) = (links, links.seal());
        }
    }
    Ok(())
}
