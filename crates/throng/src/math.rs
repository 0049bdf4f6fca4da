//! Vector arithmetic on arrays, of floats or of SIMD lanes alike.
//!
//! Plain loops, not closures, so that all of it inlines into a kernel's instruction set.

use std::ops::{Add, Mul, Sub};

/// An `f32`, or eight of them.
pub(crate) trait Real:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Mul<f32, Output = Self>
{
}

impl<T: Copy + Add<Output = T> + Sub<Output = T> + Mul<Output = T> + Mul<f32, Output = T>> Real for T {}

#[inline(always)]
pub(crate) fn add<T: Real, const N: usize>(mut a: [T; N], b: [T; N]) -> [T; N] {
    for axis in 0..N {
        a[axis] = a[axis] + b[axis];
    }
    a
}

#[inline(always)]
pub(crate) fn sub<T: Real, const N: usize>(mut a: [T; N], b: [T; N]) -> [T; N] {
    for axis in 0..N {
        a[axis] = a[axis] - b[axis];
    }
    a
}

#[inline(always)]
pub(crate) fn scale<T: Copy + Mul<F, Output = T>, F: Copy, const N: usize>(
    mut a: [T; N],
    factor: F,
) -> [T; N] {
    for axis in 0..N {
        a[axis] = a[axis] * factor;
    }
    a
}

#[inline(always)]
pub(crate) fn dot<T: Real, const N: usize>(a: [T; N], b: [T; N]) -> T {
    let mut sum: T = a[0] * b[0];
    for axis in 1..N {
        sum = sum + a[axis] * b[axis];
    }
    sum
}

#[inline(always)]
pub(crate) fn cross<T: Real>(a: [T; 3], b: [T; 3]) -> [T; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// The nearest finite `f32`.
pub(crate) fn saturate(value: f64) -> f32 {
    (value as f32).clamp(f32::MIN, f32::MAX)
}
