//! Rotations and angular vectors of any [`Scalar`], in `N` dimensions.
//!
//! They are arrays of the size that 3D needs. In 2D a rotation is `[cos θ, sin θ]` and an angular vector is
//! one number. The entries after those mean nothing, and the compiler drops the work on them.

use super::{Scalar, quaternion};
use crate::math;

pub(crate) type Rotation<T> = [T; 4];
pub(crate) type Angular<T> = [T; 3];

/// The number of a body's degrees of freedom: first the linear ones, and then the angular ones.
pub(crate) const fn freedoms(dimensions: usize) -> usize {
    3 * (dimensions - 1)
}

/// The linear and the angular part of a body's velocity or displacement.
#[inline(always)]
pub(crate) fn split<T: Scalar, const N: usize>(motion: &[T]) -> ([T; N], Angular<T>) {
    let mut linear = [motion[0]; N];
    linear.copy_from_slice(&motion[..N]);
    (linear, if N == 2 { [motion[N]; 3] } else { [motion[N], motion[N + 1], motion[N + 2]] })
}

/// The first `N` entries.
#[inline(always)]
fn vector<T: Scalar, const N: usize>(entries: [T; 3]) -> [T; N] {
    let mut vector = [entries[0]; N];
    vector.copy_from_slice(&entries[..N]);
    vector
}

#[inline(always)]
fn entries<T: Scalar, const N: usize>(vector: [T; N]) -> [T; 3] {
    [vector[0], vector[1], vector[N - 1]]
}

#[inline(always)]
pub(crate) fn angular_dot<T: Scalar, const N: usize>(a: Angular<T>, b: Angular<T>) -> T {
    if N == 2 { a[0] * b[0] } else { math::dot(a, b) }
}

/// `ω × r`.
#[inline(always)]
pub(crate) fn angular_cross<T: Scalar, const N: usize>(angular: Angular<T>, r: [T; N]) -> [T; N] {
    let [x, y, _] = entries(r);
    vector(if N == 2 { [-(angular[0] * y), angular[0] * x, x] } else { math::cross(angular, entries(r)) })
}

/// `r × F`.
#[inline(always)]
pub(crate) fn moment<T: Scalar, const N: usize>(r: [T; N], force: [T; N]) -> Angular<T> {
    let moment = math::cross(entries(r), entries(force));
    if N == 2 { [moment[2]; 3] } else { moment }
}

#[inline(always)]
pub(crate) fn rotate<T: Scalar, const N: usize>(rotation: Rotation<T>, v: [T; N]) -> [T; N] {
    let ([cos, sin, ..], [x, y, _]) = (rotation, entries(v));
    vector(if N == 2 {
        [cos * x - sin * y, sin * x + cos * y, x]
    } else {
        quaternion::rotate(rotation, entries(v))
    })
}

/// The rotation that applies `inner` first, and then `outer`.
#[inline(always)]
pub(crate) fn compose<T: Scalar, const N: usize>(outer: Rotation<T>, inner: Rotation<T>) -> Rotation<T> {
    if N == 3 {
        return quaternion::compose(outer, inner);
    }
    let [cos, sin] = rotate(outer, [inner[0], inner[1]]);
    [cos, sin, cos, cos]
}

#[inline(always)]
pub(crate) fn inverse<T: Scalar, const N: usize>(rotation: Rotation<T>) -> Rotation<T> {
    let [cos, sin, ..] = rotation;
    if N == 2 { [cos, -sin, cos, cos] } else { quaternion::inverse(rotation) }
}

/// The rotated axes.
#[inline(always)]
pub(crate) fn axes<T: Scalar, const N: usize>(rotation: Rotation<T>) -> [[T; N]; N] {
    let [cos, sin, ..] = rotation;
    let all = if N == 2 { [[cos, sin, cos], [-sin, cos, cos], [cos; 3]] } else { quaternion::axes(rotation) };
    let mut axes = [[cos; N]; N];
    for axis in 0..N {
        axes[axis] = vector(all[axis]);
    }
    axes
}

/// An orthonormal basis that starts with the unit vector `first`. In 3D the others are the y and z axes,
/// reflected in the plane that takes the nearer end of the x axis to `-first`.
#[inline(always)]
pub(crate) fn basis_along<T: Scalar, const N: usize>(first: [T; N]) -> [[T; N]; N] {
    let [x, y, z] = entries(first);
    let mut basis = [first; N];
    if N == 2 {
        basis[1] = vector([-y, x, x]);
        return basis;
    }
    let (zero, one) = (x.constant(0.0), x.constant(1.0));
    let mirror = [x + x.if_below(zero, -one, one), y, z];
    let factor = one / (one + x.magnitude());
    basis[1] = vector(math::sub([zero, one, zero], math::scale(mirror, y * factor)));
    basis[N - 1] = vector(math::sub([zero, zero, one], math::scale(mirror, z * factor)));
    basis
}

/// A turn by the angle `θ` about some axis, held as `t = axis tan(θ / 2)`.
#[derive(Clone, Copy)]
pub(crate) struct Turn<T>(pub Angular<T>);

impl<T: Scalar> Turn<T> {
    /// `cos²(θ / 2) = 1 / (1 + t²)`.
    #[inline(always)]
    fn cosine_squared<const N: usize>(self) -> T {
        self.0[0].constant(1.0) / angular_dot::<T, N>(self.0, self.0).plus(1.0)
    }

    /// How far the turn moves the tip of `r`. Unlike a difference of two vectors, this is precise for a
    /// slight turn of a long one.
    #[inline(always)]
    pub fn shift<const N: usize>(self, r: [T; N]) -> [T; N] {
        let across = angular_cross(self.0, r);
        math::scale(math::add(across, angular_cross(self.0, across)), self.cosine_squared::<N>().times(2.0))
    }

    /// The rotation that applies `rotation` first, and then the turn.
    #[inline(always)]
    pub fn after<const N: usize>(self, rotation: Rotation<T>) -> Rotation<T> {
        let ([x, y, z], one) = (self.0, self.0[0].constant(1.0));
        let own = if N == 2 {
            math::scale([one - x * x, x + x, x, x], self.cosine_squared::<N>())
        } else {
            math::scale([x, y, z, one], self.cosine_squared::<N>().square_root())
        };
        compose::<T, N>(own, rotation)
    }
}
