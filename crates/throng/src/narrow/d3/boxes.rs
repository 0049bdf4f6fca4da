//! A cuboid against a ball or another cuboid, in the first's frame.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

use super::{
    Frames, Vector,
    clip::{Face, Largest, clip, spread},
    reduction::choose,
    separating_axis::{self, Widest},
    wide_manifold::{WideManifold, basis},
};
use crate::{
    geometry::d3::segment,
    math::{
        self,
        d3::quaternion,
        wide::{self, max_zero, min},
    },
    narrow::{ABSENT, Advancement, Separation, WidePair},
};

/// As a share of a face, how far outside it a point is still taken. The edges of equal boxes lie on each other.
const ROUNDING: f32 = 1e-5;

#[inline(always)]
pub(super) fn with_ball<S: Simd>(
    pair: &WidePair<'_, S, 3>,
    cuboid: &Frames<S>,
    slop: f32,
) -> WideManifold<S, 1> {
    let axes: [Vector<S>; 3] = quaternion::axes(cuboid.rotation);
    let mut advance: Advancement<S, 3, ()> = pair.advance(
        [math::to_basis(&axes, pair.apart()), math::to_basis(&axes, pair.travel())],
        slop,
        #[inline(always)]
        |center, _| {
            let (way, beyond) =
                (segment::excess(center, cuboid.half), math::sub(wide::abs(center), cuboid.half));
            let face: Vector<S> = Largest::of(beyond).unit(center[0].simd);
            let normal: Vector<S> =
                wide::normalize_or(way, math::scale(face, wide::sign(math::dot(face, center))));
            let inside: f32x8<S> = max_zero(-math::dot(face, beyond));
            (Separation::round(normal, math::dot(way, normal) - inside - pair.b.radius), ())
        },
    );
    advance.gauge.normal = math::from_basis(&axes, advance.gauge.normal);
    advance.apart = math::add(pair.apart(), math::scale(pair.travel(), advance.time));
    WideManifold::of_ball(advance, pair.b.radius)
}

/// The second of two cuboids, in the first's frame, with the separating axis test of Gottschalk, Lin and
/// Manocha (1996). The points are the corners of what their two nearest faces share, seen along its normal.
/// That serves an edge across an edge too, and does not jump as such a contact flattens into one of faces.
#[inline(always)]
pub(super) fn with_box<S: Simd>(
    pair: &WidePair<'_, S, 3>,
    [a, b]: &[Frames<S>; 2],
    slop: f32,
) -> WideManifold<S, 4> {
    let own: [Vector<S>; 3] = quaternion::axes(a.rotation);
    let axes: [Vector<S>; 3] =
        quaternion::axes(quaternion::compose(quaternion::inverse(a.rotation), b.rotation));
    let thinnest: f32x8<S> = min(wide::min_of(a.half), wide::min_of(b.half));
    let visible: f32x8<S> = min(thinnest * 0.5, f32x8::splat(thinnest.simd, slop));
    let Advancement {
        gauge: Separation { normal, separation, .. },
        apart: center,
        time,
        head_start,
        misses,
        ..
    } = pair.advance(
        [math::to_basis(&own, pair.apart()), math::to_basis(&own, pair.travel())],
        slop,
        #[inline(always)]
        |center, left| (gauge([a.half, b.half], &axes, [center, left], visible, slop), ()),
    );

    let face: Face<S> = Face::toward(normal, a.half);
    let facing: Vector<S> = math::to_basis(&axes, normal);
    let mut edges: [Vector<S>; 3] = axes;
    for axis in 0..3 {
        edges[axis] = math::scale(axes[axis], b.half[axis] * wide::sign(-facing[axis]));
    }
    // Each points to the first, so together they lead to the second's deepest corner.
    let [first, second, out] = Largest::of(wide::abs(facing)).last_of(edges);
    let other: [Vector<S>; 3] =
        [face.see_point(math::add(center, out)), face.see_way(first), face.see_way(second)];

    let basis: [Vector<S>; 3] = basis(math::from_basis(&own, normal));
    let tangents: [Vector<S>; 2] =
        [face.axis.last(math::to_basis(&own, basis[1])), face.axis.last(math::to_basis(&own, basis[2]))];
    let mut corners: [Vector<S>; 12] = shared_corners([face.half[0], face.half[1]], other);
    let mut is_lost: mask32x8<S> = separation.simd_le(0.0);
    for corner in &corners {
        is_lost &= corner[2].simd_eq(ABSENT);
    }
    // A face that won a near tie can miss the other by a hair.
    let [x, y, _] = math::add(other[0], math::add(other[1], other[2]));
    corners[0] = wide::select(
        is_lost,
        [wide::clamp_abs(x, face.half[0]), wide::clamp_abs(y, face.half[1]), separation],
        corners[0],
    );
    for corner in &mut corners {
        let on_face: Vector<S> = [corner[0], corner[1], face.level];
        (corner[0], corner[1]) = (math::dot(on_face, tangents[0]), math::dot(on_face, tangents[1]));
    }
    let (separations, spots) = choose(&corners, visible * 0.1, visible);
    let apart: Vector<S> = math::add(pair.apart(), math::scale(pair.travel(), time));
    WideManifold {
        basis,
        separations: math::add(separations, [head_start; 4]),
        spots,
        depth: spread(a.half, normal),
        apart,
        misses,
    }
}

/// The second has these `axes`, is at `center`, and has `left` to go. They only brush if along some other
/// face's axis they get no deeper than is `visible`.
#[inline(always)]
fn gauge<S: Simd>(
    [a, b]: [Vector<S>; 2],
    axes: &[Vector<S>; 3],
    [center, left]: [Vector<S>; 2],
    visible: f32x8<S>,
    slop: f32,
) -> Separation<S, 3> {
    let upright: [Vector<S>; 3] = separating_axis::upright(visible.simd);
    let (mut widest, mut is_shallow) = (Widest::new(center, slop), [[visible.simd_lt(0.0); 3]; 2]);
    for (side, faces) in [&upright, axes].into_iter().enumerate() {
        for axis in 0..3 {
            let (height, ahead, reach) = if side == 0 {
                (center[axis], left[axis], a[axis] + spread(b, [axes[0][axis], axes[1][axis], axes[2][axis]]))
            } else {
                (math::dot(center, axes[axis]), math::dot(left, axes[axis]), b[axis] + spread(a, axes[axis]))
            };
            let separation: f32x8<S> = height.abs() - reach;
            is_shallow[side][axis] = (separation - max_zero(-(ahead * wide::sign(height)))).simd_gt(-visible);
            widest.offer(faces[axis], separation, side);
        }
    }
    for edge in 0..3 {
        let sides: [usize; 2] = [(edge + 1) % 3, (edge + 2) % 3];
        for axis in 0..3 {
            let across = separating_axis::Across::new(axis, axes[edge]);
            let reach: f32x8<S> = across.spread(a)
                + b[sides[0]] * across.dot(axes[sides[0]]).abs()
                + b[sides[1]] * across.dot(axes[sides[1]]).abs();
            widest.offer_edges(&across, reach);
        }
    }
    let (normal, separation): (Vector<S>, f32x8<S>) = widest.found();
    let mut brushes: mask32x8<S> = visible.simd_lt(0.0);
    for (side, facing) in [normal, math::to_basis(axes, normal)].into_iter().enumerate() {
        for axis in 0..3 {
            brushes |= is_shallow[side][axis] & facing[axis].abs().simd_lt(0.5);
        }
    }
    Separation { normal, separation, brushes: brushes & separation.simd_gt(-slop) }
}

/// Every corner of what a rectangle shares with a parallelogram is an end of one of the latter's edges, cut
/// to the rectangle, or a corner of the rectangle.
#[inline(always)]
fn shared_corners<S: Simd>(half: [f32x8<S>; 2], [middle, first, second]: [Vector<S>; 3]) -> [Vector<S>; 12] {
    let (grown, absent) = (math::scale(half, 1.0 + ROUNDING), f32x8::splat(half[0].simd, ABSENT));
    let per_area: f32x8<S> = (first[0] * second[1] - first[1] * second[0]).recip();
    let mut corners: [Vector<S>; 12] = [middle; 12];
    for side in 0..4 {
        let (way, aside) = if side < 2 { (first, second) } else { (second, first) };
        let start: Vector<S> =
            if side % 2 == 0 { math::add(middle, aside) } else { math::sub(middle, aside) };
        let shares: [f32x8<S>; 2] = clip([start[0], start[1]], [way[0], way[1]], grown);
        for end in 0..2 {
            let [x, y, separation] = math::add(start, math::scale(way, shares[end]));
            corners[2 * side + end] = [x, y, shares[0].simd_le(shares[1]).select(separation, absent)];
        }

        let [x, y] =
            [if side < 2 { half[0] } else { -half[0] }, if side % 2 == 0 { half[1] } else { -half[1] }];
        let [dx, dy] = [x - middle[0], y - middle[1]];
        let [s, t] = math::scale([dx * second[1] - dy * second[0], dy * first[0] - dx * first[1]], per_area);
        let is_inside: mask32x8<S> = s.abs().simd_le(1.0 + ROUNDING) & t.abs().simd_le(1.0 + ROUNDING);
        corners[8 + side] = [x, y, is_inside.select(middle[2] + (s * first[2] + t * second[2]), absent)];
    }
    corners
}
