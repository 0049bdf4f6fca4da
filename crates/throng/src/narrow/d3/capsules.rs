//! A capsule against a ball, another capsule or a cuboid. One that lies along the other has two points.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

use super::{
    Frames, Vector,
    clip::{Face, clip, spread},
    separating_axis::{self, Across, Widest},
    wide_manifold::{WideManifold, basis},
};
use crate::{
    geometry::d3::segment,
    math::{
        self, cross,
        d3::quaternion,
        dot,
        wide::{self, masked, max, max_zero, min, select},
    },
    narrow::{ABSENT, Advancement, Separation, WidePair},
};

/// As a share of their radii, how far to one side of a capsule's crest another still lies on it.
const CREST: f32 = 0.05;

/// As a share of the radii, a distance between two skeletons that is too short to give a normal.
const BURIED: f32 = 1e-3;

#[inline(always)]
pub(super) fn with_ball<S: Simd>(
    pair: &WidePair<'_, S, 3>,
    capsule: &Frames<S>,
    slop: f32,
) -> WideManifold<S, 1> {
    let reach: f32x8<S> = pair.a.radius + pair.b.radius;
    let advance: Advancement<S, 3, ()> = pair.advance(
        [pair.apart(), pair.travel()],
        slop,
        #[inline(always)]
        |apart, _| {
            let way: Vector<S> = from_line(math::sub(apart, capsule.middle), capsule.half);
            (round(way, [capsule.half; 2], reach), ())
        },
    );
    WideManifold::of_ball(advance, pair.b.radius)
}

#[inline(always)]
pub(super) fn with_capsule<S: Simd>(
    pair: &WidePair<'_, S, 3>,
    [a, b]: &[Frames<S>; 2],
    slop: f32,
) -> WideManifold<S, 2> {
    let (reach, offset) = (pair.a.radius + pair.b.radius, math::sub(b.middle, a.middle));
    let own: Vector<S> = wide::normalize_or(a.half, a.half);
    let (square, length) = (cross(own, b.half), dot(own, a.half));
    let Advancement { gauge, details: nearest, apart, head_start, misses, .. } = pair.advance(
        [pair.apart(), pair.travel()],
        slop,
        #[inline(always)]
        |apart, _| {
            // Where the whole lines are nearest, then the nearest to that on each in turn. Parallel ones give NaN.
            let middle: Vector<S> = math::add(apart, offset);
            let first: f32x8<S> =
                wide::clamp_abs(dot(cross(middle, b.half), square) / dot(square, square), length);
            let share: f32x8<S> = share_of(math::sub(math::scale(own, first), middle), b.half);
            let way: Vector<S> = from_line(math::add(middle, math::scale(b.half, share)), a.half);
            (round(way, [a.half, b.half], reach), share)
        },
    );

    let (basis, middle) = (basis(gauge.normal), math::add(apart, offset));
    let aside: Vector<S> = wide::normalize_or(cross(own, gauge.normal), basis[1]);
    let [from, to] = clip(
        [dot(middle, own), dot(middle, aside)],
        [dot(b.half, own), dot(b.half, aside)],
        [length, reach * CREST],
    );
    // Two that cross share a stretch of the crest that is no longer than it is wide.
    let lies_along: mask32x8<S> = ((to - from) * dot(b.half, own).abs()).simd_gt(reach * (4.0 * CREST));
    let shares: [f32x8<S>; 2] = select(lies_along, [min(from, nearest), max(to, nearest)], [nearest; 2]);
    let (mut separations, mut spots) = (shares, [shares; 2]);
    for end in 0..2 {
        let point: Vector<S> = math::add(middle, math::scale(b.half, shares[end]));
        separations[end] =
            max(dot(from_line(point, a.half), gauge.normal) - reach, gauge.separation) + head_start;
        [_, spots[0][end], spots[1][end]] = math::to_basis(&basis, math::add(a.middle, point));
    }
    separations[1] = lies_along.select(separations[1], f32x8::splat(reach.simd, ABSENT));
    let depth: f32x8<S> = dot(a.middle, gauge.normal) + dot(a.half, gauge.normal).abs() + pair.a.radius;
    WideManifold { basis, separations, spots, depth, apart, misses }
}

/// The capsule comes second, and is measured in the cuboid's frame.
#[inline(always)]
pub(super) fn on_box<S: Simd>(
    pair: &WidePair<'_, S, 3>,
    [cuboid, capsule]: &[Frames<S>; 2],
    slop: f32,
) -> WideManifold<S, 2> {
    let (axes, radius) = (quaternion::axes(cuboid.rotation), pair.b.radius);
    let (half, start) = (math::to_basis(&axes, capsule.half), math::add(pair.apart(), capsule.middle));
    let Advancement { gauge, details: nearest, apart: middle, time, head_start, misses } = pair.advance(
        [math::to_basis(&axes, start), math::to_basis(&axes, pair.travel())],
        slop,
        #[inline(always)]
        |middle, _| {
            let share: f32x8<S> = segment::nearest_share(middle, half, cuboid.half);
            let way: Vector<S> = segment::excess(math::add(middle, math::scale(half, share)), cuboid.half);
            let (mut normal, mut distance) = (wide::normalize_or(way, way), dot(way, way).sqrt());
            let rounding: f32x8<S> = math::sum(math::add(wide::abs(middle), wide::abs(half))) * 1e-5;
            let is_clear: mask32x8<S> = distance.simd_gt(radius * BURIED + rounding);
            if is_clear.any_false() {
                let (way_out, separation) = way_out_of_box(middle, half, cuboid.half, slop);
                (normal, distance) =
                    (select(is_clear, normal, way_out), is_clear.select(distance, separation));
            }
            (Separation::round(normal, distance - radius), share)
        },
    );

    let (face, basis) =
        (Face::toward(gauge.normal, cuboid.half), basis(math::from_basis(&axes, gauge.normal)));
    let (seen, way) = (face.see_point(middle), face.see_way(half));
    // One that lies along an edge is seen exactly on it, and rests on a crest as on another capsule.
    let crest: f32x8<S> = min(radius * CREST, f32x8::splat(radius.simd, slop));
    let (mut start, mut window, mut slopes) = ([crest; 2], [crest; 2], [crest; 2]);
    for axis in 0..2 {
        let is_along: mask32x8<S> = (way[axis].abs() * 4.0).simd_lt(way[1 - axis].abs());
        let is_on_edge: mask32x8<S> = is_along & face.normal[axis].abs().simd_gt(CREST);
        start[axis] = seen[axis] - masked(is_on_edge, face.half[axis] * wide::sign(face.normal[axis]));
        window[axis] = masked(!is_on_edge, face.half[axis]) + is_along.select(crest, crest * 0.1);
        slopes[axis] = masked(!is_on_edge, face.normal[axis]);
    }
    let [from, to] = clip(start, [way[0], way[1]], window);
    let has_two: mask32x8<S> = ((to - from) * (way[0].abs() + way[1].abs())).simd_gt(crest);
    // One that reaches into the box has no nearest point, but an end that is deepest.
    let lone: f32x8<S> = from.simd_le(to).select(way[2].simd_gt(0.0).select(from, to), nearest);
    let shares: [f32x8<S>; 2] = select(has_two, [from, to], [lone; 2]);

    let (mut separations, mut spots, depth) = (shares, [shares; 2], spread(cuboid.half, gauge.normal));
    let apart: Vector<S> = math::add(pair.apart(), math::scale(pair.travel(), time));
    for end in 0..2 {
        // Its height over the box's highest point, and how far the face falls away from that.
        separations[end] =
            dot(math::add(middle, math::scale(half, shares[end])), gauge.normal) - depth - radius;
        for axis in 0..2 {
            let place: f32x8<S> = seen[axis] + way[axis] * shares[end];
            separations[end] += max_zero(slopes[axis].abs() * face.half[axis] - slopes[axis] * place);
        }
        let point: Vector<S> =
            math::add(math::add(apart, capsule.middle), math::scale(capsule.half, shares[end]));
        [_, spots[0][end], spots[1][end]] = math::to_basis(&basis, point);
    }
    separations = select(has_two, separations, [gauge.separation, f32x8::splat(radius.simd, ABSENT)]);
    WideManifold { basis, separations: math::add(separations, [head_start; 2]), spots, depth, apart, misses }
}

/// For a line that reaches into a box: the shortest way out, and the gap along that.
#[inline(always)]
fn way_out_of_box<S: Simd>(
    middle: Vector<S>,
    half: Vector<S>,
    cuboid: Vector<S>,
    slop: f32,
) -> (Vector<S>, f32x8<S>) {
    let mut widest: Widest<S> = Widest::new(middle, slop);
    for (axis, face) in separating_axis::upright(half[0].simd).into_iter().enumerate() {
        widest.offer(face, middle[axis].abs() - (cuboid[axis] + half[axis].abs()), 0);
        let across: Across<S> = Across::new(axis, half);
        widest.offer_edges(&across, across.spread(cuboid));
    }
    widest.found()
}

/// Where on the line from `-half` to `half` a point is nearest.
#[inline(always)]
fn share_of<S: Simd>(point: Vector<S>, half: Vector<S>) -> f32x8<S> {
    wide::clamp_abs(dot(point, half) / dot(half, half), f32x8::splat(half[0].simd, 1.0))
}

/// The way from there to the point.
#[inline(always)]
fn from_line<S: Simd>(point: Vector<S>, half: Vector<S>) -> Vector<S> {
    math::sub(point, math::scale(half, share_of(point, half)))
}

/// Of two round shapes whose skeletons are `way` apart. Skeletons that meet part square to both their `lines`.
#[inline(always)]
fn round<S: Simd>(way: Vector<S>, lines: [Vector<S>; 2], reach: f32x8<S>) -> Separation<S, 3> {
    let mut normal: Vector<S> = wide::normalize_or(way, way);
    let is_clear: mask32x8<S> = dot(way, normal).simd_gt(reach * BURIED);
    if is_clear.any_false() {
        let (own, other) = (wide::normalize_or(lines[0], lines[0]), wide::normalize_or(lines[1], lines[1]));
        // Nearly parallel lines have a cross product that is largely rounding, and not square to either.
        let square: Vector<S> = cross(own, math::sub(other, math::scale(own, dot(own, other))));
        let square: Vector<S> =
            select(dot(square, square).simd_gt(1e-8), wide::normalize_or(square, square), basis(own)[1]);
        normal = select(is_clear, normal, math::scale(square, wide::sign(dot(square, way))));
    }
    Separation::round(normal, dot(way, normal) - reach)
}
