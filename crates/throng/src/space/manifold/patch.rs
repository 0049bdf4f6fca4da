//! Where the shapes of eight pairs touch, or will.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

use super::Vector;
use crate::{
    math,
    step::narrow::{Eight, Forecast, Gauge},
    wide,
};

/// Tangents are square to the first of these, unless the normal is near it. Neither lies along anything that
/// a level is built on: there the tangents would jump from step to step, or a box's corners tie along them.
const POLES: [[f32; 3]; 2] = [[0.36, 0.48, 0.8], [0.8, -0.6, 0.0]];

/// A normal and its two tangents, right-handed. They follow from the normal alone, so a contact's points and
/// its friction keep their meaning from one step to the next.
#[inline(always)]
pub(in crate::space) fn basis<S: Simd>(normal: Vector<S>) -> [Vector<S>; 3] {
    let (mut first, mut second) = (normal, normal);
    for axis in 0..3 {
        (first[axis], second[axis]) =
            (f32x8::splat(normal[0].simd, POLES[0][axis]), f32x8::splat(normal[0].simd, POLES[1][axis]));
    }
    let is_polar: mask32x8<S> = math::dot(first, normal).abs().simd_gt(0.98);
    let across: Vector<S> = math::cross(wide::pick(is_polar, second, first), normal);
    let tangent: Vector<S> = math::scale(across, wide::inverse(math::dot(across, across).sqrt()));
    [normal, tangent, math::cross(normal, tangent)]
}

/// Up to `P` points, measured from the first shape's origin.
pub(super) struct Patch<S: Simd, const P: usize> {
    /// That of the normal from the first shape to the second.
    pub basis: [Vector<S>; 3],
    /// As of now.
    pub gaps: [f32x8<S>; P],
    /// How far along each tangent the points are.
    pub spots: [[f32x8<S>; P]; 2],
    /// How far along the normal the first shape's surface is.
    pub depth: f32x8<S>,
    /// The second shape's origin as they meet.
    pub apart: Vector<S>,
    pub misses: mask32x8<S>,
}

impl<S: Simd> Patch<S, 1> {
    /// Of a second shape that is a ball, from a forecast in the world's frame.
    #[inline(always)]
    pub fn of_ball<T>(
        Forecast { gauge, apart, head_start, misses, .. }: Forecast<S, 3, T>,
        radius: f32x8<S>,
    ) -> Self {
        let basis: [Vector<S>; 3] = basis(gauge.normal);
        let [height, u, v] = math::onto(&basis, apart);
        let (gaps, depth) = ([gauge.gap + head_start], height - radius - gauge.gap);
        Self { basis, gaps, spots: [[u], [v]], depth, apart, misses }
    }
}

#[inline(always)]
pub(super) fn of_balls<S: Simd>(eight: &Eight<'_, S, 3>, slop: f32) -> Patch<S, 1> {
    let forecast: Forecast<S, 3, ()> = eight.forecast(
        [eight.apart(), eight.travel()],
        slop,
        #[inline(always)]
        |apart, _| {
            let normal: Vector<S> = eight.normal_of_balls(apart);
            (Gauge::round(normal, math::dot(apart, normal) - (eight.a.radius + eight.b.radius)), ())
        },
    );
    Patch::of_ball(forecast, eight.b.radius)
}
