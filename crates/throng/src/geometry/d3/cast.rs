//! When a hull that moves in a straight line first touches another that it starts apart from.

use throng_exec::{greater, lesser};

use super::hull::{Hull, Nearest, Point};
use crate::{
    geometry::{CastHit, Convex},
    math::{
        self, dot,
        vector64::{add_scaled, between, length, normalize},
    },
};

/// As a share of the lengths involved, a gap that counts as none.
const ROUNDING: f64 = 1e-14;

/// A face takes one round. At a graze each halves the way left.
const MAX_ROUNDS: usize = 64;

/// For two without a radius: they touch once they overlap along every separating axis. That is exact.
pub(super) fn sharp(mover: &Hull, way: Point, limit: f64, target: &Hull) -> Option<CastHit<3>> {
    let (mut enter, mut leave, mut last_axis): (f64, f64, Point) = (f64::NEG_INFINITY, limit, [0.0; 3]);
    let apart: Point = between(target.center, mover.center);
    for axis in mover.separating_axes(target) {
        let axis: Point = if dot(way, axis) > 0.0 { math::sub([0.0; 3], axis) } else { axis };
        let (closing, height) = (-dot(way, axis), dot(apart, axis));
        let reach: f64 = mover.spread(axis) + target.spread(axis);
        if closing == 0.0 {
            leave = if height.abs() > reach { f64::NEG_INFINITY } else { leave };
        } else {
            if (height - reach) / closing > enter {
                (enter, last_axis) = ((height - reach) / closing, axis);
            }
            leave = lesser(leave, (height + reach) / closing);
        }
        if leave < greater(enter, 0.0) {
            return None;
        }
    }
    let time: f64 = greater(enter, 0.0);
    Some(CastHit {
        time,
        normal: normalize(last_axis)?,
        point: shared_point(&mover.moved(way, time), target),
    })
}

/// Boxes that touch do so somewhere on an edge of one.
fn shared_point(mover: &Hull, target: &Hull) -> Point {
    if let Some(point) = mover.ball_center() {
        return point;
    }
    let from_edge = |own: &Hull, other: &Hull, (middle, axis): (Point, usize)| -> Nearest {
        other.nearest_to_line(middle, math::scale(own.axes[axis], own.half[axis]))
    };
    let candidates = (mover.edges().map(|edge| from_edge(mover, target, edge)))
        .chain(target.edges().map(|edge| from_edge(target, mover, edge).flipped()));
    let nearest: Option<Nearest> = candidates.min_by(|a, b| dot(a.way, a.way).total_cmp(&dot(b.way, b.way)));
    nearest.expect("a box has edges").on_other
}

/// For two of which one has a radius. Their distance is convex in the time, so Newton's method never
/// steps past the touch.
pub(super) fn rounded(mover: &Hull, way: Point, limit: f64, target: &Hull) -> Option<CastHit<3>> {
    let reach: f64 = mover.radius + target.radius;
    let scale: f64 = [mover, target].map(|hull| length(hull.center) + math::sum(hull.half)).iter().sum();
    let (mut time, mut normal, rounding): (f64, Point, f64) = (0.0, [0.0; 3], ROUNDING * (scale + reach));
    for round in 0..MAX_ROUNDS {
        let Nearest { on_other, way: apart } = mover.moved(way, time).nearest_to(target);
        // A radius that rounding swallows leaves no direction at the touch itself.
        if round == 0 || length(apart) > 100.0 * rounding {
            normal = normalize(apart)?;
        }
        let (separation, closing): (f64, f64) = (length(apart) - reach, -dot(way, normal));
        if separation <= rounding && (round > 0 || closing > 0.0) {
            return Some(CastHit { time, point: add_scaled(on_other, normal, target.radius), normal });
        }
        time += separation / closing;
        if !(closing > 0.0 && time <= limit) {
            break;
        }
    }
    None
}
