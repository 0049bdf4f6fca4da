//! The 2D overlap tests. They take four edges at a time, which needs no more than the baseline SIMD.

use fearless_simd::{Simd, f32x4, mask32x4, prelude::*};
use throng_exec::baseline_token;

use super::{Candidate, OverlapKernels, bitmask};
use crate::{
    geometry::d2::{MAX_VERTICES, Quad, Shape},
    math::{self, d2::D2},
    state::LocalShape,
};

type Pair = Candidate<2, D2>;

/// Room for the vertices of any polygon.
type VertexBuffer = [Quad; MAX_VERTICES / 4];

impl OverlapKernels<2> for D2 {
    fn overlap_with_balls(shapes: &[LocalShape<2, D2>], pairs: &[Pair]) -> u64 {
        let simd = baseline_token();
        bitmask(pairs, |pair| {
            // A capsule or a segment has no interior for the fast tests to go by.
            if pair.oriented_shapes[0].is_segment() | pair.is_general() {
                return pair.hulls_overlap(shapes);
            }
            let center = math::sub(pair.proxies[1].center, pair.proxies[0].center);
            let radius = pair.proxies[1].radius;
            match pair.oriented_shapes[0].stored_rotation() {
                None => overlaps_ball(simd, &pair.oriented_shapes[..1], center, radius),
                Some(_) => overlaps_ball(
                    simd,
                    outline(shapes, pair, 0, &mut VertexBuffer::default()),
                    center,
                    radius,
                ),
            }
        })
    }

    fn overlap(shapes: &[LocalShape<2, D2>], pairs: &[Pair]) -> u64 {
        let simd = baseline_token();
        bitmask(pairs, |pair| {
            if pair.oriented_shapes[0].is_segment() | pair.oriented_shapes[1].is_segment() | pair.is_general()
            {
                return pair.hulls_overlap(shapes);
            }
            let offset = math::sub(pair.proxies[1].center, pair.proxies[0].center);
            if pair.oriented_shapes.iter().all(|frame| frame.stored_rotation().is_none()) {
                return polygons_overlap(
                    simd,
                    &pair.oriented_shapes[..1],
                    &pair.oriented_shapes[1..],
                    offset,
                );
            }
            let [first, second] = &mut <[VertexBuffer; 2]>::default();
            polygons_overlap(simd, outline(shapes, pair, 0, first), outline(shapes, pair, 1, second), offset)
        })
    }
}

/// All the vertices of one side of a pair, rotated as in the world.
fn outline<'a>(
    shapes: &[LocalShape<2, D2>],
    pair: &'a Pair,
    side: usize,
    spare: &'a mut VertexBuffer,
) -> &'a [Quad] {
    match (pair.oriented_shapes[side].stored_rotation(), &shapes[pair.rows[side] as usize].shape) {
        (Some(rotation), Shape::Polygon(polygon)) => {
            let fours = polygon.vertices().chunks(4);
            let outline = &mut spare[..fours.len()];
            outline
                .iter_mut()
                .zip(fours)
                .for_each(|(corners, four)| *corners = Quad::of(four).rotated(rotation));
            outline
        }
        _ => &pair.oriented_shapes[side..=side],
    }
}

/// Four edges: where each starts, and the vector to its end. A repeated vertex makes an edge of zero length.
struct Edges<S: Simd> {
    start: [f32x4<S>; 2],
    along: [f32x4<S>; 2],
}

impl<S: Simd> Edges<S> {
    #[inline(always)]
    fn of(simd: S, outline: &[Quad], index: usize) -> Self {
        let load = |corners: &Quad| [f32x4::simd_from(simd, corners.x), f32x4::simd_from(simd, corners.y)];
        let start = load(&outline[index]);
        let next = load(outline.get(index + 1).unwrap_or(&outline[0]));
        Self { start, along: math::sub([start[0].slide::<1>(next[0]), start[1].slide::<1>(next[1])], start) }
    }

    /// Returns the vector from each edge's start to a point, and the edges that the point is outside of.
    #[inline(always)]
    fn against(&self, simd: S, [x, y]: [f32; 2]) -> ([f32x4<S>; 2], mask32x4<S>) {
        let to = math::sub([f32x4::splat(simd, x), f32x4::splat(simd, y)], self.start);
        (to, (self.along[0] * to[1]).simd_lt(self.along[1] * to[0]))
    }
}

/// A ball overlaps a polygon if its centre is inside every edge, or within `radius` of one.
#[inline(always)]
fn overlaps_ball<S: Simd>(simd: S, outline: &[Quad], center: [f32; 2], radius: f32) -> bool {
    let mut outside = mask32x4::splat(simd, false);
    let mut near = mask32x4::splat(simd, false);
    for index in 0..outline.len() {
        let edges = Edges::of(simd, outline, index);
        let (to, beyond) = edges.against(simd, center);
        // An edge of zero length gives NaN, which the first comparison turns into the edge's start.
        let fraction = math::dot(to, edges.along) / math::dot(edges.along, edges.along);
        let fraction = fraction.simd_gt(0.0).select(fraction, f32x4::splat(simd, 0.0));
        let fraction = fraction.simd_lt(1.0).select(fraction, f32x4::splat(simd, 1.0));
        let to_surface = math::sub(to, math::scale(edges.along, fraction));
        outside |= beyond;
        near |= math::dot(to_surface, to_surface).simd_le(radius * radius);
    }
    outside.all_false() | near.any_true()
}

/// The separating axis test. The origin of `second` lies at `offset` from that of `first`.
#[inline(always)]
fn polygons_overlap<S: Simd>(simd: S, first: &[Quad], second: &[Quad], offset: [f32; 2]) -> bool {
    (separating(simd, first, second, offset) | separating(simd, second, first, [-offset[0], -offset[1]]))
        .all_false()
}

/// Has a lane set if some edge of `outline` has all the vertices of `other` outside it. `other` lies at
/// `offset`.
#[inline(always)]
fn separating<S: Simd>(simd: S, outline: &[Quad], other: &[Quad], offset: [f32; 2]) -> mask32x4<S> {
    let mut any = mask32x4::splat(simd, false);
    for index in 0..outline.len() {
        let edges = Edges::of(simd, outline, index);
        let mut all = mask32x4::splat(simd, true);
        for corners in other {
            let x = f32x4::simd_from(simd, corners.x) + offset[0];
            let y = f32x4::simd_from(simd, corners.y) + offset[1];
            for corner in 0..4 {
                all &= edges.against(simd, [x[corner], y[corner]]).1;
            }
        }
        any |= all;
    }
    any
}
