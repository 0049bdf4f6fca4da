//! The vectors of eight consecutive particles, a *pack*, stored an axis to a register.

use std::array;

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_exec::LANES;

/// Unlike [`Lanes`](crate::lanes::Lanes) it is plain floats, so a buffer of them can be used as flat memory.
pub(crate) type Octet<const N: usize> = [[f32; LANES]; N];

/// The same memory as plain vectors.
#[inline(always)]
pub(crate) fn as_vectors<const N: usize>(octets: &mut [Octet<N>]) -> &mut [[f32; N]] {
    octets.as_flattened_mut().as_flattened_mut().as_chunks_mut().0
}

#[inline(always)]
pub(crate) fn get<const N: usize>(octets: &[Octet<N>], row: usize) -> [f32; N] {
    let octet: &Octet<N> = &octets[row / LANES];
    array::from_fn(|axis| octet[axis][row % LANES])
}

#[inline(always)]
pub(crate) fn set<const N: usize>(octets: &mut [Octet<N>], row: usize, vector: [f32; N]) {
    let octet: &mut Octet<N> = &mut octets[row / LANES];
    for axis in 0..N {
        octet[axis][row % LANES] = vector[axis];
    }
}

#[inline(always)]
pub(crate) fn load<S: Simd, const N: usize>(simd: S, octet: &Octet<N>) -> [f32x8<S>; N] {
    let mut vector: [f32x8<S>; N] = [f32x8::splat(simd, 0.0); N];
    for axis in 0..N {
        vector[axis] = f32x8::load_array_ref(simd, &octet[axis]);
    }
    vector
}

#[inline(always)]
pub(crate) fn store<S: Simd, const N: usize>(octet: &mut Octet<N>, vector: [f32x8<S>; N]) {
    for axis in 0..N {
        vector[axis].store_array(&mut octet[axis]);
    }
}
