//! The 2D block solver, which solves a manifold's two points together.
//!
//! `k12` is the off-diagonal entry of `K`: the normal velocity that a unit impulse at one point gives the
//! other. The determinants here are those of `K` with its rows scaled to a unit diagonal, so they lie between
//! 0 and 1 whatever the bodies' masses, and nothing overflows.

use fearless_simd::{Simd, f32x8, prelude::*};

use crate::math::{self, wide};

/// Below this determinant the two points act as one, and the system has no unique solution. Solving the
/// points one after the other is then as good.
const MIN_DETERMINANT: f32 = 0.02;

/// Below this determinant, only one point takes the impulse of an impact.
const MIN_IMPACT_DETERMINANT: f32 = 1e-3;

/// Implements [`Jacobians::solve_block`](crate::solver::Jacobians::solve_block). With the candidates `cᵢ`
/// and `gᵢ = scaled_massᵢ k12`, the equations are:
///
/// ```text
/// λ₁ = max(0, c₁ - g₁ (λ₂ - old₂))
/// λ₂ = max(0, c₂ - g₂ (λ₁ - old₁))
/// ```
///
/// Cramer's rule gives `λ₂` without the clamps. Clamping that, and substituting it into the first equation
/// and the result into the second, covers the cases in which either point lifts off, without a branch.
#[inline(always)]
pub(super) fn solve<S: Simd>(
    k12: f32x8<S>,
    [old1, old2]: [f32x8<S>; 2],
    [c1, c2]: [f32x8<S>; 2],
    scaled_masses: [f32x8<S>; 2],
) -> [f32x8<S>; 2] {
    let [g1, g2] = math::scale(scaled_masses, k12);
    let determinant = -(g1 * g2) + 1.0;
    let change2 = (c2 - old2 - g2 * (c1 - old1)) / determinant;
    let change2 = wide::max(wide::masked(determinant.simd_gt(MIN_DETERMINANT), change2), -old2);
    let impulse1 = wide::max_zero(c1 - g1 * change2);
    let impulse2 = wide::max_zero(c2 - g2 * (impulse1 - old1));
    [impulse1, impulse2]
}

/// Implements [`Jacobians::inelastic_impulses`](crate::solver::Jacobians::inelastic_impulses), for the
/// effective masses `mᵢ` and the approach speeds `uᵢ`.
///
/// If both points approach and neither would have to pull, the result solves `K λ = u`. Otherwise the point
/// with the greater energy of impact, `mᵢ uᵢ²`, is stopped alone.
#[inline(always)]
pub(super) fn inelastic_impulses<S: Simd>(
    k12: f32x8<S>,
    [m1, m2]: [f32x8<S>; 2],
    [u1, u2]: [f32x8<S>; 2],
) -> [f32x8<S>; 2] {
    let single1 = u1 * m1;
    let single2 = u2 * m2;
    let g1 = k12 * m1;
    let g2 = k12 * m2;
    let determinant = -(g1 * g2) + 1.0;
    let coupled1 = (single1 - g1 * single2) / determinant;
    let coupled2 = (single2 - g2 * single1) / determinant;
    let both_push = determinant.simd_gt(MIN_IMPACT_DETERMINANT)
        & wide::min(single1, single2).simd_gt(0.0)
        & coupled1.simd_ge(0.0)
        & coupled2.simd_ge(0.0);
    let first_is_harder = (single1 * u1).simd_ge(single2 * u2);
    [
        both_push.select(coupled1, wide::masked(first_is_harder, single1)),
        both_push.select(coupled2, wide::masked(!first_is_harder, single2)),
    ]
}
