//! The finder and the tree, held to brute force.

mod bad_input;
mod finder;
#[cfg(feature = "classic-indexes")]
mod indexes;
mod layouts;
mod tree;
