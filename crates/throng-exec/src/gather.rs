//! Gathering eight records of four or eight floats from an array into SIMD lanes, and scattering them back.
#![expect(
    unsafe_code,
    reason = "one check of eight indexes, where eight checks spill the solver's registers"
)]

use fearless_simd::{Simd, f32x8, prelude::*, u32x8};

use crate::{LANES, transpose, untranspose};

/// Loads the records at `indexes`, so that register `i` holds float `i` of each record. For records of four
/// floats, the last four registers are zero.
///
/// # Panics
/// If an index is out of range.
#[inline(always)]
pub fn gather<S: Simd, R: AsRef<[f32]>>(simd: S, records: &[R], indexes: &[u32; LANES]) -> [f32x8<S>; 8] {
    check_indexes(simd, records.len(), indexes);
    let mut chosen: [&[f32]; LANES] = [&[]; LANES];
    for lane in 0..LANES {
        // SAFETY: every index was checked.
        chosen[lane] = unsafe { records.get_unchecked(indexes[lane] as usize) }.as_ref();
    }
    let mut values = [f32x8::splat(simd, 0.0); 8];
    values[..4].copy_from_slice(&transpose(simd, chosen, 0));
    if chosen[0].len() == 8 {
        values[4..].copy_from_slice(&transpose(simd, chosen, 4));
    }
    values
}

/// Stores `values` in the records at `indexes`, as the inverse of [`gather`]. If two lanes have the same
/// index, the higher lane is stored last.
///
/// # Panics
/// If an index is out of range.
#[inline(always)]
pub fn scatter<S: Simd, R: AsMut<[f32]>>(records: &mut [R], indexes: &[u32; LANES], values: [f32x8<S>; 8]) {
    check_indexes(values[0].simd, records.len(), indexes);
    let [a, b, c, d, e, f, g, h] = values;
    let indexes = *indexes;
    let heads = untranspose([a, b, c, d]);
    let tails = untranspose([e, f, g, h]);
    for lane in 0..LANES {
        // SAFETY: every index was checked.
        let record = unsafe { records.get_unchecked_mut(indexes[lane] as usize) }.as_mut();
        record[..4].copy_from_slice(&heads[lane]);
        if record.len() == 8 {
            record[4..].copy_from_slice(&tails[lane]);
        }
    }
}

#[inline(always)]
fn check_indexes<S: Simd>(simd: S, len: usize, indexes: &[u32; LANES]) {
    // Truncating the length to 32 bits can only make the check stricter.
    assert!(u32x8::load_array_ref(simd, indexes).simd_lt(len as u32).all_true(), "an index is out of range");
}
