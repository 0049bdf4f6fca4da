//! Manifold reduction: keeping four of the points that clipping two faces gives.
//!
//! The four *slots* take the points that are farthest along `u`, `v`, `-u` and `-v`. So a corner of a resting
//! box keeps its slot from step to step, and with that its impulse, without a feature id. If the load lies
//! outside those four points, one of them lifts, and gives its slot to the deepest point that was left out.
//!
//! A point here is `[p·u, p·v, s]`. One that does not exist has the separation [`ABSENT`].

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

use super::Vector;
use crate::{
    math::wide::{self, select},
    narrow::ABSENT,
};

/// Returns the separations of four points, and their offsets along each tangent. Points that are closer than
/// `merge_distance` count as one. Unless it `follows_load`, a point that lifts keeps its slot.
#[inline(always)]
pub(super) fn reduce_to_four<S: Simd>(
    points: &[Vector<S>],
    merge_distance: f32x8<S>,
    tolerance: f32x8<S>,
    follows_load: bool,
) -> ([f32x8<S>; 4], [[f32x8<S>; 4]; 2]) {
    let simd = tolerance.simd;
    let far = f32x8::splat(simd, f32::MAX);
    let absent = f32x8::splat(simd, ABSENT);
    let extremes = extreme_points(simd, points);
    let spare = deepest_other_point(points, &extremes, merge_distance);

    // A point that is extreme in two directions keeps only its first slot.
    let mut separations = [far; 4];
    let mut offsets = [[far; 4]; 2];
    let mut shallowest = -far;
    for slot in 0..4 {
        [offsets[0][slot], offsets[1][slot], separations[slot]] = extremes[slot];
        for earlier in &extremes[..slot] {
            let is_repeat = manhattan_distance(extremes[slot], *earlier).simd_lt(merge_distance);
            separations[slot] = is_repeat.select(absent, separations[slot]);
        }
        shallowest = wide::max(shallowest, separations[slot]);
    }

    // The spare point replaces the shallowest if it widens the support and that one has lifted or is absent,
    // or if it is clearly deeper than all four.
    let widens_support =
        is_outside(spare, &extremes, tolerance) & shallowest.simd_gt(wide::max_zero(spare[2]));
    let is_deepest = (spare[2] + tolerance).simd_lt(wide::min_of(separations));
    let mut needs_slot = if follows_load { widens_support | is_deepest } else { is_deepest };
    for slot in 0..4 {
        let is_replaced = needs_slot & separations[slot].simd_eq(shallowest);
        [offsets[0][slot], offsets[1][slot], separations[slot]] =
            select(is_replaced, spare, [offsets[0][slot], offsets[1][slot], separations[slot]]);
        needs_slot &= !is_replaced;
    }
    (separations, offsets)
}

/// The points that lie outside the four extreme ones. All others are made absent.
#[inline(always)]
pub(super) fn outer_points<S: Simd, const P: usize>(
    mut points: [Vector<S>; P],
    tolerance: f32x8<S>,
) -> [Vector<S>; P] {
    let extremes = extreme_points(tolerance.simd, &points);
    for point in &mut points {
        point[2] =
            is_outside(*point, &extremes, tolerance).select(point[2], f32x8::splat(tolerance.simd, ABSENT));
    }
    points
}

/// The farthest point in the direction of each slot. The four are in anticlockwise order.
#[inline(always)]
fn extreme_points<S: Simd>(simd: S, points: &[Vector<S>]) -> [Vector<S>; 4] {
    let far = f32x8::splat(simd, f32::MAX);
    let absent = f32x8::splat(simd, ABSENT);
    let mut extremes = [[-far, -far, absent], [-far, -far, absent], [far, far, absent], [far, far, absent]];
    for &point in points {
        for slot in 0..4 {
            let is_farther = extent(point, slot).simd_gt(extent(extremes[slot], slot));
            extremes[slot] = select(point[2].simd_lt(absent) & is_farther, point, extremes[slot]);
        }
    }
    extremes
}

/// The deepest point that is at least `merge_distance` from each of the `extremes`.
#[inline(always)]
fn deepest_other_point<S: Simd>(
    points: &[Vector<S>],
    extremes: &[Vector<S>; 4],
    merge_distance: f32x8<S>,
) -> Vector<S> {
    let far = f32x8::splat(merge_distance.simd, f32::MAX);
    let mut deepest = [far, far, f32x8::splat(merge_distance.simd, ABSENT)];
    for &point in points {
        let mut is_better = point[2].simd_lt(deepest[2]);
        for slot in 0..4 {
            is_better &= manhattan_distance(point, extremes[slot]).simd_ge(merge_distance);
        }
        deepest = select(is_better, point, deepest);
    }
    deepest
}

/// Whether `point` is outside the quadrilateral by more than about the `tolerance`. That rules out the false
/// corners which rounding makes in the middle of a side, where two edges lie on each other.
#[inline(always)]
fn is_outside<S: Simd>(point: Vector<S>, corners: &[Vector<S>; 4], tolerance: f32x8<S>) -> mask32x8<S> {
    let mut is_outside = mask32x8::splat(tolerance.simd, false);
    for side in 0..4 {
        let from = corners[side];
        let to = corners[(side + 1) % 4];
        let cross = (point[0] - from[0]) * (to[1] - from[1]) - (point[1] - from[1]) * (to[0] - from[0]);
        is_outside |= cross.simd_gt(manhattan_distance(from, to) * tolerance);
    }
    is_outside
}

/// How far a point lies in the direction of a slot.
#[inline(always)]
fn extent<S: Simd>(point: Vector<S>, slot: usize) -> f32x8<S> {
    if slot < 2 { point[slot] } else { -point[slot - 2] }
}

/// The distance along the tangents, which ignores the separations.
#[inline(always)]
fn manhattan_distance<S: Simd>(a: Vector<S>, b: Vector<S>) -> f32x8<S> {
    (a[0] - b[0]).abs() + (a[1] - b[1]).abs()
}
