//! Up to four vertices of a polygon, laid out for SIMD.

use std::array;

use fearless_simd::{f32x4, f32x8, prelude::*};
use throng_exec::{baseline_token, greater, lesser};
use throng_pairs::Aabb;

use crate::math::{self, wide};

/// Four vertices in anticlockwise order. The last vertex repeats if there are fewer than four.
///
/// As a collider's oriented shape it holds the whole core shape, from the collider's origin and along the
/// world's axes. A polygon of more than four vertices does not fit, and
/// [stores its rotation](Quad::of_large_polygon).
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(align(32))]
pub(crate) struct Quad {
    pub x: [f32; 4],
    pub y: [f32; 4],
}

impl Quad {
    pub const ZERO: Self = Self { x: [0.0; 4], y: [0.0; 4] };

    /// The first four of the `vertices`.
    #[inline(always)]
    pub fn of(vertices: &[[f32; 2]]) -> Self {
        let four: [[f32; 2]; 4] = array::from_fn(|index| vertices[index.min(vertices.len() - 1)]);
        Self { x: four.map(|[x, _]| x), y: four.map(|[_, y]| y) }
    }

    /// The vertices, rotated about the origin.
    #[inline(always)]
    pub fn rotated(self, [cos, sin]: [f32; 2]) -> Self {
        let Self { x, y } = self;
        Self {
            x: math::sub(math::scale(x, cos), math::scale(y, sin)),
            y: math::add(math::scale(x, sin), math::scale(y, cos)),
        }
    }

    #[inline(always)]
    pub fn bounds(&self) -> Aabb<2> {
        let min = |[a, b, c, d]: [f32; 4]| lesser(lesser(a, c), lesser(b, d));
        let max = |[a, b, c, d]: [f32; 4]| greater(greater(a, c), greater(b, d));
        Aabb { min: [min(self.x), min(self.y)], max: [max(self.x), max(self.y)] }
    }

    #[inline(always)]
    pub fn vertex(&self, index: usize) -> [f32; 2] {
        [self.x[index], self.y[index]]
    }

    /// Whether there are only two distinct vertices, as in a capsule or a segment.
    #[inline(always)]
    pub fn is_segment(&self) -> bool {
        (self.x[1] == self.x[2]) & (self.y[1] == self.y[2]) & (self.x[0] != f32::INFINITY)
    }

    /// The number of distinct vertices.
    pub fn vertex_count(&self) -> usize {
        if self.is_segment() { 2 } else { 3 + usize::from(self.vertex(2) != self.vertex(3)) }
    }

    /// The oriented shape of a level, or of a polygon of more than four vertices: infinity as a marker, and
    /// then the rotation and the number of vertices.
    #[inline(always)]
    pub fn of_large_polygon([cos, sin]: [f32; 2], count: usize) -> Self {
        Self { x: [f32::INFINITY, cos, sin, f32::from(count as u8)], y: [0.0; 4] }
    }

    /// The number of vertices of a [large polygon](Quad::of_large_polygon), or else zero.
    #[inline(always)]
    pub fn stored_count(&self) -> usize {
        usize::from(self.x[3] as u8) * usize::from(self.x[0] == f32::INFINITY)
    }

    /// The rotation, if this stands for a [large polygon](Quad::of_large_polygon).
    #[inline(always)]
    pub fn stored_rotation(&self) -> Option<[f32; 2]> {
        (self.x[0] == f32::INFINITY).then_some([self.x[1], self.x[2]])
    }
}

/// The bounding box of any number of quads, after a `rotation`.
#[inline(always)]
pub(super) fn bounds_of(quads: &[Quad], [cos, sin]: [f32; 2]) -> Aabb<2> {
    let simd = baseline_token();
    let [mut min, mut max] = [f32::MAX, f32::MIN].map(|limit| f32x8::splat(simd, limit));
    for quad in quads {
        let (x, y) = (f32x4::load_array_ref(simd, &quad.x), f32x4::load_array_ref(simd, &quad.y));
        let rotated = (x * cos - y * sin).combine(x * sin + y * cos);
        [min, max] = [wide::min(min, rotated), wide::max(max, rotated)];
    }
    let quad = |(x, y): (f32x4<_>, f32x4<_>)| Quad { x: x.to_array(), y: y.to_array() };
    Aabb { min: quad(min.split()).bounds().min, max: quad(max.split()).bounds().max }
}
