//! An unbounded uniform grid, which maps coordinates to cells.

use std::array;

use fearless_simd::{Simd, f32x8, i32x8, prelude::*, u32x8};

use crate::Aabb;

/// Adding 2²³ to a smaller positive float rounds it to a whole number, and leaves that number in the low bits
/// of the mantissa.
const ROUNDER: f32 = 8_388_608.0;

/// The map from a coordinate to its cell. Searches are correct for any map that never decreases. This one is
/// linear for 2²³ cells on either side of the origin. Beyond that each representable float is a cell, so
/// distant boxes still fall in different cells.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid<const N: usize> {
    /// The number of cells per unit of length on each axis. It is stored as two factors, because for
    /// subnormal cell sizes it overflows an `f32`.
    scale: [[f32; 2]; N],
}

/// The cells that a box touches.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CellRange<const N: usize> {
    /// The first cell on each axis: a signed number, stored so that arithmetic wraps.
    pub first: [u32; N],
    /// How many cells follow the first on each axis.
    pub extra: [u32; N],
}

impl<const N: usize> Grid<N> {
    /// A grid whose cells measure `typical_size` times `factors` on each axis.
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
    pub fn cell_range(&self, aabb: &Aabb<N>) -> CellRange<N> {
        let first: [u32; N] = array::from_fn(|axis| self.cell(axis, aabb.min[axis]));
        CellRange {
            first,
            extra: array::from_fn(|axis| self.cell(axis, aabb.max[axis]).wrapping_sub(first[axis])),
        }
    }
}
