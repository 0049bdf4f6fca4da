//! Box arithmetic that only the classic indexes need.

use std::array;

use throng_exec::{greater, lesser};

use crate::{
    Aabb,
    kernel::extent::{SAMPLES, central_bounds, longest_side},
};

/// A box is an outlier if it reaches further from the [`central_bounds`] than this many times their
/// longest side.
const OUTLIER_DISTANCE: f64 = 4.0;

impl<const N: usize> Aabb<N> {
    #[inline]
    pub(super) fn contains(&self, other: &Self) -> bool {
        (0..N).fold(true, |all, axis| {
            all & (self.min[axis] <= other.min[axis]) & (other.max[axis] <= self.max[axis])
        })
    }

    /// An eighth of the sum of the box's extents, which is proportional to its perimeter and cannot overflow.
    /// Trees use it as their cost because, unlike area, it tells flat boxes apart.
    #[inline]
    pub(super) fn scaled_perimeter(&self) -> f32 {
        (0..N).map(|axis| 0.125 * self.max[axis] - 0.125 * self.min[axis]).sum()
    }

    /// Converts corners to `f32`, clamping them to its finite range so that the box is valid.
    #[inline]
    pub(super) fn saturated(min: [f64; N], max: [f64; N]) -> Self {
        let narrow = |x: f64| lesser(greater(x as f32, f32::MIN), f32::MAX);
        Self { min: min.map(narrow), max: max.map(narrow) }
    }
}

/// The bounds of `boxes` without the outliers. The slice must not be empty.
pub(super) fn inlier_bounds<const N: usize>(boxes: &[Aabb<N>]) -> Aabb<N> {
    if boxes.len() <= 2 * SAMPLES {
        return boxes.iter().fold(Aabb::EMPTY, |all, aabb| all.union(aabb));
    }
    let central = central_bounds(boxes.len(), |index| &boxes[index]);
    let limits = widened(&central, OUTLIER_DISTANCE * longest_side(&central));
    boxes.iter().filter(|aabb| limits.contains(aabb)).fold(central, |all, aabb| all.union(aabb))
}

/// Grows `bounds` by `margin` on every side.
pub(super) fn widened<const N: usize>(bounds: &Aabb<N>, margin: f64) -> Aabb<N> {
    Aabb::saturated(bounds.min.map(|x| f64::from(x) - margin), bounds.max.map(|x| f64::from(x) + margin))
}

/// The smallest cube that contains `bounds` and shares its lowest corner. A centred cube would make a tree
/// split a thin world along its whole length.
pub(super) fn cube<const N: usize>(bounds: &Aabb<N>) -> Aabb<N> {
    let min = bounds.min.map(f64::from);
    let side = longest_side(bounds);
    Aabb::saturated(min, array::from_fn(|axis| min[axis] + side))
}
