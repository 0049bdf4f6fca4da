//! Instruments for measuring Throng: races in rounds, their reports, Welch's test and a tracking allocator.
//!
//! **Internal.** Its API is not stable.

pub mod bench;
pub mod compare;

mod allocator;
mod contenders;
mod race;
mod summary;
pub mod text;

pub use allocator::{Damage, Shortage, TrackingAllocator, Usage};
pub use contenders::{Finder, finding, finding_with, pair_digest, stepping};
pub use race::{Contender, Frame, Schedule, race};
pub use summary::Summary;
