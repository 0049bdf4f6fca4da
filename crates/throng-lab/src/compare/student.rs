//! Student's t distribution.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// The chance of a t further from zero. It comes from the tail itself, so a tiny one keeps its digits.
pub(super) fn two_sided_p(t: f64, df: f64) -> f64 {
    2.0 * StudentsT::new(0.0, 1.0, df).expect("there is at least one degree of freedom").sf(t.abs())
}

/// The t that 95% stay within. Bisection holds where the crate's own inverse does not, at millions of
/// degrees of freedom.
pub(super) fn critical_t(df: f64) -> f64 {
    // The normal distribution's is 1.96, and that at one degree of freedom is 12.7.
    let mut range: [f64; 2] = [1.9, 13.0];
    for _ in 0..f64::MANTISSA_DIGITS {
        let middle: f64 = range[0].midpoint(range[1]);
        range[usize::from(two_sided_p(middle, df) < 0.05)] = middle;
    }
    range[0]
}
