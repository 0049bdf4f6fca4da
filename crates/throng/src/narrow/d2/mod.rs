//! The manifolds of 2D shapes. Capsules and segments are outlines of two corners.

mod collide;
mod edges;
mod output;

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use throng_exec::{lesser, vectorized};

pub(crate) use self::edges::tangent;
use self::{collide::WideManifold, edges::Edge, output::record};
use super::{ManifoldKernels, ManifoldPoint, PairBlock, WidePair};
use crate::{
    geometry::d2::{BALL, LARGE_HULL, MAX_VERTICES},
    math::{
        d2::{D2, complex_mul},
        wide::select,
    },
};

type NarrowInput<'a> = super::NarrowInput<'a, 2, D2>;
type NarrowOutput<'a> = super::NarrowOutput<'a, 2, D2>;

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

impl ManifoldKernels<2> for D2 {
    type Manifold = Manifold;
}

/// The kinds of pair, by their number of shapes other than balls. Large hulls make more.
const BALLS: usize = 0;
const HULL_AND_BALL: usize = 1;
const HULLS: usize = 2;
const LARGE: usize = 2;

impl super::Manifold<2, D2> for Manifold {
    #[inline(always)]
    fn kind_of([a, b]: [usize; 2]) -> (usize, bool) {
        let (a_is_hull, b_is_hull, large): (bool, bool, bool) =
            (a != BALL, b != BALL, a.max(b) == LARGE_HULL);
        (usize::from(a_is_hull) + usize::from(b_is_hull) + LARGE * usize::from(large), b_is_hull & !a_is_hull)
    }

    fn find(
        simd: throng_exec::Simd,
        kind: usize,
        input: &NarrowInput<'_>,
        pairs: &[PairBlock],
        output: &mut NarrowOutput<'_>,
    ) {
        let kernels = [
            drain::<BALLS, 4>,
            drain::<HULL_AND_BALL, 4>,
            drain::<HULLS, 4>,
            drain::<HULL_AND_BALL, MAX_VERTICES>,
            drain::<HULLS, MAX_VERTICES>,
        ];
        kernels[kind](simd, input, pairs, output);
    }

    fn normal(&self) -> [f32; 2] {
        [self.plane[0], self.plane[1]]
    }

    fn separation(&self) -> f32 {
        lesser(self.plane[2], self.plane[3])
    }

    fn friction(&self) -> f32 {
        self.surface[2]
    }

    fn for_each_point(&self, has_many: bool, mut visit: impl FnMut(ManifoldPoint<2>)) {
        for point in 0..=usize::from(has_many) {
            let anchor = |side: usize| {
                complex_mul(self.normal(), [self.surface[side], self.offsets[2 * side + point]])
            };
            visit(ManifoldPoint { anchors: [anchor(0), anchor(1)], separation: self.plane[2 + point] });
        }
    }
}

fn drain<const KIND: usize, const V: usize>(
    simd: throng_exec::Simd,
    input: &NarrowInput<'_>,
    queue: &[PairBlock],
    output: &mut NarrowOutput<'_>,
) {
    vectorized!(simd, simd => for pairs in queue {
        test::<_, KIND, V>(simd, input, &WidePair::gather(simd, input, pairs), output);
    });
}

#[inline(always)]
fn test<S: Simd, const KIND: usize, const V: usize>(
    simd: S,
    input: &NarrowInput<'_>,
    pair: &WidePair<'_, S, 2>,
    output: &mut NarrowOutput<'_>,
) {
    let (WidePair { a, b, .. }, slop) = (pair, input.tolerances.slop);
    let (path, radii) = ([pair.apart(), pair.travel()], [a.radius, b.radius]);
    let count: usize =
        if V == 4 { 4 } else { edges::corner_count(input.colliders, [a.rows, b.rows].as_flattened()) };
    let advance = if KIND == BALLS {
        let zero: [f32x8<S>; 2] = [f32x8::splat(simd, 0.0); 2];
        pair.advance(
            path,
            slop,
            #[inline(always)]
            |apart, _| WideManifold::between(zero, apart, pair.normal_of_balls(apart), radii).gauged(),
        )
    } else if KIND == HULL_AND_BALL {
        let hull: [Edge<S>; V] = edges::gather(simd, input.colliders, a.rows, count);
        pair.advance(
            path,
            slop,
            #[inline(always)]
            |apart, _| collide::of_hull_and_ball(&hull[..count], apart, radii).gauged(),
        )
    } else {
        let first: [Edge<S>; V] = edges::gather(simd, input.colliders, a.rows, count);
        let second: [Edge<S>; V] = edges::gather(simd, input.colliders, b.rows, count);
        let hulls: [&[Edge<S>]; 2] = [&first[..count], &second[..count]];
        // Two segments have no inside to push each other out of, so they get a skin.
        let are_bare: mask32x8<S> = (first[1].length + second[1].length + (radii[0] + radii[1])).simd_eq(0.0);
        let radii: [f32x8<S>; 2] = select(are_bare, [f32x8::splat(simd, 0.5 * slop); 2], radii);
        pair.advance(
            path,
            slop,
            #[inline(always)]
            |apart, left| collide::of_hulls(hulls, apart, radii, left, slop).gauged(),
        )
    };
    record::<S, KIND>(input, pair, advance, output);
}
