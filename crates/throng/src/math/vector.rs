//! Vector arithmetic on arrays, whose components may be scalars or wide.
//!
//! These are plain loops without closures, so that they inline into a kernel and are compiled for its
//! instruction set.

use std::ops::{Add, Mul, Sub};

/// An `f32`, an `f64`, or a wide float.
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

/// Multiplies component by component.
#[inline(always)]
pub(crate) fn mul<T: Real, const N: usize>(mut a: [T; N], b: [T; N]) -> [T; N] {
    for axis in 0..N {
        a[axis] = a[axis] * b[axis];
    }
    a
}

#[inline(always)]
pub(crate) fn sum<T: Real, const N: usize>(components: [T; N]) -> T {
    let mut sum = components[0];
    for axis in 1..N {
        sum = sum + components[axis];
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

/// The components of a vector along three orthonormal `axes`: `Rᵀ v`, where the axes are the columns of `R`.
#[inline(always)]
pub(crate) fn to_basis<T: Real>(axes: &[[T; 3]; 3], vector: [T; 3]) -> [T; 3] {
    [dot(axes[0], vector), dot(axes[1], vector), dot(axes[2], vector)]
}

/// The vector with these `components` along three `axes`: `R v`, where the axes are the columns of `R`.
#[inline(always)]
pub(crate) fn from_basis<T: Real>(axes: &[[T; 3]; 3], components: [T; 3]) -> [T; 3] {
    add(add(scale(axes[0], components[0]), scale(axes[1], components[1])), scale(axes[2], components[2]))
}

/// The nearest finite `f32`.
pub(crate) fn saturate(value: f64) -> f32 {
    (value as f32).clamp(f32::MIN, f32::MAX)
}
