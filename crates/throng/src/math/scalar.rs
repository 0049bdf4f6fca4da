//! A number that is one `f64` or eight `f32`, so that one formula serves the exact solver and the wide one.

use std::{
    f32::consts::{FRAC_PI_2, FRAC_PI_4, PI, SQRT_2},
    ops::{Div, Neg},
};

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_exec::{greater, lesser};

use super::{Real, wide};

pub(crate) trait Scalar: Real + Div<Output = Self> + Neg<Output = Self> {
    /// A constant of the same type as `self`.
    fn constant(self, value: f32) -> Self;
    fn square_root(self) -> Self;
    fn magnitude(self) -> Self;
    fn at_least(self, floor: Self) -> Self;
    fn at_most(self, ceiling: Self) -> Self;
    /// `below` where `self < bound`, and `otherwise` elsewhere.
    fn if_below(self, bound: Self, below: Self, otherwise: Self) -> Self;
    /// The angle of the vector `(x, self)`, from `-π` to `π`.
    fn arctangent(self, x: Self) -> Self;
    /// The nearest whole number.
    fn nearest_whole(self) -> Self;

    #[inline(always)]
    fn times(self, factor: f32) -> Self {
        self * self.constant(factor)
    }

    #[inline(always)]
    fn plus(self, term: f32) -> Self {
        self + self.constant(term)
    }

    /// `1 / self`, or zero where `self` is negative or too small to have a finite reciprocal.
    #[inline(always)]
    fn reciprocal_or_zero(self) -> Self {
        self.constant(f32::MIN_POSITIVE).if_below(self, self.constant(1.0) / self, self.constant(0.0))
    }
}

impl Scalar for f64 {
    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        value.into()
    }

    #[inline(always)]
    fn square_root(self) -> Self {
        self.sqrt()
    }

    #[inline(always)]
    fn magnitude(self) -> Self {
        self.abs()
    }

    #[inline(always)]
    fn at_least(self, floor: Self) -> Self {
        greater(self, floor)
    }

    #[inline(always)]
    fn at_most(self, ceiling: Self) -> Self {
        lesser(self, ceiling)
    }

    #[inline(always)]
    fn if_below(self, bound: Self, below: Self, otherwise: Self) -> Self {
        if self < bound { below } else { otherwise }
    }

    fn arctangent(self, x: Self) -> Self {
        // Adding zero clears the sign of a zero, on which no result may depend.
        libm::atan2(self + 0.0, x + 0.0)
    }

    fn nearest_whole(self) -> Self {
        libm::round(self)
    }
}

impl<S: Simd> Scalar for f32x8<S> {
    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        Self::splat(self.simd, value)
    }

    #[inline(always)]
    fn square_root(self) -> Self {
        self.sqrt()
    }

    #[inline(always)]
    fn magnitude(self) -> Self {
        self.abs()
    }

    #[inline(always)]
    fn at_least(self, floor: Self) -> Self {
        wide::max(self, floor)
    }

    #[inline(always)]
    fn at_most(self, ceiling: Self) -> Self {
        wide::min(self, ceiling)
    }

    #[inline(always)]
    fn if_below(self, bound: Self, below: Self, otherwise: Self) -> Self {
        self.simd_lt(bound).select(below, otherwise)
    }

    /// Symmetry brings the angle within `π / 8` of zero, where eight terms of its series are exact in `f32`.
    #[inline(always)]
    fn arctangent(self, x: Self) -> Self {
        let (low, high) = (wide::min(self.abs(), x.abs()), wide::max(self.abs(), x.abs()));
        let is_steep = low.simd_gt(high * (SQRT_2 - 1.0));
        let tangent =
            is_steep.select(low - high, low) * is_steep.select(low + high, high).reciprocal_or_zero();
        let mut series = self.constant(1.0 / 15.0);
        for odd in [13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0] {
            series = -(series * (tangent * tangent)) + 1.0 / odd;
        }
        let mut angle = tangent * series + wide::masked(is_steep, self.constant(FRAC_PI_4));
        angle = self.abs().simd_gt(x.abs()).select(-angle + FRAC_PI_2, angle);
        angle = x.simd_lt(0.0).select(-angle + PI, angle);
        self.simd_lt(0.0).select(-angle, angle)
    }

    /// Floats near this number are whole, so adding it rounds.
    #[inline(always)]
    fn nearest_whole(self) -> Self {
        const WHOLE: f32 = 1.5 * (1 << 23) as f32;
        self + WHOLE - WHOLE
    }
}

#[cfg(test)]
mod tests {
    use throng_exec::baseline_token;

    use super::*;

    #[test]
    fn the_wide_arctangent_is_that_of_libm() {
        for step in -400..=400 {
            let (y, x) = libm::sincosf(step as f32 * 0.00785);
            let found =
                f32x8::splat(baseline_token(), 3.0 * y).arctangent(f32x8::splat(baseline_token(), 3.0 * x));
            assert!((found[0] - libm::atan2f(y, x)).abs() < 5e-7, "{y} {x}");
        }
    }
}
