//! A value for every particle, which takes no memory and no sorting while all have the same.

use std::ops::Range;

use fearless_simd::{Simd, f32x8, prelude::*, u32x8};
use throng_exec::{LANES, clone_by_field};

use super::{fit, padded};

pub(crate) struct Column<T> {
    common: T,
    /// Empty, or [`padded`].
    rows: Vec<T>,
}

clone_by_field!([T: Clone] Column<T> { common, rows });

impl<T: Copy + PartialEq> Column<T> {
    pub fn new(common: T) -> Self {
        Self { common, rows: Vec::new() }
    }

    /// The value of all, if they are known to have the same.
    #[inline(always)]
    pub fn common(&self) -> Option<T> {
        self.rows.is_empty().then_some(self.common)
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> T {
        self.rows.get(row).copied().unwrap_or(self.common)
    }

    /// Empty if all have the [common](Column::common) value.
    pub fn rows_mut(&mut self) -> &mut [T] {
        &mut self.rows
    }

    /// Sets one of `len` rows.
    pub fn set(&mut self, row: usize, value: T, len: usize) {
        if len == 1 {
            self.common = value;
            self.rows.clear();
        } else if value != self.get(row) {
            fit(&mut self.rows, padded(len), self.common);
            self.rows[row] = value;
        }
    }

    /// Follows a change in the number of rows.
    pub fn resize(&mut self, len: usize) {
        if !self.rows.is_empty() {
            fit(&mut self.rows, padded(len), self.common);
        }
    }

    /// Drops the rows if the `live` ones have come to be the same.
    pub fn unify(&mut self, live: Range<usize>) {
        if let Some([first, others @ ..]) = self.rows.get(live)
            && others.iter().all(|other| other == first)
        {
            self.common = *first;
            self.rows.clear();
        }
    }
}

macro_rules! loadable {
    ($($value:ty => $lanes:ident),*) => {$(
        impl Column<$value> {
            /// Eight rows, from any `first`.
            #[inline(always)]
            pub fn load<S: Simd>(&self, simd: S, first: usize) -> $lanes<S> {
                match self.common() {
                    Some(common) => $lanes::splat(simd, common),
                    None => $lanes::from_slice(simd, &self.rows[first..first + LANES]),
                }
            }
        }
    )*};
}

loadable!(f32 => f32x8, u32 => u32x8);
