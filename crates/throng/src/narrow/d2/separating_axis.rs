//! The separating axis test for polygons.

use fearless_simd::{Simd, f32x8, prelude::*};

use super::{Vector, edge::Edge};
use crate::math::{self, wide::min};

/// Finds the edge of `polygon` that `other` is farthest outside of, and that separation, ignoring radii:
///
/// ```text
/// s = max over edges (start, n) of  min over vertices v of other  (v + offset - start)·n
/// ```
///
/// `offset` is the other's origin, from the polygon's. It is `None` if the two have the same origin.
#[inline(always)]
pub(super) fn find_max_separation<S: Simd>(
    polygon: &[Edge<S>],
    other: &[Edge<S>],
    offset: Option<Vector<S>>,
) -> (Edge<S>, f32x8<S>) {
    let mut best_edge = polygon[0];
    let mut max_separation = f32x8::splat(best_edge.length.simd, f32::NEG_INFINITY);
    for &edge in polygon {
        let normal = edge.normal();
        let mut deepest = math::dot(other[0].start, normal);
        for other_edge in &other[1..] {
            deepest = min(deepest, math::dot(other_edge.start, normal));
        }
        let start = if let Some(offset) = offset { math::sub(edge.start, offset) } else { edge.start };
        let separation = deepest - math::dot(start, normal);
        let is_better = edge.length.simd_gt(0.0) & separation.simd_gt(max_separation);
        best_edge = Edge::select(is_better, edge, best_edge);
        max_separation = is_better.select(separation, max_separation);
    }
    (best_edge, max_separation)
}
