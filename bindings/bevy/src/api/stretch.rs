//! The scaling, mirroring and shearing that a hierarchy puts on a collider.

use super::space::{Matrix, N, Vector};

/// Lengths that differ by less than this share count as equal. Modelling tools export scales such as 0.99999.
const TOLERANCE: f32 = 1e-4;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stretch(pub Matrix);

impl Stretch {
    pub fn apply(&self, point: Vector) -> Vector {
        self.0 * point
    }

    /// The factor along each axis, with its sign, unless there is shear.
    pub fn factors(&self) -> Option<Vector> {
        let factors = self.diagonal();
        let is_straight = |axis: usize| {
            let shear = self.0.col(axis) - Vector::AXES[axis] * factors[axis];
            shear.length() <= TOLERANCE * factors[axis].abs()
        };
        (0..N).all(is_straight).then_some(factors)
    }

    /// The size of the one factor along these `axes`, if a shape that is round in them stays round.
    pub fn even_factor(&self, axes: &[usize]) -> Option<f32> {
        let sizes = self.factors()?.abs();
        let first = sizes[axes[0]];
        axes.iter().all(|&axis| (sizes[axis] - first).abs() <= TOLERANCE * first).then_some(first)
    }

    /// A direction as it appears in the mirror, if there is one.
    pub fn mirror(&self, direction: Vector) -> Vector {
        direction * self.diagonal().signum()
    }

    /// Whether all is scaled to a point, as at the start of an animation in which something appears.
    pub fn is_zero(&self) -> bool {
        self.0 == Matrix::ZERO
    }

    /// Whether the two differ by no more than rounding.
    pub fn is_close_to(&self, other: &Self) -> bool {
        (0..N).all(|axis| self.0.col(axis).distance(other.0.col(axis)) <= 1e-6 * self.0.col(axis).length())
    }

    fn diagonal(&self) -> Vector {
        Vector::from_array(std::array::from_fn(|axis| self.0.col(axis)[axis]))
    }
}
