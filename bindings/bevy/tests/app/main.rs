//! The plugin in headless apps. The tests in `both/` are compiled for each dimension.

mod d2;
mod d3;
mod logged;
