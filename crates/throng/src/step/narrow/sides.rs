//! Where the colliders of eight pairs are, and where they are going.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};
use throng_exec::LANES;

use super::{MoverLanes, PairPack, Scene};
use crate::{
    dimension::Dimension,
    math,
    state::{ProbeLanes, Reach},
    wide,
};

/// One side of eight pairs.
pub(crate) struct Sides<S: Simd, const N: usize> {
    pub rows: [u32; LANES],
    pub center: [f32x8<S>; N],
    /// Of a ball, or of another shape's corners.
    pub radius: f32x8<S>,
    pub(super) tag: u32x8<S>,
    /// The bits of a [`Side`](super::Side).
    pub(super) side: u32x8<S>,
    pub travel: [f32x8<S>; N],
    /// From the centre of mass to `center`.
    pub arm: [f32x8<S>; N],
    pub swing: f32x8<S>,
}

impl<S: Simd, const N: usize> Sides<S, N> {
    #[inline(always)]
    fn gather<D: Dimension<N>>(simd: S, scene: &Scene<'_, N, D>, rows: [u32; LANES]) -> Self {
        let ProbeLanes { center, radius, tag } = ProbeLanes::gather(simd, &scene.colliders.probes, rows);
        let MoverLanes { travel, arm, swing, side } = MoverLanes::gather(simd, scene.movers, rows);
        Self { rows, center, radius: radius.abs(), tag, side, travel, arm, swing }
    }
}

/// Up to eight pairs.
pub(crate) struct Eight<'a, S: Simd, const N: usize> {
    pub(super) pairs: &'a PairPack,
    pub a: Sides<S, N>,
    pub b: Sides<S, N>,
    /// Those that did not touch in the last step.
    pub(super) is_new: mask32x8<S>,
}

impl<'a, S: Simd, const N: usize> Eight<'a, S, N> {
    #[inline(always)]
    pub fn gather<D: Dimension<N>>(simd: S, scene: &Scene<'_, N, D>, pairs: &'a PairPack) -> Self {
        let (a, b) = (Sides::gather(simd, scene, pairs.rows[0]), Sides::gather(simd, scene, pairs.rows[1]));
        Self { pairs, a, b, is_new: !(pairs.had(simd, Reach::Touching) | pairs.had(simd, Reach::Entangled)) }
    }

    /// From the first's origin to the second's.
    #[inline(always)]
    pub fn apart(&self) -> [f32x8<S>; N] {
        math::sub(self.b.center, self.a.center)
    }

    /// How the step will change that.
    #[inline(always)]
    pub fn travel(&self) -> [f32x8<S>; N] {
        math::sub(self.b.travel, self.a.travel)
    }

    /// The normal of two balls whose centres are `apart`. Each two on one spot part their own way: if all
    /// took the same, a crowd would shoot out in a line.
    #[inline(always)]
    pub fn normal_of_balls(&self, apart: [f32x8<S>; N]) -> [f32x8<S>; N] {
        let zero: [f32x8<S>; N] = [f32x8::splat(apart[0].simd, 0.0); N];
        let normal: [f32x8<S>; N] = wide::direction(apart, zero);
        if math::dot(normal, normal).simd_eq(0.0).all_false() {
            return normal;
        }
        let mut scatter: [f32x8<S>; N] = zero;
        for (part, factor) in scatter.iter_mut().zip([0x9E37_79B9_u32, 0x85EB_CA6B, 0xC2B2_AE35]) {
            let bits: u32x8<S> = ((self.a.tag * factor) ^ self.b.tag) * factor;
            let from_one_to_two: f32x8<S> = ((bits >> 9) | 0x3F80_0001).bitcast();
            *part = from_one_to_two - 1.5;
        }
        wide::direction(apart, wide::direction(scatter, zero))
    }
}
