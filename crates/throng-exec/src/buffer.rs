//! Reusable buffers, which stop allocating once their size is steady.
//!
//! Each buffer grows to up to a quarter more than it is asked for. So a size that fluctuates between frames
//! stays within the capacity, whereas with plain doubling it may lie just below the capacity and later cross
//! it.

use std::ops::{Deref, DerefMut};

/// The capacity to allocate for `len` items. The constant is for small counts, which fluctuate by much more
/// than a quarter. A vast count is steadier, so what it has beyond `VAST` gets only a sixteenth.
fn with_headroom(len: usize) -> usize {
    const VAST: usize = 1 << 15;
    len + len / 4 + 64 - len.saturating_sub(VAST) / 16 * 3
}

/// Working memory whose size is known before it is filled. It is never cleared, so it holds stale items.
#[derive(Clone, Debug)]
pub struct Scratch<T>(Vec<T>);

impl<T> Default for Scratch<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Copy + Default> Scratch<T> {
    /// Returns the first `len` items, after growing the buffer if it is shorter.
    #[inline]
    pub fn room(&mut self, len: usize) -> &mut [T] {
        if len > self.0.len() {
            self.grow(with_headroom(len));
        }
        &mut self.0[..len]
    }

    /// The same, with less headroom for a few items. It is for what each of many small worlds holds.
    #[inline]
    pub fn snug_room(&mut self, len: usize) -> &mut [T] {
        if len > self.0.len() {
            self.grow(with_headroom(len).min(len.saturating_mul(3) + 4));
        }
        &mut self.0[..len]
    }

    /// Frees all but the first `len` items.
    pub fn shrink_to(&mut self, len: usize) {
        self.0.truncate(len);
        self.0.shrink_to_fit();
    }

    #[cold]
    fn grow(&mut self, len: usize) {
        self.0.reserve_exact(len - self.0.len());
        self.0.resize(len, T::default());
    }
}

impl<T> Deref for Scratch<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> DerefMut for Scratch<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

/// A vector that is refilled each frame, and whose length is known only once it is filled.
#[derive(Clone, Debug)]
pub struct List<T> {
    items: Vec<T>,
    planned: usize,
}

impl<T> List<T> {
    /// Fits the capacity to the greatest length so far, with headroom. Call it after each filling.
    pub fn fit_capacity(&mut self) {
        self.reserve_for(self.items.len());
    }

    /// As [`List::fit_capacity`], but for a length of `len`, which must be at least the current length.
    pub fn reserve_for(&mut self, len: usize) {
        if len >= self.planned {
            self.planned = with_headroom(len);
            self.items.reserve_exact(self.planned - self.items.len());
            self.items.shrink_to(self.planned);
        }
    }

    /// The length that the list was last planned for, or its current length if that is greater. A companion
    /// buffer of this length grows only when the list does.
    pub fn expected(&self) -> usize {
        self.items.len().max(self.planned.saturating_sub(64) * 4 / 5)
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self { items: Vec::new(), planned: 0 }
    }
}

impl<T> Deref for List<T> {
    type Target = Vec<T>;

    #[inline]
    fn deref(&self) -> &Vec<T> {
        &self.items
    }
}

impl<T> DerefMut for List<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.items
    }
}

/// Returns the first `count` buffers of a pool, after adding any that are missing. The pool never shrinks.
pub fn grow_to<T: Default>(pool: &mut Vec<T>, count: usize) -> &mut [T] {
    if pool.len() < count {
        pool.resize_with(count, T::default);
    }
    &mut pool[..count]
}

/// Reserves room for `additional` items of long-lived state. The vector grows by about a sixteenth instead of
/// doubling, to waste little memory.
#[inline]
pub fn make_room<T>(items: &mut Vec<T>, additional: usize) {
    if items.capacity() - items.len() < additional {
        items.reserve_exact(additional.max(items.len() / 16 + items.len().min(16)));
    }
}
