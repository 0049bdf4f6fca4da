//! Contacts that hold: the soft step of Erin Catto's "Solver2D" (2024). In each sub-step a stiff, damped
//! spring pushes overlaps apart, the bodies move, and a rigid pass takes back the speed that the spring gave.

use std::f32::consts::TAU;

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use throng_exec::lesser;

use super::{
    batch::{Batch, Levers, Pairs},
    bodies::Bodies,
};
use crate::{tolerances::Tolerances, wide};

/// The spring's cycles in a sub-step. Much stiffer, and tall stacks start to hum.
const CYCLES_PER_SUBSTEP: f32 = 0.15;
const MAX_HERTZ: f32 = 240.0;
const DAMPING_RATIO: f32 = 10.0;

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
pub(super) struct Substep {
    /// Its length, in seconds.
    pub h: f32,
    per_second: f32,
    soft: Spring,
    firm: Spring,
    push_speed: f32,
}

impl Substep {
    pub fn new(h: f32, tolerances: &Tolerances) -> Self {
        let hertz: f32 = lesser(CYCLES_PER_SUBSTEP / h, MAX_HERTZ);
        let (soft, firm) = (Spring::new(hertz, h), Spring::new(FIRMNESS * hertz, h));
        Self { h, per_second: 1.0 / h, soft, firm, push_speed: tolerances.push_speed }
    }
}

/// Before the bodies move. A point with a gap may close it, and no more.
#[inline(always)]
pub(super) fn push<S: Simd, const P: usize>(
    simd: S,
    batches: &mut [Batch<P>],
    bodies: &mut Bodies<'_>,
    substep: Substep,
) {
    let splat = |value: f32| f32x8::splat(simd, value);
    for batch in batches {
        let (levers, mut velocities): (Levers<S, P>, Pairs<S>) =
            (batch.levers(simd), batch.gather(simd, bodies.velocities));
        let is_firm: mask32x8<S> =
            wide::least(levers.inverse_masses[0], levers.inverse_masses[1]).simd_eq(0.0);
        let rate: f32x8<S> = is_firm.select(splat(substep.firm.rate), splat(substep.soft.rate));
        let hardness: f32x8<S> = is_firm.select(splat(substep.firm.hardness), splat(substep.soft.hardness));
        let [masses, gaps, mut impulses]: [[f32x8<S>; P]; 3] =
            [batch.masses.load(simd), batch.gaps.load(simd), batch.impulses.load(simd)];
        for point in 0..P {
            let is_open: mask32x8<S> = gaps[point].simd_gt(0.0);
            let bias: f32x8<S> = is_open.select(
                gaps[point] * substep.per_second,
                wide::most(gaps[point] * rate, splat(-substep.push_speed)),
            );
            let hardness: f32x8<S> = is_open.select(splat(1.0), hardness);
            let wanted: f32x8<S> = hardness * impulses[point] - masses[point] * bias;
            let impulse: f32x8<S> =
                wide::positive(wanted - hardness * masses[point] * levers.parting(&velocities, point));
            levers.push(&mut velocities, point, impulse - impulses[point]);
            impulses[point] = impulse;
        }
        batch.impulses.store(impulses);
        batch.scatter(bodies.velocities, velocities);
    }
}

/// After the bodies move: the same without the spring, and friction.
#[inline(always)]
pub(super) fn relax<S: Simd, const P: usize>(
    simd: S,
    batches: &mut [Batch<P>],
    bodies: &mut Bodies<'_>,
    substep: Substep,
) {
    for batch in batches {
        let levers: Levers<S, P> = batch.levers(simd);
        let gaps: [f32x8<S>; P] = batch.measure(simd, &levers, &batch.gather(simd, bodies.travels));
        let mut velocities: Pairs<S> = batch.gather(simd, bodies.velocities);
        let [masses, mut impulses]: [[f32x8<S>; P]; 2] = [batch.masses.load(simd), batch.impulses.load(simd)];
        for point in 0..P {
            let wanted: f32x8<S> =
                impulses[point] - masses[point] * (wide::positive(gaps[point]) * substep.per_second);
            let impulse: f32x8<S> =
                wide::positive(wanted - masses[point] * levers.parting(&velocities, point));
            levers.push(&mut velocities, point, impulse - impulses[point]);
            impulses[point] = impulse;
        }
        let load: f32x8<S> = if P == 2 { impulses[0] + impulses[P - 1] } else { impulses[0] };
        let ([before], [total]) = (batch.friction_impulse.load(simd), batch.total_impulse.load(simd));
        batch.friction_impulse.store([batch.rub(&levers, &mut velocities, load, before)]);
        batch.total_impulse.store([total + load]);
        batch.gaps.store(gaps);
        batch.impulses.store(impulses);
        batch.scatter(bodies.velocities, velocities);
    }
}
