//! Resting contacts, solved by the soft step of Erin Catto's "Solver2D" (2024).
//!
//! In each sub-step a stiff, damped spring pushes overlaps apart ([`solve_with_bias`]), the bodies move, and
//! a rigid pass removes the velocity that the spring added ([`relax`]). `softness.rs` derives the spring.
//!
//! A point with a positive separation is *speculative*. It is rigid in both passes, and only requires
//! `vn ≥ -s / h`: the bodies may close the gap within the sub-step, but go no further.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

use super::{Jacobians, Pass, SolverKernels, Substep, batch::Batch, softness::Softness};
use crate::math::{self, wide};

/// Solves the normal impulses before positions are integrated. Each point's candidate impulse is:
///
/// ```text
/// λ = mass_scale (λ_old - m vn) - m bias
///
/// overlapping:  bias = max(bias_rate s, -max_push_speed)
/// speculative:  bias = s / h,  mass_scale = 1
/// ```
#[inline(always)]
pub(super) fn solve_with_bias<S: Simd, const N: usize, D: SolverKernels<N>, const P: usize>(
    simd: S,
    batch: &mut Batch<impl Jacobians<N, D, P>, P>,
    body_velocities: &mut [D::Motion],
    substep: &Substep,
) {
    let mut velocities = batch.gather(simd, body_velocities);
    let Softness { bias_rate, mass_scale } = substep.softness(batch.jacobians.inverse_masses(simd));
    let masses: [f32x8<S>; P] = batch.normal_masses.load(simd);
    let separations: [f32x8<S>; P] = batch.separations.load(simd);
    let old_impulses: [f32x8<S>; P] = batch.normal_impulses.load(simd);
    let normal_velocities = batch.jacobians.normal_velocities(&velocities);

    let mut candidates = old_impulses;
    let mut scaled_masses = masses;
    for point in 0..P {
        let is_speculative = separations[point].simd_gt(0.0);
        let bias = is_speculative.select(
            separations[point] * substep.inverse_h,
            wide::max(separations[point] * bias_rate, f32x8::splat(simd, -substep.max_push_speed)),
        );
        let mass_scale = is_speculative.select(f32x8::splat(simd, 1.0), mass_scale);
        scaled_masses[point] = mass_scale * masses[point];
        candidates[point] = mass_scale * old_impulses[point]
            - masses[point] * bias
            - scaled_masses[point] * normal_velocities[point];
    }

    let impulses = batch.jacobians.solve_block(Pass::Soft, old_impulses, candidates, scaled_masses);
    batch.jacobians.apply_normal_impulses(&mut velocities, math::sub(impulses, old_impulses));
    batch.normal_impulses.store(impulses);
    batch.scatter(body_velocities, velocities);
}

/// Puts the impulses of some `lanes` back to what they were `before` the solve with bias, once they have
/// moved the bodies. This is known as a split impulse.
///
/// One relax pass removes the push from a lone contact, but not from a crowd that was put on one spot. What
/// it left would add up, and throw the crowd apart.
#[inline(always)]
pub(super) fn withdraw_push<S: Simd, const N: usize, D: SolverKernels<N>, const P: usize>(
    simd: S,
    batch: &mut Batch<impl Jacobians<N, D, P>, P>,
    lanes: u8,
    before: [f32x8<S>; P],
    body_velocities: &mut [D::Motion],
) {
    let old_impulses: [f32x8<S>; P] = batch.normal_impulses.load(simd);
    let impulses = wide::select(mask32x8::from_bitmask(simd, lanes.into()), before, old_impulses);
    let mut velocities = batch.gather(simd, body_velocities);
    batch.jacobians.apply_normal_impulses(&mut velocities, math::sub(impulses, old_impulses));
    batch.normal_impulses.store(impulses);
    batch.scatter(body_velocities, velocities);
}

/// Updates the separations after positions are integrated, solves the normal impulses without the spring, and
/// then solves friction. With `Δx` the displacement since the start of the step, each point has:
///
/// ```text
/// s = s_initial + J Δx
/// λ = λ_old - m (max(s, 0) / h + vn)
/// ```
#[inline(always)]
pub(super) fn relax<S: Simd, const N: usize, D: SolverKernels<N>, const P: usize>(
    simd: S,
    batch: &mut Batch<impl Jacobians<N, D, P>, P>,
    body_velocities: &mut [D::Motion],
    body_displacements: &[D::Motion],
    substep: &Substep,
) {
    let separations = math::add(
        batch.initial_separations.load(simd),
        batch.jacobians.normal_velocities(&batch.gather(simd, body_displacements)),
    );
    batch.separations.store(separations);
    let mut velocities = batch.gather(simd, body_velocities);
    let mut masses: [f32x8<S>; P] = batch.normal_masses.load(simd);
    let old_impulses: [f32x8<S>; P] = batch.normal_impulses.load(simd);
    let normal_velocities = batch.jacobians.normal_velocities(&velocities);

    // After the last sub-step, a point that is still apart and carries no impulse is left to the next step.
    // It may turn out to be a near miss, so it must not slow the bodies down yet.
    let max_separation = if substep.is_last { substep.rounding } else { f32::INFINITY };
    let mut candidates = old_impulses;
    for point in 0..P {
        let is_active = separations[point].simd_le(max_separation) | old_impulses[point].simd_gt(0.0);
        masses[point] = wide::masked(is_active, masses[point]);
        let bias = wide::max_zero(separations[point]) * substep.inverse_h;
        candidates[point] -= masses[point] * (bias + normal_velocities[point]);
    }

    let impulses = batch.jacobians.solve_block(Pass::Rigid, old_impulses, candidates, masses);
    batch.jacobians.apply_normal_impulses(&mut velocities, math::sub(impulses, old_impulses));
    batch.normal_impulses.store(impulses);
    batch.jacobians.solve_friction(&mut velocities, impulses, substep.elapsed);
    let [total_impulse] = batch.total_impulse.load(simd);
    batch.total_impulse.store([total_impulse + math::sum(impulses)]);
    batch.scatter(body_velocities, velocities);
}
