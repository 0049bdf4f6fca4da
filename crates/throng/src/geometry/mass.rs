//! Mass, centre of mass and inertia from shapes. The sums are in `f64`, where no valid shape overflows.

use std::{array, f64::consts::PI};

use super::Geometry;
use crate::math::{Matrix, Pose, matrix, vector64::between};

/// A mass and its distribution. It holds second moments and not inertia, because those add and rotate by the
/// same formulas in 2D and 3D. The inertia tensor is `trace(C) 1 - C`, for second moments `C`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MassProperties<const N: usize> {
    pub mass: f64,
    /// The centre of mass.
    pub center: [f64; N],
    /// The second moments `C = ∫ ρ x xᵀ dV`, with `x` measured from the centre of mass.
    pub second: Matrix<N>,
}

impl<const N: usize> MassProperties<N> {
    pub const NONE: Self = Self { mass: 0.0, center: [0.0; N], second: [[0.0; N]; N] };

    /// A disc or a sphere of density 1, for which `C = m r² / (N + 2)` along each axis.
    pub fn ball(radius: f32) -> Self {
        let radius = f64::from(radius);
        let volume = PI * radius * radius * if N == 2 { 1.0 } else { radius * 4.0 / 3.0 };
        Self::centered(volume, [radius * radius / (N + 2) as f64; N])
    }

    /// A cuboid of density 1, for which `C = m h² / 3` along an axis of half extent `h`.
    pub fn cuboid(half_extents: [f32; N]) -> Self {
        let half_extents = half_extents.map(f64::from);
        let volume = half_extents.iter().map(|h| 2.0 * h).product();
        Self::centered(volume, half_extents.map(|h| h * h / 3.0))
    }

    /// A mass about the origin, with these second moments per unit of mass along the axes.
    pub fn centered(mass: f64, variances: [f64; N]) -> Self {
        Self { mass, center: [0.0; N], second: matrix(|i, j| if i == j { mass * variances[i] } else { 0.0 }) }
    }

    /// The mass properties of a collider in its body's frame: `C' = ρ R C Rᵀ`, where `R` is the offset's
    /// rotation.
    pub fn of_collider<D: Geometry<N>>(shape: &D::Shape, offset: Pose<N, D>, density: f32) -> Self {
        let local = D::mass_properties(shape);
        let density = f64::from(density);
        let axes: Matrix<N> = array::from_fn(|k| {
            D::rotate(offset.rotation, array::from_fn(|axis| f32::from(axis == k))).map(f64::from)
        });
        let sum = |term: &dyn Fn(usize) -> f64| (0..N).map(term).sum::<f64>();
        Self {
            mass: local.mass * density,
            center: array::from_fn(|i| {
                f64::from(offset.position[i]) + sum(&|k| axes[k][i] * local.center[k])
            }),
            second: matrix(|i, j| density * sum(&|k| sum(&|l| axes[k][i] * local.second[k][l] * axes[l][j]))),
        }
    }

    /// The same distribution with another total mass.
    pub fn scaled_to(self, mass: f32) -> Self {
        let factor = if self.mass > 0.0 { f64::from(mass) / self.mass } else { 0.0 };
        Self { mass: mass.into(), center: self.center, second: matrix(|i, j| self.second[i][j] * factor) }
    }

    /// Both masses together. By the parallel-axis theorem, `C = C₁ + C₂ + m₁ m₂ / (m₁ + m₂) d dᵀ`, where `d`
    /// is the offset between their centres.
    pub fn plus(self, other: Self) -> Self {
        if other.mass == 0.0 {
            return self;
        }
        let mass = self.mass + other.mass;
        let fraction = other.mass / mass;
        let offset = between(self.center, other.center);
        Self {
            mass,
            center: array::from_fn(|i| self.center[i] + offset[i] * fraction),
            second: matrix(|i, j| {
                self.second[i][j] + other.second[i][j] + self.mass * fraction * offset[i] * offset[j]
            }),
        }
    }
}
