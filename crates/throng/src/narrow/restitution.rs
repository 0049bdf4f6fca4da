//! Choosing whether a contact with restitution bounces or rests in this step.
//!
//! A bounce keeps energy exactly, at any speed, but can neither hold up a pile nor undo an overlap. A soft
//! contact does both, but loses energy. The choice follows the contact's `push_count`, a counter that rises
//! in each step in which the contact pushes, and falls in each in which it does not.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};

use super::{ManifoldKernels, NarrowInput, WideContact, WidePair};
use crate::{base::Tolerances, broad::BodyRef, math};

/// An overlap of more than this many slops is deep.
const DEEP_SLOPS: f32 = 2.0;

/// From this push count on, a deep contact between slow bodies rests until it is no longer deep.
const STUCK_PUSH_COUNT: u32 = 8;

/// A contact of restitution `e` is taken to bear a load, and not merely to rattle, once `push_count (1 - e²)`
/// reaches this. So the more elastic a contact is, the longer it must push before it rests.
const RESTING_ENERGY_LOSS: f32 = 2.0;

/// From this push count on, even a perfectly elastic contact is taken to bear a load.
const RESTING_PUSH_COUNT: u32 = 30;

impl<S: Simd, const N: usize> WidePair<'_, S, N> {
    /// Returns which pairs bounce, given that they close by `approach` along the normal during the step, and
    /// raises the `push_count` of those that are stuck in an overlap.
    #[inline(always)]
    pub(super) fn choose_bounces<D: ManifoldKernels<N>, const P: usize>(
        &self,
        input: &NarrowInput<'_, N, D>,
        &WideContact { normal, separation, restitution, .. }: &WideContact<S, N, P>,
        approach: f32x8<S>,
        push_count: &mut u32x8<S>,
    ) -> mask32x8<S> {
        let has_restitution = restitution.simd_gt(0.0);
        if has_restitution.all_false() {
            return has_restitution;
        }
        let Tolerances { restitution_threshold, sleep_speed, .. } = input.tolerances;
        let sliding = math::add(self.relative_travel(), math::scale(normal, approach));
        let normal_motion = approach.abs() + (self.a.max_arc + self.b.max_arc);
        let slow_motion = 2.0 * sleep_speed * input.dt;
        // Sliding does not get a body out of a long wall, so there the motion along the normal can decide.
        let is_wall = BodyRef::are_dynamic(self.a.body) ^ BodyRef::are_dynamic(self.b.body);
        let motion = normal_motion + math::dot(sliding, sliding).sqrt();
        let is_still = motion.simd_le(slow_motion) | normal_motion.simd_le(0.05 * slow_motion) & is_wall;
        let is_deep = separation.simd_lt(self.slop * -DEEP_SLOPS) & has_restitution;
        let is_impact = approach.simd_gt(restitution_threshold * input.dt);

        // A fast body is likely to be knocked free, and would lose much if it were struck while it rests.
        let is_fast = motion.simd_gt(restitution_threshold * input.dt);
        let stuck_count = is_fast.select(
            u32x8::splat(motion.simd, RESTING_PUSH_COUNT),
            u32x8::splat(motion.simd, STUCK_PUSH_COUNT),
        );

        // A deep contact that hardly moves adds 2 to its count in each step. It so takes a few steps to
        // become stuck, since one or two such steps may be chance in a dense gas. A count that is exactly at
        // the threshold is raised above it, as a step without a push would otherwise lower it and free the
        // contact.
        let raised = push_count.simd_lt(stuck_count).select(*push_count + 2, *push_count + 1);
        let gains = is_deep & (is_still & push_count.simd_lt(stuck_count) | push_count.simd_eq(stuck_count));
        *push_count = gains.select(raised, *push_count);

        let energy_loss = push_count.to_float::<f32x8<S>>() * (-(restitution * restitution) + 1.0);
        let is_unloaded = energy_loss.simd_lt(RESTING_ENERGY_LOSS) & push_count.simd_lt(RESTING_PUSH_COUNT);
        has_restitution
            & (is_deep & is_unloaded & push_count.simd_lt(stuck_count) | !is_deep & (is_impact | is_unloaded))
    }
}
