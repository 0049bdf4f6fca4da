//! The manifolds of 2D shapes. Capsules and segments are outlines of two corners.

mod outline;
mod patch;
mod record;

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use throng_exec::{lesser, vectorized};

pub(super) use self::outline::tangent;
use self::{outline::Edge, patch::Patch, record::record};
use super::{Plane, polygon::MAX_VERTICES};
use crate::{
    step::narrow::{self, Eight, PairPack, Spot},
    wide::pick,
};

type Scene<'a> = narrow::Scene<'a, 2, Plane>;
type Run<'a> = narrow::Run<'a, 2, Plane>;

/// What the solver reads of a contact: four blocks of four floats, in one cache line. Its first shape is
/// the contact's first, unless only that one is a ball.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(crate) struct Manifold {
    /// The normal, and the gap at each point.
    pub plane: [f32; 4],
    /// How far along the tangent each point is from the first centre of mass, then from the second.
    pub offsets: [f32; 4],
    /// How far along the normal the touch is from each centre of mass; the friction; the restitution.
    pub surface: [f32; 4],
    /// The impulses to start from, at each point and of friction.
    pub impulses: [f32; 4],
}

/// The forms of shape. A large hull has over four corners.
pub(super) const BALL: usize = 0;
pub(super) const HULL: usize = 1;
pub(super) const LARGE_HULL: usize = 2;

/// The kinds of pair, by their number of shapes other than balls. Large hulls make more.
const BALLS: usize = 0;
const HULL_AND_BALL: usize = 1;
const HULLS: usize = 2;
const LARGE: usize = 2;

impl narrow::Manifold<2, Plane> for Manifold {
    #[inline(always)]
    fn kind_of([a, b]: [usize; 2]) -> (usize, bool) {
        let (a_is_hull, b_is_hull, large): (bool, bool, bool) =
            (a != BALL, b != BALL, a.max(b) == LARGE_HULL);
        (usize::from(a_is_hull) + usize::from(b_is_hull) + LARGE * usize::from(large), b_is_hull & !a_is_hull)
    }

    fn find(simd: throng_exec::Simd, kind: usize, scene: &Scene<'_>, pairs: &[PairPack], run: &mut Run<'_>) {
        let kernels = [
            drain::<BALLS, 4>,
            drain::<HULL_AND_BALL, 4>,
            drain::<HULLS, 4>,
            drain::<HULL_AND_BALL, MAX_VERTICES>,
            drain::<HULLS, MAX_VERTICES>,
        ];
        kernels[kind](simd, scene, pairs, run);
    }

    fn normal(&self) -> [f32; 2] {
        [self.plane[0], self.plane[1]]
    }

    fn gap(&self) -> f32 {
        lesser(self.plane[2], self.plane[3])
    }

    fn friction(&self) -> f32 {
        self.surface[2]
    }

    fn spots(&self, has_many: bool, mut visit: impl FnMut(Spot<2>)) {
        for point in 0..=usize::from(has_many) {
            let arm = |side: usize| {
                super::times(self.normal(), [self.surface[side], self.offsets[2 * side + point]])
            };
            visit(Spot { arms: [arm(0), arm(1)], gap: self.plane[2 + point] });
        }
    }
}

fn drain<const KIND: usize, const V: usize>(
    simd: throng_exec::Simd,
    scene: &Scene<'_>,
    queue: &[PairPack],
    run: &mut Run<'_>,
) {
    vectorized!(simd, simd => for pairs in queue {
        test::<_, KIND, V>(simd, scene, &Eight::gather(simd, scene, pairs), run);
    });
}

#[inline(always)]
fn test<S: Simd, const KIND: usize, const V: usize>(
    simd: S,
    scene: &Scene<'_>,
    eight: &Eight<'_, S, 2>,
    run: &mut Run<'_>,
) {
    let (Eight { a, b, .. }, slop) = (eight, scene.tolerances.slop);
    let (course, radii) = ([eight.apart(), eight.travel()], [a.radius, b.radius]);
    let count: usize =
        if V == 4 { 4 } else { outline::corner_count(scene.colliders, [a.rows, b.rows].as_flattened()) };
    let forecast = if KIND == BALLS {
        let zero: [f32x8<S>; 2] = [f32x8::splat(simd, 0.0); 2];
        eight.forecast(
            course,
            slop,
            #[inline(always)]
            |apart, _| Patch::between(zero, apart, eight.normal_of_balls(apart), radii).gauged(),
        )
    } else if KIND == HULL_AND_BALL {
        let hull: [Edge<S>; V] = outline::gather(simd, scene.colliders, a.rows, count);
        eight.forecast(
            course,
            slop,
            #[inline(always)]
            |apart, _| patch::of_hull_and_ball(&hull[..count], apart, radii).gauged(),
        )
    } else {
        let first: [Edge<S>; V] = outline::gather(simd, scene.colliders, a.rows, count);
        let second: [Edge<S>; V] = outline::gather(simd, scene.colliders, b.rows, count);
        let hulls: [&[Edge<S>]; 2] = [&first[..count], &second[..count]];
        // Two segments have no inside to push each other out of, so they get a skin.
        let are_bare: mask32x8<S> = (first[1].length + second[1].length + (radii[0] + radii[1])).simd_eq(0.0);
        let radii: [f32x8<S>; 2] = pick(are_bare, [f32x8::splat(simd, 0.5 * slop); 2], radii);
        eight.forecast(
            course,
            slop,
            #[inline(always)]
            |apart, left| patch::of_hulls(hulls, apart, radii, left, slop).gauged(),
        )
    };
    record::<S, KIND>(scene, eight, forecast, run);
}
