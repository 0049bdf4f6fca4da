//! From the patches of eight pairs to their manifolds.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use throng_exec::{LANES, untranspose};

use super::{
    BALLS, HULLS, Manifold, Pair, Run, Scene, Sides,
    outline::{Vector, tangent},
    patch::Patch,
};
use crate::{
    math,
    state::{Contact, Reach, overlaps},
    step::solids::{Link, Mode, Side},
    tolerances::Tolerances,
    wide::{self, least, pick, positive},
};

/// Keeps the points that may touch during the step.
#[inline(always)]
pub(super) fn record<S: Simd, const KIND: usize>(
    scene: &Scene<'_>,
    pairs: &[Pair],
    [a, b]: [&Sides<S>; 2],
    (patch, apart, misses): (Patch<S>, Vector<S>, mask32x8<S>),
    run: &mut Run<'_>,
) {
    let (normal, along, gap) = (patch.normal, tangent(patch.normal), patch.gap());
    let (closing, swing) = (math::dot(math::sub(a.travel, b.travel), normal), a.swing + b.swing);
    // Either may be stopped by something else, as a falling crowd is from below.
    let alone: f32x8<S> = wide::most(math::dot(a.travel, normal), -math::dot(b.travel, normal));
    let reach: f32x8<S> = positive(wide::most(closing, alone)) + swing + scene.tolerances.margin;
    let [has_first, has_second] = [patch.gaps[0].simd_lt(reach), patch.gaps[1].simd_lt(reach)];
    let mut near: u64 = ((has_first | has_second) & !misses).to_bitmask() & ((1 << pairs.len()) - 1);
    if near == 0 {
        return;
    }
    let gaps: [f32x8<S>; 2] = pick(has_first, patch.gaps, [patch.gaps[1]; 2]);
    let offsets: [f32x8<S>; 2] = pick(has_first, patch.offsets, [patch.offsets[1]; 2]);
    let to_b: Vector<S> = math::sub(b.arm, apart);
    let mut on_a: [f32x8<S>; 2] = math::add(offsets, [math::dot(a.arm, along); 2]);
    let mut on_b: [f32x8<S>; 2] = math::add(offsets, [math::dot(to_b, along); 2]);
    // A ball is touched exactly in line with its centre. Rounding would set it spinning.
    if KIND != HULLS {
        on_b = [math::dot(b.arm, along); 2];
    }
    if KIND == BALLS {
        on_a = [math::dot(a.arm, along); 2];
    }
    let gap_there: f32x8<S> = gap + math::dot(math::sub(apart, math::sub(b.center, a.center)), normal);
    let depths = [patch.depth + math::dot(a.arm, normal), patch.depth + gap_there + math::dot(to_b, normal)];

    // The point is where they will meet: between the two points if both are as deep.
    let is_level: mask32x8<S> = (patch.gaps[0] - patch.gaps[1]).abs().simd_lt(scene.tolerances.slop);
    let deeper: f32x8<S> = patch.gaps[0].simd_lt(patch.gaps[1]).select(patch.offsets[0], patch.offsets[1]);
    let middle: f32x8<S> = is_level.select((patch.offsets[0] + patch.offsets[1]) * 0.5, deeper);
    let time: f32x8<S> = least(positive(gap) * wide::inverse(closing), f32x8::splat(gap.simd, 1.0));
    let on_surface: Vector<S> = math::add(math::scale(normal, patch.depth), math::scale(along, middle));
    let point: Vector<S> = math::add(a.center, math::add(math::scale(a.travel, time), on_surface));

    let planes = untranspose([normal[0], normal[1], gaps[0], gaps[1]]);
    let levers = untranspose([on_a[0], on_a[1], on_b[0], on_b[1]]);
    let places = untranspose([depths[0], depths[1], point[0], point[1]]);
    let Tolerances { slop, margin, strike_speed, sleep_speed, .. } = scene.tolerances;
    let (sliding, crawl) = (math::dot(math::sub(a.travel, b.travel), along), 2.0 * sleep_speed * scene.dt);
    let [has_first, has_second, is_deep, is_buried, is_struck, is_slow, is_level]: [u64; 7] = [
        has_first.to_bitmask(),
        has_second.to_bitmask(),
        gap.simd_lt(-2.0 * slop).to_bitmask(),
        gap.simd_lt(-margin).to_bitmask(),
        closing.simd_gt(strike_speed * scene.dt).to_bitmask(),
        (closing.abs() + swing + sliding.abs()).simd_le(crawl).to_bitmask(),
        (closing.abs() + swing).simd_le(0.05 * crawl).to_bitmask(),
    ];
    while near != 0 {
        let lane: usize = near.trailing_zeros() as usize % LANES;
        near &= near - 1;
        let is = |lanes: u64| -> bool { lanes >> lane & 1 != 0 };
        let Pair { index, rows, swapped } = pairs[lane];
        let contact: &mut Contact<2> = &mut run.contacts[index as usize];
        let [depth_a, depth_b, x, y] = places[lane];
        let sign: f32 = if swapped { -1.0 } else { 1.0 };
        (contact.normal, contact.point) = ([planes[lane][0] * sign, planes[lane][1] * sign], [x, y]);
        let is_entangled: bool = is(is_buried) & matches!(contact.past, Reach::Strangers | Reach::Entangled);
        contact.reach = if is_entangled { Reach::Entangled } else { Reach::Near };

        let [first, second] = overlaps::slots(contact.key).map(|slot| scene.colliders.material(slot));
        let restitution: f32 = throng_exec::greater(first.restitution, second.restitution);
        let sides: [Side; 2] = rows.map(|row| scene.mover(row).side);
        // Sliding gets nothing out of a long wall.
        let is_calm: bool = is(is_slow) | is(is_level) & (sides[0].is_dynamic() != sides[1].is_dynamic());
        let bounces: bool = restitution > 0.0
            && Mode::bounces(restitution, contact.load, is(is_deep), is(is_struck), is_calm);
        let [at_first, at_second, of_friction] = contact.impulses;
        run.manifolds[index as usize] = Manifold {
            plane: planes[lane],
            offsets: levers[lane],
            surface: [depth_a, depth_b, (first.friction * second.friction).sqrt(), restitution],
            impulses: [if is(has_first) { at_first } else { at_second }, at_second, of_friction, 0.0],
        };
        run.links[index as usize] = Link {
            sides,
            mode: Some(Mode::new(is(has_first & has_second), bounces)),
            lacks_first: !is(has_first),
            is_buried: is(is_buried),
        };
    }
}
