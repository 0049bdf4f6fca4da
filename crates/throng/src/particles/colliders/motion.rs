//! The motion that the particles are about to make in a sub-step, as the collider kernels read it.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};
use throng_exec::LANES;

use crate::{
    math::{self, WideVector, wide, wide_vector},
    particles::{
        StepPlan,
        jobs::{Job, Partition},
        records::{self, Record},
    },
    state::particles::{Column, Settings, WATER},
};

/// The number of blocks that [`JobMotions::spend_clearances`] handles at once: one for each bit of a `u64`.
pub(super) const CLEARANCE_BATCH: usize = 64;

/// The properties of the particles that matter to colliders. Colliders see the true radius, never the
/// contact radius.
#[derive(Clone, Copy)]
pub(in crate::particles) struct ParticleProperties<'a> {
    pub slots: &'a [u32],
    pub radii: &'a Column<f32>,
    pub masses: &'a Column<f32>,
    pub layers: &'a Column<u32>,
    pub masks: &'a Column<u32>,
    pub kinds: &'a Column<u32>,
    pub settings: &'a Settings,
}

/// One job's slices of the arrays that the collider kernels use, with one item for each block.
pub(in crate::particles) struct JobMotions<'a, const N: usize> {
    pub job: Job,
    pub records: &'a [[Record; LANES]],
    /// See [`Workspace::overlaps`](crate::particles::Workspace::overlaps).
    pub overlaps: &'a mut [[u32; LANES]],
    pub displacements: &'a mut [WideVector<N>],
    pub velocities: &'a mut [WideVector<N>],
    pub clearances: &'a mut [[f32; LANES]],
}

/// A block of particles that are about to move from `start` by `displacement`.
#[derive(Clone, Copy)]
pub(super) struct ParticleMotions<S: Simd, const N: usize> {
    pub start: [f32x8<S>; N],
    pub displacement: [f32x8<S>; N],
    pub velocity: [f32x8<S>; N],
    pub radius: f32x8<S>,
    pub layers: u32x8<S>,
    pub masks: u32x8<S>,
    pub is_water: mask32x8<S>,
    /// The deepest overlap with another particle, in radii.
    overlap: f32x8<S>,
    pub first_row: usize,
    /// The lanes that hold a particle.
    pub live: mask32x8<S>,
}

impl<'a, const N: usize> JobMotions<'a, N> {
    /// Splits the arrays between the jobs. The caller fills in the `records`.
    pub fn split(
        partition: Partition,
        displacements: &'a mut [WideVector<N>],
        velocities: &'a mut [WideVector<N>],
        overlaps: &'a mut [u32],
        clearances: &'a mut [f32],
    ) -> impl Iterator<Item = Self> {
        let vectors = partition.split_blocks(displacements).zip(partition.split_blocks(velocities));
        let scalars = partition.split_rows(overlaps).zip(partition.split_rows(clearances));
        partition.jobs().zip(vectors.zip(scalars)).map(
            |(job, ((displacements, velocities), (overlaps, clearances)))| Self {
                job,
                records: &[],
                overlaps,
                displacements,
                velocities,
                clearances,
            },
        )
    }

    /// Subtracts the displacements from the clearances, for one batch of blocks from `first`. Returns a bit
    /// for each block in which some clearance has run out.
    ///
    /// A lane without a particle never has any clearance, so its stale contents cannot affect the result.
    #[inline(always)]
    pub(super) fn spend_clearances<S: Simd>(&mut self, simd: S, first: usize) -> u64 {
        let end = self.job.blocks().end.min(first + CLEARANCE_BATCH);
        let mut exhausted = 0_u64;
        for (displacement, clearance) in
            self.displacements[first..end].iter().zip(&mut self.clearances[first..end]).rev()
        {
            let left =
                f32x8::load_array_ref(simd, clearance) - l1_norm(wide_vector::load(simd, displacement));
            left.store_array(clearance);
            exhausted = exhausted << 1 | u64::from(left.simd_le(0.0).any_true());
        }
        exhausted
    }

    /// An upper bound on how far each particle of a block is about to move.
    #[inline(always)]
    pub(super) fn max_travel<S: Simd>(&self, simd: S, block: usize) -> f32x8<S> {
        l1_norm(wide_vector::load(simd, &self.displacements[block]))
    }

    #[inline(always)]
    pub(super) fn load<S: Simd>(
        &self,
        simd: S,
        particles: &ParticleProperties<'_>,
        block: usize,
    ) -> ParticleMotions<S, N> {
        let row = self.job.first_row(block);
        ParticleMotions {
            start: records::positions(simd, &self.records[block]),
            displacement: wide_vector::load(simd, &self.displacements[block]),
            velocity: wide_vector::load(simd, &self.velocities[block]),
            radius: particles.radii.load(simd, row),
            layers: particles.layers.load(simd, row),
            masks: particles.masks.load(simd, row),
            is_water: particles.kinds.load(simd, row).simd_eq(WATER),
            overlap: f32x8::from_bits(u32x8::load_array_ref(simd, &self.overlaps[block]) & !3),
            first_row: row,
            live: self.job.live_lanes(simd, block),
        }
    }
}

impl<S: Simd, const N: usize> ParticleMotions<S, N> {
    /// An upper bound on how far each particle is about to move.
    #[inline(always)]
    pub fn max_travel(&self) -> f32x8<S> {
        l1_norm(self.displacement)
    }

    /// `f h² / m`: about how far its strongest contact alone would move each particle in the sub-step.
    #[inline(always)]
    pub fn compression(&self, plan: &StepPlan<N>) -> f32x8<S> {
        self.overlap * self.radius * (plan.force_scale / 5.0)
    }

    /// Replaces `distance` with −∞ in the lanes without a particle. As a search range it then finds nothing,
    /// and as a clearance it has run out.
    #[inline(always)]
    pub fn live_only(&self, distance: f32x8<S>) -> f32x8<S> {
        self.live.select(distance, f32x8::splat(distance.simd, f32::NEG_INFINITY))
    }
}

/// `Σ |vᵢ|`, which is never less than the length and needs no square root.
#[inline(always)]
fn l1_norm<S: Simd, const N: usize>(vector: [f32x8<S>; N]) -> f32x8<S> {
    math::sum(wide::abs(vector))
}
