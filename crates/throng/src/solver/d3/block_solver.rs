//! The 3D block solver, which solves up to four points of a manifold together.
//!
//! Without its clamps, the system of [`Jacobians::solve_block`](crate::solver::Jacobians::solve_block) is
//! linear in the changes `Δλ = λ - old`. With the candidates `cᵢ`:
//!
//! ```text
//! Kᵢᵢ Δλᵢ + mass_scale Σⱼ Kᵢⱼ Δλⱼ = Kᵢᵢ (cᵢ - oldᵢ)     summed over j ≠ i
//! ```
//!
//! That matrix is factorised once in each step, over the *active* points, which are expected to bear load.
//! Each solve tries the direct solution, and rejects it if any point would pull. One projected Jacobi
//! iteration over all four points follows, which lets points lift off or touch down. Gauss-Seidel would
//! favour one point, and walk a stack sideways.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

use super::{
    Vector,
    symmetric::{Ldlt, Symmetric},
};
use crate::{
    math::{
        self, Lanes, dot,
        wide::{self, masked, max_zero},
    },
    solver::Pass,
};

/// Four points in a plane constrain only three degrees of freedom, so `K` is singular. The rigid pass is
/// therefore factorised with a mass scale this much below 1, which selects the most even distribution of the
/// load. Any more compliance would show under a body that is a hundred times heavier.
const REGULARISATION: f32 = 1e-4;

/// A point is released once its impulse is less than this fraction of the pull that its candidate asks for.
const RELEASE_FRACTION: f32 = 0.25;

/// The number of block solves that distribute the impulse of an impact.
const IMPACT_ITERATIONS: usize = 4;

/// The part of a contact's normal constraint that depends on its number of points.
pub(crate) trait BlockSolver<const P: usize>: Copy + Default + Send + Sync {
    /// Builds and factorises `K`, and returns the effective mass of each point.
    ///
    /// `center_k` is [`PreparedFrame::center_k`](super::contact_frame::PreparedFrame::center_k), and
    /// `mass_scale` is that of the contact's spring.
    fn prepare<S: Simd>(
        &mut self,
        offsets: [[f32x8<S>; P]; 2],
        center_k: &[Vector<S>; 3],
        is_active: [mask32x8<S>; P],
        mass_scale: f32x8<S>,
    ) -> [f32x8<S>; P];

    /// The points' offsets from the contact's centre along `u` and along `v`, or `None` for a single point,
    /// which is at the centre.
    fn offsets<S: Simd>(&self, simd: S) -> Option<[[f32x8<S>; P]; 2]>;

    /// See [`Jacobians::solve_block`](crate::solver::Jacobians::solve_block).
    fn solve<S: Simd>(
        &self,
        pass: Pass,
        old: [f32x8<S>; P],
        candidates: [f32x8<S>; P],
        scaled_masses: [f32x8<S>; P],
    ) -> [f32x8<S>; P];

    /// See [`Jacobians::inelastic_impulses`](crate::solver::Jacobians::inelastic_impulses).
    fn inelastic_impulses<S: Simd>(
        &self,
        normal_masses: [f32x8<S>; P],
        approach_speeds: [f32x8<S>; P],
    ) -> [f32x8<S>; P];
}

/// A contact of one point, whose system is a single equation.
#[derive(Clone, Copy, Default)]
pub(crate) struct SinglePoint;

impl BlockSolver<1> for SinglePoint {
    #[inline(always)]
    fn prepare<S: Simd>(
        &mut self,
        _offsets: [[f32x8<S>; 1]; 2],
        center_k: &[Vector<S>; 3],
        _is_active: [mask32x8<S>; 1],
        _mass_scale: f32x8<S>,
    ) -> [f32x8<S>; 1] {
        [wide::recip_or_zero(center_k[0][0])]
    }

    #[inline(always)]
    fn offsets<S: Simd>(&self, _: S) -> Option<[[f32x8<S>; 1]; 2]> {
        None
    }

    #[inline(always)]
    fn solve<S: Simd>(
        &self,
        _pass: Pass,
        _old: [f32x8<S>; 1],
        [candidate]: [f32x8<S>; 1],
        _scaled_masses: [f32x8<S>; 1],
    ) -> [f32x8<S>; 1] {
        [max_zero(candidate)]
    }

    #[inline(always)]
    fn inelastic_impulses<S: Simd>(
        &self,
        normal_masses: [f32x8<S>; 1],
        approach_speeds: [f32x8<S>; 1],
    ) -> [f32x8<S>; 1] {
        math::mul(normal_masses, approach_speeds)
    }
}

/// A contact of two to four points.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct FourPoints {
    /// See [`BlockSolver::offsets`].
    offsets: [Lanes<[f32; 4]>; 2],
    /// `Kᵢⱼ`: the normal velocity that a unit impulse at point `i` gives point `j`.
    k: Symmetric,
    /// The factorised system of the active points, for each [`Pass`].
    factors: [Ldlt; 2],
}

impl FourPoints {
    /// `Σⱼ Kᵢⱼ λⱼ` over `j ≠ i`: the normal velocity that the other points' impulses give point `i`.
    #[inline(always)]
    fn off_diagonal_product<S: Simd>(&self, impulses: &[f32x8<S>; 4], i: usize) -> f32x8<S> {
        let simd = impulses[0].simd;
        let [a, b, c] = [(i + 1) % 4, (i + 2) % 4, (i + 3) % 4];
        let row = [self.k.get(simd, i, a), self.k.get(simd, i, b), self.k.get(simd, i, c)];
        dot(row, [impulses[a], impulses[b], impulses[c]])
    }

    /// Returns `Δλ` from the linear system of the active points, or zero if any point would then pull.
    #[inline(always)]
    fn solve_direct<S: Simd>(
        &self,
        pass: Pass,
        old: [f32x8<S>; 4],
        candidates: [f32x8<S>; 4],
    ) -> [f32x8<S>; 4] {
        let simd = old[0].simd;
        let mut rhs = math::sub(candidates, old);
        for i in 0..4 {
            rhs[i] *= self.k.get(simd, i, i);
        }
        let mut changes = self.factors[pass as usize].solve(simd, rhs);
        let mut all_push = wide::min_of(math::add(old, changes)).simd_ge(0.0);
        if matches!(pass, Pass::Rigid) && all_push.any_false() {
            // The rigid system is nearly singular, so a tiny difference between the separations of points
            // that act as one can turn into a pull. The soft system is better conditioned.
            changes = wide::select(all_push, changes, self.factors[Pass::Soft as usize].solve(simd, rhs));
            all_push = wide::min_of(math::add(old, changes)).simd_ge(0.0);
        }
        wide::select(all_push, changes, [f32x8::splat(simd, 0.0); 4])
    }

    /// Takes one projected Jacobi iteration from `impulses`, for which `candidates` must be up to date.
    ///
    /// The step is `dᵢ = max(cᵢ, 0) - λᵢ`. Taken in full it would overshoot, as every point corrects the same
    /// error. So it is scaled by an exact line search on the system's quadratic, with `A` as its matrix:
    ///
    /// ```text
    /// α = Σᵢ dᵢ Kᵢᵢ (cᵢ - λᵢ) / dᵀ A d,     at most 1
    /// ```
    #[inline(always)]
    fn jacobi_iteration<S: Simd>(
        &self,
        impulses: [f32x8<S>; 4],
        candidates: [f32x8<S>; 4],
        scaled_masses: [f32x8<S>; 4],
    ) -> [f32x8<S>; 4] {
        let simd = impulses[0].simd;
        let mut steps = impulses;
        for i in 0..4 {
            steps[i] = max_zero(candidates[i]) - impulses[i];
        }
        // These are dᵢ Kᵢᵢ and (A d)ᵢ / Kᵢᵢ.
        let mut weights = steps;
        let mut responses = steps;
        for i in 0..4 {
            weights[i] = steps[i] * self.k.get(simd, i, i);
            responses[i] = steps[i] + scaled_masses[i] * self.off_diagonal_product(&steps, i);
        }
        let alpha = dot(weights, math::sub(candidates, impulses)) / dot(weights, responses);
        let alpha = wide::min(alpha.abs(), f32x8::splat(simd, 1.0));
        let mut impulses = math::add(impulses, math::scale(steps, alpha));
        for i in 0..4 {
            // Partial steps would never quite bring a lifting point's impulse to zero, so it is released.
            impulses[i] = masked(impulses[i].simd_gt(candidates[i] * -RELEASE_FRACTION), impulses[i]);
        }
        impulses
    }
}

impl BlockSolver<4> for FourPoints {
    #[inline(always)]
    fn prepare<S: Simd>(
        &mut self,
        [us, vs]: [[f32x8<S>; 4]; 2],
        center_k: &[Vector<S>; 3],
        is_active: [mask32x8<S>; 4],
        mass_scale: f32x8<S>,
    ) -> [f32x8<S>; 4] {
        let simd = mass_scale.simd;
        self.offsets[0].store(us);
        self.offsets[1].store(vs);
        let mut normal_masses = us;
        for i in 0..4 {
            // Kᵢⱼ = (1, uᵢ, vᵢ) center_k (1, uⱼ, vⱼ)ᵀ.
            let [at_center, slope_u, slope_v] = math::add(
                center_k[0],
                math::add(math::scale(center_k[1], us[i]), math::scale(center_k[2], vs[i])),
            );
            for j in 0..=i {
                self.k.set(i, j, at_center + (slope_u * us[j] + slope_v * vs[j]));
            }
            normal_masses[i] = wide::recip_or_zero(self.k.get(simd, i, i));
        }
        let rigid_mass_scale = f32x8::splat(simd, 1.0 - REGULARISATION);
        self.factors[Pass::Soft as usize] = self.k.factorise(is_active, mass_scale);
        self.factors[Pass::Rigid as usize] = self.k.factorise(is_active, rigid_mass_scale);
        normal_masses
    }

    #[inline(always)]
    fn offsets<S: Simd>(&self, simd: S) -> Option<[[f32x8<S>; 4]; 2]> {
        Some([self.offsets[0].load(simd), self.offsets[1].load(simd)])
    }

    #[inline(always)]
    fn solve<S: Simd>(
        &self,
        pass: Pass,
        old: [f32x8<S>; 4],
        mut candidates: [f32x8<S>; 4],
        scaled_masses: [f32x8<S>; 4],
    ) -> [f32x8<S>; 4] {
        let changes = self.solve_direct(pass, old, candidates);
        for i in 0..4 {
            candidates[i] -= scaled_masses[i] * self.off_diagonal_product(&changes, i);
        }
        self.jacobi_iteration(math::add(old, changes), candidates, scaled_masses)
    }

    #[inline(always)]
    fn inelastic_impulses<S: Simd>(
        &self,
        mut masses: [f32x8<S>; 4],
        approach_speeds: [f32x8<S>; 4],
    ) -> [f32x8<S>; 4] {
        let simd = masses[0].simd;
        let mut impulses = [f32x8::splat(simd, 0.0); 4];
        let mut candidates = impulses;
        for _ in 0..IMPACT_ITERATIONS {
            // Only the points that approach take part.
            for i in 0..4 {
                masses[i] = masked(approach_speeds[i].simd_gt(0.0), masses[i]);
                candidates[i] = masses[i] * (approach_speeds[i] - self.off_diagonal_product(&impulses, i));
            }
            impulses = self.solve(Pass::Rigid, impulses, candidates, masses);
            for i in 0..4 {
                impulses[i] = masked(approach_speeds[i].simd_gt(0.0), impulses[i]);
            }
        }

        // Scaling by λ·u / λᵀ K λ makes a bounce keep energy exactly, even without convergence.
        let mut k_impulses = impulses;
        for i in 0..4 {
            k_impulses[i] = self.off_diagonal_product(&impulses, i) + self.k.get(simd, i, i) * impulses[i];
        }
        math::scale(impulses, dot(impulses, approach_speeds) * wide::recip_or_zero(dot(impulses, k_impulses)))
    }
}
