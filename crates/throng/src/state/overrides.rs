//! A value for every slot, which takes no memory while all have the usual one.

use throng_exec::{Paged, clone_by_field};

pub(crate) struct Overrides<T> {
    usual: T,
    /// By slot, up to the last that was unusual.
    values: Paged<T>,
}

clone_by_field!([T: Clone] Overrides<T> { usual, values });

impl<T: Copy + PartialEq> Overrides<T> {
    pub fn new(usual: T) -> Self {
        Self { usual, values: Paged::default() }
    }

    #[inline]
    pub fn get(&self, slot: u32) -> T {
        self.values.get(slot as usize).copied().unwrap_or(self.usual)
    }

    /// The usual value, if no slot has ever had another.
    #[inline]
    pub fn uniform(&self) -> Option<T> {
        self.values.is_empty().then_some(self.usual)
    }

    pub fn set(&mut self, slot: u32, value: T) {
        if value != self.get(slot) {
            self.values.resize(self.values.len().max(slot as usize + 1), self.usual);
            self.values[slot as usize] = value;
        }
    }
}
