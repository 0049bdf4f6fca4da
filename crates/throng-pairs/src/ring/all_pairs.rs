//! A SIMD test of all pairs, which for a small set is quicker than sorting.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*, u32x8};
use throng_exec::{LANES, lane_numbers};

use crate::{
    Aabb,
    error::OverLimit,
    kernel::{
        hits::Recorder,
        set::Set,
        wide_aabb::{self, WideAabb},
    },
};

/// The number of boxes that one hit record covers.
const RUN: usize = u32::BITS as usize;

/// Tests the boxes of `many` in the range `part` against all of `few`. The range must start at a multiple of
/// [`LANES`]. If the two are the same set, each box is tested only against the boxes before it.
#[inline(always)]
pub(super) fn test_all<S: Simd, const N: usize>(
    simd: S,
    (many, part): (Set<'_, N>, Range<usize>),
    (few, is_same_set): (&[Aabb<N>], bool),
    recorder: &mut Recorder<'_, '_>,
) -> Result<(), OverLimit> {
    let zero = u32x8::splat(simd, 0);
    for at in part.step_by(LANES) {
        let boxes = WideAabb::gather(simd, wide_aabb::group(many.boxes, at));
        let index = lane_numbers(simd) + at as u32;
        let exists = index.simd_lt(many.len() as u32);
        let tags = many.ids.to_caller_ids(exists.select(index, zero));
        let others = if is_same_set { &few[..few.len().min(at + LANES) - 1] } else { few };
        for (number, run) in others.chunks(RUN).enumerate() {
            let start = number * RUN;
            let mut bits = zero;
            for other in run.iter().rev() {
                // This shifts the hit into `bits`: adding doubles them, and a true lane of a mask holds -1.
                bits = bits + bits
                    - boxes.overlaps(&WideAabb::splat(simd, other)).to_vector().bitcast::<u32x8<S>>();
            }
            // Keep only the hits on boxes before the lane's own.
            if is_same_set && at < start + RUN {
                bits &= (u32x8::splat(simd, 1) << (index - start as u32)) - 1;
            }
            recorder.record_lanes(tags, u32x8::splat(simd, start as u32), exists.select(bits, zero))?;
        }
    }
    recorder.flush(simd)
}
