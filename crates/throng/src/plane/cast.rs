//! When a hull that moves in a straight line first touches another.
//!
//! The first touch is a vertex of one on an edge of the other, or two rounded corners. Each of those is
//! a ray against a line or a circle, so the answer is exact and takes no iteration.

use throng_exec::greater;

use super::hull::{Hull, Point, between, cross, direction, dot, length, toward};

/// As a share of a distance, how far rounding can put a point behind a surface that it is in front of.
const ROUNDING: f64 = 1e-12;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Impact {
    /// In multiples of the way moved.
    pub time: f64,
    /// On the target.
    pub point: Point,
    /// Out of the target.
    pub normal: Point,
}

/// Moves `mover` by up to `limit` times `way`. If it starts on the target, the impact is at time zero,
/// at the target's nearest point to the mover's origin, and its normal opposes the way.
pub(crate) fn cast(mover: &Hull<'_>, way: Point, limit: f64, target: &Hull<'_>) -> Option<Impact> {
    // Two points are the commonest pair, as a ray and a ball are.
    if let (Some(from), Some(center)) = (mover.center_if_round(), target.center_if_round())
        && let (start, reach) = (between(center, from), mover.radius + target.radius)
        && dot(start, start) > reach * reach
    {
        let (time, normal) = onto_circle(start, way, reach).filter(|(time, _)| *time <= limit)?;
        return Some(Impact { time, point: toward(center, normal, target.radius), normal });
    }
    if mover.overlaps(target) {
        let normal: Point = direction(way).map_or([0.0, 1.0], reversed);
        return Some(Impact { time: 0.0, point: target.nearest(mover.origin).0, normal });
    }
    cast_from_outside(mover, way, limit, target)
}

/// [`cast`] for hulls that are known to start apart.
pub(super) fn cast_from_outside(
    mover: &Hull<'_>,
    way: Point,
    limit: f64,
    target: &Hull<'_>,
) -> Option<Impact> {
    let reach: f64 = mover.radius + target.radius;
    let mut first: Option<Impact> = None;
    let mut offer = |time: f64, on_skeleton: Point, normal: Point| {
        if first.map_or(time <= limit, |first| time < first.time) {
            first = Some(Impact { time, point: toward(on_skeleton, normal, target.radius), normal });
        }
    };
    onto_edges(mover, way, target, reach, |time, vertex, normal| {
        offer(time, toward(toward(vertex, way, time), normal, -reach), normal);
    });
    onto_edges(target, reversed(way), mover, reach, |time, vertex, normal| {
        offer(time, vertex, reversed(normal))
    });
    if reach > 0.0 {
        for own in mover.vertices() {
            for corner in target.vertices() {
                if let Some((time, normal)) = onto_circle(between(corner, own), way, reach) {
                    offer(time, corner, normal);
                }
            }
        }
    }
    first
}

fn reversed([x, y]: Point) -> Point {
    [0.0 - x, 0.0 - y]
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
        let Some(normal) = direction(outward) else { continue };
        for vertex in mover.vertices() {
            // Two edges judge the corner between them by the same sum, so no ray slips through there.
            let [from, to]: [Point; 2] = [start, end].map(|end| between(vertex, toward(end, normal, reach)));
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

/// The time and normal at which a point at `start` from a circle's centre meets it.
fn onto_circle(start: Point, way: Point, radius: f64) -> Option<(f64, Point)> {
    if dot(start, way) >= 0.0 {
        return None;
    }
    // Measuring from the closest approach keeps a small circle sharp from far away.
    let closest_time: f64 = -dot(start, way) / dot(way, way);
    let closest: Point = toward(start, way, closest_time);
    let inside: f64 = radius * radius - dot(closest, closest);
    if inside < 0.0 {
        return None;
    }
    let earlier: f64 = inside.sqrt() / length(way);
    Some((greater(closest_time - earlier, 0.0), direction(toward(closest, way, -earlier))?))
}
