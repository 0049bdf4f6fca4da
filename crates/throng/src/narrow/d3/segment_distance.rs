//! Distances to a capsule's segment, which is `t * half_segment` from its middle for `t` from -1 to 1.
//!
//! The distance between a segment and a cuboid is in [`segment_cuboid`](crate::geometry::d3::segment_cuboid),
//! as queries use it too.

use fearless_simd::{Simd, f32x8, prelude::*};

use super::{Vector, basis};
use crate::{
    math::{
        self, cross, dot,
        wide::{self, normalize_or, select},
    },
    narrow::Separation,
};

/// As a fraction of the radii, a distance between two core shapes that is too short to give a normal.
pub(super) const MIN_CORE_DISTANCE: f32 = 1e-3;

/// Two segments count as parallel if the squared sine of their angle is no more than this.
const PARALLEL_SINE_SQUARED: f32 = 1e-8;

/// The `t` of the segment's closest point to `point`, which is measured from the segment's middle.
#[inline(always)]
pub(super) fn closest_fraction<S: Simd>(point: Vector<S>, half_segment: Vector<S>) -> f32x8<S> {
    let t = dot(point, half_segment) / dot(half_segment, half_segment);
    wide::clamp_abs(t, f32x8::splat(t.simd, 1.0))
}

/// The vector from that closest point to `point`.
#[inline(always)]
pub(super) fn offset_from_segment<S: Simd>(point: Vector<S>, half_segment: Vector<S>) -> Vector<S> {
    math::sub(point, math::scale(half_segment, closest_fraction(point, half_segment)))
}

/// The separation of two rounded segments, given the `offset` from A's closest point to B's.
///
/// Segments that meet have no such direction. Their normal is perpendicular to both `half_segments`.
#[inline(always)]
pub(super) fn segment_separation<S: Simd>(
    offset: Vector<S>,
    half_segments: [Vector<S>; 2],
    radius_sum: f32x8<S>,
) -> Separation<S, 3> {
    let mut normal = normalize_or(offset, offset);
    let has_direction = dot(offset, normal).simd_gt(radius_sum * MIN_CORE_DISTANCE);
    if has_direction.any_false() {
        let axis_a = normalize_or(half_segments[0], half_segments[0]);
        let axis_b = normalize_or(half_segments[1], half_segments[1]);
        // The cross product of nearly parallel axes is largely rounding, and perpendicular to neither.
        // Removing B's component along A first avoids that.
        let across = cross(axis_a, math::sub(axis_b, math::scale(axis_a, dot(axis_a, axis_b))));
        let are_crossed = dot(across, across).simd_gt(PARALLEL_SINE_SQUARED);
        let across = select(are_crossed, normalize_or(across, across), basis(axis_a)[1]);
        normal = select(has_direction, normal, math::scale(across, wide::sign(dot(across, offset))));
    }
    Separation::rounded(normal, dot(offset, normal) - radius_sum)
}
