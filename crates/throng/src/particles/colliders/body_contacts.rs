//! Finding the particles that are about to touch dynamic bodies. The [coupling](crate::particles::coupling)
//! solves these contacts before the displacements are projected.

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_exec::{LANES, List, lesser};

use super::{
    CandidateCache, JobMotions, Solids, WorkerScratch,
    candidate::{CandidateCollider, Mobility},
    motion::ParticleMotions,
    narrow_phase::RelativeMotion,
};
use crate::{
    base::Floats,
    geometry::SeparatingPlane,
    math::{self, wide},
    narrow::ManifoldKernels,
    particles::coupling::BodyContact,
    state::{Material, particles::Impact},
};

/// A separation of up to this fraction of the radius counts as touching. Without it, rounding would make a
/// resting contact come and go.
const CONTACT_SLOP: f32 = 1.0 / 256.0;

/// The search extends this many radii beyond the end of a particle's path.
const SEARCH_RADII: f32 = 1.5;

impl<const N: usize, D: ManifoldKernels<N>> Solids<'_, N, D> {
    /// Replaces `contacts` with those of one job's particles.
    #[inline(always)]
    pub fn find_body_contacts<S: Simd>(
        &self,
        simd: S,
        motions: &JobMotions<'_, N>,
        cache: &mut CandidateCache<N>,
        scratch: &mut WorkerScratch<N>,
        (contacts, impacts): (&mut List<BodyContact<N>>, &mut Vec<Impact<N>>),
    ) {
        cache.begin_pass();
        contacts.clear();
        for block in motions.job.blocks() {
            let travel = motions.max_travel(simd, block);
            let clearance = f32x8::load_array_ref(simd, &motions.clearances[block]);
            if clearance.simd_gt(travel).all_true() {
                continue;
            }
            let motion = motions.load(simd, &self.particles, block);
            let range = motion.live_only(travel + motion.radius * SEARCH_RADII);
            let (candidates, _) = cache.query(self, motions, &motion, range, &mut scratch.candidates);
            for dynamic in candidates.iter().take_while(|candidate| candidate.mobility == Mobility::Dynamic) {
                let first = contacts.len();
                self.add_contacts(dynamic, &motion, range, contacts, impacts);
                if contacts.len() == first {
                    continue;
                }
                for support in candidates.iter().filter(|candidate| candidate.mobility != Mobility::Dynamic) {
                    self.apply_support(support, &motion, range, &mut contacts[first..]);
                }
            }
        }
    }

    /// Adds a contact for each particle of a block whose path ends in or on a dynamic collider.
    #[inline(always)]
    fn add_contacts<S: Simd>(
        &self,
        candidate: &CandidateCollider<N>,
        motion: &ParticleMotions<S, N>,
        range: f32x8<S>,
        contacts: &mut List<BodyContact<N>>,
        impacts: &mut Vec<Impact<N>>,
    ) {
        let lanes = candidate.distance_bound(motion).simd_lt(range);
        if lanes.all_false() {
            return;
        }
        let relative = self.relative_motion(candidate, motion, lanes);
        let SeparatingPlane { normal, start, end } = relative.plane;
        let contact_height = motion.radius * (1.0 + CONTACT_SLOP);
        // The time of impact, as a fraction of the sub-step. It is zero for a particle that already touches.
        let time = wide::masked(start.simd_gt(contact_height), (start - contact_height) / (start - end));
        let center = math::add(motion.start, math::scale(motion.displacement, time));
        let point = math::sub(center, math::scale(normal, motion.radius));
        let lanes = lanes & end.simd_lt(contact_height);
        self.note_impacts(candidate, &relative, motion, lanes, impacts);
        let (mut hits, water) = (lanes.to_bitmask(), motion.is_water.to_bitmask());
        while hits != 0 {
            let lane = hits.trailing_zeros() as usize;
            hits &= hits - 1;
            contacts.push(BodyContact {
                particle_row: (motion.first_row + lane) as u32,
                body_row: self.body_row(candidate) as u32,
                normal: wide::lane(normal, lane),
                point: wide::lane(point, lane),
                overlap: motion.radius[lane] - start[lane],
                material: if water >> lane & 1 == 0 {
                    candidate.material
                } else {
                    Material { friction: 0.0, restitution: 0.0 }
                },
                free_normal: wide::lane(normal, lane),
                supported_velocity: None,
                is_wedged: false,
            });
        }
    }

    /// Updates those of a block's `contacts` that press a particle against `support`, which is a static or
    /// kinematic collider. Such a particle can only slide along the support.
    #[inline(always)]
    fn apply_support<S: Simd>(
        &self,
        support: &CandidateCollider<N>,
        motion: &ParticleMotions<S, N>,
        range: f32x8<S>,
        contacts: &mut [BodyContact<N>],
    ) {
        let lanes = support.distance_bound(motion).simd_lt(range);
        if lanes.all_false() {
            return;
        }
        let RelativeMotion { plane, collider_velocity, .. } = self.relative_motion(support, motion, lanes);
        let resting = (lanes & plane.start.simd_lt(motion.radius * (1.0 + CONTACT_SLOP))).to_bitmask();
        for contact in contacts {
            let lane = contact.particle_row as usize % LANES;
            let normal = wide::lane(plane.normal, lane);
            let alignment = math::dot(contact.free_normal, normal);
            if resting >> lane & 1 != 0 && alignment < 0.0 {
                let velocity = contact.supported_velocity.unwrap_or(wide::lane(motion.velocity, lane));
                let support_velocity = wide::lane(collider_velocity, lane);
                let approach_speed = math::dot(math::sub(support_velocity, velocity), normal);
                contact.free_normal = contact.free_normal.plus_scaled(normal, -alignment);
                // Friction holds a ball in a wedge of the angle θ if μ > tan(θ / 2) = sin θ / (1 + cos θ).
                // Here sin θ is the length of the free normal, and cos θ is −alignment.
                let friction = lesser(contact.material.friction, support.material.friction);
                contact.is_wedged |= contact.free_normal.length() < friction * (1.0 - alignment);
                contact.supported_velocity = Some(if contact.is_wedged {
                    support_velocity
                } else {
                    velocity.plus_scaled(normal, approach_speed)
                });
            }
        }
    }
}
