//! How far eight points are from a shape, and the plane that keeps their paths out of it.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

use crate::math::{self, wide};

/// A path that passes a shape at this share of a radius or more is taken to miss it on the way.
const GRAZE: f32 = 0.75;

/// After a way of this many radii, rounding hides on which side of its last plane it began.
const LONG: f32 = 1024.0;

/// Near a graze a round halves the way left, and most hits take one.
const MAX_ROUNDS: usize = 12;

/// Any shape, in its collider's frame.
#[derive(Clone, Copy)]
pub(crate) enum DistanceField<'a, const N: usize> {
    /// All that is within a radius of a line, which may be a point.
    Round {
        a: [f32; N],
        b: [f32; N],
        radius: f32,
    },
    Cuboid {
        half_extents: [f32; N],
    },
    /// Anticlockwise, in 2D.
    Polygon(&'a [[f32; N]]),
}

/// A plane with the whole shape behind it, and how high above that a path starts and ends.
#[derive(Clone, Copy)]
pub(crate) struct SeparatingPlane<S: Simd, const N: usize> {
    pub normal: [f32x8<S>; N],
    pub start: f32x8<S>,
    pub end: f32x8<S>,
}

type Distance<S, const N: usize> = (f32x8<S>, [f32x8<S>; N]);

impl<const N: usize> DistanceField<'_, N> {
    /// For balls that go from `start` by `way`. One that is kept a radius above its barrier cannot have
    /// passed through the shape, however far it goes. Only the `lanes` are sure to be right.
    #[inline(always)]
    pub fn separating_plane<S: Simd>(
        &self,
        [start, way]: [[f32x8<S>; N]; 2],
        radius: f32x8<S>,
        lanes: mask32x8<S>,
    ) -> SeparatingPlane<S, N> {
        // The plane nearest the end is the one to slide along: at a seam, that nearest the start is a bump.
        let (end, normal): Distance<S, N> = self.signed_distance(math::add(start, way));
        let at_end = SeparatingPlane { normal, start: end - math::dot(normal, way), end };
        let is_behind: mask32x8<S> =
            lanes & (at_end.start.simd_lt(radius * 0.5) | math::sum(wide::abs(way)).simd_gt(radius * LONG));
        if is_behind.all_false() {
            return at_end;
        }

        // Conservative advancement (Mirtich, 1996): on to where the path crosses its plane, and look again.
        let (mut share, mut is_open, graze) = (radius * 0.0, is_behind, radius * GRAZE);
        let (mut first, mut start_distance): (SeparatingPlane<S, N>, f32x8<S>) = (at_end, radius);
        for round in 0..MAX_ROUNDS {
            let (distance, normal): Distance<S, N> =
                self.signed_distance(math::add(start, math::scale(way, share)));
            let rise: f32x8<S> = math::dot(normal, way);
            let height: f32x8<S> = distance - rise * share;
            first = SeparatingPlane { normal, start: height, end: height + rise }.or(is_open, first);
            start_distance = if round == 0 { distance } else { start_distance };
            is_open &= first.end.simd_lt(graze) & distance.simd_gt(radius);
            if is_open.all_false() {
                break;
            }
            share = is_open.select((graze - height) / rise, share);
        }
        let passes: SeparatingPlane<S, N> = SeparatingPlane { start: start_distance, ..at_end };
        passes.or(first.end.simd_ge(graze), first).or(is_behind, at_end)
    }

    /// The distance, which is negative inside, and the way out.
    #[inline(always)]
    pub fn signed_distance<S: Simd>(&self, point: [f32x8<S>; N]) -> Distance<S, N> {
        match *self {
            Self::Round { a, b, radius } => {
                let along: [f32; N] = math::sub(b, a);
                // A point on the line leaves sideways.
                let mut sideways: [f32; N] = [0.0; N];
                let flat: f32 = (along[0] * along[0] + along[1] * along[1]).sqrt();
                [sideways[0], sideways[1]] =
                    if flat > 0.0 { [-along[1] / flat, along[0] / flat] } else { [0.0, 1.0] };
                let (distance, normal) =
                    unit(from_line(point, a, along), wide::splat(point[0].simd, sideways));
                (distance - radius, normal)
            }
            Self::Cuboid { half_extents } => from_cuboid(point, half_extents),
            Self::Polygon(vertices) => from_polygon(point, vertices),
        }
    }
}

impl<S: Simd, const N: usize> SeparatingPlane<S, N> {
    /// Itself in the `lanes`, and otherwise the other.
    #[inline(always)]
    fn or(self, lanes: mask32x8<S>, other: Self) -> Self {
        let [start, end] = wide::select(lanes, [self.start, self.end], [other.start, other.end]);
        Self { normal: wide::select(lanes, self.normal, other.normal), start, end }
    }
}

#[inline(always)]
fn unit<S: Simd, const N: usize>(way: [f32x8<S>; N], otherwise: [f32x8<S>; N]) -> Distance<S, N> {
    (math::dot(way, way).sqrt(), wide::normalize_or(way, otherwise))
}

/// The way from the nearest point of a line.
#[inline(always)]
fn from_line<S: Simd, const N: usize>(
    point: [f32x8<S>; N],
    start: [f32; N],
    along: [f32; N],
) -> [f32x8<S>; N] {
    let (simd, squared): (S, f32) = (point[0].simd, math::dot(along, along));
    let (offset, along) = (math::sub(point, wide::splat(simd, start)), wide::splat(simd, along));
    if squared == 0.0 {
        return offset;
    }
    let share: f32x8<S> = math::dot(offset, along) / squared;
    let within: f32x8<S> = wide::min(wide::max_zero(share), f32x8::splat(simd, 1.0));
    let way: [f32x8<S>; N] = math::sub(offset, math::scale(along, within));
    // Beside a long line, rounding leaves a part along it that would tilt the normal.
    math::sub(way, math::scale(along, wide::masked(share.simd_eq(within), math::dot(way, along) / squared)))
}

#[inline(always)]
fn from_cuboid<S: Simd, const N: usize>(point: [f32x8<S>; N], half_extents: [f32; N]) -> Distance<S, N> {
    let simd: S = point[0].simd;
    let beyond: [f32x8<S>; N] = math::sub(wide::abs(point), wide::splat(simd, half_extents));
    let (mut farthest, mut outside): (f32x8<S>, [f32x8<S>; N]) = (beyond[0], beyond);
    for axis in 0..N {
        (farthest, outside[axis]) = (wide::max(farthest, beyond[axis]), wide::max_zero(beyond[axis]));
    }
    let (mut face, mut is_taken): ([f32x8<S>; N], mask32x8<S>) = (beyond, mask32x8::splat(simd, false));
    for axis in 0..N {
        let is_nearest: mask32x8<S> = beyond[axis].simd_eq(farthest) & !is_taken;
        (face[axis], is_taken) = (wide::masked(is_nearest, wide::sign(point[axis])), is_taken | is_nearest);
    }
    let faces_corner: mask32x8<S> = math::sum(outside).simd_gt(wide::max_zero(farthest));
    if faces_corner.all_false() {
        return (farthest, face);
    }
    // Adding zero clears the sign of a zero, on which no result may depend.
    for axis in 0..N {
        outside[axis] = outside[axis].copysign(point[axis] + 0.0);
    }
    let (distance, normal): Distance<S, N> = unit(outside, face);
    (faces_corner.select(distance, farthest), wide::select(faces_corner, normal, face))
}

#[inline(always)]
fn from_polygon<S: Simd, const N: usize>(point: [f32x8<S>; N], vertices: &[[f32; N]]) -> Distance<S, N> {
    let simd: S = point[0].simd;
    let (mut highest, mut face): Distance<S, N> = (f32x8::splat(simd, f32::MIN), point);
    let (mut nearest, mut way): Distance<S, N> = (f32x8::splat(simd, f32::INFINITY), point);
    let mut start: [f32; N] = vertices[vertices.len() - 1];
    for &end in vertices {
        let (along, mut outward): ([f32; N], [f32; N]) = (math::sub(end, start), [0.0; N]);
        let length: f32 = math::dot(along, along).sqrt();
        [outward[0], outward[1]] = [along[1] / length, -along[0] / length];
        let (outward, from_edge) = (wide::splat(simd, outward), from_line(point, start, along));
        let height: f32x8<S> = math::dot(math::sub(point, wide::splat(simd, start)), outward);
        let squared: f32x8<S> = math::dot(from_edge, from_edge);
        (face, highest) = (wide::select(height.simd_gt(highest), outward, face), wide::max(height, highest));
        (way, nearest) =
            (wide::select(squared.simd_lt(nearest), from_edge, way), wide::min(squared, nearest));
        start = end;
    }
    let ((distance, normal), is_outside) = (unit(way, face), highest.simd_gt(0.0));
    (is_outside.select(distance, highest), wide::select(is_outside, normal, face))
}
