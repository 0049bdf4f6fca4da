//! Timing that is safe to call on every target.

use std::time::{Duration, Instant};

/// Measures wall time. Bare wasm has no clock, so there it always reads zero.
#[derive(Clone, Copy, Debug)]
pub struct Stopwatch(Option<Instant>);

impl Stopwatch {
    /// Starts from now.
    pub fn start() -> Self {
        let has_clock: bool = !cfg!(all(target_family = "wasm", target_os = "unknown"));
        Self(has_clock.then(Instant::now))
    }

    /// The time since the start.
    pub fn elapsed(self) -> Duration {
        self.0.map_or(Duration::ZERO, |start| start.elapsed())
    }
}
