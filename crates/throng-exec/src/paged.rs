//! A vector whose copies are brought up to date by copying only what has changed.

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

/// A vector cut into pages. Two pages at one place that have the same stamp hold the same items, so
/// [`Clone::clone_from`] skips them.
///
/// There is no `DerefMut`: every way to write has to say where.
#[derive(Debug)]
pub struct Paged<T> {
    items: Vec<T>,
    /// Pages beyond these count as written, so one that is never copied has none. Being copied stamps them,
    /// hence the lock, which no write takes.
    stamps: Mutex<Vec<u64>>,
}

impl<T> Paged<T> {
    /// In items.
    const PAGE: usize = 1 << (PAGE_BYTES / size_of::<T>() + 1).ilog2();

    #[inline(always)]
    fn stamps_mut(&mut self) -> &mut Vec<u64> {
        self.stamps.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline(always)]
    fn mark(&mut self, index: usize) {
        if let Some(stamp) = self.stamps_mut().get_mut(index / Self::PAGE) {
            *stamp = WRITTEN;
        }
    }

    fn mark_all(&mut self, range: Range<usize>) {
        let pages = self.stamps_mut().iter_mut().take(range.end.div_ceil(Self::PAGE));
        pages.skip(range.start / Self::PAGE).for_each(|stamp| *stamp = WRITTEN);
    }

    /// As [`make_room`].
    #[inline]
    pub fn make_room(&mut self, additional: usize) {
        make_room(&mut self.items, additional);
    }

    /// The first `count` items, or all if there are fewer.
    #[inline]
    pub fn front_mut(&mut self, count: usize) -> &mut [T] {
        let count = count.min(self.items.len());
        self.mark_all(0..count);
        &mut self.items[..count]
    }

    /// As a slice's.
    #[inline]
    pub fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        self.mark(index);
        self.items.get_mut(index)
    }

    /// As a slice's.
    #[inline]
    pub fn swap(&mut self, a: usize, b: usize) {
        self.mark(a);
        self.mark(b);
        self.items.swap(a, b);
    }

    /// All the items, for a caller that writes only those at `indexes`.
    #[inline]
    pub fn lend_for(&mut self, indexes: [usize; 2]) -> &mut [T] {
        indexes.into_iter().for_each(|index| self.mark(index));
        &mut self.items
    }

    /// As a vector's.
    #[inline]
    pub fn push(&mut self, item: T) {
        self.mark(self.items.len());
        self.items.push(item);
    }

    /// As a vector's.
    #[inline]
    pub fn pop(&mut self) -> Option<T> {
        self.mark(self.items.len().checked_sub(1)?);
        self.items.pop()
    }

    /// As a vector's.
    pub fn clear(&mut self) {
        self.stamps_mut().clear();
        self.items.clear();
    }
}

impl<T: Clone> Paged<T> {
    /// As a vector's.
    #[inline]
    pub fn resize(&mut self, len: usize, filler: T) {
        if len != self.items.len() {
            self.mark_all(len.min(self.items.len())..len.max(self.items.len()));
            self.items.resize(len, filler);
        }
    }

    /// Its stamps, one for every page and none of them [`WRITTEN`].
    fn stamped(&self) -> MutexGuard<'_, Vec<u64>> {
        static NEXT: AtomicU64 = AtomicU64::new(WRITTEN + 1);
        let mut stamps = self.stamps.lock().unwrap_or_else(PoisonError::into_inner);
        let fresh = NEXT.fetch_add(1, Relaxed);
        stamps.resize(self.items.len().div_ceil(Self::PAGE), WRITTEN);
        stamps.iter_mut().filter(|stamp| **stamp == WRITTEN).for_each(|stamp| *stamp = fresh);
        stamps
    }
}

impl<T: Clone> Clone for Paged<T> {
    fn clone(&self) -> Self {
        Self { items: self.items.clone(), stamps: Mutex::new(self.stamped().clone()) }
    }

    fn clone_from(&mut self, source: &Self) {
        let wanted = source.stamped();
        let held = self.stamps.get_mut().unwrap_or_else(PoisonError::into_inner);
        let shared = self.items.len().min(source.items.len());
        self.items.truncate(shared);
        for (page, (to, from)) in
            self.items.chunks_mut(Self::PAGE).zip(source.items.chunks(Self::PAGE)).enumerate()
        {
            if held.get(page) != Some(&wanted[page]) {
                to.clone_from_slice(&from[..to.len()]);
            }
        }
        make_room(&mut self.items, source.items.len() - shared);
        self.items.extend_from_slice(&source.items[shared..]);
        held.clone_from(&wanted);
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
        self.mark(index);
        &mut self.items[index]
    }
}

/// Implements `Clone` so that `clone_from` goes field by field and keeps each one's memory, which the derived
/// one does not. Every field has to be named. Those after `keep` belong to the copy: they start from their
/// defaults, and are never overwritten.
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

    /// Four fill a page.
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

    /// Any of several is written, and copied to any other.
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
            let [a, b] = [random(len.max(1)), random(len.max(1))];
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
