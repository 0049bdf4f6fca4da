//! Tests of the world against naive models and closed-form mechanics. `per_dimension/` is compiled once for
//! 2D and once for 3D.

mod d2;
mod d3;
mod polygons;
mod reference;
