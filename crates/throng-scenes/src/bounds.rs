//! Axis-aligned boxes in 3D, for cameras and drawing. A 2D box lies in the plane z = 0.

use glam::{BVec3, Vec3};

/// An axis-aligned bounding box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The corner with the smallest coordinates.
    pub min: Vec3,
    /// The corner with the largest coordinates.
    pub max: Vec3,
}

impl Bounds {
    /// The box that adds nothing to a union.
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// The box that every view is clipped to, so that sums of its coordinates stay finite.
    pub const LIMIT: Self = Self { min: Vec3::splat(-1e15), max: Vec3::splat(1e15) };

    /// The box that contains only `point`.
    pub fn point(point: Vec3) -> Self {
        Self { min: point, max: point }
    }

    /// The smallest box that contains both boxes.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The part of this box that lies inside `other`. It is empty if they do not overlap.
    #[must_use]
    pub fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// This box with `margin` added on every side.
    #[must_use]
    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// Returns this box, or `None` if it is empty.
    pub fn non_empty(self) -> Option<Self> {
        self.min.cmple(self.max).all().then_some(self)
    }

    /// Makes this box one that a camera can frame. The result is clipped to [`Self::LIMIT`], is flat if
    /// `view_bounds` is flat, and is `view_bounds` itself if this box is empty.
    pub(crate) fn framed(mut self, view_bounds: Self) -> Self {
        if view_bounds.size().z == 0.0 {
            self.min.z = 0.0;
            self.max.z = 0.0;
        }
        self.intersection(Self::LIMIT).non_empty().unwrap_or(view_bounds)
    }

    /// Whether every point of this box lies further along `direction` than every point of `other`.
    pub(crate) fn is_beyond(self, other: Self, direction: Vec3) -> bool {
        let is_positive = direction.cmpgt(Vec3::ZERO);
        direction.dot(Vec3::select(is_positive, self.min - other.max, self.max - other.min)) > 0.0
    }

    /// The centre of the box.
    pub fn center(self) -> Vec3 {
        self.min / 2.0 + self.max / 2.0
    }

    /// The length of the box along each axis.
    pub fn size(self) -> Vec3 {
        self.max - self.min
    }

    /// The eight corners. Bit `k` of a corner's index is set if the corner is on the high side of axis `k`.
    pub fn corners(self) -> [Vec3; 8] {
        std::array::from_fn(|bits| {
            Vec3::select(BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0), self.max, self.min)
        })
    }

    /// The two ends of each edge: twelve edges in 3D, and four in 2D.
    pub fn edges(self, dimensions: usize) -> impl Iterator<Item = [Vec3; 2]> {
        const ENDS: [[usize; 2]; 12] =
            [[0, 1], [2, 3], [0, 2], [1, 3], [4, 5], [6, 7], [4, 6], [5, 7], [0, 4], [1, 5], [2, 6], [3, 7]];
        let corners = self.corners();
        ENDS[..if dimensions == 2 { 4 } else { 12 }].iter().map(move |ends| ends.map(|end| corners[end]))
    }
}
