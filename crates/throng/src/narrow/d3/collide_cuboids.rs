//! Two cuboids, measured in A's frame.
//!
//! 1. The separating axis test gives the normal.
//! 2. A's face that most nearly looks along the normal is the *reference face*, and B's face that most nearly
//!    looks back is the *incident face*.
//! 3. The incident face is projected along the normal onto the reference face, and is clipped to it.
//! 4. Manifold reduction keeps four corners of what remains. The exact solver is given the others too.
//!
//! The same steps serve an edge that crosses an edge, so the points do not jump as such a contact flattens
//! into one of two faces.

use fearless_simd::{Simd, f32x8, prelude::*};

use super::{
    Vector, WideShape, basis,
    clipping::{IncidentFace, MajorAxis, ReferenceFace, clip_faces},
    manifold::WideManifold,
    manifold_reduction::{outer_points, reduce_to_four},
    separating_axis::{self, projected_radius},
};
use crate::{
    math::{
        self,
        d3::quaternion,
        wide::{self, min},
    },
    narrow::{ABSENT, Advancement, ExtraPoints, PairBlock, Separation, WidePair},
};

/// Points that are closer than this fraction of the tolerance count as one.
const MERGE_DISTANCE: f32 = 0.1;

#[inline(always)]
pub(super) fn collide_cuboids<S: Simd>(
    pair: &WidePair<'_, S, 3>,
    a: &WideShape<S>,
    b: &WideShape<S>,
    extra_points: &mut [ExtraPoints],
) -> WideManifold<S, 4> {
    // A's axes are in the world's frame, and B's are in A's frame.
    let axes_a = quaternion::axes(a.rotation);
    let axes_b = quaternion::axes(quaternion::compose(quaternion::inverse(a.rotation), b.rotation));
    let slop = pair.slop;
    // The tolerance is the slop, unless a cuboid is so thin that it needs less.
    let min_half_extent = min(wide::min_of(a.half_extents), wide::min_of(b.half_extents));
    let tolerance = min(min_half_extent * 0.5, slop);
    let Advancement { separation, position: center_b, time, advanced_distance, misses, .. } = pair.advance(
        math::to_basis(&axes_a, pair.offset()),
        math::to_basis(&axes_a, pair.relative_travel()),
        #[inline(always)]
        |center_b, remaining| {
            let half_extents = [a.half_extents, b.half_extents];
            (separating_axis::cuboids(half_extents, &axes_b, center_b, remaining, tolerance, slop), ())
        },
    );
    let Separation { normal, distance, .. } = separation;

    let reference = ReferenceFace::new(normal, a.half_extents);
    let incident = find_incident_face(&reference, normal, center_b, &axes_b, b.half_extents);
    let basis = basis(math::from_basis(&axes_a, normal));
    let tangent_u = reference.axis.move_last(math::to_basis(&axes_a, basis[1]));
    let tangent_v = reference.axis.move_last(math::to_basis(&axes_a, basis[2]));
    let mut points = clip_faces(&reference, &incident);
    ensure_a_point(&mut points, &reference, &incident, distance);

    // Convert each point from the face's coordinates to the contact frame's tangents.
    for point in &mut points {
        let on_face = [point[0], point[1], reference.plane_offset];
        point[0] = math::dot(on_face, tangent_u);
        point[1] = math::dot(on_face, tangent_v);
    }
    let merge_distance = tolerance * MERGE_DISTANCE;
    let (separations, tangent_offsets) =
        reduce_to_four(&points, merge_distance, tolerance, extra_points.is_empty());
    if !extra_points.is_empty() {
        let [_, anchor_u, anchor_v] = math::to_basis(&basis, pair.a.anchor);
        let shift = [anchor_u, anchor_v, advanced_distance];
        write_extra_points(
            pair.block,
            &outer_points(points, merge_distance),
            shift,
            merge_distance,
            extra_points,
        );
    }
    WideManifold {
        basis,
        separations: math::add(separations, [advanced_distance; 4]),
        tangent_offsets,
        plane_offset: projected_radius(a.half_extents, normal),
        offset: pair.offset_at(time),
        misses,
    }
}

/// Gives each pair its `points` that are present and distinct, each plus `shift`.
#[inline(never)]
fn write_extra_points<S: Simd>(
    block: &PairBlock,
    points: &[Vector<S>],
    shift: Vector<S>,
    merge_distance: f32x8<S>,
    extra_points: &mut [ExtraPoints],
) {
    for (lane, contact) in block.occupied_lanes() {
        for point in points.iter().filter(|point| point[2][lane] != ABSENT) {
            let point = math::add(wide::lane(*point, lane), wide::lane(shift, lane));
            extra_points[contact].add(point, merge_distance[lane]);
        }
    }
}

/// Finds the face of B that most nearly looks against the `normal`, and projects it onto the reference face.
#[inline(always)]
fn find_incident_face<S: Simd>(
    reference: &ReferenceFace<S>,
    normal: Vector<S>,
    center_b: Vector<S>,
    axes_b: &[Vector<S>; 3],
    half_extents_b: Vector<S>,
) -> IncidentFace<S> {
    // Each half axis is made to point towards A, so that together they lead to B's deepest corner.
    let normal_in_b = math::to_basis(axes_b, normal);
    let mut half_axes = *axes_b;
    for axis in 0..3 {
        half_axes[axis] = math::scale(axes_b[axis], half_extents_b[axis] * wide::sign(-normal_in_b[axis]));
    }
    let [first, second, to_face] = MajorAxis::of(wide::abs(normal_in_b)).move_vector_last(half_axes);
    IncidentFace {
        center: reference.project_point(math::add(center_b, to_face)),
        half_edges: [reference.project_vector(first), reference.project_vector(second)],
    }
}

/// After a near tie between axes, the two faces can just miss each other although the cuboids overlap. Such a
/// pair gets one point: B's deepest corner, clamped to the reference face.
#[inline(always)]
fn ensure_a_point<S: Simd>(
    points: &mut [Vector<S>; 12],
    reference: &ReferenceFace<S>,
    incident: &IncidentFace<S>,
    separation: f32x8<S>,
) {
    let mut needs_point = separation.simd_le(0.0);
    for point in &*points {
        needs_point &= point[2].simd_eq(ABSENT);
    }
    let [x, y, _] = math::add(incident.center, math::add(incident.half_edges[0], incident.half_edges[1]));
    let [half_x, half_y, _] = reference.half_extents;
    let deepest = [wide::clamp_abs(x, half_x), wide::clamp_abs(y, half_y), separation];
    points[0] = wide::select(needs_point, deepest, points[0]);
}
