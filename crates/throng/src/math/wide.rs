//! Operations on wide floats, of eight lanes, that give the same bits on every platform.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use throng_exec::LANES;
pub(crate) use throng_exec::{wide_max as max, wide_min as min};

use crate::math;

/// Up to this angle, in radians, three terms of the series for `tan(θ/2)` are right to 3 parts in a million.
const MAX_SERIES_ANGLE: f32 = 0.4;

/// The tangent is infinite at half a turn. This comes as near to that as rounding allows, and its fourth
/// power is finite.
const MAX_HALF_TANGENT: f32 = 1e7;

/// Copies one vector to every lane.
#[inline(always)]
pub(crate) fn splat<S: Simd, const N: usize>(simd: S, vector: [f32; N]) -> [f32x8<S>; N] {
    let mut lanes = [f32x8::splat(simd, 0.0); N];
    for axis in 0..N {
        lanes[axis] = f32x8::splat(simd, vector[axis]);
    }
    lanes
}

/// Extracts the vector in one lane.
#[inline(always)]
pub(crate) fn lane<S: Simd, const N: usize>(lanes: [f32x8<S>; N], lane: usize) -> [f32; N] {
    let mut vector = [0.0; N];
    for axis in 0..N {
        vector[axis] = lanes[axis][lane];
    }
    vector
}

/// Replaces the vector in one lane.
#[inline(always)]
pub(crate) fn set_lane<S: Simd, const N: usize>(lanes: &mut [f32x8<S>; N], lane: usize, vector: [f32; N]) {
    for axis in 0..N {
        lanes[axis][lane] = vector[axis];
    }
}

#[inline(always)]
pub(crate) fn min_of<S: Simd, const K: usize>(values: [f32x8<S>; K]) -> f32x8<S> {
    let mut lowest = values[0];
    for component in 1..K {
        lowest = min(lowest, values[component]);
    }
    lowest
}

#[inline(always)]
pub(crate) fn max_of<S: Simd, const K: usize>(values: [f32x8<S>; K]) -> f32x8<S> {
    let mut highest = values[0];
    for component in 1..K {
        highest = max(highest, values[component]);
    }
    highest
}

/// Clamps `value` to the range from `-limit` to `limit`. NaN becomes `-limit`.
#[inline(always)]
pub(crate) fn clamp_abs<S: Simd>(value: f32x8<S>, limit: f32x8<S>) -> f32x8<S> {
    min(max(value, -limit), limit)
}

#[inline(always)]
pub(crate) fn abs<S: Simd, const K: usize>(mut values: [f32x8<S>; K]) -> [f32x8<S>; K] {
    for component in 0..K {
        values[component] = values[component].abs();
    }
    values
}

/// -1 below zero, and otherwise 1.
#[inline(always)]
pub(crate) fn sign<S: Simd>(value: f32x8<S>) -> f32x8<S> {
    value.simd_lt(0.0).select(f32x8::splat(value.simd, -1.0), f32x8::splat(value.simd, 1.0))
}

/// The greater of `value` and zero. NaN becomes zero.
#[inline(always)]
pub(crate) fn max_zero<S: Simd>(value: f32x8<S>) -> f32x8<S> {
    max(value, f32x8::splat(value.simd, 0.0))
}

/// `value` in the lanes of `mask`, and zero in the others.
#[inline(always)]
pub(crate) fn masked<S: Simd>(mask: mask32x8<S>, value: f32x8<S>) -> f32x8<S> {
    f32x8::from_bits(mask.to_vector().cast_unsigned() & value.to_bits())
}

/// `1 / value`, or zero where `value` is negative, or too small to have a finite reciprocal.
#[inline(always)]
pub(crate) fn recip_or_zero<S: Simd>(value: f32x8<S>) -> f32x8<S> {
    masked(value.simd_ge(f32::MIN_POSITIVE), value.recip())
}

/// `a` in the lanes of `mask`, and `b` in the others.
#[inline(always)]
pub(crate) fn select<S: Simd, const K: usize>(
    mask: mask32x8<S>,
    mut a: [f32x8<S>; K],
    b: [f32x8<S>; K],
) -> [f32x8<S>; K] {
    for component in 0..K {
        a[component] = mask.select(a[component], b[component]);
    }
    a
}

/// The unit vector along `vector`, or `otherwise` in the lanes where `vector` is too short to have a
/// direction.
#[inline(always)]
pub(crate) fn normalize_or<S: Simd, const N: usize>(
    mut vector: [f32x8<S>; N],
    otherwise: [f32x8<S>; N],
) -> [f32x8<S>; N] {
    let length = math::dot(vector, vector).sqrt();
    for axis in 0..N {
        vector[axis] /= length;
    }
    select(length.simd_gt(1e-15), vector, otherwise)
}

/// `tan(θ/2) / θ`, given `θ²`. It lets a kernel rotate by `θ` without trigonometry, unless `θ` is large.
#[inline(always)]
pub(crate) fn half_tangent_ratio<S: Simd>(squared: f32x8<S>) -> f32x8<S> {
    let series = (squared * (1.0 / 240.0) + 1.0 / 24.0) * squared + 0.5;
    let is_large = squared.simd_gt(MAX_SERIES_ANGLE * MAX_SERIES_ANGLE);
    if is_large.all_false() {
        return series;
    }
    is_large.select(f32x8::simd_from(squared.simd, exact_half_tangent_ratios(squared.to_array())), series)
}

#[cold]
#[inline(never)]
fn exact_half_tangent_ratios(squares: [f32; LANES]) -> [f32; LANES] {
    squares.map(|squared| {
        let angle = squared.sqrt();
        libm::tanf(0.5 * angle).clamp(-MAX_HALF_TANGENT, MAX_HALF_TANGENT) / angle
    })
}
