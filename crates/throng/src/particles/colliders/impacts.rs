//! Noting the particles that strike solids.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

use super::{Solids, candidate::CandidateCollider, motion::ParticleMotions, narrow_phase::RelativeMotion};
use crate::{
    geometry::SeparatingPlane,
    math::{self, wide},
    narrow::ManifoldKernels,
    state::particles::Impact,
};

/// A particle in a pile is pressed against a wall anew in each sub-step, by up to this many times what its
/// strongest contact alone would do. That is no impact.
const PRESSING_CONTACTS: f32 = 6.0;

impl<const N: usize, D: ManifoldKernels<N>> Solids<'_, N, D> {
    /// Adds an impact for each of the `lanes` that is fast enough. They must reach the collider in this
    /// sub-step, and must not have been stopped yet.
    #[inline(always)]
    pub(super) fn note_impacts<S: Simd>(
        &self,
        candidate: &CandidateCollider<N>,
        relative: &RelativeMotion<S, N>,
        motion: &ParticleMotions<S, N>,
        lanes: mask32x8<S>,
        impacts: &mut Vec<Impact<N>>,
    ) {
        let plan = self.plan;
        let Some(min_speed) = plan.min_impact_speed else { return };
        let SeparatingPlane { normal, start, end } = relative.plane;
        let speed = math::dot(math::sub(relative.collider_velocity, motion.velocity), normal);
        let pressing = motion.compression(plan) * (PRESSING_CONTACTS / plan.h) + plan.restitution_threshold;
        let mut bits = (lanes & speed.simd_ge(min_speed) & speed.simd_gt(pressing)).to_bitmask();
        if bits == 0 {
            return;
        }
        let fraction =
            wide::min(wide::max_zero((start - motion.radius) / (start - end)), f32x8::splat(start.simd, 1.0));
        let center = math::add(motion.start, math::scale(motion.displacement, fraction));
        let point = math::sub(center, math::scale(normal, motion.radius));
        while bits != 0 {
            let lane = bits.trailing_zeros() as usize;
            bits &= bits - 1;
            impacts.push(Impact {
                slots: [
                    self.particles.slots[motion.first_row + lane],
                    self.colliders.proxies[candidate.row as usize].slot(),
                ],
                time: self.trajectories.time_at(fraction[lane]),
                point: wide::lane(point, lane),
                normal: wide::lane(normal, lane),
                speed: speed[lane],
            });
        }
    }
}
