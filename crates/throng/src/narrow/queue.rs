//! Sorting pairs into a queue for each kernel, so that the eight pairs of a block have the same kinds of
//! shape.

use std::array;

use fearless_simd::{Simd, mask32x8, prelude::*, u32x8};
use throng_exec::{LANES, greater};

use super::{Constraint, ManifoldKernels, NarrowInput, NarrowOutput, Patch, planets};
use crate::{
    geometry::GENERAL,
    state::{Contact, ContactStatus},
};

/// No dimension has more kernels than this.
const MAX_KERNELS: usize = 6;

/// A collider's proxy has two bits for its kind of shape.
const MAX_SHAPE_KINDS: usize = 4;

/// Up to eight pairs. Unoccupied lanes repeat the first pair, so that a kernel computes valid numbers in
/// them.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(crate) struct PairBlock {
    /// The index of each pair's contact in the job's [`NarrowOutput`].
    pub(super) contacts: [u32; LANES],
    /// The collider rows of the shapes A, and of the shapes B.
    pub(super) rows: [[u32; LANES]; 2],
    /// Four bytes for each pair, which the methods below unpack.
    packed: [u32; LANES],
}

impl PairBlock {
    const LOAD_BYTE: u32 = 0;
    const STATUS_BYTE: u32 = 1;
    const SWAPPED_BYTE: u32 = 2;
    const OCCUPIED_BYTE: u32 = 3;

    /// Each contact's [`Contact::push_count`].
    #[inline(always)]
    pub(super) fn push_counts<S: Simd>(&self, simd: S) -> u32x8<S> {
        self.unpack(simd, Self::LOAD_BYTE)
    }

    /// Whether each contact had this status in the last step.
    #[inline(always)]
    pub(super) fn had_status<S: Simd>(&self, simd: S, status: ContactStatus) -> mask32x8<S> {
        self.unpack(simd, Self::STATUS_BYTE).simd_eq(status as u32)
    }

    /// Whether shape A is the contact's second collider.
    #[inline(always)]
    pub(super) fn is_swapped<S: Simd>(&self, simd: S) -> mask32x8<S> {
        self.unpack(simd, Self::SWAPPED_BYTE).simd_eq(1)
    }

    /// Whether each lane holds a pair of its own.
    #[inline(always)]
    pub(super) fn is_occupied<S: Simd>(&self, simd: S) -> mask32x8<S> {
        self.unpack(simd, Self::OCCUPIED_BYTE).simd_eq(1)
    }

    /// Each lane that holds a pair of its own, with the index of that pair's contact.
    #[cfg(feature = "d3")]
    pub(super) fn occupied_lanes(&self) -> impl Iterator<Item = (usize, usize)> {
        let lanes = (0..LANES).filter(|&lane| self.packed[lane] >> (8 * Self::OCCUPIED_BYTE) == 1);
        lanes.map(|lane| (lane, self.contacts[lane] as usize))
    }

    #[inline(always)]
    fn unpack<S: Simd>(&self, simd: S, byte: u32) -> u32x8<S> {
        (u32x8::load_array_ref(simd, &self.packed) >> (8 * byte)) & 0xFF
    }
}

/// The pairs that wait for one kernel.
#[derive(Default)]
struct Queue([PairBlock; Self::CAPACITY / LANES]);

impl Queue {
    const CAPACITY: usize = 256;

    /// Puts the contact at `index`, whose colliders are in `rows`, at a `place` in the queue.
    #[inline(always)]
    fn put<const N: usize, D: ManifoldKernels<N>>(
        &mut self,
        place: usize,
        index: usize,
        contact: &Contact<N, D>,
        rows: [u32; 2],
        swapped: bool,
    ) {
        let block = &mut self.0[place % Self::CAPACITY / LANES];
        let lane = place % LANES;
        block.contacts[lane] = index as u32;
        block.rows[usize::from(swapped)][lane] = rows[0];
        block.rows[usize::from(!swapped)][lane] = rows[1];
        block.packed[lane] =
            u32::from_le_bytes([contact.push_count, contact.previous_status as u8, swapped.into(), 1]);
    }

    /// The blocks of the first `len` places, with the last one padded. There must be at least one.
    fn blocks(&mut self, len: usize) -> &[PairBlock] {
        let PairBlock { rows: [a, b], packed, .. } = &mut self.0[(len - 1) / LANES];
        for lane in (len - 1) % LANES + 1..LANES {
            a[lane] = a[0];
            b[lane] = b[0];
            packed[lane] = packed[0] & !(0xFF << (8 * PairBlock::OCCUPIED_BYTE));
        }
        &self.0[..len.div_ceil(LANES)]
    }
}

/// The length of each queue, packed so that all stay in one register. In memory, each pair would wait for the
/// last.
struct Lens(u64);

impl Lens {
    const BITS: usize = u64::BITS as usize / MAX_KERNELS;

    #[inline(always)]
    fn of(&self, kernel: usize) -> usize {
        (self.0 >> (Self::BITS * kernel)) as usize % (1 << Self::BITS)
    }

    #[inline(always)]
    fn increment(&mut self, kernel: usize) {
        self.0 += 1 << (Self::BITS * kernel);
    }
}

/// One worker's queues.
#[derive(Default)]
pub(crate) struct Queues([Queue; MAX_KERNELS]);

impl Queues {
    /// Computes the manifold of each of a job's contacts that may touch during the step. The other contacts
    /// get an inactive constraint. `row_of` turns each half of a contact's key into a row. The general
    /// pairs' manifolds are their `patches`.
    pub fn collide<const N: usize, D: ManifoldKernels<N>>(
        &mut self,
        simd: throng_exec::Simd,
        input: &NarrowInput<'_, N, D>,
        row_of: impl Fn(u32) -> u32,
        patches: &[Patch<N>],
        output: &mut NarrowOutput<'_, N, D>,
    ) {
        let kernels: [[(usize, bool); MAX_SHAPE_KINDS]; MAX_SHAPE_KINDS] = array::from_fn(|kind_a| {
            array::from_fn(|kind_b| D::kernel_for(kind_a % GENERAL, kind_b % GENERAL))
        });
        let proxies = input.solids.proxies;
        let min_planet_radius = planets::min_radius(input);
        output.constraints.fill(Constraint::INACTIVE);
        for first in (0..output.contacts.len()).step_by(Queue::CAPACITY) {
            let mut lens = Lens(0);
            for (index, contact) in (first..).zip(&output.contacts[first..]).take(Queue::CAPACITY) {
                let [a, b] = contact.key.slots().map(&row_of);
                let sides = [&proxies[a as usize], &proxies[b as usize]];
                let mut kinds = [sides[0].shape_kind(), sides[1].shape_kind()];
                if kinds[0].max(kinds[1]) == GENERAL {
                    continue;
                }
                if greater(sides[0].radius, sides[1].radius) > min_planet_radius && kinds[0] != kinds[1] {
                    let ball = usize::from(sides[1].radius > sides[0].radius);
                    if planets::is_planet(input, [a, b][ball], [b, a][ball]) {
                        kinds[ball] = D::CUBOID_KIND;
                    }
                }
                let (kernel, swapped) = kernels[kinds[0]][kinds[1]];
                self.0[kernel].put(lens.of(kernel), index, contact, [a, b], swapped);
                lens.increment(kernel);
            }
            for (kernel, queue) in self.0.iter_mut().enumerate().filter(|&(kernel, _)| lens.of(kernel) > 0) {
                D::run_kernel(simd, kernel, input, queue.blocks(lens.of(kernel)), output);
            }
        }
        self.write_patches(input, row_of, patches, output);
    }

    fn write_patches<const N: usize, D: ManifoldKernels<N>>(
        &mut self,
        input: &NarrowInput<'_, N, D>,
        row_of: impl Fn(u32) -> u32,
        patches: &[Patch<N>],
        output: &mut NarrowOutput<'_, N, D>,
    ) {
        for patch in patches {
            let contact = &mut output.contacts[patch.contact as usize];
            (contact.normal, contact.part) = (patch.contact_normal(), patch.part);
        }
        let mut patches = patches.iter().filter(|patch| patch.has_points()).peekable();
        while let Some(&first) = patches.peek() {
            let (mut lanes, mut len) = ([first; LANES], 0);
            for (lane, patch) in lanes.iter_mut().zip(&mut patches) {
                let mut contact = output.contacts[patch.contact as usize];
                if patch.is_buried {
                    contact.previous_status = ContactStatus::Interpenetrating;
                }
                self.0[0].put(
                    len,
                    patch.contact as usize,
                    &contact,
                    contact.key.slots().map(&row_of),
                    patch.is_swapped,
                );
                (*lane, len) = (patch, len + 1);
            }
            D::write_patches(input, &self.0[0].blocks(len)[0], lanes, output);
        }
    }
}
