//! The narrow phase of solids: from pairs of colliders to what the solver needs, eight pairs at a time,
//! in batches by kind of shape.

mod forecast;
mod outline;
mod patch;
mod record;

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};
use throng_exec::{LANES, transpose, vectorized};

pub(super) use self::outline::tangent;
use self::{
    forecast::forecast,
    outline::{Edge, Vector},
    record::record,
};
use super::{Plane, polygon::MAX_VERTICES, solids::Mover};
use crate::{
    math,
    state::{Colliders, Contact, overlaps},
    step::solids::Link,
    tolerances::Tolerances,
    wide::pick,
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
