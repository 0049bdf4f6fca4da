//! Any 2D shape as a convex outline with rounded corners.

use throng_exec::{greater, lesser};
use throng_pairs::Aabb;

use super::{Shape, cast, quad::Quad};
use crate::{
    geometry::{CastHit, Convex},
    math::{
        Pose,
        d2::D2,
        dot,
        vector64::{self, add_scaled, between, length, to_f64},
    },
};

pub(super) type Point = vector64::Point<2>;

pub(super) fn cross(a: Point, b: Point) -> f64 {
    a[0] * b[1] - a[1] * b[0]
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
    origin: Point,
    /// A complex number that turns and scales the vertices.
    pub turn: Point,
    pub radius: f64,
}

impl<'a> Convex<'a, 2, D2> for Hull<'a> {
    #[inline]
    fn ball(origin: Point, radius: f64) -> Self {
        Self { vertices: Vertices::Few([[0.0; 2]; 4], 1), origin, turn: [1.0, 0.0], radius }
    }

    #[inline]
    fn new(shape: &'a Shape, pose: Pose<2, D2>) -> Self {
        let (vertices, radius): (Vertices<'a>, f32) = match *shape {
            Shape::Ball { radius } => (Vertices::Few([[0.0; 2]; 4], 1), radius),
            Shape::Cuboid { half_extents: [x, y] } => {
                (Vertices::Few([[-x, -y], [x, -y], [x, y], [-x, y]], 4), 0.0)
            }
            Shape::Polygon(ref polygon) => (Vertices::Many(polygon.vertices()), 0.0),
            Shape::Capsule { a, b, radius } => (Vertices::Few([a, b, b, b], 2), radius),
            Shape::Segment { a, b } => (Vertices::Few([a, b, b, b], 2), 0.0),
        };
        Self { vertices, origin: to_f64(pose.position), turn: to_f64(pose.rotation), radius: radius.into() }
    }

    fn of_box(Aabb { min, max }: Aabb<2>) -> Self {
        let corners: [[f32; 2]; 4] = [min, [max[0], min[1]], max, [min[0], max[1]]];
        let vertices: Vertices<'a> = match [0, 1].map(|axis| min[axis] < max[axis]) {
            [true, true] => Vertices::Few(corners, 4),
            [false, false] => Vertices::Few(corners, 1),
            _ => Vertices::Few([min, max, max, max], 2),
        };
        Self { vertices, ..Self::point([0.0; 2]) }
    }

    #[inline]
    fn oriented(shape: &'a Shape, origin: [f32; 2], radius: f32, quad: &Quad) -> Self {
        match quad.stored_rotation() {
            Some(rotation) => Self::new(shape, Pose { position: origin, rotation }),
            None => Self {
                vertices: Vertices::Few([0, 1, 2, 3].map(|index| quad.corner(index)), quad.count()),
                ..Self::ball(to_f64(origin), radius.into())
            },
        }
    }

    #[inline]
    fn ball_center(&self) -> Option<Point> {
        if let Vertices::Few([only, ..], 1) = self.vertices { Some(self.place(only)) } else { None }
    }

    fn moved(self, way: Point, share: f64) -> Self {
        Self { origin: add_scaled(self.origin, way, share), ..self }
    }

    fn scaled_about(self, center: Point, factor: f64) -> Self {
        let origin: Point = add_scaled(center, between(center, self.origin), factor);
        Self { origin, turn: self.turn.map(|part| part * factor), radius: self.radius * factor, ..self }
    }

    fn origin(&self) -> Point {
        self.origin
    }

    fn radius(&self) -> f64 {
        self.radius
    }

    #[inline]
    fn core_support(&self, direction: Point) -> f64 {
        self.vertices().map(|vertex| dot(vertex, direction)).fold(f64::MIN, greater)
    }

    fn core_max_distance(&self, point: Point) -> f64 {
        self.vertices().map(|vertex| length(between(point, vertex))).fold(0.0, greater)
    }

    fn closest_point(&self, point: Point) -> (Point, f64) {
        let way: Point = between(point, self.nearest_on_outline(point));
        let distance: f64 = length(way) - self.radius;
        if distance <= 0.0 || !self.separates(&Self::point(point)) && self.local().len() > 2 {
            return (point, 0.0);
        }
        (add_scaled(point, way, distance / length(way)), distance)
    }

    fn overlaps(&self, other: &Self) -> bool {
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

    fn cast_from_outside(&self, way: Point, limit: f64, target: &Self) -> Option<CastHit<2>> {
        cast::from_outside(self, way, limit, target)
    }
}

impl Hull<'_> {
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
        add_scaled(add_scaled(self.origin, [cos, sin], x.into()), [-sin, cos], y.into())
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

    /// The nearest point of the skeleton's outline.
    fn nearest_on_outline(&self, point: Point) -> Point {
        let mut best: (f64, Point) = (f64::INFINITY, point);
        for [start, end] in self.edges() {
            let along: Point = between(start, end);
            // An edge of no length gives NaN, which `greater` turns into its start.
            let share: f64 = lesser(greater(dot(between(start, point), along) / dot(along, along), 0.0), 1.0);
            let nearest: Point = add_scaled(start, along, share);
            let squared: f64 = dot(between(nearest, point), between(nearest, point));
            if squared < best.0 {
                best = (squared, nearest);
            }
        }
        best.1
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
