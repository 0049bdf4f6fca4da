//! Tests of the finder and the tree against brute force.

mod bad_input;
mod finder;
#[cfg(feature = "classic-indexes")]
mod indexes;
mod layouts;
mod tree;
