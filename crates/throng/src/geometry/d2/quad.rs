//! Up to four vertices of a polygon, laid out for SIMD.

use std::array;

use throng_exec::{greater, lesser};
use throng_pairs::Aabb;

use crate::math;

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
    /// then the rotation.
    pub fn of_large_polygon([cos, sin]: [f32; 2]) -> Self {
        Self { x: [f32::INFINITY, cos, sin, 0.0], y: [0.0; 4] }
    }

    /// The rotation, if this stands for a [large polygon](Quad::of_large_polygon).
    #[inline(always)]
    pub fn stored_rotation(&self) -> Option<[f32; 2]> {
        (self.x[0] == f32::INFINITY).then_some([self.x[1], self.x[2]])
    }
}

/// The bounding box of any number of quads.
#[inline(always)]
pub(super) fn bounds_of(quads: impl Iterator<Item = Quad>) -> Aabb<2> {
    let each = |pick: fn(f32, f32) -> f32, a: Quad, b: Quad| Quad {
        x: array::from_fn(|index| pick(a.x[index], b.x[index])),
        y: array::from_fn(|index| pick(a.y[index], b.y[index])),
    };
    let none = [f32::MAX, f32::MIN].map(|limit| Quad::of(&[[limit; 2]]));
    let [min, max] = quads.fold(none, |[min, max], quad| [each(lesser, min, quad), each(greater, max, quad)]);
    Aabb { min: min.bounds().min, max: max.bounds().max }
}
