//! Instruments for measuring Throng: a race in rounds, summaries of timings and a counting allocator.
//!
//! **Internal.** Its API is not stable.

mod allocator;
mod race;
mod summary;

pub use allocator::{CountingAllocator, Usage};
pub use race::{Contender, Frame, Schedule, pair_digest, race};
pub use summary::Summary;
