//! Any 3D shape as a rounded box. A capsule's box is a line along its first axis, and a ball's a point.

use std::array;

use throng_pairs::Aabb;

use super::{Frame, Shape, Space, cast, line, quaternion};
use crate::{
    convex::{self, Convex, Impact, between, direction, length, reversed, toward, widen},
    dimension::Pose,
    math::{self, cross, dot},
    state::Probe,
};

pub(super) type Point = convex::Point<3>;

const UPRIGHT: [Point; 3] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];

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

impl Convex<'_, 3, Space> for Hull {
    #[inline]
    fn ball(center: Point, radius: f64) -> Self {
        Self { origin: center, center, axes: UPRIGHT, half: [0.0; 3], radius }
    }

    #[inline]
    fn new(shape: &Shape, pose: Pose<3, Space>) -> Self {
        let turned = Self { axes: axes(pose.rotation), ..Self::point(widen(pose.position)) };
        match *shape {
            Shape::Ball { radius } => Self { radius: radius.into(), ..turned },
            Shape::Cuboid { half_extents } => Self { half: widen(half_extents), ..turned },
            Shape::Capsule { a, b, radius } => {
                let half: Point = math::scale(between(widen(a), widen(b)), 0.5);
                let [middle, half] =
                    [math::add(widen(a), half), half].map(|way| math::along(&turned.axes, way));
                Self::capsule(turned.origin, middle, half, radius.into())
            }
        }
    }

    fn of_box(Aabb { min, max }: Aabb<3>) -> Self {
        let half: Point = math::scale(between(widen(min), widen(max)), 0.5);
        Self { half, ..Self::point(math::add(widen(min), half)) }
    }

    #[inline]
    fn placed(_: &Shape, probe: &Probe<3>, frame: Option<&Frame>) -> Self {
        let ball = Self::ball(widen(probe.center), probe.radius.abs().into());
        match frame.filter(|_| !probe.is_ball()) {
            None => ball,
            Some(frame) if ball.radius > 0.0 => {
                Self::capsule(ball.origin, widen(frame.middle()), widen(frame.half()), ball.radius)
            }
            Some(frame) => Self { axes: axes(frame.rotation()), half: widen(frame.half()), ..ball },
        }
    }

    #[inline]
    fn moved(self, way: Point, share: f64) -> Self {
        Self { origin: toward(self.origin, way, share), center: toward(self.center, way, share), ..self }
    }

    fn scaled_about(self, fixed: Point, factor: f64) -> Self {
        let [origin, center] =
            [self.origin, self.center].map(|point| toward(fixed, between(fixed, point), factor));
        Self { origin, center, half: math::scale(self.half, factor), radius: self.radius * factor, ..self }
    }

    fn origin(&self) -> Point {
        self.origin
    }

    fn radius(&self) -> f64 {
        self.radius
    }

    #[inline]
    fn center_if_round(&self) -> Option<Point> {
        (self.half == [0.0; 3]).then_some(self.center)
    }

    #[inline]
    fn skeleton_reach(&self, direction: Point) -> f64 {
        dot(self.center, direction) + self.spread(direction)
    }

    fn skeleton_span(&self, point: Point) -> f64 {
        let local: Point = math::onto(&self.axes, between(self.center, point));
        length(math::add(local.map(f64::abs), self.half))
    }

    fn nearest(&self, point: Point) -> (Point, f64) {
        let way: Point = self.nearest_to_line(point, [0.0; 3]).way;
        let distance: f64 = length(way) - self.radius;
        if distance <= 0.0 { (point, 0.0) } else { (toward(point, way, -distance / length(way)), distance) }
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

    fn cast_from_outside(&self, way: Point, limit: f64, target: &Self) -> Option<Impact<3>> {
        if self.radius + target.radius > 0.0 {
            cast::rounded(self, way, limit, target)
        } else {
            cast::sharp(self, way, limit, target)
        }
    }
}

impl Hull {
    fn capsule(origin: Point, middle: Point, half: Point, radius: f64) -> Self {
        let first: Point = direction(half).unwrap_or(UPRIGHT[0]);
        let second: Point = cross(first, UPRIGHT[usize::from(first[0].abs() > 0.5)]);
        let second: Point = math::scale(second, 1.0 / length(second));
        let axes: [Point; 3] = [first, second, cross(first, second)];
        Self { origin, center: math::add(origin, middle), axes, half: [length(half), 0.0, 0.0], radius }
    }

    /// How far the skeleton reaches from its centre, in units of `1 / direction`.
    #[inline]
    pub(super) fn spread(&self, direction: Point) -> f64 {
        dot(math::onto(&self.axes, direction).map(f64::abs), self.half)
    }

    /// The middle and the axis of each of the skeleton's twelve edges.
    pub fn edges(&self) -> impl Iterator<Item = (Point, usize)> {
        (0..12_usize).map(|edge| {
            let (axis, corner): (usize, [f64; 3]) =
                (edge / 4, [0.0, [-1.0, 1.0][edge % 2], [-1.0, 1.0][edge / 2 % 2]]);
            let offset: Point = array::from_fn(|other| corner[(other + 3 - axis) % 3] * self.half[other]);
            (math::add(self.center, math::along(&self.axes, offset)), axis)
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
        let mut local: Point = math::onto(&self.axes, between(self.center, middle));
        let mut on_line: Point = middle;
        if half != [0.0; 3] {
            let way: Point = math::onto(&self.axes, half);
            let share: f64 = line::nearest_share(local, way, self.half);
            (local, on_line) = (toward(local, way, share), toward(middle, half, share));
        }
        let way: Point = math::along(&self.axes, line::excess(local, self.half));
        Nearest { on_other: math::sub(on_line, way), way }
    }
}

impl Nearest {
    pub fn flipped(self) -> Self {
        Self { on_other: math::add(self.on_other, self.way), way: reversed(self.way) }
    }
}

/// At right angles and of unit length, to the precision of an `f64`.
#[inline]
fn axes(rotation: [f32; 4]) -> [Point; 3] {
    let rotation: [f64; 4] = widen(rotation);
    quaternion::axes(rotation).map(|axis| math::scale(axis, 1.0 / dot(rotation, rotation)))
}
