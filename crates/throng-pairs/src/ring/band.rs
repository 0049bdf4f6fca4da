//! The second stage of a pass: sorting one band's entries by cell, and copying their boxes into columns.

use fearless_simd::{Simd, f32x8, i32x8, mask32x8, prelude::*, u32x8};
use throng_exec::{LANES, Scratch, counts_to_starts, distribute, prefetch};

use super::{
    entry::Entry,
    layout::{BAND_CELLS, LENGTH_BITS, MAX_LENGTH, Ring},
    place::Chunk,
};
use crate::{
    Aabb,
    kernel::{set::Set, tag::INDEX, wide_aabb::WideAabb},
};

/// How far past the last entry a sweep may read. The padding entries there overlap nothing.
pub(super) const PADDING: usize = 4 * LANES;

/// A worker's memory for one band of one set.
pub(super) struct Band<const N: usize> {
    /// After the sort, the position at which each cell's entries end.
    cell_ends: Box<[u32; BAND_CELLS]>,
    sorted: Scratch<Entry>,
    /// The memory of the float columns of [`Columns`].
    coordinates: Scratch<f32>,
    /// The memory of the integer columns.
    integers: Scratch<u32>,
}

/// A band's sorted entries, with a column for each field. Each column has at least `len + PADDING` items.
#[derive(Clone, Copy)]
pub(super) struct Columns<'a, const N: usize> {
    pub len: usize,
    min: [&'a [f32]; N],
    max: [&'a [f32]; N],
    row: &'a [u32],
    pub tag: &'a [u32],
    /// The first and the last cell that each entry covers, counted from the start of the band.
    pub first: &'a [u32],
    pub last: &'a [u32],
    cell_ends: &'a [u32; BAND_CELLS],
}

/// Eight entries in SIMD lanes.
#[derive(Clone, Copy)]
pub(super) struct WideEntry<S: Simd, const N: usize> {
    boxes: WideAabb<S, N>,
    /// The offset of the entry's row on the ring, which identifies the row.
    row: u32x8<S>,
    pub tag: u32x8<S>,
}

impl<S: Simd, const N: usize> WideEntry<S, N> {
    /// The exact overlap test. Entries of different rows that share cells of the ring must not count, or a
    /// pair would be found twice.
    #[inline(always)]
    pub fn overlaps(&self, other: &Self) -> mask32x8<S> {
        self.boxes.overlaps(&other.boxes) & self.row.simd_eq(other.row)
    }
}

impl<const N: usize> Default for Band<N> {
    fn default() -> Self {
        Self {
            cell_ends: Box::new([0; BAND_CELLS]),
            sorted: Scratch::default(),
            coordinates: Scratch::default(),
            integers: Scratch::default(),
        }
    }
}

impl<const N: usize> Band<N> {
    pub fn reserve(&mut self, len: usize) {
        self.sorted.room(len + LANES);
        self.writer(len);
    }

    /// Collects a band's entries from every chunk, sorts them, and fills the columns.
    #[inline(always)]
    pub fn load<S: Simd>(
        &mut self,
        simd: S,
        ring: &Ring<N>,
        set: Set<'_, N>,
        chunks: &[Chunk],
        band: usize,
    ) -> Columns<'_, N> {
        let len = self.sort(simd, ring, set, chunks, band);
        let sorted = std::mem::take(&mut self.sorted);
        let mut writer = self.writer(len);
        for (group, entries) in
            sorted[..len.next_multiple_of(LANES)].as_chunks::<LANES>().0.iter().enumerate()
        {
            let mut boxes = [&set.boxes[0]; LANES];
            for lane in 0..LANES {
                boxes[lane] = &set.boxes[(entries[lane].tag & INDEX) as usize];
            }
            let boxes = WideAabb::gather(simd, boxes);
            let span = u32x8::simd_from(simd, entries.map(|entry| entry.span));
            let tag = u32x8::simd_from(simd, entries.map(|entry| entry.tag));
            let first = span >> LENGTH_BITS & (BAND_CELLS as u32 - 1);
            let last = first + (span & MAX_LENGTH);
            let row = last - ring.grid.cells(0, boxes.max[0]);
            writer.write(
                group * LANES,
                WideEntry { boxes, row, tag: set.ids.to_caller_ids(tag) },
                first,
                last,
            );
        }
        writer.pad(len);
        self.sorted = sorted;
        self.columns(len)
    }

    /// Counting-sorts the band's entries by first cell into `self.sorted`, and returns their number.
    #[inline(always)]
    fn sort<S: Simd>(
        &mut self,
        simd: S,
        ring: &Ring<N>,
        set: Set<'_, N>,
        chunks: &[Chunk],
        band: usize,
    ) -> usize {
        let cursors = &mut *self.cell_ends;
        cursors[..ring.band_cells() as usize].fill(0);
        let mut len = 0;
        for chunk in chunks {
            len += chunk.band(band).len();
            for entry in chunk.band(band) {
                cursors[entry.cell()] += 1;
            }
        }
        counts_to_starts(simd, &mut cursors[..ring.band_cells() as usize]);
        let sorted = self.sorted.room(len + LANES);
        // `load` reads each box next. With a million boxes, prefetching it here halves the time of a search.
        let prefetched = move |_, entry: Entry| {
            prefetch(set.boxes, (entry.tag & INDEX) as usize);
            entry
        };
        for chunk in chunks {
            distribute(chunk.band(band), cursors, Entry::cell, prefetched, sorted);
        }
        sorted[len..].fill(Entry::default());
        len
    }

    #[inline(always)]
    fn writer(&mut self, len: usize) -> Writer<'_, N> {
        let stride = column_stride(len);
        let mut coordinates = self.coordinates.room(2 * N * stride).chunks_exact_mut(stride);
        let mut integers = self.integers.room(4 * stride).chunks_exact_mut(stride);
        let mut coordinate = |_| &mut coordinates.next().expect("there is room for each")[..stride];
        let mut integer = || &mut integers.next().expect("there is room for each")[..stride];
        let min = std::array::from_fn(&mut coordinate);
        let max = std::array::from_fn(&mut coordinate);
        Writer { min, max, row: integer(), tag: integer(), first: integer(), last: integer() }
    }

    #[inline(always)]
    fn columns(&self, len: usize) -> Columns<'_, N> {
        let stride = column_stride(len);
        let coordinate = |column: usize| &self.coordinates[column * stride..][..stride];
        let integer = |column: usize| &self.integers[column * stride..][..stride];
        Columns {
            len,
            min: std::array::from_fn(coordinate),
            max: std::array::from_fn(|axis| coordinate(N + axis)),
            row: integer(0),
            tag: integer(1),
            first: integer(2),
            last: integer(3),
            cell_ends: &self.cell_ends,
        }
    }
}

#[inline(always)]
fn column_stride(len: usize) -> usize {
    len.next_multiple_of(LANES) + PADDING
}

struct Writer<'a, const N: usize> {
    min: [&'a mut [f32]; N],
    max: [&'a mut [f32]; N],
    row: &'a mut [u32],
    tag: &'a mut [u32],
    first: &'a mut [u32],
    last: &'a mut [u32],
}

impl<const N: usize> Writer<'_, N> {
    #[inline(always)]
    fn write<S: Simd>(&mut self, at: usize, entries: WideEntry<S, N>, first: u32x8<S>, last: u32x8<S>) {
        for axis in 0..N {
            entries.boxes.min[axis].store_slice(&mut self.min[axis][at..at + LANES]);
            entries.boxes.max[axis].store_slice(&mut self.max[axis][at..at + LANES]);
        }
        entries.row.store_slice(&mut self.row[at..at + LANES]);
        entries.tag.store_slice(&mut self.tag[at..at + LANES]);
        first.store_slice(&mut self.first[at..at + LANES]);
        last.store_slice(&mut self.last[at..at + LANES]);
    }

    #[inline(always)]
    fn pad(&mut self, len: usize) {
        self.min[0][len..].fill(f32::INFINITY);
        self.first[len..].fill(i32::MAX as u32);
    }
}

impl<const N: usize> Columns<'_, N> {
    /// The `len` entries from `at` on. With a constant `len`, reads from it need no bounds checks.
    #[inline(always)]
    pub fn window(&self, at: usize, len: usize) -> Self {
        let mut window = *self;
        for axis in 0..N {
            window.min[axis] = &self.min[axis][at..at + len];
            window.max[axis] = &self.max[axis][at..at + len];
        }
        window.row = &self.row[at..at + len];
        window.tag = &self.tag[at..at + len];
        window.first = &self.first[at..at + len];
        window.last = &self.last[at..at + len];
        window
    }

    /// The eight entries from `at` on.
    #[inline(always)]
    pub fn lanes<S: Simd>(&self, simd: S, at: usize) -> WideEntry<S, N> {
        let mut boxes = WideAabb::splat(simd, &Aabb::default());
        for axis in 0..N {
            boxes.min[axis] = f32x8::from_slice(simd, &self.min[axis][at..at + LANES]);
            boxes.max[axis] = f32x8::from_slice(simd, &self.max[axis][at..at + LANES]);
        }
        let row = u32x8::from_slice(simd, &self.row[at..at + LANES]);
        WideEntry { boxes, row, tag: u32x8::from_slice(simd, &self.tag[at..at + LANES]) }
    }

    /// One entry in every lane.
    #[inline(always)]
    pub fn splat<S: Simd>(&self, simd: S, at: usize) -> WideEntry<S, N> {
        let mut aabb: Aabb<N> = Aabb::default();
        for axis in 0..N {
            (aabb.min[axis], aabb.max[axis]) = (self.min[axis][at], self.max[axis][at]);
        }
        let row = u32x8::splat(simd, self.row[at]);
        let tag = u32x8::splat(simd, self.tag[at]);
        WideEntry { boxes: WideAabb::splat(simd, &aabb), row, tag }
    }

    /// Tests, for the eight entries from `at` on, whether each begins at or before the cell in its lane of
    /// `cells`.
    #[inline(always)]
    pub fn begins_by<S: Simd>(&self, cells: u32x8<S>, at: usize) -> mask32x8<S> {
        let first: i32x8<S> = u32x8::from_slice(cells.simd, &self.first[at..at + LANES]).bitcast();
        !first.simd_gt(cells.cast_signed())
    }

    /// How many entries of a sorted band begin before `cell`.
    #[inline(always)]
    pub fn count_before(&self, cell: u32) -> usize {
        (cell as usize).checked_sub(1).map_or(0, |before| self.cell_ends[before] as usize)
    }
}
