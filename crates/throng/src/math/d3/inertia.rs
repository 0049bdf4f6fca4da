//! A body's inertia, as its principal axes and its inverse moments about them.

use std::{array, ops::Neg};

use throng_exec::greater;

use super::quaternion;
use crate::math::{self, Matrix, Real, matrix};

/// Jacobi's method needs about five sweeps.
const MAX_SWEEPS: usize = 12;

/// No moment counts as less than this share of the greatest. In the world's frame, the rounding of a
/// needle's huge inverse about its own axis would swamp the other two.
const LEAST_MOMENT: f64 = 1e-5;

/// The eight floats of a [`D3`](super::D3)'s inverse inertia, of one body or of eight.
#[derive(Clone, Copy)]
pub(crate) struct Inertia<T> {
    /// From the principal frame to the body's.
    pub frame: [T; 4],
    /// From the greatest to the least.
    pub inverses: [T; 3],
    /// A whole number, with a bit for each locked axis of the world.
    pub locks: T,
}

impl<T: Real + Neg<Output = T>> Inertia<T> {
    #[inline(always)]
    pub fn of([x, y, z, w, first, second, third, locks]: [T; 8]) -> Self {
        Self { frame: [x, y, z, w], inverses: [first, second, third], locks }
    }

    /// The change of spin that an angular impulse makes, were there no locks.
    #[inline(always)]
    pub fn free_response(&self, rotation: [T; 4], impulse: [T; 3]) -> [T; 3] {
        let axes: [[T; 3]; 3] = quaternion::axes(quaternion::compose(rotation, self.frame));
        math::from_basis(&axes, math::mul(math::to_basis(&axes, impulse), self.inverses))
    }
}

impl Inertia<f32> {
    /// The inverse tensor in the world.
    #[inline]
    pub fn in_world(&self, rotation: [f32; 4]) -> [[f32; 3]; 3] {
        let [most, _, least] = self.inverses;
        let mut tensor: [[f32; 3]; 3] = [[most, 0.0, 0.0], [0.0, most, 0.0], [0.0, 0.0, most]];
        if most != least {
            let axes: [[f32; 3]; 3] = quaternion::axes(quaternion::compose(rotation, self.frame));
            tensor = array::from_fn(|i| {
                math::from_basis(&axes, math::mul(axes.map(|axis| axis[i]), self.inverses))
            });
        }
        if self.locks != 0.0 { locked(tensor, self.locks as u8) } else { tensor }
    }
}

/// A lock supplies whatever torque keeps the body from turning about it, which also changes how it turns
/// about the others: one step of Gaussian elimination.
fn locked(tensor: [[f32; 3]; 3], locks: u8) -> [[f32; 3]; 3] {
    let mut tensor: Matrix<3> = tensor.map(|row| row.map(f64::from));
    for axis in (0..3).filter(|axis| locks >> axis & 1 != 0) {
        let (row, pivot): ([f64; 3], f64) = (tensor[axis], tensor[axis][axis]);
        let relief = |i: usize, j: usize| if pivot > 0.0 { row[i] * row[j] / pivot } else { 0.0 };
        tensor = matrix(|i, j| if i == axis || j == axis { 0.0 } else { tensor[i][j] - relief(i, j) });
    }
    tensor.map(|row| row.map(math::saturate))
}

/// From the second moments of mass.
pub(super) fn tensor(second: Matrix<3>) -> Matrix<3> {
    matrix(|i, j| {
        if i == j {
            second[(i + 1) % 3][(i + 1) % 3] + second[(i + 2) % 3][(i + 2) % 3]
        } else {
            -second[i][j]
        }
    })
}

/// The floats of an [`Inertia`], from the second moments of mass.
pub(super) fn inverse(second: Matrix<3>, locks: [bool; 3]) -> [f32; 8] {
    let (frame, principal): ([f64; 4], Matrix<3>) = diagonalised(tensor(second));
    let is_sound: bool = principal[2][2] > 0.0;
    let moment = |axis: usize| -> f64 { greater(principal[axis][axis], LEAST_MOMENT * principal[2][2]) };
    let [first, second, third]: [f32; 3] =
        array::from_fn(|axis| if is_sound { math::saturate(1.0 / moment(axis)) } else { 0.0 });
    let [x, y, z, w]: [f32; 4] = frame.map(|part| part as f32);
    [x, y, z, w, first, second, third, math::dot(locks.map(f32::from), [1.0, 2.0, 4.0])]
}

/// The frame in which a symmetric tensor is diagonal and rising, and the tensor there, by Jacobi's rotations.
fn diagonalised(tensor: Matrix<3>) -> ([f64; 4], Matrix<3>) {
    let (mut frame, mut turned): ([f64; 4], Matrix<3>) = ([0.0, 0.0, 0.0, 1.0], tensor);
    let mut settled: usize = 0;
    for (i, j) in [(0, 1), (1, 2), (0, 2)].into_iter().cycle().take(3 * MAX_SWEEPS) {
        let (rise, skew, noise) = (turned[j][j] - turned[i][i], turned[i][j], 1e-14 * turned[j][j].abs());
        if skew.abs() <= noise && rise >= -noise {
            settled += 1;
            if settled == 3 {
                break;
            }
            continue;
        }
        // Adding zero clears the sign of a zero, on which no result may depend.
        let (sin, cos): (f64, f64) = libm::sincos(libm::atan2(-2.0 * (skew + 0.0), rise) / 4.0);
        let mut turn: [f64; 4] = [0.0, 0.0, 0.0, cos];
        turn[3 - i - j] = if j == i + 1 { sin } else { -sin };
        (frame, settled) = (quaternion::compose(frame, turn), 0);
        let axes: Matrix<3> = quaternion::axes(frame);
        turned = axes.map(|axis| math::to_basis(&axes, math::to_basis(&tensor, axis)));
    }
    (frame, turned)
}
