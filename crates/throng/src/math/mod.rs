//! Vectors, wide vectors, rotations, poses, bounding boxes and inertia.
//!
//! A vector is a plain array. A *wide* value holds the same quantity of eight bodies or contacts, one in each
//! SIMD lane.

pub(crate) mod bounds;
#[cfg(feature = "d2")]
pub(crate) mod d2;
#[cfg(feature = "d3")]
pub(crate) mod d3;
mod dimension;
mod lanes;
mod pose;
pub(crate) mod quaternion;
mod scalar;
pub(crate) mod spatial;
pub(crate) mod union_find;
mod vector;
pub(crate) mod vector64;
pub(crate) mod wide;
pub(crate) mod wide_vector;

pub(crate) use self::{
    dimension::Dimension,
    lanes::Lanes,
    pose::Pose,
    scalar::Scalar,
    vector::{Real, add, cross, dot, from_basis, mul, saturate, scale, sub, sum, to_basis},
    vector64::{Matrix, matrix},
    wide::half_tangent_ratio,
    wide_vector::WideVector,
};
