//! Moving bodies, eight at a time, by semi-implicit Euler. Each pack takes all its sub-steps at once.
//! A body with contacts goes where the solver says instead.

mod lean;
mod solved;
mod stillness;

use std::sync::{Mutex, PoisonError};

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use throng_exec::{LANES, lane_numbers, vectorized};

pub(crate) use self::solved::Solved;
use self::{solved::SolvedPack, stillness::Drowse};
use super::Pace;
use crate::{
    BodyId,
    attractor::Pull,
    dimension::Dimension,
    lanes::Lanes,
    math,
    state::{Bodies, Course, Pack, State, Zone},
    wide,
};

const PACKS_PER_JOB: usize = 128;

#[derive(Default)]
pub(crate) struct Integrator<const N: usize> {
    pulls: Vec<Pull<N>>,
    /// The bodies whose motion overflowed in the last step.
    pub halted: Vec<BodyId>,
}

struct Conditions<'a, const N: usize> {
    gravity: [f32; N],
    pulls: &'a [Pull<N>],
    substeps: u32,
    /// The length of a sub-step, in seconds.
    h: f32,
    drowse: Drowse,
}

impl<const N: usize> Integrator<N> {
    pub(super) fn integrate<D: Dimension<N>>(
        &mut self,
        Pace { workers, simd, dt }: Pace,
        state: &mut State<N, D>,
        solved: Option<Solved<'_, N, D>>,
    ) {
        if dt == 0.0 {
            return;
        }
        self.pulls.clear();
        self.pulls.extend(state.attractors.live_slots().map(|slot| state.attractors[slot]));
        let State { gravity, substeps, .. } = *state;
        let drowse = Drowse { speed: state.sleepers.allowed.then_some(state.tolerances.sleep_speed), dt };
        let conditions =
            Conditions { gravity, pulls: &self.pulls, substeps, h: dt / substeps as f32, drowse };

        let Bodies { pool, zones, slots, courses, packs, eventful, .. } = &mut state.bodies;
        let moving: usize = zones.rows(Zone::Moving).len();
        let halted: Mutex<&mut Vec<BodyId>> = Mutex::new(&mut self.halted);
        let jobs = (courses.front_mut(moving.div_ceil(LANES)).chunks_mut(PACKS_PER_JOB))
            .zip(packs.front_mut(moving.div_ceil(LANES)).chunks_mut(PACKS_PER_JOB))
            .zip(eventful.chunks_mut(PACKS_PER_JOB));
        workers.each(jobs.enumerate(), |(job, ((courses, packs), eventful))| {
            let mut given: SolvedPack<N, D> = SolvedPack::NONE;
            vectorized!(simd, simd => for (number, course) in courses.iter_mut().enumerate() {
                let first: usize = (job * PACKS_PER_JOB + number) * LANES;
                if let Some(solved) = &solved {
                    given.fill(simd, solved, first, dt);
                }
                let moving: mask32x8<_> = lane_numbers(simd).simd_lt((moving - first) as u32);
                let (pack, eventful) = (&mut packs[number], &mut eventful[number]);
                let mut lanes: u64 = advance(simd, course, pack, eventful, moving, &given, &conditions);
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
fn advance<S: Simd, const N: usize, D: Dimension<N>>(
    simd: S,
    course: &mut Course<N>,
    pack: &mut Pack<N, D>,
    eventful: &mut bool,
    moving: mask32x8<S>,
    given: &SolvedPack<N, D>,
    conditions: &Conditions<'_, N>,
) -> u64 {
    let is_solved: mask32x8<S> = mask32x8::from_bitmask(simd, given.lanes);
    if !*eventful && given.lanes == 0 {
        let (zero, one) = ([f32x8::splat(simd, 0.0); N], f32x8::splat(simd, 1.0));
        let (travel, velocity) = fly(simd, course, zero, zero, one, conditions);
        conditions.drowse.count(course, None::<&Pack<N, D>>, [travel, velocity], is_solved);
        return commit(simd, course, travel, velocity, moving, mask32x8::splat(simd, true)).to_bitmask();
    }

    let ([dynamic], [inverse_mass]) = (course.dynamic.load(simd), pack.inverse_mass.load(simd));
    let [linear_loss, angular_loss] = math::scale(pack.damping.load(simd), dynamic * conditions.h);
    let mut push: [f32x8<S>; N] = math::scale(pack.force.load(simd), inverse_mass);
    let [gravity_scale] = pack.gravity_scale.load(simd);
    let extra_gravity: f32x8<S> = (gravity_scale - 1.0) * dynamic;
    for axis in 0..N {
        push[axis] += extra_gravity * conditions.gravity[axis];
    }
    let arm: [f32x8<S>; N] = D::rotate_lanes(simd, &pack.rotation, pack.center.load(simd));
    let (travel, velocity) = fly(simd, course, arm, push, (linear_loss + 1.0).recip(), conditions);
    let mut travel: [f32x8<S>; N] = wide::pick(is_solved, given.travel.load(simd), travel);
    let velocity: [f32x8<S>; N] = wide::pick(is_solved, given.velocity.load(simd), velocity);
    let (center_travel, angular_loss) = (travel, wide::only(!is_solved, angular_loss));
    pack.spin.blend(simd, is_solved, &given.mean_spin);
    pack.torque.blend(simd, is_solved, &Lanes::ZERO);

    let turning: mask32x8<S> = moving & (pack.spin.nonzero(simd) | pack.torque.nonzero(simd));
    let (rotation, spin) = (pack.rotation, pack.spin);
    if turning.any_true() {
        for _ in 0..conditions.substeps {
            D::turn(simd, pack, conditions.h, (angular_loss + 1.0).recip());
        }
        pack.rotation.blend(simd, !turning, &rotation);
        pack.spin.blend(simd, !turning, &spin);
        // The origin swings about the centre of mass.
        let swing: [f32x8<S>; N] =
            math::sub(arm, D::rotate_lanes(simd, &pack.rotation, pack.center.load(simd)));
        for axis in 0..N {
            travel[axis] = turning.select(travel[axis] + swing[axis], travel[axis]);
        }
    }
    if given.lanes != 0 {
        let end: Lanes<D::Spin> =
            D::spin_after_contacts(simd, pack, &rotation, [&given.mean_spin, &given.spin]);
        pack.spin.blend(simd, is_solved, &end);
    }
    let is_held: mask32x8<S> = mask32x8::from_bitmask(simd, given.held);
    lean::follow(simd, pack, &given.mean_spin, conditions.drowse.dt, [moving, is_held]);
    conditions.drowse.count(course, Some(pack), [center_travel, velocity], is_held);

    // A turn whose square overflows leaves a rotation of all zeros.
    let is_sound: mask32x8<S> =
        pack.rotation.finite(simd) & pack.rotation.nonzero(simd) & pack.spin.finite(simd);
    let halted: mask32x8<S> = commit(simd, course, travel, velocity, moving, is_sound);
    if halted.any_true() {
        pack.rotation.blend(simd, halted, &rotation);
        pack.spin.blend(simd, halted, &Lanes::ZERO);
    }
    // Only moving bodies hold forces, so all lanes can be cleared.
    (pack.force, pack.torque) = (Lanes::ZERO, Lanes::ZERO);
    let is_odd: mask32x8<S> = pack.damping.nonzero(simd)
        | pack.center.nonzero(simd)
        | !gravity_scale.simd_eq(1.0) & pack.rotation.nonzero(simd);
    *eventful = (pack.spin.nonzero(simd) | pack.lean.nonzero(simd) | is_odd).any_true();
    halted.to_bitmask()
}

/// Moves the lanes in `moving`, but stops and returns those that are not `sound` or would overflow.
#[inline(always)]
fn commit<S: Simd, const N: usize>(
    simd: S,
    course: &mut Course<N>,
    travel: [f32x8<S>; N],
    velocity: [f32x8<S>; N],
    moving: mask32x8<S>,
    sound: mask32x8<S>,
) -> mask32x8<S> {
    let mut next: Course<N> = *course;
    next.position.store(math::add(course.position.load(simd), travel));
    next.velocity.store(velocity);
    let sound: mask32x8<S> = sound & next.position.finite(simd) & next.velocity.finite(simd);
    next.velocity.blend(simd, !sound, &Lanes::ZERO);
    course.position.blend(simd, moving & sound, &next.position);
    course.velocity.blend(simd, moving, &next.velocity);
    moving & !sound
}

/// How far the centres of mass, at `arm` from the origins, travel, and their velocities at the end.
/// `push` is the acceleration from forces, and `keep` the share of velocity that a sub-step's damping
/// leaves. Travel is summed apart from the position, whose rounding could swallow each sub-step's share.
#[inline(always)]
fn fly<S: Simd, const N: usize>(
    simd: S,
    course: &Course<N>,
    arm: [f32x8<S>; N],
    push: [f32x8<S>; N],
    keep: f32x8<S>,
    conditions: &Conditions<'_, N>,
) -> ([f32x8<S>; N], [f32x8<S>; N]) {
    let ([dynamic], centers) = (course.dynamic.load(simd), math::add(course.position.load(simd), arm));
    let mut steady: [f32x8<S>; N] = push;
    for axis in 0..N {
        // Adding zero turns -0 into 0, so that the sign of a zero push or arm leaves no trace.
        steady[axis] += dynamic * conditions.gravity[axis] + 0.0;
    }
    let (mut travel, mut velocity) = ([f32x8::splat(simd, 0.0); N], course.velocity.load(simd));
    for _ in 0..conditions.substeps {
        let mut acceleration: [f32x8<S>; N] = steady;
        for pull in conditions.pulls {
            let pull: [f32x8<S>; N] = pull.at(simd, math::add(centers, travel));
            for axis in 0..N {
                acceleration[axis] =
                    dynamic.simd_gt(0.0).select(acceleration[axis] + pull[axis], acceleration[axis]);
            }
        }
        velocity = math::scale(math::add(velocity, math::scale(acceleration, conditions.h)), keep);
        travel = math::add(travel, math::scale(velocity, conditions.h));
    }
    (travel, velocity)
}
