//! Contacts that hold: the soft step of Erin Catto's "Solver2D" (2024). In each sub-step a stiff, damped
//! spring pushes overlaps apart, the bodies move, and a rigid pass takes back the speed that the spring gave.

use std::f32::consts::TAU;

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use throng_exec::lesser;

use super::{Jacobians, Pass, SolverKernels, WideMotions, batch::Batch};
use crate::{
    base::Tolerances,
    math::{self, wide},
};

const MAX_HERTZ: f32 = 240.0;
const DAMPING_RATIO: f32 = 15.0;

/// Against a body that does not yield, the spring's frequency is this many times higher.
const FIRMNESS: f32 = 2.0;

#[derive(Clone, Copy)]
struct Spring {
    /// The speed to part at, for each length of overlap.
    rate: f32,
    /// The share of a rigid contact's impulse that it gives.
    hardness: f32,
}

impl Spring {
    /// One step of implicit Euler on a damped spring.
    fn new(hertz: f32, h: f32) -> Self {
        let omega: f32 = TAU * hertz;
        let resistance: f32 = 2.0 * DAMPING_RATIO + h * omega;
        let hardness: f32 = h * omega * resistance / (1.0 + h * omega * resistance);
        Self { rate: hardness * omega / resistance, hardness }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Substep {
    /// Its length, in seconds.
    pub h: f32,
    pub is_last: bool,
    pub slop: f32,
    per_second: f32,
    /// A gap that is more than rounding.
    clear: f32,
    soft: Spring,
    firm: Spring,
    max_push_speed: f32,
}

impl Substep {
    /// The spring goes through `cycles` in a sub-step.
    pub fn new(h: f32, cycles: f32, tolerances: &Tolerances) -> Self {
        let hertz: f32 = lesser(cycles / h, MAX_HERTZ);
        let (soft, firm) = (Spring::new(hertz, h), Spring::new(FIRMNESS * hertz, h));
        Self {
            h,
            is_last: false,
            slop: tolerances.slop,
            clear: 0.01 * tolerances.slop,
            per_second: 1.0 / h,
            soft,
            firm,
            max_push_speed: tolerances.max_push_speed,
        }
    }

    /// The rate and the hardness of the springs between these bodies.
    #[inline(always)]
    pub fn springs<S: Simd>(&self, inverse_masses: [f32x8<S>; 2]) -> [f32x8<S>; 2] {
        let (simd, Self { soft, firm, .. }) = (inverse_masses[0].simd, self);
        let is_firm: mask32x8<S> = wide::min_of(inverse_masses).simd_eq(0.0);
        [
            is_firm.select(f32x8::splat(simd, firm.rate), f32x8::splat(simd, soft.rate)),
            is_firm.select(f32x8::splat(simd, firm.hardness), f32x8::splat(simd, soft.hardness)),
        ]
    }
}

/// Before the bodies move. A point with a gap may close it, and no more.
#[inline(always)]
pub(super) fn push<S: Simd, const N: usize, D: SolverKernels<N>, const P: usize>(
    simd: S,
    batch: &mut Batch<impl Jacobians<N, D, P>, P>,
    all: &mut [D::Motion],
    substep: &Substep,
) {
    let splat = |value: f32| f32x8::splat(simd, value);
    let mut velocities: WideMotions<S> = batch.gather(simd, all);
    let [rate, hardness] = substep.springs(batch.jacobians.inverse_masses(simd));
    let [masses, separations, before]: [[f32x8<S>; P]; 3] =
        [batch.masses.load(simd), batch.separations.load(simd), batch.impulses.load(simd)];
    let (mut alone, mut responses, normal_velocities) =
        (before, masses, batch.jacobians.normal_velocity(&velocities));
    for point in 0..P {
        let is_open: mask32x8<S> = separations[point].simd_gt(0.0);
        let bias: f32x8<S> = is_open.select(
            separations[point] * substep.per_second,
            wide::max(separations[point] * rate, splat(-substep.max_push_speed)),
        );
        let hardness: f32x8<S> = is_open.select(splat(1.0), hardness);
        responses[point] = hardness * masses[point];
        alone[point] =
            hardness * before[point] - masses[point] * bias - responses[point] * normal_velocities[point];
    }
    let impulses: [f32x8<S>; P] = batch.jacobians.solve_block(Pass::Spring, before, alone, responses);
    batch.jacobians.push(&mut velocities, math::sub(impulses, before));
    batch.impulses.store(impulses);
    batch.scatter(all, velocities);
}

/// After the bodies move: the same without the spring, and friction.
#[inline(always)]
pub(super) fn relax<S: Simd, const N: usize, D: SolverKernels<N>, const P: usize>(
    simd: S,
    batch: &mut Batch<impl Jacobians<N, D, P>, P>,
    all: &mut [D::Motion],
    travels: &[D::Motion],
    substep: &Substep,
) {
    // A gap that would close only after the step is the next step's business, and may be a near miss.
    let too_far: f32 = if substep.is_last { substep.clear } else { f32::INFINITY };
    let separations: [f32x8<S>; P] = math::add(
        batch.initial_separations.load(simd),
        batch.jacobians.normal_velocity(&batch.gather(simd, travels)),
    );
    batch.separations.store(separations);
    let mut velocities: WideMotions<S> = batch.gather(simd, all);
    let [mut masses, before]: [[f32x8<S>; P]; 2] = [batch.masses.load(simd), batch.impulses.load(simd)];
    let (mut alone, normal_velocities) = (before, batch.jacobians.normal_velocity(&velocities));
    for point in 0..P {
        masses[point] =
            wide::masked(separations[point].simd_le(too_far) | before[point].simd_gt(0.0), masses[point]);
        alone[point] -= masses[point]
            * (wide::max_zero(separations[point]) * substep.per_second + normal_velocities[point]);
    }
    let impulses: [f32x8<S>; P] = batch.jacobians.solve_block(Pass::Rigid, before, alone, masses);
    batch.jacobians.push(&mut velocities, math::sub(impulses, before));
    batch.impulses.store(impulses);
    batch.jacobians.solve_friction(&mut velocities, impulses);
    let [total] = batch.total_impulse.load(simd);
    batch.total_impulse.store([total + math::sum(impulses)]);
    batch.scatter(all, velocities);
}
