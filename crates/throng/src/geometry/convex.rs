//! What is done with one pair of shapes at a time: distances, overlaps and casts. It works in `f64`, where
//! no valid shape overflows and a long cast stays sharp.

use std::array;

use throng_exec::greater;
use throng_pairs::Aabb;

use super::Geometry;
use crate::math::{
    self, Pose, dot,
    vector64::{Point, add_scaled, between, length, negate, normalize, up},
};

#[derive(Clone, Copy, Debug)]
pub(crate) struct CastHit<const N: usize> {
    /// In multiples of the way moved.
    pub time: f64,
    /// On the target.
    pub point: Point<N>,
    /// Out of the target.
    pub normal: Point<N>,
}

/// Any shape, placed in the world: all that is within a radius of a convex *skeleton*.
pub(crate) trait Convex<'a, const N: usize, D: Geometry<N>>: Copy {
    fn ball(center: Point<N>, radius: f64) -> Self;
    fn new(shape: &'a D::Shape, pose: Pose<N, D>) -> Self;
    fn of_box(bounds: Aabb<N>) -> Self;
    /// A shape other than a ball, from its oriented form and the radius of its corners.
    fn oriented(shape: &'a D::Shape, origin: [f32; N], radius: f32, oriented: &D::OrientedShape) -> Self;
    fn moved(self, way: Point<N>, share: f64) -> Self;
    fn scaled_about(self, center: Point<N>, factor: f64) -> Self;

    fn origin(&self) -> Point<N>;
    fn radius(&self) -> f64;
    /// `None` unless its skeleton is one point.
    fn ball_center(&self) -> Option<Point<N>>;
    /// The greatest dot product of `direction` and a point of the skeleton.
    fn core_support(&self, direction: Point<N>) -> f64;
    /// The greatest distance from `point` to the skeleton.
    fn core_max_distance(&self, point: Point<N>) -> f64;
    /// Its nearest point and the distance to that. For a point inside, those are the point and zero.
    fn closest_point(&self, point: Point<N>) -> (Point<N>, f64);
    /// Whether the two share a point.
    fn overlaps(&self, other: &Self) -> bool;
    /// [`Convex::cast`] for two that are known to start apart.
    fn cast_from_outside(&self, way: Point<N>, limit: f64, target: &Self) -> Option<CastHit<N>>;

    fn point(point: Point<N>) -> Self {
        Self::ball(point, 0.0)
    }

    /// A box that holds it, with room for the rounding in the boxes that it is held against.
    fn bounds(&self) -> Aabb<N> {
        let extreme = |axis: usize, sign: f64| -> f32 {
            let far: f64 = self.core_support(array::from_fn(|other| sign * f64::from(other == axis)));
            let slack: f64 = (far.abs() + self.radius()) * f64::from(f32::EPSILON);
            math::saturate((far + self.radius() + slack) * sign)
        };
        Aabb {
            min: array::from_fn(|axis| extreme(axis, -1.0)),
            max: array::from_fn(|axis| extreme(axis, 1.0)),
        }
    }

    /// Moves it by up to `limit` times `way`. If it starts on the target, the impact is at time zero, at
    /// the target's nearest point to its origin, and the normal opposes the way.
    fn cast(&self, way: Point<N>, limit: f64, target: &Self) -> Option<CastHit<N>> {
        // Two points are the commonest pair, as a ray and a ball are.
        if let (Some(from), Some(center)) = (self.ball_center(), target.ball_center())
            && let (start, reach) = (between(center, from), self.radius() + target.radius())
            && dot(start, start) > reach * reach
        {
            let (time, normal) = cast_at_ball(start, way, reach).filter(|(time, _)| *time <= limit)?;
            return Some(CastHit { time, point: add_scaled(center, normal, target.radius()), normal });
        }
        if self.overlaps(target) {
            return Some(target.initial_hit(self.origin(), way));
        }
        self.cast_from_outside(way, limit, target)
    }

    /// That of a cast which starts on it.
    fn initial_hit(&self, origin: Point<N>, way: Point<N>) -> CastHit<N> {
        CastHit {
            time: 0.0,
            point: self.closest_point(origin).0,
            normal: normalize(way).map_or(up(), negate),
        }
    }
}

/// The time and normal at which a point at `start` from a ball's centre meets it.
pub(crate) fn cast_at_ball<const N: usize>(
    start: Point<N>,
    way: Point<N>,
    radius: f64,
) -> Option<(f64, Point<N>)> {
    if dot(start, way) >= 0.0 {
        return None;
    }
    // Measuring from the closest approach keeps a small ball sharp from far away.
    let closest_time: f64 = -dot(start, way) / dot(way, way);
    let closest: Point<N> = add_scaled(start, way, closest_time);
    let inside: f64 = radius * radius - dot(closest, closest);
    if inside < 0.0 {
        return None;
    }
    let earlier: f64 = inside.sqrt() / length(way);
    Some((greater(closest_time - earlier, 0.0), normalize(add_scaled(closest, way, -earlier))?))
}
