//! Tests of solids, joints, particles, sleep, continuous collision and queries, against closed-form mechanics
//! and slow reference code. `per_dimension/` is compiled once for 2D and once for 3D.

mod d2;
mod d3;
