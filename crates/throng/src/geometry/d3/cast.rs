//! The 3D shape casts: when a box, a capsule or a ball that moves in a straight line first touches another.
//! The two must not overlap at the start.

use throng_exec::{greater, lesser};

use super::hull::{Hull, Point};
use crate::{
    geometry::{CastHit, Convex},
    math::{
        self, dot,
        vector64::{add_scaled, between, length, negate, normalize},
    },
};

/// A separation counts as zero below this fraction of the lengths involved.
const ROUNDING: f64 = 1e-14;

/// A hit on a face takes one iteration. At a graze, each iteration only halves the distance that remains.
const MAX_ITERATIONS: usize = 64;

/// Casts between two hulls without a radius, by the swept separating axis test, which is exact.
///
/// Along each axis the hulls overlap for one interval of time. They touch when the last interval begins,
/// unless another has ended by then.
pub(super) fn cast_sharp(
    hull: &Hull<'_>,
    translation: Point,
    max_time: f64,
    target: &Hull<'_>,
) -> Option<CastHit<3>> {
    let mut enter_time = f64::NEG_INFINITY;
    let mut exit_time = max_time;
    let mut enter_axis = [0.0; 3];
    let offset = between(target.center, hull.center);
    for axis in hull.separating_axes(target) {
        let axis = if dot(translation, axis) > 0.0 { negate(axis) } else { axis };
        let approach = -dot(translation, axis);
        let height = dot(offset, axis);
        let radius_sum = hull.projected_radius(axis) + target.projected_radius(axis);
        if approach == 0.0 {
            exit_time = if height.abs() > radius_sum { f64::NEG_INFINITY } else { exit_time };
        } else {
            let time = (height - radius_sum) / approach;
            if time > enter_time {
                enter_time = time;
                enter_axis = axis;
            }
            exit_time = lesser(exit_time, (height + radius_sum) / approach);
        }
        if exit_time < greater(enter_time, 0.0) {
            return None;
        }
    }
    let time = greater(enter_time, 0.0);
    let normal = normalize(enter_axis)?;
    Some(CastHit { time, normal, point: contact_point(&hull.moved(translation, time), target) })
}

/// A point at which two touching boxes meet. There is always one on an edge of one of them.
fn contact_point<'a>(hull: &Hull<'a>, target: &Hull<'a>) -> Point {
    if let Some(point) = hull.ball_center() {
        return point;
    }
    let closest_to_edge = |owner: &Hull<'a>, other: &Hull<'a>, (midpoint, axis): (Point, usize)| {
        other.closest_to_segment(midpoint, math::scale(owner.axes[axis], owner.half[axis]))
    };
    let candidates = (hull.edges().map(|edge| closest_to_edge(hull, target, edge)))
        .chain(target.edges().map(|edge| closest_to_edge(target, hull, edge).flipped()));
    let closest = candidates.min_by(|a, b| dot(a.b_to_a, a.b_to_a).total_cmp(&dot(b.b_to_a, b.b_to_a)));
    closest.expect("a box has edges").on_b
}

/// Casts between two hulls of which at least one has a radius, by conservative advancement:
/// `t ← t + s / (-translation·n)`. This is Newton's method on `s(t)`, which is convex, so it never steps past
/// the hit.
pub(super) fn cast_rounded(
    hull: &Hull<'_>,
    translation: Point,
    max_time: f64,
    target: &Hull<'_>,
) -> Option<CastHit<3>> {
    let radius_sum = hull.radius + target.radius;
    let scale: f64 = [hull, target].map(|hull| length(hull.center) + math::sum(hull.half)).iter().sum();
    let tolerance = ROUNDING * (scale + radius_sum);
    let mut time = 0.0;
    let mut normal = [0.0; 3];
    for iteration in 0..MAX_ITERATIONS {
        let closest = hull.moved(translation, time).closest_points(target);
        let core_distance = length(closest.b_to_a);
        // If the radii are lost in rounding, the cores give no direction at the hit, so the last normal is
        // kept.
        if iteration == 0 || core_distance > 100.0 * tolerance {
            normal = normalize(closest.b_to_a)?;
        }
        let separation = core_distance - radius_sum;
        let approach = -dot(translation, normal);
        if separation <= tolerance && (iteration > 0 || approach > 0.0) {
            return Some(CastHit { time, point: add_scaled(closest.on_b, normal, target.radius), normal });
        }
        time += separation / approach;
        if !(approach > 0.0 && time <= max_time) {
            break;
        }
    }
    None
}
