//! Run-time choice of instruction set.
//!
//! Every kernel is written for [`LANES`] lanes, whatever the width of the registers, so that neither the
//! results nor their order depend on the instruction set.

use fearless_simd::{Level, mask32x8, prelude::*, u32x8};

/// The number of `f32` lanes in every kernel.
pub const LANES: usize = 8;

/// Which SIMD instructions to use. Every choice gives the same bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Simd {
    /// The fastest path that this processor can run, detected at run time.
    #[default]
    Auto,
    /// The narrowest path: what every processor of the compilation target has.
    Baseline,
}

impl Simd {
    /// The instruction set that this choice selects on this processor: `avx2`, `sse2`, `neon`, `simd128` or
    /// `scalar`.
    pub fn name(self) -> &'static str {
        if wide_token(self).is_some() { "avx2" } else { BASELINE_NAME }
    }
}

macro_rules! baseline {
    ($condition:meta, $token:ty, $name:literal, $get:expr) => {
        #[cfg($condition)]
        type BaselineToken = $token;
        #[cfg($condition)]
        const BASELINE_NAME: &str = $name;
        /// The token for the instruction set that the compilation target always has.
        #[cfg($condition)]
        #[inline]
        pub fn baseline_token() -> BaselineToken {
            $get(Level::baseline()).expect("the target enables these instructions")
        }
    };
}

baseline!(target_feature = "sse2", fearless_simd::Sse2, "sse2", Level::as_sse2);
baseline!(all(target_arch = "aarch64", target_feature = "neon"), fearless_simd::Neon, "neon", Level::as_neon);
baseline!(
    all(target_arch = "wasm32", target_feature = "simd128"),
    fearless_simd::WasmSimd128,
    "simd128",
    Level::as_wasm_simd128
);
baseline!(
    not(any(
        target_feature = "sse2",
        all(target_arch = "aarch64", target_feature = "neon"),
        all(target_arch = "wasm32", target_feature = "simd128")
    )),
    fearless_simd::Fallback,
    "scalar",
    |_: Level| Some(fearless_simd::Fallback::new())
);

/// Whether the target has a path wider than its baseline. It is a constant so that other targets compile each
/// kernel only once.
pub const HAS_WIDE_PATH: bool = cfg!(target_feature = "sse2");

/// The AVX2 token, if `simd` allows AVX2 and the processor has it.
#[cfg(target_feature = "sse2")]
#[inline]
pub fn wide_token(simd: Simd) -> Option<fearless_simd::Avx2> {
    Level::new().as_avx2().filter(|_| simd == Simd::Auto)
}

/// Returns `None`, as this target has nothing wider than its baseline.
#[cfg(not(target_feature = "sse2"))]
#[inline]
pub fn wide_token(_: Simd) -> Option<BaselineToken> {
    None
}

/// A closure that `vectorized!` has made.
pub trait Kernel<R>: FnOnce() -> R + Sized {
    /// Runs the closure with the instruction set of `token` enabled.
    fn run_with<S: fearless_simd::Simd>(self, token: S) -> R;
}

impl<R, F: FnOnce() -> R> Kernel<R> for F {
    // If this could be inlined, rustc would copy a kernel into every codegen unit that can reach it, and
    // optimise each copy.
    #[inline(never)]
    fn run_with<S: fearless_simd::Simd>(self, token: S) -> R {
        token.vectorize(self)
    }
}

/// Compiles `$body` once for each instruction set and runs the one that `$simd` picks.
///
/// Whatever `$body` calls must be `#[inline(always)]` to be compiled for that set too.
#[macro_export]
macro_rules! vectorized {
    ($simd:expr, $token:ident => $body:expr) => {
        match $crate::wide_token($simd) {
            Some($token) if $crate::HAS_WIDE_PATH => $crate::Kernel::run_with(
                #[inline(always)]
                || $body,
                $token,
            ),
            _ => {
                let $token = $crate::baseline_token();
                $crate::Kernel::run_with(
                    #[inline(always)]
                    || $body,
                    $token,
                )
            }
        }
    };
}

/// The vector `[0, 1, ..., 7]`.
#[inline(always)]
pub fn lane_numbers<S: fearless_simd::Simd>(simd: S) -> u32x8<S> {
    u32x8::simd_from(simd, [0, 1, 2, 3, 4, 5, 6, 7])
}

/// A compress store: writes the lanes of `values` that are set in `keep` to the front of `out`. The rest of
/// the first [`LANES`] items of `out` may be overwritten with unspecified values.
#[inline(always)]
pub fn compress_store<S: fearless_simd::Simd>(values: u32x8<S>, keep: mask32x8<S>, out: &mut [u32]) {
    let out = &mut out[..LANES];
    match values.simd.level() {
        // SSE2 has no variable shuffle, and scalar stores are four times faster than emulating one.
        #[cfg(target_feature = "sse2")]
        Level::Sse2(_) => {
            let kept = keep.to_bitmask();
            let mut count = 0;
            for lane in 0..LANES {
                out[count % LANES] = values[lane];
                count += (kept >> lane & 1) as usize;
            }
        }
        // The portable form also clears the remaining lanes, which takes longer than the shuffle.
        #[cfg(target_arch = "x86_64")]
        Level::Avx2(avx2) => {
            use std::arch::x86_64::{__m256i, _mm256_permutevar8x32_epi32};
            fearless_simd::kernel!(
                #[inline(always)]
                fn shuffle(_avx2: Avx2, values: __m256i, places: __m256i) -> __m256i {
                    _mm256_permutevar8x32_epi32(values, places)
                }
            );
            let values = u32x8::simd_from(avx2, values.to_array());
            let places = set_lanes(avx2, keep.to_bitmask() as u8);
            u32x8::simd_from(avx2, shuffle(avx2, values.into(), places.into())).store_slice(out);
        }
        _ => values.compress(keep).store_slice(out),
    }
}

/// The positions of the set bits of `bits`, in rising order. The remaining lanes are unspecified.
#[inline(always)]
pub fn set_lanes<S: fearless_simd::Simd>(simd: S, bits: u8) -> u32x8<S> {
    #[repr(align(32))]
    struct Table([[u32; LANES]; 256]);
    static TABLE: Table = {
        let mut table = [[0; LANES]; 256];
        let mut entry = 0;
        while entry < 256 * LANES {
            let bits = entry / LANES;
            let lane = entry % LANES;
            table[bits][(bits % (1 << lane)).count_ones() as usize] = lane as u32;
            entry += 1;
        }
        Table(table)
    };
    u32x8::load_array_ref(simd, &TABLE.0[usize::from(bits)])
}

/// The number of lanes that are set in `mask`.
#[inline(always)]
pub fn count_lanes<S: fearless_simd::Simd>(mask: mask32x8<S>) -> usize {
    mask.to_bitmask().count_ones() as usize
}

/// The smaller value, or `b` on a tie. Unlike `f32::min`, which may return either of two zeros, this gives
/// the same bits on every platform.
#[inline(always)]
pub fn lesser<T: PartialOrd>(a: T, b: T) -> T {
    if a < b { a } else { b }
}

/// The larger value, and `b` on a tie.
#[inline(always)]
pub fn greater<T: PartialOrd>(a: T, b: T) -> T {
    if a > b { a } else { b }
}

/// Prefetches `items[index]` into the cache, on targets that have a safe way to do so. The index may be out
/// of range.
#[inline(always)]
pub fn prefetch<T>(items: &[T], index: usize) {
    prefetch_line(items.as_ptr().wrapping_add(index).cast());
}

/// Prefetches all of a value or a slice.
#[inline]
pub fn prefetch_all<T: ?Sized>(value: &T) {
    const CACHE_LINE: usize = 64;
    let start = std::ptr::from_ref(value).cast::<i8>();
    let end = start.addr() + size_of_val(value);
    if end > start.addr() {
        let lines = (start.addr() / CACHE_LINE * CACHE_LINE..end).step_by(CACHE_LINE);
        lines.for_each(|line| prefetch_line(start.with_addr(line)));
    }
}

#[inline(always)]
fn prefetch_line(address: *const i8) {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        fearless_simd::kernel!(
            #[inline(always)]
            fn fetch(_sse2: Sse2, address: *const i8) {
                _mm_prefetch::<_MM_HINT_T1>(address);
            }
        );
        fetch(baseline_token(), address);
    }
    #[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
    let _ = address;
}
