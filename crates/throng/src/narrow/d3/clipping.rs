//! Clipping a segment or a face to a cuboid's reference face, as seen along the contact normal.
//!
//! A point's *face coordinates* `[x, y, s]` are where it lands when it is projected along the normal onto the
//! reference face, and its separation from there.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

use super::Vector;
use crate::{
    math::{
        self,
        wide::{self, max, min, select},
    },
    narrow::ABSENT,
};

/// How far outside a face a point is still accepted, as a fraction of the face. The edges of equal boxes in a
/// stack lie on each other, and rounding must not clip them away.
const FACE_MARGIN: f32 = 1e-5;

/// A segment's extent along an axis is raised to this, so that its reciprocal is finite.
const MIN_EXTENT: f32 = 1e-25;

/// The axis on which a vector has its greatest component. Lanes differ in that, so it is held as masks.
#[derive(Clone, Copy)]
pub(super) struct MajorAxis<S: Simd> {
    is_x: mask32x8<S>,
    y_beats_z: mask32x8<S>,
}

impl<S: Simd> MajorAxis<S> {
    #[inline(always)]
    pub fn of([x, y, z]: Vector<S>) -> Self {
        Self { is_x: x.simd_gt(max(y, z)), y_beats_z: y.simd_ge(z) }
    }

    /// Cycles a vector's components so that the one on this axis comes last.
    #[inline(always)]
    pub fn move_last(self, [x, y, z]: Vector<S>) -> Vector<S> {
        select(self.is_x, [y, z, x], select(self.y_beats_z, [z, x, y], [x, y, z]))
    }

    /// Cycles three vectors, one for each axis, so that the one for this axis comes last.
    #[inline(always)]
    pub fn move_vector_last(self, vectors: [Vector<S>; 3]) -> [Vector<S>; 3] {
        let mut cycled = vectors;
        for axis in 0..3 {
            [cycled[0][axis], cycled[1][axis], cycled[2][axis]] =
                self.move_last([vectors[0][axis], vectors[1][axis], vectors[2][axis]]);
        }
        cycled
    }

    /// The unit vector along this axis.
    #[inline(always)]
    pub fn unit_vector(self, simd: S) -> Vector<S> {
        let Self { is_x, y_beats_z } = self;
        let one = f32x8::splat(simd, 1.0);
        [wide::masked(is_x, one), wide::masked(!is_x & y_beats_z, one), wide::masked(!is_x & !y_beats_z, one)]
    }
}

/// The face of a cuboid that most nearly looks along the contact normal. Its vectors are in the cuboid's
/// frame, cycled so that the face's own axis is z.
pub(super) struct ReferenceFace<S: Simd> {
    pub axis: MajorAxis<S>,
    pub half_extents: Vector<S>,
    /// The contact normal, which need not be the face's own.
    pub normal: Vector<S>,
    /// The face's z coordinate.
    pub plane_offset: f32x8<S>,
}

impl<S: Simd> ReferenceFace<S> {
    /// The `normal` is in the cuboid's frame.
    #[inline(always)]
    pub fn new(normal: Vector<S>, half_extents: Vector<S>) -> Self {
        let axis = MajorAxis::of(wide::abs(normal));
        let half_extents = axis.move_last(half_extents);
        let normal = axis.move_last(normal);
        Self { axis, half_extents, normal, plane_offset: half_extents[2] * wide::sign(normal[2]) }
    }

    /// Converts a point from the cuboid's frame to face coordinates.
    #[inline(always)]
    pub fn project_point(&self, point: Vector<S>) -> Vector<S> {
        let [x, y, z] = self.axis.move_last(point);
        self.project([x, y, z - self.plane_offset])
    }

    /// Converts a difference of points from the cuboid's frame to face coordinates.
    #[inline(always)]
    pub fn project_vector(&self, vector: Vector<S>) -> Vector<S> {
        self.project(self.axis.move_last(vector))
    }

    /// Moves a point at height `z` over the face back along the normal, by `s = z / n.z`.
    #[inline(always)]
    fn project(&self, [x, y, z]: Vector<S>) -> Vector<S> {
        let separation = z / self.normal[2];
        [x - self.normal[0] * separation, y - self.normal[1] * separation, separation]
    }
}

/// A cuboid's face in the coordinates of another's reference face, where it is a parallelogram.
pub(super) struct IncidentFace<S: Simd> {
    pub center: Vector<S>,
    /// The corners are at the centre plus or minus each of these.
    pub half_edges: [Vector<S>; 2],
}

/// Clips the segment `center + t * half_segment`, with `t` from -1 to 1, to a rectangle about the origin.
/// Returns the first and last `t` inside. The first is the greater if the segment misses the rectangle.
#[inline(always)]
pub(super) fn clip_segment<S: Simd>(
    center: [f32x8<S>; 2],
    half_segment: [f32x8<S>; 2],
    half_extents: [f32x8<S>; 2],
) -> [f32x8<S>; 2] {
    let one = f32x8::splat(half_extents[0].simd, 1.0);
    let mut from = -one;
    let mut to = one;
    for axis in 0..2 {
        // The axis is mirrored if need be, so that the segment runs along it forwards.
        let inverse_extent = max(half_segment[axis].abs(), one * MIN_EXTENT).recip();
        let middle = center[axis] * wide::sign(half_segment[axis]);
        from = max((-half_extents[axis] - middle) * inverse_extent, from);
        to = min((half_extents[axis] - middle) * inverse_extent, to);
    }
    [from, to]
}

/// Returns the corners of the two faces' intersection, in face coordinates.
///
/// Each corner is either an end of a clipped edge of the incident face, or a corner of the reference face
/// that lies inside the incident face. So there are twelve candidates, which unlike Sutherland–Hodgman
/// clipping need no branch. Those that are not corners have the separation [`ABSENT`].
#[inline(always)]
pub(super) fn clip_faces<S: Simd>(
    reference: &ReferenceFace<S>,
    incident: &IncidentFace<S>,
) -> [Vector<S>; 12] {
    let [half_x, half_y, _] = reference.half_extents;
    let IncidentFace { center, half_edges: [first, second] } = *incident;
    let window = math::scale([half_x, half_y], 1.0 + FACE_MARGIN);
    let absent = f32x8::splat(half_x.simd, ABSENT);
    let inverse_determinant = (first[0] * second[1] - first[1] * second[0]).recip();
    let mut points = [center; 12];
    for index in 0..4 {
        // Clip one edge of the incident face.
        let (half_edge, to_edge) = if index < 2 { (first, second) } else { (second, first) };
        let middle = if index % 2 == 0 { math::add(center, to_edge) } else { math::sub(center, to_edge) };
        let ends = clip_segment([middle[0], middle[1]], [half_edge[0], half_edge[1]], window);
        for end in 0..2 {
            let [x, y, separation] = math::add(middle, math::scale(half_edge, ends[end]));
            points[2 * index + end] = [x, y, ends[0].simd_le(ends[1]).select(separation, absent)];
        }

        // Write one corner of the reference face as `center + s * first + t * second`, by Cramer's rule.
        let x = if index < 2 { half_x } else { -half_x };
        let y = if index % 2 == 0 { half_y } else { -half_y };
        let dx = x - center[0];
        let dy = y - center[1];
        let [s, t] = math::scale(
            [dx * second[1] - dy * second[0], dy * first[0] - dx * first[1]],
            inverse_determinant,
        );
        let is_inside = s.abs().simd_le(1.0 + FACE_MARGIN) & t.abs().simd_le(1.0 + FACE_MARGIN);
        points[8 + index] = [x, y, is_inside.select(center[2] + (s * first[2] + t * second[2]), absent)];
    }
    points
}
