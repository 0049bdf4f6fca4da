//! Whether two 2D shapes share a point, four edges at a time. That needs no more than the baseline SIMD.

use fearless_simd::{Simd, f32x4, mask32x4, prelude::*};
use throng_exec::baseline_token;

use super::{Candidate, OverlapKernels, passing};
use crate::{
    geometry::d2::{MAX_VERTICES, Quad, Shape},
    math::{self, d2::D2},
    state::LocalShape,
};

type Pair = Candidate<2, D2>;

/// Room for the outline of any polygon.
type Spare = [Quad; MAX_VERTICES / 4];

impl OverlapKernels<2> for D2 {
    fn overlap_with_balls(shapes: &[LocalShape<2, D2>], pairs: &[Pair]) -> u64 {
        let simd = baseline_token();
        passing(pairs, |pair| {
            // A line has no inside for the fast tests to go by.
            if pair.oriented_shapes[0].is_line() {
                return pair.hulls_overlap(shapes);
            }
            let (center, radius) =
                (math::sub(pair.proxies[1].center, pair.proxies[0].center), pair.proxies[1].radius);
            match pair.oriented_shapes[0].stored_rotation() {
                None => touches_ball(simd, &pair.oriented_shapes[..1], center, radius),
                Some(_) => {
                    touches_ball(simd, outline(shapes, pair, 0, &mut Spare::default()), center, radius)
                }
            }
        })
    }

    fn overlap(shapes: &[LocalShape<2, D2>], pairs: &[Pair]) -> u64 {
        let simd = baseline_token();
        passing(pairs, |pair| {
            if pair.oriented_shapes[0].is_line() | pair.oriented_shapes[1].is_line() {
                return pair.hulls_overlap(shapes);
            }
            let apart: [f32; 2] = math::sub(pair.proxies[1].center, pair.proxies[0].center);
            if pair.oriented_shapes.iter().all(|frame| frame.stored_rotation().is_none()) {
                return outlines_touch(simd, &pair.oriented_shapes[..1], &pair.oriented_shapes[1..], apart);
            }
            let [first, second] = &mut <[Spare; 2]>::default();
            outlines_touch(simd, outline(shapes, pair, 0, first), outline(shapes, pair, 1, second), apart)
        })
    }
}

/// The whole outline of one side of a pair.
fn outline<'a>(
    shapes: &[LocalShape<2, D2>],
    pair: &'a Pair,
    side: usize,
    spare: &'a mut Spare,
) -> &'a [Quad] {
    match (pair.oriented_shapes[side].stored_rotation(), &shapes[pair.rows[side] as usize].shape) {
        (Some(rotation), Shape::Polygon(polygon)) => {
            let fours = polygon.vertices().chunks(4);
            let outline: &mut [Quad] = &mut spare[..fours.len()];
            outline
                .iter_mut()
                .zip(fours)
                .for_each(|(corners, four)| *corners = Quad::of(four).turned(rotation));
            outline
        }
        _ => &pair.oriented_shapes[side..=side],
    }
}

/// Four edges: where each starts, and the way to its end. A repeated corner makes one of no length.
struct Edges<S: Simd> {
    start: [f32x4<S>; 2],
    along: [f32x4<S>; 2],
}

impl<S: Simd> Edges<S> {
    #[inline(always)]
    fn of(simd: S, outline: &[Quad], index: usize) -> Self {
        let load = |corners: &Quad| [f32x4::simd_from(simd, corners.x), f32x4::simd_from(simd, corners.y)];
        let (start, next) = (load(&outline[index]), load(outline.get(index + 1).unwrap_or(&outline[0])));
        Self { start, along: math::sub([start[0].slide::<1>(next[0]), start[1].slide::<1>(next[1])], start) }
    }

    /// The way from each start to a point, and the edges that the point is outside of.
    #[inline(always)]
    fn against(&self, simd: S, [x, y]: [f32; 2]) -> ([f32x4<S>; 2], mask32x4<S>) {
        let to: [f32x4<S>; 2] = math::sub([f32x4::splat(simd, x), f32x4::splat(simd, y)], self.start);
        (to, (self.along[0] * to[1]).simd_lt(self.along[1] * to[0]))
    }
}

/// The ball's centre is inside the outline, or within `radius` of an edge.
#[inline(always)]
fn touches_ball<S: Simd>(simd: S, outline: &[Quad], center: [f32; 2], radius: f32) -> bool {
    let (mut outside, mut near) = (mask32x4::splat(simd, false), mask32x4::splat(simd, false));
    for index in 0..outline.len() {
        let edges: Edges<S> = Edges::of(simd, outline, index);
        let (to, beyond) = edges.against(simd, center);
        // An edge of no length gives NaN, which the first comparison turns into its start.
        let share: f32x4<S> = math::dot(to, edges.along) / math::dot(edges.along, edges.along);
        let share: f32x4<S> = share.simd_gt(0.0).select(share, f32x4::splat(simd, 0.0));
        let share: f32x4<S> = share.simd_lt(1.0).select(share, f32x4::splat(simd, 1.0));
        let separation: [f32x4<S>; 2] = math::sub(to, math::scale(edges.along, share));
        outside |= beyond;
        near |= math::dot(separation, separation).simd_le(radius * radius);
    }
    outside.all_false() | near.any_true()
}

/// `second` lies at `apart` from `first`.
#[inline(always)]
fn outlines_touch<S: Simd>(simd: S, first: &[Quad], second: &[Quad], apart: [f32; 2]) -> bool {
    (separating(simd, first, second, apart) | separating(simd, second, first, [-apart[0], -apart[1]]))
        .all_false()
}

/// Has a lane set if some edge of `outline` has all of `other`, which lies at `apart`, outside it.
#[inline(always)]
fn separating<S: Simd>(simd: S, outline: &[Quad], other: &[Quad], apart: [f32; 2]) -> mask32x4<S> {
    let mut any: mask32x4<S> = mask32x4::splat(simd, false);
    for index in 0..outline.len() {
        let (edges, mut all) = (Edges::of(simd, outline, index), mask32x4::splat(simd, true));
        for corners in other {
            let (x, y) =
                (f32x4::simd_from(simd, corners.x) + apart[0], f32x4::simd_from(simd, corners.y) + apart[1]);
            for corner in 0..4 {
                all &= edges.against(simd, [x[corner], y[corner]]).1;
            }
        }
        any |= all;
    }
    any
}
