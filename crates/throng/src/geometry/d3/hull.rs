//! Any 3D shape as a rounded box. A capsule's box is a line along its first axis, and a ball's a point.

use std::array;

use throng_pairs::Aabb;

use super::{OrientedShape, Shape, cast, segment};
use crate::{
    geometry::{CastHit, Convex},
    math::{
        self, Pose, cross,
        d3::{D3, quaternion},
        dot,
        vector64::{self, add_scaled, between, length, negate, normalize, to_f64},
    },
};

pub(super) type Point = vector64::Point<3>;

const WORLD_AXES: [Point; 3] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];

/// Only a line or a point has a radius.
#[derive(Clone, Copy)]
pub(crate) struct Hull {
    origin: Point,
    pub center: Point,
    pub axes: [Point; 3],
    pub half: Point,
    pub radius: f64,
}

/// Where two skeletons are nearest.
#[derive(Clone, Copy)]
pub(super) struct Nearest {
    pub on_other: Point,
    /// From there to the first.
    pub way: Point,
}

impl Convex<'_, 3, D3> for Hull {
    #[inline]
    fn ball(center: Point, radius: f64) -> Self {
        Self { origin: center, center, axes: WORLD_AXES, half: [0.0; 3], radius }
    }

    #[inline]
    fn new(shape: &Shape, pose: Pose<3, D3>) -> Self {
        let turned = Self { axes: axes(pose.rotation), ..Self::point(to_f64(pose.position)) };
        match *shape {
            Shape::Ball { radius } => Self { radius: radius.into(), ..turned },
            Shape::Cuboid { half_extents } => Self { half: to_f64(half_extents), ..turned },
            Shape::Capsule { a, b, radius } => {
                let half: Point = math::scale(between(to_f64(a), to_f64(b)), 0.5);
                let [middle, half] =
                    [math::add(to_f64(a), half), half].map(|way| math::from_basis(&turned.axes, way));
                Self::capsule(turned.origin, middle, half, radius.into())
            }
        }
    }

    fn of_box(Aabb { min, max }: Aabb<3>) -> Self {
        let half: Point = math::scale(between(to_f64(min), to_f64(max)), 0.5);
        Self { half, ..Self::point(math::add(to_f64(min), half)) }
    }

    #[inline]
    fn oriented(_: &Shape, origin: [f32; 3], radius: f32, oriented: &OrientedShape) -> Self {
        let ball = Self::ball(to_f64(origin), radius.into());
        if radius > 0.0 {
            Self::capsule(ball.origin, to_f64(oriented.middle()), to_f64(oriented.half()), ball.radius)
        } else {
            Self { axes: axes(oriented.rotation()), half: to_f64(oriented.half()), ..ball }
        }
    }

    #[inline]
    fn moved(self, way: Point, share: f64) -> Self {
        Self {
            origin: add_scaled(self.origin, way, share),
            center: add_scaled(self.center, way, share),
            ..self
        }
    }

    fn scaled_about(self, fixed: Point, factor: f64) -> Self {
        let [origin, center] =
            [self.origin, self.center].map(|point| add_scaled(fixed, between(fixed, point), factor));
        Self { origin, center, half: math::scale(self.half, factor), radius: self.radius * factor, ..self }
    }

    fn origin(&self) -> Point {
        self.origin
    }

    fn radius(&self) -> f64 {
        self.radius
    }

    #[inline]
    fn ball_center(&self) -> Option<Point> {
        (self.half == [0.0; 3]).then_some(self.center)
    }

    #[inline]
    fn core_support(&self, direction: Point) -> f64 {
        dot(self.center, direction) + self.spread(direction)
    }

    fn core_max_distance(&self, point: Point) -> f64 {
        let local: Point = math::to_basis(&self.axes, between(self.center, point));
        length(math::add(local.map(f64::abs), self.half))
    }

    fn closest_point(&self, point: Point) -> (Point, f64) {
        let way: Point = self.nearest_to_line(point, [0.0; 3]).way;
        let distance: f64 = length(way) - self.radius;
        if distance <= 0.0 {
            (point, 0.0)
        } else {
            (add_scaled(point, way, -distance / length(way)), distance)
        }
    }

    #[inline]
    fn overlaps(&self, other: &Self) -> bool {
        let (reach, apart): (f64, Point) = (self.radius + other.radius, between(other.center, self.center));
        if reach > 0.0 {
            let way: Point = self.nearest_to(other).way;
            return dot(way, way) <= reach * reach;
        }
        self.separating_axes(other)
            .all(|axis| dot(apart, axis).abs() <= self.spread(axis) + other.spread(axis))
    }

    fn cast_from_outside(&self, way: Point, limit: f64, target: &Self) -> Option<CastHit<3>> {
        if self.radius + target.radius > 0.0 {
            cast::rounded(self, way, limit, target)
        } else {
            cast::sharp(self, way, limit, target)
        }
    }
}

impl Hull {
    fn capsule(origin: Point, middle: Point, half: Point, radius: f64) -> Self {
        let first: Point = normalize(half).unwrap_or(WORLD_AXES[0]);
        let second: Point = cross(first, WORLD_AXES[usize::from(first[0].abs() > 0.5)]);
        let second: Point = math::scale(second, 1.0 / length(second));
        let axes: [Point; 3] = [first, second, cross(first, second)];
        Self { origin, center: math::add(origin, middle), axes, half: [length(half), 0.0, 0.0], radius }
    }

    /// How far the skeleton reaches from its centre, in units of `1 / direction`.
    #[inline]
    pub(super) fn spread(&self, direction: Point) -> f64 {
        dot(math::to_basis(&self.axes, direction).map(f64::abs), self.half)
    }

    /// The middle and the axis of each of the skeleton's twelve edges.
    pub fn edges(&self) -> impl Iterator<Item = (Point, usize)> {
        (0..12_usize).map(|edge| {
            let (axis, corner): (usize, [f64; 3]) =
                (edge / 4, [0.0, [-1.0, 1.0][edge % 2], [-1.0, 1.0][edge / 2 % 2]]);
            let offset: Point = array::from_fn(|other| corner[(other + 3 - axis) % 3] * self.half[other]);
            (math::add(self.center, math::from_basis(&self.axes, offset)), axis)
        })
    }

    /// Skeletons that are apart are so along one of these, which have any length: the other's faces, its
    /// own, and each two of their edges. A point has no faces or edges of its own.
    #[inline]
    pub(super) fn separating_axes(&self, other: &Self) -> impl Iterator<Item = Point> {
        (0..if self.half == [0.0; 3] { 3 } else { 15 }).map(move |index: usize| match index {
            0..3 => other.axes[index],
            3..6 => self.axes[index - 3],
            _ => cross(self.axes[index % 3], other.axes[index / 3 - 2]),
        })
    }

    /// Of two of which one is a line or a point.
    #[inline]
    pub(super) fn nearest_to(&self, other: &Self) -> Nearest {
        if self.half[1] + self.half[2] == 0.0 && (other.half != [0.0; 3] || self.half[0] == 0.0) {
            return other.nearest_to_line(self.center, math::scale(self.axes[0], self.half[0]));
        }
        self.nearest_to_line(other.center, math::scale(other.axes[0], other.half[0])).flipped()
    }

    /// With this as the other. The line reaches `half` each way from its `middle`.
    #[inline]
    pub(super) fn nearest_to_line(&self, middle: Point, half: Point) -> Nearest {
        let mut local: Point = math::to_basis(&self.axes, between(self.center, middle));
        let mut on_line: Point = middle;
        if half != [0.0; 3] {
            let way: Point = math::to_basis(&self.axes, half);
            let share: f64 = segment::nearest_share(local, way, self.half);
            (local, on_line) = (add_scaled(local, way, share), add_scaled(middle, half, share));
        }
        let way: Point = math::from_basis(&self.axes, segment::excess(local, self.half));
        Nearest { on_other: math::sub(on_line, way), way }
    }
}

impl Nearest {
    pub fn flipped(self) -> Self {
        Self { on_other: math::add(self.on_other, self.way), way: negate(self.way) }
    }
}

/// At right angles and of unit length, to the precision of an `f64`.
#[inline]
fn axes(rotation: [f32; 4]) -> [Point; 3] {
    let rotation: [f64; 4] = to_f64(rotation);
    quaternion::axes(rotation).map(|axis| math::scale(axis, 1.0 / dot(rotation, rotation)))
}
