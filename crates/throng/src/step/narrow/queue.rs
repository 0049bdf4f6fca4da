//! Pairs of one kind that wait for their kernel, laid out in lanes.

use std::mem;

use fearless_simd::{Simd, mask32x8, prelude::*, u32x8};
use throng_exec::LANES;

use crate::{
    dimension::Dimension,
    state::{Contact, Reach},
};

/// Up to eight pairs. The lanes beyond them repeat the first.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(crate) struct PairPack {
    /// In the run.
    pub(super) contacts: [u32; LANES],
    /// In the kernel's order.
    pub(super) rows: [[u32; LANES]; 2],
    /// A byte each: the contact's load, its past, whether its rows are swapped, and whether it is there.
    notes: [u32; LANES],
}

impl PairPack {
    #[inline(always)]
    pub(super) fn loads<S: Simd>(&self, simd: S) -> u32x8<S> {
        self.note(simd, 0)
    }

    #[inline(always)]
    pub(super) fn had<S: Simd>(&self, simd: S, reach: Reach) -> mask32x8<S> {
        self.note(simd, 1).simd_eq(reach as u32)
    }

    #[inline(always)]
    pub(super) fn are_swapped<S: Simd>(&self, simd: S) -> mask32x8<S> {
        self.note(simd, 2).simd_eq(1)
    }

    #[inline(always)]
    pub(super) fn are_there<S: Simd>(&self, simd: S) -> mask32x8<S> {
        self.note(simd, 3).simd_eq(1)
    }

    #[inline(always)]
    fn note<S: Simd>(&self, simd: S, byte: u32) -> u32x8<S> {
        (u32x8::load_array_ref(simd, &self.notes) >> (8 * byte)) & 0xFF
    }
}

#[derive(Default)]
pub(super) struct Queue {
    packs: [PairPack; Self::CAPACITY / LANES],
    len: usize,
}

impl Queue {
    pub const CAPACITY: usize = 256;

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline(always)]
    pub fn push<const N: usize, D: Dimension<N>>(
        &mut self,
        index: usize,
        contact: &Contact<N, D>,
        [a, b]: [u32; 2],
        swapped: bool,
    ) {
        let (pack, lane) = (&mut self.packs[self.len % Self::CAPACITY / LANES], self.len % LANES);
        pack.contacts[lane] = index as u32;
        (pack.rows[usize::from(swapped)][lane], pack.rows[usize::from(!swapped)][lane]) = (a, b);
        pack.notes[lane] = u32::from_le_bytes([contact.load, contact.past as u8, swapped.into(), 1]);
        self.len += 1;
    }

    /// Empties a queue that is not empty.
    pub fn drain(&mut self) -> &[PairPack] {
        let len: usize = mem::take(&mut self.len);
        let PairPack { rows: [a, b], notes, .. } = &mut self.packs[(len - 1) / LANES];
        for lane in (len - 1) % LANES + 1..LANES {
            (a[lane], b[lane], notes[lane]) = (a[0], b[0], notes[0] & 0x00FF_FFFF);
        }
        &self.packs[..len.div_ceil(LANES)]
    }
}
