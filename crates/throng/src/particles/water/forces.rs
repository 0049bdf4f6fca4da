//! The forces between particles of water. For the pair `i`, `j`, with the velocities `v` and the reduced mass
//! `m = 2 / (wᵢ + wⱼ)`, which is that of one particle if they are alike:
//!
//! ```text
//! F = −(Pᵢ + Pⱼ) W′(q) d / (q H²)                  pressure, as a scaled force
//! f = m ν (1 − q)² (vⱼ − vᵢ)                       viscosity, at the rate ν
//! f = m a (1 − q)² (q₁ − q) d / H                  tension, which pulls beyond q₁ and pushes within it
//! ```
//!
//! The last two follow XSPH (Monaghan, 1989) and the cohesion of Akinci, Akinci and Teschner (2013).

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_exec::{LANES, lesser};

use super::{COHESION, Kernel, MAX_SMOOTHING, NOMINAL_GRAVITY, viscous_rate, volume_share};
use crate::{
    math::{self, wide},
    particles::{
        StepPlan,
        neighbours::JobLists,
        records::{self, Neighbourhood, WaterRecord, WideParticle},
    },
    state::particles::Settings,
};

/// `q₁`: the distance at which tension changes from pushing to pulling.
const NEUTRAL_DISTANCE: f32 = 0.3;

/// The square root of the crowding factor for each unit of `Σ (1 − q)²`, in 2D and in 3D. It passes 1 only in
/// water that is crushed by about a quarter.
const CROWDING_PER_WEIGHT: [f32; 2] = [0.42, 0.21];

/// What the forces between water need, besides the particles' records.
#[derive(Clone, Copy)]
pub(in crate::particles) struct WaterLaw<'a> {
    records: &'a [WaterRecord],
    /// `ν` and `a`, as they give scaled forces.
    viscosity: f32,
    cohesion: f32,
}

impl<'a> WaterLaw<'a> {
    pub fn new<const N: usize>(
        records: &'a [WaterRecord],
        plan: &StepPlan<N>,
        settings: &Settings,
        unit: f32,
    ) -> Self {
        let per_velocity = plan.h / plan.force_scale;
        let smoothing = lesser(viscous_rate(settings, plan.census.radius, unit) * plan.h, MAX_SMOOTHING);
        let acceleration = settings.tension * COHESION[N - 2] * NOMINAL_GRAVITY * unit;
        Self { records, viscosity: smoothing * per_velocity, cohesion: acceleration * plan.h * per_velocity }
    }

    /// Returns the scaled force of the water around each of a block's particles, and the crowding factor that
    /// this calls for. Unless `MIXED` is set, all particles are water of one size.
    #[inline(always)]
    pub fn sum<S: Simd, const N: usize, const MIXED: bool>(
        &self,
        neighbourhood: &Neighbourhood<'_>,
        lists: &JobLists,
        (block, first_row): (usize, usize),
        own: &WideParticle<S, N>,
    ) -> ([f32x8<S>; N], f32x8<S>) {
        let simd = own.contact_radius.simd;
        let own_records = self.records[first_row..].first_chunk::<LANES>().expect("the rows are padded");
        let own_water = records::transposed(simd, own_records.each_ref());
        let mut force = [f32x8::splat(simd, 0.0); N];
        let mut weights = f32x8::splat(simd, 0.0);
        let mut inverse_reach = (own.contact_radius * 2.0).recip();
        let extras = neighbourhood.extras_or_records(MIXED && N == 3);
        let neighbours = lists.over(neighbourhood.records).of(block).zip(lists.over(extras).of(block));
        for ((records, extras), water) in neighbours.zip(lists.over(self.records).of(block)) {
            let other =
                WideParticle::<S, N>::load(records, (MIXED && N == 3).then_some(extras), own.contact_radius);
            let water = records::transposed(simd, water);
            if MIXED {
                inverse_reach = (own.contact_radius + other.contact_radius).recip();
            }
            let offset = math::scale(math::sub(own.position, other.position), inverse_reach);
            let mut q_squared = math::dot(offset, offset);
            if MIXED {
                q_squared = (own.is_water() & other.is_water()).select(q_squared, f32x8::splat(simd, 1.0));
            }
            let kernel = Kernel::<S, N>::new(q_squared);
            let weight = kernel.falloff * kernel.falloff;
            let mass = weight * 2.0 / (own.split_inverse_mass.abs() + other.split_inverse_mass.abs());
            let pressures = if MIXED {
                own_water[3] * volume_share::<S, N>(other.contact_radius, inverse_reach)
                    + water[3] * volume_share::<S, N>(own.contact_radius, inverse_reach)
            } else {
                own_water[3] + water[3]
            };
            let along = pressures * kernel.slope() * inverse_reach
                + mass * (-kernel.q + NEUTRAL_DISTANCE) * self.cohesion;
            let drag = mass * self.viscosity;
            for axis in 0..N {
                force[axis] += offset[axis] * along + (water[axis] - own_water[axis]) * drag;
            }
            weights += weight;
        }
        let root = weights * CROWDING_PER_WEIGHT[N - 2];
        (force, wide::masked(own.is_water(), root * root))
    }
}
