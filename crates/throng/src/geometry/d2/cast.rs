//! When a hull that moves in a straight line first touches another.
//!
//! The first touch is a vertex of one on an edge of the other, or two rounded corners. Each of those is
//! a ray against a line or a circle, so the answer is exact and takes no iteration.

use throng_exec::greater;

use super::hull::{Hull, Point, cross};
use crate::{
    geometry::{CastHit, cast_at_ball},
    math::{
        dot,
        vector64::{add_scaled, between, negate, normalize},
    },
};

/// As a share of a distance, how far rounding can put a point behind a surface that it is in front of.
const ROUNDING: f64 = 1e-12;

pub(super) fn from_outside(
    mover: &Hull<'_>,
    way: Point,
    limit: f64,
    target: &Hull<'_>,
) -> Option<CastHit<2>> {
    let reach: f64 = mover.radius + target.radius;
    let mut first: Option<CastHit<2>> = None;
    let mut offer = |time: f64, on_skeleton: Point, normal: Point| {
        if first.map_or(time <= limit, |first| time < first.time) {
            first = Some(CastHit { time, point: add_scaled(on_skeleton, normal, target.radius), normal });
        }
    };
    onto_edges(mover, way, target, reach, |time, vertex, normal| {
        offer(time, add_scaled(add_scaled(vertex, way, time), normal, -reach), normal);
    });
    onto_edges(target, negate(way), mover, reach, |time, vertex, normal| offer(time, vertex, negate(normal)));
    if reach > 0.0 {
        for own in mover.vertices() {
            for corner in target.vertices() {
                if let Some((time, normal)) = cast_at_ball(between(corner, own), way, reach) {
                    offer(time, corner, normal);
                }
            }
        }
    }
    first
}

/// Reports the time, the vertex and the edge's normal wherever a vertex of `mover` comes within `reach`
/// of the front of an edge of `target`.
fn onto_edges(
    mover: &Hull<'_>,
    way: Point,
    target: &Hull<'_>,
    reach: f64,
    mut report: impl FnMut(f64, Point, Point),
) {
    for [start, end] in target.edges() {
        let outward: Point = [end[1] - start[1], start[0] - end[0]];
        if dot(way, outward) >= 0.0 {
            continue;
        }
        let Some(normal) = normalize(outward) else { continue };
        for vertex in mover.vertices() {
            // Two edges judge the corner between them by the same sum, so no ray slips through there.
            let [from, to]: [Point; 2] =
                [start, end].map(|end| between(vertex, add_scaled(end, normal, reach)));
            let height: f64 = -dot(from, normal);
            if cross(way, from) >= 0.0
                && cross(way, to) <= 0.0
                && height >= -ROUNDING * (from[0].abs() + from[1].abs())
            {
                report(greater(height, 0.0) / -dot(way, normal), vertex, normal);
            }
        }
    }
}
