//! Bouncing contacts. Each gets one impulse, in the sub-step that would make it overlap, and has no spring
//! and no warm start. The narrow phase decides which contacts bounce and which rest.
//!
//! With an approach speed `u = -vn` and a restitution `e`:
//!
//! ```text
//! λ  = (1 + e) K⁻¹ u
//! ΔE = -λ·u + λᵀ K λ / 2 = -(1 - e²) uᵀ K⁻¹ u / 2
//! ```
//!
//! At `e = 1` each impulse is a reflection, which keeps energy exactly, in whatever order the impulses come
//! and however many act on one body. So no speed threshold is needed to drop small bounces.

use fearless_simd::{Simd, mask32x8, prelude::*};

use super::{Jacobians, SolverBodies, SolverKernels, batch::Batch};
use crate::math::{self, wide};

/// Bounces the contacts that would overlap after the next sub-step, of `h` seconds. This runs before that
/// sub-step integrates velocities.
#[inline(always)]
pub(super) fn apply_restitution<S: Simd, const N: usize, D: SolverKernels<N>, const P: usize>(
    simd: S,
    batch: &mut Batch<impl Jacobians<N, D, P>, P>,
    bodies: &mut SolverBodies<'_, N, D>,
    h: f32,
) {
    // Find the points that hit: those that approach, and have s + (vn + J a h) h < 0.
    let mut displacements = batch.gather(simd, bodies.displacements);
    let old_velocities = batch.gather(simd, bodies.velocities);
    let separations =
        math::add(batch.initial_separations.load(simd), batch.jacobians.normal_velocities(&displacements));
    let normal_velocities = batch.jacobians.normal_velocities(&old_velocities);
    let increments = batch.jacobians.normal_velocities(&batch.gather(simd, bodies.velocity_increments));
    let mut next_separations = separations;
    let mut approach_speeds = separations;
    let mut hits = mask32x8::splat(simd, false);
    for point in 0..P {
        next_separations[point] = separations[point] + (normal_velocities[point] + increments[point]) * h;
        // Semi-implicit Euler conserves the energy of v + a h / 2, so that is the velocity to reflect.
        let approach_speed = wide::max_zero(-(normal_velocities[point] + increments[point] * 0.5));
        approach_speeds[point] = wide::masked(next_separations[point].simd_lt(0.0), approach_speed);
        hits |= approach_speeds[point].simd_gt(0.0);
    }
    batch.separations.store(next_separations);
    if hits.all_false() {
        return;
    }

    // Apply the normal impulses, and the friction that they allow.
    let [restitution] = batch.restitution.load(simd);
    let [total_impulse] = batch.total_impulse.load(simd);
    let inelastic = batch.jacobians.inelastic_impulses(batch.normal_masses.load(simd), approach_speeds);
    let impulses = math::scale(inelastic, restitution + 1.0);
    let mut velocities = old_velocities;
    batch.jacobians.apply_normal_impulses(&mut velocities, impulses);
    batch.jacobians.solve_friction(&mut velocities, impulses, [0.0; 2]);
    batch.jacobians.clear_friction();
    batch.total_impulse.store([total_impulse + math::sum(impulses)]);
    batch.scatter(bodies.velocities, velocities);

    // The free velocities get the same change, or the warm start would repeat the bounce.
    let [free_a, free_b] = batch.gather(simd, bodies.free_velocities);
    let change_a = math::sub(velocities[0], old_velocities[0]);
    let change_b = math::sub(velocities[1], old_velocities[1]);
    batch.scatter(bodies.free_velocities, [math::add(free_a, change_a), math::add(free_b, change_b)]);

    // The bounce came early, at a separation s. A ball would now rise to e² u² / 2g + s, whereas a bounce at
    // the surface takes it to e² (u² / 2g + s). So the bodies are moved together by (1 - e²) s.
    let early_by = wide::masked(hits, wide::max_zero(wide::min_of(separations)));
    let correction = early_by * (restitution * restitution - 1.0);
    let inverse_masses = batch.jacobians.inverse_masses(simd);
    let shift = math::scale(
        batch.jacobians.normal(simd),
        correction * wide::recip_or_zero(math::sum(inverse_masses)),
    );
    for axis in 0..N {
        displacements[0][axis] -= shift[axis] * inverse_masses[0];
        displacements[1][axis] += shift[axis] * inverse_masses[1];
    }
    batch.scatter(bodies.displacements, displacements);
}
