//! The first half of a sub-step: summing the forces on each particle, which then change its velocity.
//!
//! Every particle sums its own contacts, from the positions at the start of the sub-step. So the order of
//! the particles does not matter, and the two sides of a contact get opposite forces to the last bit.
//!
//! # Stability
//!
//! [`velocities`](super::velocities) has the scheme, and its damping `α`. For a mode of vibration with the angular frequency `ω`, a sub-step multiplies `(x, h v)` by a matrix with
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

use fearless_simd::{Simd, f32x8, i32x8, prelude::*, u32x8};
use throng_exec::{LANES, vectorized};

use super::{
    StepPlan,
    colliders::{JobMotions, ParticleProperties},
    contact::{ContactSums, Friction},
    neighbours::JobLists,
    records::{ExtraRecord, Neighbourhood, Record, WideParticle},
    strays::BulkMotion,
    velocities::{ForceSummary, VelocityStep, attract},
    water::{GRAIN_DISTANCE, WaterLaw},
};
use crate::{
    math::{self, WideVector, wide, wide_vector},
    solver::ForceField,
    state::particles::{Settings, WATER_REACH},
};

/// `κ`: the dimensionless contact stiffness. In one sub-step, a lone contact with the overlap `δ` adds
/// `κ δ / h` to the speed at which its particles separate.
pub(super) const STIFFNESS: f32 = 0.84;

/// The crowding factor for each contact per dimension. It keeps a pile within the stability bound.
const CROWDING_PER_CONTACT: f32 = 0.39;

/// The crowding factor rises at once, but decays by only this factor in each sub-step. Otherwise contacts
/// that open and close would make the stiffness flicker.
const CROWDING_DECAY: f32 = 1.0 - 1.0 / 64.0;

/// Such flicker stays below this multiple of what is needed. A greater factor belongs to a pile that has
/// woken to stiffer contacts. That must not erupt, so its factor decays only at the second rate, per second.
const MAX_FLICKER: f32 = 1.6;
const WAKING_RATE: f32 = 4.0;

/// Friction multiplies the crowding factor by this, to allow for the stiffness of the tangential springs.
const FRICTION_CROWDING: f32 = 1.3;

/// This is added to a length that must not be zero, and to a mean that must not decay into the subnormals.
pub(super) const NEGLIGIBLE: f32 = 1e-18;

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

/// The kinds of force that a kernel sums, as the bits of a constant.
const GRAINS: u8 = 1;
const WATER: u8 = 2;
const MIXED_RADII: u8 = 4;
const FRICTION: u8 = 8;

/// With this bit, the particles are of one size and mass, and have no damping.
const PLAIN: u8 = 16;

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
        if !self.field.attractors.is_empty() {
            vectorized!(simd, simd => attract(simd, self.field, self.plan.h, motions));
        }
        let ParticleProperties { masses, radii, settings, .. } = self.particles;
        let is_uniform = self.neighbourhood.uniform_radius.is_some();
        let is_plain = masses.uniform().is_some() && radii.uniform().is_some() && self.damping_factor == 1.0;
        match (self.plan.has_grains, self.plan.has_water) {
            (false, _) if is_uniform => sum!(WATER),
            (false, _) => sum!(WATER | MIXED_RADII),
            (true, true) => sum!(GRAINS | WATER | MIXED_RADII | FRICTION),
            _ if settings.friction > 0.0 => sum!(GRAINS | MIXED_RADII | FRICTION),
            _ if is_uniform && is_plain => sum!(GRAINS | PLAIN),
            _ if is_uniform => sum!(GRAINS),
            _ => sum!(GRAINS | MIXED_RADII),
        }
    }

    /// Sums each particle's scaled forces, and applies them. The two lowest bits of its overlap are set to its
    /// number of contacts, or to zero if that is more than two.
    #[inline(always)]
    fn sum_forces<S: Simd, const KINDS: u8>(
        &self,
        simd: S,
        lists: &JobLists,
        JobMotions { job, displacements, velocities, overlaps, .. }: &mut JobMotions<'_, N>,
        ForceOutput { shears, crowding, stray_marks }: &mut ForceOutput<'_, N>,
    ) -> ForceSummary {
        let zero = f32x8::splat(simd, 0.0);
        let friction =
            Friction { coefficient: zero + self.particles.settings.friction, rounder: self.shear_rounder };
        let min_crowding =
            zero + if KINDS & GRAINS != 0 && !shears.is_empty() { FRICTION_CROWDING } else { 1.0 };
        let slow_decay = 1.0 / (1.0 + WAKING_RATE * self.plan.h);
        let has_extras = KINDS & FRICTION != 0 || KINDS & MIXED_RADII != 0 && N == 3;
        // The compiler cannot tell that the loop's stores leave these alone, and would load them in each turn.
        let (job, neighbourhood) = (*job, self.neighbourhood);
        let radius = f32x8::splat(simd, neighbourhood.uniform_radius.unwrap_or(0.0));
        let records = lists.over(neighbourhood.records);
        let extras = if has_extras { lists.over(neighbourhood.extras) } else { records };
        let count = job.blocks().len();
        let (displacements, velocities) = (&mut displacements[..count], &mut velocities[..count]);
        let (overlaps, crowding) = (&mut overlaps[..count], &mut crowding[..count]);
        let stray_marks = &mut stray_marks[..count];
        let mut step = VelocityStep::new(simd, self, KINDS & PLAIN != 0, KINDS & FRICTION != 0);
        for block in 0..count {
            let (overlaps, crowding) = (&mut overlaps[block], &mut crowding[block]);
            let row = job.first_row(block);
            let own = neighbourhood.own::<S, N>(simd, row, has_extras);
            let (mut force, mut overlap, mut needed) = ([zero; N], zero, min_crowding);
            let mut contacts = i32x8::splat(simd, 0);
            if KINDS & GRAINS != 0 {
                let neighbours = records.of(block).zip(extras.of(block));
                let sums;
                (sums, overlap) = if KINDS & FRICTION != 0 {
                    Self::sum_contacts::<S, KINDS, true>(neighbours, own, radius, friction)
                } else {
                    Self::sum_contacts::<S, KINDS, false>(neighbours, own, radius, friction)
                };
                (force, contacts) = (sums.total_force(), sums.touching);
                needed = wide::max(
                    sums.contact_count() * (min_crowding * (CROWDING_PER_CONTACT / N as f32)),
                    needed,
                );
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
                overlap = wide::max(f32x8::from_bits(u32x8::load_array_ref(simd, overlaps)), overlap);
                contacts &= !own.is_water().to_vector();
            }
            let few_contacts = (contacts & contacts.simd_lt(3).to_vector()).cast_unsigned();
            (overlap.to_bits() & !3 | few_contacts).store_array(overlaps);

            let before = f32x8::load_array_ref(simd, crowding);
            let decay = before.simd_gt(needed * MAX_FLICKER).select(zero + slow_decay, zero + CROWDING_DECAY);
            wide::max(before * decay, needed).store_array(crowding);

            let outputs = (&mut velocities[block], &mut displacements[block], &mut stray_marks[block]);
            step.advance((row, job.live_lanes(simd, block)), force, overlaps, outputs);
        }
        step.summary()
    }

    /// Sums the contact springs of one block, and returns each particle's deepest overlap too. `radius` is
    /// the contact radius, if all particles have the same.
    #[inline(always)]
    fn sum_contacts<'r, S: Simd, const KINDS: u8, const HAS_FRICTION: bool>(
        neighbours: impl Iterator<Item = ([&'r Record; LANES], [&'r ExtraRecord; LANES])>,
        mut own: WideParticle<S, N>,
        radius: f32x8<S>,
        friction: Friction<S>,
    ) -> (ContactSums<S, N>, f32x8<S>) {
        let (simd, is_uniform) = (radius.simd, KINDS & MIXED_RADII == 0);
        let has_extras = HAS_FRICTION || KINDS & MIXED_RADII != 0 && N == 3;
        let is_water = own.is_water();
        if KINDS & WATER != 0 {
            own = as_grain(own);
        }
        let mut sums = ContactSums::<S, N>::new(simd);
        for (records, extras) in neighbours {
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
                    (radius_sum + NEGLIGIBLE, false),
                    Friction { coefficient, ..friction },
                );
            } else {
                let radius_sum =
                    if is_uniform { radius + radius } else { own.contact_radius + other.contact_radius };
                sums.add::<HAS_FRICTION>(&own, &other, (radius_sum, is_uniform), friction);
            }
        }
        let overlap = sums.deepest_overlap(if is_uniform { radius } else { own.contact_radius }, is_uniform);
        (sums, overlap)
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
