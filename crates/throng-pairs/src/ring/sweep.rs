//! Third stage: each entry against those that begin in the cells it covers.
//!
//! The test is exact, so looking past the last such entry is harmless, and loops run in whole strides.

use fearless_simd::{Simd, prelude::*, u32x8};
use throng_exec::{LANES, lane_numbers};

use super::band::Columns;
use crate::{
    error::OverLimit,
    kernel::hits::{Output, Recorder},
};

/// How many neighbours are tried between two looks at whether any lane reaches further.
const STRIDE: usize = 8;

/// How many neighbours are tried before their hits are recorded.
const ROUND: usize = 16;

/// After a round in which fewer lanes than this reach further, those are finished one at a time.
const FEW_LANES: u32 = 4;

/// The pairs within a sorted band. Most entries reach only a few others, so the lanes hold eight
/// different entries, and all look the same gap ahead.
#[inline(always)]
pub(super) fn within<S: Simd, const N: usize>(
    simd: S,
    band: &Columns<'_, N>,
    output: &mut Output<'_>,
) -> Result<(), OverLimit> {
    let mut recorder = Recorder::new(output, band.tag);
    for at in (0..band.len).step_by(LANES) {
        let first = band.window(at, LANES);
        let own = first.lanes(simd, 0);
        let last = u32x8::from_slice(simd, first.last);
        let mut tried = 0;
        let mut reaching = 0xFF_u64;
        while reaching.count_ones() >= FEW_LANES {
            let near = band.window(at + tried, LANES + ROUND + 1);
            let mut hits = u32x8::splat(simd, 0);
            let mut bit = u32x8::splat(simd, 1);
            for done in (0..ROUND).step_by(STRIDE) {
                for gap in done + 1..done + 1 + STRIDE {
                    hits |= own.meets(&near.lanes(simd, gap)).to_vector().bitcast::<u32x8<S>>() & bit;
                    bit += bit;
                }
                reaching = near.begin_by(last, done + STRIDE + 1).to_bitmask();
                if reaching == 0 {
                    break;
                }
            }
            recorder.record_lanes(own.tag, lane_numbers(simd) + (at + tried + 1) as u32, hits)?;
            tried += ROUND;
        }
        while reaching != 0 {
            let entry = at + reaching.trailing_zeros() as usize;
            scan(simd, band, entry, band, entry + tried + 1, &mut recorder)?;
            reaching &= reaching - 1;
        }
    }
    recorder.flush(simd)
}

/// The pairs between two sorted bands. The entry that begins first finds the other; the first set
/// takes ties.
#[inline(always)]
pub(super) fn between<S: Simd, const N: usize>(
    simd: S,
    [first, second]: [&Columns<'_, N>; 2],
    output: &mut Output<'_>,
) -> Result<(), OverLimit> {
    for (own, others, tie_break) in [(first, second, 0), (second, first, 1)] {
        let mut recorder = Recorder::new(output, others.tag);
        for entry in 0..own.len {
            scan(simd, own, entry, others, others.count_before(own.first[entry] + tie_break), &mut recorder)?;
        }
        recorder.flush(simd)?;
    }
    Ok(())
}

/// One entry of `own` against `others` from position `from` on, as far as it reaches.
#[inline(always)]
fn scan<S: Simd, const N: usize>(
    simd: S,
    own: &Columns<'_, N>,
    entry: usize,
    others: &Columns<'_, N>,
    mut from: usize,
    recorder: &mut Recorder<'_, '_>,
) -> Result<(), OverLimit> {
    let last = own.last[entry];
    let tag = own.tag[entry];
    let own = own.splat(simd, entry);
    loop {
        recorder.record(simd, tag, from, own.meets(&others.lanes(simd, from)).to_bitmask() as u32)?;
        from += LANES;
        if others.first[from] > last {
            return Ok(());
        }
    }
}
