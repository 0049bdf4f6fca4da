//! Solids, particles, sleep, fast bodies and queries, held to closed-form mechanics and to slow references. `each/` is
//! compiled for both dimensions.

mod d2;
mod d3;
