//! The minimum and maximum of wide floats, with the same bits on every target.
//!
//! `fearless_simd` leaves its own `min` and `max` undefined for NaN and for zeros of either sign. Here each
//! is a comparison and a select, which is also how x86 defines `minps` and `maxps`.

use fearless_simd::{Simd, f32x8, prelude::*};

macro_rules! compare_and_select {
    ($(#[$doc:meta])* $name:ident: $compare:ident, $avx:ident, $sse:ident) => {
        $(#[$doc])*
        #[inline(always)]
        pub fn $name<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> f32x8<S> {
            #[cfg(target_arch = "x86_64")]
            {
                use std::arch::x86_64::{$avx, $sse};

                use fearless_simd::{Level, f32x4};

                fearless_simd::kernel!(
                    #[inline(always)]
                    fn with_avx2(avx2: Avx2, a: [f32; 8], b: [f32; 8]) -> [f32; 8] {
                        let chosen = $avx(f32x8::simd_from(avx2, a).into(), f32x8::simd_from(avx2, b).into());
                        f32x8::simd_from(avx2, chosen).to_array()
                    }
                );
                fearless_simd::kernel!(
                    #[inline(always)]
                    fn with_sse2(sse2: Sse2, a: [f32; 4], b: [f32; 4]) -> [f32; 4] {
                        let chosen = $sse(f32x4::simd_from(sse2, a).into(), f32x4::simd_from(sse2, b).into());
                        f32x4::simd_from(sse2, chosen).to_array()
                    }
                );
                match a.simd.level() {
                    Level::Avx2(avx2) => {
                        return f32x8::simd_from(a.simd, with_avx2(avx2, a.to_array(), b.to_array()));
                    }
                    Level::Sse2(sse2) => {
                        let (a_low, a_high) = a.split();
                        let (b_low, b_high) = b.split();
                        let low = with_sse2(sse2, a_low.to_array(), b_low.to_array());
                        let high = with_sse2(sse2, a_high.to_array(), b_high.to_array());
                        return f32x4::simd_from(a.simd, low).combine(f32x4::simd_from(a.simd, high));
                    }
                    _ => {}
                }
            }
            a.$compare(b).select(a, b)
        }
    };
}

compare_and_select! {
    /// `if a < b { a } else { b }` in each lane, so `b` on a tie or a NaN.
    wide_min: simd_lt, _mm256_min_ps, _mm_min_ps
}

compare_and_select! {
    /// `if a > b { a } else { b }` in each lane, so `b` on a tie or a NaN.
    wide_max: simd_gt, _mm256_max_ps, _mm_max_ps
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;

    use super::*;
    use crate::{greater, lesser, vectorized};

    #[test]
    fn every_path_chooses_as_a_comparison_does() {
        let values = [0.0, -0.0, f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 1e-45, -1.0, 2.0];
        for path in [crate::Simd::Auto, crate::Simd::Baseline] {
            for other in black_box(values) {
                let found = vectorized!(path, simd => {
                    let a = f32x8::simd_from(simd, black_box(values));
                    let b = f32x8::splat(simd, other);
                    [wide_min(a, b).to_array(), wide_max(a, b).to_array()]
                });
                let expected =
                    [lesser, greater].map(|choose| values.map(|value| choose(value, other).to_bits()));
                assert_eq!(found.map(|lanes| lanes.map(f32::to_bits)), expected, "{path:?} against {other}");
            }
        }
    }
}
