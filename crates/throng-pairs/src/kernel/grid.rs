//! Cells over all of space, without bounds.

use std::array;

use fearless_simd::{Simd, f32x8, i32x8, prelude::*, u32x8};

use crate::Aabb;

/// Adding 2²³ rounds a magnitude to a whole number and leaves that in the low bits.
const ROUNDER: f32 = 8_388_608.0;

/// Any map from coordinate to cell that never decreases gives correct results. This one is linear for
/// 2²³ cells either side of the origin and then counts floats, so far-off boxes still spread out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid<const N: usize> {
    /// Cells in a unit of length, as two factors, since for denormal sizes that overflows an `f32`.
    scale: [[f32; 2]; N],
}

/// The cells that a box touches: the first on each axis, as a wrapping signed number, and how many more.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Footprint<const N: usize> {
    pub first: [u32; N],
    pub more: [u32; N],
}

impl<const N: usize> Grid<N> {
    /// Cells of `typical_size` times `factors`.
    pub fn new(typical_size: [f32; N], factors: [f64; N]) -> Self {
        let scale = |axis: usize| {
            let cells = 1.0 / (f64::from(typical_size[axis]) * factors[axis]);
            let boost = if cells > 1e30 { 1e20 } else { 1.0 };
            [boost, (cells / f64::from(boost)) as f32]
        };
        Self { scale: array::from_fn(scale) }
    }

    #[inline(always)]
    pub fn cell(&self, axis: usize, coordinate: f32) -> u32 {
        let scaled = coordinate * self.scale[axis][0] * self.scale[axis][1];
        let magnitude = (scaled.abs() + ROUNDER).to_bits() - ROUNDER.to_bits();
        if scaled < 0.0 { magnitude.wrapping_neg() } else { magnitude }
    }

    /// [`Grid::cell`] in every lane.
    #[inline(always)]
    pub fn cells<S: Simd>(&self, axis: usize, coordinates: f32x8<S>) -> u32x8<S> {
        let scaled = coordinates * self.scale[axis][0] * self.scale[axis][1];
        let magnitude = (scaled.abs() + ROUNDER).to_bits() - ROUNDER.to_bits();
        let sign: u32x8<S> = (scaled.bitcast::<i32x8<S>>() >> 31).bitcast();
        (magnitude ^ sign) - sign
    }

    #[inline(always)]
    pub fn footprint(&self, aabb: &Aabb<N>) -> Footprint<N> {
        let first: [u32; N] = array::from_fn(|axis| self.cell(axis, aabb.min[axis]));
        Footprint {
            first,
            more: array::from_fn(|axis| self.cell(axis, aabb.max[axis]).wrapping_sub(first[axis])),
        }
    }
}
