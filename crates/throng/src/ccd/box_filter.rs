//! A quick test of whether a box may overlap any of up to 64 others, in constant time.
//!
//! Each axis is cut into bins, and each of the 64 boxes has a bit. A bin has one mask of the boxes that have
//! begun by then, and one of those that have not yet ended. Two look-ups on an axis therefore give the boxes
//! that an interval overlaps.

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_exec::{LANES, greater, lesser};
use throng_pairs::Aabb;

use crate::math::wide;

const BINS: usize = 128;

/// A float from this one to twice as much has a whole number in its lowest bits.
const ROUNDER: f32 = 8_388_608.0;

pub(super) struct BoxFilter<const N: usize> {
    /// The boxes' lowest coordinates, which fall in bin 1. The first bin and the last hold what is outside.
    /// Both this and the next field have the `N` axes twice, once for each corner of a box.
    origin: [f32; LANES],
    bins_per_length: [f32; LANES],
    begun: [[u64; BINS]; N],
    not_ended: [[u64; BINS]; N],
}

impl<const N: usize> BoxFilter<N> {
    pub const CAPACITY: usize = 64;

    #[inline(always)]
    pub fn new<S: Simd>(simd: S, boxes: &[Aabb<N>]) -> Self {
        let mut filter = Self {
            origin: [0.0; LANES],
            bins_per_length: [0.0; LANES],
            begun: [[0; BINS]; N],
            not_ended: [[0; BINS]; N],
        };
        for axis in 0..N {
            let lowest = boxes.iter().map(|member| member.min[axis]).fold(f32::MAX, lesser);
            let highest = boxes.iter().map(|member| member.max[axis]).fold(f32::MIN, greater);
            for lane in [axis, N + axis] {
                filter.origin[lane] = lowest;
                filter.bins_per_length[lane] = lesser((BINS - 3) as f32 / (highest - lowest), f32::MAX);
            }
        }
        for (index, member) in boxes.iter().enumerate() {
            let bins = filter.bins(simd, member);
            for axis in 0..N {
                filter.begun[axis][bins[axis] as usize] |= 1 << index;
                filter.not_ended[axis][bins[N + axis] as usize] |= 1 << index;
            }
        }
        for axis in 0..N {
            for bin in 1..BINS {
                filter.begun[axis][bin] |= filter.begun[axis][bin - 1];
                filter.not_ended[axis][BINS - 1 - bin] |= filter.not_ended[axis][BINS - bin];
            }
        }
        filter
    }

    /// The bins of a box's least corner, and then those of its greatest.
    #[inline(always)]
    fn bins<S: Simd>(&self, simd: S, bounds: &Aabb<N>) -> [u32; LANES] {
        let mut corners = [0.0; LANES];
        corners[..N].copy_from_slice(&bounds.min);
        corners[N..2 * N].copy_from_slice(&bounds.max);
        let offsets = f32x8::load_array(simd, corners) - f32x8::load_array(simd, self.origin);
        let scaled = offsets * f32x8::load_array(simd, self.bins_per_length) + (ROUNDER + 1.0);
        // A distance that overflows can give NaN, which `min` turns into the last bin.
        let below_last = wide::min(scaled, f32x8::splat(simd, ROUNDER + (BINS - 1) as f32));
        (wide::max(below_last, f32x8::splat(simd, ROUNDER)).to_bits() & (BINS as u32 - 1)).to_array()
    }

    #[inline(always)]
    pub fn may_overlap<S: Simd>(&self, simd: S, other: &Aabb<N>) -> bool {
        let bins = self.bins(simd, other);
        let mut shared = u64::MAX;
        for axis in 0..N {
            shared &= self.begun[axis][bins[N + axis] as usize] & self.not_ended[axis][bins[axis] as usize];
        }
        shared != 0
    }
}
