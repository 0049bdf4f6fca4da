//! Any 2D shape as a convex polygon with a radius, placed in the world.

use throng_exec::{greater, lesser};
use throng_pairs::Aabb;

use super::{Shape, cast, quad::Quad};
use crate::{
    geometry::{CastHit, Closest, Convex, Face, Frame, Level, Search, convex::separation_along},
    math::{
        Pose,
        d2::D2,
        dot,
        vector64::{self, add_scaled, between, length, negate, normalize, to_f64, up},
    },
};

pub(super) type Point = vector64::Point<2>;

/// Lengths are known to this fraction of the coordinates that they come from.
const ROUNDING: f64 = 1e-12;

pub(super) fn cross(a: Point, b: Point) -> f64 {
    a[0] * b[1] - a[1] * b[0]
}

/// The vertices of a core shape.
#[derive(Clone, Copy)]
enum Vertices<'a> {
    /// Up to four vertices, and their number.
    Inline([[f32; 2]; 4], usize),
    Borrowed(&'a [[f32; 2]]),
}

/// All points within `radius` of a core polygon, which may be a segment or a single point.
#[derive(Clone, Copy)]
pub(crate) struct Hull<'a> {
    /// The vertices in anticlockwise order. A vertex `v` lies at `origin + rotation * v` in the world.
    vertices: Vertices<'a>,
    origin: Point,
    /// The complex number that rotates and scales the vertices.
    pub rotation: Point,
    pub radius: f64,
}

/// The height of one core above an edge of another.
struct EdgeGap {
    gap: f64,
    /// The edge's outward normal.
    normal: Point,
    ends: [Point; 2],
}

impl EdgeGap {
    /// That of a point, which has no edge.
    const NONE: Self = Self { gap: f64::MIN, normal: [0.0, 1.0], ends: [[f64::NAN; 2]; 2] };

    /// Whether the lowest vertex of the core `above` is over the edge, which makes the gap the distance.
    #[inline]
    fn faces_lowest_vertex(&self, above: &Hull<'_>) -> bool {
        let (edge, lowest) = (between(self.ends[0], self.ends[1]), above.lowest(self.normal));
        above.heights(self.normal).zip(above.vertices()).any(|(height, vertex)| {
            height == lowest && (0.0..=dot(edge, edge)).contains(&dot(between(self.ends[0], vertex), edge))
        })
    }
}

impl<'a> Convex<'a, 2, D2> for Hull<'a> {
    #[inline]
    fn ball(origin: Point, radius: f64) -> Self {
        Self { vertices: Vertices::Inline([[0.0; 2]; 4], 1), origin, rotation: [1.0, 0.0], radius }
    }

    #[inline]
    fn new(shape: &'a Shape, pose: Pose<2, D2>) -> Self {
        let (vertices, radius) = match *shape {
            Shape::Ball { radius } => (Vertices::Inline([[0.0; 2]; 4], 1), radius),
            Shape::Cuboid { half_extents: [x, y] } => {
                (Vertices::Inline([[-x, -y], [x, -y], [x, y], [-x, y]], 4), 0.0)
            }
            Shape::Polygon(ref polygon) => (Vertices::Borrowed(polygon.vertices()), 0.0),
            Shape::Capsule { a, b, radius } => (Vertices::Inline([a, b, b, b], 2), radius),
            Shape::Segment { a, b } => (Vertices::Inline([a, b, b, b], 2), 0.0),
            Shape::Chain(ref chain) => (Self::of_box(chain.0.bounds()).vertices, 0.0),
            Shape::Tiles(ref tiles) => (Self::of_box(tiles.bounds()).vertices, 0.0),
        };
        Self {
            vertices,
            origin: to_f64(pose.position),
            rotation: to_f64(pose.rotation),
            radius: radius.into(),
        }
    }

    fn of_box(Aabb { min, max }: Aabb<2>) -> Self {
        let corners = [min, [max[0], min[1]], max, [min[0], max[1]]];
        // A box without width or height is a segment or a point.
        let vertices = match [0, 1].map(|axis| min[axis] < max[axis]) {
            [true, true] => Vertices::Inline(corners, 4),
            [false, false] => Vertices::Inline(corners, 1),
            _ => Vertices::Inline([min, max, max, max], 2),
        };
        Self { vertices, ..Self::point([0.0; 2]) }
    }

    #[inline]
    fn cuboid(Frame { origin, axes }: Frame<2>, half_extents: [f32; 2]) -> Self {
        Self { origin, rotation: axes[0], ..Self::of_box(Aabb::around([0.0; 2], half_extents)) }
    }

    #[inline]
    fn facet([start, end]: [Point; 2]) -> Self {
        let vertices = Vertices::Inline([[0.0; 2], [1.0, 0.0], [1.0, 0.0], [1.0, 0.0]], 2);
        Self { vertices, origin: start, rotation: between(start, end), radius: 0.0 }
    }

    #[inline]
    fn oriented(shape: &'a Shape, origin: [f32; 2], radius: f32, quad: &Quad) -> Self {
        match quad.stored_rotation() {
            Some(rotation) => Self::new(shape, Pose { position: origin, rotation }),
            None => Self {
                vertices: Vertices::Inline([0, 1, 2, 3].map(|index| quad.vertex(index)), quad.vertex_count()),
                ..Self::ball(to_f64(origin), radius.into())
            },
        }
    }

    #[inline]
    fn ball_center(&self) -> Option<Point> {
        if let Vertices::Inline([only, ..], 1) = self.vertices { Some(self.world_point(only)) } else { None }
    }

    fn moved(self, translation: Point, fraction: f64) -> Self {
        Self { origin: add_scaled(self.origin, translation, fraction), ..self }
    }

    fn scaled_about(self, center: Point, factor: f64) -> Self {
        let origin = add_scaled(center, between(center, self.origin), factor);
        Self {
            origin,
            rotation: self.rotation.map(|part| part * factor),
            radius: self.radius * factor,
            ..self
        }
    }

    fn origin(&self) -> Point {
        self.origin
    }

    fn middle(&self) -> Point {
        let share = 1.0 / self.local_vertices().len() as f64;
        self.vertices().fold([0.0; 2], |sum, vertex| add_scaled(sum, vertex, share))
    }

    fn radius(&self) -> f64 {
        self.radius
    }

    #[inline]
    fn core_support(&self, direction: Point) -> f64 {
        self.vertices().map(|vertex| dot(vertex, direction)).fold(f64::MIN, greater)
    }

    fn core_max_distance(&self, point: Point) -> f64 {
        let offsets = self.vertices().map(|vertex| between(point, vertex));
        offsets.map(|offset| dot(offset, offset)).fold(0.0, greater).sqrt()
    }

    fn closest_point(&self, point: Point) -> (Point, f64) {
        let to_core = between(point, self.closest_on_boundary(point));
        let distance = length(to_core) - self.radius;
        // The point may be within the radius of the core's boundary, or inside a core that has an area.
        if distance <= 0.0 || !self.separates(&Self::point(point)) && self.local_vertices().len() > 2 {
            return (point, 0.0);
        }
        (add_scaled(point, to_core, distance / length(to_core)), distance)
    }

    /// The cores overlap if no edge separates them. If one does, their closest points include a vertex of
    /// one, so the shapes overlap if some vertex is within the radii of the other core.
    fn overlaps(&self, other: &Self) -> bool {
        let radius_sum = self.radius + other.radius;
        let is_near_a_vertex = |hull: &Self, other: &Self| {
            other
                .vertices()
                .map(|vertex| between(vertex, hull.closest_on_boundary(vertex)))
                .any(|offset| dot(offset, offset) <= radius_sum * radius_sum)
        };
        match (self.local_vertices().len(), other.local_vertices().len()) {
            (1, 1) => is_near_a_vertex(self, other),
            _ if !self.separates(other) && !other.separates(self) => true,
            _ => radius_sum > 0.0 && (is_near_a_vertex(self, other) || is_near_a_vertex(other, self)),
        }
    }

    /// The edges' normals give the depth of an overlap. Between cores that are apart they give too little
    /// at a corner, which matters where a radius rounds it or a core has no area.
    fn separation(&self, other: &Self) -> (f64, Point) {
        let radius_sum = self.radius + other.radius;
        let (own, theirs) = match (self.ball_center(), other.ball_center()) {
            (Some(own), Some(center)) => {
                return separation_along(between(center, own), radius_sum).unwrap_or((-radius_sum, up()));
            }
            (Some(_), None) => (EdgeGap::NONE, other.best_edge(self)),
            (None, Some(_)) => (self.best_edge(other), EdgeGap::NONE),
            (None, None) => (self.best_edge(other), other.best_edge(self)),
        };
        let (best, normal, above) = if own.gap > theirs.gap {
            (&own, negate(own.normal), other)
        } else {
            (&theirs, theirs.normal, self)
        };
        let gap = best.gap;
        let are_sharp =
            radius_sum == 0.0 && self.local_vertices().len().min(other.local_vertices().len()) > 2;
        if are_sharp || best.faces_lowest_vertex(above) {
            return (gap - radius_sum, normal);
        }
        let rounding = ROUNDING * (self.magnitude() + other.magnitude());
        if gap < -rounding {
            return (gap - radius_sum, normal);
        }
        let offsets = (self.vertices().map(|vertex| between(other.closest_on_boundary(vertex), vertex)))
            .chain(other.vertices().map(|vertex| between(vertex, self.closest_on_boundary(vertex))));
        let shortest = offsets.reduce(|a, b| if dot(b, b) < dot(a, a) { b } else { a });
        // Between cores that all but touch, the offset is rounding error, and only an edge has a true normal.
        let at_corner = shortest.filter(|&offset| length(offset) > gap + 2.0 * rounding);
        at_corner
            .and_then(|offset| separation_along(offset, radius_sum))
            .unwrap_or((gap - radius_sum, normal))
    }

    /// The closest point is a vertex of one core. That is the other's if this one has an edge across the
    /// normal. If both have, the point is moved to where the two edges face each other.
    fn closest(&self, other: &Self, _: Search<2>) -> Closest<2> {
        let (gap, normal) = self.separation(other);
        let (own, theirs) = (self.support_edge(negate(normal)), other.support_edge(normal));
        let (vertex, edge) = if -dot(own.1, normal) > dot(theirs.1, normal) {
            (add_scaled(theirs.0[0], normal, gap + self.radius + other.radius), own.0)
        } else {
            (own.0[0], theirs.0)
        };
        let tangent = [-normal[1], normal[0]];
        let [a, b] = edge.map(|end| dot(between(vertex, end), tangent));
        let point = add_scaled(vertex, tangent, greater(lesser(a, b), 0.0) + lesser(greater(a, b), 0.0));
        Closest { gap, normal, point }
    }

    #[inline]
    fn rounded_ends(&self) -> Option<[Point; 2]> {
        match self.vertices {
            Vertices::Inline([a, b, ..], ..=2) if self.radius > 0.0 => {
                Some([a, b].map(|end| self.world_point(end)))
            }
            _ => None,
        }
    }

    #[inline]
    fn distance_from_core(&self, point: Point) -> Option<(f64, Point)> {
        let (distance, normal) = separation_along(between(self.closest_on_boundary(point), point), 0.0)?;
        (self.core_support(normal) < dot(point, normal) - 0.5 * distance).then_some((distance, normal))
    }

    fn support_face(&self, direction: Point, face: &mut Face<2>) {
        let (ends, normal) = self.support_edge(direction);
        face.set(normal, ends.into_iter().take(self.local_vertices().len()));
    }

    fn cast_from_outside(&self, translation: Point, max_time: f64, target: &Self) -> Option<CastHit<2>> {
        cast::cast_hull(self, translation, max_time, target)
    }
}

impl Hull<'_> {
    #[inline]
    fn local_vertices(&self) -> &[[f32; 2]] {
        match &self.vertices {
            Vertices::Inline(vertices, count) => &vertices[..*count],
            Vertices::Borrowed(vertices) => vertices,
        }
    }

    #[inline]
    fn world_point(&self, [x, y]: [f32; 2]) -> Point {
        let [cos, sin] = self.rotation;
        add_scaled(add_scaled(self.origin, [cos, sin], x.into()), [-sin, cos], y.into())
    }

    /// About how large the coordinates of the core are.
    #[inline]
    fn magnitude(&self) -> f64 {
        let [first, last] =
            [0, self.local_vertices().len() - 1].map(|index| self.world_point(self.local_vertices()[index]));
        first[0].abs() + first[1].abs() + last[0].abs() + last[1].abs()
    }

    /// The core's vertices in the world, in anticlockwise order.
    #[inline]
    pub fn vertices(&self) -> impl ExactSizeIterator<Item = Point> + Clone {
        self.local_vertices().iter().map(|&vertex| self.world_point(vertex))
    }

    /// The start and end of each of the core's edges. A point has one edge of no length, and a segment has
    /// one edge in each direction.
    #[inline]
    pub fn edges(&self) -> impl Iterator<Item = [Point; 2]> {
        let local = self.local_vertices();
        let mut previous = self.world_point(local[local.len() - 1]);
        self.vertices().map(move |vertex| [std::mem::replace(&mut previous, vertex), vertex])
    }

    /// The edge that looks most nearly along `direction`, with its farther end first, and its normal. A
    /// point's normal is zero.
    fn support_edge(&self, direction: Point) -> ([Point; 2], Point) {
        let with_normal = |[start, end]: [Point; 2]| {
            ([start, end], normalize([end[1] - start[1], start[0] - end[0]]).unwrap_or([0.0; 2]))
        };
        let edges = self.edges().map(with_normal);
        let best = edges
            .reduce(|best, next| if dot(next.1, direction) > dot(best.1, direction) { next } else { best });
        let ([start, end], normal) = best.expect("a core has a vertex");
        (if dot(between(start, end), direction) > 0.0 { [end, start] } else { [start, end] }, normal)
    }

    /// The closest point to `point` on the core's boundary.
    fn closest_on_boundary(&self, point: Point) -> Point {
        let mut closest = point;
        let mut min_squared = f64::INFINITY;
        for [start, end] in self.edges() {
            let edge = between(start, end);
            // An edge of no length gives NaN, which `greater` turns into zero.
            let t = lesser(greater(dot(between(start, point), edge) / dot(edge, edge), 0.0), 1.0);
            let on_edge = add_scaled(start, edge, t);
            let squared = dot(between(on_edge, point), between(on_edge, point));
            if squared < min_squared {
                min_squared = squared;
                closest = on_edge;
            }
        }
        closest
    }

    /// The edge of this core above which the other is highest.
    #[inline]
    fn best_edge(&self, other: &Self) -> EdgeGap {
        // Heights are compared as `height |height| / length²`, so that only the best edge needs a square root.
        let (mut best, mut best_score) = (None, f64::NEG_INFINITY);
        for ends @ [start, end] in self.edges() {
            let outward = [end[1] - start[1], start[0] - end[0]];
            let height = dot(between(start, other.origin), outward) + other.lowest(outward);
            let score = height * (height.abs() / dot(outward, outward));
            // An edge of no length gives NaN, which is never greater.
            if score > best_score {
                (best, best_score) = (Some((ends, outward)), score);
            }
        }
        best.and_then(|(ends, outward)| {
            let normal = normalize(outward)?;
            Some(EdgeGap {
                gap: dot(between(ends[0], other.origin), normal) + other.lowest(normal),
                normal,
                ends,
            })
        })
        .unwrap_or(EdgeGap::NONE)
    }

    /// The height of each vertex along a `direction`, from the origin. Turning the direction into the core's
    /// frame is less work than placing each vertex.
    #[inline]
    fn heights(&self, direction: Point) -> impl Iterator<Item = f64> {
        let [cos, sin] = self.rotation;
        let local = [dot([cos, sin], direction), dot([-sin, cos], direction)];
        self.local_vertices().iter().map(move |&vertex| dot(to_f64(vertex), local))
    }

    #[inline]
    fn lowest(&self, direction: Point) -> f64 {
        self.heights(direction).fold(f64::MAX, lesser)
    }

    /// Whether all of the other core is outside one edge of this core, or beyond an end if this core is a
    /// segment.
    fn separates(&self, other: &Self) -> bool {
        self.edges().any(|[start, end]| {
            let edge = between(start, end);
            other.vertices().all(|vertex| cross(edge, between(start, vertex)) < 0.0)
                || self.local_vertices().len() == 2
                    && other.vertices().all(|vertex| dot(edge, between(end, vertex)) > 0.0)
        })
    }
}
