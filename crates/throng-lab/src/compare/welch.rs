//! Welch's t-test for the difference of two means, and Fieller's interval for their ratio.
//!
//! In the equations, a sample has `n` values `x[i]`, mean `m` and standard deviation `s`. The variance of its
//! mean is `v = s² / n`.

use anyhow::{Result, ensure};

use super::student::{critical_t, two_sided_p};
use crate::Summary;

/// The statistics of one set of timings, in the timings' own unit.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// The number of timings, which is at least 2.
    pub count: usize,
    /// The arithmetic mean.
    pub mean: f64,
    /// The middle timing.
    pub median: f64,
    /// The sample standard deviation, `s = √(Σ (x[i] - m)² / (n - 1))`.
    pub deviation: f64,
    /// The lag-1 autocorrelation, `Σ (x[i] - m) (x[i+1] - m) / Σ (x[i] - m)²`. The test assumes that it is
    /// zero.
    pub autocorrelation: f64,
}

impl Sample {
    /// Computes the statistics of `values`.
    ///
    /// # Errors
    /// If there are fewer than two values, or they are too large to square.
    pub fn of(values: &[f64]) -> Result<Self> {
        let count = values.len();
        ensure!(
            count >= 2,
            "too few samples: a test needs at least 2, and there {}",
            ["are none", "is 1"][count]
        );
        // Sums are taken relative to the first value, so that equal values give a deviation of exactly zero.
        let offset = values.iter().map(|value| value - values[0]).sum::<f64>() / count as f64;
        let residual = |value: &f64| value - values[0] - offset;
        let squares: f64 = values.iter().map(residual).map(|residual| residual * residual).sum();
        ensure!(squares.is_finite(), "the samples are too large to be timings");
        let products: f64 = values.windows(2).map(|two| residual(&two[0]) * residual(&two[1])).sum();
        Ok(Self {
            count,
            mean: values[0] + offset,
            median: Summary::of_numbers(values.to_vec()).median,
            deviation: (squares / (count - 1) as f64).sqrt(),
            autocorrelation: if squares > 0.0 { products / squares } else { 0.0 },
        })
    }

    fn variance_of_mean(&self) -> f64 {
        self.deviation * self.deviation / self.count as f64
    }
}

/// The comparison of a sample A with a sample B. Both confidence intervals are at 95%.
#[derive(Clone, Copy, Debug)]
pub struct Comparison {
    /// The difference of the means, `m_a - m_b`.
    pub difference: f64,
    /// The standard error of the difference, `√(v_a + v_b)`.
    pub standard_error: f64,
    /// The test statistic, `difference / standard_error`.
    pub t: f64,
    /// The degrees of freedom, by the Welch-Satterthwaite equation.
    pub df: f64,
    /// The two-sided p-value. It is zero if it is too small for an `f64`.
    pub p: f64,
    /// The confidence interval of the difference, `difference ± critical_t(df) standard_error`.
    pub interval: [f64; 2],
    /// The ratio of the means, `m_a / m_b`, if both are above zero.
    pub speedup: Option<f64>,
    /// The confidence interval of the speedup, or `None` if a mean is too uncertain to tell from zero.
    pub speedup_interval: Option<[f64; 2]>,
}

impl Comparison {
    /// Tests whether the means of `a` and `b` differ.
    ///
    /// # Errors
    /// If neither sample varies.
    pub fn of(a: &Sample, b: &Sample) -> Result<Self> {
        let difference = a.mean - b.mean;
        let variances = [a, b].map(Sample::variance_of_mean);
        let standard_error = (variances[0] + variances[1]).sqrt();
        ensure!(
            standard_error > 0.0,
            "the samples do not vary: A is always {} and B always {}, so there is no variance to test against. Is the clock too coarse?",
            a.mean,
            b.mean
        );
        let t = difference / standard_error;
        let df = degrees_of_freedom(a, b, 1.0);
        let margin = critical_t(df) * standard_error;
        let speedup = (a.mean > 0.0 && b.mean > 0.0).then(|| a.mean / b.mean);
        Ok(Self {
            difference,
            standard_error,
            t,
            df,
            p: two_sided_p(t, df),
            interval: [difference - margin, difference + margin],
            speedup,
            speedup_interval: speedup.and_then(|ratio| fieller_interval(a, b, ratio)),
        })
    }

    /// Whether the difference is significant at the 5% level, which means that its interval excludes zero.
    pub fn is_significant(&self) -> bool {
        self.interval[0] > 0.0 || self.interval[1] < 0.0
    }
}

/// Returns the Welch-Satterthwaite degrees of freedom of `m_a - k m_b`, where `k` is `factor`:
///
/// ```text
/// w  = v_a / (v_a + k² v_b)
/// df = 1 / (w² / (n_a - 1) + (1 - w)² / (n_b - 1))
/// ```
fn degrees_of_freedom(a: &Sample, b: &Sample, factor: f64) -> f64 {
    let weight = a.variance_of_mean() / (a.variance_of_mean() + factor * factor * b.variance_of_mean());
    1.0 / (weight * weight / (a.count - 1) as f64 + (1.0 - weight) * (1.0 - weight) / (b.count - 1) as f64)
}

/// Returns Fieller's interval: the ratios `r` for which a t-test cannot tell `m_a - r m_b` from zero.
///
/// With the critical value `t`, its ends are the roots of `(m_a - r m_b)² = t² (v_a + r² v_b)`:
///
/// ```text
/// g = t² v / m²    for each sample
/// r = (m_a / m_b) (1 ± √(g_a + g_b - g_a g_b)) / (1 - g_b)
/// ```
///
/// If either `g` is 1 or more, that mean cannot be told from zero. The interval then reaches zero or
/// infinity, and the result is `None`.
fn fieller_interval(a: &Sample, b: &Sample, ratio: f64) -> Option<[f64; 2]> {
    let df = Some(degrees_of_freedom(a, b, ratio)).filter(|df| df.is_finite())?;
    let t = critical_t(df);
    let [g_a, g_b] = [a, b].map(|sample| t * t * sample.variance_of_mean() / (sample.mean * sample.mean));
    let root = (g_a + g_b - g_a * g_b).sqrt();
    (g_a < 1.0 && g_b < 1.0).then(|| [1.0 - root, 1.0 + root].map(|side| ratio * side / (1.0 - g_b)))
}
