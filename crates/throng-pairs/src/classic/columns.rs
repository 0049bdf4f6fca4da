//! Boxes as a structure of arrays, in the order that an index chooses, so that one box can be tested against
//! eight at a time.

use std::{array, ops::Range};

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use throng_exec::{LANES, Scratch};

use crate::{
    Aabb,
    error::OverLimit,
    kernel::{hits::Recorder, tag::SECOND_SET, wide_aabb::WideAabb},
};

/// A box with its tag.
#[derive(Clone, Copy, Default)]
pub(super) struct Item<const N: usize> {
    pub bounds: Aabb<N>,
    pub tag: u32,
}

#[derive(Default)]
pub(super) struct ColumnStore<const N: usize> {
    coordinates: Scratch<f32>,
    tags: Scratch<u32>,
    len: usize,
}

/// A view of a [`ColumnStore`]. Each column ends in [`LANES`] padding boxes that overlap nothing.
#[derive(Clone, Copy)]
pub(super) struct Columns<'a, const N: usize> {
    pub len: usize,
    pub min: [&'a [f32]; N],
    pub max: [&'a [f32]; N],
    pub tags: &'a [u32],
}

impl<const N: usize> ColumnStore<N> {
    #[inline(always)]
    pub fn fill(&mut self, items: impl ExactSizeIterator<Item = Item<N>>) {
        self.len = items.len();
        let stride = self.len + LANES;
        let tags = self.tags.room(stride);
        let mut columns = self.coordinates.room(2 * N * stride).chunks_exact_mut(stride);
        let mut next = |_| columns.next().expect("there is a column for each coordinate");
        let min: [&mut [f32]; N] = array::from_fn(&mut next);
        let max: [&mut [f32]; N] = array::from_fn(&mut next);
        for (at, Item { bounds, tag }) in items.enumerate() {
            tags[at] = tag;
            for axis in 0..N {
                (min[axis][at], max[axis][at]) = (bounds.min[axis], bounds.max[axis]);
            }
        }
        for axis in 0..N {
            min[axis][self.len..].fill(f32::INFINITY);
            max[axis][self.len..].fill(f32::NEG_INFINITY);
        }
    }

    #[inline(always)]
    pub fn view(&self) -> Columns<'_, N> {
        let stride = self.len + LANES;
        let column = |number: usize| &self.coordinates[number * stride..][..stride];
        Columns {
            len: self.len,
            min: array::from_fn(column),
            max: array::from_fn(|axis| column(N + axis)),
            tags: &self.tags[..stride],
        }
    }
}

impl<const N: usize> Columns<'_, N> {
    #[inline(always)]
    pub fn item(&self, at: usize) -> Item<N> {
        let min = array::from_fn(|axis| self.min[axis][at]);
        let max = array::from_fn(|axis| self.max[axis][at]);
        Item { bounds: Aabb { min, max }, tag: self.tags[at] }
    }

    /// Which of the eight boxes from `at` on overlap `own`.
    #[inline(always)]
    pub fn overlapping<S: Simd>(&self, simd: S, own: &Item<N>, at: usize) -> mask32x8<S> {
        let own = WideAabb::splat(simd, &own.bounds);
        let mut others = own;
        for axis in 0..N {
            others.min[axis] = f32x8::from_slice(simd, &self.min[axis][at..at + LANES]);
            others.max[axis] = f32x8::from_slice(simd, &self.max[axis][at..at + LANES]);
        }
        own.overlaps(&others)
    }

    /// Records each box in `range` that overlaps `own`.
    #[inline(always)]
    pub fn scan<S: Simd>(
        &self,
        simd: S,
        own: &Item<N>,
        range: Range<usize>,
        recorder: &mut Recorder<'_, '_>,
    ) -> Result<(), OverLimit> {
        self.scan_where(
            simd,
            own,
            range,
            #[inline(always)]
            |_| mask32x8::splat(simd, true),
            recorder,
        )
    }

    /// As [`Columns::scan`], with a filter: `filter(at)` says which of the eight boxes from `at` on may
    /// count.
    #[inline(always)]
    pub fn scan_where<S: Simd>(
        &self,
        simd: S,
        own: &Item<N>,
        Range { start: mut at, end }: Range<usize>,
        filter: impl Fn(usize) -> mask32x8<S>,
        recorder: &mut Recorder<'_, '_>,
    ) -> Result<(), OverLimit> {
        // An empty range is tested too: that is cheaper than a branch that is hard to predict.
        loop {
            let in_range = (1 << end.saturating_sub(at).min(LANES)) - 1;
            let hits = (self.overlapping(simd, own, at) & filter(at)).to_bitmask() as u32;
            recorder.record(simd, own.tag, at, hits & in_range)?;
            at += LANES;
            if at >= end {
                return Ok(());
            }
        }
    }
}

/// Tags the boxes of the second set of a search.
#[inline(always)]
pub(super) fn as_probes<const N: usize>(boxes: &[Aabb<N>]) -> impl Iterator<Item = Item<N>> {
    (SECOND_SET..).zip(boxes).map(|(tag, &bounds)| Item { bounds, tag })
}
