//! Upright boxes in space.

use glam::{BVec3, Vec3};

/// An upright box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest.
    pub max: Vec3,
}

impl Bounds {
    /// The box that adds nothing to a union.
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// What a view is cut down to, which keeps sums of its coordinates finite.
    pub const LIMIT: Self = Self { min: Vec3::splat(-1e15), max: Vec3::splat(1e15) };

    /// The box of one point.
    pub fn point(point: Vec3) -> Self {
        Self { min: point, max: point }
    }

    /// The least box that holds both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The part of this that is in `other`.
    #[must_use]
    pub fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// With a margin on every side.
    #[must_use]
    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// Itself, unless it is empty.
    pub fn non_empty(self) -> Option<Self> {
        self.min.cmple(self.max).all().then_some(self)
    }

    /// As a camera can frame it: flat if `stage` is, within the horizon, and `stage` itself if it is empty.
    pub(crate) fn framed(mut self, stage: Self) -> Self {
        if stage.size().z == 0.0 {
            (self.min.z, self.max.z) = (0.0, 0.0);
        }
        self.intersection(Self::LIMIT).non_empty().unwrap_or(stage)
    }

    /// Whether all of it lies further along `direction` than all of `other`.
    pub(crate) fn is_beyond(self, other: Self, direction: Vec3) -> bool {
        let is_rising = direction.cmpgt(Vec3::ZERO);
        direction.dot(Vec3::select(is_rising, self.min - other.max, self.max - other.min)) > 0.0
    }

    /// Its middle.
    pub fn center(self) -> Vec3 {
        self.min / 2.0 + self.max / 2.0
    }

    /// Its lengths.
    pub fn size(self) -> Vec3 {
        self.max - self.min
    }

    /// Bit `k` of a corner's index is set if it is on the high side of axis `k`.
    pub fn corners(self) -> [Vec3; 8] {
        std::array::from_fn(|bits| {
            Vec3::select(BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0), self.max, self.min)
        })
    }

    /// The ends of its twelve edges, or in two dimensions of its four.
    pub fn edges(self, dimensions: usize) -> impl Iterator<Item = [Vec3; 2]> {
        const ENDS: [[usize; 2]; 12] =
            [[0, 1], [2, 3], [0, 2], [1, 3], [4, 5], [6, 7], [4, 6], [5, 7], [0, 4], [1, 5], [2, 6], [3, 7]];
        let corners: [Vec3; 8] = self.corners();
        ENDS[..if dimensions == 2 { 4 } else { 12 }].iter().map(move |ends| ends.map(|end| corners[end]))
    }
}
