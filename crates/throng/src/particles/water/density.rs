//! The density and the pressure of water, and the push of the walls beside it.
//!
//! ```text
//! cᵢ = max((1 + Σ W(qᵢⱼ)) / W₀ + Σ Φ − 1, 0)       the compression; W₀ is the sum at rest
//! Φ = Φ₀ (1 − d / Hᵢ)⁴                             what a wall at the distance d takes of the kernel
//! Pᵢ = K m Hᵢ² cᵢ / ((1 + cᵢ) 2 κ W₀)              the pressure, as a scaled force times a length
//! ```
//!
//! The pressure levels off, so the forces stay bounded however little room the water has. `m` is the harmonic
//! mean of the split masses around the particle, which keeps a light liquid stable beside a heavy one.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use throng_exec::{LANES, List, untranspose};

use super::{Kernel, volume_share};
use crate::{
    math::{self, WideVector, wide, wide_vector},
    narrow::ManifoldKernels,
    particles::{
        colliders::{CandidateCache, JobMotions, Solids, Wall, WorkerScratch},
        coupling::WaterPush,
        forces::STIFFNESS,
        neighbours::JobLists,
        records::{Neighbourhood, WaterRecord, WideParticle},
        velocities::MAX_SPEED,
    },
};

/// The following are for 2D and for 3D. `W₀` is about the sum on a cubic lattice of touching particles.
const REST_WEIGHT: [f32; 2] = [2.2316, 3.21];

/// `K`, which is under half of what is stable.
const WATER_STIFFNESS: [f32; 2] = [0.3, 0.2];

/// `Φ₀`, for a fixed wall and for a dynamic body. They are fitted so that a tank holds its volume, whose
/// inner edges count only once, and so that a body displaces its own.
const WALL_WEIGHT: [[f32; 2]; 2] = [[0.5, 0.5], [0.45, 0.345]];

/// Beyond this compression, the push on a dynamic body grows no further, or it would shake the body. The
/// particles' hard contacts bear the rest.
const MAX_PUSHING_COMPRESSION: f32 = 0.08;

/// Pressures are clamped to this, so that a sum of two is finite.
const MAX_PRESSURE: f32 = 1e36;

/// A compression counts as this many radii of overlap.
const OVERLAP_PER_COMPRESSION: f32 = 1.5;

/// A particle is at the rim of a body's footprint if it is within this many radii of both the body and what
/// that stands on.
const RIM_DISTANCE: f32 = 1.4;

/// The body's side must face away from its footprint by at least this sine of an angle.
const MIN_RIM_SLOPE: f32 = 0.2;

/// The inputs of the density pass, which all jobs share.
pub(in crate::particles) struct DensityPass<'a, const N: usize, D: ManifoldKernels<N>> {
    pub neighbourhood: Neighbourhood<'a>,
    pub solids: &'a Solids<'a, N, D>,
}

/// What the density pass writes for one job.
pub(in crate::particles) struct DensityOutput<'a, const N: usize> {
    pub water_records: &'a mut [[WaterRecord; LANES]],
    /// The scaled forces of the walls.
    pub wall_forces: &'a mut [WideVector<N>],
    pub pushes: &'a mut List<WaterPush<N>>,
}

impl<const N: usize, D: ManifoldKernels<N>> DensityPass<'_, N, D> {
    /// Unless `is_mixed` is set, all particles are water of one size.
    #[inline(always)]
    pub fn run<S: Simd>(
        &self,
        simd: S,
        is_mixed: bool,
        lists: &JobLists,
        motions: &mut JobMotions<'_, N>,
        (cache, scratch): (&mut CandidateCache<N>, &mut WorkerScratch<N>),
        output: DensityOutput<'_, N>,
    ) {
        let (zero, rest_weight) = (f32x8::splat(simd, 0.0), REST_WEIGHT[N - 2]);
        // The particles have no displacements yet, and the search for walls must not see stale ones.
        motions.displacements[motions.job.blocks()].fill([[0.0; LANES]; N]);
        cache.begin_pass();
        output.pushes.clear();
        for block in motions.job.blocks() {
            let own = self.neighbourhood.own::<S, N>(simd, motions.job.first_row(block), is_mixed && N == 3);
            let is_water = own.is_water() & motions.job.live_lanes(simd, block);
            let (mut compression, mut pressure, mut wall_force) = (zero, zero, [zero; N]);
            if is_water.any_true() {
                let (weight, inverse_mass) = if is_mixed {
                    self.sum_weights::<S, true>(lists, block, &own)
                } else {
                    self.sum_weights::<S, false>(lists, block, &own)
                };
                let reach = own.contact_radius * 2.0;
                let walls = self.solids.nearest_walls(motions, block, is_water, reach, cache, scratch);
                let mut density = weight * (1.0 / rest_weight);
                let mut slopes = [zero; 2];
                if let Some(walls) = &walls {
                    for ((wall, slope), weight) in walls.iter().zip(&mut slopes).zip(WALL_WEIGHT[N - 2]) {
                        let falloff = wide::max_zero(-wall.distance / reach + 1.0);
                        let cubed = falloff * falloff * falloff * weight;
                        density += cubed * falloff;
                        *slope = cubed * (4.0 * rest_weight) / reach;
                    }
                }
                compression = wide::masked(is_water, wide::max_zero(density - 1.0));
                let stiffness = WATER_STIFFNESS[N - 2] / (2.0 * STIFFNESS * rest_weight);
                pressure = compression / ((compression + 1.0) * inverse_mass) * (reach * reach * stiffness);
                pressure = wide::masked(is_water, wide::min(pressure, zero + MAX_PRESSURE));
                if let Some(walls @ [fixed, dynamic]) = &walls {
                    let share = wide::min(compression.recip() * MAX_PUSHING_COMPRESSION, zero + 1.0);
                    let pushes = [slopes[0] * pressure, slopes[1] * pressure * share];
                    wall_force = math::add(
                        math::scale(fixed.normal, pushes[0]),
                        math::scale(dynamic.normal, pushes[1]),
                    );
                    let lanes = is_water & pushes[1].simd_gt(0.0);
                    if lanes.any_true() {
                        let row = motions.job.first_row(block);
                        self.add_pushes(
                            row,
                            &own,
                            walls,
                            lanes,
                            [pushes[1], pressure * share],
                            output.pushes,
                        );
                    }
                }
            }
            let velocity = wide_vector::load(simd, &motions.velocities[block]);
            let mut record = [pressure; 4];
            for axis in 0..N {
                record[axis] = wide::clamp_abs(velocity[axis], f32x8::splat(simd, MAX_SPEED));
            }
            output.water_records[block] = untranspose(record);
            wide_vector::store(&mut output.wall_forces[block], wall_force);
            (compression * OVERLAP_PER_COMPRESSION).to_bits().store_array(&mut motions.overlaps[block]);
        }
    }

    /// Returns `1 + Σ W`, and the mean of the split inverse masses with the same weights.
    #[inline(always)]
    fn sum_weights<S: Simd, const MIXED: bool>(
        &self,
        lists: &JobLists,
        block: usize,
        own: &WideParticle<S, N>,
    ) -> (f32x8<S>, f32x8<S>) {
        let simd = own.contact_radius.simd;
        let mut weights = f32x8::splat(simd, 1.0);
        // Water's split inverse masses are stored with a minus sign.
        let mut inverse_masses = own.split_inverse_mass;
        let inverse_reach_squared = (own.contact_radius * own.contact_radius * 4.0).recip();
        let extras = self.neighbourhood.extras_or_records(MIXED && N == 3);
        for (records, extras) in
            lists.over(self.neighbourhood.records).of(block).zip(lists.over(extras).of(block))
        {
            let other =
                WideParticle::<S, N>::load(records, (MIXED && N == 3).then_some(extras), own.contact_radius);
            let offset = math::sub(own.position, other.position);
            let weight = if MIXED {
                let inverse_reach = (own.contact_radius + other.contact_radius).recip();
                let kernel = Kernel::<S, N>::new(math::dot(offset, offset) * (inverse_reach * inverse_reach));
                wide::masked(
                    other.is_water(),
                    kernel.weight() * volume_share::<S, N>(other.contact_radius, inverse_reach),
                )
            } else {
                Kernel::<S, N>::new(math::dot(offset, offset) * inverse_reach_squared).weight()
            };
            weights += weight;
            inverse_masses += weight * other.split_inverse_mass;
        }
        (weights, -inverse_masses / weights)
    }

    /// Lists the reaction of each of some `lanes` on the dynamic body beside it. `force` is the scaled force
    /// on the particle.
    #[inline(always)]
    fn add_pushes<S: Simd>(
        &self,
        first_row: usize,
        own: &WideParticle<S, N>,
        [fixed, dynamic]: &[Wall<S, N>; 2],
        lanes: mask32x8<S>,
        [force, pressure]: [f32x8<S>; 2],
        pushes: &mut List<WaterPush<N>>,
    ) {
        let simd = force.simd;
        let impulse_scale = self.solids.plan.force_scale / self.solids.plan.h;
        let radius = self.solids.particles.radii.load(simd, first_row);
        let point = math::sub(own.position, math::scale(dynamic.normal, dynamic.distance));
        let impulse = math::scale(dynamic.normal, force * -impulse_scale);

        // By the divergence theorem, the footprint's area is Σ (x − c) · m l / (N − 1) over the rim, where m
        // is the outward normal and l the length of rim that a particle stands for. The pressure times the
        // area of a particle's face is P W₀ / D.
        let outward =
            math::sub(dynamic.normal, math::scale(fixed.normal, math::dot(dynamic.normal, fixed.normal)));
        let slope = math::dot(outward, outward).sqrt();
        let is_at_rim = wide::max(fixed.distance, dynamic.distance).simd_lt(radius * RIM_DISTANCE)
            & slope.simd_gt(MIN_RIM_SLOPE);
        let lever = math::dot(math::sub(point, dynamic.center), outward) / slope;
        let per_lever =
            pressure * (impulse_scale * REST_WEIGHT[N - 2] / (4 * (N - 1)) as f32) / (radius * radius);
        let seepage = math::scale(fixed.normal, wide::masked(is_at_rim, lever * per_lever));

        let mut bits = lanes.to_bitmask();
        while bits != 0 {
            let lane = bits.trailing_zeros() as usize;
            bits &= bits - 1;
            pushes.push(WaterPush {
                particle_row: (first_row + lane) as u32,
                body_row: dynamic.body_row[lane],
                point: wide::lane(point, lane),
                impulse: wide::lane(impulse, lane),
                seepage: wide::lane(seepage, lane),
            });
        }
    }
}
