//! Four corners of an outline, side by side.

use std::array;

use throng_exec::{greater, lesser};
use throng_pairs::Aabb;

use crate::math;

/// Anticlockwise. The last corner repeats if there are fewer than four.
///
/// As a collider's frame it is the whole outline, turned as in the world, about the collider's origin.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(crate) struct Quad {
    pub x: [f32; 4],
    pub y: [f32; 4],
}

impl Quad {
    #[inline(always)]
    pub fn of(vertices: &[[f32; 2]]) -> Self {
        let corners: [[f32; 2]; 4] = array::from_fn(|corner| vertices[corner.min(vertices.len() - 1)]);
        Self { x: corners.map(|[x, _]| x), y: corners.map(|[_, y]| y) }
    }

    #[inline(always)]
    pub fn turned(self, [cos, sin]: [f32; 2]) -> Self {
        let Self { x, y } = self;
        Self {
            x: math::sub(math::scale(x, cos), math::scale(y, sin)),
            y: math::add(math::scale(x, sin), math::scale(y, cos)),
        }
    }

    #[inline(always)]
    pub fn bounds(&self) -> Aabb<2> {
        let least = |[a, b, c, d]: [f32; 4]| -> f32 { lesser(lesser(a, c), lesser(b, d)) };
        let most = |[a, b, c, d]: [f32; 4]| -> f32 { greater(greater(a, c), greater(b, d)) };
        Aabb { min: [least(self.x), least(self.y)], max: [most(self.x), most(self.y)] }
    }

    #[inline(always)]
    pub fn corner(&self, index: usize) -> [f32; 2] {
        [self.x[index], self.y[index]]
    }

    /// Whether it is the line of a capsule or a segment.
    #[inline(always)]
    pub fn is_line(&self) -> bool {
        (self.x[1] == self.x[2]) & (self.y[1] == self.y[2]) & (self.x[0] != f32::INFINITY)
    }

    /// How many corners differ.
    pub fn count(&self) -> usize {
        if self.is_line() { 2 } else { 3 + usize::from(self.corner(2) != self.corner(3)) }
    }

    /// The frame of a polygon with more than four corners, which holds its rotation instead.
    pub fn too_many([cos, sin]: [f32; 2]) -> Self {
        Self { x: [f32::INFINITY, cos, sin, 0.0], y: [0.0; 4] }
    }

    /// The rotation that [`Quad::too_many`] stored, if it made this.
    #[inline(always)]
    pub fn stored_rotation(&self) -> Option<[f32; 2]> {
        (self.x[0] == f32::INFINITY).then_some([self.x[1], self.x[2]])
    }
}

#[inline(always)]
pub(super) fn bounds(points: impl Iterator<Item = [f32; 2]>) -> Aabb<2> {
    points.fold(Aabb { min: [f32::MAX; 2], max: [f32::MIN; 2] }, |Aabb { min, max }, point| Aabb {
        min: array::from_fn(|axis| lesser(min[axis], point[axis])),
        max: array::from_fn(|axis| greater(max[axis], point[axis])),
    })
}
