//! Where two shapes that are still apart will touch, if they do.
//!
//! The solver treats a contact as a plane. Between shapes that pass each other, the plane of the present
//! moment lies across the path of a near miss, and is not the one that a hit would meet. So such a pair
//! is moved on to where it crosses its plane, and measured again: Newton's method on a convex distance.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

use super::{
    outline::{Vector, tangent},
    patch::Patch,
};
use crate::{math, wide::least};

/// Near a graze a round halves the way left, and most hits take one.
const MAX_ROUNDS: usize = 16;

/// A hit has to go this share of the slop deep. A ball that rolls over a seam does not.
const DEPTH: f32 = 0.1;

/// The patch at which the second shape, moving by `travel`, meets the first, with the gaps that its
/// plane has now. Also how far the second had moved then, and the lanes that turned out to miss.
/// Only the lanes in `is_new` look ahead.
#[inline(always)]
pub(super) fn forecast<S: Simd>(
    apart: Vector<S>,
    travel: Vector<S>,
    is_new: mask32x8<S>,
    slop: f32,
    measure: impl Fn(Vector<S>, Vector<S>) -> Patch<S>,
) -> (Patch<S>, Vector<S>, mask32x8<S>) {
    let (simd, depth): (S, f32) = (apart[0].simd, DEPTH * slop);
    let (mut time, one) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0));
    let (mut open, mut round): (mask32x8<S>, usize) = (is_new, 0);
    loop {
        let (there, left) = (math::add(apart, math::scale(travel, time)), math::scale(travel, one - time));
        let mut patch: Patch<S> = measure(there, left);
        let (gap, closing) = (patch.gap(), -math::dot(travel, patch.normal));
        open &= gap.simd_gt(-0.5 * depth)
            & (closing * (one - time)).simd_gt(0.0)
            & (gap - closing * (one - time)).simd_lt(depth)
            & math::dot(travel, tangent(patch.normal)).abs().simd_gt(depth);
        if round == MAX_ROUNDS || open.all_false() {
            patch.gaps = math::add(patch.gaps, [closing * time; 2]);
            return (patch, there, patch.brushes | time.simd_gt(0.0) & closing.simd_lt(0.0));
        }
        time = open.select(least(time + (gap + depth) / closing, one), time);
        round += 1;
    }
}
