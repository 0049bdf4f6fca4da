//! The figures that describe a set of timings.

use std::time::Duration;

/// In milliseconds. All are zero if there are no timings.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Summary {
    /// The arithmetic mean.
    pub mean: f64,
    /// The middle timing.
    pub median: f64,
    /// The timing that 95 in 100 stay under.
    pub p95: f64,
    /// The longest timing.
    pub worst: f64,
}

impl Summary {
    /// Quantiles interpolate between neighbours, as NumPy's do by default.
    pub fn of(timings: impl IntoIterator<Item = Duration>) -> Self {
        Self::of_numbers(timings.into_iter().map(milliseconds).collect())
    }

    /// The same in the numbers' own unit.
    pub fn of_numbers(mut sorted: Vec<f64>) -> Self {
        sorted.sort_unstable_by(f64::total_cmp);
        let Some(last) = sorted.len().checked_sub(1) else { return Self::default() };
        let quantile = |share: f64| -> f64 {
            let place: f64 = share * last as f64;
            let (below, above): (f64, f64) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
            below + (above - below) * place.fract()
        };
        Self {
            mean: sorted.iter().sum::<f64>() / sorted.len() as f64,
            median: quantile(0.5),
            p95: quantile(0.95),
            worst: sorted[last],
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
