//! The world, held to naive models and closed-form mechanics. `each/` is compiled for both dimensions.

mod d2;
mod d3;
mod polygons;
mod reference;
