//! The [distance fields](crate::geometry::DistanceField) of the shapes that only 3D has. `N` is always 3
//! here.

use std::array;

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

use super::Polyhedron;
use crate::{
    base::Floats,
    geometry::{
        distance_field::{DistanceAndNormal, distance_to_polygon, length_and_direction, offset_from_segment},
        face::cross,
        facet_normal,
    },
    math::{
        self,
        vector64::{between, normalize, to_f32, to_f64, up},
        wide,
    },
};

/// A point is over a polyhedron's face if its foot is within this fraction of the reach from all other faces.
const ROUNDING: f64 = 1e-5;

/// The distance to a solid of revolution is that to its section, in the plane of the point and the axis.
#[inline(always)]
pub(in crate::geometry) fn to_frustum<S: Simd, const N: usize>(
    point: [f32x8<S>; N],
    half_height: f32,
    [bottom, top]: [f32; 2],
) -> DistanceAndNormal<S, N> {
    let (across, [x, z]) =
        length_and_direction([point[0], point[N - 1]], wide::splat(point[0].simd, [1.0, 0.0]));
    let section = [[-bottom, -half_height], [bottom, -half_height], [top, half_height], [-top, half_height]];
    let (distance, [outward, upward]) =
        distance_to_polygon([across, point[1]], &section[..3 + usize::from(top > 0.0)]);
    let mut normal = [upward; N];
    [normal[0], normal[N - 1]] = [x * outward, z * outward];
    (distance, normal)
}

/// Inside, or over a face, the distance is the greatest height over any face. Elsewhere it is that to an
/// edge.
#[inline(always)]
pub(in crate::geometry) fn to_polyhedron<S: Simd, const N: usize>(
    point: [f32x8<S>; N],
    polyhedron: &Polyhedron,
) -> DistanceAndNormal<S, N> {
    let (height, normal) = highest_face(point, polyhedron);
    let foot = math::sub(point, math::scale(normal, height));
    let is_beside =
        height.simd_gt(0.0) & highest_face(foot, polyhedron).0.simd_gt((ROUNDING * polyhedron.reach) as f32);
    if is_beside.all_false() {
        return (height, normal);
    }
    let edges = polyhedron.edges().map(|ends| ends.map(|end| <[f32; N]>::first_of(&end)));
    beside_edges(point, edges, is_beside, (height, normal))
}

#[inline(always)]
fn highest_face<S: Simd, const N: usize>(
    point: [f32x8<S>; N],
    polyhedron: &Polyhedron,
) -> DistanceAndNormal<S, N> {
    let (mut greatest, mut best) = (f32x8::splat(point[0].simd, f32::MIN), point);
    for face in &polyhedron.faces {
        let normal = wide::splat(greatest.simd, array::from_fn(|axis| face.normal[axis] as f32));
        let height = math::dot(point, normal) - face.offset as f32;
        best = wide::select(height.simd_gt(greatest), normal, best);
        greatest = wide::max(height, greatest);
    }
    (greatest, best)
}

#[inline(always)]
pub(in crate::geometry) fn to_triangle<S: Simd, const N: usize>(
    point: [f32x8<S>; N],
    corners: [[f32; N]; N],
) -> DistanceAndNormal<S, N> {
    let simd = point[0].simd;
    let normal = normalize(facet_normal(&corners.map(to_f64))).unwrap_or(up());
    let edges: [_; N] = array::from_fn(|corner| [corners[corner], corners[(corner + 1) % N]]);
    let mut is_beside = mask32x8::splat(simd, false);
    for [start, end] in edges {
        let outward = wide::splat(simd, to_f32(cross(between(to_f64(start), to_f64(end)), normal)));
        is_beside |= math::dot(math::sub(point, wide::splat(simd, start)), outward).simd_gt(0.0);
    }
    let normal = wide::splat(simd, to_f32(normal));
    let height = math::dot(math::sub(point, wide::splat(simd, corners[0])), normal);
    beside_edges(point, edges.into_iter(), is_beside, (height.abs(), math::scale(normal, wide::sign(height))))
}

/// The distance to the nearest of the `edges` where a point `is_beside` the faces, and `over_face` elsewhere.
#[inline(always)]
fn beside_edges<S: Simd, const N: usize>(
    point: [f32x8<S>; N],
    edges: impl Iterator<Item = [[f32; N]; 2]>,
    is_beside: mask32x8<S>,
    over_face: DistanceAndNormal<S, N>,
) -> DistanceAndNormal<S, N> {
    let (mut least, mut offset) = (f32x8::splat(point[0].simd, f32::INFINITY), point);
    for [start, end] in edges {
        let from_edge = offset_from_segment(point, start, math::sub(end, start));
        let squared = math::dot(from_edge, from_edge);
        offset = wide::select(squared.simd_lt(least), from_edge, offset);
        least = wide::min(squared, least);
    }
    let (distance, normal) = length_and_direction(offset, over_face.1);
    (is_beside.select(distance, over_face.0), wide::select(is_beside, normal, over_face.1))
}
