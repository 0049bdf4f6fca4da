//! Welch's t-test, and Fieller's interval for a ratio of means.

use anyhow::{Result, ensure};

use super::student::{critical_t, two_sided_p};
use crate::Summary;

/// What the test needs of some timings, in their own unit.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// At least 2.
    pub count: usize,
    /// The arithmetic mean.
    pub mean: f64,
    /// The middle timing.
    pub median: f64,
    /// The standard deviation, with `count - 1` degrees of freedom.
    pub deviation: f64,
    /// The correlation of each timing with the next. The test takes it to be zero.
    pub autocorrelation: f64,
}

impl Sample {
    /// # Errors
    /// If there are fewer than two `values`, or they are too large to square.
    pub fn of(values: &[f64]) -> Result<Self> {
        let count: usize = values.len();
        ensure!(
            count >= 2,
            "too few samples: a test needs at least 2, and there {}",
            ["are none", "is 1"][count]
        );
        // Counted from the first, values that are all the same have no spread at all.
        let offset: f64 = values.iter().map(|value| value - values[0]).sum::<f64>() / count as f64;
        let residual = |value: &f64| -> f64 { value - values[0] - offset };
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

/// A against B. Intervals are at 95%.
#[derive(Clone, Copy, Debug)]
pub struct Comparison {
    /// A's mean less B's.
    pub difference: f64,
    /// Of the difference.
    pub standard_error: f64,
    /// The difference, in standard errors.
    pub t: f64,
    /// The degrees of freedom, by Welch and Satterthwaite.
    pub df: f64,
    /// Two-sided. It is zero where an `f64` cannot hold it.
    pub p: f64,
    /// Of the difference.
    pub interval: [f64; 2],
    /// A's mean over B's, if both are above zero.
    pub speedup: Option<f64>,
    /// Of that, unless a mean is too uncertain to tell from zero.
    pub speedup_interval: Option<[f64; 2]>,
}

impl Comparison {
    /// # Errors
    /// If neither sample varies.
    pub fn of(a: &Sample, b: &Sample) -> Result<Self> {
        let (difference, variances): (f64, [f64; 2]) =
            (a.mean - b.mean, [a, b].map(Sample::variance_of_mean));
        let standard_error: f64 = (variances[0] + variances[1]).sqrt();
        ensure!(
            standard_error > 0.0,
            "the samples do not vary: A is always {} and B always {}, so there is no variance to test against. Is the clock too coarse?",
            a.mean,
            b.mean
        );
        let (t, df): (f64, f64) = (difference / standard_error, freedom(a, b, 1.0));
        let margin: f64 = critical_t(df) * standard_error;
        let speedup: Option<f64> = (a.mean > 0.0 && b.mean > 0.0).then(|| a.mean / b.mean);
        Ok(Self {
            difference,
            standard_error,
            t,
            df,
            p: two_sided_p(t, df),
            interval: [difference - margin, difference + margin],
            speedup,
            speedup_interval: speedup.and_then(|ratio| fieller(a, b, ratio)),
        })
    }

    /// Whether the interval leaves out zero.
    pub fn is_significant(&self) -> bool {
        self.interval[0] > 0.0 || self.interval[1] < 0.0
    }
}

/// The degrees of freedom of A's mean less `factor` times B's.
fn freedom(a: &Sample, b: &Sample, factor: f64) -> f64 {
    let share: f64 = a.variance_of_mean() / (a.variance_of_mean() + factor * factor * b.variance_of_mean());
    1.0 / (share * share / (a.count - 1) as f64 + (1.0 - share) * (1.0 - share) / (b.count - 1) as f64)
}

/// The factors by which B can be multiplied before a test tells it from A.
fn fieller(a: &Sample, b: &Sample, ratio: f64) -> Option<[f64; 2]> {
    let df: f64 = Some(freedom(a, b, ratio)).filter(|df| df.is_finite())?;
    let t: f64 = critical_t(df);
    let [doubt_a, doubt_b]: [f64; 2] =
        [a, b].map(|sample| t * t * sample.variance_of_mean() / (sample.mean * sample.mean));
    let root: f64 = (doubt_a + doubt_b - doubt_a * doubt_b).sqrt();
    (doubt_a < 1.0 && doubt_b < 1.0)
        .then(|| [1.0 - root, 1.0 + root].map(|side| ratio * side / (1.0 - doubt_b)))
}
