//! How a joint's axes respond to impulses while its locked axes hold.
//!
//! The matrix starts as `K = J M⁻¹ Jᵀ`. *Sweeping* it on the locked axes `L`, which is Gauss–Jordan
//! elimination that keeps it symmetric, leaves:
//!
//! ```text
//! A_LL = -K_LL⁻¹          A_FL = K_FL K_LL⁻¹          A_FF = K_FF - K_FL K_LL⁻¹ K_LF
//! ```
//!
//! So a free axis' entry on the diagonal is its true mobility: for a hinge, one over `I + m r²` and not over
//! `I`. Any axes may be the locked ones, and each lane may have its own.

use super::Placement;
use crate::math::{
    Scalar,
    spatial::{self, Angular, freedoms},
};

/// The number of entries in the lower triangle of a 3D joint's matrix. 2D uses the first six.
pub(crate) const TRIANGLE_LEN: usize = 21;

#[derive(Clone, Copy, Default)]
pub(crate) struct Mobilities<T>(pub [T; TRIANGLE_LEN]);

impl<T: Copy> Mobilities<T> {
    #[inline(always)]
    const fn index(i: usize, j: usize) -> usize {
        if i < j { j * (j + 1) / 2 + i } else { i * (i + 1) / 2 + j }
    }

    /// The number of entries that `N` dimensions use.
    pub const fn len<const N: usize>() -> usize {
        Self::index(freedoms(N), 0)
    }

    #[inline(always)]
    pub fn get(&self, i: usize, j: usize) -> T {
        self.0[Self::index(i, j)]
    }

    #[inline(always)]
    pub fn set(&mut self, i: usize, j: usize, value: T) {
        self.0[Self::index(i, j)] = value;
    }
}

impl<T: Scalar> Mobilities<T> {
    /// Sweeps the first `count` axes on `pivot`, where `is_locked` is 1. Where it is 0, nothing changes.
    #[inline(always)]
    pub fn sweep(&mut self, count: usize, pivot: usize, is_locked: T) {
        let zero = is_locked.constant(0.0);
        let inverse = self.get(pivot, pivot).reciprocal_or_zero() * is_locked;
        let mut column = [zero; 6];
        for i in 0..count {
            column[i] = self.get(i, pivot);
        }
        for i in 0..count {
            let ratio = column[i] * inverse;
            for j in 0..=i {
                self.set(i, j, self.get(i, j) - ratio * column[j]);
            }
        }
        for i in 0..count {
            let swept = if i == pivot { -inverse } else { column[i] * inverse };
            self.set(i, pivot, zero.if_below(is_locked, swept, column[i]));
        }
    }
}

/// The mobility that each axis' spring is tuned to. For a linear axis it is `linear`, which is
/// `1 / mA + 1 / mB`. For an angular one it is the true mobility while all the joint's angles are zero.
///
/// Each body's share of `K` is taken along its own frame's axes, so the result is the same in every pose. A
/// spring whose stiffness followed the pose would gain energy. `spin_from` is `I⁻¹ L` for one side.
#[inline(always)]
pub(crate) fn mobilities_at_zero<T: Scalar, const N: usize>(
    placement: &Placement<T, N>,
    linear: T,
    is_locked: [T; 6],
    spin_from: impl Fn(usize, Angular<T>) -> Angular<T>,
) -> [T; 6] {
    let mut matrix = Mobilities([linear.constant(0.0); TRIANGLE_LEN]);
    for side in 0..2 {
        let axes = spatial::axes::<T, N>(placement.frames[side]);
        let mut levers = [[linear.constant(1.0); 3]; 6];
        for axis in 0..N {
            levers[axis] = spatial::moment(placement.arms[side], axes[axis]);
            if N == 3 {
                levers[N + axis].copy_from_slice(&axes[axis]);
            }
        }
        for i in 0..freedoms(N) {
            let spin = spin_from(side, levers[i]);
            for j in 0..=i {
                matrix.set(i, j, matrix.get(i, j) + spatial::angular_dot::<T, N>(spin, levers[j]));
            }
        }
    }
    for axis in 0..N {
        matrix.set(axis, axis, matrix.get(axis, axis) + linear);
    }
    for pivot in 0..freedoms(N) {
        matrix.sweep(freedoms(N), pivot, is_locked[pivot]);
    }
    let mut mobilities = [linear; 6];
    for axis in N..freedoms(N) {
        mobilities[axis] = matrix.get(axis, axis);
    }
    mobilities
}
