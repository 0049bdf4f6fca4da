//! Contacts that bounce: one impulse, in the sub-step that would close the gap, and nothing else.
//!
//! With a restitution of 1 each impulse is a reflection, which keeps energy exactly, in whatever order
//! impulses come and however many act on one body. So there is no speed below which a bounce is dropped.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

use super::{Jacobians, SolverKernels, WideMotions, batch::Batch, bodies::Bodies};
use crate::math::{self, wide};

/// Before a sub-step of `h` seconds.
#[inline(always)]
pub(super) fn bounce<S: Simd, const N: usize, D: SolverKernels<N>, const P: usize>(
    simd: S,
    batch: &mut Batch<impl Jacobians<N, D, P>, P>,
    bodies: &mut Bodies<'_, N, D>,
    h: f32,
) {
    let (mut travels, before): (WideMotions<S>, WideMotions<S>) =
        (batch.gather(simd, bodies.travels), batch.gather(simd, bodies.velocities));
    let separations: [f32x8<S>; P] =
        math::add(batch.initial_separations.load(simd), batch.jacobians.normal_velocity(&travels));
    let (normal_velocities, kicks) = (
        batch.jacobians.normal_velocity(&before),
        batch.jacobians.normal_velocity(&batch.gather(simd, bodies.kicks)),
    );
    let (mut separations_after, mut approaches, mut hits) =
        (separations, separations, mask32x8::splat(simd, false));
    for point in 0..P {
        separations_after[point] = separations[point] + (normal_velocities[point] + kicks[point]) * h;
        // Semi-implicit Euler keeps the energy of the velocity halfway through its kick.
        let approach: f32x8<S> = wide::max_zero(-(normal_velocities[point] + kicks[point] * 0.5));
        approaches[point] = wide::masked(separations_after[point].simd_lt(0.0), approach);
        hits |= approaches[point].simd_gt(0.0);
    }
    batch.separations.store(separations_after);
    if hits.all_false() {
        return;
    }

    let ([restitution], [total]) = (batch.restitution.load(simd), batch.total_impulse.load(simd));
    let impulses: [f32x8<S>; P] = batch.jacobians.stopping(batch.masses.load(simd), approaches);
    let (impulses, mut after) = (math::scale(impulses, restitution + 1.0), before);
    batch.jacobians.push(&mut after, impulses);
    batch.jacobians.solve_friction(&mut after, impulses);
    batch.jacobians.forget_friction();
    batch.total_impulse.store([total + math::sum(impulses)]);
    batch.scatter(bodies.velocities, after);
    // A bounce is not to be repeated by the next sub-step's warm start.
    let [a, b]: WideMotions<S> = batch.gather(simd, bodies.unpushed);
    let gains: WideMotions<S> = [math::sub(after[0], before[0]), math::sub(after[1], before[1])];
    batch.scatter(bodies.unpushed, [math::add(a, gains[0]), math::add(b, gains[1])]);

    // It came early, by the gap. Closing this share of that gives the height of a bounce on time.
    let early: f32x8<S> = wide::masked(hits, wide::max_zero(wide::min_of(separations)));
    let closing: f32x8<S> = early * (restitution * restitution - 1.0);
    let inverse_masses: [f32x8<S>; 2] = batch.jacobians.inverse_masses(simd);
    let shift: [f32x8<S>; N] =
        math::scale(batch.jacobians.normal(simd), closing * wide::recip_or_zero(math::sum(inverse_masses)));
    for axis in 0..N {
        travels[0][axis] -= shift[axis] * inverse_masses[0];
        travels[1][axis] += shift[axis] * inverse_masses[1];
    }
    batch.scatter(bodies.travels, travels);
}
