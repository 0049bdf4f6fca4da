//! Student's t distribution.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// Returns the two-sided p-value `2 P(T > |t|)`, where `T` has `df` degrees of freedom. It uses the survival
/// function rather than `1 - cdf`, so that a tiny p keeps its digits.
pub(super) fn two_sided_p(t: f64, df: f64) -> f64 {
    2.0 * StudentsT::new(0.0, 1.0, df).expect("there is at least one degree of freedom").sf(t.abs())
}

/// Returns the critical value for 95% confidence: the `t` for which `P(|T| > t) = 0.05`. It bisects, because
/// the inverse CDF of `statrs` fails at millions of degrees of freedom.
pub(super) fn critical_t(df: f64) -> f64 {
    // The critical value lies between 1.96, for the normal distribution, and 12.7, at one degree of freedom.
    let mut range: [f64; 2] = [1.9, 13.0];
    for _ in 0..f64::MANTISSA_DIGITS {
        let middle = range[0].midpoint(range[1]);
        range[usize::from(two_sided_p(middle, df) < 0.05)] = middle;
    }
    range[0]
}
