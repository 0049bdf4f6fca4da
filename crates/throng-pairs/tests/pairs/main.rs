//! The finder and the tree, held to brute force.

mod bad_input;
mod finder;
mod indexes;
mod layouts;
mod tree;
