//! The first stage of a pass: turning a chunk of boxes into entries, grouped by band.

use fearless_simd::{Simd, mask32x8, prelude::*};
use throng_exec::{Buckets, LANES, List, Scratch, compress_store, count_lanes, lane_numbers};

use super::{
    entry::Entry,
    layout::{LENGTH_BITS, MAX_CELL_INDEX, Ring},
};
use crate::{
    Aabb,
    kernel::{grid::CellRange, tag::continued, wide_aabb::WideAabb},
};

/// `place_small` takes boxes that cover up to this many cells after their first, whatever the ring's limits.
const SMALL_LENGTH: u32 = 15;

/// The entries of a run of boxes.
#[derive(Default)]
pub(super) struct Chunk {
    entries: Scratch<Entry>,
    bands: Buckets,
    pub entry_count: usize,
    /// The most entries that any one box made.
    pub max_entries_per_box: usize,
    /// The boxes that are too large for the ring, in rising order.
    pub oversize: List<u32>,
}

/// A worker's entries before they are grouped by band.
#[derive(Default)]
pub(super) struct UnsortedEntries {
    spans: Scratch<u32>,
    tags: Scratch<u32>,
    /// The indexes of the boxes that `place_small` leaves to `place_any`.
    deferred: Scratch<u32>,
}

impl UnsortedEntries {
    /// Spare room for the entries of one more box, which makes at most two in each of 64 rows.
    const SLACK: usize = 128;

    pub fn reserve(&mut self, boxes: usize, entries: usize) {
        self.room(entries);
        self.deferred.room(boxes + LANES);
    }

    #[inline(always)]
    fn room(&mut self, entries: usize) -> (&mut [u32], &mut [u32]) {
        (self.spans.room(entries + Self::SLACK), self.tags.room(entries + Self::SLACK))
    }
}

impl Chunk {
    /// Places `boxes`, the first of which has the index `base`.
    #[inline(always)]
    pub fn place<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        ring: &Ring<N>,
        boxes: &[Aabb<N>],
        base: u32,
        unsorted: &mut UnsortedEntries,
    ) {
        self.oversize.clear();
        self.max_entries_per_box = 1 << (N - 1);
        let (mut count, deferred) = place_small(simd, ring, boxes, base, unsorted);
        for position in 0..deferred {
            let index = unsorted.deferred[position];
            match ring.cell_range(&boxes[(index - base) as usize]) {
                Some(cell_range) => {
                    let (spans, tags) = unsorted.room(count);
                    let made = place_any(ring, cell_range, index, &mut spans[count..], &mut tags[count..]);
                    self.max_entries_per_box = self.max_entries_per_box.max(made);
                    count += made;
                }
                None => self.oversize.push(index),
            }
        }
        self.oversize.fit_capacity();

        self.entry_count = count;
        let (spans, tags) = (&unsorted.spans[..count], &unsorted.tags[..count]);
        self.bands.group_slice(
            ring.band_count(),
            spans,
            |span| Entry { span, tag: 0 }.band(),
            move |index, span| Entry { span, tag: tags[index] },
            self.entries.room(count),
        );
    }

    #[inline(always)]
    pub fn band(&self, band: usize) -> &[Entry] {
        &self.entries[self.bands.range(band)]
    }
}

/// The SIMD fast path. It places the short boxes that cross at most one row boundary on each axis and no band
/// boundary, and defers the rest. Returns the number of entries and the number of deferred boxes.
#[inline(always)]
fn place_small<S: Simd, const N: usize>(
    simd: S,
    ring: &Ring<N>,
    boxes: &[Aabb<N>],
    base: u32,
    unsorted: &mut UnsortedEntries,
) -> (usize, usize) {
    let corners = 1 << (N - 1);
    unsorted.reserve(boxes.len(), boxes.len() * corners);
    let capacity = boxes.len() * corners + LANES;
    let spans = unsorted.spans.room(capacity);
    let tags = unsorted.tags.room(capacity);
    let deferred = unsorted.deferred.room(boxes.len() + LANES);
    let mut count = 0;
    let mut deferred_count = 0;

    let (groups, rest) = boxes.as_chunks::<LANES>();
    let mut index = lane_numbers(simd) + base;
    for group in groups {
        let wide = WideAabb::gather(simd, group.each_ref());
        let mut position = ring.grid.cells(0, wide.min[0]);
        let length = ring.grid.cells(0, wide.max[0]) - position;
        let mut crosses = [mask32x8::splat(simd, true); N];
        // A box is deferred if any bit of its lane is set here.
        let mut excess = length & !SMALL_LENGTH | (position + MAX_CELL_INDEX) & !(2 * MAX_CELL_INDEX - 1);
        for axis in 1..N {
            let row = ring.grid.cells(axis, wide.min[axis]);
            let crossings = ring.grid.cells(axis, wide.max[axis]) - row;
            position += row * ring.stride[axis];
            crosses[axis] = crossings.simd_eq(1);
            excess |= crossings & !1 | (row + MAX_CELL_INDEX) & !(2 * MAX_CELL_INDEX - 1);
        }
        for corner in 0..corners {
            let start = position + corner_offset(ring, corner).0;
            excess |= (start ^ (start + length)) & ring.band_cells();
        }

        let small = excess.simd_eq(0);
        for corner in 0..corners {
            let (offset, flags) = corner_offset(ring, corner);
            let mut present = small;
            for axis in 1..N {
                if flags & continued(axis) != 0 {
                    present &= crosses[axis];
                }
            }
            let span = ((position + offset) & ring.mask()) << LENGTH_BITS | length;
            compress_store(span, present, &mut spans[count..]);
            compress_store(index | flags, present, &mut tags[count..]);
            count += count_lanes(present);
        }
        if small.any_false() {
            compress_store(index, !small, &mut deferred[deferred_count..]);
            deferred_count += count_lanes(!small);
        }
        index += LANES as u32;
    }
    // The boxes after the last full group of eight are deferred too.
    index.store_slice(&mut deferred[deferred_count..deferred_count + LANES]);
    (count, deferred_count + rest.len())
}

/// The ring offset and the flags of one of the rows that a small box may touch. Bit `axis - 1` of `corner`
/// selects the next row on that axis instead of the box's first.
#[inline(always)]
fn corner_offset<const N: usize>(ring: &Ring<N>, corner: usize) -> (u32, u32) {
    let mut offset = 0;
    let mut flags = 0;
    for axis in 1..N {
        if corner >> (axis - 1) & 1 == 1 {
            offset += ring.stride[axis];
            flags |= continued(axis);
        }
    }
    (offset, flags)
}

/// Writes the entries of any box that fits the ring, and returns their number.
#[inline(always)]
fn place_any<const N: usize>(
    ring: &Ring<N>,
    CellRange { first, extra }: CellRange<N>,
    index: u32,
    spans: &mut [u32],
    tags: &mut [u32],
) -> usize {
    let origin =
        (0..N).fold(0, |sum: u32, axis| sum.wrapping_add(first[axis].wrapping_mul(ring.stride[axis])));
    let mut count = 0;
    let mut write = |entry: Entry| {
        (spans[count], tags[count]) = (entry.span, entry.tag);
        count += 1;
    };
    for z in 0..if N == 3 { extra[N - 1] + 1 } else { 1 } {
        for y in 0..extra[1] + 1 {
            let position = origin.wrapping_add(y * ring.stride[1] + z * ring.stride[N - 1]);
            let flags = u32::from(y > 0) * continued(1) + u32::from(z > 0) * continued(2);
            let entry = Entry::new(ring, position, extra[0], index | flags);
            write(entry);
            if let Some(overhang) = entry.overhang(ring) {
                write(overhang);
            }
        }
    }
    count
}
