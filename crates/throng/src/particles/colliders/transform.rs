//! Converting eight vectors at a time between world space and a collider's local space.

use std::array;

use fearless_simd::{Simd, f32x8};

use crate::{
    math::{self, Pose, wide},
    narrow::ManifoldKernels,
};

/// A pose whose rotation is stored as a matrix.
#[derive(Clone, Copy)]
pub(in crate::particles) struct Transform<const N: usize> {
    origin: [f32; N],
    /// The local axes in world space, or `None` if there is no rotation.
    axes: Option<[[f32; N]; N]>,
}

impl<const N: usize> Transform<N> {
    pub fn new<D: ManifoldKernels<N>>(Pose { position, rotation }: Pose<N, D>) -> Self {
        let rotated_axis =
            |axis: usize| D::rotate(rotation, array::from_fn(|other| f32::from(other == axis)));
        Self { origin: position, axes: (rotation != D::IDENTITY).then(|| array::from_fn(rotated_axis)) }
    }

    #[inline(always)]
    pub fn point_to_local<S: Simd>(&self, point: [f32x8<S>; N]) -> [f32x8<S>; N] {
        self.vector_to_local(math::sub(point, wide::splat(point[0].simd, self.origin)))
    }

    #[inline(always)]
    pub fn vector_to_local<S: Simd>(&self, vector: [f32x8<S>; N]) -> [f32x8<S>; N] {
        let Some(axes) = &self.axes else { return vector };
        let mut local = vector;
        for axis in 0..N {
            local[axis] = math::dot(vector, wide::splat(vector[0].simd, axes[axis]));
        }
        local
    }

    #[inline(always)]
    pub fn vector_to_world<S: Simd>(&self, local: [f32x8<S>; N]) -> [f32x8<S>; N] {
        if let Some(axes) = &self.axes { matrix_times(axes, local) } else { local }
    }
}

/// Multiplies eight vectors by the matrix with these `columns`.
#[inline(always)]
pub(super) fn matrix_times<S: Simd, const N: usize>(
    columns: &[[f32; N]; N],
    vector: [f32x8<S>; N],
) -> [f32x8<S>; N] {
    let simd = vector[0].simd;
    let mut product = math::scale(wide::splat(simd, columns[0]), vector[0]);
    for axis in 1..N {
        product = math::add(product, math::scale(wide::splat(simd, columns[axis]), vector[axis]));
    }
    product
}
