//! How much of a run's work threads can share, and a model of what more cores would make of it.

use throng::StepStats;
use throng_exec::greater;

/// Sums over the steps that had more than one thread, in seconds.
#[derive(Default)]
pub struct Sharing {
    serial: f64,
    shared: f64,
    longest_jobs: f64,
}

impl Sharing {
    pub fn record(&mut self, StepStats { times, threads, .. }: &StepStats) {
        if *threads > 1 {
            self.serial += times.serial.as_secs_f64();
            self.shared += times.jobs.as_secs_f64();
            self.longest_jobs += times.longest_jobs.as_secs_f64();
        }
    }

    /// The shares of all work that are serial, and that are in the longest job of each shared stage.
    pub fn shares(&self) -> Option<[f64; 2]> {
        (self.shared > 0.0)
            .then(|| [self.serial, self.longest_jobs].map(|part| part / (self.serial + self.shared)))
    }
}

/// The least and the greatest speed-up that these shares allow on some `cores`, by the bounds of Graham
/// (1969). Memory and waiting are taken to cost nothing more than they did.
pub fn speed_up([serial, longest_jobs]: [f64; 2], cores: f64) -> [f64; 2] {
    let even = (1.0 - serial) / cores;
    [even + longest_jobs * (1.0 - 1.0 / cores), greater(even, longest_jobs)]
        .map(|shared| 1.0 / (serial + shared))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiny_jobs_follow_amdahls_law_and_one_long_job_gains_nothing() {
        assert_eq!(speed_up([0.25, 0.0], 3.0), [2.0; 2]);
        assert_eq!(speed_up([0.25, 0.75], 8.0), [1.0; 2]);
    }
}
