//! Quaternions, as `[x, y, z, w]`.

use std::ops::Neg;

use crate::math::{self, Real};

/// `v + 2 w (u × v) + 2 u × (u × v)`, where `u` is the vector part of the unit quaternion.
#[inline(always)]
pub(crate) fn rotate<T: Real>([x, y, z, w]: [T; 4], vector: [T; 3]) -> [T; 3] {
    let twice = math::cross([x + x, y + y, z + z], vector);
    math::add(math::add(vector, math::scale(twice, w)), math::cross([x, y, z], twice))
}

/// The Hamilton product: the rotation that applies the second quaternion first, and then the first.
#[inline(always)]
pub(crate) fn compose<T: Real>([x, y, z, w]: [T; 4], [i, j, k, real]: [T; 4]) -> [T; 4] {
    let straight = math::add(math::scale([i, j, k], w), math::scale([x, y, z], real));
    let vector = math::add(straight, math::cross([x, y, z], [i, j, k]));
    [vector[0], vector[1], vector[2], w * real - math::dot([x, y, z], [i, j, k])]
}

#[inline(always)]
pub(crate) fn inverse<T: Neg<Output = T>>([x, y, z, w]: [T; 4]) -> [T; 4] {
    [-x, -y, -z, w]
}

/// The rotated x, y and z axes, each scaled by the quaternion's squared length. They are therefore orthogonal
/// even if that length is not quite 1.
#[inline(always)]
pub(crate) fn axes<T: Real>([x, y, z, w]: [T; 4]) -> [[T; 3]; 3] {
    let xx = x * x;
    let yy = y * y;
    let zz = z * z;
    let ww = w * w;
    let xy = (x + x) * y;
    let yz = (y + y) * z;
    let zx = (z + z) * x;
    let [wx, wy, wz] = math::scale([x, y, z], w + w);
    [
        [(ww + xx) - (yy + zz), xy + wz, zx - wy],
        [xy - wz, (ww + yy) - (xx + zz), yz + wx],
        [zx + wy, yz - wx, (ww + zz) - (xx + yy)],
    ]
}
