//! Transposing between records (an array of structures) and SIMD registers (a structure of arrays).

use fearless_simd::{Simd, f32x4, f32x8, prelude::*};

use crate::LANES;

/// Loads floats `first..first + 4` of eight records into four registers, with each record in one lane.
#[inline(always)]
pub fn transpose<S: Simd>(simd: S, records: [&[f32]; LANES], first: usize) -> [f32x8<S>; 4] {
    let mut rows = [f32x8::splat(simd, 0.0); 4];
    for row in 0..4 {
        let low = f32x4::from_slice(simd, &records[row][first..first + 4]);
        rows[row] = low.combine(f32x4::from_slice(simd, &records[row + 4][first..first + 4]));
    }
    transpose_halves(rows)
}

/// The inverse of [`transpose`]: each lane of four registers becomes a record of four floats.
#[inline(always)]
pub fn untranspose<S: Simd>(registers: [f32x8<S>; 4]) -> [[f32; 4]; LANES] {
    let rows = transpose_halves(registers);
    let mut records = [[0.0; 4]; LANES];
    for row in 0..4 {
        let (low, high) = rows[row].split();
        (records[row], records[row + 4]) = (low.to_array(), high.to_array());
    }
    records
}

/// Transposes the 4 × 4 matrix in the low halves, and that in the high halves.
#[inline(always)]
fn transpose_halves<S: Simd>(rows: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
    let (a, b) = zip_halves(rows[0], rows[2]);
    let (c, d) = zip_halves(rows[1], rows[3]);
    let (first, second) = zip_halves(a, c);
    let (third, fourth) = zip_halves(b, d);
    [first, second, third, fourth]
}

/// Interleaves `a` and `b` within each 128-bit half, as x86's `unpcklps` and `unpckhps` do.
#[inline(always)]
fn zip_halves<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> (f32x8<S>, f32x8<S>) {
    // AVX2 does both halves at once, which the compiler does not see from the portable form.
    #[cfg(target_arch = "x86_64")]
    if let fearless_simd::Level::Avx2(avx2) = a.simd.level() {
        use std::arch::x86_64::{_mm256_unpackhi_ps, _mm256_unpacklo_ps};
        fearless_simd::kernel!(
            #[inline(always)]
            fn unpack(avx2: Avx2, a: [f32; LANES], b: [f32; LANES]) -> [[f32; LANES]; 2] {
                let a = f32x8::simd_from(avx2, a).into();
                let b = f32x8::simd_from(avx2, b).into();
                let low = f32x8::simd_from(avx2, _mm256_unpacklo_ps(a, b));
                [low.to_array(), f32x8::simd_from(avx2, _mm256_unpackhi_ps(a, b)).to_array()]
            }
        );
        let [low, high] = unpack(avx2, a.to_array(), b.to_array());
        return (f32x8::simd_from(a.simd, low), f32x8::simd_from(a.simd, high));
    }
    let (a_low, a_high) = a.split();
    let (b_low, b_high) = b.split();
    let low = a_low.interleave(b_low);
    let high = a_high.interleave(b_high);
    (low.0.combine(high.0), low.1.combine(high.1))
}
