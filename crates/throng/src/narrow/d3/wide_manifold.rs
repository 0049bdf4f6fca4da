//! Where the shapes of eight pairs touch, or will.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

use super::Vector;
use crate::{
    math::{self, wide},
    narrow::{Advancement, Separation, WidePair},
};

/// Tangents are square to the first of these, unless the normal is near it. Neither lies along anything that
/// a level is built on: there the tangents would jump from step to step, or a box's corners tie along them.
const POLES: [[f32; 3]; 2] = [[0.36, 0.48, 0.8], [0.8, -0.6, 0.0]];

/// A normal and its two tangents, right-handed. They follow from the normal alone, so a contact's points and
/// its friction keep their meaning from one step to the next.
#[inline(always)]
pub(crate) fn basis<S: Simd>(normal: Vector<S>) -> [Vector<S>; 3] {
    let (mut first, mut second) = (normal, normal);
    for axis in 0..3 {
        (first[axis], second[axis]) =
            (f32x8::splat(normal[0].simd, POLES[0][axis]), f32x8::splat(normal[0].simd, POLES[1][axis]));
    }
    let is_polar: mask32x8<S> = math::dot(first, normal).abs().simd_gt(0.98);
    let across: Vector<S> = math::cross(wide::select(is_polar, second, first), normal);
    let tangent: Vector<S> = math::scale(across, wide::recip_or_zero(math::dot(across, across).sqrt()));
    [normal, tangent, math::cross(normal, tangent)]
}

/// Up to `P` points, measured from the first shape's origin.
pub(super) struct WideManifold<S: Simd, const P: usize> {
    /// That of the normal from the first shape to the second.
    pub basis: [Vector<S>; 3],
    /// As of now.
    pub separations: [f32x8<S>; P],
    /// How far along each tangent the points are.
    pub spots: [[f32x8<S>; P]; 2],
    /// How far along the normal the first shape's surface is.
    pub depth: f32x8<S>,
    /// The second shape's origin as they meet.
    pub apart: Vector<S>,
    pub misses: mask32x8<S>,
}

impl<S: Simd> WideManifold<S, 1> {
    /// Of a second shape that is a ball, from a forecast in the world's frame.
    #[inline(always)]
    pub fn of_ball<T>(
        Advancement { gauge, apart, head_start, misses, .. }: Advancement<S, 3, T>,
        radius: f32x8<S>,
    ) -> Self {
        let basis: [Vector<S>; 3] = basis(gauge.normal);
        let [height, u, v] = math::to_basis(&basis, apart);
        let (separations, depth) = ([gauge.separation + head_start], height - radius - gauge.separation);
        Self { basis, separations, spots: [[u], [v]], depth, apart, misses }
    }
}

#[inline(always)]
pub(super) fn of_balls<S: Simd>(pair: &WidePair<'_, S, 3>, slop: f32) -> WideManifold<S, 1> {
    let advance: Advancement<S, 3, ()> = pair.advance(
        [pair.apart(), pair.travel()],
        slop,
        #[inline(always)]
        |apart, _| {
            let normal: Vector<S> = pair.normal_of_balls(apart);
            (Separation::round(normal, math::dot(apart, normal) - (pair.a.radius + pair.b.radius)), ())
        },
    );
    WideManifold::of_ball(advance, pair.b.radius)
}
