//! The 2D shape cast: when a hull that moves in a straight line first touches another.
//!
//! The first touch is between a vertex of one hull and an edge of the other, or between two rounded vertices.
//! Each case is a ray cast against a line or a circle, so the answer is exact and needs no iteration.

use throng_exec::greater;

use super::hull::{Hull, Point, cross};
use crate::{
    geometry::{CastHit, ray_cast_ball},
    math::{
        dot,
        vector64::{add_scaled, between, negate, normalize},
    },
};

/// How far rounding can put a point behind an edge that it is in front of, as a fraction of their distance.
const ROUNDING: f64 = 1e-12;

/// Casts `hull` at a `target` that it does not overlap at the start.
pub(super) fn cast_hull(
    hull: &Hull<'_>,
    translation: Point,
    max_time: f64,
    target: &Hull<'_>,
) -> Option<CastHit<2>> {
    let radius_sum = hull.radius + target.radius;
    let mut first: Option<CastHit<2>> = None;
    let mut keep_if_first = |time: f64, on_target_core, normal| {
        if first.map_or(time <= max_time, |first| time < first.time) {
            first = Some(CastHit { time, point: add_scaled(on_target_core, normal, target.radius), normal });
        }
    };
    cast_vertices_at_edges(hull, translation, target, radius_sum, |time, vertex, normal| {
        keep_if_first(time, add_scaled(add_scaled(vertex, translation, time), normal, -radius_sum), normal);
    });
    // Seen from the moving hull, the target's vertices move the opposite way.
    cast_vertices_at_edges(target, negate(translation), hull, radius_sum, |time, vertex, normal| {
        keep_if_first(time, vertex, negate(normal));
    });
    if radius_sum > 0.0 {
        for vertex in hull.vertices() {
            for target_vertex in target.vertices() {
                if let Some((time, normal)) =
                    ray_cast_ball(between(target_vertex, vertex), translation, radius_sum)
                {
                    keep_if_first(time, target_vertex, normal);
                }
            }
        }
    }
    first
}

/// Casts each vertex of `hull` at the front of each edge of `target`, with the edges moved outwards by
/// `radius_sum`. Each hit is reported with its time, the vertex where it starts, and the edge's normal.
fn cast_vertices_at_edges(
    hull: &Hull<'_>,
    translation: Point,
    target: &Hull<'_>,
    radius_sum: f64,
    mut report: impl FnMut(f64, Point, Point),
) {
    for [start, end] in target.edges() {
        let outward = [end[1] - start[1], start[0] - end[0]];
        if dot(translation, outward) >= 0.0 {
            continue;
        }
        let Some(normal) = normalize(outward) else { continue };
        for vertex in hull.vertices() {
            // The ray must pass between the edge's ends. Two edges test the vertex that they have in common
            // by the same expression, so no ray slips through there.
            let [to_start, to_end] =
                [start, end].map(|end| between(vertex, add_scaled(end, normal, radius_sum)));
            let height = -dot(to_start, normal);
            if cross(translation, to_start) >= 0.0
                && cross(translation, to_end) <= 0.0
                && height >= -ROUNDING * (to_start[0].abs() + to_start[1].abs())
            {
                report(greater(height, 0.0) / -dot(translation, normal), vertex, normal);
            }
        }
    }
}
