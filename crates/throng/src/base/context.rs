//! What each stage of a step is told about how to run.

use throng_exec::{Simd, Workers};

/// Contacts divide by the time step, so they treat one shorter than this, in seconds, as no time at all.
pub(crate) const MIN_TIME_STEP: f32 = 1e-12;

/// Only `dt` affects a stage's results. The other two fields affect its speed.
#[derive(Clone, Copy)]
pub(crate) struct StepContext {
    /// The threads that may share the stage's jobs.
    pub workers: Workers,
    /// The instruction set for the wide kernels.
    pub simd: Simd,
    /// The length of the step, in seconds.
    pub dt: f32,
}
