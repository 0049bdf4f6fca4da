//! Where the colliders of eight pairs are, and where they are going.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};
use throng_exec::LANES;

use super::{ManifoldKernels, NarrowInput, PairBlock};
use crate::{
    broad::WideMotion,
    math::{self, wide},
    state::{ContactStatus, WideProxy},
};

/// One side of eight pairs.
pub(crate) struct WideCollider<S: Simd, const N: usize> {
    pub rows: [u32; LANES],
    pub center: [f32x8<S>; N],
    /// Of a ball, or of another shape's corners.
    pub radius: f32x8<S>,
    pub(super) tag: u32x8<S>,
    /// The bits of a [`BodyRef`](super::BodyRef).
    pub(super) side: u32x8<S>,
    pub travel: [f32x8<S>; N],
    /// From the centre of mass to `center`.
    pub anchor: [f32x8<S>; N],
    pub swing: f32x8<S>,
}

impl<S: Simd, const N: usize> WideCollider<S, N> {
    #[inline(always)]
    fn gather<D: ManifoldKernels<N>>(simd: S, input: &NarrowInput<'_, N, D>, rows: [u32; LANES]) -> Self {
        let WideProxy { center, radius, tag } = WideProxy::gather(simd, &input.colliders.proxies, rows);
        let WideMotion { travel, anchor, swing, side } = WideMotion::gather(simd, input.motions, rows);
        Self { rows, center, radius: radius.abs(), tag, side, travel, anchor, swing }
    }
}

/// Up to eight pairs.
pub(crate) struct WidePair<'a, S: Simd, const N: usize> {
    pub(super) pairs: &'a PairBlock,
    pub a: WideCollider<S, N>,
    pub b: WideCollider<S, N>,
    /// Those that did not touch in the last step.
    pub(super) is_new: mask32x8<S>,
}

impl<'a, S: Simd, const N: usize> WidePair<'a, S, N> {
    #[inline(always)]
    pub fn gather<D: ManifoldKernels<N>>(
        simd: S,
        input: &NarrowInput<'_, N, D>,
        pairs: &'a PairBlock,
    ) -> Self {
        let (a, b) = (
            WideCollider::gather(simd, input, pairs.rows[0]),
            WideCollider::gather(simd, input, pairs.rows[1]),
        );
        Self {
            pairs,
            a,
            b,
            is_new: !(pairs.had(simd, ContactStatus::Touching)
                | pairs.had(simd, ContactStatus::Interpenetrating)),
        }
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
        let normal: [f32x8<S>; N] = wide::normalize_or(apart, zero);
        if math::dot(normal, normal).simd_eq(0.0).all_false() {
            return normal;
        }
        let mut scatter: [f32x8<S>; N] = zero;
        for (part, factor) in scatter.iter_mut().zip([0x9E37_79B9_u32, 0x85EB_CA6B, 0xC2B2_AE35]) {
            let bits: u32x8<S> = ((self.a.tag * factor) ^ self.b.tag) * factor;
            let from_one_to_two: f32x8<S> = ((bits >> 9) | 0x3F80_0001).bitcast();
            *part = from_one_to_two - 1.5;
        }
        wide::normalize_or(apart, wide::normalize_or(scatter, zero))
    }
}
