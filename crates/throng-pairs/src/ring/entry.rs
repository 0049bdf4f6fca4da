//! One box's stretch of one row.

use super::layout::{BAND_BITS, BAND_CELLS, LENGTH_BITS, MAX_LENGTH, Ring};
use crate::kernel::tag::continued;

#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(8))]
pub(super) struct Entry {
    /// The first cell on the ring, above how many more cells it covers.
    pub span: u32,
    /// The box's index, with its marks.
    pub tag: u32,
}

impl Entry {
    /// `position` may be any number of turns round the ring.
    #[inline(always)]
    pub fn new<const N: usize>(ring: &Ring<N>, position: u32, length: u32, tag: u32) -> Self {
        Self { span: (position & ring.mask()) << LENGTH_BITS | length, tag }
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
    pub fn overhang<const N: usize>(self, ring: &Ring<N>) -> Option<Self> {
        let inside = ring.band_cells() - self.cell() as u32;
        let length = (self.span & MAX_LENGTH).checked_sub(inside)?;
        Some(Self::new(ring, (self.span >> LENGTH_BITS) + inside, length, self.tag | continued(0)))
    }
}
