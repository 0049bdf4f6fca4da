//! From the points of eight pairs to their contacts and links.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};
use throng_exec::{LANES, untranspose};

use super::{Eight, Link, Links, Mode, Run, Scene, Side, sides::Sides};
use crate::{
    dimension::Dimension,
    lanes::Floats,
    math,
    state::{Contact, Material, Overrides, Probe, Reach},
    tolerances::Tolerances,
    wide::{self, least, positive},
};

/// Eight pairs, of which some may touch during the step, at up to `P` points.
#[derive(Clone, Copy)]
pub(crate) struct Touch<S: Simd, const N: usize, const P: usize> {
    normal: [f32x8<S>; N],
    /// At the deepest point.
    pub gap: f32x8<S>,
    /// Which points may.
    pub has: [mask32x8<S>; P],
    /// A bit for each pair that may.
    lanes: u64,
    pub friction: f32x8<S>,
    pub restitution: f32x8<S>,
}

impl<S: Simd, const N: usize> Eight<'_, S, N> {
    /// Keeps the points whose gaps may close during the step, if there are any.
    #[inline(always)]
    pub fn touch<D: Dimension<N>, const P: usize>(
        &self,
        scene: &Scene<'_, N, D>,
        normal: [f32x8<S>; N],
        gaps: [f32x8<S>; P],
        misses: mask32x8<S>,
    ) -> Option<Touch<S, N, P>> {
        let (Self { a, b, .. }, margin) = (self, scene.tolerances.margin);
        // Either may be stopped by something else, as a falling crowd is from below.
        let alone: f32x8<S> = wide::most(math::dot(a.travel, normal), -math::dot(b.travel, normal));
        let reach: f32x8<S> =
            positive(wide::most(-math::dot(self.travel(), normal), alone)) + (a.swing + b.swing) + margin;
        let (mut has, mut gap) = ([misses; P], gaps[0]);
        for point in 0..P {
            (has[point], gap) = (gaps[point].simd_lt(reach), least(gap, gaps[point]));
        }
        let lanes: u64 = (gap.simd_lt(reach) & !misses & self.pairs.are_there(gap.simd)).to_bitmask();
        let lanes: u64 = lanes & !self.out_of_reach(scene, (normal, gap), lanes);
        if lanes == 0 {
            return None;
        }
        let (first, second) =
            (a.materials(&scene.colliders.materials), b.materials(&scene.colliders.materials));
        let (friction, restitution) = ((first[0] * second[0]).sqrt(), wide::most(first[1], second[1]));
        Some(Touch { normal, gap, has, lanes, friction, restitution })
    }

    /// `on_surface` is the way from the first's origin to where they touch. `fill` writes the manifold of
    /// a lane, given its impulses, with those of a lone point first, and whether it has more points.
    #[inline(always)]
    pub fn record<D: Dimension<N>, const P: usize>(
        &self,
        scene: &Scene<'_, N, D>,
        touch: Touch<S, N, P>,
        on_surface: [f32x8<S>; N],
        run: &mut Run<'_, N, D>,
        fill: impl Fn(&mut D::Manifold, usize, D::Impulses, bool),
    ) {
        let (Self { a, b, pairs, .. }, Touch { normal, gap, has, mut lanes, .. }) = (self, touch);
        let (simd, closing): (S, f32x8<S>) = (gap.simd, -math::dot(self.travel(), normal));
        let time: f32x8<S> = least(positive(gap) * wide::inverse(closing), f32x8::splat(simd, 1.0));
        let point: [f32x8<S>; N] = math::add(a.center, math::add(math::scale(a.travel, time), on_surface));
        let normal: [f32x8<S>; N] = wide::pick(pairs.are_swapped(simd), math::scale(normal, -1.0), normal);
        let (normals, points) = (untranspose(four(normal)), untranspose(four(point)));

        let is_buried: mask32x8<S> = gap.simd_lt(-scene.tolerances.margin);
        let is_entangled: mask32x8<S> =
            is_buried & (pairs.had(simd, Reach::Strangers) | pairs.had(simd, Reach::Entangled));
        let mut loads: u32x8<S> = pairs.loads(simd);
        let bounces: mask32x8<S> = self.bounces(scene, &touch, closing, &mut loads);
        let (mut has_any, mut has_many) = (has[0], mask32x8::splat(simd, false));
        let mut lone_point: u32x8<S> = u32x8::splat(simd, 0);
        for point in 1..P {
            lone_point = has[point].select(u32x8::splat(simd, point as u32), lone_point);
            (has_any, has_many) = (has_any | has[point], has_many | has_any & has[point]);
        }
        let links: Links = Links::new([a.side, b.side], [has_many, bounces, is_buried], lone_point);
        let (loads, entangled): ([u32; LANES], u64) = (loads.to_array(), is_entangled.to_bitmask());

        let len: usize = run.contacts.len();
        let (contacts, manifolds, own_links) =
            (&mut *run.contacts, &mut run.manifolds[..len], &mut run.links[..len]);
        while lanes != 0 {
            let lane: usize = lanes.trailing_zeros() as usize % LANES;
            lanes &= lanes - 1;
            let (index, link): (usize, Link) = (pairs.contacts[lane] as usize, links.get(lane));
            let contact: &mut Contact<N, D> = &mut contacts[index];
            (contact.normal, contact.point) =
                (Floats::first_of(&normals[lane]), Floats::first_of(&points[lane]));
            contact.reach = if entangled >> lane & 1 != 0 { Reach::Entangled } else { Reach::Near };
            contact.load = loads[lane] as u8;
            let mut impulses: D::Impulses = contact.impulses;
            impulses.floats_mut()[0] = contact.impulses.floats()[link.lone_point() % P];
            fill(&mut manifolds[index], lane, impulses, P > 1 && link.has_many_points());
            own_links[index] = link;
        }
    }

    /// Which pairs bounce, if they close by `closing` in the step.
    #[inline(always)]
    fn bounces<D: Dimension<N>, const P: usize>(
        &self,
        scene: &Scene<'_, N, D>,
        &Touch { normal, gap, restitution, .. }: &Touch<S, N, P>,
        closing: f32x8<S>,
        loads: &mut u32x8<S>,
    ) -> mask32x8<S> {
        let is_lively: mask32x8<S> = restitution.simd_gt(0.0);
        if is_lively.all_false() {
            return is_lively;
        }
        let Tolerances { slop, strike_speed, sleep_speed, .. } = scene.tolerances;
        let sliding: [f32x8<S>; N] = math::add(self.travel(), math::scale(normal, closing));
        let (stir, crawl): (f32x8<S>, f32) =
            (closing.abs() + (self.a.swing + self.b.swing), 2.0 * sleep_speed * scene.dt);
        // Sliding gets nothing out of a long wall.
        let is_wall: mask32x8<S> = Side::are_dynamic(self.a.side) ^ Side::are_dynamic(self.b.side);
        let is_calm: mask32x8<S> =
            (stir + math::dot(sliding, sliding).sqrt()).simd_le(crawl) | stir.simd_le(0.05 * crawl) & is_wall;
        let (is_deep, is_struck) =
            (gap.simd_lt(-2.0 * slop) & is_lively, closing.simd_gt(strike_speed * scene.dt));
        is_lively & Mode::bounces(restitution, loads, is_deep, is_struck, is_calm)
    }
}

impl<S: Simd, const N: usize> Sides<S, N> {
    /// The friction and the restitution.
    #[inline(always)]
    fn materials(&self, all: &Overrides<Material>) -> [f32x8<S>; 2] {
        let (simd, slots): (S, [u32; LANES]) = (self.tag.simd, (self.tag & Probe::<N>::SLOT).to_array());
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
