//! Looking along a normal at the face of a box that it leaves by.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

use super::Vector;
use crate::math::{
    self,
    wide::{self, max, min, select},
};

/// Which of three values is the largest.
#[derive(Clone, Copy)]
pub(super) struct Largest<S: Simd>([mask32x8<S>; 2]);

impl<S: Simd> Largest<S> {
    #[inline(always)]
    pub fn of([x, y, z]: Vector<S>) -> Self {
        Self([x.simd_gt(max(y, z)), y.simd_ge(z)])
    }

    /// Cycles three values so that the one in its place comes last.
    #[inline(always)]
    pub fn last(self, [x, y, z]: Vector<S>) -> Vector<S> {
        select(self.0[0], [y, z, x], select(self.0[1], [z, x, y], [x, y, z]))
    }

    /// The same with three vectors.
    #[inline(always)]
    pub fn last_of(self, vectors: [Vector<S>; 3]) -> [Vector<S>; 3] {
        let mut cycled: [Vector<S>; 3] = vectors;
        for axis in 0..3 {
            [cycled[0][axis], cycled[1][axis], cycled[2][axis]] =
                self.last([vectors[0][axis], vectors[1][axis], vectors[2][axis]]);
        }
        cycled
    }

    /// One in its place, and zero in the others.
    #[inline(always)]
    pub fn unit(self, simd: S) -> Vector<S> {
        let ([is_x, over_z], one) = (self.0, f32x8::splat(simd, 1.0));
        [wide::masked(is_x, one), wide::masked(!is_x & over_z, one), wide::masked(!is_x & !over_z, one)]
    }
}

/// It takes vectors in the box's frame, and gives where on the face they are seen, and how far along the
/// normal they are from it.
pub(super) struct Face<S: Simd> {
    pub axis: Largest<S>,
    /// Cycled like the normal, as is the next.
    pub half: Vector<S>,
    pub normal: Vector<S>,
    /// Where along its axis it lies.
    pub level: f32x8<S>,
}

impl<S: Simd> Face<S> {
    #[inline(always)]
    pub fn toward(normal: Vector<S>, half: Vector<S>) -> Self {
        let axis: Largest<S> = Largest::of(wide::abs(normal));
        let (half, normal): (Vector<S>, Vector<S>) = (axis.last(half), axis.last(normal));
        Self { axis, half, normal, level: half[2] * wide::sign(normal[2]) }
    }

    #[inline(always)]
    pub fn see_point(&self, point: Vector<S>) -> Vector<S> {
        let [x, y, z] = self.axis.last(point);
        self.shear([x, y, z - self.level])
    }

    #[inline(always)]
    pub fn see_way(&self, way: Vector<S>) -> Vector<S> {
        self.shear(self.axis.last(way))
    }

    #[inline(always)]
    fn shear(&self, [x, y, z]: Vector<S>) -> Vector<S> {
        let separation: f32x8<S> = z / self.normal[2];
        [x - self.normal[0] * separation, y - self.normal[1] * separation, separation]
    }
}

/// The shares, from -1 to 1, between which `middle + way * share` is within `half` of zero on two axes.
/// The first is above the second if it never is.
#[inline(always)]
pub(super) fn clip<S: Simd>(middle: [f32x8<S>; 2], way: [f32x8<S>; 2], half: [f32x8<S>; 2]) -> [f32x8<S>; 2] {
    let one: f32x8<S> = f32x8::splat(half[0].simd, 1.0);
    let (mut from, mut to) = (-one, one);
    for axis in 0..2 {
        let per_length: f32x8<S> = max(way[axis].abs(), one * 1e-25).recip();
        let start: f32x8<S> = middle[axis] * wide::sign(way[axis]);
        (from, to) =
            (max((-half[axis] - start) * per_length, from), min((half[axis] - start) * per_length, to));
    }
    [from, to]
}

/// How far a box reaches along a direction in its frame.
#[inline(always)]
pub(super) fn spread<S: Simd>(half: Vector<S>, direction: Vector<S>) -> f32x8<S> {
    math::dot(half, wide::abs(direction))
}
