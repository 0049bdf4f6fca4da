//! What a collider is expected to do in the step.

use fearless_simd::{Simd, f32x8, prelude::*, u32x8};
use throng_exec::{LANES, gather};

use super::Side;
use crate::{lanes::Floats, math};

const SWING: usize = 6;
const SIDE: usize = 7;

#[derive(Clone, Copy)]
pub(crate) struct Mover<const N: usize> {
    /// The fields of [`MoverLanes`], to be loaded in one piece.
    words: [f32; 8],
    /// From its origin to the centre of its core, as the step starts.
    pub core: [f32; N],
    /// How far its origin can go without its core getting into anything. It may be zero or less.
    pub leeway: f32,
}

impl<const N: usize> Mover<N> {
    #[inline(always)]
    pub fn new(travel_and_arm: [[f32; N]; 2], swing: f32, side: Side, core: [f32; N], leeway: f32) -> Self {
        let mut words: [f32; 8] = [0.0; 8];
        words[..2 * N].copy_from_slice(travel_and_arm.as_flattened());
        (words[SWING], words[SIDE]) = (swing, f32::from_bits(side.0));
        Self { words, core, leeway }
    }

    #[inline(always)]
    pub fn travel(&self) -> [f32; N] {
        Floats::first_of(&self.words)
    }

    #[inline(always)]
    pub fn side(&self) -> Side {
        Side(self.words[SIDE].to_bits())
    }

    /// Whether going that `way` is within its leeway.
    #[inline(always)]
    pub fn is_short(&self, way: [f32; N]) -> bool {
        (self.leeway > 0.0) & (math::dot(way, way) <= self.leeway * self.leeway)
    }
}

impl<const N: usize> Default for Mover<N> {
    fn default() -> Self {
        Self::new([[0.0; N]; 2], 0.0, Side::RESTING, [0.0; N], 0.0)
    }
}

impl<const N: usize> AsRef<[f32]> for Mover<N> {
    #[inline(always)]
    fn as_ref(&self) -> &[f32] {
        &self.words
    }
}

/// Eight movers.
pub(crate) struct MoverLanes<S: Simd, const N: usize> {
    /// How far its origin travels.
    pub travel: [f32x8<S>; N],
    /// From its body's centre of mass to its origin.
    pub arm: [f32x8<S>; N],
    /// How much farther its turning can take any part of it.
    pub swing: f32x8<S>,
    /// The bits of a [`Side`].
    pub side: u32x8<S>,
}

impl<S: Simd, const N: usize> MoverLanes<S, N> {
    /// The last of the `movers` stands for every row from there on.
    #[inline(always)]
    pub fn gather(simd: S, movers: &[Mover<N>], rows: [u32; LANES]) -> Self {
        let (rows, last) = (u32x8::simd_from(simd, rows), u32x8::splat(simd, movers.len() as u32 - 1));
        let words: [f32x8<S>; 8] = gather(simd, movers, &rows.simd_lt(last).select(rows, last).to_array());
        let (mut travel, mut arm) = ([words[0]; N], [words[0]; N]);
        travel.copy_from_slice(&words[..N]);
        arm.copy_from_slice(&words[N..2 * N]);
        Self { travel, arm, swing: words[SWING], side: words[SIDE].to_bits() }
    }
}
