//! An entry: the interval of cells that one box covers in one row.

use super::layout::{BAND_BITS, BAND_CELLS, LENGTH_BITS, MAX_LENGTH, Ring};
use crate::kernel::tag::continued;

#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(8))]
pub(super) struct Entry {
    /// The first cell on the ring in the high bits, and the number of further cells in the low `LENGTH_BITS`.
    pub span: u32,
    /// The box's index and flags.
    pub tag: u32,
}

impl Entry {
    /// `position` is wrapped to the ring, so it may be any number.
    #[inline(always)]
    pub fn new<const N: usize>(ring: &Ring<N>, position: u32, length: u32, tag: u32) -> Self {
        Self { span: (position & ring.mask()) << LENGTH_BITS | length, tag }
    }

    /// The band in which the entry begins.
    #[inline(always)]
    pub fn band(self) -> usize {
        (self.span >> (LENGTH_BITS + BAND_BITS)) as usize
    }

    /// The first cell, counted from the start of the band.
    #[inline(always)]
    pub fn cell(self) -> usize {
        (self.span >> LENGTH_BITS) as usize % BAND_CELLS
    }

    /// The part of the entry that extends into the next band, if any.
    #[inline(always)]
    pub fn overhang<const N: usize>(self, ring: &Ring<N>) -> Option<Self> {
        let inside = ring.band_cells() - self.cell() as u32;
        let length = (self.span & MAX_LENGTH).checked_sub(inside)?;
        Some(Self::new(ring, (self.span >> LENGTH_BITS) + inside, length, self.tag | continued(0)))
    }
}
