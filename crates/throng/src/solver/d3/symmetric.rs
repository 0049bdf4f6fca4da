//! Eight symmetric 4 × 4 matrices, one in each lane, and their `L D Lᵀ` factorisation.

use fearless_simd::{Simd, f32x8, mask32x8};

use crate::math::{Lanes, wide};

/// The lower triangle, row by row.
#[derive(Clone, Copy, Default)]
pub(super) struct Symmetric([Lanes<f32>; 10]);

/// The factors of a [`Symmetric`] matrix: `L` below the diagonal, and `D⁻¹` on it.
#[derive(Clone, Copy, Default)]
pub(super) struct Ldlt(Symmetric);

impl Symmetric {
    #[inline(always)]
    fn index(i: usize, j: usize) -> usize {
        i.max(j) * (i.max(j) + 1) / 2 + i.min(j)
    }

    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S, i: usize, j: usize) -> f32x8<S> {
        self.0[Self::index(i, j)].load::<S, 1>(simd)[0]
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, i: usize, j: usize, value: f32x8<S>) {
        self.0[Self::index(i, j)].store([value]);
    }

    /// Factorises the rows and columns that are active, with the entries off the diagonal multiplied by
    /// `off_diagonal_scale`. An inactive row gets a `D⁻¹` of zero, so its unknown solves to zero.
    #[inline(always)]
    pub fn factorise<S: Simd>(&self, is_active: [mask32x8<S>; 4], off_diagonal_scale: f32x8<S>) -> Ldlt {
        let simd = off_diagonal_scale.simd;
        let mut factors = Self::default();
        // This holds row `i` of `L D`, up to the diagonal.
        let mut row = [off_diagonal_scale; 4];
        for i in 0..4 {
            for j in 0..=i {
                let entry = self.get(simd, i, j);
                let entry = if i == j { entry } else { entry * off_diagonal_scale };
                row[j] = wide::masked(is_active[i] & is_active[j], entry);
                for k in 0..j {
                    row[j] -= row[k] * factors.get(simd, j, k);
                }
                let factor =
                    if i == j { wide::recip_or_zero(row[j]) } else { row[j] * factors.get(simd, j, j) };
                factors.set(i, j, factor);
            }
        }
        Ldlt(factors)
    }
}

impl Ldlt {
    /// Solves `L D Lᵀ x = b` for `x`, by forward and back substitution.
    #[inline(always)]
    pub fn solve<S: Simd>(&self, simd: S, b: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
        let Self(factors) = self;
        let mut x = b;
        for i in 0..4 {
            for j in 0..i {
                x[i] -= factors.get(simd, i, j) * x[j];
            }
        }
        for i in (0..4).rev() {
            x[i] *= factors.get(simd, i, i);
            for j in i + 1..4 {
                x[i] -= factors.get(simd, j, i) * x[j];
            }
        }
        x
    }
}
