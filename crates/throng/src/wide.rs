//! Small operations on eight lanes that give the same bits everywhere.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

#[inline(always)]
pub(crate) fn least<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> f32x8<S> {
    a.simd_lt(b).select(a, b)
}

#[inline(always)]
pub(crate) fn most<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> f32x8<S> {
    a.simd_gt(b).select(a, b)
}

/// `value`, or zero if that is more. NaN becomes zero.
#[inline(always)]
pub(crate) fn positive<S: Simd>(value: f32x8<S>) -> f32x8<S> {
    most(value, f32x8::splat(value.simd, 0.0))
}

/// `value` in the lanes of `mask`, and zero in the others.
#[inline(always)]
pub(crate) fn only<S: Simd>(mask: mask32x8<S>, value: f32x8<S>) -> f32x8<S> {
    mask.select(value, f32x8::splat(value.simd, 0.0))
}

/// `1 / value`, or zero where `value` is too small to have a finite one.
#[inline(always)]
pub(crate) fn inverse<S: Simd>(value: f32x8<S>) -> f32x8<S> {
    only(value.simd_ge(f32::MIN_POSITIVE), value.recip())
}

/// `a` in the lanes of `mask`, and `b` in the others.
#[inline(always)]
pub(crate) fn pick<S: Simd, const K: usize>(
    mask: mask32x8<S>,
    mut a: [f32x8<S>; K],
    b: [f32x8<S>; K],
) -> [f32x8<S>; K] {
    for part in 0..K {
        a[part] = mask.select(a[part], b[part]);
    }
    a
}
