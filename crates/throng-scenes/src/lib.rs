//! x
mod scatter;
mod workload;
pub use workload::*;
