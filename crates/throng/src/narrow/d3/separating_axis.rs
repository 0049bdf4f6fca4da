//! The separating axis test between a cuboid A and a cuboid or a segment B, in A's frame.
//!
//! The test is that of Gottschalk, Lin and Manocha (1996). With `c` as B's centre and `radius(L)` as a
//! shape's [projected radius](projected_radius), the separation along an axis `L` is
//!
//! ```text
//! s = (|c·L| - radiusA(L) - radiusB(L)) / |L|
//! ```
//!
//! The axes are the normals of the faces, and the cross products of an edge of each shape. The axis of the
//! greatest separation becomes the contact normal.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

use super::Vector;
use crate::{
    math::{self, wide},
    narrow::Separation,
};

/// By what fraction of the slop an axis must be better than those of the preceding [`AxisKind`]. Without this
/// bias, rounding would swap them from step to step.
const BIAS: f32 = 0.01;

/// Two edges count as parallel if the squared length of their cross product is no more than this.
const MIN_AXIS_LENGTH_SQUARED: f32 = 1e-28;

/// How far a cuboid reaches from its centre along a direction in its own frame:
/// `Σ half_extentᵢ |directionᵢ|`.
#[inline(always)]
pub(super) fn projected_radius<S: Simd>(half_extents: Vector<S>, direction: Vector<S>) -> f32x8<S> {
    math::dot(half_extents, wide::abs(direction))
}

/// Tests the 15 axes of two cuboids with the half extents `a` and `b`.
///
/// The cuboids only graze if they are less than the slop deep, and if along some face's axis that is far from
/// the normal they get no deeper than the `tolerance` during B's `remaining_travel`.
#[inline(always)]
pub(super) fn cuboids<S: Simd>(
    [a, b]: [Vector<S>; 2],
    axes_b: &[Vector<S>; 3],
    center_b: Vector<S>,
    remaining_travel: Vector<S>,
    tolerance: f32x8<S>,
    slop: f32x8<S>,
) -> Separation<S, 3> {
    let simd = tolerance.simd;
    let axes_a = unit_axes(simd);
    let mut best = BestAxis::new(center_b, slop);
    let mut stays_shallow = [[mask32x8::splat(simd, false); 3]; 2];
    for (side, face_axes) in [&axes_a, axes_b].into_iter().enumerate() {
        for axis in 0..3 {
            let (center, travel, radius_sum, kind) = if side == 0 {
                let axis_in_b = [axes_b[0][axis], axes_b[1][axis], axes_b[2][axis]];
                let radius_sum = a[axis] + projected_radius(b, axis_in_b);
                (center_b[axis], remaining_travel[axis], radius_sum, AxisKind::FaceOfA)
            } else {
                let normal = axes_b[axis];
                let radius_sum = b[axis] + projected_radius(a, normal);
                (
                    math::dot(center_b, normal),
                    math::dot(remaining_travel, normal),
                    radius_sum,
                    AxisKind::FaceOfB,
                )
            };
            let separation = center.abs() - radius_sum;
            let approach = wide::max_zero(-(travel * wide::sign(center)));
            stays_shallow[side][axis] = (separation - approach).simd_gt(-tolerance);
            best.consider(face_axes[axis], separation, kind);
        }
    }
    for edge_b in 0..3 {
        // The axis is perpendicular to B's edge, so only B's other two axes add to its radius.
        let [i, j] = [(edge_b + 1) % 3, (edge_b + 2) % 3];
        for edge_a in 0..3 {
            let axis = EdgeAxis::new(edge_a, axes_b[edge_b]);
            let radius_sum = axis.projected_radius(a)
                + b[i] * axis.dot(axes_b[i]).abs()
                + b[j] * axis.dot(axes_b[j]).abs();
            best.consider_edges(&axis, radius_sum);
        }
    }
    let (normal, distance) = best.normal_and_separation();

    let mut is_grazing = mask32x8::splat(simd, false);
    for (side, local_normal) in [normal, math::to_basis(axes_b, normal)].into_iter().enumerate() {
        for axis in 0..3 {
            // The axis must be more than 60° from the normal.
            is_grazing |= stays_shallow[side][axis] & local_normal[axis].abs().simd_lt(0.5);
        }
    }
    Separation { normal, distance, is_grazing: is_grazing & distance.simd_gt(-slop) }
}

/// Tests the six axes of a cuboid and a segment, and returns the normal and the separation. For a segment
/// that reaches into the cuboid, that is the shortest way out.
#[inline(always)]
pub(super) fn cuboid_and_segment<S: Simd>(
    half_extents: Vector<S>,
    center: Vector<S>,
    half_segment: Vector<S>,
    slop: f32x8<S>,
) -> (Vector<S>, f32x8<S>) {
    let mut best = BestAxis::new(center, slop);
    for (axis, face_axis) in unit_axes(center[0].simd).into_iter().enumerate() {
        let separation = center[axis].abs() - (half_extents[axis] + half_segment[axis].abs());
        best.consider(face_axis, separation, AxisKind::FaceOfA);
        let edge_axis = EdgeAxis::new(axis, half_segment);
        best.consider_edges(&edge_axis, edge_axis.projected_radius(half_extents));
    }
    best.normal_and_separation()
}

/// A's axes in its own frame.
#[inline(always)]
fn unit_axes<S: Simd>(simd: S) -> [Vector<S>; 3] {
    let zero = f32x8::splat(simd, 0.0);
    let one = f32x8::splat(simd, 1.0);
    [[one, zero, zero], [zero, one, zero], [zero, zero, one]]
}

/// Where an axis comes from, in order of preference.
#[derive(Clone, Copy)]
enum AxisKind {
    FaceOfA,
    FaceOfB,
    Edges,
}

/// The cross product of one of A's axes and an edge of B, not normalised. For nearly parallel edges it is
/// mostly rounding, but it is still a valid axis to test as long as both shapes are measured along it.
struct EdgeAxis<S: Simd> {
    /// The indexes of A's other two axes. The component along the remaining one is zero.
    indexes: [usize; 2],
    components: [f32x8<S>; 2],
}

impl<S: Simd> EdgeAxis<S> {
    #[inline(always)]
    fn new(axis_a: usize, edge_b: Vector<S>) -> Self {
        let indexes = [(axis_a + 1) % 3, (axis_a + 2) % 3];
        Self { indexes, components: [-edge_b[indexes[1]], edge_b[indexes[0]]] }
    }

    #[inline(always)]
    fn dot(&self, vector: Vector<S>) -> f32x8<S> {
        math::dot(self.components, [vector[self.indexes[0]], vector[self.indexes[1]]])
    }

    /// A's projected radius along this axis.
    #[inline(always)]
    fn projected_radius(&self, half_extents: Vector<S>) -> f32x8<S> {
        math::dot(wide::abs(self.components), [half_extents[self.indexes[0]], half_extents[self.indexes[1]]])
    }
}

/// The axis of the greatest separation so far.
struct BestAxis<S: Simd> {
    center_b: Vector<S>,
    bias: f32x8<S>,
    /// It may have any length, and may point either way.
    axis: Vector<S>,
    separation: f32x8<S>,
    /// The separation, less the bias against the axis's kind.
    score: f32x8<S>,
}

impl<S: Simd> BestAxis<S> {
    #[inline(always)]
    fn new(center_b: Vector<S>, slop: f32x8<S>) -> Self {
        let simd = center_b[0].simd;
        let separation = f32x8::splat(simd, f32::NEG_INFINITY);
        Self { center_b, bias: slop * BIAS, axis: unit_axes(simd)[1], separation, score: separation }
    }

    #[inline(always)]
    fn consider(&mut self, axis: Vector<S>, separation: f32x8<S>, kind: AxisKind) {
        let score = separation - self.bias * f32::from(kind as u8);
        let is_better = score.simd_gt(self.score);
        self.axis = wide::select(is_better, axis, self.axis);
        self.separation = is_better.select(separation, self.separation);
        self.score = is_better.select(score, self.score);
    }

    /// `radius_sum` is the sum of both shapes' projected radii. Parallel edges give NaN, which never wins.
    #[inline(always)]
    fn consider_edges(&mut self, edge_axis: &EdgeAxis<S>, radius_sum: f32x8<S>) {
        let simd = radius_sum.simd;
        let squared = math::dot(edge_axis.components, edge_axis.components);
        let length =
            squared.simd_gt(MIN_AXIS_LENGTH_SQUARED).select(squared.sqrt(), f32x8::splat(simd, f32::NAN));
        let mut axis = [f32x8::splat(simd, 0.0); 3];
        [axis[edge_axis.indexes[0]], axis[edge_axis.indexes[1]]] = edge_axis.components;
        self.consider(axis, (edge_axis.dot(self.center_b).abs() - radius_sum) / length, AxisKind::Edges);
    }

    /// The best axis as a unit normal from A to B, and the separation along it.
    #[inline(always)]
    fn normal_and_separation(&self) -> (Vector<S>, f32x8<S>) {
        let length = math::dot(self.axis, self.axis).sqrt();
        (math::scale(self.axis, wide::sign(math::dot(self.axis, self.center_b)) / length), self.separation)
    }
}
