//! Writing the results of eight pairs to their contacts, constraints and manifolds.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};
use throng_exec::{LANES, untranspose};

use super::{ManifoldKernels, NarrowInput, NarrowOutput, Traits, WideConstraint, WideContact, WidePair};
use crate::{
    base::Floats,
    math::{
        self,
        wide::{self, max_zero, min},
    },
    state::ContactStatus,
};

/// A pair is fast if it closes by more than this many times its size in a step.
const FAST_TRAVEL: f32 = 1.5;

/// A shape that stands this many times as high as it is thick is a pole. The 3D block solver is slow to move
/// its load from one edge to the other, so it would gain energy as it rocks.
const POLE_SLENDERNESS: f32 = 12.0;

impl<S: Simd, const N: usize> WidePair<'_, S, N> {
    /// Writes the contact and the constraint of each active lane, and has `write_manifold` write the
    /// manifold.
    ///
    /// `surface_point` is the point of contact on A's surface, from A's origin. `write_manifold` is given the
    /// lane, the impulses to warm start from, and whether there are several points. If there is one point,
    /// its impulse comes first.
    #[inline(always)]
    pub fn write_contacts<D: ManifoldKernels<N>, const P: usize>(
        &self,
        input: &NarrowInput<'_, N, D>,
        found: WideContact<S, N, P>,
        surface_point: [f32x8<S>; N],
        output: &mut NarrowOutput<'_, N, D>,
        write_manifold: impl Fn(&mut D::Manifold, usize, D::Impulses, bool),
    ) {
        let Self { a, b, block, .. } = self;
        let WideContact { normal, separation, has_point, mut active_lanes, .. } = found;
        let simd = separation.simd;

        // Events report the point where it will be when the shapes meet, and the normal in the contact's own
        // order of colliders.
        let approach = -math::dot(self.relative_travel(), normal);
        let time = min(max_zero(separation) * wide::recip_or_zero(approach), f32x8::splat(simd, 1.0));
        let point = math::add(a.origin, math::add(math::scale(a.travel, time), surface_point));
        let height_a = math::dot(surface_point, normal);
        let height_b = math::dot(self.offset(), normal) - height_a;
        let normal = wide::select(block.is_swapped(simd), math::scale(normal, -1.0), normal);
        let normals = untranspose(pad_to_four(normal));
        let points = untranspose(pad_to_four(point));

        // A pair that is deep from its first step was put there, and keeps that status until it is nearly
        // out.
        let is_deep = separation.simd_lt(-self.speculative_distance);
        let is_interpenetrating = is_deep & block.had_status(simd, ContactStatus::Unpaired)
            | separation.simd_lt(-self.slop) & block.had_status(simd, ContactStatus::Interpenetrating);
        let mut push_counts = block.push_counts(simd);
        let bounces = self.choose_bounces(input, &found, approach, &mut push_counts);
        let (has_many_points, single_point) = classify_points(simd, has_point);
        let mut may_rock = a.may_rock_on(b) | b.may_rock_on(a);
        if P > 2 {
            may_rock |= has_many_points
                & (height_a.simd_gt(a.size * POLE_SLENDERNESS) | height_b.simd_gt(b.size * POLE_SLENDERNESS));
        }
        let is_fast = approach.simd_gt(self.size * FAST_TRAVEL);
        let traits = Traits { bounces, is_deep, is_interpenetrating, may_rock, is_fast };
        let wide_constraint =
            WideConstraint::new([a.body, b.body], has_many_points, single_point, traits, self.size);
        let push_counts = push_counts.to_array();

        // With slices of one length, a single bounds check serves all three.
        let len = output.contacts.len();
        let contacts = &mut *output.contacts;
        let manifolds = &mut output.manifolds[..len];
        let constraints = &mut output.constraints[..len];
        while active_lanes != 0 {
            let lane = active_lanes.trailing_zeros() as usize % LANES;
            active_lanes &= active_lanes - 1;
            let index = block.contacts[lane] as usize;
            let contact = &mut contacts[index];
            let mut constraint = wide_constraint.get(lane);
            constraint.set_history(contact.history);
            contact.normal = Floats::first_of(&normals[lane]);
            contact.point = Floats::first_of(&points[lane]);
            contact.status = if constraint.is_interpenetrating() {
                ContactStatus::Interpenetrating
            } else {
                ContactStatus::Speculative
            };
            contact.push_count = push_counts[lane] as u8;
            let mut impulses = contact.impulses;
            impulses.floats_mut()[0] = contact.impulses.floats()[constraint.single_point() % P];
            write_manifold(&mut manifolds[index], lane, impulses, P > 1 && constraint.has_many_points());
            constraints[index] = constraint;
        }
    }
}

/// Returns whether each pair has several points, and the index of its last point.
#[inline(always)]
fn classify_points<S: Simd, const P: usize>(simd: S, has_point: [mask32x8<S>; P]) -> (mask32x8<S>, u32x8<S>) {
    let mut has_any = has_point[0];
    let mut has_many = mask32x8::splat(simd, false);
    let mut last_point = u32x8::splat(simd, 0);
    for point in 1..P {
        last_point = has_point[point].select(u32x8::splat(simd, point as u32), last_point);
        has_many |= has_any & has_point[point];
        has_any |= has_point[point];
    }
    (has_many, last_point)
}

/// Repeats a vector's last component to fill the four registers that a transpose takes.
#[inline(always)]
fn pad_to_four<S: Simd, const N: usize>(vector: [f32x8<S>; N]) -> [f32x8<S>; 4] {
    [vector[0], vector[1], vector[N - 1], vector[N - 1]]
}
