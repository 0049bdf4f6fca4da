//! Choosing four of the corners of what two faces share: the farthest each way along each tangent.
//!
//! A corner of a resting box thereby keeps its place among the four, and with that its impulse, and no
//! feature needs a name. A load that lies outside those four lifts one of them, which frees its place.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

use super::Vector;
use crate::{
    math::wide::{self, select},
    narrow::ABSENT,
};

/// A corner is how far it is along each tangent, and its gap. One that is not real has no gap.
///
/// Returns the gaps and the spots. Corners that are not `apart` are one. The deepest of those left over
/// replaces the shallowest of the four if that is open, or if they would hide an overlap of `slop`.
#[inline(always)]
pub(super) fn choose<S: Simd>(
    corners: &[Vector<S>],
    apart: f32x8<S>,
    slop: f32x8<S>,
) -> ([f32x8<S>; 4], [[f32x8<S>; 4]; 2]) {
    let (far, absent) = (f32x8::splat(apart.simd, f32::MAX), f32x8::splat(apart.simd, ABSENT));
    let mut four: [Vector<S>; 4] =
        [[-far, -far, absent], [-far, -far, absent], [far, far, absent], [far, far, absent]];
    for &corner in corners {
        for place in 0..4 {
            let is_farther: mask32x8<S> = reach(corner, place).simd_gt(reach(four[place], place));
            four[place] = select(corner[2].simd_lt(absent) & is_farther, corner, four[place]);
        }
    }
    let mut spare: Vector<S> = [far, far, absent];
    for &corner in corners {
        let mut is_deeper: mask32x8<S> = corner[2].simd_lt(spare[2]);
        for place in 0..4 {
            is_deeper &= distance(corner, four[place]).simd_ge(apart);
        }
        spare = select(is_deeper, corner, spare);
    }

    let (mut separations, mut spots, mut shallowest) = ([far; 4], [[far; 4]; 2], -far);
    for place in 0..4 {
        [spots[0][place], spots[1][place], separations[place]] = four[place];
        for earlier in &four[..place] {
            separations[place] =
                distance(four[place], *earlier).simd_lt(apart).select(absent, separations[place]);
        }
        shallowest = wide::max(shallowest, separations[place]);
    }
    // Where edges lie on each other, rounding makes a corner in the middle of a side.
    let mut stands_out: mask32x8<S> = far.simd_lt(0.0);
    for place in 0..4 {
        let (from, to) = (four[place], four[(place + 1) % 4]);
        let outside: f32x8<S> =
            (spare[0] - from[0]) * (to[1] - from[1]) - (spare[1] - from[1]) * (to[0] - from[0]);
        stands_out |= outside.simd_gt(distance(from, to) * slop);
    }
    let mut is_wanted: mask32x8<S> = stands_out & shallowest.simd_gt(wide::max_zero(spare[2]))
        | (spare[2] + slop).simd_lt(wide::min_of(separations));
    for place in 0..4 {
        let yields: mask32x8<S> = is_wanted & separations[place].simd_eq(shallowest);
        [spots[0][place], spots[1][place], separations[place]] =
            select(yields, spare, [spots[0][place], spots[1][place], separations[place]]);
        is_wanted &= !yields;
    }
    (separations, spots)
}

/// How far a corner lies in the direction of a place.
#[inline(always)]
fn reach<S: Simd>(corner: Vector<S>, place: usize) -> f32x8<S> {
    if place < 2 { corner[place] } else { -corner[place - 2] }
}

#[inline(always)]
fn distance<S: Simd>(a: Vector<S>, b: Vector<S>) -> f32x8<S> {
    (a[0] - b[0]).abs() + (a[1] - b[1]).abs()
}
