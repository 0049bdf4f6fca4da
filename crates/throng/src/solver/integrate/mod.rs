//! Moving bodies, eight at a time, by semi-implicit Euler. Each pack takes all its sub-steps at once.
//! A body with contacts goes where the solver says instead.

mod lean;
mod sleep_timer;
mod solution;

use std::sync::{Mutex, PoisonError};

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use throng_exec::{LANES, lane_numbers, vectorized};

pub(crate) use self::solution::Solution;
use self::{sleep_timer::SleepTimer, solution::WideSolution};
use super::{
    SolverKernels,
    forces::{ForceField, damping_factor, integrate_velocity},
};
use crate::{
    base::{BodyId, StepContext},
    math::{self, Lanes, wide},
    state::{Bodies, ColdBlock, HotBlock, SolverSet, State},
};

const BLOCKS_PER_JOB: usize = 128;

#[derive(Default)]
pub(crate) struct Integrator {
    /// The bodies whose motion overflowed in the last step.
    pub halted: Vec<BodyId>,
}

struct Conditions<'a, const N: usize> {
    field: &'a ForceField<N>,
    substeps: u32,
    /// The length of a sub-step, in seconds.
    h: f32,
    sleep_timer: SleepTimer,
}

impl Integrator {
    pub fn integrate<const N: usize, D: SolverKernels<N>>(
        &mut self,
        StepContext { workers, simd, dt }: StepContext,
        state: &mut State<N, D>,
        field: &ForceField<N>,
        solved: Option<Solution<'_, N, D>>,
    ) {
        if dt == 0.0 {
            return;
        }
        let substeps = state.substeps;
        let sleep_timer =
            SleepTimer { speed: state.sleepers.allowed.then_some(state.tolerances.sleep_speed), dt };
        let conditions = Conditions { field, substeps, h: dt / substeps as f32, sleep_timer };

        let Bodies { pool, sets, slots, hot_blocks, cold_blocks, needs_cold, .. } = &mut state.bodies;
        let moving: usize = sets.rows(SolverSet::Moving).len();
        let halted: Mutex<&mut Vec<BodyId>> = Mutex::new(&mut self.halted);
        let jobs = (hot_blocks.front_mut(moving.div_ceil(LANES)).chunks_mut(BLOCKS_PER_JOB))
            .zip(cold_blocks.front_mut(moving.div_ceil(LANES)).chunks_mut(BLOCKS_PER_JOB))
            .zip(needs_cold.chunks_mut(BLOCKS_PER_JOB));
        workers.each(jobs.enumerate(), |(job, ((hot_blocks, cold_blocks), needs_cold))| {
            let mut given: WideSolution<N, D> = WideSolution::NONE;
            vectorized!(simd, simd => for (number, hot) in hot_blocks.iter_mut().enumerate() {
                let first: usize = (job * BLOCKS_PER_JOB + number) * LANES;
                if let Some(solved) = &solved {
                    given.fill(simd, solved, first, dt);
                }
                let moving: mask32x8<_> = lane_numbers(simd).simd_lt((moving - first) as u32);
                let (cold, needs_cold) = (&mut cold_blocks[number], &mut needs_cold[number]);
                let mut lanes: u64 = advance(simd, hot, cold, needs_cold, moving, &given, &conditions);
                while lanes != 0 {
                    let body = BodyId(pool.handle(slots[first + lanes.trailing_zeros() as usize]));
                    halted.lock().unwrap_or_else(PoisonError::into_inner).push(body);
                    lanes &= lanes - 1;
                }
            });
        });
        self.halted.sort_unstable();
    }
}

/// Steps the lanes in `moving`. Those that would overflow stop where they are, and are returned as bits.
///
/// Work is skipped only where it would change no bit, so no body depends on those beside it.
#[inline(always)]
fn advance<S: Simd, const N: usize, D: SolverKernels<N>>(
    simd: S,
    hot: &mut HotBlock<N>,
    cold: &mut ColdBlock<N, D>,
    needs_cold: &mut bool,
    moving: mask32x8<S>,
    given: &WideSolution<N, D>,
    conditions: &Conditions<'_, N>,
) -> u64 {
    let is_solved: mask32x8<S> = mask32x8::from_bitmask(simd, given.lanes);
    if !*needs_cold && given.lanes == 0 {
        let (zero, one) = ([f32x8::splat(simd, 0.0); N], f32x8::splat(simd, 1.0));
        let [dynamic] = hot.dynamic.load(simd);
        let acceleration = conditions.field.constant_acceleration(dynamic, zero, zero[0]);
        let (travel, velocity) = integrate_linear(simd, hot, zero, acceleration, one, conditions);
        conditions.sleep_timer.count(hot, None::<&ColdBlock<N, D>>, [travel, velocity], is_solved);
        return commit(simd, hot, travel, velocity, moving, mask32x8::splat(simd, true)).to_bitmask();
    }

    let ([dynamic], [inverse_mass]) = (hot.dynamic.load(simd), cold.inverse_mass.load(simd));
    let [linear_damping, angular_damping] = math::scale(cold.damping.load(simd), dynamic);
    let [gravity_scale] = cold.gravity_scale.load(simd);
    let acceleration =
        conditions.field.constant_acceleration(gravity_scale * dynamic, cold.force.load(simd), inverse_mass);
    let anchor: [f32x8<S>; N] = D::rotate_lanes(simd, &cold.rotation, cold.center.load(simd));
    let (travel, velocity) = integrate_linear(
        simd,
        hot,
        anchor,
        acceleration,
        damping_factor(linear_damping, conditions.h),
        conditions,
    );
    let mut travel: [f32x8<S>; N] = wide::select(is_solved, given.travel.load(simd), travel);
    let velocity: [f32x8<S>; N] = wide::select(is_solved, given.velocity.load(simd), velocity);
    let center_travel = travel;
    // The solver has already damped its own bodies.
    let angular_damping = wide::masked(!is_solved, angular_damping);
    cold.angular_velocity.blend(simd, is_solved, &given.mean_angular_velocity);
    cold.torque.blend(simd, is_solved, &Lanes::ZERO);

    let turning: mask32x8<S> = moving & (cold.angular_velocity.nonzero(simd) | cold.torque.nonzero(simd));
    let (rotation, angular_velocity) = (cold.rotation, cold.angular_velocity);
    if turning.any_true() {
        for _ in 0..conditions.substeps {
            D::integrate_angular(simd, cold, conditions.h, damping_factor(angular_damping, conditions.h));
        }
        cold.rotation.blend(simd, !turning, &rotation);
        cold.angular_velocity.blend(simd, !turning, &angular_velocity);
        // The origin swings about the centre of mass.
        let swing: [f32x8<S>; N] =
            math::sub(anchor, D::rotate_lanes(simd, &cold.rotation, cold.center.load(simd)));
        for axis in 0..N {
            travel[axis] = turning.select(travel[axis] + swing[axis], travel[axis]);
        }
    }
    if given.lanes != 0 {
        let end: Lanes<D::Angular> = D::angular_velocity_after_contacts(
            simd,
            cold,
            &rotation,
            [&given.mean_angular_velocity, &given.angular_velocity],
        );
        cold.angular_velocity.blend(simd, is_solved, &end);
    }
    let is_held: mask32x8<S> = mask32x8::from_bitmask(simd, given.held);
    lean::follow(simd, cold, &given.mean_angular_velocity, conditions.sleep_timer.dt, [moving, is_held]);
    conditions.sleep_timer.count(hot, Some(cold), [center_travel, velocity], is_held);

    // A turn whose square overflows leaves a rotation of all zeros.
    let is_sound: mask32x8<S> =
        cold.rotation.finite(simd) & cold.rotation.nonzero(simd) & cold.angular_velocity.finite(simd);
    let halted: mask32x8<S> = commit(simd, hot, travel, velocity, moving, is_sound);
    if halted.any_true() {
        cold.rotation.blend(simd, halted, &rotation);
        cold.angular_velocity.blend(simd, halted, &Lanes::ZERO);
    }
    // Only moving bodies hold forces, so all lanes can be cleared.
    (cold.force, cold.torque) = (Lanes::ZERO, Lanes::ZERO);
    let is_odd: mask32x8<S> = cold.damping.nonzero(simd)
        | cold.center.nonzero(simd)
        | !gravity_scale.simd_eq(1.0) & cold.rotation.nonzero(simd);
    *needs_cold = (cold.angular_velocity.nonzero(simd) | cold.lean.nonzero(simd) | is_odd).any_true();
    halted.to_bitmask()
}

/// Moves the lanes in `moving`, but stops and returns those that are not `sound` or would overflow.
#[inline(always)]
fn commit<S: Simd, const N: usize>(
    simd: S,
    hot: &mut HotBlock<N>,
    travel: [f32x8<S>; N],
    velocity: [f32x8<S>; N],
    moving: mask32x8<S>,
    sound: mask32x8<S>,
) -> mask32x8<S> {
    let mut next: HotBlock<N> = *hot;
    next.position.store(math::add(hot.position.load(simd), travel));
    next.velocity.store(velocity);
    let sound: mask32x8<S> = sound & next.position.finite(simd) & next.velocity.finite(simd);
    next.velocity.blend(simd, !sound, &Lanes::ZERO);
    hot.position.blend(simd, moving & sound, &next.position);
    hot.velocity.blend(simd, moving, &next.velocity);
    moving & !sound
}

/// Takes the centres of mass, at `anchor` from the origins, through all sub-steps. Returns how far they travel, and their
/// final velocities. The travel is summed apart from the position, whose rounding could swallow each sub-step's share.
#[inline(always)]
fn integrate_linear<S: Simd, const N: usize>(
    simd: S,
    hot: &HotBlock<N>,
    anchor: [f32x8<S>; N],
    constant_acceleration: [f32x8<S>; N],
    damping_factor: f32x8<S>,
    &Conditions { field, substeps, h, .. }: &Conditions<'_, N>,
) -> ([f32x8<S>; N], [f32x8<S>; N]) {
    let [dynamic] = hot.dynamic.load(simd);
    let centers = math::add(hot.position.load(simd), anchor);
    let mut travel = [f32x8::splat(simd, 0.0); N];
    let mut velocity: [f32x8<S>; N] = hot.velocity.load(simd);
    for _ in 0..substeps {
        let mut acceleration = constant_acceleration;
        if !field.attractors.is_empty() {
            let attracted = field.add_attraction(simd, acceleration, math::add(centers, travel));
            acceleration = wide::select(dynamic.simd_gt(0.0), attracted, acceleration);
        }
        for axis in 0..N {
            velocity[axis] = integrate_velocity(velocity[axis], acceleration[axis] * h, damping_factor);
        }
        travel = math::add(travel, math::scale(velocity, h));
    }
    (travel, velocity)
}
