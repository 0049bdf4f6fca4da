//! Contacts that bounce: one impulse, in the sub-step that would close the gap, and nothing else.
//!
//! With a restitution of 1 each impulse is a reflection, which keeps energy exactly, in whatever order
//! impulses come and however many act on one body. So there is no speed below which a bounce is dropped.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

use super::{
    batch::{Batch, Levers, Pairs},
    bodies::Bodies,
};
use crate::{math, wide};

/// Before a sub-step of `h` seconds.
#[inline(always)]
pub(super) fn bounce<S: Simd, const P: usize>(
    simd: S,
    batches: &mut [Batch<P>],
    bodies: &mut Bodies<'_>,
    h: f32,
) {
    let zero: f32x8<S> = f32x8::splat(simd, 0.0);
    for batch in batches {
        let levers: Levers<S, P> = batch.levers(simd);
        let mut travels: Pairs<S> = batch.gather(simd, bodies.travels);
        let (before, kicks): (Pairs<S>, Pairs<S>) =
            (batch.gather(simd, bodies.velocities), batch.gather(simd, bodies.kicks));
        let gaps: [f32x8<S>; P] = batch.measure(simd, &levers, &travels);
        let (mut gaps_after, mut approaches) = (gaps, gaps);
        for point in 0..P {
            let (parting, kick) = (levers.parting(&before, point), levers.parting(&kicks, point));
            gaps_after[point] = gaps[point] + (parting + kick) * h;
            // Semi-implicit Euler keeps the energy of the velocity halfway through its kick.
            approaches[point] =
                wide::only(gaps_after[point].simd_lt(0.0), wide::positive(-(parting + kick * 0.5)));
        }
        batch.gaps.store(gaps_after);
        let hits: mask32x8<S> = approaches[0].simd_gt(0.0) | approaches[P - 1].simd_gt(0.0);
        if hits.all_false() {
            continue;
        }

        let ([restitution], [total]) = (batch.restitution.load(simd), batch.total_impulse.load(simd));
        let impulses: [f32x8<S>; P] = stopping(&levers, batch.masses.load(simd), approaches);
        let (impulses, mut after) = (math::scale(impulses, restitution + 1.0), before);
        let load: f32x8<S> = if P == 2 { impulses[0] + impulses[P - 1] } else { impulses[0] };
        levers.push(&mut after, impulses);
        batch.rub(&levers, &mut after, load, zero);
        batch.total_impulse.store([total + load]);
        batch.scatter(bodies.velocities, after);
        // A bounce is not to be repeated by the next sub-step's warm start.
        let [a, b]: Pairs<S> = batch.gather(simd, bodies.unpushed);
        let gains: Pairs<S> = [math::sub(after[0], before[0]), math::sub(after[1], before[1])];
        batch.scatter(bodies.unpushed, [math::add(a, gains[0]), math::add(b, gains[1])]);

        // It came early, by the gap. Closing this share of that gives the height of a bounce on time.
        let early: f32x8<S> = wide::only(hits, wide::positive(wide::least(gaps[0], gaps[P - 1])));
        let closing: f32x8<S> = early * (restitution * restitution - 1.0);
        let mass: f32x8<S> = wide::inverse(levers.inverse_masses[0] + levers.inverse_masses[1]);
        levers.apply(&mut travels, math::scale(levers.normal, closing * mass), [zero; 2]);
        batch.scatter(bodies.travels, travels);
    }
}

/// The impulses that stop both points together, or if one would have to pull, the harder hit alone.
#[inline(always)]
fn stopping<S: Simd, const P: usize>(
    levers: &Levers<S, P>,
    masses: [f32x8<S>; P],
    approaches: [f32x8<S>; P],
) -> [f32x8<S>; P] {
    let mut impulses: [f32x8<S>; P] = masses;
    if P == 1 {
        impulses[0] *= approaches[0];
        return impulses;
    }
    // In units of each point's own response, so that nothing overflows with the bodies' masses.
    let (first, second) = (approaches[0] * masses[0], approaches[P - 1] * masses[P - 1]);
    let coupling: f32x8<S> = levers.coupling(0, P - 1);
    let (on_first, on_second) = (coupling * masses[0], coupling * masses[P - 1]);
    let determinant: f32x8<S> = -(on_first * on_second) + 1.0;
    let both: [f32x8<S>; 2] =
        [(first - on_first * second) / determinant, (second - on_second * first) / determinant];
    let together: mask32x8<S> = determinant.simd_gt(1e-3)
        & wide::least(first, second).simd_gt(0.0)
        & both[0].simd_ge(0.0)
        & both[1].simd_ge(0.0);
    let first_leads: mask32x8<S> = (first * approaches[0]).simd_ge(second * approaches[P - 1]);
    impulses[0] = together.select(both[0], wide::only(first_leads, first));
    impulses[P - 1] = together.select(both[1], wide::only(!first_leads, second));
    impulses
}
