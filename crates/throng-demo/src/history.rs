//! What the latest steps took.

use std::collections::VecDeque;

use throng::{Method, StepStats};

/// How many steps are kept.
pub const LENGTH: usize = 300;

/// How many the figures beside the plot are averaged over.
const RECENT: usize = 30;

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub stats: StepStats,
    pub allocations: usize,
    pub method: Method,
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
        self.by_method
            .push((sample.method, self.recent(|sample| sample.stats.times.total.as_secs_f64() * 1e3)));
    }

    /// The mean of something over the last few steps, back to a change of method.
    pub fn recent(&self, value: impl Fn(&Sample) -> f64) -> f64 {
        let method: Option<Method> = self.samples.back().map(|sample| sample.method);
        let samples =
            self.samples.iter().rev().take(RECENT).take_while(|sample| Some(sample.method) == method);
        samples.clone().map(value).fold(0.0, |sum, value| sum + value) / samples.count().max(1) as f64
    }

    pub fn time_of(&self, method: Method) -> Option<f64> {
        self.by_method.iter().find(|entry| entry.0 == method).map(|entry| entry.1)
    }
}
