//! A quick test of whether a box may overlap any of up to 64 others, in constant time.
//!
//! Each axis is cut into bins, and each of the 64 boxes has a bit. A bin has one mask of the boxes that have
//! begun by then, and one of those that have not yet ended. Two look-ups on an axis therefore give the boxes
//! that an interval overlaps.

use std::array;

use fearless_simd::{f32x8, mask32x8, prelude::*};
use throng_exec::{Simd, greater, lesser, vectorized};
use throng_pairs::Aabb;

const BINS: usize = 128;

/// A float from this one to twice as much has a whole number in its lowest bits.
const ROUNDER: f32 = 8_388_608.0;

pub(super) struct BoxFilter<const N: usize> {
    /// The boxes' lowest coordinates, which fall in bin 1. The first bin and the last hold what is outside.
    origin: [f32; N],
    bins_per_length: [f32; N],
    begun: [[u64; BINS]; N],
    not_ended: [[u64; BINS]; N],
}

impl<const N: usize> BoxFilter<N> {
    pub const CAPACITY: usize = 64;

    #[inline(always)]
    pub fn new(boxes: &[Aabb<N>]) -> Self {
        let origin =
            array::from_fn(|axis| boxes.iter().map(|member| member.min[axis]).fold(f32::MAX, lesser));
        let bins_per_length = array::from_fn(|axis| {
            let highest = boxes.iter().map(|member| member.max[axis]).fold(f32::MIN, greater);
            lesser((BINS - 3) as f32 / (highest - origin[axis]), f32::MAX)
        });
        let mut filter = Self { origin, bins_per_length, begun: [[0; BINS]; N], not_ended: [[0; BINS]; N] };
        for axis in 0..N {
            for (index, member) in boxes.iter().enumerate() {
                let (first, last) = (filter.bin(member.min, axis), filter.bin(member.max, axis));
                filter.begun[axis][first] |= 1 << index;
                filter.not_ended[axis][last] |= 1 << index;
            }
            for bin in 1..BINS {
                filter.begun[axis][bin] |= filter.begun[axis][bin - 1];
                filter.not_ended[axis][BINS - 1 - bin] |= filter.not_ended[axis][BINS - bin];
            }
        }
        filter
    }

    #[inline(always)]
    fn bin(&self, point: [f32; N], axis: usize) -> usize {
        let scaled = (point[axis] - self.origin[axis]) * self.bins_per_length[axis] + (ROUNDER + 1.0);
        // A distance that overflows can give NaN, which `lesser` turns into the last bin.
        greater(lesser(scaled, ROUNDER + (BINS - 1) as f32), ROUNDER).to_bits() as usize % BINS
    }

    #[inline(always)]
    pub fn may_overlap(&self, other: &Aabb<N>) -> bool {
        let mut shared = u64::MAX;
        for axis in 0..N {
            shared &=
                self.begun[axis][self.bin(other.max, axis)] & self.not_ended[axis][self.bin(other.min, axis)];
            if shared == 0 {
                return false;
            }
        }
        true
    }
}

/// Lists the `boxes` that overlap one of at most eight `others`. Those fit in the lanes, which is quicker still.
pub(super) fn find_near_few<const N: usize>(
    simd: Simd,
    others: &[Aabb<N>],
    boxes: &[Aabb<N>],
    near: &mut Vec<u32>,
) {
    let Some(first) = others.first() else { return };
    let other = |lane: usize| others.get(lane).unwrap_or(first);
    let mins: [_; N] = array::from_fn(|axis| array::from_fn(|lane| other(lane).min[axis]));
    let maxes: [_; N] = array::from_fn(|axis| array::from_fn(|lane| other(lane).max[axis]));
    vectorized!(simd, simd => for (row, bounds) in (0..).zip(boxes) {
        let mut overlaps = mask32x8::splat(simd, true);
        for axis in 0..N {
            overlaps &= f32x8::load_array(simd, mins[axis]).simd_le(bounds.max[axis])
                & f32x8::load_array(simd, maxes[axis]).simd_ge(bounds.min[axis]);
        }
        if overlaps.any_true() {
            near.push(row);
        }
    });
}
