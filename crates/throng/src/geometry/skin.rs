//! Casting a shape that may already rest on something.
//!
//! A plain cast reports whatever it touches, so a shape on the ground cannot move along that. Here a target
//! stops the shape only if the motion would take it deeper than a *tolerance*. The shape then stops where the
//! gap is zero. So it slides over flat ground and its seams, and leaves whatever it starts in.

use throng_exec::{greater, lesser};

use super::{Closest, Convex, Geometry, Search};
use crate::math::{
    Pose, dot,
    vector64::{Point, add_scaled, between, length},
};

/// The tolerance, as a fraction of the shape's size. For a person that is 0.4 mm.
const TOLERANCE_PER_SIZE: f64 = 1e-3;

/// A shape without thickness takes this fraction of its reach for its size.
const SIZE_PER_REACH: f64 = 0.125;

/// A round shape that touches something, and heads into it at more than the angle of this sine, is sure to go
/// deeper than the tolerance.
const MIN_SURE_SINE: f64 = 0.1;

const MAX_ITERATIONS: usize = 32;

#[derive(Clone, Copy)]
pub(crate) struct Skin {
    /// How far the shape keeps from everything. Every gap is measured from there.
    pub width: f64,
    /// The shape's inner radius.
    pub size: f64,
    pub tolerance: f64,
}

/// Where a target stops a shape.
#[derive(Clone, Copy)]
pub(crate) struct Stop<const N: usize> {
    pub time: f64,
    /// The gap at that time. It is zero, or negative if the shape began too close.
    pub gap: f64,
    /// The point on the target, and the unit normal out of it.
    pub point: Point<N>,
    pub normal: Point<N>,
}

impl Skin {
    pub fn new(width: f64, size: f64) -> Self {
        Self { width, size, tolerance: TOLERANCE_PER_SIZE * size }
    }

    /// The skin of a convex shape. One without thickness could never be deep in anything, so it gets some.
    pub fn of<const N: usize, D: Geometry<N>>(shape: &D::Shape, width: f64) -> Self {
        let (center, radius) = D::inner_ball(shape);
        if radius > 0.0 {
            return Self::new(width, radius.into());
        }
        let at_origin = Pose { position: [0.0; N], rotation: D::IDENTITY };
        let size = SIZE_PER_REACH * D::Hull::new(shape, at_origin).core_max_distance(center.map(f64::from));
        Self::new(greater(width, 4.0 * TOLERANCE_PER_SIZE * size), size)
    }

    /// How a `hull` is nearest to a `target`, with the point on the target.
    #[inline]
    pub fn measure<'a, const N: usize, D: Geometry<N>>(
        &self,
        hull: &D::Hull<'a>,
        target: &D::Hull<'a>,
        hint: Option<Point<N>>,
    ) -> Stop<N> {
        let Closest { gap, normal, point } = closest_at_an_end::<N, D>(hull, target, hint)
            .unwrap_or_else(|| hull.closest(target, Search { hint, ..Search::THOROUGH }));
        let point = add_scaled(point, normal, -(hull.radius() + gap));
        Stop { time: 0.0, gap: gap - self.width, point, normal }
    }

    /// Moves a `hull` by up to `max_time * translation`, from the `start` that [`Skin::measure`] gave.
    ///
    /// The gap is convex in time, so Newton's method never steps past the depth that it aims for.
    pub fn cast<'a, const N: usize, D: Geometry<N>>(
        &self,
        hull: &D::Hull<'a>,
        (translation, max_time): (Point<N>, f64),
        target: &D::Hull<'a>,
        start: Stop<N>,
    ) -> Option<Stop<N>> {
        let floor = lesser(-self.tolerance, start.gap - 0.25 * self.tolerance);
        let (mut now, mut iterations) = (start, 0);
        loop {
            let approach = -dot(translation, now.normal);
            let arrival = now.time + (now.gap - floor) / approach;
            if !(approach > 0.0 && arrival <= max_time) {
                return None;
            }
            let is_sure = now.gap - floor < 0.125 * self.tolerance
                || now.gap < self.tolerance
                    && hull.radius() > 0.0
                    && approach > MIN_SURE_SINE * length(translation);
            iterations += 1;
            if is_sure || iterations == MAX_ITERATIONS {
                let time = greater(now.time + now.gap / approach, 0.0);
                return Some(Stop { time, gap: now.gap - (time - now.time) * approach, ..now });
            }
            let moved = hull.moved(translation, arrival);
            now = Stop { time: arrival, ..self.measure::<N, D>(&moved, target, Some(now.normal)) };
        }
    }
}

/// The closest point of a capsule, if that is an end, as it is for a foot on the ground. It is if the other
/// end is no lower along its normal.
#[inline]
fn closest_at_an_end<'a, const N: usize, D: Geometry<N>>(
    hull: &D::Hull<'a>,
    target: &D::Hull<'a>,
    hint: Option<Point<N>>,
) -> Option<Closest<N>> {
    let [a, b] = hull.rounded_ends()?;
    let guess = hint.unwrap_or_else(|| between(target.middle(), hull.middle()));
    let [end, other_end] = if dot(between(a, b), guess) >= 0.0 { [a, b] } else { [b, a] };
    let (distance, normal) = target.distance_from_core(end)?;
    let is_closest =
        distance > TOLERANCE_PER_SIZE * hull.radius() && dot(between(end, other_end), normal) >= 0.0;
    is_closest.then(|| Closest { gap: distance - hull.radius() - target.radius(), normal, point: end })
}
