//! Eight outlines, a corner to a register.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use throng_exec::{LANES, transpose};

use crate::{
    geometry::d2::{Quad, Shape},
    math::{
        self,
        d2::{D2, complex_mul},
        wide,
    },
    state::Colliders,
};

pub(super) type Vector<S> = [f32x8<S>; 2];

/// A quarter turn clockwise: from the way along an edge to its outward normal.
#[inline(always)]
pub(super) fn outward<S: Simd>([x, y]: Vector<S>) -> Vector<S> {
    [y, -x]
}

/// A quarter turn anticlockwise: from a normal to its tangent.
#[inline(always)]
pub(crate) fn tangent<S: Simd>([x, y]: Vector<S>) -> Vector<S> {
    [-y, x]
}

#[derive(Clone, Copy)]
pub(super) struct Edge<S: Simd> {
    pub start: Vector<S>,
    /// Of unit length, or zero.
    pub along: Vector<S>,
    /// Zero where a corner repeats.
    pub length: f32x8<S>,
}

impl<S: Simd> Edge<S> {
    #[inline(always)]
    fn new(start: Vector<S>, end: Vector<S>) -> Self {
        let way: Vector<S> = math::sub(end, start);
        let length: f32x8<S> = math::dot(way, way).sqrt();
        // Dividing makes the normal of a level edge exact.
        let is_long: mask32x8<S> = length.simd_gt(0.0);
        Self {
            start,
            along: [wide::masked(is_long, way[0] / length), wide::masked(is_long, way[1] / length)],
            length,
        }
    }

    /// This one in the lanes of `mask`, and `other` in the rest.
    #[inline(always)]
    pub fn or(self, mask: mask32x8<S>, other: Self) -> Self {
        Self {
            start: wide::select(mask, self.start, other.start),
            along: wide::select(mask, self.along, other.along),
            length: mask.select(self.length, other.length),
        }
    }

    #[inline(always)]
    pub fn at(&self, distance: f32x8<S>) -> Vector<S> {
        math::add(self.start, math::scale(self.along, distance))
    }

    /// How far along the edge the foot of `point` is.
    #[inline(always)]
    pub fn project(&self, point: Vector<S>) -> f32x8<S> {
        math::dot(math::sub(point, self.start), self.along)
    }

    /// How far outside the edge's line `point` is.
    #[inline(always)]
    pub fn height(&self, point: Vector<S>) -> f32x8<S> {
        math::dot(math::sub(point, self.start), outward(self.along))
    }

    /// The nearest distance to `distance` that is on the edge.
    #[inline(always)]
    pub fn confine(&self, distance: f32x8<S>) -> f32x8<S> {
        wide::min(wide::max_zero(distance), self.length)
    }
}

/// The edges of eight colliders about their origins, turned as in the world. An outline with fewer than
/// `count` corners repeats its last, which changes no result. `V` is 4, or room for any polygon.
#[inline(always)]
pub(super) fn gather<S: Simd, const V: usize>(
    simd: S,
    colliders: &Colliders<2, D2>,
    rows: [u32; LANES],
    count: usize,
) -> [Edge<S>; V] {
    let zero: Vector<S> = [f32x8::splat(simd, 0.0); 2];
    if V == 4 {
        let (mut xs, mut ys): ([&[f32]; LANES], [&[f32]; LANES]) = ([&[]; LANES], [&[]; LANES]);
        for lane in 0..LANES {
            let frame: &Quad = &colliders.oriented_shapes[rows[lane] as usize];
            (xs[lane], ys[lane]) = (&frame.x, &frame.y);
        }
        let ([x0, x1, x2, x3], [y0, y1, y2, y3]) = (transpose(simd, xs, 0), transpose(simd, ys, 0));
        let (a, b, c, d) = ([x0, y0], [x1, y1], [x2, y2], [x3, y3]);
        let edges: [Edge<S>; 4] = [Edge::new(a, b), Edge::new(b, c), Edge::new(c, d), Edge::new(d, a)];
        return *edges.first_chunk().expect("`V` is 4");
    }
    let mut edges: [Edge<S>; V] = [Edge { start: zero, along: zero, length: zero[0] }; V];
    for (lane, row) in rows.into_iter().enumerate() {
        for index in 0..count {
            [edges[index].start[0][lane], edges[index].start[1][lane]] =
                corner(colliders, row as usize, index);
        }
    }
    for index in 0..count {
        edges[index] = Edge::new(edges[index].start, edges[(index + 1) % count].start);
    }
    edges
}

fn corner(colliders: &Colliders<2, D2>, row: usize, index: usize) -> [f32; 2] {
    match (colliders.oriented_shapes[row].stored_rotation(), &colliders.shapes[row].shape) {
        (Some(rotation), Shape::Polygon(polygon)) => {
            complex_mul(rotation, polygon.vertices()[index.min(polygon.vertices().len() - 1)])
        }
        _ => colliders.oriented_shapes[row].corner(index.min(3)),
    }
}

/// The most corners that any of these rows has, and at least 4.
pub(super) fn corner_count(colliders: &Colliders<2, D2>, rows: &[u32]) -> usize {
    let count = |&row: &u32| -> usize {
        if let Shape::Polygon(polygon) = &colliders.shapes[row as usize].shape {
            polygon.vertices().len()
        } else {
            4
        }
    };
    rows.iter().map(count).fold(4, usize::max)
}
