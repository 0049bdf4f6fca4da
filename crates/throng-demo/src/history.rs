//! The statistics of the latest steps.

use std::collections::VecDeque;

use throng::{Method, StepStats};

/// How many steps are kept.
pub const LENGTH: usize = 300;

/// The number of steps over which the figures beside the plot are averaged.
const RECENT: usize = 30;

/// This many slow steps in a row are taken to mean that the next will be slow too.
const SUSTAINED: usize = 3;

/// The measurements of one step.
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
    /// The latest steps, oldest first.
    pub samples: VecDeque<Sample>,
    /// The number of steps since the scene started.
    pub steps: usize,
    /// For each method that has run, its latest mean step time in milliseconds.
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
        self.by_method.push((sample.method, self.recent_mean(Sample::total_ms)));
    }

    /// The mean of `value` over the last [`RECENT`] steps, or over those since the method changed if they are
    /// fewer.
    pub fn recent_mean(&self, value: impl Fn(&Sample) -> f64) -> f64 {
        let method = self.samples.back().map(|sample| sample.method);
        let samples =
            self.samples.iter().rev().take(RECENT).take_while(|sample| Some(sample.method) == method);
        samples.clone().map(value).fold(0.0, |sum, value| sum + value) / samples.count().max(1) as f64
    }

    /// The time of the fastest of the last [`SUSTAINED`] steps, if all of them used `method`. The fastest is
    /// taken because a single slow step may be an accident.
    pub fn sustained_ms(&self, method: Method) -> Option<f64> {
        let latest = self.samples.range(self.samples.len().checked_sub(SUSTAINED)?..);
        let is_steady = latest.clone().all(|sample| sample.method == method);
        latest.map(Sample::total_ms).min_by(f64::total_cmp).filter(|_| is_steady)
    }

    /// The mean step time of `method` when it last ran, in milliseconds.
    pub fn time_of(&self, method: Method) -> Option<f64> {
        self.by_method.iter().find(|entry| entry.0 == method).map(|entry| entry.1)
    }
}

#[cfg(test)]
impl History {
    /// A history of runs, each of which is a method, a number of steps, and the time of each step in
    /// milliseconds.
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
