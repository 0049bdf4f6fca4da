//! The simplex of the GJK algorithm: up to four points, and the closest point of their hull to another.

use super::hull::Point;
use crate::math::{
    self, cross, dot,
    vector64::{add_scaled, between},
};

/// A point of the Minkowski difference `A - B`, with the point of A that it came from.
#[derive(Clone, Copy, Default)]
pub(super) struct Vertex {
    pub point: Point,
    pub on_a: Point,
}

/// A point of a triangle, and its barycentric coordinates.
type OnTriangle = (Point, [f64; 3]);

pub(super) struct Simplex {
    vertices: [Vertex; 4],
    len: usize,
    /// The barycentric coordinates of the closest point that was last found.
    weights: [f64; 3],
}

impl Simplex {
    pub fn new(first: Vertex) -> Self {
        Self { vertices: [first; 4], len: 1, weights: [1.0, 0.0, 0.0] }
    }

    /// The point of A that belongs to the closest point.
    pub fn witness(&self) -> Point {
        (0..self.len)
            .fold([0.0; 3], |sum, index| add_scaled(sum, self.vertices[index].on_a, self.weights[index]))
    }

    /// Adds a vertex, if one is given, and then keeps only those that span the closest point to `target`.
    /// Returns the vector from the target to that point, or `None` if the target is inside.
    #[inline]
    pub fn approach(&mut self, added: Option<Vertex>, target: Point) -> Option<Point> {
        let len = self.len + usize::from(added.is_some());
        self.vertices[self.len] = added.unwrap_or_default();
        let points = self.vertices.map(|vertex| between(target, vertex.point));
        let (corners, (offset, weights)) = match len {
            1 => ([0, 1, 2], (points[0], [1.0, 0.0, 0.0])),
            2 => {
                let (offset, t) = closest_on_segment(points[0], points[1]);
                ([0, 1, 2], (offset, [1.0 - t, t, 0.0]))
            }
            3 => ([0, 1, 2], closest_on_triangle([points[0], points[1], points[2]])),
            _ => closest_on_tetrahedron(points)?,
        };
        let vertices = self.vertices;
        self.len = 0;
        for (corner, weight) in corners.into_iter().zip(weights).filter(|&(_, weight)| weight != 0.0) {
            (self.vertices[self.len], self.weights[self.len]) = (vertices[corner], weight);
            self.len += 1;
        }
        Some(offset)
    }
}

/// The closest point to the origin, and its fraction of the way from `a` to `b`.
#[inline]
fn closest_on_segment(a: Point, b: Point) -> (Point, f64) {
    let edge = between(a, b);
    let (along, squared) = (-dot(a, edge), dot(edge, edge));
    if along <= 0.0 {
        (a, 0.0)
    } else if along >= squared {
        (b, 1.0)
    } else {
        // Unlike `a + t edge`, this is perpendicular to a long edge however short it is itself.
        (math::scale(cross(edge, cross(a, edge)), 1.0 / squared), along / squared)
    }
}

/// The closest point to the origin.
#[inline]
pub(super) fn closest_on_triangle([a, b, c]: [Point; 3]) -> OnTriangle {
    let [ab, bc, ca] = [between(a, b), between(b, c), between(c, a)];
    let normal = cross(ab, bc);
    let areas = [dot(cross(b, bc), normal), dot(cross(c, ca), normal), dot(cross(a, ab), normal)];
    if areas.iter().all(|&area| area > 0.0) {
        let inverse = 1.0 / math::sum(areas);
        return (math::scale(normal, dot(a, normal) / dot(normal, normal)), math::scale(areas, inverse));
    }
    let (mut least, mut closest) = (f64::INFINITY, (a, [1.0, 0.0, 0.0]));
    let corners = [a, b, c];
    for opposite in (0..3).filter(|&opposite| areas[opposite] <= 0.0) {
        let [from, to] = [(opposite + 1) % 3, (opposite + 2) % 3];
        let (offset, t) = closest_on_segment(corners[from], corners[to]);
        if dot(offset, offset) < least {
            let mut weights = [0.0; 3];
            [weights[from], weights[to]] = [1.0 - t, t];
            (least, closest) = (dot(offset, offset), (offset, weights));
        }
    }
    closest
}

/// The closest face that has the last point, which is the newest. The other face was the closest before.
fn closest_on_tetrahedron(points: [Point; 4]) -> Option<([usize; 3], OnTriangle)> {
    let faces = [[0, 1, 2], [1, 2, 0], [2, 0, 1]].into_iter().filter_map(|[i, j, other]| {
        let normal = cross(between(points[3], points[i]), between(points[3], points[j]));
        let is_outside = dot(normal, points[3]) * dot(normal, between(points[3], points[other])) >= 0.0;
        is_outside.then(|| ([i, j, 3], closest_on_triangle([points[i], points[j], points[3]])))
    });
    faces.reduce(|best, next| if dot(next.1.0, next.1.0) < dot(best.1.0, best.1.0) { next } else { best })
}
