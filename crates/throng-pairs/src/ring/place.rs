//! First stage: a chunk of boxes becomes entries, grouped by band.

use fearless_simd::{Simd, mask32x8, prelude::*};
use throng_exec::{Buckets, LANES, List, Scratch, count_lanes, lane_numbers, store_kept};

use super::{
    entry::Entry,
    layout::{HORIZON, LENGTH_BITS, Ring},
};
use crate::{
    Aabb,
    kernel::{grid::Footprint, lanes::BoxLanes, tag::continued},
};

/// The SIMD pass takes boxes that cover up to this many more cells than one, whatever the ring's limits.
const SMALL_LENGTH: u32 = 15;

/// Among more bands than this, two entries in a row seldom share one.
const FEW_BANDS: usize = 128;

/// The entries of a run of boxes.
#[derive(Default)]
pub(super) struct Chunk {
    entries: Scratch<Entry>,
    bands: Buckets,
    pub entry_count: usize,
    /// The most entries that any one box made.
    pub most_entries_of_a_box: usize,
    /// The boxes that are too large for the ring, in rising order.
    pub oversize: List<u32>,
}

/// A thread's entries before they are grouped.
#[derive(Default)]
pub(super) struct Draft {
    spans: Scratch<u32>,
    tags: Scratch<u32>,
    /// Boxes that the SIMD pass leaves to the general one.
    awkward: Scratch<u32>,
}

impl Draft {
    /// The most entries that one box makes in either pass: two for each of 64 rows.
    const SLACK: usize = 128;

    pub fn reserve(&mut self, boxes: usize, entries: usize) {
        self.room(entries);
        self.awkward.room(boxes + LANES);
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
        draft: &mut Draft,
    ) {
        self.oversize.clear();
        self.most_entries_of_a_box = 1 << (N - 1);
        let (mut count, awkward) = place_small(simd, ring, boxes, base, draft);
        for position in 0..awkward {
            let index = draft.awkward[position];
            match ring.footprint(&boxes[(index - base) as usize]) {
                Some(footprint) => {
                    let (spans, tags) = draft.room(count);
                    let made = place_any(ring, footprint, index, &mut spans[count..], &mut tags[count..]);
                    self.most_entries_of_a_box = self.most_entries_of_a_box.max(made);
                    count += made;
                }
                None => self.oversize.push(index),
            }
        }
        self.oversize.settle();

        self.entry_count = count;
        let drafted =
            draft.spans[..count].iter().zip(&draft.tags[..count]).map(|(&span, &tag)| Entry { span, tag });
        let entries = self.entries.room(count);
        if ring.band_count() == 1 {
            entries.iter_mut().zip(drafted).for_each(|(slot, entry)| *slot = entry);
            self.bands.single(count);
        } else if ring.band_count() > FEW_BANDS {
            self.bands.group(ring.band_count(), drafted, Entry::band, entries);
        } else {
            let spans = &draft.spans[..count];
            let tags = &draft.tags[..count];
            self.bands.group_few(
                ring.band_count(),
                |index| Entry { span: spans[index], tag: tags[index] },
                Entry::band,
                entries,
            );
        }
    }

    #[inline(always)]
    pub fn band(&self, band: usize) -> &[Entry] {
        &self.entries[self.bands.range(band)]
    }
}

/// Places, without a branch, the boxes that cross at most one row boundary on each axis and no band
/// boundary. Returns the number of entries, and of boxes left over.
#[inline(always)]
fn place_small<S: Simd, const N: usize>(
    simd: S,
    ring: &Ring<N>,
    boxes: &[Aabb<N>],
    base: u32,
    draft: &mut Draft,
) -> (usize, usize) {
    let corners = 1 << (N - 1);
    draft.reserve(boxes.len(), boxes.len() * corners);
    let most = boxes.len() * corners + LANES;
    let spans = draft.spans.room(most);
    let tags = draft.tags.room(most);
    let awkward = draft.awkward.room(boxes.len() + LANES);
    let mut count = 0;
    let mut awkward_count = 0;

    let (groups, rest) = boxes.as_chunks::<LANES>();
    let mut index = lane_numbers(simd) + base;
    for group in groups {
        let lanes = BoxLanes::gather(simd, group.each_ref());
        let mut position = ring.grid.cells(0, lanes.min[0]);
        let length = ring.grid.cells(0, lanes.max[0]) - position;
        let mut crosses = [mask32x8::splat(simd, true); N];
        // Any bit set here makes the box awkward.
        let mut excess = length & !SMALL_LENGTH | (position + HORIZON) & !(2 * HORIZON - 1);
        for axis in 1..N {
            let row = ring.grid.cells(axis, lanes.min[axis]);
            let crossings = ring.grid.cells(axis, lanes.max[axis]) - row;
            position += row * ring.stride[axis];
            crosses[axis] = crossings.simd_eq(1);
            excess |= crossings & !1 | (row + HORIZON) & !(2 * HORIZON - 1);
        }
        for corner in 0..corners {
            let start = position + corner_offset(ring, corner).0;
            excess |= (start ^ (start + length)) & ring.band_cells();
        }

        let small = excess.simd_eq(0);
        for corner in 0..corners {
            let (offset, marks) = corner_offset(ring, corner);
            let mut present = small;
            for axis in 1..N {
                if marks & continued(axis) != 0 {
                    present &= crosses[axis];
                }
            }
            let span = ((position + offset) & ring.mask()) << LENGTH_BITS | length;
            store_kept(span, present, &mut spans[count..]);
            store_kept(index | marks, present, &mut tags[count..]);
            count += count_lanes(present);
        }
        if small.any_false() {
            store_kept(index, !small, &mut awkward[awkward_count..]);
            awkward_count += count_lanes(!small);
        }
        index += LANES as u32;
    }
    index.store_slice(&mut awkward[awkward_count..awkward_count + LANES]);
    (count, awkward_count + rest.len())
}

/// The ring offset and the marks of the row one further on each axis whose bit is set in `corner`.
#[inline(always)]
fn corner_offset<const N: usize>(ring: &Ring<N>, corner: usize) -> (u32, u32) {
    let mut offset = 0;
    let mut marks = 0;
    for axis in 1..N {
        if corner >> (axis - 1) & 1 == 1 {
            offset += ring.stride[axis];
            marks |= continued(axis);
        }
    }
    (offset, marks)
}

/// Writes the entries of any box that fits the ring, and returns their number.
#[inline(always)]
fn place_any<const N: usize>(
    ring: &Ring<N>,
    Footprint { first, more }: Footprint<N>,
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
    for z in 0..if N == 3 { more[N - 1] + 1 } else { 1 } {
        for y in 0..more[1] + 1 {
            let position = origin.wrapping_add(y * ring.stride[1] + z * ring.stride[N - 1]);
            let marks = u32::from(y > 0) * continued(1) + u32::from(z > 0) * continued(2);
            let entry = Entry::new(ring, position, more[0], index | marks);
            write(entry);
            if let Some(overhang) = entry.overhang(ring) {
                write(overhang);
            }
        }
    }
    count
}
