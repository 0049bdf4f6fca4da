//! Timing that is safe to call on every target.

use std::time::Duration;

#[cfg(all(target_family = "wasm", target_os = "unknown"))]
static CLOCK: std::sync::OnceLock<fn() -> Duration> = std::sync::OnceLock::new();

/// Gives bare wasm the host's clock, which must never go back. Only the first call counts.
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
pub fn lend_clock(clock: fn() -> Duration) {
    CLOCK.get_or_init(|| clock);
}

/// Measures wall time. Bare wasm has no clock, so there it reads zero unless the host has lent one.
#[derive(Clone, Copy, Debug)]
pub struct Stopwatch(
    #[cfg(not(all(target_family = "wasm", target_os = "unknown")))] std::time::Instant,
    #[cfg(all(target_family = "wasm", target_os = "unknown"))] Duration,
);

impl Stopwatch {
    /// Starts from now.
    pub fn start() -> Self {
        #[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
        return Self(std::time::Instant::now());
        #[cfg(all(target_family = "wasm", target_os = "unknown"))]
        return Self(CLOCK.get().map_or(Duration::ZERO, |now| now()));
    }

    /// The time since the start.
    pub fn elapsed(self) -> Duration {
        Self::start().0 - self.0
    }
}
