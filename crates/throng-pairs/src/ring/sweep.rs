//! The third stage of a pass: testing each entry against the entries that begin in the cells that it covers.
//!
//! The overlap test is exact, so it does no harm to test entries past that range. The loops therefore run in
//! whole strides.

use fearless_simd::{Simd, prelude::*, u32x8};
use throng_exec::{LANES, lane_numbers};

use super::band::Columns;
use crate::{
    error::OverLimit,
    kernel::hits::{Output, Recorder},
};

/// How many following entries are tested before the sweep checks whether any lane's interval reaches further.
const STRIDE: usize = 8;

/// How many following entries are tested in a round, after which the hits are recorded.
const ROUND: usize = 16;

/// If fewer lanes than this reach further after a round, their entries are finished one at a time.
const FEW_LANES: u32 = 4;

/// Finds the pairs within a sorted band. Most entries reach only a few others, so the lanes hold eight
/// consecutive entries, and each is tested against the entry that lies the same `gap` after it.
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
        let mut tested = 0;
        let mut reaching = 0xFF_u64;
        while reaching.count_ones() >= FEW_LANES {
            let near = band.window(at + tested, LANES + ROUND + 1);
            let mut hits = u32x8::splat(simd, 0);
            let mut bit = u32x8::splat(simd, 1);
            for done in (0..ROUND).step_by(STRIDE) {
                for gap in done + 1..done + 1 + STRIDE {
                    hits |= own.overlaps(&near.lanes(simd, gap)).to_vector().bitcast::<u32x8<S>>() & bit;
                    bit += bit;
                }
                reaching = near.begins_by(last, done + STRIDE + 1).to_bitmask();
                if reaching == 0 {
                    break;
                }
            }
            recorder.record_lanes(own.tag, lane_numbers(simd) + (at + tested + 1) as u32, hits)?;
            tested += ROUND;
        }
        while reaching != 0 {
            let entry = at + reaching.trailing_zeros() as usize;
            scan(simd, band, entry, band, entry + tested + 1, &mut recorder)?;
            reaching &= reaching - 1;
        }
    }
    recorder.flush(simd)
}

/// Finds the pairs between two sorted bands. A pair is found from the entry that begins first, or on a tie
/// from the entry of the first set.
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

/// Tests one entry of `own` against `others`, from position `from` until they begin past its last cell.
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
        recorder.record(simd, tag, from, own.overlaps(&others.lanes(simd, from)).to_bitmask() as u32)?;
        from += LANES;
        if others.first[from] > last {
            return Ok(());
        }
    }
}
