//! Mass, centre of mass and inertia from shapes. The sums are in `f64`, where no valid shape overflows.

use std::{array, f64::consts::PI};

use super::Geometry;
use crate::math::{Matrix, Pose, matrix};

/// How a mass is spread. Second moments, unlike inertia, add and turn alike in every dimension.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MassProperties<const N: usize> {
    pub mass: f64,
    pub center: [f64; N],
    /// `∫ ρ x xᵀ`, with `x` measured from the centre.
    pub second: Matrix<N>,
}

impl<const N: usize> MassProperties<N> {
    pub const NONE: Self = Self { mass: 0.0, center: [0.0; N], second: [[0.0; N]; N] };

    pub fn ball(radius: f32) -> Self {
        let radius = f64::from(radius);
        let volume: f64 = PI * radius * radius * if N == 2 { 1.0 } else { radius * 4.0 / 3.0 };
        Self::centred(volume, [radius * radius / (N + 2) as f64; N])
    }

    pub fn cuboid(half_extents: [f32; N]) -> Self {
        let half: [f64; N] = half_extents.map(f64::from);
        Self::centred(half.iter().map(|half| 2.0 * half).product(), half.map(|half| half * half / 3.0))
    }

    fn centred(mass: f64, variances: [f64; N]) -> Self {
        Self { mass, center: [0.0; N], second: matrix(|i, j| if i == j { mass * variances[i] } else { 0.0 }) }
    }

    /// Those of a collider, in its body's frame.
    pub fn of_collider<D: Geometry<N>>(shape: &D::Shape, offset: Pose<N, D>, density: f32) -> Self {
        let (own, density): (Self, f64) = (D::mass_properties(shape), f64::from(density));
        let axes: Matrix<N> = array::from_fn(|k| {
            D::rotate(offset.rotation, array::from_fn(|axis| f32::from(axis == k))).map(f64::from)
        });
        let sum = |term: &dyn Fn(usize) -> f64| -> f64 { (0..N).map(term).sum() };
        Self {
            mass: own.mass * density,
            center: array::from_fn(|i| f64::from(offset.position[i]) + sum(&|k| axes[k][i] * own.center[k])),
            second: matrix(|i, j| density * sum(&|k| sum(&|l| axes[k][i] * own.second[k][l] * axes[l][j]))),
        }
    }

    /// The same spread of another mass.
    pub fn scaled_to(self, mass: f32) -> Self {
        let factor: f64 = if self.mass > 0.0 { f64::from(mass) / self.mass } else { 0.0 };
        Self { mass: mass.into(), center: self.center, second: matrix(|i, j| self.second[i][j] * factor) }
    }

    /// Both masses together, by the parallel-axis theorem.
    pub fn plus(self, other: Self) -> Self {
        if other.mass == 0.0 {
            return self;
        }
        let mass: f64 = self.mass + other.mass;
        let share: f64 = other.mass / mass;
        let apart: [f64; N] = array::from_fn(|i| other.center[i] - self.center[i]);
        Self {
            mass,
            center: array::from_fn(|i| self.center[i] + apart[i] * share),
            second: matrix(|i, j| {
                self.second[i][j] + other.second[i][j] + self.mass * share * apart[i] * apart[j]
            }),
        }
    }
}
