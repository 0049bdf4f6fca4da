//! A pose in `f64`, with its rotation as a matrix.

use std::array;

use crate::math::{
    self, Dimension, Pose,
    vector64::{Point, add_scaled, between, to_f64},
};

#[derive(Clone, Copy)]
pub(crate) struct Frame<const N: usize> {
    pub origin: Point<N>,
    /// The frame's own axes, in the world.
    pub axes: [Point<N>; N],
}

impl<const N: usize> Frame<N> {
    #[inline]
    pub fn new<D: Dimension<N>>(pose: Pose<N, D>) -> Self {
        Self { origin: to_f64(pose.position), axes: D::axes(pose.rotation) }
    }

    #[inline]
    pub fn point(&self, local: Point<N>) -> Point<N> {
        math::add(self.origin, self.vector(local))
    }

    #[inline]
    pub fn vector(&self, local: Point<N>) -> Point<N> {
        (1..N).fold(math::scale(self.axes[0], local[0]), |sum, axis| {
            add_scaled(sum, self.axes[axis], local[axis])
        })
    }

    #[inline]
    pub fn local_vector(&self, vector: Point<N>) -> Point<N> {
        array::from_fn(|axis| math::dot(self.axes[axis], vector))
    }

    #[inline]
    pub fn local_point(&self, point: Point<N>) -> Point<N> {
        self.local_vector(between(self.origin, point))
    }

    /// The unit vector along one of the frame's axes, or against it.
    #[inline]
    pub fn axis(&self, axis: usize, sign: f64) -> Point<N> {
        array::from_fn(|part| self.axes[axis][part] * sign)
    }
}
