//! One box's stretch of one row.

use super::layout::{BAND_BITS, BAND_CELLS, LENGTH_BITS, MAX_LENGTH};
use crate::MAX_BOXES;

/// The bits of a tag that hold an index.
pub(super) const INDEX: u32 = MAX_BOXES as u32 - 1;

/// Marks a box of the second set. It lies above the index, so sorting a pair puts the first set first.
pub(super) const SECOND_SET: u32 = MAX_BOXES as u32;

/// Marks an entry whose box began in an earlier band (axis 0) or an earlier row on that axis. If both
/// entries of a hit are continued on one axis, their boxes have already met there.
pub(super) const fn continued(axis: usize) -> u32 {
    1 << (31 - axis)
}

pub(super) const CONTINUED: u32 = continued(0) | continued(1) | continued(2);

#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(8))]
pub(super) struct Entry {
    /// The first cell on the ring, above how many more cells it covers.
    pub span: u32,
    /// The box's index, with the marks above.
    pub tag: u32,
}

impl Entry {
    /// `position` may be any number of turns round the ring.
    #[inline(always)]
    pub fn new(position: u32, length: u32, tag: u32) -> Self {
        Self { span: position << LENGTH_BITS | length, tag }
    }

    /// The band, once wrapped to the ring's number of them.
    #[inline(always)]
    pub fn band(self) -> usize {
        (self.span >> (LENGTH_BITS + BAND_BITS)) as usize
    }

    /// The first cell, counted from the start of the band.
    #[inline(always)]
    pub fn cell(self) -> usize {
        (self.span >> LENGTH_BITS) as usize % BAND_CELLS
    }

    /// The part that sticks out into the next band.
    #[inline(always)]
    pub fn overhang(self) -> Option<Self> {
        let inside = (BAND_CELLS - self.cell()) as u32;
        let length: u32 = (self.span & MAX_LENGTH).checked_sub(inside)?;
        Some(Self::new((self.span >> LENGTH_BITS) + inside, length, self.tag | continued(0)))
    }
}
