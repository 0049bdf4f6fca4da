//! Rows of eight indexes that are bounds-checked once and then used for many gathers.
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
    /// Each index is stored doubled, in units of eight bytes, which x86 addressing can scale at no cost. So
    /// each value is even, and at most `2 * last`.
    rows: Vec<[u32; LANES]>,
    /// The greatest index allowed.
    last: u32,
}

impl GatherList {
    /// Empties the list, sets the greatest index to `last`, and reserves room for `rows` rows.
    pub fn reset(&mut self, last: u32, rows: usize) {
        assert!(last <= u32::MAX / 2);
        self.last = last;
        self.rows.clear();
        self.rows.reserve_exact(rows);
    }

    /// Appends the first `count` of `rows`. Indexes are clamped to the greatest one allowed.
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
        // `extend_from_slice` would cost two calls here: itself and `memcpy`.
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

    /// The index in `lane` of each of `rows`.
    pub fn lane(&self, rows: Range<usize>, lane: usize) -> impl Iterator<Item = usize> {
        self.rows[rows].iter().map(move |row| row[lane] as usize / 2)
    }

    /// Pairs the list with the array that it indexes.
    ///
    /// # Panics
    /// If `records` is too short for the greatest index allowed.
    #[inline(always)]
    pub fn over<'a>(&'a self, records: &'a [Record]) -> Gather<'a> {
        Gather { rows: &self.rows, records: &records[..=self.last as usize] }
    }
}

/// A [`GatherList`] and an array that is long enough for every index in it.
#[derive(Clone, Copy, Debug)]
pub struct Gather<'a> {
    rows: &'a [[u32; LANES]],
    records: &'a [Record],
}

impl<'a> Gather<'a> {
    /// Yields, for each of `rows`, the eight records that it indexes.
    #[inline(always)]
    pub fn follow(self, rows: Range<usize>) -> impl Iterator<Item = [&'a Record; LANES]> {
        let mut picked = [&[0.0; 4]; LANES];
        self.rows[rows].iter().map(
            #[inline(always)]
            move |row| {
                for lane in 0..LANES {
                    // SAFETY: `push` stored twice an index of at most `last`, and `over` has checked that such
                    // a record exists.
                    picked[lane] =
                        unsafe { &*self.records.as_ptr().cast::<[f32; 2]>().add(row[lane] as usize).cast() };
                }
                picked
            },
        )
    }
}
