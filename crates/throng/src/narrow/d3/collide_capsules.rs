//! A capsule B against a capsule or a cuboid A.
//!
//! The normal comes from the closest points of the core shapes. B's segment is then clipped to the part of A
//! that it could rest on. If it lies along that part, the ends of the clipped segment are the manifold's two
//! points. Otherwise there is one point. A point of B's segment is named by `t`, from -1 to 1.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

use super::{
    Vector, WideShape, basis,
    clipping::{ReferenceFace, clip_segment},
    manifold::WideManifold,
    segment_distance::{MIN_CORE_DISTANCE, closest_fraction, offset_from_segment, segment_separation},
    separating_axis::{cuboid_and_segment, projected_radius},
};
use crate::{
    geometry::d3::segment_cuboid::{self, offset_from_cuboid},
    math::{
        self, cross,
        d3::quaternion,
        dot,
        wide::{self, masked, max, max_zero, min, select},
    },
    narrow::{ABSENT, Advancement, Separation, WidePair},
};

/// A capsule can rest on a *ridge*: the top line of another capsule, or a cuboid's edge. The ridge is treated
/// as a strip, whose half width is this fraction of the radii.
const RIDGE_HALF_WIDTH: f32 = 0.05;

/// The rounding error in the distance from a cuboid to a segment, as a fraction of the segment's coordinates.
const ROUNDING: f32 = 1e-5;

/// Two capsules, measured from the middle of A's segment along the world's axes.
#[inline(always)]
pub(super) fn collide_capsules<S: Simd>(
    pair: &WidePair<'_, S, 3>,
    a: &WideShape<S>,
    b: &WideShape<S>,
) -> WideManifold<S, 2> {
    let radius_sum = pair.a.radius + pair.b.radius;
    let center_offset = math::sub(b.center, a.center);
    let axis_a = wide::normalize_or(a.half_segment, a.half_segment);
    let half_length_a = dot(axis_a, a.half_segment);
    let across = cross(axis_a, b.half_segment);
    let Advancement { separation, details: closest, position: offset, advanced_distance, misses, .. } = pair
        .advance(
            pair.offset(),
            pair.relative_travel(),
            #[inline(always)]
            |offset, _| {
                // Start where the infinite lines are closest, clamped to A. Take the closest point to that on
                // B, and then the closest to that on A. Parallel lines give NaN, which the clamp turns into
                // an end of A.
                let center_b = math::add(offset, center_offset);
                let on_line_a = dot(cross(center_b, b.half_segment), across) / dot(across, across);
                let point_a = math::scale(axis_a, wide::clamp_abs(on_line_a, half_length_a));
                let t = closest_fraction(math::sub(point_a, center_b), b.half_segment);
                let point_b = math::add(center_b, math::scale(b.half_segment, t));
                let from_a = offset_from_segment(point_b, a.half_segment);
                (segment_separation(from_a, [a.half_segment, b.half_segment], radius_sum), t)
            },
        );

    // Clip B's segment to A's ridge.
    let normal = separation.normal;
    let basis = basis(normal);
    let center_b = math::add(offset, center_offset);
    let sideways = wide::normalize_or(cross(axis_a, normal), basis[1]);
    let [from, to] = clip_segment(
        [dot(center_b, axis_a), dot(center_b, sideways)],
        [dot(b.half_segment, axis_a), dot(b.half_segment, sideways)],
        [half_length_a, radius_sum * RIDGE_HALF_WIDTH],
    );
    // B lies along A if it covers a stretch of the ridge over twice as long as the ridge is wide.
    let covered = (to - from) * dot(b.half_segment, axis_a).abs();
    let has_two_points = covered.simd_gt(radius_sum * (4.0 * RIDGE_HALF_WIDTH));
    let ends = select(has_two_points, [min(from, closest), max(to, closest)], [closest; 2]);

    let mut separations = ends;
    let mut tangent_offsets = [ends; 2];
    for end in 0..2 {
        let point = math::add(center_b, math::scale(b.half_segment, ends[end]));
        let distance = dot(offset_from_segment(point, a.half_segment), normal) - radius_sum;
        separations[end] = max(distance, separation.distance) + advanced_distance;
        [_, tangent_offsets[0][end], tangent_offsets[1][end]] =
            math::to_basis(&basis, math::add(a.center, point));
    }
    separations[1] = has_two_points.select(separations[1], f32x8::splat(radius_sum.simd, ABSENT));
    let plane_offset = dot(a.center, normal) + dot(a.half_segment, normal).abs() + pair.a.radius;
    WideManifold { basis, separations, tangent_offsets, plane_offset, offset, misses }
}

/// A cuboid and a capsule, measured in the cuboid's frame.
#[inline(always)]
pub(super) fn collide_cuboid_and_capsule<S: Simd>(
    pair: &WidePair<'_, S, 3>,
    cuboid: &WideShape<S>,
    capsule: &WideShape<S>,
) -> WideManifold<S, 2> {
    let axes = quaternion::axes(cuboid.rotation);
    let radius = pair.b.radius;
    let slop = pair.slop;
    let half_segment = math::to_basis(&axes, capsule.half_segment);
    let Advancement { separation, details: closest, position: center, time, advanced_distance, misses } =
        pair.advance(
            math::to_basis(&axes, math::add(pair.offset(), capsule.center)),
            math::to_basis(&axes, pair.relative_travel()),
            #[inline(always)]
            |center, _| separation_from_cuboid(cuboid.half_extents, center, half_segment, radius, slop),
        );

    let normal = separation.normal;
    let basis = basis(math::from_basis(&axes, normal));
    let face = ReferenceFace::new(normal, cuboid.half_extents);
    let center_on_face = face.project_point(center);
    let half_on_face = face.project_vector(half_segment);
    let ridge = min(radius * RIDGE_HALF_WIDTH, slop);
    let ClippedCapsule { ends, has_two_points, slopes } =
        ClippedCapsule::new(&face, center_on_face, half_on_face, ridge, closest);

    let plane_offset = projected_radius(cuboid.half_extents, normal);
    let offset = pair.offset_at(time);
    let mut separations = ends;
    let mut tangent_offsets = [ends; 2];
    for end in 0..2 {
        // The separation is the point's height over the cuboid's highest corner, plus how far the face falls
        // away from that corner along each of its axes.
        separations[end] =
            dot(math::add(center, math::scale(half_segment, ends[end])), normal) - plane_offset - radius;
        for axis in 0..2 {
            let coordinate = center_on_face[axis] + half_on_face[axis] * ends[end];
            separations[end] +=
                max_zero(slopes[axis].abs() * face.half_extents[axis] - slopes[axis] * coordinate);
        }
        let in_world =
            math::add(math::add(offset, capsule.center), math::scale(capsule.half_segment, ends[end]));
        [_, tangent_offsets[0][end], tangent_offsets[1][end]] = math::to_basis(&basis, in_world);
    }
    separations =
        select(has_two_points, separations, [separation.distance, f32x8::splat(radius.simd, ABSENT)]);
    let separations = math::add(separations, [advanced_distance; 2]);
    WideManifold { basis, separations, tangent_offsets, plane_offset, offset, misses }
}

/// The separation of a cuboid and a capsule in the cuboid's frame, and the `t` of the segment's closest
/// point. A segment that reaches into the cuboid has no closest points, and takes the separating axis test
/// instead.
#[inline(always)]
fn separation_from_cuboid<S: Simd>(
    half_extents: Vector<S>,
    center: Vector<S>,
    half_segment: Vector<S>,
    radius: f32x8<S>,
    slop: f32x8<S>,
) -> (Separation<S, 3>, f32x8<S>) {
    let t = segment_cuboid::closest_fraction(center, half_segment, half_extents);
    let from_cuboid = offset_from_cuboid(math::add(center, math::scale(half_segment, t)), half_extents);
    let mut normal = wide::normalize_or(from_cuboid, from_cuboid);
    let mut distance = dot(from_cuboid, from_cuboid).sqrt();
    let rounding = math::sum(math::add(wide::abs(center), wide::abs(half_segment))) * ROUNDING;
    let is_outside = distance.simd_gt(radius * MIN_CORE_DISTANCE + rounding);
    if is_outside.any_false() {
        let (axis, separation) = cuboid_and_segment(half_extents, center, half_segment, slop);
        normal = select(is_outside, normal, axis);
        distance = is_outside.select(distance, separation);
    }
    (Separation::rounded(normal, distance - radius), t)
}

/// The part of a capsule's segment that lies over a cuboid's reference face, or over one edge of that face.
struct ClippedCapsule<S: Simd> {
    /// The `t` of each point. Both are the same if there is one point.
    ends: [f32x8<S>; 2],
    has_two_points: mask32x8<S>,
    /// How steeply the surface under the segment rises along the normal, for each axis of the face.
    slopes: [f32x8<S>; 2],
}

impl<S: Simd> ClippedCapsule<S> {
    /// The segment is given in the face's coordinates. `ridge` is the half width of an edge's ridge, and
    /// `closest` is the `t` of the segment's closest point to the cuboid.
    #[inline(always)]
    fn new(
        face: &ReferenceFace<S>,
        center: Vector<S>,
        half_segment: Vector<S>,
        ridge: f32x8<S>,
        closest: f32x8<S>,
    ) -> Self {
        // The window is the face with a small margin. But a segment that lies along an edge is projected
        // exactly onto that edge, so there the window is the edge's ridge.
        let mut center_in_window = [ridge; 2];
        let mut half_window = [ridge; 2];
        let mut slopes = [ridge; 2];
        for axis in 0..2 {
            let runs_along_edge = (half_segment[axis].abs() * 4.0).simd_lt(half_segment[1 - axis].abs());
            let is_on_edge = runs_along_edge & face.normal[axis].abs().simd_gt(RIDGE_HALF_WIDTH);
            let edge = face.half_extents[axis] * wide::sign(face.normal[axis]);
            let margin = runs_along_edge.select(ridge, ridge * 0.1);
            center_in_window[axis] = center[axis] - masked(is_on_edge, edge);
            half_window[axis] = masked(!is_on_edge, face.half_extents[axis]) + margin;
            slopes[axis] = masked(!is_on_edge, face.normal[axis]);
        }
        let [from, to] = clip_segment(center_in_window, [half_segment[0], half_segment[1]], half_window);
        let has_two_points = ((to - from) * (half_segment[0].abs() + half_segment[1].abs())).simd_gt(ridge);
        // A lone point is the deeper end of what is in the window, since a segment that reaches into the
        // cuboid has no closest point. The closest point serves if nothing is in the window.
        let deeper_end = half_segment[2].simd_gt(0.0).select(from, to);
        let single_point = from.simd_le(to).select(deeper_end, closest);
        Self { ends: select(has_two_points, [from, to], [single_point; 2]), has_two_points, slopes }
    }
}
