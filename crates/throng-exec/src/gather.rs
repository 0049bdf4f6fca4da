//! Eight records of four floats, from anywhere in an array to lanes and back.
#![expect(
    unsafe_code,
    reason = "one check of eight indexes, where eight checks spill the solver's registers"
)]

use fearless_simd::{Simd, f32x8, prelude::*, u32x8};

use crate::{LANES, transpose, untranspose};

/// # Panics
/// If an index is out of range.
#[inline(always)]
pub fn gather<S: Simd>(simd: S, records: &[[f32; 4]], indexes: &[u32; LANES]) -> [f32x8<S>; 4] {
    check(simd, records.len(), indexes);
    let mut chosen: [&[f32]; LANES] = [&[]; LANES];
    for lane in 0..LANES {
        // SAFETY: every index was checked.
        chosen[lane] = unsafe { records.get_unchecked(indexes[lane] as usize) };
    }
    transpose(simd, chosen, 0)
}

/// Of two lanes with one index, the later wins.
///
/// # Panics
/// If an index is out of range.
#[inline(always)]
pub fn scatter<S: Simd>(records: &mut [[f32; 4]], indexes: &[u32; LANES], values: [f32x8<S>; 4]) {
    check(values[0].simd, records.len(), indexes);
    let values: [[f32; 4]; LANES] = untranspose(values);
    for lane in 0..LANES {
        // SAFETY: every index was checked.
        *unsafe { records.get_unchecked_mut(indexes[lane] as usize) } = values[lane];
    }
}

#[inline(always)]
fn check<S: Simd>(simd: S, len: usize, indexes: &[u32; LANES]) {
    // Cutting the length to 32 bits only makes it smaller.
    assert!(u32x8::load_array_ref(simd, indexes).simd_lt(len as u32).all_true(), "an index is out of range");
}
