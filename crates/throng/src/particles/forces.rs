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
//! Δx = h v + α hₛ Δv
//! ```
//!
//! The last term damps contacts as a dashpot would, without reading a neighbour's velocity. The fewer
//! contacts a particle has, the greater the `α` that is stable, and with one it is enough to leave no bounce.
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

use fearless_simd::{Simd, f32x8, prelude::*, u32x8};
use throng_exec::{LANES, greater, vectorized};

use super::{
    StepPlan,
    colliders::{JobMotions, ParticleProperties},
    contact::{ContactSums, Friction},
    neighbours::JobLists,
    records::{self, Neighbourhood, WideParticle},
    strays::{BulkMotion, MAX_CLOSING},
    unloading::excess_energy,
    water::{GRAIN_DISTANCE, WaterLaw},
};
use crate::{
    base::check::MAX_LENGTH,
    math::{self, WideVector, wide, wide_vector},
    solver::ForceField,
    state::particles::{GRAIN, Settings, WATER_REACH, full_contact_radii},
};

/// `κ`: the dimensionless contact stiffness. In one sub-step, a lone contact with the overlap `δ` adds
/// `κ δ / h` to the speed at which its particles separate.
pub(super) const STIFFNESS: f32 = 0.84;

/// `α`: the displacement anticipates this fraction of the next change in velocity. That damps the fastest
/// vibrations of a pile, and leaves its bulk motion alone.
const NUMERICAL_DAMPING: f32 = 0.25;

/// The greatest `α` that is stable with two contacts.
const CHAIN_DAMPING: f32 = 0.45;

/// The crowding factor for each contact per dimension. It keeps a pile within the stability bound.
const CROWDING_PER_CONTACT: f32 = 0.39;

/// The crowding factor rises at once, but decays by only this factor in each sub-step. Otherwise contacts
/// that open and close would make the stiffness flicker.
const CROWDING_DECAY: f32 = 1.0 - 1.0 / 64.0;

/// Such flicker stays below this multiple of what is needed. A greater factor belongs to a pile that has
/// woken to stiffer contacts. That must not erupt, so its factor decays only at the second rate, per second.
const MAX_FLICKER: f32 = 1.6;
const WAKING_RATE: f32 = 4.0;

/// In the measure of a job's overlap, each block has this weight against those before it. The bottom of a
/// pile thus counts in full, and a single impact does not.
const OVERLAP_WEIGHT: f32 = 0.25;

/// Friction multiplies the crowding factor by this, to allow for the stiffness of the tangential springs.
const FRICTION_CROWDING: f32 = 1.3;

/// Velocities are clamped to this, and displacements to [`MAX_LENGTH`], so that nothing overflows.
pub(super) const MAX_SPEED: f32 = 1e18;

/// Damping rounds slower velocities to zero, before they reach the subnormal numbers that slow some
/// processors down.
const MIN_SPEED: f32 = 1e-18;

/// This is added to a length that must not be zero, and to a mean that must not decay into the subnormals.
const NEGLIGIBLE: f32 = 1e-18;

/// The `α` of a particle with one contact. It is fitted to give two that meet the restitution.
pub(super) fn lone_damping(settings: &Settings) -> f32 {
    let loss = 1.0 - settings.restitution;
    let fourth = (loss * loss) * (loss * loss);
    let damping = 0.72 * loss + (0.3 + 0.33 * settings.restitution) * loss * loss + 0.38 * fourth * fourth;
    if settings.friction > 0.0 { damping * FRICTION_CROWDING.sqrt() } else { damping }
}

/// The inputs of the force pass, which all jobs share.
pub(super) struct ForcePass<'a, const N: usize> {
    pub plan: &'a StepPlan<N>,
    pub field: &'a ForceField<N>,
    pub particles: ParticleProperties<'a>,
    pub neighbourhood: Neighbourhood<'a>,
    pub water: WaterLaw<'a>,
    pub wall_forces: &'a [WideVector<N>],
    /// The fraction of a velocity that is left after one sub-step of damping.
    pub damping_factor: f32,
    pub lone_damping: f32,
    pub shear_rounder: f32,
    /// `None` if no two particles can collide, so that none is a stray.
    pub bulk: Option<BulkMotion<N>>,
}

/// One job's slices of the arrays that the force pass writes, besides its [`JobMotions`].
pub(super) struct ForceOutput<'a, const N: usize> {
    pub shears: &'a mut [WideVector<N>],
    pub crowding: &'a mut [[f32; LANES]],
    pub stray_marks: &'a mut [u8],
}

/// What the force pass found in one job.
#[derive(Clone, Copy, Default)]
pub(super) struct ForceSummary {
    /// The greatest running mean of the particles' deepest overlaps, in radii.
    pub overlap: f32,
    /// The sum of each grain's [`excess_energy`], if there is friction.
    pub energy: f32,
    pub has_strays: bool,
}

/// The kinds of force that a kernel sums, as the bits of a constant.
const GRAINS: u8 = 1;
const WATER: u8 = 2;
const MIXED_RADII: u8 = 4;
const FRICTION: u8 = 8;

impl<const N: usize> ForcePass<'_, N> {
    pub fn run(
        &self,
        lists: &JobLists,
        motions: &mut JobMotions<'_, N>,
        mut output: ForceOutput<'_, N>,
    ) -> ForceSummary {
        let (simd, output) = (self.plan.context.simd, &mut output);
        macro_rules! sum {
            ($kinds:expr) => {
                vectorized!(simd, simd => self.sum_forces::<_, { $kinds }>(simd, lists, motions, output))
            };
        }
        let is_uniform = self.neighbourhood.uniform_radius.is_some();
        match (self.plan.has_grains, self.plan.has_water) {
            (false, _) if is_uniform => sum!(WATER),
            (false, _) => sum!(WATER | MIXED_RADII),
            (true, true) => sum!(GRAINS | WATER | MIXED_RADII | FRICTION),
            _ if self.particles.settings.friction > 0.0 => sum!(GRAINS | MIXED_RADII | FRICTION),
            _ if is_uniform => sum!(GRAINS),
            _ => sum!(GRAINS | MIXED_RADII),
        }
        vectorized!(simd, simd => self.integrate_velocities(simd, motions, output.stray_marks))
    }

    /// Sums each particle's scaled forces, and leaves the sum in its displacement for
    /// [`Self::integrate_velocities`]. The two lowest bits of its overlap are set to its number of contacts,
    /// or to zero if that is more than two.
    #[inline(always)]
    fn sum_forces<S: Simd, const KINDS: u8>(
        &self,
        simd: S,
        lists: &JobLists,
        JobMotions { job, displacements, overlaps, .. }: &mut JobMotions<'_, N>,
        ForceOutput { shears, crowding, .. }: &mut ForceOutput<'_, N>,
    ) {
        let zero = f32x8::splat(simd, 0.0);
        let friction =
            Friction { coefficient: zero + self.particles.settings.friction, rounder: self.shear_rounder };
        let min_crowding =
            zero + if KINDS & GRAINS != 0 && !shears.is_empty() { FRICTION_CROWDING } else { 1.0 };
        let slow_decay = 1.0 / (1.0 + WAKING_RATE * self.plan.h);
        let has_extras = KINDS & FRICTION != 0 || KINDS & MIXED_RADII != 0 && N == 3;
        for block in job.blocks() {
            let row = job.first_row(block);
            let own = self.neighbourhood.own::<S, N>(simd, row, has_extras);
            let (mut force, mut overlap, mut needed, mut contacts) = ([zero; N], zero, min_crowding, zero);
            if KINDS & GRAINS != 0 {
                let sums;
                (sums, overlap) = if KINDS & FRICTION != 0 {
                    self.sum_contacts::<S, KINDS, true>(lists, block, own, friction)
                } else {
                    self.sum_contacts::<S, KINDS, false>(lists, block, own, friction)
                };
                (force, contacts) = (sums.total_force(), sums.contact_count);
                needed = wide::max(contacts * (min_crowding * (CROWDING_PER_CONTACT / N as f32)), needed);
                if KINDS & FRICTION != 0 && !shears.is_empty() {
                    wide_vector::store(&mut shears[block], sums.shear_after_slip(&own, friction));
                }
            }
            if KINDS & WATER != 0 && (own.is_water() & job.live_lanes(simd, block)).any_true() {
                let (water_force, water_crowding) = if KINDS & MIXED_RADII != 0 {
                    self.water.sum::<S, N, true>(&self.neighbourhood, lists, (block, row), &own)
                } else {
                    self.water.sum::<S, N, false>(&self.neighbourhood, lists, (block, row), &own)
                };
                let water_force =
                    math::add(water_force, wide_vector::load(simd, &self.wall_forces[row / LANES]));
                force = wide::select(own.is_water(), math::add(force, water_force), force);
                needed = wide::max(water_crowding, needed);
                overlap = wide::max(f32x8::from_bits(u32x8::load_array_ref(simd, &overlaps[block])), overlap);
                contacts = wide::masked(!own.is_water(), contacts);
            }
            wide_vector::store(&mut displacements[block], force);
            let few_contacts =
                (wide::masked(contacts.simd_le(2.0), contacts) + 1.0 / f32::EPSILON).to_bits() & 3;
            (overlap.to_bits() & !3 | few_contacts).store_array(&mut overlaps[block]);

            let before = f32x8::load_array_ref(simd, &crowding[block]);
            let decay = before.simd_gt(needed * MAX_FLICKER).select(zero + slow_decay, zero + CROWDING_DECAY);
            wide::max(before * decay, needed).store_array(&mut crowding[block]);
        }
    }

    /// Sums the contact springs of one block, and returns each particle's deepest overlap too.
    #[inline(always)]
    fn sum_contacts<S: Simd, const KINDS: u8, const HAS_FRICTION: bool>(
        &self,
        lists: &JobLists,
        block: usize,
        mut own: WideParticle<S, N>,
        friction: Friction<S>,
    ) -> (ContactSums<S, N>, f32x8<S>) {
        let simd = own.contact_radius.simd;
        let radius = f32x8::splat(simd, self.neighbourhood.uniform_radius.unwrap_or(0.0));
        let has_extras = HAS_FRICTION || KINDS & MIXED_RADII != 0 && N == 3;
        let extras = self.neighbourhood.extras_or_records(has_extras);
        let is_water = own.is_water();
        if KINDS & WATER != 0 {
            own = as_grain(own);
        }
        let mut sums = ContactSums::<S, N>::new(simd);
        for (records, extras) in
            lists.gather(block, self.neighbourhood.records).zip(lists.gather(block, extras))
        {
            let other = WideParticle::load(records, has_extras.then_some(extras), radius);
            if KINDS & WATER != 0 {
                // Water meets a grain as a grain without friction would, and other water not at all.
                let grain = as_grain(other);
                let radius_sum =
                    wide::masked(!(is_water & other.is_water()), own.contact_radius + grain.contact_radius);
                let coefficient = wide::masked(!(is_water | other.is_water()), friction.coefficient);
                sums.add::<HAS_FRICTION>(
                    &own,
                    &grain,
                    radius_sum + NEGLIGIBLE,
                    Friction { coefficient, ..friction },
                );
            } else if KINDS & MIXED_RADII != 0 {
                sums.add::<HAS_FRICTION>(&own, &other, own.contact_radius + other.contact_radius, friction);
            } else {
                sums.add::<HAS_FRICTION>(&own, &other, radius + radius, friction);
            }
        }
        let overlap =
            sums.deepest_overlap(if KINDS & MIXED_RADII != 0 { own.contact_radius } else { radius });
        (sums, overlap)
    }

    /// Applies the summed forces, gravity, attractors and damping to the velocities, replaces each sum with
    /// the particle's displacement, and marks the strays.
    #[inline(always)]
    fn integrate_velocities<S: Simd>(
        &self,
        simd: S,
        motions: &mut JobMotions<'_, N>,
        stray_marks: &mut [u8],
    ) -> ForceSummary {
        let JobMotions { job, records, velocities, displacements, overlaps, .. } = motions;
        let StepPlan { h, stiff_substep, force_scale, .. } = *self.plan;
        let ParticleProperties { masses, radii, kinds, .. } = self.particles;
        let impulse_scale = force_scale / h;
        let gravity_change = math::scale(self.field.gravity, h);
        let zero = f32x8::splat(simd, 0.0);
        let chain_damping = (self.lone_damping.clamp(NUMERICAL_DAMPING, CHAIN_DAMPING)) * stiff_substep;
        let bulk = self.bulk.unwrap_or(BulkMotion { displacement: [0.0; N], max_deviation: f32::INFINITY });
        let has_small = self.bulk.is_some() && radii.uniform().is_none();
        // The compiler cannot tell that the loop's stores leave these alone, and would load them in each turn.
        let (has_attractors, damping_factor) = (!self.field.attractors.is_empty(), self.damping_factor);
        let uniform_inverse_mass = masses.uniform().map(|mass| zero + mass.recip());
        let lone_damping = self.lone_damping * stiff_substep;
        let has_friction = self.particles.settings.friction > 0.0;
        let (mut mean_overlap, mut max_overlap, mut energy, mut all_marks) = (zero, zero, zero, 0);
        let blocks =
            job.blocks().zip(records.iter()).zip(velocities.iter_mut().zip(displacements.iter_mut()));
        for (((block, records), (velocities, displacements)), (overlaps, marks)) in
            blocks.zip(overlaps.iter().zip(stray_marks))
        {
            let (row, live) = (job.first_row(block), job.live_lanes(simd, block));
            let overlap = u32x8::load_array_ref(simd, overlaps);
            let anticipation = (overlap & 1).simd_eq(0).select(
                (overlap & 2)
                    .simd_eq(0)
                    .select(zero + NUMERICAL_DAMPING * stiff_substep, zero + chain_damping),
                zero + lone_damping,
            );
            mean_overlap = mean_overlap * (1.0 - OVERLAP_WEIGHT)
                + (wide::masked(live, f32x8::from_bits(overlap & !3)) + NEGLIGIBLE) * OVERLAP_WEIGHT;
            max_overlap = wide::max(mean_overlap, max_overlap);
            if has_friction {
                energy +=
                    wide::masked(live & kinds.load(simd, row).simd_eq(GRAIN), excess_energy(simd, overlaps));
            }

            let inverse_mass = if let Some(uniform) = uniform_inverse_mass {
                uniform
            } else {
                masses.load(simd, row).recip()
            };
            let force_per_mass = math::scale(wide_vector::load(simd, displacements), inverse_mass);
            let mut velocity = wide_vector::load(simd, velocities);
            // Attractors are left out of the term α Δv, which would make orbits decay.
            if has_attractors {
                let acceleration =
                    self.field.add_attraction(simd, [zero; N], records::positions(simd, records));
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
                    velocity[axis] * h + velocity_change * anticipation,
                    f32x8::splat(simd, MAX_LENGTH),
                );
            }
            wide_vector::store(velocities, velocity);
            wide_vector::store(displacements, displacement);

            let deviation = math::sub(displacement, wide::splat(simd, bulk.displacement));
            let mut limit = zero + bulk.max_deviation;
            if has_small {
                limit = wide::min(
                    full_contact_radii(simd, radii, kinds, row) * (MAX_CLOSING * h / stiff_substep),
                    limit,
                );
            }
            *marks |= (live & math::dot(deviation, deviation).simd_gt(limit * limit)).to_bitmask() as u8;
            all_marks |= *marks;
        }
        ForceSummary {
            overlap: max_overlap.to_array().into_iter().fold(0.0, greater),
            energy: energy.to_array().into_iter().sum(),
            has_strays: all_marks != 0,
        }
    }
}

/// A particle as a contact spring sees it: water has its size against grains, and no minus sign.
#[inline(always)]
fn as_grain<S: Simd, const N: usize>(particle: WideParticle<S, N>) -> WideParticle<S, N> {
    let radius = particle.contact_radius;
    WideParticle {
        split_inverse_mass: particle.split_inverse_mass.abs(),
        contact_radius: particle.is_water().select(radius * (GRAIN_DISTANCE / WATER_REACH), radius),
        ..particle
    }
}
