//! The axis-aligned bounding box.

use std::array;

use throng_exec::{greater, lesser};

use crate::BoxFault;

/// An axis-aligned box in `N` dimensions, its surface included.
///
/// It is valid if every coordinate is finite and `min <= max` on every axis.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Aabb<const N: usize> {
    /// The lowest corner.
    pub min: [f32; N],
    /// The highest corner.
    pub max: [f32; N],
}

impl<const N: usize> Aabb<N> {
    /// An inverted box, which overlaps no valid box and adds nothing to a union.
    pub(crate) const EMPTY: Self = Self { min: [f32::INFINITY; N], max: [f32::NEG_INFINITY; N] };

    /// The box that reaches `half_extents` from `center` on each side.
    #[inline]
    pub fn around(center: impl Into<[f32; N]>, half_extents: impl Into<[f32; N]>) -> Self {
        let center: [f32; N] = center.into();
        let half: [f32; N] = half_extents.into();
        Self {
            min: array::from_fn(|axis| center[axis] - half[axis]),
            max: array::from_fn(|axis| center[axis] + half[axis]),
        }
    }

    /// Whether the two boxes share a point. Boxes that only touch count as overlapping.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        (0..N).fold(true, |all, axis| {
            all & (self.min[axis] <= other.max[axis]) & (other.min[axis] <= self.max[axis])
        })
    }

    /// Checks that the box is valid.
    ///
    /// # Errors
    /// The fault on the first axis that has one.
    pub fn validate(&self) -> Result<(), BoxFault> {
        for axis in 0..N {
            if !(self.min[axis].is_finite() && self.max[axis].is_finite()) {
                return Err(BoxFault::NotFinite { axis });
            }
            if self.min[axis] > self.max[axis] {
                return Err(BoxFault::Inverted { axis });
            }
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn union(&self, other: &Self) -> Self {
        Self {
            min: array::from_fn(|axis| lesser(self.min[axis], other.min[axis])),
            max: array::from_fn(|axis| greater(self.max[axis], other.max[axis])),
        }
    }

    #[inline]
    pub(crate) fn center(&self) -> [f32; N] {
        array::from_fn(|axis| 0.5 * self.min[axis] + 0.5 * self.max[axis])
    }

    /// Views boxes as floats: each box's lowest corner, and then its highest.
    ///
    /// If boxes are read field by field, the compiler loads SIMD lanes one float at a time. This view makes a
    /// search a sixth faster.
    #[inline(always)]
    #[expect(unsafe_code, reason = "no safe cast joins two arrays of generic length")]
    pub(crate) fn coordinates(boxes: &[Self]) -> &[f32] {
        // SAFETY: with `repr(C)`, the two arrays of `N` floats lie end to end and fill a box.
        unsafe { std::slice::from_raw_parts(boxes.as_ptr().cast(), 2 * N * boxes.len()) }
    }
}

/// A point at the origin.
impl<const N: usize> Default for Aabb<N> {
    fn default() -> Self {
        Self { min: [0.0; N], max: [0.0; N] }
    }
}
