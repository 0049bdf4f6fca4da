//! Quaternions, as `[x, y, z, w]`.

use std::ops::Neg;

use crate::math::{self, Real};

#[inline(always)]
pub(crate) fn rotate<T: Real>([x, y, z, w]: [T; 4], vector: [T; 3]) -> [T; 3] {
    let twice: [T; 3] = math::cross([x + x, y + y, z + z], vector);
    math::add(math::add(vector, math::scale(twice, w)), math::cross([x, y, z], twice))
}

/// `inner`, then `outer`.
#[inline(always)]
pub(crate) fn compose<T: Real>([x, y, z, w]: [T; 4], [i, j, k, real]: [T; 4]) -> [T; 4] {
    let straight: [T; 3] = math::add(math::scale([i, j, k], w), math::scale([x, y, z], real));
    let vector: [T; 3] = math::add(straight, math::cross([x, y, z], [i, j, k]));
    [vector[0], vector[1], vector[2], w * real - math::dot([x, y, z], [i, j, k])]
}

#[inline(always)]
pub(crate) fn inverse<T: Neg<Output = T>>([x, y, z, w]: [T; 4]) -> [T; 4] {
    [-x, -y, -z, w]
}

/// Where the rotation takes the x, y and z axes, times its squared length. So they are at right angles
/// even if that is not quite 1.
#[inline(always)]
pub(crate) fn axes<T: Real>([x, y, z, w]: [T; 4]) -> [[T; 3]; 3] {
    let (xx, yy, zz, ww) = (x * x, y * y, z * z, w * w);
    let (xy, yz, zx) = ((x + x) * y, (y + y) * z, (z + z) * x);
    let [wx, wy, wz]: [T; 3] = math::scale([x, y, z], w + w);
    [
        [(ww + xx) - (yy + zz), xy + wz, zx - wy],
        [xy - wz, (ww + yy) - (xx + zz), yz + wx],
        [zx + wy, yz - wx, (ww + zz) - (xx + yy)],
    ]
}
