//! A ball against a ball or a polygon. The manifold has one point.

use fearless_simd::{Simd, f32x8, prelude::*};

use super::{Vector, edge::Edge, manifold::WideManifold, separating_axis::find_max_separation};
use crate::{
    math::{
        self,
        wide::{normalize_or, select},
    },
    narrow::WidePair,
};

/// Two balls, with B's centre at `center` from A's.
#[inline(always)]
pub(super) fn collide_balls<S: Simd>(
    pair: &WidePair<'_, S, 2>,
    center: Vector<S>,
    radii: [f32x8<S>; 2],
) -> WideManifold<S> {
    let origin = [f32x8::splat(center[0].simd, 0.0); 2];
    WideManifold::one_point(origin, center, pair.normal_of_balls(center), radii)
}

/// A polygon A, and a ball B at `center` from the polygon's origin.
///
/// The polygon's closest point lies on the edge that the centre is farthest outside of. The normal is that
/// edge's, unless the centre is beyond an end of the edge. Then it leads from that vertex to the centre.
#[inline(always)]
pub(super) fn collide_polygon_and_ball<S: Simd>(
    polygon: &[Edge<S>],
    center: Vector<S>,
    radii: [f32x8<S>; 2],
) -> WideManifold<S> {
    // The test reads only the start of the other's edges, so this is a polygon of one vertex.
    let (edge, _) = find_max_separation(polygon, &[Edge { start: center, ..polygon[0] }], None);
    let projection = edge.project(center);
    let clamped = edge.clamp(projection);
    let closest = edge.point_at(clamped);
    let edge_normal = edge.normal();
    // A centre that is well behind the edge is inside the polygon, even if it projects beyond an end.
    let is_inside = edge.height(center).simd_lt(-(projection - clamped).abs());
    let vertex_normal = normalize_or(math::sub(center, closest), edge_normal);
    let normal = select(projection.simd_eq(clamped) | is_inside, edge_normal, vertex_normal);
    WideManifold::one_point(closest, center, normal, radii)
}
