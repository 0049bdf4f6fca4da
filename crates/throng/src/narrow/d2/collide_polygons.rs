//! Two convex polygons, each with a radius.
//!
//! 1. The separating axis test finds the *reference edge*: the edge, of either polygon, that the other
//!    polygon is farthest outside of.
//! 2. The *incident edge* is the other polygon's edge that most nearly faces it.
//! 3. Clipping the incident edge to the ends of the reference edge gives two points.
//! 4. If instead the closest features are two vertices, the manifold is one point between those.
//!
//! The lanes may differ in their case, so both manifolds are computed, and each lane selects its own.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

use super::{Vector, edge::Edge, manifold::WideManifold, separating_axis::find_max_separation};
use crate::math::{
    self,
    wide::{max, max_zero, min, normalize_or, select},
};

/// By what fraction of the slop B's edge must be better than A's to become the reference. Without this bias,
/// rounding would swap the two from step to step.
const FLIP_BIAS: f32 = 0.01;

/// An incident edge that spans less than this fraction of its length along the reference edge is
/// perpendicular to it, and has no usable slope.
const MIN_SPAN: f32 = 1e-6;

/// Each polygon is given about its own origin. B's origin is at `offset` from A's, and will move by
/// `remaining_travel` in the rest of the step.
#[inline(always)]
pub(super) fn collide_polygons<S: Simd>(
    polygons: [&[Edge<S>]; 2],
    offset: Vector<S>,
    radii: [f32x8<S>; 2],
    remaining_travel: Vector<S>,
    slop: f32x8<S>,
) -> WideManifold<S> {
    let edges = EdgePair::find(polygons, offset, slop);
    let clipped = edges.clip(radii);
    let (is_vertex_pair, vertices) = edges.closest_vertices(clipped.normal, radii);
    let are_sharp = max(radii[0], radii[1]).simd_eq(0.0);
    WideManifold {
        normal: select(is_vertex_pair, vertices.normal, clipped.normal),
        separations: select(is_vertex_pair, vertices.separations, clipped.separations),
        tangent_offsets: select(is_vertex_pair, vertices.tangent_offsets, clipped.tangent_offsets),
        plane_offset: is_vertex_pair.select(vertices.plane_offset, clipped.plane_offset),
        is_grazing: are_sharp & edges.only_graze(remaining_travel, slop),
    }
}

/// The reference edge and the incident edge, both measured from A's origin.
struct EdgePair<S: Simd> {
    reference: Edge<S>,
    incident: Edge<S>,
    /// Whether the reference edge is B's.
    flip: mask32x8<S>,
    /// -1 where flipped and otherwise 1, which turns the reference edge's normal into the manifold's.
    sign: f32x8<S>,
    /// The separation of the polygons along the reference edge's normal, ignoring radii.
    separation: f32x8<S>,
    /// How far along the reference edge each end of the incident edge lies, in ascending order.
    projections: [f32x8<S>; 2],
    /// How far outside the reference edge each of those ends lies.
    heights: [f32x8<S>; 2],
}

impl<S: Simd> EdgePair<S> {
    #[inline(always)]
    fn find(polygons: [&[Edge<S>]; 2], offset: Vector<S>, slop: f32x8<S>) -> Self {
        let simd = offset[0].simd;
        let zero = [f32x8::splat(simd, 0.0); 2];
        let (edge_a, separation_a) = find_max_separation(polygons[0], polygons[1], Some(offset));
        let (edge_b, separation_b) =
            find_max_separation(polygons[1], polygons[0], Some(math::sub(zero, offset)));
        let flip = separation_b.simd_gt(separation_a + slop * FLIP_BIAS);
        let reference = Edge::select(flip, Edge { start: math::add(edge_b.start, offset), ..edge_b }, edge_a);
        let mut incident = find_incident_edge(&reference, polygons, flip);
        incident.start = math::add(incident.start, select(flip, zero, offset));

        // The incident edge runs against the reference edge, so its end comes first along that.
        let ends = [incident.point_at(incident.length), incident.start];
        Self {
            reference,
            incident,
            flip,
            sign: flip.select(f32x8::splat(simd, -1.0), f32x8::splat(simd, 1.0)),
            separation: flip.select(separation_b, separation_a),
            projections: [reference.project(ends[0]), reference.project(ends[1])],
            heights: [reference.height(ends[0]), reference.height(ends[1])],
        }
    }

    /// Clips the incident edge to the ends of the reference edge. An end at `x` along the reference edge and
    /// at height `y` moves to `x' = clamp(x, 0, length)`, where
    ///
    /// ```text
    /// s = y + (x' - x) (y₂ - y₁) / (x₂ - x₁) - (radiusA + radiusB)
    /// ```
    #[inline(always)]
    fn clip(&self, radii: [f32x8<S>; 2]) -> WideManifold<S> {
        let Self { reference, incident, flip, sign, projections, heights, .. } = *self;
        let simd = sign.simd;
        let span = projections[1] - projections[0];
        let has_slope = span.simd_gt(incident.length * MIN_SPAN);
        let slope = has_slope.select((heights[1] - heights[0]) / span, f32x8::splat(simd, 0.0));
        let clipped = [reference.clamp(projections[0]), reference.clamp(projections[1])];
        let clipped_heights = math::add(heights, math::scale(math::sub(clipped, projections), slope));
        let separations = math::sub(clipped_heights, [radii[0] + radii[1]; 2]);

        // Flipping reverses the normal, and so also the tangent and the order of the points.
        let normal = math::scale(reference.normal(), sign);
        let offsets =
            math::scale(math::add(clipped, [math::dot(reference.start, reference.direction); 2]), sign);
        let to_surface_of_a = flip.select(-(min(separations[0], separations[1]) + radii[1]), radii[0]);
        WideManifold {
            normal,
            separations: select(flip, [separations[1], separations[0]], separations),
            tangent_offsets: select(flip, [offsets[1], offsets[0]], offsets),
            plane_offset: math::dot(reference.start, normal) + to_surface_of_a,
            is_grazing: mask32x8::splat(simd, false),
        }
    }

    /// Returns where the closest features are two vertices, and the manifold between the closest points of
    /// the two edges. Points that coincide take the `fallback_normal`.
    #[inline(always)]
    fn closest_vertices(
        &self,
        fallback_normal: Vector<S>,
        radii: [f32x8<S>; 2],
    ) -> (mask32x8<S>, WideManifold<S>) {
        let Self { reference, incident, flip, separation, projections, heights, .. } = *self;
        // Project the incident edge's lower end onto the reference edge, and that point back again.
        let along_reference = heights[0].simd_lt(heights[1]).select(projections[0], projections[1]);
        let on_reference = reference.point_at(reference.clamp(along_reference));
        let along_incident = incident.project(on_reference);
        let on_incident = incident.point_at(incident.clamp(along_incident));

        let are_both_clamped = !along_reference.simd_eq(reference.clamp(along_reference))
            & !along_incident.simd_eq(incident.clamp(along_incident));
        let is_clipped_away = projections[1].simd_lt(0.0) | projections[0].simd_gt(reference.length);
        let is_vertex_pair = are_both_clamped & separation.simd_gt(0.0) | is_clipped_away;

        let point_a = select(flip, on_incident, on_reference);
        let point_b = select(flip, on_reference, on_incident);
        let normal = normalize_or(math::sub(point_b, point_a), fallback_normal);
        (is_vertex_pair, WideManifold::one_point(point_a, point_b, normal, radii))
    }

    /// Whether the edges are less than the slop deep, and will share too little of their lengths in the rest
    /// of the step to be a real contact. This keeps a box from catching on the side of the next tile.
    #[inline(always)]
    fn only_graze(&self, remaining_travel: Vector<S>, slop: f32x8<S>) -> mask32x8<S> {
        let Self { reference, incident, sign, separation, projections, .. } = *self;
        let slide = math::dot(remaining_travel, reference.direction) * sign;
        let shared_length =
            min(projections[1] + max_zero(slide), reference.length - projections[0] + max_zero(-slide));
        let min_length = min(min(reference.length, incident.length) * 0.25, slop);
        shared_length.simd_lt(min_length) & separation.simd_gt(-slop)
    }
}

/// Finds the edge whose direction is most nearly opposite to the `reference` edge's. It is one of A's in the
/// lanes of `flip`, and one of B's in the others.
#[inline(always)]
fn find_incident_edge<S: Simd>(
    reference: &Edge<S>,
    [polygon_a, polygon_b]: [&[Edge<S>]; 2],
    flip: mask32x8<S>,
) -> Edge<S> {
    let mut incident = polygon_a[0];
    let mut min_cosine = f32x8::splat(reference.length.simd, f32::INFINITY);
    for index in 0..polygon_a.len() {
        let edge = Edge::select(flip, polygon_a[index], polygon_b[index]);
        let cosine = math::dot(edge.direction, reference.direction);
        let is_better = edge.length.simd_gt(0.0) & cosine.simd_lt(min_cosine);
        incident = Edge::select(is_better, edge, incident);
        min_cosine = is_better.select(cosine, min_cosine);
    }
    incident
}
