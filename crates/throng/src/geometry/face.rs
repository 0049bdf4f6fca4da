//! The part of a shape that faces some direction, and clipping one such face to another.

use std::{array, mem};

use crate::math::{
    self, dot,
    vector64::{Point, add_scaled, between, negate},
};

/// A face keeps at most this many of its corners, so that clipping takes bounded time.
pub(crate) const MAX_CORNERS: usize = 32;

/// A face, an edge or a vertex of a core shape.
pub(crate) struct Face<const N: usize> {
    /// In order round the face, either way.
    pub corners: Vec<Point<N>>,
    /// The outward unit normal, if the face is flat: if it has at least `N` corners. Otherwise zero.
    pub normal: Point<N>,
    spare: Vec<Point<N>>,
}

impl<const N: usize> Default for Face<N> {
    fn default() -> Self {
        let [corners, spare] = array::from_fn(|_| Vec::with_capacity(2 * MAX_CORNERS + 2));
        Self { corners, normal: [0.0; N], spare }
    }
}

impl<const N: usize> Face<N> {
    #[inline]
    pub fn set(&mut self, normal: Point<N>, corners: impl IntoIterator<Item = Point<N>>) {
        self.normal = normal;
        self.corners.clear();
        self.corners.extend(corners);
    }

    /// Keeps the part that lies over the `reference`, as seen along `direction`, by the method of Sutherland
    /// and Hodgman (1974). Of a reference that is a segment, only the ends clip.
    pub fn clip_to(&mut self, reference: &Self, direction: Point<N>) {
        match reference.corners[..] {
            [a, b] => {
                let along = add_scaled(between(a, b), direction, -dot(between(a, b), direction));
                self.cut(b, along);
                self.cut(a, negate(along));
            }
            [a, b, c, ..] => {
                let winding = dot(cross(between(a, b), between(b, c)), direction);
                let direction = if winding < 0.0 { negate(direction) } else { direction };
                let mut start = reference.corners[reference.corners.len() - 1];
                for &end in &reference.corners {
                    self.cut(start, cross(between(start, end), direction));
                    start = end;
                }
            }
            _ => self.corners.clear(),
        }
    }

    /// Removes what lies beyond the plane through `point` that faces `outward`.
    #[inline]
    fn cut(&mut self, point: Point<N>, outward: Point<N>) {
        let height = |corner: Point<N>| dot(between(point, corner), outward);
        if self.corners.iter().all(|&corner| height(corner) <= 0.0) {
            return;
        }
        mem::swap(&mut self.corners, &mut self.spare);
        self.corners.clear();
        let mut start = self.spare[self.spare.len() - 1];
        for (index, &end) in self.spare.iter().enumerate() {
            let [from, to] = [height(start), height(end)];
            // A segment is walked there and back, and must be cut only once.
            if (from > 0.0) != (to > 0.0) && (index > 0 || self.spare.len() > 2) {
                self.corners.push(add_scaled(start, between(start, end), from / (from - to)));
            }
            if to <= 0.0 {
                self.corners.push(end);
            }
            start = end;
        }
    }
}

/// The cross product of two vectors in 3D.
#[inline]
pub(crate) fn cross<const N: usize>(a: Point<N>, b: Point<N>) -> Point<N> {
    let product = math::cross([a[0], a[1], a[N - 1]], [b[0], b[1], b[N - 1]]);
    array::from_fn(|axis| product[axis])
}
