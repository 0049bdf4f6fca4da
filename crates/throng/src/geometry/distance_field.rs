//! Signed distances from a shape to eight points at a time, and the planes that keep moving balls out of it.
//!
//! Particles collide with shapes in this form. Everything is in the collider's frame.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

use super::Piece;
#[cfg(feature = "d3")]
use super::d3::{Polyhedron, distances};
use crate::math::{self, vector64::to_f32, wide};

/// A ball whose centre passes the shape at this fraction of its radius or more is taken to miss it.
const GRAZE_DISTANCE: f32 = 31.0 / 32.0;

/// On a path of more than this many radii, rounding hides which side of the end's plane the path starts on.
const LONG_PATH: f32 = 1024.0;

/// Most hits take one iteration. Near a graze, each iteration only halves the distance that remains.
const MAX_ITERATIONS: usize = 12;

/// Any convex shape, as a signed distance function.
#[derive(Clone, Copy)]
pub(crate) enum DistanceField<'a, const N: usize> {
    /// All points within a radius of a segment: a capsule, a ball if the ends coincide, or a bare segment.
    Round { a: [f32; N], b: [f32; N], radius: f32 },
    /// A box about the origin.
    Cuboid { half_extents: [f32; N] },
    /// The vertices of a 2D polygon, in anticlockwise order.
    Polygon(&'a [[f32; N]]),
    /// A cylinder or a cone along y, with its radii at the bottom and at the top.
    #[cfg(feature = "d3")]
    Frustum { half_height: f32, radii: [f32; 2] },
    #[cfg(feature = "d3")]
    Polyhedron(&'a Polyhedron),
    /// A piece of a level.
    Piece(Piece<N>),
}

/// A plane with the whole shape behind it, for a ball's path.
#[derive(Clone, Copy)]
pub(crate) struct SeparatingPlane<S: Simd, const N: usize> {
    pub normal: [f32x8<S>; N],
    /// The height of the ball's centre over the plane at the start of the path. For a ball that passes the
    /// shape from behind the plane, this is its distance from the shape instead.
    pub start: f32x8<S>,
    /// The height of the ball's centre over the plane at the end of the path.
    pub end: f32x8<S>,
}

/// A signed distance, which is negative inside the shape, and the unit normal along which it grows.
pub(super) type DistanceAndNormal<S, const N: usize> = (f32x8<S>, [f32x8<S>; N]);

impl<const N: usize> DistanceField<'_, N> {
    /// Finds a plane for each of eight balls that move from `start` by `translation`. A ball that is kept a
    /// radius above its plane cannot have passed through the shape, however far it moves. Only the results in
    /// the `lanes` are sure to be right.
    #[inline(always)]
    pub fn separating_plane<S: Simd>(
        &self,
        [start, translation]: [[f32x8<S>; N]; 2],
        radius: f32x8<S>,
        lanes: mask32x8<S>,
    ) -> SeparatingPlane<S, N> {
        // The plane closest to the end is the one to slide along. Where two tiles meet, the plane closest to
        // the start would be a bump. The end's plane serves as long as the path starts clear of it.
        let (end, normal) = self.signed_distance(math::add(start, translation));
        let at_end = SeparatingPlane { normal, start: end - math::dot(normal, translation), end };
        let graze = radius * GRAZE_DISTANCE;
        let is_long = math::sum(wide::abs(translation)).simd_gt(radius * LONG_PATH);
        let may_tunnel = lanes & (at_end.start.simd_lt(graze) | is_long);
        if may_tunnel.all_false() {
            return at_end;
        }

        // Conservative advancement (Mirtich, 1996): move on to where the path comes within grazing distance
        // of the closest plane, and measure again, until the ball touches the shape or is sure to miss it.
        let mut t = radius * 0.0;
        let mut is_advancing = may_tunnel;
        let mut at_hit = at_end;
        let mut start_distance = radius;
        for iteration in 0..MAX_ITERATIONS {
            let (distance, normal) = self.signed_distance(math::add(start, math::scale(translation, t)));
            let rise = math::dot(normal, translation);
            let height = distance - rise * t;
            let plane = SeparatingPlane { normal, start: height, end: height + rise };
            at_hit = SeparatingPlane::select(is_advancing, plane, at_hit);
            start_distance = if iteration == 0 { distance } else { start_distance };
            is_advancing &= at_hit.end.simd_lt(graze) & distance.simd_gt(radius);
            if is_advancing.all_false() {
                break;
            }
            t = is_advancing.select((graze - height) / rise, t);
        }
        let after_miss = SeparatingPlane { start: start_distance, ..at_end };
        let advanced = SeparatingPlane::select(at_hit.end.simd_ge(graze), after_miss, at_hit);
        SeparatingPlane::select(may_tunnel, advanced, at_end)
    }

    /// The signed distance from the shape to each point, and the direction out of the shape there.
    #[inline(always)]
    pub fn signed_distance<S: Simd>(&self, point: [f32x8<S>; N]) -> DistanceAndNormal<S, N> {
        match *self {
            Self::Round { a, b, radius } => distance_to_capsule(point, a, b, radius),
            Self::Cuboid { half_extents } => distance_to_cuboid(point, half_extents),
            Self::Polygon(vertices) => distance_to_polygon(point, vertices),
            #[cfg(feature = "d3")]
            Self::Frustum { half_height, radii } => distances::to_frustum(point, half_height, radii),
            #[cfg(feature = "d3")]
            Self::Polyhedron(polyhedron) => distances::to_polyhedron(point, polyhedron),
            #[cfg(feature = "d3")]
            Self::Piece(Piece::Facet { corners, .. }) if N == 3 => distances::to_triangle(point, corners),
            Self::Piece(Piece::Facet { corners, .. }) => {
                distance_to_capsule(point, corners[0], corners[1], 0.0)
            }
            Self::Piece(Piece::Cell { cell, size }) => {
                let center = to_f32(Piece::point_of_cell(cell, size, [0.5; N]));
                distance_to_cuboid(
                    math::sub(point, wide::splat(point[0].simd, center)),
                    math::scale(size, 0.5),
                )
            }
        }
    }
}

impl<S: Simd, const N: usize> SeparatingPlane<S, N> {
    /// Takes `a` in the lanes of `mask`, and `b` in the others.
    #[inline(always)]
    fn select(mask: mask32x8<S>, a: Self, b: Self) -> Self {
        let [start, end] = wide::select(mask, [a.start, a.end], [b.start, b.end]);
        Self { normal: wide::select(mask, a.normal, b.normal), start, end }
    }
}

#[inline(always)]
fn distance_to_capsule<S: Simd, const N: usize>(
    point: [f32x8<S>; N],
    a: [f32; N],
    b: [f32; N],
    radius: f32,
) -> DistanceAndNormal<S, N> {
    let segment = math::sub(b, a);
    // A point on the segment itself leaves at right angles to it, in the plane of x and y.
    let mut sideways = [0.0_f32; N];
    let length_xy = (segment[0] * segment[0] + segment[1] * segment[1]).sqrt();
    [sideways[0], sideways[1]] =
        if length_xy > 0.0 { [-segment[1] / length_xy, segment[0] / length_xy] } else { [0.0, 1.0] };
    let offset = offset_from_segment(point, a, segment);
    let (distance, normal) = length_and_direction(offset, wide::splat(point[0].simd, sideways));
    (distance - radius, normal)
}

/// With `q = |point| - half_extents`, the distance is `max(q)` inside the cuboid or over a face, and the
/// length of `max(q, 0)` beyond an edge or a corner.
#[inline(always)]
fn distance_to_cuboid<S: Simd, const N: usize>(
    point: [f32x8<S>; N],
    half_extents: [f32; N],
) -> DistanceAndNormal<S, N> {
    let simd = point[0].simd;
    let face_distances = math::sub(wide::abs(point), wide::splat(simd, half_extents));
    let mut max_distance = face_distances[0];
    let mut offset = face_distances;
    for axis in 0..N {
        max_distance = wide::max(max_distance, face_distances[axis]);
        offset[axis] = wide::max_zero(face_distances[axis]);
    }
    // Of faces that tie, the first gives the normal.
    let mut face_normal = face_distances;
    let mut has_face = mask32x8::splat(simd, false);
    for axis in 0..N {
        let is_closest = face_distances[axis].simd_eq(max_distance) & !has_face;
        face_normal[axis] = wide::masked(is_closest, wide::sign(point[axis]));
        has_face |= is_closest;
    }
    let is_beyond_edge = math::sum(offset).simd_gt(wide::max_zero(max_distance));
    if is_beyond_edge.all_false() {
        return (max_distance, face_normal);
    }
    // Adding zero clears the sign of a zero, on which no result may depend.
    for axis in 0..N {
        offset[axis] = offset[axis].copysign(point[axis] + 0.0);
    }
    let (distance, normal) = length_and_direction(offset, face_normal);
    (is_beyond_edge.select(distance, max_distance), wide::select(is_beyond_edge, normal, face_normal))
}

/// Outside the polygon, the distance is that to the closest edge. Inside, it is the greatest height over an
/// edge's line.
#[inline(always)]
pub(super) fn distance_to_polygon<S: Simd, const N: usize>(
    point: [f32x8<S>; N],
    vertices: &[[f32; N]],
) -> DistanceAndNormal<S, N> {
    let simd = point[0].simd;
    let mut max_height = f32x8::splat(simd, f32::MIN);
    let mut face_normal = point;
    let mut min_squared = f32x8::splat(simd, f32::INFINITY);
    let mut offset = point;
    let mut start = vertices[vertices.len() - 1];
    for &end in vertices {
        let edge = math::sub(end, start);
        let length = math::dot(edge, edge).sqrt();
        let mut outward = [0.0_f32; N];
        [outward[0], outward[1]] = [edge[1] / length, -edge[0] / length];
        let outward = wide::splat(simd, outward);
        let from_edge = offset_from_segment(point, start, edge);
        let height = math::dot(math::sub(point, wide::splat(simd, start)), outward);
        let squared = math::dot(from_edge, from_edge);
        face_normal = wide::select(height.simd_gt(max_height), outward, face_normal);
        max_height = wide::max(height, max_height);
        offset = wide::select(squared.simd_lt(min_squared), from_edge, offset);
        min_squared = wide::min(squared, min_squared);
        start = end;
    }
    let (distance, normal) = length_and_direction(offset, face_normal);
    let is_outside = max_height.simd_gt(0.0);
    (is_outside.select(distance, max_height), wide::select(is_outside, normal, face_normal))
}

/// The vector to `point` from the closest point of the segment that runs from `start` to `start + segment`.
#[inline(always)]
pub(super) fn offset_from_segment<S: Simd, const N: usize>(
    point: [f32x8<S>; N],
    start: [f32; N],
    segment: [f32; N],
) -> [f32x8<S>; N] {
    let simd = point[0].simd;
    let length_squared = math::dot(segment, segment);
    let from_start = math::sub(point, wide::splat(simd, start));
    let segment = wide::splat(simd, segment);
    if length_squared == 0.0 {
        return from_start;
    }
    let t = math::dot(from_start, segment) / length_squared;
    let clamped = wide::min(wide::max_zero(t), f32x8::splat(simd, 1.0));
    let offset = math::sub(from_start, math::scale(segment, clamped));
    // Beside a long segment, rounding leaves a component along it that would tilt the normal. This removes
    // it.
    let residue = wide::masked(t.simd_eq(clamped), math::dot(offset, segment) / length_squared);
    math::sub(offset, math::scale(segment, residue))
}

/// A vector that is too short to have a direction gets the `fallback`.
#[inline(always)]
pub(super) fn length_and_direction<S: Simd, const N: usize>(
    vector: [f32x8<S>; N],
    fallback: [f32x8<S>; N],
) -> DistanceAndNormal<S, N> {
    (math::dot(vector, vector).sqrt(), wide::normalize_or(vector, fallback))
}
