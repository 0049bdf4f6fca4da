//! The end of a sub-step: adds each particle's displacement to its position, and rewrites its records. The
//! same pass measures how much of the neighbour lists' skin the sub-step has used.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};
use throng_exec::{LANES, greater, lesser, vectorized};
use throng_pairs::Aabb;

use super::{
    colliders::ParticleProperties,
    depenetration::MAX_GROWING_OVERLAP,
    jobs::Job,
    records::{self, ExtraRecord, Record, WideParticle},
};
use crate::{
    math::{
        self, WideVector,
        bounds::{WideBounds, union},
        wide, wide_vector,
    },
    state::particles::full_contact_radii,
};

/// The inputs of the position pass, which all jobs share.
pub(super) struct PositionPass<'a, const N: usize> {
    pub crowding: &'a [f32],
    pub particles: ParticleProperties<'a>,
    pub stray_marks: &'a [u8],
    /// The contact radius of every particle, if [`PositionOutput::contact_radii`] is empty.
    pub uniform_radius: f32,
    /// This is left out of the shear displacements, so that heaps which form at different times agree.
    pub common_displacement: [f32; N],
    /// The fraction of its radius that a shrunken particle regains in this sub-step.
    pub growth: f32,
    /// `u`: a guess at the centre of all the displacements. Any value is safe, and a good one makes
    /// [`DisplacementBounds::max_approach`] tighter.
    pub reference_displacement: [f32; N],
}

/// One job's slices of the arrays that the position pass writes. All but `records` may be empty.
pub(super) struct PositionOutput<'a, const N: usize> {
    pub records: &'a mut [[Record; LANES]],
    pub extras: &'a mut [[ExtraRecord; LANES]],
    pub shears: &'a mut [WideVector<N>],
    pub contact_radii: &'a mut [[f32; LANES]],
}

/// Bounds on how the particles grew in one sub-step, and on how all but the strays moved.
#[derive(Clone, Copy, Default)]
pub(super) struct DisplacementBounds<const N: usize> {
    /// The bounding box of the displacements.
    aabb: Aabb<N>,
    /// `max |Δx − u|²`, where `u` is the reference displacement.
    max_deviation_squared: f32,
    /// `max Δr`: the most that any contact radius grew.
    max_growth: f32,
}

impl<const N: usize> PositionPass<'_, N> {
    pub fn run(
        &self,
        simd: throng_exec::Simd,
        job: Job,
        motions: (&[WideVector<N>], &[[u32; LANES]]),
        output: PositionOutput<'_, N>,
    ) -> DisplacementBounds<N> {
        let ParticleProperties { masses, kinds, .. } = self.particles;
        let is_plain = (masses.uniform().is_some() && kinds.uniform().is_some())
            && (output.extras.is_empty() && output.shears.is_empty() && output.contact_radii.is_empty());
        if is_plain {
            vectorized!(simd, simd => self.move_blocks::<_, true>(simd, job, motions, output))
        } else {
            vectorized!(simd, simd => self.move_blocks::<_, false>(simd, job, motions, output))
        }
    }

    /// `PLAIN` says that the particles are of one kind and mass, and that only their records need writing.
    #[inline(always)]
    fn move_blocks<S: Simd, const PLAIN: bool>(
        &self,
        simd: S,
        job: Job,
        (displacements, overlaps): (&[WideVector<N>], &[[u32; LANES]]),
        output: PositionOutput<'_, N>,
    ) -> DisplacementBounds<N> {
        let ParticleProperties { masses, radii, kinds, .. } = self.particles;
        let common = wide::splat(simd, self.common_displacement);
        let reference = wide::splat(simd, self.reference_displacement);
        let mut bounds = WideBounds::empty(simd);
        let mut max_deviation_squared = f32x8::splat(simd, 0.0);
        let mut max_growth = f32x8::splat(simd, 0.0);
        // The compiler cannot tell that the loop's stores leave these alone, and would load them in each turn.
        let (first_mass, first_kind) = (masses.load(simd, 0), kinds.load(simd, 0));
        let uniform_radius = f32x8::splat(simd, self.uniform_radius);
        let count = job.blocks().len();
        let stray_marks = &self.stray_marks[job.start / LANES..][..count];
        let crowding = &self.crowding[job.start..].as_chunks().0[..count];
        let (all_records, displacements) = (&mut output.records[..count], &displacements[..count]);
        for block in 0..count {
            let row = job.first_row(block);
            let live = job.live_lanes(simd, block);
            let start = records::positions(simd, &all_records[block]);
            let position = math::add(start, wide_vector::load(simd, &displacements[block]));
            // The sum is rounded, so the true displacement may differ from the intended one.
            let displacement = math::sub(position, start);
            let deviation = math::sub(displacement, reference);
            let mut squared = math::dot(deviation, deviation);
            let marks = stray_marks[block];
            if marks == 0 && row + LANES <= job.end {
                bounds.add_points(mask32x8::splat(simd, true), displacement);
            } else {
                let counted = live & !mask32x8::from_bitmask(simd, marks.into());
                squared = wide::masked(counted, squared);
                bounds.add_points(counted, displacement);
            }
            max_deviation_squared = wide::max(max_deviation_squared, squared);

            let crowding = f32x8::load_array_ref(simd, &crowding[block]);
            let (mass, kind) = if PLAIN {
                (first_mass, first_kind)
            } else {
                (masses.load(simd, row), kinds.load(simd, row))
            };
            let mut particle = WideParticle {
                position,
                split_inverse_mass: records::split_inverse_mass(crowding, mass, kind),
                contact_radius: uniform_radius,
                shear: displacement,
            };
            if !PLAIN && let Some(shear) = output.shears.get_mut(block) {
                particle.shear = math::add(wide_vector::load(simd, shear), math::sub(displacement, common));
                wide_vector::store(shear, particle.shear);
            }
            if !PLAIN && let Some(contact_radii) = output.contact_radii.get_mut(block) {
                let before = f32x8::load_array_ref(simd, contact_radii);
                let overlap = f32x8::from_bits(u32x8::load_array_ref(simd, &overlaps[block]));
                let has_room = overlap.simd_lt(MAX_GROWING_OVERLAP);
                let radius = full_contact_radii(simd, radii, kinds, row);
                particle.contact_radius =
                    wide::min(before + wide::masked(has_room, radius * self.growth), radius);
                particle.contact_radius.store_array(contact_radii);
                max_growth = wide::max(max_growth, wide::masked(live, particle.contact_radius - before));
            }
            particle.store(&mut all_records[block], if PLAIN { None } else { output.extras.get_mut(block) });
        }
        let [max_deviation_squared, max_growth] =
            [max_deviation_squared, max_growth].map(|lanes| lanes.to_array().into_iter().fold(0.0, greater));
        DisplacementBounds { aabb: bounds.to_aabb(), max_deviation_squared, max_growth }
    }
}

impl<const N: usize> DisplacementBounds<N> {
    pub fn merged(self, other: Self) -> Self {
        Self {
            aabb: union(self.aabb, other.aabb),
            max_deviation_squared: greater(self.max_deviation_squared, other.max_deviation_squared),
            max_growth: greater(self.max_growth, other.max_growth),
        }
    }

    /// The displacements' bounding box, unless every particle is a stray.
    pub fn aabb(&self) -> Option<Aabb<N>> {
        (self.aabb.min[0] <= self.aabb.max[0]).then_some(self.aabb)
    }

    /// An upper bound on how much the separation of any two particles has fallen.
    ///
    /// All the displacements lie in a box, and in a ball around `u`. So no two differ by more than the box's
    /// diagonal or the ball's diameter, and motion that all particles share does not count:
    ///
    /// ```text
    /// approach = min(|diagonal|, 2 max |Δx − u|) + 2 max Δr
    /// ```
    pub fn max_approach(&self) -> f32 {
        let diagonal = math::sub(self.aabb.max, self.aabb.min);
        lesser(math::dot(diagonal, diagonal), 4.0 * self.max_deviation_squared).sqrt() + 2.0 * self.max_growth
    }
}
