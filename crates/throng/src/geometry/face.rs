//! The part of a shape that faces some direction, and clipping one such face to another.

use std::{array, mem};

use throng_exec::greater;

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
                self.cut(along, dot(b, along));
                self.cut(negate(along), -dot(a, along));
            }
            [a, b, c, ..] => {
                let winding = dot(cross(between(a, b), between(b, c)), direction);
                let direction = if winding < 0.0 { negate(direction) } else { direction };
                let mut start = reference.corners[reference.corners.len() - 1];
                for &end in &reference.corners {
                    let outward = cross(between(start, end), direction);
                    self.cut(outward, dot(start, outward));
                    start = end;
                }
            }
            _ => self.corners.clear(),
        }
    }

    /// Keeps the part that lies over a `facet`, or within about a `margin` of that. `front` is the facet's
    /// own unit normal.
    #[inline]
    pub fn clip_to_facet(&mut self, facet: &[Point<N>; N], front: Point<N>, margin: f64) {
        let sides: [(Point<N>, f64); N] = array::from_fn(|corner| {
            let edge = between(facet[corner], facet[(corner + 1) % N]);
            let outward = if N == 2 { negate(edge) } else { cross(edge, front) };
            (outward, dot(facet[corner], outward) + margin * math::sum(outward.map(f64::abs)))
        });
        // Most facets have nothing over them, so that is found out first, without branches.
        let (mut all_beyond, mut any_beyond) = (u8::MAX, 0);
        for &corner in &self.corners {
            let bits =
                (0..N).map(|side| u8::from(dot(corner, sides[side].0) > sides[side].1) << side).sum::<u8>();
            (all_beyond, any_beyond) = (all_beyond & bits, any_beyond | bits);
        }
        if all_beyond != 0 {
            return self.corners.clear();
        }
        for (_, (outward, offset)) in
            sides.into_iter().enumerate().filter(|(side, _)| any_beyond >> side & 1 != 0)
        {
            self.cut(outward, offset);
        }
    }

    /// Removes what lies beyond the plane that faces `outward`, and whose points have this dot product with
    /// that.
    #[inline]
    fn cut(&mut self, outward: Point<N>, offset: f64) {
        let height = |corner: Point<N>| dot(corner, outward) - offset;
        if self.corners.iter().all(|&corner| height(corner) <= 0.0) {
            return;
        }
        mem::swap(&mut self.corners, &mut self.spare);
        self.corners.clear();
        let mut start = self.spare[self.spare.len() - 1];
        let mut from = height(start);
        for (index, &end) in self.spare.iter().enumerate() {
            let to = height(end);
            // A segment is walked there and back, and must be cut only once.
            if (from > 0.0) != (to > 0.0) && (index > 0 || self.spare.len() > 2) {
                self.corners.push(add_scaled(start, between(start, end), from / (from - to)));
            }
            if to <= 0.0 {
                self.corners.push(end);
            }
            (start, from) = (end, to);
        }
    }

    /// The edge that reaches the farthest along a `direction`.
    #[inline]
    pub fn leading_edge(&self, direction: Point<N>) -> [Point<N>; 2] {
        let (count, height) = (self.corners.len(), |index: usize| dot(self.corners[index], direction));
        let top = (1..count).fold(0, |top, next| if height(next) > height(top) { next } else { top });
        let [before, after] =
            [if top == 0 { count } else { top } - 1, if top + 1 == count { 0 } else { top + 1 }];
        [top, if height(before) > height(after) { before } else { after }].map(|index| self.corners[index])
    }

    /// How far the face reaches along a `direction`.
    #[inline]
    pub fn support(&self, direction: Point<N>) -> f64 {
        self.corners.iter().map(|&corner| dot(corner, direction)).fold(f64::MIN, greater)
    }
}

/// The cross product of two vectors in 3D.
#[inline]
pub(crate) fn cross<const N: usize>(a: Point<N>, b: Point<N>) -> Point<N> {
    let product = math::cross([a[0], a[1], a[N - 1]], [b[0], b[1], b[N - 1]]);
    array::from_fn(|axis| product[axis])
}
