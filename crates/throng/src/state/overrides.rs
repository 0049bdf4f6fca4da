//! A value for every slot, which takes no memory while all slots have the default.

use throng_exec::{Paged, clone_by_field, prefetch_all};

pub(crate) struct Overrides<T> {
    default: T,
    /// The values by slot, up to the last slot that has ever had another value than the default.
    values: Paged<T>,
}

clone_by_field!([T: Clone] Overrides<T> { default, values });

impl<T: Copy + PartialEq> Overrides<T> {
    pub fn new(default: T) -> Self {
        Self { default, values: Paged::default() }
    }

    #[inline]
    pub fn get(&self, slot: u32) -> T {
        self.values.get(slot as usize).copied().unwrap_or(self.default)
    }

    /// The default, if no slot has ever had another value.
    #[inline]
    pub fn uniform(&self) -> Option<T> {
        self.values.is_empty().then_some(self.default)
    }

    pub fn prefetch_all(&self) {
        prefetch_all(&self.values[..]);
    }

    pub fn set(&mut self, slot: u32, value: T) {
        if value != self.get(slot) {
            self.values.resize(self.values.len().max(slot as usize + 1), self.default);
            self.values[slot as usize] = value;
        }
    }
}
