//! Quaternions, as `[x, y, z, w]`.

use std::ops::Neg;

use crate::math::{self, Real};

#[inline(always)]
pub(super) fn rotate<T: Real>([x, y, z, w]: [T; 4], vector: [T; 3]) -> [T; 3] {
    let twice: [T; 3] = math::scale(math::cross([x, y, z], vector), 2.0);
    math::add(math::add(vector, math::scale(twice, w)), math::cross([x, y, z], twice))
}

/// `inner`, then `outer`.
#[inline(always)]
pub(super) fn compose<T: Real>([x, y, z, w]: [T; 4], [i, j, k, real]: [T; 4]) -> [T; 4] {
    let straight: [T; 3] = math::add(math::scale([i, j, k], w), math::scale([x, y, z], real));
    let vector: [T; 3] = math::add(straight, math::cross([x, y, z], [i, j, k]));
    [vector[0], vector[1], vector[2], w * real - math::dot([x, y, z], [i, j, k])]
}

#[inline(always)]
pub(super) fn inverse<T: Neg<Output = T>>([x, y, z, w]: [T; 4]) -> [T; 4] {
    [-x, -y, -z, w]
}

/// Where the rotation takes the x, y and z axes.
#[inline(always)]
pub(super) fn axes(rotation: [f32; 4]) -> [[f32; 3]; 3] {
    let [x, y, z, w] = rotation;
    let (xx, yy, zz) = (2.0 * x * x, 2.0 * y * y, 2.0 * z * z);
    [
        [1.0 - yy - zz, 2.0 * (x * y + w * z), 2.0 * (x * z - w * y)],
        [2.0 * (x * y - w * z), 1.0 - xx - zz, 2.0 * (y * z + w * x)],
        [2.0 * (x * z + w * y), 2.0 * (y * z - w * x), 1.0 - xx - yy],
    ]
}
