//! Testing every pair, which among a few hundred boxes is quicker than sorting them.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*, u32x8};
use throng_exec::{LANES, lane_numbers};

use crate::{
    Aabb,
    error::OverLimit,
    kernel::{
        hits::Recorder,
        lanes::{self, BoxLanes},
        set::Set,
    },
};

/// A record has a bit for each of this many boxes.
const RUN: usize = u32::BITS as usize;

/// Tests a `part` of `many`, which starts at a multiple of [`LANES`], against `few`. If those are the same set,
/// each box meets only those before it.
#[inline(always)]
pub(super) fn test_all<S: Simd, const N: usize>(
    simd: S,
    (many, part): (Set<'_, N>, Range<usize>),
    (few, is_same_set): (&[Aabb<N>], bool),
    recorder: &mut Recorder<'_, '_>,
) -> Result<(), OverLimit> {
    let zero = u32x8::splat(simd, 0);
    for at in part.step_by(LANES) {
        let boxes = BoxLanes::gather(simd, lanes::group(many.boxes, at));
        let index = lane_numbers(simd) + at as u32;
        let exists = index.simd_lt(many.len() as u32);
        let tags = many.ids.swap_in(exists.select(index, zero));
        let others = if is_same_set { &few[..few.len().min(at + LANES) - 1] } else { few };
        for (number, run) in others.chunks(RUN).enumerate() {
            let start = number * RUN;
            let mut bits = zero;
            for other in run.iter().rev() {
                // A lane that is true holds -1.
                bits = bits + bits
                    - boxes.overlaps(&BoxLanes::splat(simd, other)).to_vector().bitcast::<u32x8<S>>();
            }
            if is_same_set && at < start + RUN {
                bits &= (u32x8::splat(simd, 1) << (index - start as u32)) - 1;
            }
            recorder.record_lanes(tags, u32x8::splat(simd, start as u32), exists.select(bits, zero))?;
        }
    }
    recorder.flush(simd)
}
