//! Vectors and matrices in `f64`, for the geometry of one pair of shapes at a time and for mass properties.

use std::array;

use crate::math::{self, dot};

pub(crate) type Point<const N: usize> = [f64; N];
pub(crate) type Matrix<const N: usize> = [[f64; N]; N];

#[inline]
pub(crate) fn to_f64<const N: usize>(vector: [f32; N]) -> Point<N> {
    vector.map(f64::from)
}

#[inline]
pub(crate) fn to_f32<const N: usize>(point: Point<N>) -> [f32; N] {
    point.map(math::saturate)
}

#[inline]
pub(crate) fn between<const N: usize>(from: Point<N>, to: Point<N>) -> Point<N> {
    math::sub(to, from)
}

/// `from + vector * factor`.
#[inline]
pub(crate) fn add_scaled<const N: usize>(from: Point<N>, vector: Point<N>, factor: f64) -> Point<N> {
    math::add(from, math::scale(vector, factor))
}

/// `0 - vector`, which unlike negation makes no zero negative.
#[inline]
pub(crate) fn negate<const N: usize>(vector: Point<N>) -> Point<N> {
    math::sub([0.0; N], vector)
}

#[inline]
pub(crate) fn length<const N: usize>(vector: Point<N>) -> f64 {
    dot(vector, vector).sqrt()
}

/// The unit vector in the same direction, or `None` for a vector of zero length.
#[inline]
pub(crate) fn normalize<const N: usize>(vector: Point<N>) -> Option<Point<N>> {
    let length = length(vector);
    (length > 0.0).then(|| vector.map(|component| component / length))
}

/// The unit vector along y.
pub(crate) fn up<const N: usize>() -> Point<N> {
    array::from_fn(|axis| f64::from(axis == 1))
}

pub(crate) fn matrix<const N: usize>(entry: impl Fn(usize, usize) -> f64) -> Matrix<N> {
    array::from_fn(|i| array::from_fn(|j| entry(i, j)))
}

/// The part of a `vector` that is perpendicular to a unit `axis`.
#[inline]
pub(crate) fn across<const N: usize>(vector: Point<N>, axis: Point<N>) -> Point<N> {
    add_scaled(vector, axis, -dot(vector, axis))
}
