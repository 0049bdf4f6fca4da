//! Where two shapes that are still apart will touch, if they do.
//!
//! The solver treats a contact as a plane. Between shapes that pass each other, the plane of the present
//! moment lies across the path of a near miss, and is not the one that a hit would meet. So such a pair
//! is moved on to where it crosses its plane, and measured again: Newton's method on a convex distance.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

use super::WidePair;
use crate::math::{self, wide::min};

/// Near a graze a round halves the way left, and most hits take one.
const MAX_ROUNDS: usize = 16;

/// A hit has to go this share of the slop deep. A ball that rolls over a seam does not.
const DEPTH: f32 = 0.1;

/// How two shapes lie at one moment.
#[derive(Clone, Copy)]
pub(crate) struct Separation<S: Simd, const N: usize> {
    /// From the first to the second.
    pub normal: [f32x8<S>; N],
    /// Negative where they overlap.
    pub separation: f32x8<S>,
    /// Whether they only brush sharp corners or edges, as a box does that slides from one tile to the next.
    pub brushes: mask32x8<S>,
}

impl<S: Simd, const N: usize> Separation<S, N> {
    /// Of two shapes of which one is round.
    #[inline(always)]
    pub fn round(normal: [f32x8<S>; N], separation: f32x8<S>) -> Self {
        Self { normal, separation, brushes: mask32x8::splat(separation.simd, false) }
    }
}

/// The moment at which two shapes meet, or else the present.
pub(crate) struct Advancement<S: Simd, const N: usize, T> {
    pub gauge: Separation<S, N>,
    /// What else was measured then.
    pub details: T,
    /// As a share of the step.
    pub time: f32x8<S>,
    /// Where the second is then.
    pub apart: [f32x8<S>; N],
    /// How much wider the gaps along that normal are now.
    pub head_start: f32x8<S>,
    pub misses: mask32x8<S>,
}

impl<S: Simd, const N: usize> WidePair<'_, S, N> {
    /// Follows the second shape from `apart` along `travel`, in any frame. `measure` takes where it is, and
    /// the way that it has left. Only pairs that did not yet touch look ahead.
    #[inline(always)]
    pub fn advance<T>(
        &self,
        [apart, travel]: [[f32x8<S>; N]; 2],
        slop: f32,
        measure: impl Fn([f32x8<S>; N], [f32x8<S>; N]) -> (Separation<S, N>, T),
    ) -> Advancement<S, N, T> {
        let (simd, depth): (S, f32) = (apart[0].simd, DEPTH * slop);
        let (mut time, one) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0));
        let (mut open, mut round): (mask32x8<S>, usize) = (self.is_new, 0);
        loop {
            let (there, left) =
                (math::add(apart, math::scale(travel, time)), math::scale(travel, one - time));
            let (gauge, details): (Separation<S, N>, T) = measure(there, left);
            let (separation, closing) = (gauge.separation, -math::dot(travel, gauge.normal));
            let sideways: [f32x8<S>; N] = math::add(travel, math::scale(gauge.normal, closing));
            open &= separation.simd_gt(-0.5 * depth)
                & (closing * (one - time)).simd_gt(0.0)
                & (separation - closing * (one - time)).simd_lt(depth)
                & math::dot(sideways, sideways).simd_gt(depth * depth);
            if round == MAX_ROUNDS || open.all_false() {
                let misses: mask32x8<S> = gauge.brushes | time.simd_gt(0.0) & closing.simd_lt(0.0);
                return Advancement {
                    gauge,
                    details,
                    time,
                    apart: there,
                    head_start: closing * time,
                    misses,
                };
            }
            time = open.select(min(time + (separation + depth) / closing, one), time);
            round += 1;
        }
    }
}
