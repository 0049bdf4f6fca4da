//! The motion that is predicted for a collider during the step.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};
use throng_exec::{LANES, gather, lesser};

use crate::base::{Floats, check::MAX_LENGTH};

/// Continuous collision follows a collider's *inner shape*, which is the collider scaled by this about its
/// centre.
pub(crate) const INNER_SCALE: f32 = 0.5;

/// A contact's reference to one of its bodies: the body's row, with the top bit set unless the body is
/// dynamic.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct BodyRef(pub u32);

impl BodyRef {
    const NOT_DYNAMIC: u32 = 1 << 31;
    /// Stands for every static or sleeping body.
    pub const RESTING: Self = Self(u32::MAX);

    pub fn moving(row: usize, is_dynamic: bool) -> Self {
        Self(row as u32 | if is_dynamic { 0 } else { Self::NOT_DYNAMIC })
    }

    #[inline(always)]
    pub fn is_dynamic(self) -> bool {
        self.0 & Self::NOT_DYNAMIC == 0
    }

    #[inline(always)]
    pub fn are_dynamic<S: Simd>(body_refs: u32x8<S>) -> mask32x8<S> {
        (body_refs & Self::NOT_DYNAMIC).simd_eq(0)
    }

    /// The body's row if it is dynamic, and otherwise `last`, which must be above every row.
    #[inline(always)]
    pub fn dynamic_row_or(self, last: usize) -> usize {
        (self.0 as usize).min(last)
    }

    /// The body's row. [`BodyRef::RESTING`] has none.
    #[inline(always)]
    pub fn row(self) -> usize {
        (self.0 & !Self::NOT_DYNAMIC) as usize
    }
}

/// Where the last fields lie in [`PredictedMotion::words`]. The arc and the size need little precision, so
/// they share a word, in which each keeps the upper half of its bits.
const MAX_ARC_AND_SIZE: usize = 6;
const BODY_REF: usize = 7;

const UPPER_HALF: u32 = 0xFFFF_0000;

#[derive(Clone, Copy)]
pub(crate) struct PredictedMotion<const N: usize> {
    /// The fields of [`WideMotion`], packed so that they load in one piece.
    words: [f32; 8],
    /// A bound on how far a point of the collider moves for each radian that its body turns. A ball's spin
    /// about its own centre does not count.
    pub swing_radius: f32,
    /// How far the collider's inner shape can travel without entering another solid. It may be zero.
    pub safe_distance: f32,
}

impl<const N: usize> PredictedMotion<N> {
    #[inline(always)]
    pub fn new(
        travel_and_arm: [[f32; N]; 2],
        max_arc: f32,
        size: f32,
        body_ref: BodyRef,
        swing_radius: f32,
        safe_distance: f32,
    ) -> Self {
        let mut words = [0.0; 8];
        words[..2 * N].copy_from_slice(travel_and_arm.as_flattened());
        // The arc is a bound, so it is rounded up.
        let max_arc = (lesser(max_arc, MAX_LENGTH).to_bits() + !UPPER_HALF) & UPPER_HALF;
        words[MAX_ARC_AND_SIZE] = f32::from_bits(max_arc | size.to_bits() >> 16);
        words[BODY_REF] = f32::from_bits(body_ref.0);
        Self { words, swing_radius, safe_distance }
    }

    /// What [`PredictedMotion::size`] would give for each of eight `sizes`.
    #[inline(always)]
    pub fn stored_sizes<S: Simd>(sizes: f32x8<S>) -> f32x8<S> {
        f32x8::from_bits(sizes.to_bits() & UPPER_HALF)
    }

    #[inline(always)]
    pub fn travel(&self) -> [f32; N] {
        Floats::first_of(&self.words)
    }

    #[inline(always)]
    pub fn max_arc(&self) -> f32 {
        f32::from_bits(self.words[MAX_ARC_AND_SIZE].to_bits() & UPPER_HALF)
    }

    /// See [`WideMotion::size`].
    #[inline(always)]
    pub fn size(&self) -> f32 {
        f32::from_bits(self.words[MAX_ARC_AND_SIZE].to_bits() << 16)
    }

    #[inline(always)]
    pub fn body_ref(&self) -> BodyRef {
        BodyRef(self.words[BODY_REF].to_bits())
    }
}

impl<const N: usize> Default for PredictedMotion<N> {
    fn default() -> Self {
        Self::new([[0.0; N]; 2], 0.0, f32::INFINITY, BodyRef::RESTING, 0.0, 0.0)
    }
}

impl<const N: usize> AsRef<[f32]> for PredictedMotion<N> {
    #[inline(always)]
    fn as_ref(&self) -> &[f32] {
        &self.words
    }
}

/// The predicted motions of eight colliders.
pub(crate) struct WideMotion<S: Simd, const N: usize> {
    /// The translation of the collider's origin over the step.
    pub travel: [f32x8<S>; N],
    /// The offset from the body's centre of mass to the collider's origin.
    pub anchor: [f32x8<S>; N],
    /// A bound on how much farther rotation can move any point of the collider.
    pub max_arc: f32x8<S>,
    /// The inner radius of a dynamic collider, from which its tolerances follow. It is infinite for any
    /// other.
    pub size: f32x8<S>,
    /// The bits of a [`BodyRef`].
    pub body_ref: u32x8<S>,
}

impl<S: Simd, const N: usize> WideMotion<S, N> {
    /// Gathers the motions of eight rows. The last of `motions` stands for every row from there on, which are
    /// the resting ones.
    #[inline(always)]
    pub fn gather(simd: S, motions: &[PredictedMotion<N>], rows: [u32; LANES]) -> Self {
        let rows = u32x8::simd_from(simd, rows);
        let last = u32x8::splat(simd, motions.len() as u32 - 1);
        let words = gather(simd, motions, &rows.simd_lt(last).select(rows, last).to_array());
        let mut travel = [words[0]; N];
        let mut anchor = [words[0]; N];
        travel.copy_from_slice(&words[..N]);
        anchor.copy_from_slice(&words[N..2 * N]);
        let shared = words[MAX_ARC_AND_SIZE].to_bits();
        let max_arc = f32x8::from_bits(shared & UPPER_HALF);
        let size = f32x8::from_bits(shared << 16);
        Self { travel, anchor, max_arc, size, body_ref: words[BODY_REF].to_bits() }
    }
}
