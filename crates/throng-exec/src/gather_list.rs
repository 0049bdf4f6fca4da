//! Rows of eight indexes that are checked once and followed many times.
#![expect(
    unsafe_code,
    reason = "checking and scaling each index as it is followed adds a quarter to a contact"
)]

use std::ops::Range;

use fearless_simd::{Simd, prelude::*, u32x8};

use crate::LANES;

type Record = [f32; 4];

/// A list of indexes into arrays of records of four floats.
#[derive(Debug, Default)]
pub struct GatherList {
    /// In half records, which x86 can scale for free. Each is even, and at most twice `last`.
    rows: Vec<[u32; LANES]>,
    last: u32,
}

impl GatherList {
    /// Empties the list, for indexes up to `last`, and makes room for `rows`.
    pub fn reset(&mut self, last: u32, rows: usize) {
        assert!(last <= u32::MAX / 2);
        self.last = last;
        self.rows.clear();
        self.rows.reserve_exact(rows);
    }

    /// Adds the first `count` of some rows. Any index beyond the last becomes the last.
    #[inline(always)]
    #[allow(clippy::disallowed_methods, reason = "whole numbers have one zero")]
    pub fn push<S: Simd, const K: usize>(&mut self, rows: [u32x8<S>; K], count: usize) {
        let len = self.rows.len();
        let mut scaled = [[0; LANES]; K];
        for row in 0..K {
            let index = rows[row].min(self.last);
            scaled[row] = (index + index).to_array();
        }
        if self.rows.capacity() - len < K {
            self.rows.reserve_exact(len / 16 + K);
        }
        // `extend_from_slice` would be a call, and another to copy.
        for row in scaled {
            self.rows.push(row);
        }
        self.rows.truncate(len + count);
    }

    /// The number of rows so far.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.rows.len()
    }

    /// The indexes in one lane of some rows.
    pub fn lane(&self, rows: Range<usize>, lane: usize) -> impl Iterator<Item = usize> {
        self.rows[rows].iter().map(move |row| row[lane] as usize / 2)
    }

    /// For each of some rows, the records that it names.
    ///
    /// # Panics
    /// If `records` does not reach the last index.
    #[inline(always)]
    pub fn follow<'a>(
        &'a self,
        rows: Range<usize>,
        records: &'a [Record],
    ) -> impl Iterator<Item = [&'a Record; LANES]> {
        let mut picked = [&records[self.last as usize]; LANES];
        self.rows[rows].iter().map(
            #[inline(always)]
            move |row| {
                for lane in 0..LANES {
                    // SAFETY: `push` made it twice an index up to `last`, and `records` has such a record.
                    picked[lane] =
                        unsafe { &*records.as_ptr().cast::<[f32; 2]>().add(row[lane] as usize).cast() };
                }
                picked
            },
        )
    }
}
