//! Summary statistics of a set of timings.

use std::time::Duration;

/// The statistics of some timings, in milliseconds. All are zero if there are no timings.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Summary {
    /// The arithmetic mean.
    pub mean: f64,
    /// The middle timing.
    pub median: f64,
    /// The 95th percentile.
    pub p95: f64,
    /// The longest timing.
    pub worst: f64,
}

impl Summary {
    /// Summarises `timings`.
    ///
    /// Quantiles are interpolated linearly, as NumPy's are by default. For `n` sorted values `x`, the
    /// quantile `q` is `x[⌊h⌋] + (x[⌈h⌉] - x[⌊h⌋]) (h - ⌊h⌋)`, where `h = q (n - 1)`.
    pub fn of(timings: impl IntoIterator<Item = Duration>) -> Self {
        Self::of_numbers(timings.into_iter().map(milliseconds).collect())
    }

    /// Summarises plain numbers, and keeps their unit.
    pub fn of_numbers(mut values: Vec<f64>) -> Self {
        values.sort_unstable_by(f64::total_cmp);
        let Some(last) = values.len().checked_sub(1) else { return Self::default() };
        let quantile = |q: f64| {
            let rank = q * last as f64;
            let below = values[rank.floor() as usize];
            let above = values[rank.ceil() as usize];
            below + (above - below) * rank.fract()
        };
        Self {
            mean: values.iter().sum::<f64>() / values.len() as f64,
            median: quantile(0.5),
            p95: quantile(0.95),
            worst: values[last],
        }
    }
}

pub(crate) fn milliseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_worked_out_by_hand() {
        let Summary { mean, median, p95, worst } = Summary::of([9, 1, 4, 2].map(Duration::from_millis));
        assert_eq!((mean, median, worst), (4.0, 3.0, 9.0));
        assert!((p95 - 8.25).abs() < 1e-12);
        assert_eq!(Summary::of([]), Summary::default());
    }
}
