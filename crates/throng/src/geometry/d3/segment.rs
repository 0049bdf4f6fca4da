//! The nearest points of a line and a box, without a branch, for one pair or for eight.

use std::ops::{Div, Neg};

use fearless_simd::{Simd, f32x8, prelude::*};

use crate::math::{self, Real};

pub(crate) trait Ordered: Real + Div<Output = Self> + Neg<Output = Self> {
    /// `value`, in the type of `self`.
    fn constant(self, value: f32) -> Self;
    fn if_below(self, limit: Self, then: Self, otherwise: Self) -> Self;

    /// NaN becomes `low`.
    #[inline(always)]
    fn confined(self, low: Self, high: Self) -> Self {
        let raised: Self = low.if_below(self, self, low);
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

/// The way to `point` from the nearest point of the box that reaches `half` from the origin.
#[inline(always)]
pub(crate) fn excess<T: Ordered>(mut point: [T; 3], half: [T; 3]) -> [T; 3] {
    for axis in 0..3 {
        point[axis] = point[axis] - point[axis].confined(-half[axis], half[axis]);
    }
    point
}

/// The share, from -1 to 1, at which `middle + way * share` is nearest to that box.
///
/// The slope of the squared distance rises, and is straight between the planes of the box's faces. So its
/// zero lies between the last such crossing at which it is not above zero and the first at which it is not below.
#[inline(always)]
pub(crate) fn nearest_share<T: Ordered>(middle: [T; 3], way: [T; 3], half: [T; 3]) -> T {
    let (zero, one): (T, T) = (half[0].constant(0.0), half[0].constant(1.0));
    let (mut low, mut low_slope) = (-one, slope(middle, way, half, -one));
    let (mut high, mut high_slope) = (one, slope(middle, way, half, one));
    for axis in 0..3 {
        for plane in [-half[axis], half[axis]] {
            let share: T = ((plane - middle[axis]) / way[axis]).confined(-one, one);
            let slope: T = slope(middle, way, half, share);
            let (as_low, as_high) = (zero.if_below(slope, -one, share), slope.if_below(zero, one, share));
            (low, low_slope) = (low.if_below(as_low, share, low), low.if_below(as_low, slope, low_slope));
            (high, high_slope) =
                (as_high.if_below(high, share, high), as_high.if_below(high, slope, high_slope));
        }
    }
    low + (high - low) * (low_slope / (low_slope - high_slope)).confined(zero, one)
}

#[inline(always)]
fn slope<T: Ordered>(middle: [T; 3], way: [T; 3], half: [T; 3], share: T) -> T {
    math::dot(excess(math::add(middle, math::scale(way, share)), half), way)
}
