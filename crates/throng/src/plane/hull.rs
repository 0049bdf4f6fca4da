//! Any shape as a convex outline with rounded corners, for what is done one pair at a time: distances,
//! overlaps and casts. It works in `f64`, where no valid shape overflows and a long cast stays sharp.

use throng_exec::{greater, lesser};
use throng_pairs::Aabb;

use super::{Plane, Shape, corners::Corners};
use crate::{dimension::Pose, math, state::Probe};

pub(crate) type Point = [f64; 2];

pub(crate) fn widen(vector: [f32; 2]) -> Point {
    vector.map(f64::from)
}

pub(crate) fn narrow(point: Point) -> [f32; 2] {
    point.map(math::saturate)
}

pub(crate) fn between(from: Point, to: Point) -> Point {
    [to[0] - from[0], to[1] - from[1]]
}

/// `from + way * share`.
pub(crate) fn toward(from: Point, way: Point, share: f64) -> Point {
    [from[0] + way[0] * share, from[1] + way[1] * share]
}

pub(crate) fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}

pub(super) fn cross(a: Point, b: Point) -> f64 {
    a[0] * b[1] - a[1] * b[0]
}

pub(crate) fn length(vector: Point) -> f64 {
    dot(vector, vector).sqrt()
}

/// `None` for a vector of no length.
pub(crate) fn direction(vector: Point) -> Option<Point> {
    let length: f64 = length(vector);
    (length > 0.0).then(|| vector.map(|part| part / length))
}

#[derive(Clone, Copy)]
enum Vertices<'a> {
    Few([[f32; 2]; 4], usize),
    Many(&'a [[f32; 2]]),
}

/// All that is within `radius` of the convex hull of some vertices, its *skeleton*.
#[derive(Clone, Copy)]
pub(crate) struct Hull<'a> {
    /// Anticlockwise.
    vertices: Vertices<'a>,
    pub origin: Point,
    /// A complex number that turns and scales the vertices.
    pub turn: Point,
    pub radius: f64,
}

impl<'a> Hull<'a> {
    pub fn point(origin: Point) -> Self {
        Self { vertices: Vertices::Few([[0.0; 2]; 4], 1), origin, turn: [1.0, 0.0], radius: 0.0 }
    }

    pub fn ball(center: Point, radius: f64) -> Self {
        Self { radius, ..Self::point(center) }
    }

    #[inline]
    pub fn new(shape: &'a Shape, pose: Pose<2, Plane>) -> Self {
        let (vertices, radius): (Vertices<'a>, f32) = match *shape {
            Shape::Ball { radius } => (Vertices::Few([[0.0; 2]; 4], 1), radius),
            Shape::Cuboid { half_extents: [x, y] } => {
                (Vertices::Few([[-x, -y], [x, -y], [x, y], [-x, y]], 4), 0.0)
            }
            Shape::Polygon(ref polygon) => (Vertices::Many(polygon.vertices()), 0.0),
            Shape::Capsule { a, b, radius } => (Vertices::Few([a, b, b, b], 2), radius),
            Shape::Segment { a, b } => (Vertices::Few([a, b, b, b], 2), 0.0),
        };
        Self { vertices, origin: widen(pose.position), turn: widen(pose.rotation), radius: radius.into() }
    }

    pub fn of_box(Aabb { min, max }: Aabb<2>) -> Self {
        let corners: [[f32; 2]; 4] = [min, [max[0], min[1]], max, [min[0], max[1]]];
        let vertices: Vertices<'a> = match [0, 1].map(|axis| min[axis] < max[axis]) {
            [true, true] => Vertices::Few(corners, 4),
            [false, false] => Vertices::Few(corners, 1),
            _ => Vertices::Few([min, max, max, max], 2),
        };
        Self { vertices, ..Self::point([0.0; 2]) }
    }

    /// A collider as it was last placed. A ball needs no frame.
    #[inline]
    pub(super) fn placed(shape: &'a Shape, probe: &Probe<2>, frame: Option<&Corners>) -> Self {
        let ball = Self::ball(widen(probe.center), probe.radius.abs().into());
        let Some(frame) = frame.filter(|_| !probe.is_ball()) else { return ball };
        match frame.stored_rotation() {
            Some(rotation) => Self::new(shape, Pose { position: probe.center, rotation }),
            None => Self {
                vertices: Vertices::Few([0, 1, 2, 3].map(|index| frame.corner(index)), frame.count()),
                ..ball
            },
        }
    }

    /// `None` unless its skeleton is one point.
    #[inline]
    pub(super) fn center_if_round(&self) -> Option<Point> {
        if let Vertices::Few([only, ..], 1) = self.vertices { Some(self.place(only)) } else { None }
    }

    pub fn moved(self, way: Point, share: f64) -> Self {
        Self { origin: toward(self.origin, way, share), ..self }
    }

    pub(super) fn scaled_about(self, center: Point, factor: f64) -> Self {
        let origin: Point = toward(center, between(center, self.origin), factor);
        Self { origin, turn: self.turn.map(|part| part * factor), radius: self.radius * factor, ..self }
    }

    #[inline]
    fn local(&self) -> &[[f32; 2]] {
        match &self.vertices {
            Vertices::Few(vertices, count) => &vertices[..*count],
            Vertices::Many(vertices) => vertices,
        }
    }

    #[inline]
    fn place(&self, [x, y]: [f32; 2]) -> Point {
        let [cos, sin] = self.turn;
        toward(toward(self.origin, [cos, sin], x.into()), [-sin, cos], y.into())
    }

    #[inline]
    pub fn vertices(&self) -> impl ExactSizeIterator<Item = Point> + Clone {
        self.local().iter().map(|&vertex| self.place(vertex))
    }

    /// The start and end of each edge. A point has one of no length, and a line has two.
    #[inline]
    pub fn edges(&self) -> impl Iterator<Item = [Point; 2]> {
        let mut last: Point = self.place(self.local()[self.local().len() - 1]);
        self.vertices().map(move |vertex| [std::mem::replace(&mut last, vertex), vertex])
    }

    /// A box that holds it, with room for the rounding in the boxes that it is held against.
    pub fn bounds(&self) -> Aabb<2> {
        let extreme = |axis: usize, sign: f64| -> f32 {
            let far: f64 = self.vertices().map(|vertex| vertex[axis] * sign).fold(f64::MIN, greater);
            math::saturate((far + self.radius + (far.abs() + self.radius) * f64::from(f32::EPSILON)) * sign)
        };
        Aabb { min: [0, 1].map(|axis| extreme(axis, -1.0)), max: [0, 1].map(|axis| extreme(axis, 1.0)) }
    }

    /// The nearest point of the skeleton's outline.
    fn nearest_on_outline(&self, point: Point) -> Point {
        let mut best: (f64, Point) = (f64::INFINITY, point);
        for [start, end] in self.edges() {
            let along: Point = between(start, end);
            // An edge of no length gives NaN, which `greater` turns into its start.
            let share: f64 = lesser(greater(dot(between(start, point), along) / dot(along, along), 0.0), 1.0);
            let nearest: Point = toward(start, along, share);
            let squared: f64 = dot(between(nearest, point), between(nearest, point));
            if squared < best.0 {
                best = (squared, nearest);
            }
        }
        best.1
    }

    /// Its nearest point and the distance to that. For a point inside, those are the point and zero.
    pub fn nearest(&self, point: Point) -> (Point, f64) {
        let way: Point = between(point, self.nearest_on_outline(point));
        let distance: f64 = length(way) - self.radius;
        if distance <= 0.0 || !self.separates(&Self::point(point)) && self.local().len() > 2 {
            return (point, 0.0);
        }
        (toward(point, way, distance / length(way)), distance)
    }

    /// Whether the two share a point.
    pub fn overlaps(&self, other: &Self) -> bool {
        let reach: f64 = self.radius + other.radius;
        let comes_near = |own: &Self, other: &Self| -> bool {
            other
                .vertices()
                .map(|vertex| between(vertex, own.nearest_on_outline(vertex)))
                .any(|way| dot(way, way) <= reach * reach)
        };
        match (self.local().len(), other.local().len()) {
            (1, 1) => comes_near(self, other),
            _ if !self.separates(other) && !other.separates(self) => true,
            _ => reach > 0.0 && (comes_near(self, other) || comes_near(other, self)),
        }
    }

    /// Whether all of the other's skeleton is beyond one edge of this one's, or past an end of a line.
    fn separates(&self, other: &Self) -> bool {
        self.edges().any(|[start, end]| {
            let along: Point = between(start, end);
            other.vertices().all(|vertex| cross(along, between(start, vertex)) < 0.0)
                || self.local().len() == 2
                    && other.vertices().all(|vertex| dot(along, between(end, vertex)) > 0.0)
        })
    }
}
