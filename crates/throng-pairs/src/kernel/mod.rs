//! The building blocks that the default method and the classic indexes share.

pub mod extent;
pub mod grid;
pub mod hits;
pub mod parallel;
pub mod set;
pub mod tag;
pub mod wide_aabb;

use throng_exec::{Simd, Workers};

/// The fewest boxes for which it pays to wake a thread.
pub(crate) const BOXES_PER_THREAD: usize = 8192;

/// The fewest for which it pays to use one that is awake.
pub(crate) const BOXES_PER_WORKER: usize = BOXES_PER_THREAD / 4;

/// The settings of one search.
pub(crate) struct Context {
    pub simd: Simd,
    pub workers: Workers,
    /// The most pairs that the search may find.
    pub limit: usize,
}
