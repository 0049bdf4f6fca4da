//! From the points of eight pairs to their contacts and links.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use throng_exec::{LANES, greater, untranspose};

use super::{Eight, Pair, Run, Scene};
use crate::{
    dimension::Dimension,
    lanes::Floats,
    math,
    state::{Contact, Material, Reach, overlaps},
    step::solids::{Link, Mode, Side},
    tolerances::Tolerances,
    wide::{self, least, positive},
};

/// Eight pairs, of which some may touch during the step, at up to `P` points.
pub(crate) struct Touch<S: Simd, const N: usize, const P: usize> {
    normal: [f32x8<S>; N],
    /// At the deepest point.
    pub gap: f32x8<S>,
    /// Which points may.
    pub has: [mask32x8<S>; P],
    /// A bit for each pair that may.
    lanes: u64,
}

impl<S: Simd, const N: usize> Eight<'_, S, N> {
    /// Keeps the points whose gaps may close during the step, if there are any.
    #[inline(always)]
    pub fn touch<const P: usize>(
        &self,
        normal: [f32x8<S>; N],
        gaps: [f32x8<S>; P],
        misses: mask32x8<S>,
        margin: f32,
    ) -> Option<Touch<S, N, P>> {
        let Self { a, b, .. } = self;
        // Either may be stopped by something else, as a falling crowd is from below.
        let alone: f32x8<S> = wide::most(math::dot(a.travel, normal), -math::dot(b.travel, normal));
        let reach: f32x8<S> =
            positive(wide::most(-math::dot(self.travel(), normal), alone)) + (a.swing + b.swing) + margin;
        let (mut has, mut gap) = ([misses; P], gaps[0]);
        for point in 0..P {
            (has[point], gap) = (gaps[point].simd_lt(reach), least(gap, gaps[point]));
        }
        let lanes: u64 = (gap.simd_lt(reach) & !misses).to_bitmask() & ((1 << self.pairs.len()) - 1);
        if lanes == 0 { None } else { Some(Touch { normal, gap, has, lanes }) }
    }

    /// `on_surface` is the way from the first's origin to where they touch. `fill` writes the manifold of
    /// a lane, given its impulses, with those of a lone point first, its material, and whether it has more points.
    #[inline(always)]
    pub fn record<D: Dimension<N>, const P: usize>(
        &self,
        scene: &Scene<'_, N, D>,
        Touch { normal, gap, has, mut lanes }: Touch<S, N, P>,
        on_surface: [f32x8<S>; N],
        run: &mut Run<'_, N, D>,
        fill: impl Fn(&mut D::Manifold, usize, D::Impulses, Material, bool),
    ) {
        let (Self { a, b, .. }, travel) = (self, self.travel());
        let (closing, swing) = (-math::dot(travel, normal), a.swing + b.swing);
        let time: f32x8<S> = least(positive(gap) * wide::inverse(closing), f32x8::splat(gap.simd, 1.0));
        let point: [f32x8<S>; N] = math::add(a.center, math::add(math::scale(a.travel, time), on_surface));
        let (normals, points) = (untranspose(four(normal)), untranspose(four(point)));

        let Tolerances { slop, margin, strike_speed, sleep_speed, .. } = scene.tolerances;
        let sliding: [f32x8<S>; N] = math::add(travel, math::scale(normal, closing));
        let crawl: f32 = 2.0 * sleep_speed * scene.dt;
        let [is_deep, is_buried, is_struck, is_slow, is_level]: [u64; 5] = [
            gap.simd_lt(-2.0 * slop).to_bitmask(),
            gap.simd_lt(-margin).to_bitmask(),
            closing.simd_gt(strike_speed * scene.dt).to_bitmask(),
            (closing.abs() + swing + math::dot(sliding, sliding).sqrt()).simd_le(crawl).to_bitmask(),
            (closing.abs() + swing).simd_le(0.05 * crawl).to_bitmask(),
        ];
        let mut present: u32 = 0;
        for point in 0..P {
            present |= (has[point].to_bitmask() as u32) << (point * LANES);
        }
        while lanes != 0 {
            let lane: usize = lanes.trailing_zeros() as usize % LANES;
            lanes &= lanes - 1;
            let is = |lanes: u64| -> bool { lanes >> lane & 1 != 0 };
            let Pair { index, rows, swapped } = self.pairs[lane];
            let contact: &mut Contact<N, D> = &mut run.contacts[index as usize];
            let sign: f32 = if swapped { -1.0 } else { 1.0 };
            for axis in 0..N {
                (contact.normal[axis], contact.point[axis]) =
                    (normals[lane][axis] * sign, points[lane][axis]);
            }
            let is_entangled: bool =
                is(is_buried) & matches!(contact.past, Reach::Strangers | Reach::Entangled);
            contact.reach = if is_entangled { Reach::Entangled } else { Reach::Near };

            let [first, second] =
                overlaps::slots(contact.key).map(|slot| scene.colliders.materials.get(slot));
            let restitution: f32 = greater(first.restitution, second.restitution);
            let material = Material { friction: (first.friction * second.friction).sqrt(), restitution };
            let sides: [Side; 2] = rows.map(|row| scene.mover(row).side);
            // Sliding gets nothing out of a long wall.
            let is_calm: bool = is(is_slow) | is(is_level) & (sides[0].is_dynamic() != sides[1].is_dynamic());
            let bounces: bool = restitution > 0.0
                && Mode::bounces(restitution, &mut contact.load, is(is_deep), is(is_struck), is_calm);

            let own: u32 = present >> lane & 0x0101_0101;
            let has_many: bool = P > 1 && own & own.wrapping_sub(1) != 0;
            let lone_point: usize = if has_many { 0 } else { own.trailing_zeros() as usize / LANES % P };
            let mut impulses: D::Impulses = contact.impulses;
            impulses.floats_mut()[0] = contact.impulses.floats()[lone_point];
            fill(&mut run.manifolds[index as usize], lane, impulses, material, has_many);
            let mode: Option<Mode> = Some(Mode::new(has_many, bounces));
            run.links[index as usize] =
                Link { sides, mode, lone_point: lone_point as u8, is_buried: is(is_buried) };
        }
    }
}

#[inline(always)]
fn four<S: Simd, const N: usize>(vector: [f32x8<S>; N]) -> [f32x8<S>; 4] {
    [vector[0], vector[1], vector[N - 1], vector[N - 1]]
}
