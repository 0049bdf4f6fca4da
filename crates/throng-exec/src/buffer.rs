//! Buffers that stop allocating once warm.
//!
//! Each grows to a quarter more than it is asked for, so a size that wobbles from frame to frame
//! never lands just past the capacity, as it sooner or later does with plain doubling.

use std::ops::{Deref, DerefMut};

/// Small counts wobble by much more than a quarter, hence the constant.
fn with_headroom(len: usize) -> usize {
    len + len / 4 + 64
}

/// Working memory whose size is known before it is filled. Old contents stay, so nothing is cleared.
#[derive(Clone, Debug)]
pub struct Scratch<T>(Vec<T>);

impl<T> Default for Scratch<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Copy + Default> Scratch<T> {
    /// The first `len` items, growing to hold them.
    #[inline]
    pub fn room(&mut self, len: usize) -> &mut [T] {
        if len > self.0.len() {
            self.grow(len);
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
        let len = with_headroom(len);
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

/// A vector that is refilled each frame, to a length known only afterwards.
#[derive(Clone, Debug)]
pub struct List<T> {
    items: Vec<T>,
    planned: usize,
}

impl<T> List<T> {
    /// Call when filled: fits the capacity to the longest filling so far, with headroom.
    pub fn settle(&mut self) {
        self.plan_for(self.items.len());
    }

    /// The same, as if it held `len` items, which is no fewer than it does.
    pub fn plan_for(&mut self, len: usize) {
        if len >= self.planned {
            self.planned = with_headroom(len);
            self.items.reserve_exact(self.planned - self.items.len());
            self.items.shrink_to(self.planned);
        }
    }

    /// The length that it was last planned for, or its own if that is more. Buffers that go with it can
    /// be made this long, and then grow when it does.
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

/// The first `count` of a pool of buffers, which never shrinks.
pub fn at_least<T: Default>(pool: &mut Vec<T>, count: usize) -> &mut [T] {
    if pool.len() < count {
        pool.resize_with(count, T::default);
    }
    &mut pool[..count]
}

/// Reserves for `additional` items of long-lived state, with at most a sixteenth to spare.
#[inline]
pub fn make_room<T>(items: &mut Vec<T>, additional: usize) {
    if items.capacity() - items.len() < additional {
        items.reserve_exact(additional.max(items.len() / 16 + 16));
    }
}
