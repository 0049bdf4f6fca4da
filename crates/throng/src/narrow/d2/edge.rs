//! The edges of eight polygons, with one polygon in each SIMD lane.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use throng_exec::{LANES, transpose};

use super::Vector;
use crate::{
    geometry::d2::Shape,
    math::{
        self,
        d2::{D2, complex_mul},
        wide,
    },
    narrow::Solids,
};

/// The number of vertices in a [`Quad`](crate::geometry::d2::Quad), which holds all but the large polygons.
pub(super) const QUAD: usize = 4;

/// The tangent of a normal, which is a quarter turn anticlockwise from it.
#[inline(always)]
pub(crate) fn tangent<S: Simd>([x, y]: Vector<S>) -> Vector<S> {
    [-y, x]
}

/// An edge of an anticlockwise polygon. Where a vertex repeats, the direction and the length are zero.
#[derive(Clone, Copy)]
pub(super) struct Edge<S: Simd> {
    pub start: Vector<S>,
    /// The unit vector from the start to the end.
    pub direction: Vector<S>,
    pub length: f32x8<S>,
}

impl<S: Simd> Edge<S> {
    #[inline(always)]
    fn new(start: Vector<S>, end: Vector<S>) -> Self {
        let vector = math::sub(end, start);
        let length = math::dot(vector, vector).sqrt();
        let has_length = length.simd_gt(0.0);
        // Dividing, unlike multiplying by a reciprocal, makes the normal of a level edge exact.
        let direction =
            [wide::masked(has_length, vector[0] / length), wide::masked(has_length, vector[1] / length)];
        Self { start, direction, length }
    }

    /// Takes `a` in the lanes of `mask`, and `b` in the others.
    #[inline(always)]
    pub fn select(mask: mask32x8<S>, a: Self, b: Self) -> Self {
        Self {
            start: wide::select(mask, a.start, b.start),
            direction: wide::select(mask, a.direction, b.direction),
            length: mask.select(a.length, b.length),
        }
    }

    /// The outward normal, which is a quarter turn clockwise from the direction.
    #[inline(always)]
    pub fn normal(&self) -> Vector<S> {
        [self.direction[1], -self.direction[0]]
    }

    /// The point at `distance` along the edge from its start.
    #[inline(always)]
    pub fn point_at(&self, distance: f32x8<S>) -> Vector<S> {
        math::add(self.start, math::scale(self.direction, distance))
    }

    /// How far along the edge's line `point` lies, from the start.
    #[inline(always)]
    pub fn project(&self, point: Vector<S>) -> f32x8<S> {
        math::dot(math::sub(point, self.start), self.direction)
    }

    /// How far outside the edge's line `point` lies.
    #[inline(always)]
    pub fn height(&self, point: Vector<S>) -> f32x8<S> {
        math::dot(math::sub(point, self.start), self.normal())
    }

    /// Clamps a distance along the edge's line to the edge itself.
    #[inline(always)]
    pub fn clamp(&self, distance: f32x8<S>) -> f32x8<S> {
        wide::min(wide::max_zero(distance), self.length)
    }
}

/// Gathers the first `count` edges of eight colliders, each from its own origin and along the world's axes.
///
/// A polygon with fewer vertices repeats its last, which changes no result. `V` is either [`QUAD`] or enough
/// for any polygon.
#[inline(always)]
pub(super) fn gather_edges<S: Simd, const V: usize>(
    simd: S,
    solids: &Solids<'_, 2, D2>,
    rows: [u32; LANES],
    count: usize,
) -> [Edge<S>; V] {
    if V == QUAD {
        let mut xs: [&[f32]; LANES] = [&[]; LANES];
        let mut ys: [&[f32]; LANES] = [&[]; LANES];
        for lane in 0..LANES {
            let quad = &solids.oriented_shapes[rows[lane] as usize];
            xs[lane] = &quad.x;
            ys[lane] = &quad.y;
        }
        let [x0, x1, x2, x3] = transpose(simd, xs, 0);
        let [y0, y1, y2, y3] = transpose(simd, ys, 0);
        let [a, b, c, d] = [[x0, y0], [x1, y1], [x2, y2], [x3, y3]];
        let edges = [Edge::new(a, b), Edge::new(b, c), Edge::new(c, d), Edge::new(d, a)];
        return *edges.first_chunk().expect("`V` is 4");
    }
    let zero = f32x8::splat(simd, 0.0);
    let mut edges = [Edge { start: [zero; 2], direction: [zero; 2], length: zero }; V];
    for (lane, row) in rows.into_iter().enumerate() {
        for index in 0..count {
            [edges[index].start[0][lane], edges[index].start[1][lane]] = vertex(solids, row as usize, index);
        }
    }
    for index in 0..count {
        edges[index] = Edge::new(edges[index].start, edges[(index + 1) % count].start);
    }
    edges
}

/// A collider's vertex, rotated as in the world. An index beyond the last vertex gives the last.
fn vertex(solids: &Solids<'_, 2, D2>, row: usize, index: usize) -> [f32; 2] {
    match (solids.oriented_shapes[row].stored_rotation(), &solids.shapes[row].shape) {
        (Some(rotation), Shape::Polygon(polygon)) => {
            complex_mul(rotation, polygon.vertices()[index.min(polygon.vertices().len() - 1)])
        }
        _ => solids.oriented_shapes[row].vertex(index.min(QUAD - 1)),
    }
}

/// The most vertices that any collider in these rows has, and at least [`QUAD`].
pub(super) fn max_vertex_count(solids: &Solids<'_, 2, D2>, rows: &[u32]) -> usize {
    let counts = rows.iter().map(|&row| match &solids.shapes[row as usize].shape {
        Shape::Polygon(polygon) => polygon.vertices().len(),
        _ => QUAD,
    });
    counts.fold(QUAD, usize::max)
}
