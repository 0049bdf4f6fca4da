//! What is done with one pair of shapes at a time: distances, overlaps and casts. It works in `f64`, where
//! no valid shape overflows and a long cast stays sharp.

use std::array;

use throng_exec::greater;
use throng_pairs::Aabb;

use crate::{
    dimension::{Dimension, Pose},
    math::{self, dot},
    state::Probe,
};

pub(crate) type Point<const N: usize> = [f64; N];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Impact<const N: usize> {
    /// In multiples of the way moved.
    pub time: f64,
    /// On the target.
    pub point: Point<N>,
    /// Out of the target.
    pub normal: Point<N>,
}

/// Any shape, placed in the world: all that is within a radius of a convex *skeleton*.
pub(crate) trait Convex<'a, const N: usize, D: Dimension<N>>: Copy {
    fn ball(center: Point<N>, radius: f64) -> Self;
    fn new(shape: &'a D::Shape, pose: Pose<N, D>) -> Self;
    fn of_box(bounds: Aabb<N>) -> Self;
    /// A collider as it was last placed. A ball needs no frame.
    fn placed(shape: &'a D::Shape, probe: &Probe<N>, frame: Option<&D::Frame>) -> Self;
    fn moved(self, way: Point<N>, share: f64) -> Self;
    fn scaled_about(self, center: Point<N>, factor: f64) -> Self;

    fn origin(&self) -> Point<N>;
    fn radius(&self) -> f64;
    /// `None` unless its skeleton is one point.
    fn center_if_round(&self) -> Option<Point<N>>;
    /// The greatest dot product of `direction` and a point of the skeleton.
    fn skeleton_reach(&self, direction: Point<N>) -> f64;
    /// The greatest distance from `point` to the skeleton.
    fn skeleton_span(&self, point: Point<N>) -> f64;
    /// Its nearest point and the distance to that. For a point inside, those are the point and zero.
    fn nearest(&self, point: Point<N>) -> (Point<N>, f64);
    /// Whether the two share a point.
    fn overlaps(&self, other: &Self) -> bool;
    /// [`Convex::cast`] for two that are known to start apart.
    fn cast_from_outside(&self, way: Point<N>, limit: f64, target: &Self) -> Option<Impact<N>>;

    fn point(point: Point<N>) -> Self {
        Self::ball(point, 0.0)
    }

    /// A box that holds it, with room for the rounding in the boxes that it is held against.
    fn bounds(&self) -> Aabb<N> {
        let extreme = |axis: usize, sign: f64| -> f32 {
            let far: f64 = self.skeleton_reach(array::from_fn(|other| sign * f64::from(other == axis)));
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
    fn cast(&self, way: Point<N>, limit: f64, target: &Self) -> Option<Impact<N>> {
        // Two points are the commonest pair, as a ray and a ball are.
        if let (Some(from), Some(center)) = (self.center_if_round(), target.center_if_round())
            && let (start, reach) = (between(center, from), self.radius() + target.radius())
            && dot(start, start) > reach * reach
        {
            let (time, normal) = onto_ball(start, way, reach).filter(|(time, _)| *time <= limit)?;
            return Some(Impact { time, point: toward(center, normal, target.radius()), normal });
        }
        if self.overlaps(target) {
            return Some(target.impact_from(self.origin(), way));
        }
        self.cast_from_outside(way, limit, target)
    }

    /// That of a cast which starts on it.
    fn impact_from(&self, origin: Point<N>, way: Point<N>) -> Impact<N> {
        Impact { time: 0.0, point: self.nearest(origin).0, normal: direction(way).map_or(up(), reversed) }
    }
}

/// The time and normal at which a point at `start` from a ball's centre meets it.
pub(crate) fn onto_ball<const N: usize>(
    start: Point<N>,
    way: Point<N>,
    radius: f64,
) -> Option<(f64, Point<N>)> {
    if dot(start, way) >= 0.0 {
        return None;
    }
    // Measuring from the closest approach keeps a small ball sharp from far away.
    let closest_time: f64 = -dot(start, way) / dot(way, way);
    let closest: Point<N> = toward(start, way, closest_time);
    let inside: f64 = radius * radius - dot(closest, closest);
    if inside < 0.0 {
        return None;
    }
    let earlier: f64 = inside.sqrt() / length(way);
    Some((greater(closest_time - earlier, 0.0), direction(toward(closest, way, -earlier))?))
}

#[inline]
pub(crate) fn widen<const N: usize>(vector: [f32; N]) -> Point<N> {
    vector.map(f64::from)
}

#[inline]
pub(crate) fn narrow<const N: usize>(point: Point<N>) -> [f32; N] {
    point.map(math::saturate)
}

#[inline]
pub(crate) fn between<const N: usize>(from: Point<N>, to: Point<N>) -> Point<N> {
    math::sub(to, from)
}

/// `from + way * share`.
#[inline]
pub(crate) fn toward<const N: usize>(from: Point<N>, way: Point<N>, share: f64) -> Point<N> {
    math::add(from, math::scale(way, share))
}

/// It makes no zero negative.
#[inline]
pub(crate) fn reversed<const N: usize>(vector: Point<N>) -> Point<N> {
    math::sub([0.0; N], vector)
}

#[inline]
pub(crate) fn length<const N: usize>(vector: Point<N>) -> f64 {
    dot(vector, vector).sqrt()
}

/// `None` for a vector of no length.
#[inline]
pub(crate) fn direction<const N: usize>(vector: Point<N>) -> Option<Point<N>> {
    let length: f64 = length(vector);
    (length > 0.0).then(|| vector.map(|part| part / length))
}

/// Along y.
pub(crate) fn up<const N: usize>() -> Point<N> {
    array::from_fn(|axis| f64::from(axis == 1))
}
