//! Whether two 2D shapes share a point: four edges at a time, in the frame of one of them.

use fearless_simd::{Simd, f32x4, mask32x4, prelude::*};
use throng_exec::baseline_token;

use super::{Plane, Shape, inverse, polygon::Edges, times};
use crate::{
    dimension::{Pose, keep},
    math,
    state::Colliders,
};

pub(super) fn keep_overlapping(colliders: &Colliders<2, Plane>, pairs: &mut [[u32; 2]]) -> usize {
    // Four lanes need nothing wider.
    let simd = baseline_token();
    keep(pairs, |[a, b]| {
        let (a, b) = if colliders.probes[a as usize].is_ball() { (b, a) } else { (a, b) };
        let ((shape_a, pose_a), (shape_b, pose_b)) = (colliders.placed(a), colliders.placed(b));
        let (mut spare_a, mut spare_b): (Option<Edges>, Option<Edges>) = (None, None);
        let outline: &[Edges] = edges(shape_a, &mut spare_a);
        let b_in_a: Pose<2, Plane> = seen_from(pose_a, pose_b);
        if let Shape::Ball { radius } = *shape_b {
            return touches_ball(simd, outline, b_in_a.position, radius);
        }
        let other: &[Edges] = edges(shape_b, &mut spare_b);
        !(separates(simd, outline, other, b_in_a)
            | separates(simd, other, outline, seen_from(pose_b, pose_a)))
    })
}

#[inline(always)]
fn edges<'a>(shape: &'a Shape, spare: &'a mut Option<Edges>) -> &'a [Edges] {
    match shape {
        Shape::Ball { .. } => &[],
        Shape::Cuboid { half_extents } => {
            std::slice::from_ref(spare.insert(Edges::of_rectangle(*half_extents)))
        }
        Shape::Polygon(polygon) => polygon.edges(),
    }
}

#[inline(always)]
fn seen_from(frame: Pose<2, Plane>, pose: Pose<2, Plane>) -> Pose<2, Plane> {
    let undo: [f32; 2] = inverse(frame.rotation);
    Pose {
        position: times(undo, math::sub(pose.position, frame.position)),
        rotation: times(undo, pose.rotation),
    }
}

/// How far a point is outside each edge's line, and along it from its start.
#[inline(always)]
fn against<S: Simd>(simd: S, edges: &Edges, [x, y]: [f32; 2]) -> (f32x4<S>, f32x4<S>) {
    let (normal_x, normal_y) =
        (f32x4::simd_from(simd, edges.normal_x), f32x4::simd_from(simd, edges.normal_y));
    let (x, y) = (
        f32x4::splat(simd, x) - f32x4::simd_from(simd, edges.x),
        f32x4::splat(simd, y) - f32x4::simd_from(simd, edges.y),
    );
    (normal_x * x + normal_y * y, normal_x * y - normal_y * x)
}

/// The ball's centre is inside the outline, or within `radius` of an edge.
#[inline(always)]
fn touches_ball<S: Simd>(simd: S, outline: &[Edges], center: [f32; 2], radius: f32) -> bool {
    let (mut inside, mut near) = (mask32x4::splat(simd, true), mask32x4::splat(simd, false));
    for edges in outline {
        let (outside, along) = against(simd, edges, center);
        let past_end: f32x4<S> = along - f32x4::simd_from(simd, edges.length);
        let beyond: f32x4<S> =
            along.simd_lt(0.0).select(along, past_end.simd_gt(0.0).select(past_end, f32x4::splat(simd, 0.0)));
        inside &= outside.simd_le(0.0);
        near |= (outside * outside + beyond * beyond).simd_le(radius * radius);
    }
    inside.all_true() | near.any_true()
}

/// Some edge of `outline` has all of `other`, which lies at `pose`, outside it.
#[inline(always)]
fn separates<S: Simd>(simd: S, outline: &[Edges], other: &[Edges], pose: Pose<2, Plane>) -> bool {
    let mut any: mask32x4<S> = mask32x4::splat(simd, false);
    for edges in outline {
        let mut all: mask32x4<S> = mask32x4::splat(simd, true);
        for corners in other {
            let rotation: [f32x4<S>; 2] =
                [f32x4::splat(simd, pose.rotation[0]), f32x4::splat(simd, pose.rotation[1])];
            let [x, y] =
                times(rotation, [f32x4::simd_from(simd, corners.x), f32x4::simd_from(simd, corners.y)]);
            let (x, y) = (x + pose.position[0], y + pose.position[1]);
            for corner in 0..4 {
                all &= against(simd, edges, [x[corner], y[corner]]).0.simd_gt(0.0);
            }
        }
        any |= all;
    }
    any.any_true()
}
