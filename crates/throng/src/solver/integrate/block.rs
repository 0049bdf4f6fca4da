//! Integrating one block of eight bodies over a whole step.
//!
//! Work is skipped only where it would change no bit, so no body's result depends on the other bodies of its
//! block.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

use super::{SleepTimer, WideSolution};
use crate::{
    math::{self, Lanes, wide},
    solver::{
        SolverKernels,
        forces::{ForceField, damping_factor, integrate_velocity},
    },
    state::{ColdBlock, HotBlock},
};

/// What is the same for all blocks in a step.
pub(super) struct Parameters<'a, const N: usize> {
    pub field: &'a ForceField<N>,
    pub substeps: u32,
    /// The length of a sub-step, in seconds.
    pub h: f32,
    pub sleep_timer: SleepTimer,
}

/// Integrates the lanes in `moving`. A body whose motion would overflow is stopped where it is. Returns a bit
/// for each such body.
#[inline(always)]
pub(super) fn integrate_block<S: Simd, const N: usize, D: SolverKernels<N>>(
    simd: S,
    hot: &mut HotBlock<N>,
    cold: &mut ColdBlock<N, D>,
    needs_cold: &mut bool,
    moving: mask32x8<S>,
    solved: &WideSolution<N, D>,
    parameters: &Parameters<'_, N>,
) -> u64 {
    let Parameters { field, sleep_timer, .. } = parameters;
    let is_solved = mask32x8::from_bitmask(simd, solved.solved_lanes);
    // `dynamic` is 1 for a dynamic body and 0 for any other.
    let [dynamic] = hot.dynamic.load(simd);

    // Bodies that have no contact, force, damping or rotation are integrated from the hot block alone.
    if !*needs_cold && solved.solved_lanes == 0 {
        let zero = [f32x8::splat(simd, 0.0); N];
        let undamped = f32x8::splat(simd, 1.0);
        let acceleration = field.constant_acceleration(dynamic, zero, zero[0]);
        let (displacement, velocity) = integrate_linear(simd, hot, zero, acceleration, undamped, parameters);
        sleep_timer.update(hot, None::<&ColdBlock<N, D>>, displacement, velocity, moving, is_solved);
        return commit(simd, hot, displacement, velocity, moving, mask32x8::splat(simd, true)).to_bitmask();
    }

    // Move the centres of mass. A body with contacts takes the solver's result instead.
    let [inverse_mass] = cold.inverse_mass.load(simd);
    let [linear_rate, angular_rate] = math::scale(cold.damping.load(simd), dynamic);
    let [gravity_scale] = cold.gravity_scale.load(simd);
    let acceleration =
        field.constant_acceleration(gravity_scale * dynamic, cold.force.load(simd), inverse_mass);
    let center_offset = D::rotate_lanes(simd, &cold.rotation, cold.center.load(simd));
    let damping = damping_factor(linear_rate, parameters.h);
    let (displacement, velocity) =
        integrate_linear(simd, hot, center_offset, acceleration, damping, parameters);
    let center_displacement = wide::select(is_solved, solved.displacement.load(simd), displacement);
    let velocity = wide::select(is_solved, solved.velocity.load(simd), velocity);

    // Rotate the bodies. A body with contacts rotates at its mean angular velocity, which already includes
    // its torque and its damping.
    let angular_rate = wide::masked(!is_solved, angular_rate);
    cold.angular_velocity.blend(simd, is_solved, &solved.mean_angular_velocity);
    cold.torque.blend(simd, is_solved, &Lanes::ZERO);
    let rotates = moving & (cold.angular_velocity.nonzero(simd) | cold.torque.nonzero(simd));
    let old_rotation = cold.rotation;
    let mut origin_displacement = center_displacement;
    if rotates.any_true() {
        integrate_rotation(simd, cold, rotates, angular_rate, parameters);
        // The origin swings about the centre of mass.
        let origin_shift =
            math::sub(center_offset, D::rotate_lanes(simd, &cold.rotation, cold.center.load(simd)));
        origin_displacement =
            wide::select(rotates, math::add(center_displacement, origin_shift), center_displacement);
    }
    if solved.solved_lanes != 0 {
        let WideSolution { mean_angular_velocity: mean, angular_velocity: last, .. } = solved;
        let angular_velocity = D::angular_velocity_after_contacts(simd, cold, &old_rotation, mean, last);
        cold.angular_velocity.blend(simd, is_solved, &angular_velocity);
    }

    let is_supported = mask32x8::from_bitmask(simd, solved.supported_lanes);
    sleep_timer.update(hot, Some(cold), center_displacement, velocity, moving, is_supported);

    // Normalising a rotation whose squared length overflows leaves all zeros, so zero is invalid too.
    let is_valid =
        cold.rotation.finite(simd) & cold.rotation.nonzero(simd) & cold.angular_velocity.finite(simd);
    let halted = commit(simd, hot, origin_displacement, velocity, moving, is_valid);
    if halted.any_true() {
        cold.rotation.blend(simd, halted, &old_rotation);
        cold.angular_velocity.blend(simd, halted, &Lanes::ZERO);
    }

    // Only moving bodies hold forces, so all lanes can be cleared.
    cold.force = Lanes::ZERO;
    cold.torque = Lanes::ZERO;

    // Decide whether the next step must read the cold block. A lane without a body has a rotation of zero.
    let has_cold_settings = cold.damping.nonzero(simd)
        | cold.center.nonzero(simd)
        | !gravity_scale.simd_eq(1.0) & cold.rotation.nonzero(simd);
    *needs_cold = (cold.angular_velocity.nonzero(simd) | has_cold_settings).any_true();
    halted.to_bitmask()
}

/// Takes the centres of mass, at `center_offset` from the origins, through all sub-steps. Returns their
/// displacements and their final velocities.
///
/// The displacement is summed apart from the position, whose rounding could swallow each sub-step's motion.
#[inline(always)]
fn integrate_linear<S: Simd, const N: usize>(
    simd: S,
    hot: &HotBlock<N>,
    center_offset: [f32x8<S>; N],
    constant_acceleration: [f32x8<S>; N],
    damping_factor: f32x8<S>,
    &Parameters { field, substeps, h, .. }: &Parameters<'_, N>,
) -> ([f32x8<S>; N], [f32x8<S>; N]) {
    let [dynamic] = hot.dynamic.load(simd);
    let center = math::add(hot.position.load(simd), center_offset);
    let mut displacement = [f32x8::splat(simd, 0.0); N];
    let mut velocity = hot.velocity.load(simd);
    for _ in 0..substeps {
        let mut acceleration = constant_acceleration;
        if !field.attractors.is_empty() {
            let attracted = field.add_attraction(simd, acceleration, math::add(center, displacement));
            acceleration = wide::select(dynamic.simd_gt(0.0), attracted, acceleration);
        }
        for axis in 0..N {
            velocity[axis] = integrate_velocity(velocity[axis], acceleration[axis] * h, damping_factor);
        }
        displacement = math::add(displacement, math::scale(velocity, h));
    }
    (displacement, velocity)
}

/// Takes the rotations and angular velocities of the lanes in `rotates` through all sub-steps. The other
/// lanes keep their exact bits, which normalising their rotations could change.
#[inline(always)]
fn integrate_rotation<S: Simd, const N: usize, D: SolverKernels<N>>(
    simd: S,
    cold: &mut ColdBlock<N, D>,
    rotates: mask32x8<S>,
    damping_rate: f32x8<S>,
    &Parameters { substeps, h, .. }: &Parameters<'_, N>,
) {
    let old_rotation = cold.rotation;
    let old_angular_velocity = cold.angular_velocity;
    for _ in 0..substeps {
        D::integrate_angular(simd, cold, h, damping_factor(damping_rate, h));
    }
    cold.rotation.blend(simd, !rotates, &old_rotation);
    cold.angular_velocity.blend(simd, !rotates, &old_angular_velocity);
}

/// Stores the new positions and velocities of the lanes in `moving`. A body that is not `is_valid`, or whose
/// position or velocity is not finite, keeps its position and loses its velocity. Returns those bodies.
#[inline(always)]
fn commit<S: Simd, const N: usize>(
    simd: S,
    hot: &mut HotBlock<N>,
    displacement: [f32x8<S>; N],
    velocity: [f32x8<S>; N],
    moving: mask32x8<S>,
    is_valid: mask32x8<S>,
) -> mask32x8<S> {
    let mut next = *hot;
    // This is Kahan's compensated summation: what the sum rounds away is added to the next step's motion.
    let start = hot.position.load(simd);
    let displacement = math::add(displacement, hot.residual.load(simd));
    let end = math::add(start, displacement);
    next.position.store(end);
    next.residual.store(math::sub(displacement, math::sub(end, start)));
    next.velocity.store(velocity);
    // The residual is finite only if the position is.
    let is_valid = is_valid & next.residual.finite(simd) & next.velocity.finite(simd);
    next.velocity.blend(simd, !is_valid, &Lanes::ZERO);
    hot.position.blend(simd, moving & is_valid, &next.position);
    hot.residual.blend(simd, moving & is_valid, &next.residual);
    hot.velocity.blend(simd, moving, &next.velocity);
    moving & !is_valid
}
