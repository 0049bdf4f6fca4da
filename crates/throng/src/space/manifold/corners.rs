//! Choosing four of the corners of what two faces share: the farthest each way along each tangent.
//!
//! A corner of a resting box thereby keeps its place among the four, and with that its impulse, and no
//! feature needs a name.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

use super::Vector;
use crate::{
    math,
    step::narrow::ABSENT,
    wide::{self, pick},
};

/// A corner is how far it is along each tangent, and its gap.
pub(super) struct Corners<S: Simd> {
    /// In the face's cycled frame.
    tangents: [Vector<S>; 2],
    /// That of the face.
    level: f32x8<S>,
    farthest: [Vector<S>; 4],
    deepest: Vector<S>,
}

impl<S: Simd> Corners<S> {
    #[inline(always)]
    pub fn new(tangents: [Vector<S>; 2], level: f32x8<S>) -> Self {
        let (far, gap) = (f32x8::splat(level.simd, f32::MAX), f32x8::splat(level.simd, ABSENT));
        let [low, high]: [Vector<S>; 2] = [[-far, -far, gap], [far, far, gap]];
        Self { tangents, level, farthest: [low, low, high, high], deepest: low }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> mask32x8<S> {
        self.deepest[2].simd_eq(ABSENT)
    }

    /// Takes a place on the face, and the gap there.
    #[inline(always)]
    pub fn offer(&mut self, [x, y, gap]: Vector<S>, is_real: mask32x8<S>) {
        let [u, v] = self.tangents;
        let corner: Vector<S> = [x * u[0] + y * u[1], x * v[0] + y * v[1], gap];
        for place in 0..4 {
            let (new, old) = (corner[place % 2], self.farthest[place][place % 2]);
            let is_farther: mask32x8<S> = if place < 2 { new.simd_gt(old) } else { new.simd_lt(old) };
            self.farthest[place] = pick(is_real & is_farther, corner, self.farthest[place]);
        }
        self.deepest = pick(is_real & gap.simd_lt(self.deepest[2]), corner, self.deepest);
    }

    /// The gaps and the spots. A corner that is `deeper` than all four takes the place of the nearest, and
    /// of two that are not `apart` one is left out.
    #[inline(always)]
    pub fn chosen(self, deeper: f32x8<S>, apart: f32x8<S>) -> ([f32x8<S>; 4], [[f32x8<S>; 4]; 2]) {
        let Self { mut farthest, deepest, tangents, level } = self;
        let (mut gaps, mut distances, mut spots) = ([level; 4], [level; 4], [[level; 4]; 2]);
        for place in 0..4 {
            (gaps[place], distances[place]) = (farthest[place][2], distance(farthest[place], deepest));
        }
        let (is_missed, nearest) =
            ((deepest[2] + deeper).simd_lt(wide::least_of(gaps)), wide::least_of(distances));
        for place in 0..4 {
            farthest[place] = pick(is_missed & distances[place].simd_eq(nearest), deepest, farthest[place]);
            gaps[place] = farthest[place][2];
            for earlier in 0..place {
                let repeats: mask32x8<S> = distance(farthest[place], farthest[earlier]).simd_lt(apart);
                gaps[place] = repeats.select(f32x8::splat(level.simd, ABSENT), gaps[place]);
            }
            [spots[0][place], spots[1][place]] = math::add(
                [farthest[place][0], farthest[place][1]],
                [tangents[0][2] * level, tangents[1][2] * level],
            );
        }
        (gaps, spots)
    }
}

#[inline(always)]
fn distance<S: Simd>(a: Vector<S>, b: Vector<S>) -> f32x8<S> {
    (a[0] - b[0]).abs() + (a[1] - b[1]).abs()
}
