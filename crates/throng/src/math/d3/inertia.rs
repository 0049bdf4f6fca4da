//! The inertia of a 3D body, stored as its principal axes and its inverse principal moments.

use std::{array, ops::Neg};

use throng_exec::greater;

use super::quaternion;
use crate::math::{self, Matrix, Real, matrix};

/// Jacobi's eigenvalue method converges in about five sweeps.
const MAX_SWEEPS: usize = 12;

/// No principal moment counts as less than this fraction of the greatest. Otherwise, in the world's frame,
/// the rounding error of a needle's huge inverse moment about its own axis would swamp the other two.
const LEAST_MOMENT: f64 = 1e-5;

/// A view of the eight floats of a 3D inverse inertia, for one body or, with a wide `T`, for eight.
#[derive(Clone, Copy)]
pub(crate) struct Inertia<T> {
    /// The rotation from the principal frame to the body's frame.
    pub frame: [T; 4],
    /// The inverse principal moments, from the greatest to the least.
    pub inverses: [T; 3],
    /// An integer stored as a float, with a bit for each axis of the world about which the body is locked.
    pub locks: T,
}

impl<T: Real + Neg<Output = T>> Inertia<T> {
    #[inline(always)]
    pub fn of([x, y, z, w, first, second, third, locks]: [T; 8]) -> Self {
        Self { frame: [x, y, z, w], inverses: [first, second, third], locks }
    }

    /// `Δω = R diag(inverses) Rᵀ L` for an angular impulse `L`, ignoring the locks. `R` takes the principal
    /// frame to the world.
    #[inline(always)]
    pub fn free_response(&self, rotation: [T; 4], impulse: [T; 3]) -> [T; 3] {
        let axes = quaternion::axes(quaternion::compose(rotation, self.frame));
        math::from_basis(&axes, math::mul(math::to_basis(&axes, impulse), self.inverses))
    }
}

impl Inertia<f32> {
    /// Whether the principal moments are all equal, so that the tensor is the same at any rotation.
    #[inline]
    pub fn is_isotropic(&self) -> bool {
        self.inverses[0] == self.inverses[2]
    }

    /// The inverse inertia tensor in the world's frame, `W = R diag(inverses) Rᵀ`, with the locks applied.
    #[inline]
    pub fn in_world(&self, rotation: [f32; 4]) -> [[f32; 3]; 3] {
        let [greatest, ..] = self.inverses;
        let mut tensor = [[greatest, 0.0, 0.0], [0.0, greatest, 0.0], [0.0, 0.0, greatest]];
        if !self.is_isotropic() {
            let axes = quaternion::axes(quaternion::compose(rotation, self.frame));
            tensor = array::from_fn(|i| {
                math::from_basis(&axes, math::mul(axes.map(|axis| axis[i]), self.inverses))
            });
        }
        if self.locks != 0.0 { locked(tensor, self.locks as u8) } else { tensor }
    }
}

/// Applies the locks to an inverse inertia tensor `W`. A lock on axis `k` supplies whatever torque keeps `ωₖ`
/// at zero, and that torque also changes how the body turns about the other axes. Eliminating it gives `Wᵢⱼ -
/// Wᵢₖ Wₖⱼ / Wₖₖ`.
fn locked(tensor: [[f32; 3]; 3], locks: u8) -> [[f32; 3]; 3] {
    let mut tensor = tensor.map(|row| row.map(f64::from));
    for axis in (0..3).filter(|axis| locks >> axis & 1 != 0) {
        let row = tensor[axis];
        let pivot = tensor[axis][axis];
        let coupling = |i: usize, j: usize| if pivot > 0.0 { row[i] * row[j] / pivot } else { 0.0 };
        tensor = matrix(|i, j| if i == axis || j == axis { 0.0 } else { tensor[i][j] - coupling(i, j) });
    }
    tensor.map(|row| row.map(math::saturate))
}

/// The inertia tensor `I = tr(S) 1 - S`, from the second moments of mass `S`.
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
    let (frame, principal) = diagonalised(tensor(second));
    let has_inertia = principal[2][2] > 0.0;
    let moment = |axis: usize| -> f64 { greater(principal[axis][axis], LEAST_MOMENT * principal[2][2]) };
    let [first, second, third] =
        array::from_fn(|axis| if has_inertia { math::saturate(1.0 / moment(axis)) } else { 0.0 });
    let [x, y, z, w] = frame.map(|component| component as f32);
    [x, y, z, w, first, second, third, math::dot(locks.map(f32::from), [1.0, 2.0, 4.0])]
}

/// Diagonalises a symmetric tensor by Jacobi rotations. Returns the rotation to the principal frame, and the
/// tensor in that frame, whose diagonal is in ascending order.
fn diagonalised(tensor: Matrix<3>) -> ([f64; 4], Matrix<3>) {
    let mut frame: [f64; 4] = [0.0, 0.0, 0.0, 1.0];
    let mut turned = tensor;
    let mut settled = 0;
    for (i, j) in [(0, 1), (1, 2), (0, 2)].into_iter().cycle().take(3 * MAX_SWEEPS) {
        let difference = turned[j][j] - turned[i][i];
        let off_diagonal = turned[i][j];
        let noise = 1e-14 * turned[j][j].abs();
        if off_diagonal.abs() <= noise && difference >= -noise {
            settled += 1;
            if settled == 3 {
                break;
            }
            continue;
        }
        // Adding zero clears the sign of a zero, on which no result may depend.
        let (sin, cos) = libm::sincos(libm::atan2(-2.0 * (off_diagonal + 0.0), difference) / 4.0);
        let mut turn = [0.0, 0.0, 0.0, cos];
        turn[3 - i - j] = if j == i + 1 { sin } else { -sin };
        frame = quaternion::compose(frame, turn);
        settled = 0;
        let axes = quaternion::axes(frame);
        turned = axes.map(|axis| math::to_basis(&axes, math::to_basis(&tensor, axis)));
    }
    (frame, turned)
}
