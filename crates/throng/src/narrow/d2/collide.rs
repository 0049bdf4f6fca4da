//! Where two shapes touch or come nearest, for eight pairs at a time.
//!
//! Everything is measured from the first shape's origin, and the second's is `apart` from that.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

use super::edges::{Edge, Vector, outward, tangent};
use crate::{
    math::{
        self,
        wide::{max, max_zero, min, normalize_or, select},
    },
    narrow::{ABSENT, Separation},
};

/// A normal, and up to two points in order along its tangent.
#[derive(Clone, Copy)]
pub(super) struct WideManifold<S: Simd> {
    /// From the first shape to the second.
    pub normal: Vector<S>,
    /// Negative where the shapes overlap.
    pub separations: [f32x8<S>; 2],
    /// How far along the tangent each point is.
    pub offsets: [f32x8<S>; 2],
    /// How far along the normal the first shape's surface is, at the deeper point.
    pub depth: f32x8<S>,
    /// As in a [`Separation`].
    pub brushes: mask32x8<S>,
}

impl<S: Simd> WideManifold<S> {
    /// A single point, between discs about `first` and `second`.
    #[inline(always)]
    pub fn between(first: Vector<S>, second: Vector<S>, normal: Vector<S>, radii: [f32x8<S>; 2]) -> Self {
        let simd: S = normal[0].simd;
        Self {
            normal,
            separations: [
                math::dot(math::sub(second, first), normal) - (radii[0] + radii[1]),
                f32x8::splat(simd, ABSENT),
            ],
            offsets: [math::dot(second, tangent(normal)); 2],
            depth: math::dot(first, normal) + radii[0],
            brushes: mask32x8::splat(simd, false),
        }
    }

    #[inline(always)]
    pub fn gauged(self) -> (Separation<S, 2>, Self) {
        (
            Separation {
                normal: self.normal,
                separation: min(self.separations[0], self.separations[1]),
                brushes: self.brushes,
            },
            self,
        )
    }
}

#[inline(always)]
pub(super) fn of_hull_and_ball<S: Simd>(
    edges: &[Edge<S>],
    apart: Vector<S>,
    radii: [f32x8<S>; 2],
) -> WideManifold<S> {
    let (face, _) = farthest_face(edges, &[Edge { start: apart, ..edges[0] }], None);
    let foot: f32x8<S> = face.project(apart);
    let confined: f32x8<S> = face.confine(foot);
    let (nearest, normal) = (face.at(confined), outward(face.along));
    let is_flat: mask32x8<S> = foot.simd_eq(confined) | face.height(apart).simd_lt(-(foot - confined).abs());
    WideManifold::between(
        nearest,
        apart,
        select(is_flat, normal, normalize_or(math::sub(apart, nearest), normal)),
        radii,
    )
}

/// The separating axis test: the edge that all corners of `other` are farthest outside of, and how far.
#[inline(always)]
fn farthest_face<S: Simd>(
    edges: &[Edge<S>],
    other: &[Edge<S>],
    shift: Option<Vector<S>>,
) -> (Edge<S>, f32x8<S>) {
    let (mut face, mut farthest) = (edges[0], f32x8::splat(edges[0].length.simd, f32::NEG_INFINITY));
    for &edge in edges {
        let normal: Vector<S> = outward(edge.along);
        let mut nearest: f32x8<S> = math::dot(other[0].start, normal);
        for corner in &other[1..] {
            nearest = min(nearest, math::dot(corner.start, normal));
        }
        let start: Vector<S> =
            if let Some(shift) = shift { math::sub(edge.start, shift) } else { edge.start };
        let height: f32x8<S> = nearest - math::dot(start, normal);
        let is_better: mask32x8<S> = edge.length.simd_gt(0.0) & height.simd_gt(farthest);
        (face, farthest) = (edge.or(is_better, face), is_better.select(height, farthest));
    }
    (face, farthest)
}

/// The edge that most nearly faces `face`: of the first hull in the lanes of `flip`, else of the second.
#[inline(always)]
fn opposite<S: Simd>(face: &Edge<S>, [first, second]: [&[Edge<S>]; 2], flip: mask32x8<S>) -> Edge<S> {
    let (mut best, mut lowest) = (first[0], f32x8::splat(face.length.simd, f32::INFINITY));
    for index in 0..first.len() {
        let edge: Edge<S> = first[index].or(flip, second[index]);
        let agreement: f32x8<S> = math::dot(edge.along, face.along);
        let is_better: mask32x8<S> = edge.length.simd_gt(0.0) & agreement.simd_lt(lowest);
        (best, lowest) = (edge.or(is_better, best), is_better.select(agreement, lowest));
    }
    best
}

/// Clips the opposite edge to the face that separates best, unless two corners are nearest.
/// The second hull is to move by `travel`.
#[inline(always)]
pub(super) fn of_hulls<S: Simd>(
    hulls: [&[Edge<S>]; 2],
    apart: Vector<S>,
    radii: [f32x8<S>; 2],
    travel: Vector<S>,
    slop: f32,
) -> WideManifold<S> {
    let simd: S = apart[0].simd;
    let zero: Vector<S> = [f32x8::splat(simd, 0.0); 2];
    let (first_face, first_height) = farthest_face(hulls[0], hulls[1], Some(apart));
    let (second_face, second_height) = farthest_face(hulls[1], hulls[0], Some(math::sub(zero, apart)));
    // Ties go to the first, so that rounding does not swap the two from step to step.
    let flip: mask32x8<S> = second_height.simd_gt(first_height + 0.01 * slop);
    let height: f32x8<S> = flip.select(second_height, first_height);
    let face: Edge<S> =
        Edge { start: math::add(second_face.start, apart), ..second_face }.or(flip, first_face);
    let mut edge: Edge<S> = opposite(&face, hulls, flip);
    edge.start = math::add(edge.start, select(flip, zero, apart));

    // The edge runs against the face, so its end comes first along that.
    let ends: [Vector<S>; 2] = [edge.at(edge.length), edge.start];
    let (feet, heights) =
        ([face.project(ends[0]), face.project(ends[1])], [face.height(ends[0]), face.height(ends[1])]);
    let span: f32x8<S> = feet[1] - feet[0];
    let slope: f32x8<S> = span.simd_gt(edge.length * 1e-6).select((heights[1] - heights[0]) / span, zero[0]);
    let clipped: [f32x8<S>; 2] = [face.confine(feet[0]), face.confine(feet[1])];
    let reach: f32x8<S> = radii[0] + radii[1];
    let separations: [f32x8<S>; 2] = math::add(heights, math::scale(math::sub(clipped, feet), slope));
    let separations: [f32x8<S>; 2] = math::sub(separations, [reach; 2]);

    let sign: f32x8<S> = flip.select(f32x8::splat(simd, -1.0), f32x8::splat(simd, 1.0));
    let normal: Vector<S> = math::scale(outward(face.along), sign);
    let offsets: [f32x8<S>; 2] =
        math::scale(math::add(clipped, [math::dot(face.start, face.along); 2]), sign);
    let surface: f32x8<S> = math::dot(face.start, normal);
    let flat = WideManifold {
        normal,
        separations: select(flip, [separations[1], separations[0]], separations),
        offsets: select(flip, [offsets[1], offsets[0]], offsets),
        depth: surface + flip.select(-(min(separations[0], separations[1]) + radii[1]), radii[0]),
        brushes: mask32x8::splat(simd, false),
    };

    let lowest_foot: f32x8<S> = heights[0].simd_lt(heights[1]).select(feet[0], feet[1]);
    let corner: Vector<S> = face.at(face.confine(lowest_foot));
    let foot: f32x8<S> = edge.project(corner);
    let overhangs: mask32x8<S> =
        !lowest_foot.simd_eq(face.confine(lowest_foot)) & !foot.simd_eq(edge.confine(foot));
    let is_pointed: mask32x8<S> =
        overhangs & height.simd_gt(0.0) | feet[1].simd_lt(0.0) | feet[0].simd_gt(face.length);
    let other: Vector<S> = edge.at(edge.confine(foot));
    let (first, second) = (select(flip, other, corner), select(flip, corner, other));
    let pointed: WideManifold<S> =
        WideManifold::between(first, second, normalize_or(math::sub(second, first), normal), radii);

    let slide: f32x8<S> = math::dot(travel, face.along) * sign;
    let shared: f32x8<S> = min(feet[1] + max_zero(slide), face.length - feet[0] + max_zero(-slide));
    let enough: f32x8<S> = min(min(face.length, edge.length) * 0.25, f32x8::splat(simd, slop));
    WideManifold {
        normal: select(is_pointed, pointed.normal, flat.normal),
        separations: select(is_pointed, pointed.separations, flat.separations),
        offsets: select(is_pointed, pointed.offsets, flat.offsets),
        depth: is_pointed.select(pointed.depth, flat.depth),
        brushes: max(radii[0], radii[1]).simd_eq(0.0) & shared.simd_lt(enough) & height.simd_gt(-slop),
    }
}
