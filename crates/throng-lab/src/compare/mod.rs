//! Tests whether two sets of timings differ, and by how much.

mod student;
mod welch;

pub use self::welch::{Comparison, Sample};
