//! The narrow phase of solids: from pairs of colliders to what the solver needs, eight pairs at a time,
//! in batches by kind of shape.

mod forecast;
mod outline;
mod patch;

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};
use throng_exec::{LANES, transpose, untranspose, vectorized};

pub(super) use self::outline::tangent;
use self::{
    forecast::forecast,
    outline::{Edge, Vector},
    patch::Patch,
};
use super::{Plane, polygon::MAX_VERTICES, solids::Mover};
use crate::{
    math,
    state::{Colliders, Contact, Reach, overlaps},
    step::solids::{Link, Mode, Side},
    tolerances::Tolerances,
    wide::{self, least, pick, positive},
};

const BATCH: usize = 256;

/// What the solver reads of a contact: four blocks of four floats, in one cache line. Its first shape is
/// the contact's first, unless only that one is a ball.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Manifold {
    /// The normal, and the gap at each point.
    pub plane: [f32; 4],
    /// How far along the tangent each point is from the first centre of mass, then from the second.
    pub offsets: [f32; 4],
    /// How far along the normal the touch is from each centre of mass; the friction; the restitution.
    pub surface: [f32; 4],
    /// The impulses to start from, at each point and of friction.
    pub impulses: [f32; 4],
}

impl Manifold {
    /// At the deeper point.
    pub fn gap(&self) -> f32 {
        throng_exec::lesser(self.plane[2], self.plane[3])
    }
}

pub(super) struct Scene<'a> {
    pub colliders: &'a Colliders<2, Plane>,
    /// For each moving row, and then one for all that rest.
    pub movers: &'a [Mover],
    pub tolerances: Tolerances,
    pub dt: f32,
}

/// A run of contacts, and what is to be made of each.
pub(super) struct Run<'a> {
    pub contacts: &'a mut [Contact<2>],
    pub manifolds: &'a mut [Manifold],
    pub links: &'a mut [Link],
}

#[derive(Clone, Copy, Default)]
struct Pair {
    /// In the run.
    index: u32,
    /// A ball comes second.
    rows: [u32; 2],
    swapped: bool,
}

/// The kinds of pair, by their number of shapes other than balls. Polygons of over four corners make more.
const BALLS: usize = 0;
const HULL_AND_BALL: usize = 1;
const HULLS: usize = 2;
const LARGE: usize = 2;

/// Finds the manifold of each contact that may touch during the step.
pub(super) fn collide(simd: throng_exec::Simd, scene: &Scene<'_>, run: &mut Run<'_>) {
    let colliders: &Colliders<2, Plane> = scene.colliders;
    let mut queues: [[Pair; BATCH]; 5] = [[Pair::default(); BATCH]; 5];
    run.links.fill(Link::APART);
    for first in (0..run.contacts.len()).step_by(BATCH) {
        let mut lens: [usize; 5] = [0; 5];
        for (index, contact) in run.contacts.iter().enumerate().skip(first).take(BATCH) {
            let [a, b]: [usize; 2] = overlaps::slots(contact.key).map(|slot| colliders.pool.row(slot));
            let (a_is_hull, b_is_hull) = (!colliders.probes[a].is_ball(), !colliders.probes[b].is_ball());
            let is_large =
                |row: usize| colliders.frames.get(row).is_some_and(|frame| frame.stored_rotation().is_some());
            let large: bool = a_is_hull && is_large(a) || b_is_hull && is_large(b);
            let kind: usize = usize::from(a_is_hull) + usize::from(b_is_hull) + LARGE * usize::from(large);
            let swapped: bool = b_is_hull & !a_is_hull;
            let rows: [u32; 2] = if swapped { [b as u32, a as u32] } else { [a as u32, b as u32] };
            queues[kind][lens[kind] % BATCH] = Pair { index: index as u32, rows, swapped };
            lens[kind] += 1;
        }
        drain::<BALLS, 4>(simd, scene, &queues[0][..lens[0]], run);
        drain::<HULL_AND_BALL, 4>(simd, scene, &queues[1][..lens[1]], run);
        drain::<HULLS, 4>(simd, scene, &queues[2][..lens[2]], run);
        drain::<HULL_AND_BALL, MAX_VERTICES>(simd, scene, &queues[3][..lens[3]], run);
        drain::<HULLS, MAX_VERTICES>(simd, scene, &queues[4][..lens[4]], run);
    }
}

/// One side of eight pairs.
struct Sides<S: Simd> {
    rows: [u32; LANES],
    center: Vector<S>,
    radius: f32x8<S>,
    tag: u32x8<S>,
    travel: Vector<S>,
    /// From the centre of mass to `center`.
    arm: Vector<S>,
    swing: f32x8<S>,
}

impl<S: Simd> Sides<S> {
    #[inline(always)]
    fn gather(simd: S, scene: &Scene<'_>, pairs: &[Pair; LANES], side: usize) -> Self {
        let (mut probes, mut motions): ([&[f32]; LANES], [&[f32]; LANES]) = ([&[]; LANES], [&[]; LANES]);
        let (mut rows, mut swing) = ([0; LANES], [0.0; LANES]);
        for lane in 0..LANES {
            rows[lane] = pairs[lane].rows[side];
            let mover: &Mover = scene.mover(rows[lane]);
            (probes[lane], motions[lane]) =
                (scene.colliders.probes[rows[lane] as usize].words(), &mover.motion);
            swing[lane] = mover.swing;
        }
        let ([x, y, radius, tag], [dx, dy, arm_x, arm_y]) =
            (transpose(simd, probes, 0), transpose(simd, motions, 0));
        let swing: f32x8<S> = f32x8::simd_from(simd, swing);
        Self {
            rows,
            center: [x, y],
            radius: radius.abs(),
            tag: tag.to_bits(),
            travel: [dx, dy],
            arm: [arm_x, arm_y],
            swing,
        }
    }
}

impl Scene<'_> {
    #[inline(always)]
    fn mover(&self, row: u32) -> &Mover {
        &self.movers[(row as usize).min(self.movers.len() - 1)]
    }
}

/// Apart, so that the compiler has a function of a size that it can cope with for each kind.
#[inline(never)]
fn drain<const KIND: usize, const V: usize>(
    simd: throng_exec::Simd,
    scene: &Scene<'_>,
    queue: &[Pair],
    run: &mut Run<'_>,
) {
    if !queue.is_empty() {
        vectorized!(simd, simd => test::<_, KIND, V>(simd, scene, queue, run));
    }
}

#[inline(always)]
fn test<S: Simd, const KIND: usize, const V: usize>(
    simd: S,
    scene: &Scene<'_>,
    queue: &[Pair],
    run: &mut Run<'_>,
) {
    let slop: f32 = scene.tolerances.slop;
    for pairs in queue.chunks(LANES) {
        let eight: [Pair; LANES] = pairs
            .first_chunk()
            .copied()
            .unwrap_or_else(|| std::array::from_fn(|lane| pairs[lane % pairs.len()]));
        let (a, b) = (Sides::gather(simd, scene, &eight, 0), Sides::gather(simd, scene, &eight, 1));
        let mut touched: u64 = 0;
        for lane in 0..LANES {
            touched |= u64::from(run.contacts[eight[lane].index as usize].was_touching()) << lane;
        }
        let is_new: mask32x8<S> = !mask32x8::from_bitmask(simd, touched);
        let (apart, travel) = (math::sub(b.center, a.center), math::sub(b.travel, a.travel));
        let radii: [f32x8<S>; 2] = [a.radius, b.radius];
        let count: usize =
            if V == 4 { 4 } else { outline::corner_count(scene.colliders, [a.rows, b.rows].as_flattened()) };
        let outcome = if KIND == BALLS {
            forecast(
                apart,
                travel,
                is_new,
                slop,
                #[inline(always)]
                |apart, _| patch::of_balls(simd, apart, radii, [a.tag, b.tag]),
            )
        } else if KIND == HULL_AND_BALL {
            let hull: [Edge<S>; V] = outline::gather(simd, scene.colliders, a.rows, count);
            forecast(
                apart,
                travel,
                is_new,
                slop,
                #[inline(always)]
                |apart, _| patch::of_hull_and_ball(&hull[..count], apart, radii),
            )
        } else {
            let first: [Edge<S>; V] = outline::gather(simd, scene.colliders, a.rows, count);
            let second: [Edge<S>; V] = outline::gather(simd, scene.colliders, b.rows, count);
            let hulls: [&[Edge<S>]; 2] = [&first[..count], &second[..count]];
            // Two segments have no inside to push each other out of, so they get a skin.
            let are_bare: mask32x8<S> =
                (first[1].length + second[1].length + (radii[0] + radii[1])).simd_eq(0.0);
            let radii: [f32x8<S>; 2] = pick(are_bare, [f32x8::splat(simd, 0.5 * slop); 2], radii);
            forecast(
                apart,
                travel,
                is_new,
                slop,
                #[inline(always)]
                |apart, left| patch::of_hulls(hulls, apart, radii, left, slop),
            )
        };
        record::<S, KIND>(scene, pairs, [&a, &b], outcome, run);
    }
}

/// Keeps the points that may touch during the step.
#[inline(always)]
fn record<S: Simd, const KIND: usize>(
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
