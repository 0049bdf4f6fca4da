//! The first half of a sub-step: forces change each particle's velocity, which gives it a displacement.
//!
//! Every particle sums its own contacts, from the positions at the start of the sub-step. So the order of
//! the particles does not matter, and the two sides of a contact get opposite forces to the last bit.
//!
//! # Time integration
//!
//! The scheme is semi-implicit Euler with the numerical damping of Tchamwa and Wielgosz (1997):
//!
//! ```text
//! Δv = h (Σ f / m + g)
//! v ← v + Δv
//! Δx = h (v + α Δv)
//! ```
//!
//! # Stability
//!
//! For a mode of vibration with the angular frequency `ω`, a sub-step multiplies `(x, h v)` by a matrix with
//! the trace `2 − (1 + α) ω² h²` and the determinant `1 − α ω² h²`. Its eigenvalues are inside the unit
//! circle if
//!
//! ```text
//! (1 + 2 α) ω² h² < 4
//! ```
//!
//! A lone contact has `ω² h² ≤ κ`, but more contacts raise the frequency. So the contact law divides each
//! particle's mass by a *crowding factor* `c`, as in mass splitting. Where equal particles each have `z`
//! contacts spread evenly over `N` dimensions, `ω² h² ≤ κ z / (N c)`. With `c ≥ 0.39 z / N`, the left side
//! of the bound is at most 3.23.

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_exec::LANES;

use super::{
    contact::ContactSums,
    jobs::Job,
    neighbours::JobLists,
    records::{self, ExtraRecord, Record, WideParticle},
};
use crate::{
    base::check::MAX_LENGTH,
    math::{self, WideVector, wide, wide_vector},
    state::{AttractorRecord, particles::Column},
};

/// `κ`: the dimensionless contact stiffness. In one sub-step, a lone contact with the overlap `δ` adds
/// `κ δ / h` to the speed at which its particles separate.
pub(super) const STIFFNESS: f32 = 0.84;

/// `α`: the displacement anticipates this fraction of the next change in velocity. That damps the fastest
/// vibrations of a pile, and leaves its bulk motion alone.
pub(super) const NUMERICAL_DAMPING: f32 = 0.25;

/// The crowding factor for each contact per dimension. It keeps a pile within the stability bound.
const CROWDING_PER_CONTACT: f32 = 0.39;

/// The crowding factor rises at once, but decays by only this factor in each sub-step. Otherwise contacts
/// that open and close would make the stiffness flicker.
const CROWDING_DECAY: f32 = 1.0 - 1.0 / 64.0;

/// Friction multiplies the crowding factor by this, to allow for the stiffness of the tangential springs.
const FRICTION_CROWDING: f32 = 1.3;

/// Velocities are clamped to this, and displacements to [`MAX_LENGTH`], so that nothing overflows.
const MAX_SPEED: f32 = 1e18;

/// Damping rounds slower velocities to zero, before they reach the subnormal numbers that slow some
/// processors down.
const MIN_SPEED: f32 = 1e-18;

/// The inputs of the force pass, which all jobs share.
pub(super) struct ForcePass<'a, const N: usize> {
    /// The length of a sub-step, in seconds.
    pub h: f32,
    /// Turns a scaled force into the true force times `h²`.
    pub force_scale: f32,
    pub gravity: [f32; N],
    pub attractors: &'a [AttractorRecord<N>],
    pub friction: f32,
    /// The fraction of a velocity that is left after one sub-step of damping.
    pub damping_factor: f32,
    pub masses: &'a Column<f32>,
    /// The contact radius, if all particles have the same.
    pub uniform_radius: Option<f32>,
    pub records: &'a [Record],
    pub extras: &'a [ExtraRecord],
}

/// One job's slices of the arrays that the force pass writes.
pub(super) struct ForceOutput<'a, const N: usize> {
    pub job: Job,
    pub velocities: &'a mut [WideVector<N>],
    pub displacements: &'a mut [WideVector<N>],
    pub shears: &'a mut [WideVector<N>],
    pub crowding: &'a mut [[f32; LANES]],
    pub peak_forces: &'a mut [[u32; LANES]],
}

impl<const N: usize> ForcePass<'_, N> {
    #[inline(always)]
    pub fn run<S: Simd>(&self, simd: S, lists: &JobLists, output: &mut ForceOutput<'_, N>) {
        match self.uniform_radius {
            _ if self.friction > 0.0 => self.sum_contacts::<S, true, true>(simd, lists, output),
            None => self.sum_contacts::<S, true, false>(simd, lists, output),
            Some(_) => self.sum_contacts::<S, false, false>(simd, lists, output),
        }
        self.integrate_velocities(simd, output);
    }

    /// Sums each particle's scaled contact forces, and leaves the sum in `displacements` for
    /// [`Self::integrate_velocities`]. Unless `READ_RADII` is set, all particles have the uniform radius.
    #[inline(always)]
    fn sum_contacts<S: Simd, const READ_RADII: bool, const FRICTION: bool>(
        &self,
        simd: S,
        lists: &JobLists,
        ForceOutput { job, displacements, shears, crowding, peak_forces, .. }: &mut ForceOutput<'_, N>,
    ) {
        let radius = f32x8::splat(simd, self.uniform_radius.unwrap_or(0.0));
        let min_crowding = f32x8::splat(simd, if FRICTION { FRICTION_CROWDING } else { 1.0 });
        let has_extras = FRICTION || READ_RADII && N == 3;
        // Where there are no extra records, the main ones stand in for them and are ignored.
        let extras = if has_extras { self.extras } else { self.records };
        let own_records = self.records[job.start..].as_chunks::<LANES>().0.iter();
        let own_blocks = own_records.zip(extras[job.start..].as_chunks::<LANES>().0);
        for (block, (records, own_extras)) in job.blocks().zip(own_blocks) {
            let own =
                WideParticle::load(records.each_ref(), has_extras.then_some(own_extras.each_ref()), radius);
            let mut sums = ContactSums::<S, N>::new(simd);
            for (records, extras) in lists.gather(block, self.records).zip(lists.gather(block, extras)) {
                let other = WideParticle::load(records, has_extras.then_some(extras), radius);
                let radius_sum =
                    if READ_RADII { own.contact_radius + other.contact_radius } else { radius + radius };
                sums.add::<FRICTION>(&own, &other, radius_sum, self.friction);
            }
            wide_vector::store(&mut displacements[block], sums.total_force());
            let peak_force =
                sums.peak_force::<FRICTION>(if READ_RADII { own.contact_radius } else { radius });
            peak_force.to_bits().store_array(&mut peak_forces[block]);

            let needed = sums.contact_count * (min_crowding * (CROWDING_PER_CONTACT / N as f32));
            let decayed = f32x8::load_array_ref(simd, &crowding[block]) * CROWDING_DECAY;
            wide::max(needed, wide::max(decayed, min_crowding)).store_array(&mut crowding[block]);
            if FRICTION {
                wide_vector::store(&mut shears[block], sums.shear_after_slip(&own));
            }
        }
    }

    /// Applies the summed forces, gravity, attractors and damping to the velocities, and replaces each sum
    /// with the particle's displacement.
    #[inline(always)]
    fn integrate_velocities<S: Simd>(
        &self,
        simd: S,
        ForceOutput { job, velocities, displacements, .. }: &mut ForceOutput<'_, N>,
    ) {
        let Self { h, damping_factor, attractors, .. } = *self;
        let impulse_scale = self.force_scale / h;
        let gravity_change = math::scale(self.gravity, h);
        let records = self.records[job.start..].as_chunks::<LANES>().0;
        for (((block, records), velocities), displacements) in
            job.blocks().zip(records).zip(velocities.iter_mut()).zip(displacements.iter_mut())
        {
            let inverse_mass = self.masses.load(simd, job.first_row(block)).recip();
            let force_per_mass = math::scale(wide_vector::load(simd, displacements), inverse_mass);
            let mut velocity = wide_vector::load(simd, velocities);
            // Attractors are left out of the term α Δv, which would make orbits decay.
            for attractor in attractors {
                let acceleration = attractor.at(simd, records::positions(simd, records));
                velocity = math::add(velocity, math::scale(acceleration, h));
            }
            let mut displacement = force_per_mass;
            for axis in 0..N {
                let velocity_change = force_per_mass[axis] * impulse_scale + gravity_change[axis];
                velocity[axis] =
                    wide::clamp_abs(velocity[axis] + velocity_change, f32x8::splat(simd, MAX_SPEED));
                if damping_factor < 1.0 {
                    velocity[axis] = wide::masked(
                        velocity[axis].abs().simd_gt(MIN_SPEED),
                        velocity[axis] * damping_factor,
                    );
                }
                displacement[axis] = wide::clamp_abs(
                    (velocity[axis] + velocity_change * NUMERICAL_DAMPING) * h,
                    f32x8::splat(simd, MAX_LENGTH),
                );
            }
            wide_vector::store(velocities, velocity);
            wide_vector::store(displacements, displacement);
        }
    }
}
