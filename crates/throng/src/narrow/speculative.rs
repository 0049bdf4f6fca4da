//! Speculative contacts: keeping the points of a manifold that may touch during the step.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

use super::{ManifoldKernels, NarrowInput, WidePair};
use crate::math::{
    self,
    wide::{max, max_zero, min},
};

/// Eight pairs, of which at least one may touch during the step, with up to `P` points each.
#[derive(Clone, Copy)]
pub(crate) struct WideContact<S: Simd, const N: usize, const P: usize> {
    pub normal: [f32x8<S>; N],
    /// The separation at the deepest point.
    pub separation: f32x8<S>,
    /// Which points may touch.
    pub has_point: [mask32x8<S>; P],
    /// A bit for each pair that may touch.
    pub active_lanes: u64,
    /// These two are combined from the colliders' own.
    pub friction: f32x8<S>,
    pub restitution: f32x8<S>,
}

impl<S: Simd, const N: usize> WidePair<'_, S, N> {
    /// Finds the points whose separation may close during the step, and returns `None` if no pair has any.
    /// With `d` as a collider's travel, a point is kept if
    ///
    /// ```text
    /// s < max(0, (dA - dB)·n, dA·n, -dB·n) + max_arcA + max_arcB + speculative distance
    /// ```
    ///
    /// Each travel also counts alone because something else may stop the other collider, as the ground stops
    /// the bottom of a falling crowd.
    #[inline(always)]
    pub fn speculative_contacts<D: ManifoldKernels<N>, const P: usize>(
        &self,
        input: &NarrowInput<'_, N, D>,
        normal: [f32x8<S>; N],
        separations: [f32x8<S>; P],
        misses: mask32x8<S>,
    ) -> Option<WideContact<S, N, P>> {
        let Self { a, b, block, .. } = self;
        let lone_approach = max(math::dot(a.travel, normal), -math::dot(b.travel, normal));
        let margin = max_zero(max(-math::dot(self.relative_travel(), normal), lone_approach))
            + (a.max_arc + b.max_arc)
            + self.speculative_distance;
        let mut has_point = [misses; P];
        let mut separation = separations[0];
        for point in 0..P {
            has_point[point] = separations[point].simd_lt(margin);
            separation = min(separation, separations[point]);
        }

        // Shapes that rounding has shrunk to a point, or whose distance overflows, have no normal.
        let has_normal = math::dot(normal, normal).simd_gt(0.5);
        let lanes = (separation.simd_lt(margin) & has_normal & !misses & block.is_occupied(separation.simd))
            .to_bitmask();
        let mut active_lanes = lanes & !self.stay_apart_while_rotating(input, normal, separation, lanes);
        let has_surfaces = input.solids.has_surfaces();
        if has_surfaces {
            active_lanes &= !self.lanes_that_pass(input, normal, separation, active_lanes);
        }
        if active_lanes == 0 {
            return None;
        }
        let [friction_a, restitution_a] = a.friction_and_restitution(input.solids.materials);
        let [friction_b, restitution_b] = b.friction_and_restitution(input.solids.materials);
        let combined = [(friction_a * friction_b).sqrt(), max(restitution_a, restitution_b)];
        let [friction, restitution] =
            if has_surfaces { self.combine_by_rules(input, combined) } else { combined };
        Some(WideContact { normal, separation, has_point, active_lanes, friction, restitution })
    }
}
