//! A float or an array of floats, so that one function serves the scalars of 2D and the vectors of 3D.

use std::fmt::Debug;

use throng_exec::LANES;

/// Implemented for `f32` and for `[f32; K]`.
pub(crate) trait Floats: Copy + PartialEq + Debug + Send + Sync {
    const ZERO: Self;
    /// The storage for eight such values: `[[f32; LANES]; K]`, where `K` is the number of floats in one.
    type Rows: Copy + Send + Sync + AsRef<[[f32; LANES]]> + AsMut<[[f32; LANES]]>;
    const ZERO_ROWS: Self::Rows;

    fn floats(&self) -> &[f32];
    fn floats_mut(&mut self) -> &mut [f32];
    fn flat(all: &[Self]) -> &[f32];
    fn flat_mut(all: &mut [Self]) -> &mut [f32];

    /// Makes a value from the first floats of the slice.
    #[inline(always)]
    fn first_of(floats: &[f32]) -> Self {
        let mut value = Self::ZERO;
        value.floats_mut().copy_from_slice(&floats[..Self::ZERO.floats().len()]);
        value
    }

    #[inline(always)]
    fn scaled(mut self, factor: f32) -> Self {
        self.floats_mut().iter_mut().for_each(|part| *part *= factor);
        self
    }

    fn dot(self, other: Self) -> f32 {
        self.floats().iter().zip(other.floats()).fold(0.0, |sum: f32, (own, other)| sum + own * other)
    }

    fn length(self) -> f32 {
        self.dot(self).sqrt()
    }

    /// `self + other * factor`.
    fn plus_scaled(mut self, other: Self, factor: f32) -> Self {
        self.floats_mut().iter_mut().zip(other.floats()).for_each(|(sum, term)| *sum += term * factor);
        self
    }
}

impl Floats for f32 {
    const ZERO: Self = 0.0;
    type Rows = [[f32; LANES]; 1];
    const ZERO_ROWS: Self::Rows = [[0.0; LANES]];

    #[inline(always)]
    fn floats(&self) -> &[f32] {
        std::slice::from_ref(self)
    }

    #[inline(always)]
    fn floats_mut(&mut self) -> &mut [f32] {
        std::slice::from_mut(self)
    }

    #[inline(always)]
    fn flat(all: &[Self]) -> &[f32] {
        all
    }

    #[inline(always)]
    fn flat_mut(all: &mut [Self]) -> &mut [f32] {
        all
    }
}

impl<const K: usize> Floats for [f32; K] {
    const ZERO: Self = [0.0; K];
    type Rows = [[f32; LANES]; K];
    const ZERO_ROWS: Self::Rows = [[0.0; LANES]; K];

    #[inline(always)]
    fn floats(&self) -> &[f32] {
        self
    }

    #[inline(always)]
    fn floats_mut(&mut self) -> &mut [f32] {
        self
    }

    #[inline(always)]
    fn flat(all: &[Self]) -> &[f32] {
        all.as_flattened()
    }

    #[inline(always)]
    fn flat_mut(all: &mut [Self]) -> &mut [f32] {
        all.as_flattened_mut()
    }
}
