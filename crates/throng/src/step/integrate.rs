//! Moving bodies, eight at a time, by semi-implicit Euler. Each pack takes all its sub-steps at once.

use std::sync::{Mutex, PoisonError};

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use throng_exec::{Crew, LANES, lane_numbers, vectorized};

use crate::{
    BodyId,
    attractor::Pull,
    dimension::Dimension,
    lanes::Lanes,
    math,
    state::{Bodies, Pack, State, Zone},
};

const PACKS_PER_JOB: usize = 256;

#[derive(Default)]
pub(super) struct Integrator<const N: usize> {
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
}

impl<const N: usize> Integrator<N> {
    pub fn integrate<D: Dimension<N>>(
        &mut self,
        crew: Crew,
        simd: throng_exec::Simd,
        state: &mut State<N, D>,
        dt: f32,
    ) {
        self.pulls.clear();
        self.pulls.extend(state.attractors.live_slots().map(|slot| state.attractors[slot]));
        let State { gravity, substeps, .. } = *state;
        let conditions = Conditions { gravity, pulls: &self.pulls, substeps, h: dt / substeps as f32 };

        let Bodies { pool, zones, slots, packs } = &mut state.bodies;
        let moving: usize = zones.rows(Zone::Moving).len();
        self.halted.clear();
        let halted: Mutex<&mut Vec<BodyId>> = Mutex::new(&mut self.halted);
        crew.each(packs[..moving.div_ceil(LANES)].chunks_mut(PACKS_PER_JOB).enumerate(), |(job, packs)| {
            vectorized!(simd, simd => for (number, pack) in packs.iter_mut().enumerate() {
                let first: usize = (job * PACKS_PER_JOB + number) * LANES;
                let mut lanes: u64 = advance(simd, pack, lane_numbers(simd).simd_lt((moving - first) as u32), &conditions);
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
    pack: &mut Pack<N, D>,
    moving: mask32x8<S>,
    conditions: &Conditions<'_, N>,
) -> u64 {
    let [dynamic] = pack.dynamic.load(simd);
    let [linear_keep, angular_keep] = math::scale(pack.damping.load(simd), dynamic * conditions.h);
    let (linear_keep, angular_keep) = ((linear_keep + 1.0).recip(), (angular_keep + 1.0).recip());

    let (start, arm): ([f32x8<S>; N], [f32x8<S>; N]) =
        (pack.position.load(simd), D::rotate_lanes(simd, &pack.rotation, pack.center.load(simd)));
    let (mut travel, velocity) = fly(simd, pack, math::add(start, arm), linear_keep, conditions);

    let turning: mask32x8<S> = moving & (pack.spin.nonzero(simd) | pack.torque.nonzero(simd));
    let (rotation, spin) = (pack.rotation, pack.spin);
    if turning.any_true() {
        for _ in 0..conditions.substeps {
            D::turn(simd, pack, conditions.h, angular_keep);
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

    let (mut new_position, mut new_velocity): (Lanes<[f32; N]>, Lanes<[f32; N]>) = (Lanes::ZERO, Lanes::ZERO);
    new_position.store(math::add(start, travel));
    new_velocity.store(velocity);
    let finite = new_position.finite(simd)
        & new_velocity.finite(simd)
        & pack.rotation.finite(simd)
        & pack.spin.finite(simd);
    pack.position.blend(simd, moving & finite, &new_position);
    pack.velocity.blend(simd, moving & finite, &new_velocity);
    // Only moving bodies hold forces, and most hold none: unwritten lines stay clean in the cache.
    if (pack.force.nonzero(simd) | pack.torque.nonzero(simd)).any_true() {
        (pack.force, pack.torque) = (Lanes::ZERO, Lanes::ZERO);
    }

    let halted: mask32x8<S> = moving & !finite;
    if halted.any_true() {
        pack.rotation.blend(simd, halted, &rotation);
        pack.velocity.blend(simd, halted, &Lanes::ZERO);
        pack.spin.blend(simd, halted, &Lanes::ZERO);
    }
    halted.to_bitmask()
}

/// How far the centres of mass travel from `centers`, and their velocities at the end. The travel is
/// summed apart from the position, whose rounding could swallow each sub-step's share.
#[inline(always)]
fn fly<S: Simd, const N: usize, D: Dimension<N>>(
    simd: S,
    pack: &Pack<N, D>,
    centers: [f32x8<S>; N],
    keep: f32x8<S>,
    conditions: &Conditions<'_, N>,
) -> ([f32x8<S>; N], [f32x8<S>; N]) {
    let ([dynamic], [inverse_mass]) = (pack.dynamic.load(simd), pack.inverse_mass.load(simd));
    let mut steady: [f32x8<S>; N] = math::scale(pack.force.load(simd), inverse_mass);
    for axis in 0..N {
        steady[axis] += dynamic * conditions.gravity[axis];
    }
    let (mut travel, mut velocity) = ([f32x8::splat(simd, 0.0); N], pack.velocity.load(simd));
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
