//! Vector arithmetic on arrays, of floats or of SIMD lanes alike.
//!
//! Plain loops, not closures, so that all of it inlines into a kernel's instruction set.

use std::ops::{Add, Mul, Sub};

/// An `f32`, an `f64`, or eight lanes.
pub(crate) trait Real: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> {}

impl<T: Copy + Add<Output = T> + Sub<Output = T> + Mul<Output = T>> Real for T {}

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

/// Part by part.
#[inline(always)]
pub(crate) fn mul<T: Real, const N: usize>(mut a: [T; N], b: [T; N]) -> [T; N] {
    for axis in 0..N {
        a[axis] = a[axis] * b[axis];
    }
    a
}

#[inline(always)]
pub(crate) fn sum<T: Real, const N: usize>(parts: [T; N]) -> T {
    let mut sum: T = parts[0];
    for axis in 1..N {
        sum = sum + parts[axis];
    }
    sum
}

#[inline(always)]
pub(crate) fn dot<T: Real, const N: usize>(a: [T; N], b: [T; N]) -> T {
    sum(mul(a, b))
}

#[inline(always)]
pub(crate) fn cross<T: Real>(a: [T; 3], b: [T; 3]) -> [T; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// A vector's parts along three `axes`.
#[inline(always)]
pub(crate) fn to_basis<T: Real>(axes: &[[T; 3]; 3], vector: [T; 3]) -> [T; 3] {
    [dot(axes[0], vector), dot(axes[1], vector), dot(axes[2], vector)]
}

/// The vector with these `parts` along three `axes`.
#[inline(always)]
pub(crate) fn from_basis<T: Real>(axes: &[[T; 3]; 3], parts: [T; 3]) -> [T; 3] {
    add(add(scale(axes[0], parts[0]), scale(axes[1], parts[1])), scale(axes[2], parts[2]))
}

/// The nearest finite `f32`.
pub(crate) fn saturate(value: f64) -> f32 {
    (value as f32).clamp(f32::MIN, f32::MAX)
}
