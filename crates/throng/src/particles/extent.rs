//! The box around many vectors, gathered eight at a time.

use std::array;

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use throng_exec::{greater, lesser};
use throng_pairs::Aabb;

use crate::math::wide;

pub(super) struct Extent<S: Simd, const N: usize> {
    low: [f32x8<S>; N],
    high: [f32x8<S>; N],
}

impl<S: Simd, const N: usize> Extent<S, N> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self { low: [f32x8::splat(simd, f32::MAX); N], high: [f32x8::splat(simd, f32::MIN); N] }
    }

    #[inline(always)]
    pub fn take(&mut self, lanes: mask32x8<S>, vector: [f32x8<S>; N]) {
        for axis in 0..N {
            self.low[axis] = lanes.select(wide::min(self.low[axis], vector[axis]), self.low[axis]);
            self.high[axis] = lanes.select(wide::max(self.high[axis], vector[axis]), self.high[axis]);
        }
    }

    /// Takes all that is within `reach` of each point.
    #[inline(always)]
    pub fn take_around(&mut self, lanes: mask32x8<S>, mut points: [f32x8<S>; N], reach: f32x8<S>) {
        let mut beyond: [f32x8<S>; N] = points;
        for axis in 0..N {
            (points[axis], beyond[axis]) = (points[axis] - reach, beyond[axis] + reach);
        }
        self.take(lanes, points);
        self.take(lanes, beyond);
    }

    #[inline(always)]
    pub fn bounds(&self) -> Aabb<N> {
        let mut bounds: Aabb<N> = nothing();
        for axis in 0..N {
            bounds.min[axis] = self.low[axis].to_array().into_iter().fold(f32::MAX, lesser);
            bounds.max[axis] = self.high[axis].to_array().into_iter().fold(f32::MIN, greater);
        }
        bounds
    }
}

/// A box that is inside out, to which others can be added.
pub(super) const fn nothing<const N: usize>() -> Aabb<N> {
    Aabb { min: [f32::MAX; N], max: [f32::MIN; N] }
}

pub(super) fn union<const N: usize>(a: Aabb<N>, b: Aabb<N>) -> Aabb<N> {
    Aabb {
        min: array::from_fn(|axis| lesser(a.min[axis], b.min[axis])),
        max: array::from_fn(|axis| greater(a.max[axis], b.max[axis])),
    }
}

/// It stays finite, whatever the margin.
pub(super) fn grown<const N: usize>(Aabb { min, max }: Aabb<N>, speculative_distance: f32) -> Aabb<N> {
    Aabb {
        min: min.map(|x| greater(x - speculative_distance, f32::MIN)),
        max: max.map(|x| lesser(x + speculative_distance, f32::MAX)),
    }
}
