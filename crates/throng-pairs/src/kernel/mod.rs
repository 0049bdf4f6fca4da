//! The parts that every search is built from.

pub mod grid;
pub mod hits;
pub mod lanes;
pub mod set;
pub mod share;
pub mod spread;
pub mod tag;

use throng_exec::{Simd, Workers};

/// The fewest boxes that repay waking a thread.
pub(crate) const BOXES_PER_THREAD: usize = 8192;

/// What holds for the whole of a call.
pub(crate) struct Context {
    pub simd: Simd,
    pub workers: Workers,
    pub limit: usize,
}
