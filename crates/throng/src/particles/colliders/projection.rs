//! Keeping particles out of solid colliders, under any load and at any speed.
//!
//! Let a particle of radius `r` start at the height `d₀` above a collider's separating plane, whose normal is
//! `n`, and end at the height `d₁`. If `d₁` is below the target height `d*`, the displacement is projected:
//!
//! ```text
//! d* = min(d₀ + r / 4, r)             a particle that starts inside leaves gradually
//! Δx ← Δx + (d* − d₁) n
//! v ← v + (1 + e) max(−vᵣ · n, 0) n   vᵣ is the velocity relative to the collider, e the restitution
//! ```
//!
//! Coulomb friction then takes up to `μ` times each normal correction from the tangential part of the same
//! quantity. Where several colliders touch a particle, they are projected in turn (Gauss–Seidel).

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use throng_exec::lane_numbers;

use super::{
    CandidateCache, JobMotions, Solids, WorkerScratch,
    candidate::{CandidateCollider, Mobility},
    motion::{CLEARANCE_BATCH, ParticleMotions},
    narrow_phase::RelativeMotion,
};
use crate::{
    base::check::MAX_LENGTH,
    geometry::SeparatingPlane,
    math::{self, wide, wide_vector},
    narrow::ManifoldKernels,
    state::{Material, particles::Impact},
};

/// A particle that is inside a collider leaves by this fraction of its radius in each sub-step. The
/// correction gives it no velocity.
const MAX_DEPENETRATION: f32 = 0.25;

/// The most Gauss–Seidel iterations over a block's colliders. A particle that is still being corrected in the
/// last iteration is taken to be stuck.
const MAX_ITERATIONS: usize = 4;

/// A correction of less than this fraction of the radius counts as converged. It cannot have taken the
/// particle far into another collider.
const TOLERANCE: f32 = 1.0 / 64.0;

/// The most broad-phase queries for one block. The query is repeated with a longer range when moving
/// colliders carry a particle beyond the range.
const MAX_QUERIES: usize = 3;

/// A particle is heavily compressed if one contact alone would move it by more than this fraction of its
/// radius in a sub-step. See [`Solids::buckling_lift`].
const BUCKLING_THRESHOLD: f32 = 0.02;

/// A heavily compressed particle is lifted by this fraction of the excess over the threshold.
const BUCKLING_GAIN: f32 = 0.25;

/// Any other particle is lifted by this fraction of the distance that its strongest contact would move it.
/// Otherwise a column of particles could stand against a wall with nothing to hold it there.
const MIN_BUCKLING_GAIN: f32 = 1.0 / 64.0;

/// The clearance that marks a particle for which a moving collider has left no room.
pub(super) const CRUSHED: f32 = f32::MIN;

/// The colliders that are within range of one block, and the parameters for projecting it out of them.
#[derive(Clone, Copy)]
struct ActiveSet<'a, S: Simd, const N: usize> {
    candidates: &'a [CandidateCollider<N>],
    /// The indexes of the `candidates` that are within range of any particle, in ascending order.
    indexes: &'a [u32],
    range: f32x8<S>,
    /// The buckling lift that has yet to be applied.
    lift: f32x8<S>,
    /// Whether any particle may move farther than its radius.
    is_fast: bool,
}

impl<const N: usize, D: ManifoldKernels<N>> Solids<'_, N, D> {
    /// Projects the displacements of one job's particles, and updates their velocities and clearances.
    #[inline(always)]
    pub fn project<S: Simd>(
        &self,
        simd: S,
        motions: &mut JobMotions<'_, N>,
        cache: &mut CandidateCache<N>,
        scratch: &mut WorkerScratch<N>,
        impacts: &mut Vec<Impact<N>>,
    ) {
        cache.begin_pass();
        for first in motions.job.blocks().step_by(CLEARANCE_BATCH) {
            let mut exhausted = motions.spend_clearances(simd, first);
            while exhausted != 0 {
                let block = first + exhausted.trailing_zeros() as usize;
                exhausted &= exhausted - 1;
                let mut motion = motions.load(simd, &self.particles, block);
                let clearance = self.project_block(&mut motion, motions, cache, scratch, impacts);
                wide_vector::store(&mut motions.displacements[block], motion.displacement);
                wide_vector::store(&mut motions.velocities[block], motion.velocity);
                motion.live_only(clearance - motion.max_travel()).store_array(&mut motions.clearances[block]);
            }
        }
    }

    /// The distance by which a collider should lift each particle, to let a compressed line of them buckle.
    ///
    /// Projection lines particles up on a flat surface so exactly that the line would never buckle, under any
    /// compression. So every other particle is lifted. That has an effect only where the lift exceeds the
    /// particle's motion towards the surface, which takes a contact that pushes far harder than the particle
    /// is pressed against the surface.
    #[inline(always)]
    fn buckling_lift<S: Simd>(&self, motion: &ParticleMotions<S, N>) -> f32x8<S> {
        let (radius, compression) = (motion.radius, motion.compression(self.plan));
        let lift = wide::max(
            (compression - radius * BUCKLING_THRESHOLD) * BUCKLING_GAIN,
            compression * MIN_BUCKLING_GAIN,
        );
        let lift = wide::min(lift, radius * MAX_DEPENETRATION);
        wide::masked((lane_numbers(radius.simd) & 1).simd_eq(0) & !motion.is_water, lift)
    }

    /// Projects one block. Returns each particle's clearance at the start of its path.
    #[inline(always)]
    fn project_block<S: Simd>(
        &self,
        motion: &mut ParticleMotions<S, N>,
        motions: &JobMotions<'_, N>,
        cache: &mut CandidateCache<N>,
        scratch: &mut WorkerScratch<N>,
        impacts: &mut Vec<Impact<N>>,
    ) -> f32x8<S> {
        let lift = self.buckling_lift(motion);
        let unprojected = *motion;
        let travel = motion.max_travel();
        let is_fast = (travel.simd_gt(motion.radius) & motion.live).any_true();
        // The query covers every projected displacement up to this length.
        let mut covered = travel + motion.radius * (2.0 * MAX_DEPENETRATION);
        let mut queries = 0;
        loop {
            // `distance` is a lower bound on the distance from each centre to the nearest collider. For the
            // static colliders within range, `iterate` finds a tighter bound than their boxes give.
            let range = motion.live_only(covered + motion.radius);
            let (candidates, mut distance) =
                cache.query(self, motions, motion, range, &mut scratch.candidates);
            scratch.in_range.clear();
            for (index, candidate) in candidates.iter().enumerate() {
                let bound = candidate.distance_bound(motion);
                let is_in_range = bound.simd_lt(range).any_true();
                scratch.in_range.extend(is_in_range.then_some(index as u32));
                let is_measured_later = is_in_range && candidate.mobility == Mobility::Static;
                distance = if is_measured_later { distance } else { wide::min(distance, bound) };
            }
            if scratch.in_range.is_empty() {
                return distance - motion.radius;
            }

            let active = ActiveSet { candidates, indexes: &scratch.in_range, range, lift, is_fast };
            let is_stuck = self.iterate(active, motion, &mut distance, impacts);
            let length_squared = math::dot(motion.displacement, motion.displacement);
            let is_uncovered = motion.live & !length_squared.simd_le(covered * covered);
            queries += 1;
            if is_uncovered.all_false() || queries == MAX_QUERIES {
                // A particle with no safe displacement stops. Its present position is known to be on the
                // right side of every static collider.
                let zero = wide::splat(range.simd, [0.0; N]);
                motion.displacement = wide::select(is_stuck | is_uncovered, zero, motion.displacement);
                // A collider may move so fast that what it passes on has overflowed.
                let is_finite = math::sum(wide::abs(motion.velocity)).simd_le(f32::MAX);
                motion.velocity = wide::select(is_stuck | is_uncovered | !is_finite, zero, motion.velocity);
                return distance - motion.radius;
            }
            let wider = wide::min(length_squared.sqrt() * 2.0, f32x8::splat(range.simd, MAX_LENGTH));
            covered = wide::max(wider, covered);
            *motion = unprojected;
        }
    }

    /// Projects the block out of each active collider in turn, until the corrections converge. Returns the
    /// lanes that the static colliders leave stuck, and lowers `distance` to that from the static colliders,
    /// or to [`CRUSHED`].
    #[inline(always)]
    fn iterate<S: Simd>(
        &self,
        mut active: ActiveSet<'_, S, N>,
        motion: &mut ParticleMotions<S, N>,
        distance: &mut f32x8<S>,
        impacts: &mut Vec<Impact<N>>,
    ) -> mask32x8<S> {
        let candidates = active.candidates;
        let no_lanes = mask32x8::splat(active.range.simd, false);
        let first_static =
            active.indexes.partition_point(|&index| candidates[index as usize].mobility != Mobility::Static);
        if active.is_fast {
            self.clip_at_first_hit(ActiveSet { indexes: &active.indexes[first_static..], ..active }, motion);
        }
        loop {
            let count = active.indexes.len();
            // The number of colliders in a row that are known to be satisfied.
            let mut satisfied = 0;
            let mut is_stuck = no_lanes;
            for (visit, &index) in active.indexes.iter().cycle().take(MAX_ITERATIONS * count).enumerate() {
                let candidate = &candidates[index as usize];
                let bound = candidate.distance_bound(motion);
                let lanes = bound.simd_lt(active.range);
                let relative = self.relative_motion(candidate, motion, lanes);
                if candidate.mobility == Mobility::Static {
                    *distance = wide::min(*distance, lanes.select(relative.plane.start, bound));
                }
                if candidate.mobility != Mobility::Dynamic {
                    self.note_impacts(
                        candidate,
                        &relative,
                        motion,
                        lanes & relative.plane.end.simd_lt(motion.radius),
                        impacts,
                    );
                }
                let correction = self.project_onto_plane(candidate, &relative, lanes, active.lift, motion);
                let is_corrected = correction.simd_gt(motion.radius * TOLERANCE);
                active.lift = wide::masked(!correction.simd_gt(0.0), active.lift);
                // A long correction has a large rounding error, so after a fast move even the collider that
                // made the correction must be checked again.
                satisfied =
                    if is_corrected.any_true() { usize::from(!active.is_fast) } else { satisfied + 1 };
                if satisfied == count {
                    return no_lanes;
                }
                is_stuck =
                    if visit >= (MAX_ITERATIONS - 1) * count { is_stuck | is_corrected } else { is_stuck };
            }
            // The colliders conflict, so try again with only the static ones. A particle that a moving
            // collider crushes against a static one thus ends up inside the moving one, until the
            // end of the step.
            if candidates[active.indexes[0] as usize].mobility != Mobility::Static {
                *distance = is_stuck.select(f32x8::splat(distance.simd, CRUSHED), *distance);
            }
            match active
                .indexes
                .iter()
                .position(|&index| candidates[index as usize].mobility == Mobility::Static)
            {
                Some(0) => return is_stuck,
                Some(first) => active.indexes = &active.indexes[first..],
                None => return no_lanes,
            }
        }
    }

    /// Shortens each path so that it ends half a radius deep in the first of the `statics` that it hits.
    /// Colliders farther along the path then cannot deflect the particle.
    #[inline(always)]
    fn clip_at_first_hit<S: Simd>(&self, statics: ActiveSet<'_, S, N>, motion: &mut ParticleMotions<S, N>) {
        let height = motion.radius * 0.5;
        for candidate in statics.indexes.iter().map(|&index| &statics.candidates[index as usize]) {
            let lanes = candidate.distance_bound(motion).simd_lt(statics.range);
            let SeparatingPlane { normal, start, end } = self.relative_motion(candidate, motion, lanes).plane;
            let time = (height - start) / math::dot(normal, motion.displacement);
            let crosses =
                lanes & start.simd_gt(height) & end.simd_lt(height) & time.simd_gt(0.0) & time.simd_lt(1.0);
            motion.displacement =
                wide::select(crosses, math::scale(motion.displacement, time), motion.displacement);
        }
    }

    /// Applies the equations at the top of this file for one collider. Returns the correction, `d* − d₁`.
    #[inline(always)]
    fn project_onto_plane<S: Simd>(
        &self,
        candidate: &CandidateCollider<N>,
        relative: &RelativeMotion<S, N>,
        lanes: mask32x8<S>,
        lift: f32x8<S>,
        motion: &mut ParticleMotions<S, N>,
    ) -> f32x8<S> {
        let SeparatingPlane { normal, start, end } = relative.plane;
        let target = wide::min(start + motion.radius * MAX_DEPENETRATION, motion.radius);
        let is_lifted = lift.simd_gt(0.0) & start.simd_lt(motion.radius * (1.0 + TOLERANCE));
        let target = is_lifted.select(wide::max(target, end + lift), target);
        let hits = lanes & end.simd_lt(target);
        let correction = wide::masked(hits, target - end);
        let mut displacement = math::add(motion.displacement, math::scale(normal, correction));

        let Material { friction, restitution } = candidate.material;
        let grain_friction = wide::masked(!motion.is_water, f32x8::splat(start.simd, friction));
        if friction > 0.0 {
            // Only the motion into the plane counts as load. Depenetration causes no friction.
            let load = wide::min(correction, wide::max_zero(start - end));
            displacement = math::sub(
                displacement,
                clamped_tangent(relative.displacement, normal, load * grain_friction),
            );
        }

        // The coupling has already applied the impulses from dynamic bodies.
        if candidate.mobility != Mobility::Dynamic {
            let relative_velocity = math::sub(motion.velocity, relative.collider_velocity);
            let approach_speed = wide::max_zero(-math::dot(relative_velocity, normal));
            let bounces = approach_speed.simd_gt(self.plan.restitution_threshold) & !motion.is_water;
            let normal_change = approach_speed + wide::masked(bounces, approach_speed * restitution);
            let mut velocity = math::add(motion.velocity, math::scale(normal, normal_change));
            if friction > 0.0 {
                velocity = math::sub(
                    velocity,
                    clamped_tangent(relative_velocity, normal, normal_change * grain_friction),
                );
            }
            motion.velocity = wide::select(hits, velocity, motion.velocity);
        }
        motion.displacement = wide::select(hits, displacement, motion.displacement);
        correction
    }
}

/// The part of `vector` that is perpendicular to `normal`, shortened to at most `limit`.
#[inline(always)]
fn clamped_tangent<S: Simd, const N: usize>(
    vector: [f32x8<S>; N],
    normal: [f32x8<S>; N],
    limit: f32x8<S>,
) -> [f32x8<S>; N] {
    let tangent = math::sub(vector, math::scale(normal, math::dot(vector, normal)));
    let length = math::dot(tangent, tangent).sqrt();
    math::scale(tangent, length.simd_gt(limit).select(limit / length, f32x8::splat(limit.simd, 1.0)))
}
