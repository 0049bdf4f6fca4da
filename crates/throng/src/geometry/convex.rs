//! Distances, overlaps and shape casts, for one pair of shapes at a time.
//!
//! All of it is in the world's frame and in `f64`, where no valid shape overflows and a long cast stays
//! precise.

use std::array;

use throng_exec::greater;
use throng_pairs::Aabb;

use super::{Face, Frame, Geometry};
use crate::math::{
    self, Pose, dot,
    vector64::{Point, add_scaled, between, length, negate, normalize, up},
};

/// Where a cast shape first touches its target.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CastHit<const N: usize> {
    /// How far the shape moved, in multiples of the cast's translation.
    pub time: f64,
    /// The point of contact, on the target's surface.
    pub point: Point<N>,
    /// The unit normal, pointing out of the target.
    pub normal: Point<N>,
}

/// How two shapes are nearest to each other, or least deep in each other.
#[derive(Clone, Copy)]
pub(crate) struct Closest<const N: usize> {
    /// These two are the [`Convex::separation`].
    pub gap: f64,
    pub normal: Point<N>,
    /// The point of the first shape's core at which that gap is.
    pub point: Point<N>,
}

/// What spares [`Convex::closest`] work.
#[derive(Clone, Copy)]
pub(crate) struct Search<const N: usize> {
    /// A normal to start from.
    pub hint: Option<Point<N>>,
    /// Any gap above this will do.
    pub limit: f64,
    /// If the cores overlap by less than this along the hint, only the normals near that are tried.
    pub shallow: f64,
}

impl<const N: usize> Search<N> {
    pub const THOROUGH: Self = Self { hint: None, limit: f64::INFINITY, shallow: 0.0 };
}

/// A convex shape, placed in the world: all points within a radius of a convex core shape.
pub(crate) trait Convex<'a, const N: usize, D: Geometry<N>>: Copy {
    fn ball(center: Point<N>, radius: f64) -> Self;
    fn new(shape: &'a D::Shape, pose: Pose<N, D>) -> Self;
    fn of_box(bounds: Aabb<N>) -> Self;
    fn cuboid(frame: Frame<N>, half_extents: [f32; N]) -> Self;
    /// A segment in 2D, and a triangle in 3D.
    fn facet(corners: [Point<N>; N]) -> Self;
    /// Builds a shape other than a ball from its oriented form and the radius of its corners.
    fn oriented(shape: &'a D::Shape, origin: [f32; N], radius: f32, oriented: &D::OrientedShape) -> Self;
    /// The shape, moved by `fraction * translation`.
    fn moved(self, translation: Point<N>, fraction: f64) -> Self;
    fn scaled_about(self, center: Point<N>, factor: f64) -> Self;

    /// The origin of the shape's own frame, which need not be its centre.
    fn origin(&self) -> Point<N>;
    /// A point well inside the core shape.
    fn middle(&self) -> Point<N>;
    /// The radius by which the core shape is grown.
    fn radius(&self) -> f64;
    /// The core shape, if it is a single point.
    fn ball_center(&self) -> Option<Point<N>>;
    /// The support function of the core shape: the greatest dot product of `direction` and any of its points.
    fn core_support(&self, direction: Point<N>) -> f64;
    /// The distance from `point` to the farthest point of the core shape.
    fn core_max_distance(&self, point: Point<N>) -> f64;
    /// The shape's closest point to `point`, and the distance to it. A point inside gives itself and zero.
    fn closest_point(&self, point: Point<N>) -> (Point<N>, f64);
    /// Whether the two shapes have a point in common.
    fn overlaps(&self, other: &Self) -> bool;
    /// The gap between the two shapes along an axis that best separates them, and that axis as a unit vector
    /// towards this shape. The gap is at most their distance. In an overlap, it is the negated depth.
    fn separation(&self, other: &Self) -> (f64, Point<N>);
    /// [`Convex::separation`], with the point at which it is found.
    fn closest(&self, other: &Self, search: Search<N>) -> Closest<N>;
    /// The ends of the core, if it is a segment or a point and has a radius.
    fn rounded_ends(&self) -> Option<[Point<N>; 2]>;
    /// The distance from the core to a `point` that is clearly outside it, and the normal towards that point,
    /// where those have a closed form.
    fn distance_from_core(&self, point: Point<N>) -> Option<(f64, Point<N>)>;
    /// Finds the face of the core that has its farthest point along a unit `direction`, and that looks most
    /// nearly that way. Where the core is curved or has no faces, that is a line or a point.
    fn support_face(&self, direction: Point<N>, face: &mut Face<N>);
    /// [`Convex::cast`] for two shapes that are known not to overlap at the start.
    fn cast_from_outside(&self, translation: Point<N>, max_time: f64, target: &Self) -> Option<CastHit<N>>;

    fn point(point: Point<N>) -> Self {
        Self::ball(point, 0.0)
    }

    /// A bounding box, with a margin for the rounding in the `f32` boxes that it is compared with.
    fn bounds(&self) -> Aabb<N> {
        self.grown_bounds(0.0)
    }

    /// The same, for all points within a `distance` of the shape.
    #[inline]
    fn grown_bounds(&self, distance: f64) -> Aabb<N> {
        let radius = self.radius() + distance;
        let extreme = |axis: usize, sign: f64| {
            let support = match self.ball_center() {
                Some(center) => sign * center[axis],
                None => self.core_support(array::from_fn(|other| sign * f64::from(other == axis))),
            };
            let margin = (support.abs() + radius) * f64::from(f32::EPSILON);
            math::saturate((support + radius + margin) * sign)
        };
        Aabb {
            min: array::from_fn(|axis| extreme(axis, -1.0)),
            max: array::from_fn(|axis| extreme(axis, 1.0)),
        }
    }

    /// Moves the shape by up to `max_time * translation`, and returns where it first touches the `target`.
    /// Shapes that overlap at the start give the target's [`Convex::initial_hit`].
    fn cast(&self, translation: Point<N>, max_time: f64, target: &Self) -> Option<CastHit<N>> {
        // The commonest case is two cores that are points, such as a ray and a ball.
        if let (Some(from), Some(center)) = (self.ball_center(), target.ball_center()) {
            let start = between(center, from);
            let radius_sum = self.radius() + target.radius();
            if dot(start, start) > radius_sum * radius_sum {
                let (time, normal) =
                    ray_cast_ball(start, translation, radius_sum).filter(|(time, _)| *time <= max_time)?;
                return Some(CastHit { time, point: add_scaled(center, normal, target.radius()), normal });
            }
        }
        if self.overlaps(target) {
            return Some(target.initial_hit(self.origin(), translation));
        }
        self.cast_from_outside(translation, max_time, target)
    }

    /// The hit of a cast that starts out overlapping this shape. It is at time zero, at the closest point to
    /// the cast shape's `origin`, and its normal opposes the translation.
    fn initial_hit(&self, origin: Point<N>, translation: Point<N>) -> CastHit<N> {
        CastHit {
            time: 0.0,
            point: self.closest_point(origin).0,
            normal: normalize(translation).map_or(up(), negate),
        }
    }
}

/// The [`Convex::separation`] of two shapes whose cores' closest points are `offset` apart, or `None` if
/// those coincide.
#[inline]
pub(super) fn separation_along<const N: usize>(offset: Point<N>, radius_sum: f64) -> Option<(f64, Point<N>)> {
    let distance = length(offset);
    (distance > 0.0).then(|| (distance - radius_sum, math::scale(offset, 1.0 / distance)))
}

/// Casts the ray `start + t * translation` at a ball about the origin, and returns the time and the normal.
///
/// With `c` as the ray's closest point to the centre, reached at `tc`, the hit is at
/// `t = tc - √(radius² - c·c) / |translation|`. Unlike the usual quadratic, this stays precise for a small
/// ball that is far away.
pub(crate) fn ray_cast_ball<const N: usize>(
    start: Point<N>,
    translation: Point<N>,
    radius: f64,
) -> Option<(f64, Point<N>)> {
    if dot(start, translation) >= 0.0 {
        return None;
    }
    let closest_time = -dot(start, translation) / dot(translation, translation);
    let closest = add_scaled(start, translation, closest_time);
    let half_chord_squared = radius * radius - dot(closest, closest);
    if half_chord_squared < 0.0 {
        return None;
    }
    let half_chord_time = half_chord_squared.sqrt() / length(translation);
    let normal = normalize(add_scaled(closest, translation, -half_chord_time))?;
    Some((greater(closest_time - half_chord_time, 0.0), normal))
}
