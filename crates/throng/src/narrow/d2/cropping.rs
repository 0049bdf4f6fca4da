//! Cropping a vast polygon, by Sutherland–Hodgman clipping. [`narrow::cropping`] says why.
//!
//! [`narrow::cropping`]: crate::narrow::cropping

use std::mem;

use fearless_simd::{Simd, f32x8};
use throng_exec::greater;

use super::edge::{Edge, QUAD};
use crate::{
    geometry::d2::MAX_VERTICES,
    math::{
        dot,
        vector64::{Point, add_scaled, between, length, negate, normalize, to_f32, to_f64},
        wide,
    },
    narrow::{Croppable, Window},
};

/// No side of a window passes closer to a vertex than this fraction of its distance from the centre. It would
/// leave an edge too short to have a precise normal.
const VERTEX_CLEARANCE: f64 = 0.25;

impl<S: Simd> Croppable<S, 2> for &mut [Edge<S>] {
    #[inline(always)]
    fn extent(&self) -> f32x8<S> {
        let mut longest = self[0].length;
        for edge in &self[1..] {
            longest = wide::max(longest, edge.length);
        }
        longest
    }

    fn reach(&self, lane: usize, _is_rounded: bool) -> f64 {
        self.iter().map(|edge| length(to_f64(wide::lane(edge.start, lane)))).fold(0.0, greater)
    }

    /// The window is a square that is level with the nearest edge, and the new origin is its centre.
    fn crop(&mut self, lane: usize, _is_rounded: bool, window: Window<2>) -> Point<2> {
        // The edge that closes the polygon is the last that the kernel reads.
        let Some(last) = self.iter().rposition(|edge| edge.length[lane] > 0.0) else { return [0.0; 2] };
        let [mut outline, mut clipped] = [&mut Outline::default(), &mut Outline::default()];
        for edge in &self[..=last] {
            outline.push(between(window.center, to_f64(wide::lane(edge.start, lane))));
        }

        // A side is left out if the result would not fit, which leaves more of the shape than is needed.
        let capacity = outline.len.max(QUAD);
        let (distance, [x, y]) = outline.nearest_edge();
        for normal in [[x, y], negate([x, y]), [y, -x], [-y, x]] {
            outline.clip(normal, window.half_width(distance), clipped);
            if (2..=capacity).contains(&clipped.len) {
                mem::swap(&mut outline, &mut clipped);
            }
        }

        let vertex = |index: usize| to_f32(outline.vertices[index.min(outline.len - 1)]);
        for (index, edge) in self[..=last].iter_mut().enumerate() {
            let vector = between(to_f64(vertex(index)), to_f64(vertex((index + 1) % (last + 1))));
            wide::set_lane(&mut edge.start, lane, vertex(index));
            wide::set_lane(&mut edge.direction, lane, to_f32(normalize(vector).unwrap_or_default()));
            edge.length[lane] = length(vector) as f32;
        }
        window.center
    }

    fn set_cube(&mut self, lane: usize, [x, y]: Point<2>, half_extent: f64) {
        // A polygon of more vertices has room for the square, and leaves its other edges without length.
        let directions = [[-y, x], [-x, -y], [y, -x], [x, y]];
        for (index, edge) in self.iter_mut().enumerate() {
            let [x, y] = directions[index.min(QUAD) % QUAD];
            wide::set_lane(&mut edge.start, lane, to_f32([(y - x) * half_extent, (-x - y) * half_extent]));
            wide::set_lane(&mut edge.direction, lane, to_f32([x, y]));
            edge.length[lane] = if index < QUAD { 2.0 * half_extent as f32 } else { 0.0 };
        }
    }
}

/// The distinct vertices of a convex polygon, measured from the centre of a window.
struct Outline {
    /// Clipping can add one vertex.
    vertices: [Point<2>; MAX_VERTICES + 1],
    len: usize,
}

impl Default for Outline {
    fn default() -> Self {
        Self { vertices: [[0.0; 2]; _], len: 0 }
    }
}

impl Outline {
    fn vertices(&self) -> &[Point<2>] {
        &self.vertices[..self.len]
    }

    fn edges(&self) -> impl Iterator<Item = [Point<2>; 2]> {
        (0..self.len).map(|index| {
            [self.vertices[index], self.vertices[if index + 1 < self.len { index + 1 } else { 0 }]]
        })
    }

    fn push(&mut self, vertex: Point<2>) {
        if self.len < self.vertices.len() && !self.vertices().contains(&vertex) {
            self.vertices[self.len] = vertex;
            self.len += 1;
        }
    }

    /// The distance from the window's centre to the nearest edge, and that edge's direction.
    fn nearest_edge(&self) -> (f64, Point<2>) {
        let mut nearest = (f64::INFINITY, [1.0, 0.0]);
        for [start, end] in self.edges() {
            let edge = between(start, end);
            let fraction = (-dot(start, edge) / dot(edge, edge)).clamp(0.0, 1.0);
            let distance = length(add_scaled(start, edge, fraction));
            if distance < nearest.0 {
                nearest = (distance, normalize(edge).unwrap_or(nearest.1));
            }
        }
        nearest
    }

    /// Finds the part in which `p·normal` is below a limit, which is `min_limit` or more.
    fn clip(&self, normal: Point<2>, min_limit: f64, clipped: &mut Self) {
        let mut limit = min_limit;
        while self.vertices().iter().any(|&p| (dot(p, normal) - limit).abs() < VERTEX_CLEARANCE * limit) {
            limit *= 2.0;
        }
        let excess = |point: Point<2>| dot(point, normal) - limit;
        clipped.len = 0;
        for [start, end] in self.edges() {
            let starts_inside = excess(start) < 0.0;
            if starts_inside {
                clipped.push(start);
            }
            if starts_inside != (excess(end) < 0.0) {
                // Measuring from the inside gives both edges of a segment the very same point.
                let [inner, outer] = if starts_inside { [start, end] } else { [end, start] };
                let fraction = excess(inner) / (excess(inner) - excess(outer));
                clipped.push(add_scaled(inner, between(inner, outer), fraction));
            }
        }
    }
}
