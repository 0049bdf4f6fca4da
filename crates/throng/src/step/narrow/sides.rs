//! Where the colliders of eight pairs are, and where they are going.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};
use throng_exec::{LANES, transpose};

use super::{Pair, Run, Scene};
use crate::{dimension::Dimension, lanes::Floats, math, state::ProbeLanes, step::solids::Mover, wide};

/// One side of eight pairs.
pub(crate) struct Sides<S: Simd, const N: usize> {
    pub rows: [u32; LANES],
    pub center: [f32x8<S>; N],
    /// Of a ball, or of another shape's corners.
    pub radius: f32x8<S>,
    tag: u32x8<S>,
    pub travel: [f32x8<S>; N],
    /// From the centre of mass to `center`.
    pub arm: [f32x8<S>; N],
    pub swing: f32x8<S>,
}

impl<S: Simd, const N: usize> Sides<S, N> {
    #[inline(always)]
    fn gather<D: Dimension<N>>(simd: S, scene: &Scene<'_, N, D>, pairs: &[Pair; LANES], side: usize) -> Self {
        let mut motions: [&[f32]; LANES] = [&[]; LANES];
        let (mut rows, mut swing) = ([0; LANES], [0.0; LANES]);
        for lane in 0..LANES {
            rows[lane] = pairs[lane].rows[side];
            let mover: &Mover<N, D> = scene.mover(rows[lane]);
            (motions[lane], swing[lane]) = (mover.motion.floats(), mover.swing);
        }
        let ProbeLanes { center, radius, tag } = ProbeLanes::gather(simd, &scene.colliders.probes, rows);
        let (head, tail) = (transpose(simd, motions, 0), transpose(simd, motions, 2 * N - 4));
        let (mut travel, mut arm) = (center, center);
        travel.copy_from_slice(&head[..N]);
        arm.copy_from_slice(&tail[4 - N..]);
        Self { rows, center, radius: radius.abs(), tag, travel, arm, swing: f32x8::simd_from(simd, swing) }
    }
}

/// Up to eight pairs. The lanes beyond them repeat those.
pub(crate) struct Eight<'a, S: Simd, const N: usize> {
    pub(super) pairs: &'a [Pair],
    pub a: Sides<S, N>,
    pub b: Sides<S, N>,
    /// Those that did not touch in the last step.
    pub(super) is_new: mask32x8<S>,
}

impl<'a, S: Simd, const N: usize> Eight<'a, S, N> {
    #[inline(always)]
    pub fn gather<D: Dimension<N>>(
        simd: S,
        scene: &Scene<'_, N, D>,
        pairs: &'a [Pair],
        run: &Run<'_, N, D>,
    ) -> Self {
        let eight: [Pair; LANES] = pairs
            .first_chunk()
            .copied()
            .unwrap_or_else(|| std::array::from_fn(|lane| pairs[lane % pairs.len()]));
        let (a, b) = (Sides::gather(simd, scene, &eight, 0), Sides::gather(simd, scene, &eight, 1));
        let mut touched: u64 = 0;
        for lane in 0..LANES {
            touched |= u64::from(run.contacts[eight[lane].index as usize].was_touching()) << lane;
        }
        Self { pairs, a, b, is_new: !mask32x8::from_bitmask(simd, touched) }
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
