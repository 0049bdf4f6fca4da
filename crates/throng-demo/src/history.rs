//! What the latest steps took.

use std::collections::VecDeque;

use throng::{Method, StepStats};

/// How many steps are kept.
pub const LENGTH: usize = 300;

/// How many the figures beside the plot are averaged over.
const RECENT: usize = 30;

/// How many slow steps in a row show that the next will be slow too.
const SUSTAINED: usize = 3;

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub stats: StepStats,
    pub allocations: usize,
    pub method: Method,
}

impl Sample {
    pub fn total_ms(&self) -> f64 {
        self.stats.times.total.as_secs_f64() * 1e3
    }
}

#[derive(Debug, Default)]
pub struct History {
    /// The oldest first.
    pub samples: VecDeque<Sample>,
    /// All that were ever taken.
    pub steps: usize,
    /// The recent step time of each method when it last ran, in milliseconds.
    by_method: Vec<(Method, f64)>,
}

impl History {
    pub fn record(&mut self, sample: Sample) {
        if self.samples.len() == LENGTH {
            self.samples.pop_front();
        }
        self.samples.push_back(sample);
        self.steps += 1;
        self.by_method.retain(|&(method, _)| method != sample.method);
        self.by_method.push((sample.method, self.recent(Sample::total_ms)));
    }

    /// The mean of something over the last few steps, back to a change of method.
    pub fn recent(&self, value: impl Fn(&Sample) -> f64) -> f64 {
        let method: Option<Method> = self.samples.back().map(|sample| sample.method);
        let samples =
            self.samples.iter().rev().take(RECENT).take_while(|sample| Some(sample.method) == method);
        samples.clone().map(value).fold(0.0, |sum, value| sum + value) / samples.count().max(1) as f64
    }

    /// The quickest of the last few steps, if `method` took them all. One slow step may be a mere hiccup.
    pub fn sustained_ms(&self, method: Method) -> Option<f64> {
        let latest = self.samples.range(self.samples.len().checked_sub(SUSTAINED)?..);
        let is_steady = latest.clone().all(|sample| sample.method == method);
        latest.map(Sample::total_ms).min_by(f64::total_cmp).filter(|_| is_steady)
    }

    pub fn time_of(&self, method: Method) -> Option<f64> {
        self.by_method.iter().find(|entry| entry.0 == method).map(|entry| entry.1)
    }
}

#[cfg(test)]
impl History {
    /// Each run has its method, its number of steps and their time in milliseconds.
    pub fn of(runs: &[(Method, usize, f64)]) -> Self {
        let mut history = Self::default();
        for &(method, steps, ms) in runs {
            let mut stats = StepStats::default();
            stats.times.total = std::time::Duration::from_secs_f64(ms / 1e3);
            (0..steps).for_each(|_| history.record(Sample { stats, allocations: 0, method }));
        }
        history
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_several_slow_steps_of_one_index_count_as_sustained() {
        let sustained = |runs| History::of(runs).sustained_ms(Method::Auto);
        assert_eq!(sustained(&[(Method::Auto, 2, 2000.0)]), None);
        assert_eq!(sustained(&[(Method::Auto, 9, 125.0), (Method::Auto, 2, 2000.0)]), Some(125.0));
        assert_eq!(sustained(&[(Method::Brute, 9, 2000.0), (Method::Auto, 2, 2000.0)]), None);
        assert_eq!(sustained(&[(Method::Auto, 3, 2000.0)]), Some(2000.0));
    }
}
