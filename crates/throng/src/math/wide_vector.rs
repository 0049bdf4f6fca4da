//! The vectors of a block of eight consecutive particles, stored so that each axis fills one SIMD register.

use std::array;

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_exec::LANES;

/// Unlike [`Lanes`](super::Lanes), this is an array of plain floats, so a buffer of them can be reused as
/// flat memory.
pub(crate) type WideVector<const N: usize> = [[f32; LANES]; N];

/// Reinterprets the same memory as plain vectors. It does not transpose them.
#[inline(always)]
pub(crate) fn as_vectors<const N: usize>(vectors: &mut [WideVector<N>]) -> &mut [[f32; N]] {
    vectors.as_flattened_mut().as_flattened_mut().as_chunks_mut().0
}

#[inline(always)]
pub(crate) fn get<const N: usize>(vectors: &[WideVector<N>], row: usize) -> [f32; N] {
    let wide_vector = &vectors[row / LANES];
    array::from_fn(|axis| wide_vector[axis][row % LANES])
}

#[inline(always)]
pub(crate) fn set<const N: usize>(vectors: &mut [WideVector<N>], row: usize, vector: [f32; N]) {
    let wide_vector = &mut vectors[row / LANES];
    for axis in 0..N {
        wide_vector[axis][row % LANES] = vector[axis];
    }
}

#[inline(always)]
pub(crate) fn load<S: Simd, const N: usize>(simd: S, wide_vector: &WideVector<N>) -> [f32x8<S>; N] {
    let mut vector = [f32x8::splat(simd, 0.0); N];
    for axis in 0..N {
        vector[axis] = f32x8::load_array_ref(simd, &wide_vector[axis]);
    }
    vector
}

#[inline(always)]
pub(crate) fn store<S: Simd, const N: usize>(wide_vector: &mut WideVector<N>, vector: [f32x8<S>; N]) {
    for axis in 0..N {
        vector[axis].store_array(&mut wide_vector[axis]);
    }
}
