//! The distance or the depth of any two convex shapes, from their support maps alone.
//!
//! Along a unit normal `n`, the gap between two cores A and B is the least `m·n` of any point `m` of their
//! Minkowski difference `A - B`. Their distance is the greatest gap along any normal, and in an overlap that
//! is the negated depth.
//!
//! For cores that are apart, the algorithm of Gilbert, Johnson and Keerthi (1988) finds the point of `A - B`
//! that is closest to the origin. In an overlap, the same algorithm is run from a point just outside instead,
//! which lies along the best normal so far. Its result is a normal whose gap is no worse, so repeating that
//! ends at a local optimum. A contact starts from its last normal, and mostly takes one round.

use throng_exec::{greater, lesser};

use super::{
    hull::{Hull, Point},
    simplex::{Simplex, Vertex},
};
use crate::{
    geometry::{CastHit, Closest, Convex, Search},
    math::{
        self, dot,
        vector64::{add_scaled, between, length, negate, normalize, up},
    },
};

/// A search ends once its bounds on the gap agree to this fraction of the smaller shape's reach, or to the
/// second fraction of the coordinates.
const TOLERANCE: f64 = 3e-7;
const ROUNDING: f64 = 1e-14;

/// In an overlap, the search is run from this many tolerances outside.
const CLEARANCE: f64 = 300.0;

/// Cores that are closer than this many tolerances are treated as overlapping, as they give no precise
/// normal.
const MIN_DISTANCE: f64 = 3.0;

/// Flat shapes take a few iterations. On a curve, each halves the normal's error.
const MAX_ITERATIONS: usize = 40;
const MAX_ROUNDS: usize = 8;
const MAX_ADVANCES: usize = 64;

struct Difference<'a> {
    a: &'a Hull<'a>,
    b: &'a Hull<'a>,
    tolerance: f64,
    simplex: Simplex,
    /// The best normal so far, and the cores' gap along it.
    normal: Point,
    gap: f64,
}

impl<'a> Difference<'a> {
    fn new(a: &'a Hull<'a>, b: &'a Hull<'a>, hint: Option<Point>) -> Self {
        let normal = hint.or_else(|| normalize(between(b.middle(), a.middle()))).unwrap_or(up());
        let first = support(a, b, normal);
        Self {
            a,
            b,
            tolerance: tolerance(a, b),
            simplex: Simplex::new(first),
            normal,
            gap: dot(first.point, normal),
        }
    }

    fn is_apart(&self) -> bool {
        self.gap > MIN_DISTANCE * self.tolerance
    }

    /// Approaches the point of the difference that is closest to `target`, until the gap is above `limit`.
    fn approach(&mut self, target: Point, limit: f64) {
        let (mut added, mut last_distance) = (None, f64::INFINITY);
        for _ in 0..MAX_ITERATIONS {
            let Some(offset) = self.simplex.approach(added, target) else { return };
            let distance = length(offset);
            if !(distance < last_distance && distance > self.tolerance) {
                return;
            }
            let normal = math::scale(offset, 1.0 / distance);
            let vertex = support(self.a, self.b, normal);
            let gap = dot(vertex.point, normal);
            let has_converged = distance - (gap - dot(target, normal)) <= self.tolerance;
            if gap > self.gap || has_converged && gap > self.gap - self.tolerance {
                (self.normal, self.gap) = (normal, gap);
            }
            if has_converged || gap > limit {
                return;
            }
            (added, last_distance) = (Some(vertex), distance);
        }
    }

    /// Improves the normal of cores that overlap, or nearly do.
    fn descend(&mut self, limit: f64) {
        for _ in 0..MAX_ROUNDS {
            let before = self.gap;
            self.approach(math::scale(self.normal, self.gap - CLEARANCE * self.tolerance), limit);
            if self.is_apart() {
                return self.approach([0.0; 3], limit);
            }
            if self.gap - before <= self.tolerance {
                return;
            }
        }
    }

    /// Takes the normal of any face along which the overlap is shallower.
    fn try_faces(&mut self) {
        let Self { a, b, .. } = *self;
        let mut consider = |normal: Point| {
            let vertex = support(a, b, normal);
            if dot(vertex.point, normal) > self.gap {
                (self.normal, self.gap, self.simplex) =
                    (normal, dot(vertex.point, normal), Simplex::new(vertex));
            }
        };
        b.for_each_normal(a.middle(), &mut consider);
        a.for_each_normal(b.middle(), &mut |normal| consider(negate(normal)));
    }
}

/// The point of the difference that is least far along the `normal`.
#[inline]
fn support(a: &Hull<'_>, b: &Hull<'_>, normal: Point) -> Vertex {
    let on_a = a.support_point(negate(normal));
    Vertex { point: between(b.support_point(normal), on_a), on_a }
}

fn tolerance(a: &Hull<'_>, b: &Hull<'_>) -> f64 {
    let [reach_a, reach_b] = [a, b].map(|hull| hull.reach() + hull.radius);
    let (least, greatest) = (lesser(reach_a, reach_b), greater(reach_a, reach_b));
    // A point has no reach of its own.
    let size = if least > 0.0 { least } else { 1e-2 * greatest };
    TOLERANCE * size + ROUNDING * (greatest + math::sum(a.center.map(f64::abs)))
}

/// See [`Convex::closest`].
pub(super) fn closest(a: &Hull<'_>, b: &Hull<'_>, Search { hint, limit, shallow }: Search<3>) -> Closest<3> {
    let radii = a.radius + b.radius;
    if let Some((distance, normal)) = a.ball_center().and_then(|point| b.core_distance(point)) {
        return Closest { gap: distance - radii, normal, point: a.center };
    }
    if let Some((distance, normal)) = b.ball_center().and_then(|point| a.core_distance(point)) {
        return Closest {
            gap: distance - radii,
            normal: negate(normal),
            point: add_scaled(b.center, normal, -distance),
        };
    }
    let mut difference = Difference::new(a, b, hint);
    let limit = limit + radii;
    if difference.gap <= limit {
        let is_near = |difference: &Difference<'_>| hint.is_some() && difference.gap > -shallow;
        if difference.is_apart() || !is_near(&difference) {
            difference.approach([0.0; 3], limit);
        }
        if !difference.is_apart() {
            if !is_near(&difference) {
                difference.try_faces();
            }
            difference.descend(limit);
        }
    }
    Closest { gap: difference.gap - radii, normal: difference.normal, point: difference.simplex.witness() }
}

pub(super) fn overlap(a: &Hull<'_>, b: &Hull<'_>) -> bool {
    let mut difference = Difference::new(a, b, None);
    let radii = a.radius + b.radius;
    if difference.gap <= radii {
        difference.approach([0.0; 3], radii);
    }
    difference.gap <= radii
}

/// Casts by conservative advancement, as [`cast_rounded`](super::cast::cast_rounded) does.
pub(super) fn cast(
    hull: &Hull<'_>,
    translation: Point,
    max_time: f64,
    target: &Hull<'_>,
) -> Option<CastHit<3>> {
    let (mut time, mut hint) = (0.0, None);
    for iteration in 0..MAX_ADVANCES {
        let moved = hull.moved(translation, time);
        let Closest { gap, normal, point } = closest(&moved, target, Search { hint, ..Search::THOROUGH });
        let approach = -dot(translation, normal);
        if gap <= tolerance(&moved, target) && (iteration > 0 || approach > 0.0) {
            return Some(CastHit { time, point: add_scaled(point, normal, -(hull.radius + gap)), normal });
        }
        (time, hint) = (time + gap / approach, Some(normal));
        if !(approach > 0.0 && time <= max_time) {
            break;
        }
    }
    None
}
