//! The edges of eight polygons, with one polygon in each SIMD lane.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use throng_exec::{LANES, transpose};

use super::Vector;
use crate::{
    geometry::d2::{Quad, Shape},
    math::{
        self,
        d2::{D2, complex_mul},
        wide,
    },
    narrow::Solids,
};

/// The number of vertices in a [`Quad`], which holds all but the large polygons.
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
    pub fn zero(simd: S) -> Self {
        let zero = f32x8::splat(simd, 0.0);
        Self { start: [zero; 2], direction: [zero; 2], length: zero }
    }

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

/// Fills `edges` with those of eight colliders, each from its own origin and along the world's axes.
///
/// A polygon with fewer vertices repeats its last, which changes no result. Unless the colliders
/// `may_be_large`, there are [`QUAD`] edges.
#[inline(always)]
pub(super) fn gather_edges<S: Simd>(
    simd: S,
    solids: &Solids<'_, 2, D2>,
    rows: [u32; LANES],
    may_be_large: bool,
    edges: &mut [Edge<S>],
) {
    let mut quads = [&Quad::ZERO; LANES];
    for lane in 0..LANES {
        quads[lane] = &solids.oriented_shapes[rows[lane] as usize];
    }
    let vertices = vertices_of(simd, quads);
    for (index, edge) in edges.iter_mut().enumerate() {
        edge.start = vertices[index.min(QUAD - 1)];
    }
    if may_be_large {
        // See `Quad::of_large_polygon`.
        let (is_large, rotation) = (vertices[0][0].simd_eq(f32::INFINITY), [vertices[1][0], vertices[2][0]]);
        let mut polygons = [&[Quad::ZERO][..]; LANES];
        for lane in 0..LANES {
            if let Shape::Polygon(polygon) = &solids.shapes[rows[lane] as usize].shape {
                polygons[lane] = polygon.quads();
            }
        }
        for (number, edges) in edges.chunks_mut(QUAD).enumerate() {
            for lane in 0..LANES {
                quads[lane] = &polygons[lane][number.min(polygons[lane].len() - 1)];
            }
            for (edge, local) in edges.iter_mut().zip(vertices_of(simd, quads)) {
                edge.start = wide::select(is_large, complex_mul(rotation, local), edge.start);
            }
        }
    }
    let mut end = edges[0].start;
    for edge in edges.iter_mut().rev() {
        *edge = Edge::new(edge.start, end);
        end = edge.start;
    }
}

#[inline(always)]
fn vertices_of<S: Simd>(simd: S, quads: [&Quad; LANES]) -> [Vector<S>; QUAD] {
    let mut xs: [&[f32]; LANES] = [&[]; LANES];
    let mut ys: [&[f32]; LANES] = [&[]; LANES];
    for lane in 0..LANES {
        xs[lane] = &quads[lane].x;
        ys[lane] = &quads[lane].y;
    }
    let [xs, ys] = [transpose(simd, xs, 0), transpose(simd, ys, 0)];
    [[xs[0], ys[0]], [xs[1], ys[1]], [xs[2], ys[2]], [xs[3], ys[3]]]
}

/// The most vertices that any collider in these rows has, and at least [`QUAD`].
pub(super) fn max_vertex_count(solids: &Solids<'_, 2, D2>, rows: &[u32]) -> usize {
    let counts = rows.iter().map(|&row| solids.oriented_shapes[row as usize].stored_count());
    counts.fold(QUAD, usize::max)
}
