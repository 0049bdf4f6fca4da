//! A column with one value for each particle. While all the values are equal, it stores only one, so it takes
//! no memory and needs no sorting.

use std::ops::Range;

use fearless_simd::{Simd, f32x8, prelude::*, u32x8};
use throng_exec::{LANES, clone_by_field};

use super::{padded_len, resize_buffer};

pub(crate) struct Column<T> {
    /// The value of every row while `rows` is empty, and otherwise the filler for new rows.
    uniform: T,
    /// Either empty, or of the [`padded_len`].
    rows: Vec<T>,
}

clone_by_field!([T: Clone] Column<T> { uniform, rows });

impl<T: Copy + PartialEq> Column<T> {
    pub fn new(uniform: T) -> Self {
        Self { uniform, rows: Vec::new() }
    }

    /// The value of every row, if they are known to be equal.
    #[inline(always)]
    pub fn uniform(&self) -> Option<T> {
        self.rows.is_empty().then_some(self.uniform)
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> T {
        self.rows.get(row).copied().unwrap_or(self.uniform)
    }

    /// The stored rows. There are none while the column is [uniform](Column::uniform).
    pub fn rows_mut(&mut self) -> &mut [T] {
        &mut self.rows
    }

    /// Sets one row. `len` is the number of particles.
    pub fn set(&mut self, row: usize, value: T, len: usize) {
        if len == 1 {
            self.uniform = value;
            self.rows.clear();
        } else if value != self.get(row) {
            self.store_rows(len);
            self.rows[row] = value;
        }
    }

    /// Makes the column store each of `len` rows, even if they are equal.
    pub fn store_rows(&mut self, len: usize) {
        resize_buffer(&mut self.rows, padded_len(len), self.uniform);
    }

    /// Resizes the column for `len` particles.
    pub fn resize(&mut self, len: usize) {
        if !self.rows.is_empty() {
            resize_buffer(&mut self.rows, padded_len(len), self.uniform);
        }
    }

    /// Makes the column uniform again if all the `live` rows are equal.
    pub fn compact(&mut self, live: Range<usize>) {
        if let Some([first, others @ ..]) = self.rows.get(live)
            && others.iter().all(|other| other == first)
        {
            self.uniform = *first;
            self.rows.clear();
        }
    }
}

macro_rules! impl_load {
    ($($value:ty => $lanes:ident),*) => {$(
        impl Column<$value> {
            /// Loads the eight rows from `first`, which need not be the start of a block.
            #[inline(always)]
            pub fn load<S: Simd>(&self, simd: S, first: usize) -> $lanes<S> {
                match self.uniform() {
                    Some(value) => $lanes::splat(simd, value),
                    None => $lanes::from_slice(simd, &self.rows[first..first + LANES]),
                }
            }
        }
    )*};
}

impl_load!(f32 => f32x8, u32 => u32x8);
