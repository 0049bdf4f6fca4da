//! Third stage: each entry against those that begin in the cells it covers.
//!
//! The test is exact, so looking past the last such entry is harmless, and loops run in whole strides.

use fearless_simd::Simd;
use throng_exec::LANES;

use super::{
    band::{Columns, EntryLanes},
    hits::Sink,
};
use crate::error::OverLimit;

/// How many neighbours are tried between two looks at whether any lane reaches further.
const STRIDE: usize = 4;

/// The gap after which lanes that reach further are finished one at a time.
const MAX_GAP: usize = 3 * STRIDE;

/// The pairs within a sorted band. Most entries reach only a few others, so the lanes hold eight
/// different entries, and all look the same gap ahead.
#[inline(always)]
pub(super) fn within<S: Simd, const N: usize>(
    simd: S,
    band: &Columns<'_, N>,
    sink: &mut Sink<'_>,
) -> Result<(), OverLimit> {
    for at in (0..band.len).step_by(LANES) {
        let near: Columns<'_, N> = band.window(at, LANES + MAX_GAP + 1);
        let own: EntryLanes<S, N> = near.lanes(simd, 0);
        let mut reaching: u64 = 0;
        sink.make_room(simd)?;
        for done in (0..MAX_GAP).step_by(STRIDE) {
            for gap in done + 1..done + 1 + STRIDE {
                let other: EntryLanes<S, N> = near.lanes(simd, gap);
                sink.record(own.meets(&other), own.tag, other.tag);
            }
            reaching = fearless_simd::SimdMask::to_bitmask(near.reaches(simd, 0, done + STRIDE + 1));
            if reaching == 0 {
                break;
            }
        }
        while reaching != 0 {
            let entry: usize = at + reaching.trailing_zeros() as usize;
            scan(simd, band, entry, band, entry + MAX_GAP + 1, sink)?;
            reaching &= reaching - 1;
        }
    }
    Ok(())
}

/// The pairs between two sorted bands. The entry that begins first finds the other; the first set
/// takes ties.
#[inline(always)]
pub(super) fn between<S: Simd, const N: usize>(
    simd: S,
    [first, second]: [&Columns<'_, N>; 2],
    sink: &mut Sink<'_>,
) -> Result<(), OverLimit> {
    for (own, others, tie_break) in [(first, second, 0), (second, first, 1)] {
        for entry in 0..own.len {
            scan(simd, own, entry, others, others.count_before(own.first[entry] + tie_break), sink)?;
        }
    }
    Ok(())
}

/// One entry of `own` against `others` from position `from` on, as far as it reaches.
#[inline(always)]
pub(super) fn scan<S: Simd, const N: usize>(
    simd: S,
    own: &Columns<'_, N>,
    entry: usize,
    others: &Columns<'_, N>,
    mut from: usize,
    sink: &mut Sink<'_>,
) -> Result<(), OverLimit> {
    let (last, own): (u32, EntryLanes<S, N>) = (own.last[entry], own.splat(simd, entry));
    while others.first[from] <= last {
        let other: EntryLanes<S, N> = others.lanes(simd, from);
        sink.make_room(simd)?;
        sink.record(own.meets(&other), own.tag, other.tag);
        from += LANES;
    }
    Ok(())
}
