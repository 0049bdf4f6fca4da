//! Helpers for axis-aligned bounding boxes.

use std::array;

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use throng_exec::{greater, lesser};
use throng_pairs::Aabb;

use crate::math::{self, wide};

/// Accumulates the bounding box of many points, eight at a time. Each lane has a box of its own.
pub(crate) struct WideBounds<S: Simd, const N: usize> {
    min: [f32x8<S>; N],
    max: [f32x8<S>; N],
}

impl<S: Simd, const N: usize> WideBounds<S, N> {
    #[inline(always)]
    pub fn empty(simd: S) -> Self {
        Self { min: [f32x8::splat(simd, f32::MAX); N], max: [f32x8::splat(simd, f32::MIN); N] }
    }

    #[inline(always)]
    pub fn add_points(&mut self, lanes: mask32x8<S>, points: [f32x8<S>; N]) {
        for axis in 0..N {
            self.min[axis] = lanes.select(wide::min(self.min[axis], points[axis]), self.min[axis]);
            self.max[axis] = lanes.select(wide::max(self.max[axis], points[axis]), self.max[axis]);
        }
    }

    #[inline(always)]
    pub fn add_balls(&mut self, lanes: mask32x8<S>, centers: [f32x8<S>; N], radius: f32x8<S>) {
        let mut lower = centers;
        let mut upper = centers;
        for axis in 0..N {
            lower[axis] -= radius;
            upper[axis] += radius;
        }
        self.add_points(lanes, lower);
        self.add_points(lanes, upper);
    }

    /// The union of the boxes of all lanes.
    #[inline(always)]
    pub fn to_aabb(&self) -> Aabb<N> {
        let mut bounds = Aabb { min: [f32::MAX; N], max: [f32::MIN; N] };
        for axis in 0..N {
            bounds.min[axis] = self.min[axis].to_array().into_iter().fold(f32::MAX, lesser);
            bounds.max[axis] = self.max[axis].to_array().into_iter().fold(f32::MIN, greater);
        }
        bounds
    }
}

pub(crate) fn union<const N: usize>(a: Aabb<N>, b: Aabb<N>) -> Aabb<N> {
    Aabb {
        min: array::from_fn(|axis| lesser(a.min[axis], b.min[axis])),
        max: array::from_fn(|axis| greater(a.max[axis], b.max[axis])),
    }
}

pub(crate) fn translated<const N: usize>(Aabb { min, max }: Aabb<N>, translation: [f32; N]) -> Aabb<N> {
    Aabb { min: math::add(min, translation), max: math::add(max, translation) }
}

/// Expands a box by `margin` on every side, and clamps it to finite coordinates. A margin of zero is how
/// callers make a box valid for a tree query.
pub(crate) fn expanded<const N: usize>(Aabb { min, max }: Aabb<N>, margin: f32) -> Aabb<N> {
    Aabb { min: min.map(|x| greater(x - margin, f32::MIN)), max: max.map(|x| lesser(x + margin, f32::MAX)) }
}
