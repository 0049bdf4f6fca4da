//! Timing that is safe to call on every target.

use std::time::Duration;

#[cfg(all(target_family = "wasm", target_os = "unknown"))]
static CLOCK: std::sync::OnceLock<fn() -> Duration> = std::sync::OnceLock::new();

/// Sets the clock for wasm without an operating system, which has none of its own. The clock must be
/// monotonic. Only the first call has an effect.
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
pub fn lend_clock(clock: fn() -> Duration) {
    CLOCK.get_or_init(|| clock);
}

/// Measures wall time. On wasm without an operating system, it reads zero until the host calls `lend_clock`.
#[derive(Clone, Copy, Debug)]
pub struct Stopwatch(
    #[cfg(not(all(target_family = "wasm", target_os = "unknown")))] std::time::Instant,
    #[cfg(all(target_family = "wasm", target_os = "unknown"))] Duration,
);

impl Stopwatch {
    /// Starts measuring.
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

    /// Starts anew, and returns the time until now.
    pub fn lap(&mut self) -> Duration {
        let before = std::mem::replace(self, Self::start());
        self.0 - before.0
    }
}
