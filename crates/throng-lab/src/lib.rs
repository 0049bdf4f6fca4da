//! Tools for measuring Throng: interleaved benchmarks (races), their reports, Welch's t-test and a tracking
//! allocator.
//!
//! **Internal.** The API of this crate is not stable.

pub mod bench;
pub mod compare;

mod allocator;
mod contenders;
mod race;
mod summary;
pub mod text;

pub use allocator::{AllocationFailure, Corruption, TrackingAllocator, Usage};
pub use contenders::{Finder, pair_contender, pair_digest, scene_contender, throng_pair_contender};
pub use race::{Contender, Frame, Schedule, race};
pub use summary::Summary;
