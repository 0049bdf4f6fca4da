//! The search for the axis along which a box and another shape are farthest apart, in the box's frame.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

use super::Vector;
use crate::math::{self, wide};

/// As a share of the slop, how much wider a later kind of axis must be. Rounding must not swap them from
/// step to step.
const PREFERENCE: f32 = 0.01;

#[inline(always)]
pub(super) fn upright<S: Simd>(simd: S) -> [Vector<S>; 3] {
    let (zero, one) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0));
    [[one, zero, zero], [zero, one, zero], [zero, zero, one]]
}

/// The direction square to one of the box's axes and to an edge. However nearly parallel those are, it is a
/// true axis to test along, as long as both shapes are measured along it.
pub(super) struct Across<S: Simd> {
    /// The two other axes of the box, and its parts along them.
    axes: [usize; 2],
    parts: [f32x8<S>; 2],
}

impl<S: Simd> Across<S> {
    #[inline(always)]
    pub fn new(axis: usize, edge: Vector<S>) -> Self {
        let axes: [usize; 2] = [(axis + 1) % 3, (axis + 2) % 3];
        Self { axes, parts: [-edge[axes[1]], edge[axes[0]]] }
    }

    #[inline(always)]
    pub fn dot(&self, vector: Vector<S>) -> f32x8<S> {
        math::dot(self.parts, [vector[self.axes[0]], vector[self.axes[1]]])
    }

    /// How far the box reaches along it.
    #[inline(always)]
    pub fn spread(&self, half: Vector<S>) -> f32x8<S> {
        math::dot(wide::abs(self.parts), [half[self.axes[0]], half[self.axes[1]]])
    }
}

/// The best axis so far.
pub(super) struct Widest<S: Simd> {
    /// Of the other shape.
    center: Vector<S>,
    preference: f32,
    /// Of any length, and either way round.
    axis: Vector<S>,
    separation: f32x8<S>,
    /// The gap, less the handicap of its kind.
    score: f32x8<S>,
}

impl<S: Simd> Widest<S> {
    #[inline(always)]
    pub fn new(center: Vector<S>, slop: f32) -> Self {
        let separation: f32x8<S> = f32x8::splat(center[0].simd, f32::NEG_INFINITY);
        Self {
            center,
            preference: PREFERENCE * slop,
            axis: upright(separation.simd)[1],
            separation,
            score: separation,
        }
    }

    /// The box's faces have the `rank` 0, and the other's 1.
    #[inline(always)]
    pub fn offer(&mut self, axis: Vector<S>, separation: f32x8<S>, rank: usize) {
        let score: f32x8<S> = separation - self.preference * rank as f32;
        let is_wider: mask32x8<S> = score.simd_gt(self.score);
        self.axis = wide::select(is_wider, axis, self.axis);
        [self.separation, self.score] =
            wide::select(is_wider, [separation, score], [self.separation, self.score]);
    }

    /// `reach` is how far both shapes reach along it. Parallel edges give NaN, which never wins.
    #[inline(always)]
    pub fn offer_edges(&mut self, across: &Across<S>, reach: f32x8<S>) {
        let squared: f32x8<S> = math::dot(across.parts, across.parts);
        let length: f32x8<S> =
            squared.simd_gt(1e-28).select(squared.sqrt(), f32x8::splat(reach.simd, f32::NAN));
        let mut axis: Vector<S> = [f32x8::splat(reach.simd, 0.0); 3];
        [axis[across.axes[0]], axis[across.axes[1]]] = across.parts;
        self.offer(axis, (across.dot(self.center).abs() - reach) / length, 2);
    }

    /// The normal towards the other shape, and the gap along it.
    #[inline(always)]
    pub fn found(&self) -> (Vector<S>, f32x8<S>) {
        let length: f32x8<S> = math::dot(self.axis, self.axis).sqrt();
        (math::scale(self.axis, wide::sign(math::dot(self.axis, self.center)) / length), self.separation)
    }
}
