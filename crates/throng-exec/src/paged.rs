//! A vector that tracks writes by page, so that a copy is updated by copying only the pages that differ.

use std::{
    ops::{Deref, Index, IndexMut, Range},
    slice::SliceIndex,
    sync::{
        Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use crate::make_room;

const PAGE_BYTES: usize = 4096;

/// The stamp of a page that has been written since it was last copied.
const WRITTEN: u64 = 0;

/// A vector that is divided into pages, each with a version stamp. If two vectors have the same stamp for a
/// page, the page holds the same items in both, so [`Clone::clone_from`] skips it.
///
/// The type has no `DerefMut`, because every write must say which pages it changes.
#[derive(Debug)]
pub struct Paged<T> {
    items: Vec<T>,
    /// A stamp for each page. Pages past the end of this list count as written, so a vector that is never
    /// copied has no stamps. Copying stamps the source through a shared reference, which is why there is a
    /// lock. Writes have `&mut self` and never take the lock.
    stamps: Mutex<Vec<u64>>,
}

impl<T> Paged<T> {
    /// The number of items in a page, which is a power of two.
    const PAGE_LEN: usize = 1 << (PAGE_BYTES / size_of::<T>() + 1).ilog2();

    #[inline(always)]
    fn stamps_mut(&mut self) -> &mut Vec<u64> {
        self.stamps.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline(always)]
    fn mark_written(&mut self, index: usize) {
        if let Some(stamp) = self.stamps_mut().get_mut(index / Self::PAGE_LEN) {
            *stamp = WRITTEN;
        }
    }

    fn mark_range_written(&mut self, range: Range<usize>) {
        let pages = self.stamps_mut().iter_mut().take(range.end.div_ceil(Self::PAGE_LEN));
        pages.skip(range.start / Self::PAGE_LEN).for_each(|stamp| *stamp = WRITTEN);
    }

    /// See [`make_room`].
    #[inline]
    pub fn make_room(&mut self, additional: usize) {
        make_room(&mut self.items, additional);
    }

    /// The first `count` items, or all items if there are fewer. Their pages count as written.
    #[inline]
    pub fn front_mut(&mut self, count: usize) -> &mut [T] {
        let count = count.min(self.items.len());
        self.mark_range_written(0..count);
        &mut self.items[..count]
    }

    /// See [`slice::get_mut`].
    #[inline]
    pub fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        self.mark_written(index);
        self.items.get_mut(index)
    }

    /// See [`slice::swap`].
    #[inline]
    pub fn swap(&mut self, a: usize, b: usize) {
        self.mark_written(a);
        self.mark_written(b);
        self.items.swap(a, b);
    }

    /// Returns all the items, but marks only the pages of `indexes` as written. The caller must write no
    /// other item.
    #[inline]
    pub fn slice_mut_for(&mut self, indexes: [usize; 2]) -> &mut [T] {
        indexes.into_iter().for_each(|index| self.mark_written(index));
        &mut self.items
    }

    /// See [`Vec::push`].
    #[inline]
    pub fn push(&mut self, item: T) {
        self.mark_written(self.items.len());
        self.items.push(item);
    }

    /// See [`Vec::pop`].
    #[inline]
    pub fn pop(&mut self) -> Option<T> {
        self.mark_written(self.items.len().checked_sub(1)?);
        self.items.pop()
    }

    /// See [`Vec::clear`].
    pub fn clear(&mut self) {
        self.stamps_mut().clear();
        self.items.clear();
    }
}

impl<T: Clone> Paged<T> {
    /// See [`Vec::resize`].
    #[inline]
    pub fn resize(&mut self, len: usize, filler: T) {
        if len != self.items.len() {
            self.mark_range_written(len.min(self.items.len())..len.max(self.items.len()));
            self.items.resize(len, filler);
        }
    }

    /// Gives each written page a new stamp, and returns the stamps of all the pages.
    fn renew_stamps(&self) -> MutexGuard<'_, Vec<u64>> {
        static NEXT: AtomicU64 = AtomicU64::new(WRITTEN + 1);
        let mut stamps = self.stamps.lock().unwrap_or_else(PoisonError::into_inner);
        let fresh = NEXT.fetch_add(1, Relaxed);
        stamps.resize(self.items.len().div_ceil(Self::PAGE_LEN), WRITTEN);
        stamps.iter_mut().filter(|stamp| **stamp == WRITTEN).for_each(|stamp| *stamp = fresh);
        stamps
    }
}

impl<T: Clone> Clone for Paged<T> {
    fn clone(&self) -> Self {
        Self { items: self.items.clone(), stamps: Mutex::new(self.renew_stamps().clone()) }
    }

    fn clone_from(&mut self, source: &Self) {
        let source_stamps = source.renew_stamps();
        let own_stamps = self.stamps.get_mut().unwrap_or_else(PoisonError::into_inner);
        let shared = self.items.len().min(source.items.len());
        self.items.truncate(shared);
        for (page, (to, from)) in
            self.items.chunks_mut(Self::PAGE_LEN).zip(source.items.chunks(Self::PAGE_LEN)).enumerate()
        {
            if own_stamps.get(page) != Some(&source_stamps[page]) {
                to.clone_from_slice(&from[..to.len()]);
            }
        }
        make_room(&mut self.items, source.items.len() - shared);
        self.items.extend_from_slice(&source.items[shared..]);
        own_stamps.clone_from(&source_stamps);
    }
}

impl<T> Default for Paged<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T> From<Vec<T>> for Paged<T> {
    fn from(items: Vec<T>) -> Self {
        Self { items, stamps: Mutex::default() }
    }
}

impl<T> Deref for Paged<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T, I: SliceIndex<[T]>> Index<I> for Paged<T> {
    type Output = I::Output;

    #[inline(always)]
    fn index(&self, index: I) -> &I::Output {
        &self.items[index]
    }
}

impl<T> IndexMut<usize> for Paged<T> {
    #[inline(always)]
    fn index_mut(&mut self, index: usize) -> &mut T {
        self.mark_written(index);
        &mut self.items[index]
    }
}

/// Implements `Clone` with a `clone_from` that works field by field and so reuses each field's memory, unlike
/// the derived one. Every field must be listed. The fields after `keep` are not copied: `clone` sets them to
/// their defaults, and `clone_from` leaves them alone.
#[macro_export]
macro_rules! clone_by_field {
    ([$($parameters:tt)*] $type:ty { $($field:ident),* $(; keep $($kept:ident),*)? }) => {
        impl<$($parameters)*> Clone for $type {
            fn clone(&self) -> Self {
                Self { $($field: Clone::clone(&self.$field),)* $($($kept: Default::default(),)*)? }
            }

            fn clone_from(&mut self, source: &Self) {
                $(Clone::clone_from(&mut self.$field, &source.$field);)*
            }
        }
    };
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    thread_local!(static COPIES: Cell<usize> = const { Cell::new(0) });

    /// An item that counts its clones. Four of them fill a page.
    #[derive(Debug, PartialEq)]
    struct Counted([u64; 128]);

    impl Clone for Counted {
        fn clone(&self) -> Self {
            COPIES.set(COPIES.get() + 1);
            Self(self.0)
        }
    }

    #[test]
    fn only_written_pages_are_copied_either_way() {
        let mut live: Paged<Counted> = (0..400).map(|number| Counted([number; _])).collect::<Vec<_>>().into();
        let mut saved = live.clone();
        COPIES.set(0);
        live.swap(1, 200);
        live.clone_from(&saved);
        live[77].0[0] = 0;
        saved.clone_from(&live);
        saved.clone_from(&live);
        assert_eq!((COPIES.get(), &*live), (3 * 4, &*saved));
    }

    /// Three vectors are written and copied to each other at random.
    #[test]
    fn copies_match_plain_vectors() {
        let (mut paged, mut plain): ([Paged<Counted>; 3], [Vec<Counted>; 3]) = Default::default();
        let mut state = 1_u64;
        let mut random = |end: usize| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 33) as usize % end
        };
        for turn in 0..20_000 {
            let one = random(3);
            let item: Counted = Counted([turn; _]);
            let len = plain[one].len();
            let other = (one + 1 + random(2)) % 3;
            let a = random(len.max(1));
            let b = random(len.max(1));
            match random(9) {
                0 => (paged[one].push(item.clone()), plain[one].push(item)).0,
                1 => assert_eq!(paged[one].pop(), plain[one].pop()),
                2 if len > 0 => (paged[one][a], plain[one][a]) = (item.clone(), item),
                3 if len > 0 => (paged[one].swap(a, b), plain[one].swap(a, b)).0,
                4 => (paged[one].front_mut(a).fill(item.clone()), plain[one][..a].fill(item)).0,
                5 => {
                    let len = random(30);
                    paged[one].resize(len, item.clone());
                    plain[one].resize(len, item);
                }
                _ => {
                    let [to, from] = paged.get_disjoint_mut([one, other]).unwrap();
                    to.clone_from(from);
                    plain[one] = plain[other].clone();
                }
            }
            assert!(*paged[one] == *plain[one], "turn {turn}");
        }
    }
}
