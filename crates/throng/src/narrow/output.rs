//! From the points of eight pairs to their contacts and links.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};
use throng_exec::{LANES, untranspose};

use super::{
    Constraint, ConstraintKind, ManifoldKernels, NarrowInput, NarrowOutput, WideConstraint, WidePair,
    wide_pair::WideCollider,
};
use crate::{
    base::{Floats, Tolerances},
    broad::BodyRef,
    math::{
        self,
        wide::{self, max_zero, min},
    },
    state::{ColliderProxy, Contact, ContactStatus, Material, Overrides},
};

/// Eight pairs, of which some may touch during the step, at up to `P` points.
#[derive(Clone, Copy)]
pub(crate) struct WideContact<S: Simd, const N: usize, const P: usize> {
    normal: [f32x8<S>; N],
    /// At the deepest point.
    pub separation: f32x8<S>,
    /// Which points may.
    pub has: [mask32x8<S>; P],
    /// A bit for each pair that may.
    lanes: u64,
    pub friction: f32x8<S>,
    pub restitution: f32x8<S>,
}

impl<S: Simd, const N: usize> WidePair<'_, S, N> {
    /// Keeps the points whose gaps may close during the step, if there are any.
    #[inline(always)]
    pub fn keep_contacts<D: ManifoldKernels<N>, const P: usize>(
        &self,
        input: &NarrowInput<'_, N, D>,
        normal: [f32x8<S>; N],
        separations: [f32x8<S>; P],
        misses: mask32x8<S>,
    ) -> Option<WideContact<S, N, P>> {
        let (Self { a, b, .. }, speculative_distance) = (self, input.tolerances.speculative_distance);
        // Either may be stopped by something else, as a falling crowd is from below.
        let alone: f32x8<S> = wide::max(math::dot(a.travel, normal), -math::dot(b.travel, normal));
        let reach: f32x8<S> = max_zero(wide::max(-math::dot(self.travel(), normal), alone))
            + (a.swing + b.swing)
            + speculative_distance;
        let (mut has, mut separation) = ([misses; P], separations[0]);
        for point in 0..P {
            (has[point], separation) =
                (separations[point].simd_lt(reach), min(separation, separations[point]));
        }
        let lanes: u64 =
            (separation.simd_lt(reach) & !misses & self.pairs.are_there(separation.simd)).to_bitmask();
        let lanes: u64 = lanes & !self.out_of_reach(input, (normal, separation), lanes);
        if lanes == 0 {
            return None;
        }
        let (first, second) =
            (a.materials(&input.colliders.materials), b.materials(&input.colliders.materials));
        let (friction, restitution) = ((first[0] * second[0]).sqrt(), wide::max(first[1], second[1]));
        Some(WideContact { normal, separation, has, lanes, friction, restitution })
    }

    /// `on_surface` is the way from the first's origin to where they touch. `fill` writes the manifold of
    /// a lane, given its impulses, with those of a lone point first, and whether it has more points.
    #[inline(always)]
    pub fn record<D: ManifoldKernels<N>, const P: usize>(
        &self,
        input: &NarrowInput<'_, N, D>,
        found: WideContact<S, N, P>,
        on_surface: [f32x8<S>; N],
        output: &mut NarrowOutput<'_, N, D>,
        fill: impl Fn(&mut D::Manifold, usize, D::Impulses, bool),
    ) {
        let (Self { a, b, pairs, .. }, WideContact { normal, separation, has, mut lanes, .. }) =
            (self, found);
        let (simd, closing): (S, f32x8<S>) = (separation.simd, -math::dot(self.travel(), normal));
        let time: f32x8<S> =
            min(max_zero(separation) * wide::recip_or_zero(closing), f32x8::splat(simd, 1.0));
        let point: [f32x8<S>; N] = math::add(a.center, math::add(math::scale(a.travel, time), on_surface));
        let normal: [f32x8<S>; N] = wide::select(pairs.are_swapped(simd), math::scale(normal, -1.0), normal);
        let (normals, points) = (untranspose(four(normal)), untranspose(four(point)));

        let is_buried: mask32x8<S> = separation.simd_lt(-input.tolerances.speculative_distance);
        let is_interpenetrating: mask32x8<S> = is_buried
            & (pairs.had(simd, ContactStatus::Unpaired) | pairs.had(simd, ContactStatus::Interpenetrating));
        let mut loads: u32x8<S> = pairs.loads(simd);
        let bounces: mask32x8<S> = self.bounces(input, &found, closing, &mut loads);
        let (mut has_any, mut has_many) = (has[0], mask32x8::splat(simd, false));
        let mut lone_point: u32x8<S> = u32x8::splat(simd, 0);
        for point in 1..P {
            lone_point = has[point].select(u32x8::splat(simd, point as u32), lone_point);
            (has_any, has_many) = (has_any | has[point], has_many | has_any & has[point]);
        }
        let constraints: WideConstraint =
            WideConstraint::new([a.side, b.side], [has_many, bounces, is_buried], lone_point);
        let (loads, interpenetrating): ([u32; LANES], u64) =
            (loads.to_array(), is_interpenetrating.to_bitmask());

        let len: usize = output.contacts.len();
        let (contacts, manifolds, own_constraints) =
            (&mut *output.contacts, &mut output.manifolds[..len], &mut output.constraints[..len]);
        while lanes != 0 {
            let lane: usize = lanes.trailing_zeros() as usize % LANES;
            lanes &= lanes - 1;
            let (index, constraint): (usize, Constraint) =
                (pairs.contacts[lane] as usize, constraints.get(lane));
            let contact: &mut Contact<N, D> = &mut contacts[index];
            (contact.normal, contact.point) =
                (Floats::first_of(&normals[lane]), Floats::first_of(&points[lane]));
            contact.status = if interpenetrating >> lane & 1 != 0 {
                ContactStatus::Interpenetrating
            } else {
                ContactStatus::Speculative
            };
            contact.load = loads[lane] as u8;
            let mut impulses: D::Impulses = contact.impulses;
            impulses.floats_mut()[0] = contact.impulses.floats()[constraint.lone_point() % P];
            fill(&mut manifolds[index], lane, impulses, P > 1 && constraint.has_many_points());
            own_constraints[index] = constraint;
        }
    }

    /// Which pairs bounce, if they close by `closing` in the step.
    #[inline(always)]
    fn bounces<D: ManifoldKernels<N>, const P: usize>(
        &self,
        input: &NarrowInput<'_, N, D>,
        &WideContact { normal, separation, restitution, .. }: &WideContact<S, N, P>,
        closing: f32x8<S>,
        loads: &mut u32x8<S>,
    ) -> mask32x8<S> {
        let is_lively: mask32x8<S> = restitution.simd_gt(0.0);
        if is_lively.all_false() {
            return is_lively;
        }
        let Tolerances { slop, restitution_threshold, sleep_speed, .. } = input.tolerances;
        let sliding: [f32x8<S>; N] = math::add(self.travel(), math::scale(normal, closing));
        let (motion, crawl): (f32x8<S>, f32) =
            (closing.abs() + (self.a.swing + self.b.swing), 2.0 * sleep_speed * input.dt);
        // Sliding gets nothing out of a long wall.
        let is_wall: mask32x8<S> = BodyRef::are_dynamic(self.a.side) ^ BodyRef::are_dynamic(self.b.side);
        let is_calm: mask32x8<S> = (motion + math::dot(sliding, sliding).sqrt()).simd_le(crawl)
            | motion.simd_le(0.05 * crawl) & is_wall;
        let (is_deep, is_struck) =
            (separation.simd_lt(-2.0 * slop) & is_lively, closing.simd_gt(restitution_threshold * input.dt));
        is_lively & ConstraintKind::bounces(restitution, loads, is_deep, is_struck, is_calm)
    }
}

impl<S: Simd, const N: usize> WideCollider<S, N> {
    /// The friction and the restitution.
    #[inline(always)]
    fn materials(&self, all: &Overrides<Material>) -> [f32x8<S>; 2] {
        let (simd, slots): (S, [u32; LANES]) =
            (self.tag.simd, (self.tag & ColliderProxy::<N>::SLOT).to_array());
        if let Some(Material { friction, restitution }) = all.uniform() {
            return wide::splat(simd, [friction, restitution]);
        }
        let mut parts: [[f32; LANES]; 2] = [[0.0; LANES]; 2];
        for lane in 0..LANES {
            Material { friction: parts[0][lane], restitution: parts[1][lane] } = all.get(slots[lane]);
        }
        [f32x8::simd_from(simd, parts[0]), f32x8::simd_from(simd, parts[1])]
    }
}

#[inline(always)]
fn four<S: Simd, const N: usize>(vector: [f32x8<S>; N]) -> [f32x8<S>; 4] {
    [vector[0], vector[1], vector[N - 1], vector[N - 1]]
}
