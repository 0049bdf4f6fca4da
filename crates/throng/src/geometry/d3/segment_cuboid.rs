//! The closest points of a segment and a cuboid, in the cuboid's frame.
//!
//! The code has no branches, so that it serves both one pair in `f64` and eight pairs in SIMD lanes.

use std::ops::{Div, Neg};

use fearless_simd::{Simd, f32x8, prelude::*};

use crate::math::{self, Real};

/// A number, or eight lanes of numbers, that can be compared without a branch.
pub(crate) trait Ordered: Real + Div<Output = Self> + Neg<Output = Self> {
    /// Converts `value` to the type of `self`.
    fn constant(self, value: f32) -> Self;
    /// Selects `then` where `self < limit`, and `otherwise` elsewhere.
    fn if_below(self, limit: Self, then: Self, otherwise: Self) -> Self;

    /// Clamps to the range from `low` to `high`. NaN becomes `low`.
    #[inline(always)]
    fn clamped(self, low: Self, high: Self) -> Self {
        let raised = low.if_below(self, self, low);
        raised.if_below(high, raised, high)
    }
}

impl Ordered for f64 {
    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        value.into()
    }

    #[inline(always)]
    fn if_below(self, limit: Self, then: Self, otherwise: Self) -> Self {
        if self < limit { then } else { otherwise }
    }
}

impl<S: Simd> Ordered for f32x8<S> {
    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        Self::splat(self.simd, value)
    }

    #[inline(always)]
    fn if_below(self, limit: Self, then: Self, otherwise: Self) -> Self {
        self.simd_lt(limit).select(then, otherwise)
    }
}

/// The vector from the cuboid's closest point to `point`, which is zero for a point inside.
#[inline(always)]
pub(crate) fn offset_from_cuboid<T: Ordered>(mut point: [T; 3], half_extents: [T; 3]) -> [T; 3] {
    for axis in 0..3 {
        point[axis] = point[axis] - point[axis].clamped(-half_extents[axis], half_extents[axis]);
    }
    point
}

/// The `t`, from -1 to 1, at which `center + t * half_segment` is closest to the cuboid.
///
/// The squared distance is convex in `t`. Its slope is linear between the places where the segment crosses
/// the planes of the cuboid's faces. So the slope's zero lies between the last crossing at which the slope is
/// not positive and the first at which it is not negative, and interpolating between those two finds it
/// exactly.
#[inline(always)]
pub(crate) fn closest_fraction<T: Ordered>(center: [T; 3], half_segment: [T; 3], half_extents: [T; 3]) -> T {
    let zero = half_extents[0].constant(0.0);
    let one = half_extents[0].constant(1.0);
    let mut low = -one;
    let mut low_slope = slope_at(center, half_segment, half_extents, low);
    let mut high = one;
    let mut high_slope = slope_at(center, half_segment, half_extents, high);
    for axis in 0..3 {
        for plane in [-half_extents[axis], half_extents[axis]] {
            let t = ((plane - center[axis]) / half_segment[axis]).clamped(-one, one);
            let slope = slope_at(center, half_segment, half_extents, t);
            // A crossing whose slope has the wrong sign for a bound is moved to where it cannot tighten that
            // bound.
            let low_candidate = zero.if_below(slope, -one, t);
            let high_candidate = slope.if_below(zero, one, t);
            low_slope = low.if_below(low_candidate, slope, low_slope);
            low = low.if_below(low_candidate, t, low);
            high_slope = high_candidate.if_below(high, slope, high_slope);
            high = high_candidate.if_below(high, t, high);
        }
    }
    low + (high - low) * (low_slope / (low_slope - high_slope)).clamped(zero, one)
}

/// The same for a cuboid that is a segment along x: the point of that which is closest to the other's line,
/// and then the closest to that point.
#[inline]
pub(super) fn closest_fraction_to_segment(center: [f64; 3], half_segment: [f64; 3], half_length: f64) -> f64 {
    let ([x, y, z], [along, dy, dz]) = (center, half_segment);
    let of_lines = (-(y * dy + z * dz) / (dy * dy + dz * dz)).clamped(-1.0, 1.0);
    let offset = [x - (x + of_lines * along).clamped(-half_length, half_length), y, z];
    (-math::dot(offset, half_segment) / math::dot(half_segment, half_segment)).clamped(-1.0, 1.0)
}

/// Half the derivative of the squared distance with respect to `t`.
#[inline(always)]
fn slope_at<T: Ordered>(center: [T; 3], half_segment: [T; 3], half_extents: [T; 3], t: T) -> T {
    math::dot(offset_from_cuboid(math::add(center, math::scale(half_segment, t)), half_extents), half_segment)
}
