//! Eight boxes in SIMD lanes, with one register for each coordinate.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use throng_exec::{LANES, transpose};

use crate::Aabb;

#[derive(Clone, Copy)]
pub(crate) struct WideAabb<S: Simd, const N: usize> {
    pub min: [f32x8<S>; N],
    pub max: [f32x8<S>; N],
}

impl<S: Simd, const N: usize> WideAabb<S, N> {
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
        let boxes = boxes.map(|aabb| Aabb::coordinates(std::slice::from_ref(aabb)));
        let head = transpose(simd, boxes, 0);
        let tail = transpose(simd, boxes, 2 * N - 4);
        let mut lanes = Self { min: [head[0]; N], max: [head[0]; N] };
        for axis in 0..N {
            lanes.min[axis] = head[axis];
            lanes.max[axis] = tail[4 - N + axis];
        }
        lanes
    }

    #[inline(always)]
    pub fn overlaps(&self, other: &Self) -> mask32x8<S> {
        let mut all = self.min[0].simd_le(other.max[0]) & other.min[0].simd_le(self.max[0]);
        for axis in 1..N {
            all &= self.min[axis].simd_le(other.max[axis]) & other.min[axis].simd_le(self.max[axis]);
        }
        all
    }
}

/// The eight boxes from index `first` on. If fewer are left, the last box is repeated.
#[inline(always)]
pub(crate) fn group<const N: usize>(boxes: &[Aabb<N>], first: usize) -> [&Aabb<N>; LANES] {
    match boxes[first..].first_chunk::<LANES>() {
        Some(group) => group.each_ref(),
        None => std::array::from_fn(|lane| &boxes[(first + lane).min(boxes.len() - 1)]),
    }
}

#[inline(always)]
pub(crate) fn all_valid<S: Simd, const N: usize>(simd: S, boxes: &[Aabb<N>]) -> bool {
    let (groups, rest) = boxes.as_chunks::<LANES>();
    let mut valid = mask32x8::splat(simd, true);
    for group in groups {
        let WideAabb { min, max } = WideAabb::gather(simd, group.each_ref());
        for axis in 0..N {
            valid &= min[axis].simd_ge(f32::MIN) & min[axis].simd_le(max[axis]) & max[axis].simd_le(f32::MAX);
        }
    }
    valid.all_true() && rest.iter().all(|aabb| aabb.validate().is_ok())
}
