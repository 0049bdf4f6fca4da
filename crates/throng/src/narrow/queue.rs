//! Pairs of one kind that wait for their kernel, laid out in lanes.

use std::{array, mem};

use fearless_simd::{Simd, mask32x8, prelude::*, u32x8};
use throng_exec::LANES;

use super::{Constraint, Manifold, ManifoldKernels, NarrowInput, NarrowOutput};
use crate::state::{ColliderProxy, Contact, ContactStatus, pair_key};

/// No dimension has more kinds of pair.
const KINDS: usize = 6;

/// Up to eight pairs. The lanes beyond them repeat the first.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(crate) struct PairBlock {
    /// In the run.
    pub(super) contacts: [u32; LANES],
    /// In the kernel's order.
    pub(super) rows: [[u32; LANES]; 2],
    /// A byte each: the contact's load, its past, whether its rows are swapped, and whether it is there.
    notes: [u32; LANES],
}

impl PairBlock {
    #[inline(always)]
    pub(super) fn loads<S: Simd>(&self, simd: S) -> u32x8<S> {
        self.note(simd, 0)
    }

    #[inline(always)]
    pub(super) fn had<S: Simd>(&self, simd: S, status: ContactStatus) -> mask32x8<S> {
        self.note(simd, 1).simd_eq(status as u32)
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
struct Queue {
    blocks: [PairBlock; Self::CAPACITY / LANES],
    len: usize,
}

impl Queue {
    pub const CAPACITY: usize = 256;

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline(always)]
    pub fn push<const N: usize, D: ManifoldKernels<N>>(
        &mut self,
        index: usize,
        contact: &Contact<N, D>,
        [a, b]: [u32; 2],
        swapped: bool,
    ) {
        let (block, lane) = (&mut self.blocks[self.len % Self::CAPACITY / LANES], self.len % LANES);
        block.contacts[lane] = index as u32;
        (block.rows[usize::from(swapped)][lane], block.rows[usize::from(!swapped)][lane]) = (a, b);
        block.notes[lane] =
            u32::from_le_bytes([contact.load, contact.previous_status as u8, swapped.into(), 1]);
        self.len += 1;
    }

    /// Empties a queue that is not empty.
    pub fn drain(&mut self) -> &[PairBlock] {
        let len: usize = mem::take(&mut self.len);
        let PairBlock { rows: [a, b], notes, .. } = &mut self.blocks[(len - 1) / LANES];
        for lane in (len - 1) % LANES + 1..LANES {
            (a[lane], b[lane], notes[lane]) = (a[0], b[0], notes[0] & 0x00FF_FFFF);
        }
        &self.blocks[..len.div_ceil(LANES)]
    }
}

/// One thread's queues.
#[derive(Default)]
pub(super) struct Queues([Queue; KINDS]);

impl Queues {
    /// Finds the manifold of each contact that may touch during the step.
    pub fn collide<const N: usize, D: ManifoldKernels<N>>(
        &mut self,
        simd: throng_exec::Simd,
        input: &NarrowInput<'_, N, D>,
        output: &mut NarrowOutput<'_, N, D>,
    ) {
        let kinds: [[(usize, bool); 4]; 4] =
            array::from_fn(|first| array::from_fn(|second| D::Manifold::kind_of([first, second])));
        let (row_of, proxies): (_, &[ColliderProxy<N>]) =
            (input.colliders.pool.rows(), &input.colliders.proxies);
        output.constraints.fill(Constraint::APART);
        for first in (0..output.contacts.len()).step_by(Queue::CAPACITY) {
            for (index, contact) in (first..).zip(&output.contacts[first..]).take(Queue::CAPACITY) {
                let [a, b]: [u32; 2] = pair_key::slots(contact.key).map(&row_of);
                let (kind, swapped): (usize, bool) =
                    kinds[proxies[a as usize].shape_kind()][proxies[b as usize].shape_kind()];
                self.0[kind].push(index, contact, [a, b], swapped);
            }
            for (kind, queue) in self.0.iter_mut().enumerate().filter(|(_, queue)| !queue.is_empty()) {
                D::Manifold::find(simd, kind, input, queue.drain(), output);
            }
        }
    }
}
