//! Time integration: the summed forces change each particle's velocity, which gives it a displacement.
//!
//! The scheme is semi-implicit Euler with the numerical damping of Tchamwa and Wielgosz (1997):
//!
//! ```text
//! Δv = h (Σ f / m + g)
//! v ← v + Δv
//! Δx = h v + α hₛ Δv
//! ```
//!
//! The last term damps contacts as a dashpot would, without reading a neighbour's velocity. The fewer
//! contacts a particle has, the greater the `α` that is stable, and with one it is enough to leave no bounce.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};
use throng_exec::{LANES, greater};

use super::{
    StepPlan,
    colliders::{JobMotions, ParticleProperties},
    forces::{ForcePass, NEGLIGIBLE},
    records,
    strays::{BulkMotion, MAX_CLOSING},
    unloading::excess_energy,
};
use crate::{
    base::check::MAX_LENGTH,
    math::{self, WideVector, wide, wide_vector},
    solver::ForceField,
    state::particles::{GRAIN, full_contact_radii},
};

/// `α`: the displacement anticipates this fraction of the next change in velocity. That damps the fastest
/// vibrations of a pile, and leaves its bulk motion alone.
const NUMERICAL_DAMPING: f32 = 0.25;

/// The greatest `α` that is stable with two contacts.
const CHAIN_DAMPING: f32 = 0.45;

/// In the measure of a job's overlap, each block has this weight against those before it. The bottom of a
/// pile thus counts in full, and a single impact does not.
const OVERLAP_WEIGHT: f32 = 0.25;

/// Velocities are clamped to this, and displacements to [`MAX_LENGTH`], so that nothing overflows.
pub(super) const MAX_SPEED: f32 = 1e18;

/// Damping rounds slower velocities to zero, before they reach the subnormal numbers that slow some
/// processors down.
const MIN_SPEED: f32 = 1e-18;

/// What the force pass found in one job.
#[derive(Clone, Copy, Default)]
pub(super) struct ForceSummary {
    /// The greatest running mean of the particles' deepest overlaps, in radii.
    pub overlap: f32,
    /// The sum of each grain's [`excess_energy`], if there is friction.
    pub energy: f32,
    pub has_strays: bool,
}

/// The constants with which one job's blocks are advanced, and what has been found in them so far.
pub(super) struct VelocityStep<'a, S: Simd, const N: usize> {
    particles: ParticleProperties<'a>,
    h: f32,
    /// Turns a scaled force over a mass into a change of velocity.
    impulse_scale: f32,
    gravity_change: [f32; N],
    uniform_inverse_mass: Option<f32>,
    damping_factor: Option<f32>,
    /// `α hₛ` for a particle in a pile, for one with one contact, and for one with two.
    anticipations: [f32; 3],
    bulk: BulkMotion<N>,
    /// If radii differ, the contact radii by which a particle may deviate from the bulk.
    max_deviation_in_radii: Option<f32>,
    has_friction: bool,

    mean_overlap: f32x8<S>,
    max_overlap: f32x8<S>,
    energy: f32x8<S>,
    all_marks: u8,
}

impl<'a, S: Simd, const N: usize> VelocityStep<'a, S, N> {
    /// The caller's constants let the compiler leave out what cannot apply. `is_plain` says that the
    /// particles are of one size and mass, and have no damping.
    #[inline(always)]
    pub fn new(simd: S, pass: &ForcePass<'a, N>, is_plain: bool, may_have_friction: bool) -> Self {
        let StepPlan { h, stiff_substep, force_scale, .. } = *pass.plan;
        let ParticleProperties { masses, radii, settings, .. } = pass.particles;
        let chain_damping = pass.lone_damping.clamp(NUMERICAL_DAMPING, CHAIN_DAMPING);
        let has_small = !is_plain && pass.bulk.is_some() && radii.uniform().is_none();
        let zero = f32x8::splat(simd, 0.0);
        Self {
            particles: pass.particles,
            h,
            impulse_scale: force_scale / h,
            gravity_change: math::scale(pass.field.gravity, h),
            uniform_inverse_mass: (is_plain || masses.uniform().is_some()).then_some(masses.get(0).recip()),
            damping_factor: (!is_plain && pass.damping_factor < 1.0).then_some(pass.damping_factor),
            anticipations: math::scale([NUMERICAL_DAMPING, pass.lone_damping, chain_damping], stiff_substep),
            bulk: pass.bulk.unwrap_or(BulkMotion { displacement: [0.0; N], max_deviation: f32::INFINITY }),
            max_deviation_in_radii: has_small.then_some(MAX_CLOSING * h / stiff_substep),
            has_friction: may_have_friction && settings.friction > 0.0,
            mean_overlap: zero,
            max_overlap: zero,
            energy: zero,
            all_marks: 0,
        }
    }

    /// Applies the scaled `force`, gravity and damping to the block from `row`, finds its displacements, and
    /// marks its strays.
    #[inline(always)]
    pub fn advance(
        &mut self,
        (row, live): (usize, mask32x8<S>),
        force: [f32x8<S>; N],
        overlaps: &[u32; LANES],
        (velocities, displacements, marks): (&mut WideVector<N>, &mut WideVector<N>, &mut u8),
    ) {
        let simd = force[0].simd;
        let splat = |value: f32| f32x8::splat(simd, value);
        let ParticleProperties { masses, radii, kinds, .. } = self.particles;
        let overlap = u32x8::load_array_ref(simd, overlaps);
        self.mean_overlap = self.mean_overlap * (1.0 - OVERLAP_WEIGHT)
            + (wide::masked(live, f32x8::from_bits(overlap & !3)) + NEGLIGIBLE) * OVERLAP_WEIGHT;
        self.max_overlap = wide::max(self.mean_overlap, self.max_overlap);
        if self.has_friction {
            let is_grain = live & kinds.load(simd, row).simd_eq(GRAIN);
            self.energy += wide::masked(is_grain, excess_energy(simd, overlaps));
        }

        let [in_pile, alone, in_chain] = wide::splat(simd, self.anticipations);
        let anticipation =
            (overlap & 1).simd_eq(0).select((overlap & 2).simd_eq(0).select(in_pile, in_chain), alone);
        let inverse_mass = if let Some(uniform) = self.uniform_inverse_mass {
            splat(uniform)
        } else {
            masses.load(simd, row).recip()
        };
        let mut velocity = wide_vector::load(simd, velocities);
        let mut displacement = velocity;
        for axis in 0..N {
            let change = force[axis] * inverse_mass * self.impulse_scale + self.gravity_change[axis];
            velocity[axis] = wide::clamp_abs(velocity[axis] + change, splat(MAX_SPEED));
            if let Some(factor) = self.damping_factor {
                velocity[axis] =
                    wide::masked(velocity[axis].abs().simd_gt(MIN_SPEED), velocity[axis] * factor);
            }
            displacement[axis] =
                wide::clamp_abs(velocity[axis] * self.h + change * anticipation, splat(MAX_LENGTH));
        }
        wide_vector::store(velocities, velocity);
        wide_vector::store(displacements, displacement);

        let deviation = math::sub(displacement, wide::splat(simd, self.bulk.displacement));
        let mut limit = splat(self.bulk.max_deviation);
        if let Some(in_radii) = self.max_deviation_in_radii {
            limit = wide::min(full_contact_radii(simd, radii, kinds, row) * in_radii, limit);
        }
        *marks |= (live & math::dot(deviation, deviation).simd_gt(limit * limit)).to_bitmask() as u8;
        self.all_marks |= *marks;
    }

    #[inline(always)]
    pub fn summary(self) -> ForceSummary {
        ForceSummary {
            overlap: self.max_overlap.to_array().into_iter().fold(0.0, greater),
            energy: self.energy.to_array().into_iter().sum(),
            has_strays: self.all_marks != 0,
        }
    }
}

/// Applies the attractors to one job's velocities for `h` seconds. They are left out of the term `α Δv`, which
/// would make orbits decay.
#[inline(always)]
pub(super) fn attract<S: Simd, const N: usize>(
    simd: S,
    field: &ForceField<N>,
    h: f32,
    JobMotions { job, records, velocities, .. }: &mut JobMotions<'_, N>,
) {
    for (records, velocities) in records.iter().zip(&mut velocities[job.blocks()]) {
        let acceleration =
            field.add_attraction(simd, wide::splat(simd, [0.0; N]), records::positions(simd, records));
        let velocity = math::add(wide_vector::load(simd, velocities), math::scale(acceleration, h));
        wide_vector::store(velocities, velocity);
    }
}
