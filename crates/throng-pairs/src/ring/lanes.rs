//! Eight boxes side by side, a coordinate to a register.

use fearless_simd::{Simd, f32x4, f32x8, mask32x8, prelude::*};
use throng_exec::LANES;

use crate::Aabb;

#[derive(Clone, Copy)]
pub(super) struct BoxLanes<S: Simd, const N: usize> {
    pub min: [f32x8<S>; N],
    pub max: [f32x8<S>; N],
}

impl<S: Simd, const N: usize> BoxLanes<S, N> {
    /// The same box in every lane.
    #[inline(always)]
    pub fn splat(simd: S, aabb: &Aabb<N>) -> Self {
        let mut lanes = Self { min: [f32x8::splat(simd, 0.0); N], max: [f32x8::splat(simd, 0.0); N] };
        for axis in 0..N {
            lanes.min[axis] = f32x8::splat(simd, aabb.min[axis]);
            lanes.max[axis] = f32x8::splat(simd, aabb.max[axis]);
        }
        lanes
    }

    /// Transposes eight boxes: their first four coordinates, and in 3D their last four as well.
    #[inline(always)]
    pub fn gather(simd: S, boxes: [&Aabb<N>; LANES]) -> Self {
        let (head, tail) = (transpose(simd, boxes, 0), transpose(simd, boxes, 2 * N - 4));
        let mut lanes = Self { min: [head[0]; N], max: [head[0]; N] };
        for axis in 0..N {
            lanes.min[axis] = head[axis];
            lanes.max[axis] = tail[4 - N + axis];
        }
        lanes
    }

    #[inline(always)]
    pub fn overlaps(&self, other: &Self) -> mask32x8<S> {
        let mut all: mask32x8<S> = self.min[0].simd_le(other.max[0]) & other.min[0].simd_le(self.max[0]);
        for axis in 1..N {
            all &= self.min[axis].simd_le(other.max[axis]) & other.min[axis].simd_le(self.max[axis]);
        }
        all
    }
}

/// Four coordinates of each box, from number `first` on.
#[inline(always)]
fn transpose<S: Simd, const N: usize>(simd: S, boxes: [&Aabb<N>; LANES], first: usize) -> [f32x8<S>; 4] {
    let mut rows: [f32x8<S>; 4] = [f32x8::splat(simd, 0.0); 4];
    for row in 0..4 {
        let low: f32x4<S> = f32x4::from_slice(simd, &boxes[row].coordinates()[first..first + 4]);
        rows[row] = low.combine(f32x4::from_slice(simd, &boxes[row + 4].coordinates()[first..first + 4]));
    }
    let (a, b) = zip_halves(rows[0], rows[2]);
    let (c, d) = zip_halves(rows[1], rows[3]);
    let ((first, second), (third, fourth)) = (zip_halves(a, c), zip_halves(b, d));
    [first, second, third, fourth]
}

/// Interleaves the low halves of `a` and `b`, and beside that their high halves.
#[inline(always)]
fn zip_halves<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> (f32x8<S>, f32x8<S>) {
    // AVX2 does both halves at once, which the compiler does not see from the portable form.
    #[cfg(target_arch = "x86_64")]
    if let fearless_simd::Level::Avx2(avx2) = a.simd.level() {
        use std::arch::x86_64::{_mm256_unpackhi_ps, _mm256_unpacklo_ps};
        fearless_simd::kernel!(
            #[inline(always)]
            fn unpack(avx2: Avx2, a: [f32; LANES], b: [f32; LANES]) -> [[f32; LANES]; 2] {
                let (a, b) = (f32x8::simd_from(avx2, a).into(), f32x8::simd_from(avx2, b).into());
                let low: f32x8<_> = f32x8::simd_from(avx2, _mm256_unpacklo_ps(a, b));
                [low.to_array(), f32x8::simd_from(avx2, _mm256_unpackhi_ps(a, b)).to_array()]
            }
        );
        let [low, high] = unpack(avx2, a.to_array(), b.to_array());
        return (f32x8::simd_from(a.simd, low), f32x8::simd_from(a.simd, high));
    }
    let ((a_low, a_high), (b_low, b_high)) = (a.split(), b.split());
    let (low, high) = (a_low.interleave(b_low), a_high.interleave(b_high));
    (low.0.combine(high.0), low.1.combine(high.1))
}

/// The groups of eight in `boxes`. The last box fills up a short last group.
#[inline(always)]
pub(super) fn group<const N: usize>(boxes: &[Aabb<N>], first: usize) -> [&Aabb<N>; LANES] {
    match boxes[first..].first_chunk::<LANES>() {
        Some(group) => group.each_ref(),
        None => std::array::from_fn(|lane| &boxes[(first + lane).min(boxes.len() - 1)]),
    }
}

#[inline(always)]
pub(crate) fn all_valid<S: Simd, const N: usize>(simd: S, boxes: &[Aabb<N>]) -> bool {
    let (groups, rest) = boxes.as_chunks::<LANES>();
    let mut valid: mask32x8<S> = mask32x8::splat(simd, true);
    for group in groups {
        let BoxLanes { min, max } = BoxLanes::gather(simd, group.each_ref());
        for axis in 0..N {
            valid &= min[axis].simd_ge(f32::MIN) & min[axis].simd_le(max[axis]) & max[axis].simd_le(f32::MAX);
        }
    }
    valid.all_true() && rest.iter().all(|aabb| aabb.validate().is_ok())
}
