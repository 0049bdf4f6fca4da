//! One quantity of eight bodies in memory, as a structure of arrays: each component fills one SIMD register.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

use crate::base::Floats;

#[derive(Clone, Copy)]
#[repr(align(32))]
pub(crate) struct Lanes<T: Floats>(T::Rows);

impl<T: Floats> Default for Lanes<T> {
    fn default() -> Self {
        Self::ZERO
    }
}

impl<T: Floats> Lanes<T> {
    pub const ZERO: Self = Self(T::ZERO_ROWS);

    /// Stores the first of the `registers`, one for each component.
    #[inline(always)]
    pub fn first_of<S: Simd>(registers: &[f32x8<S>]) -> Self {
        let mut lanes = Self::ZERO;
        lanes.store_first(registers);
        lanes
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> T {
        let mut value = T::ZERO;
        value.floats_mut().iter_mut().zip(self.0.as_ref()).for_each(|(float, row)| *float = row[lane]);
        value
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, value: T) {
        self.0.as_mut().iter_mut().zip(value.floats()).for_each(|(row, &float)| row[lane] = float);
    }

    /// Sets the first `K` components of one lane.
    #[inline(always)]
    pub fn set_first<const K: usize>(&mut self, lane: usize, components: [f32; K]) {
        self.0.as_mut().iter_mut().zip(components).for_each(|(row, float)| row[lane] = float);
    }

    /// Stores the first components, one from each of the `registers`.
    #[inline(always)]
    pub fn store_first<S: Simd>(&mut self, registers: &[f32x8<S>]) {
        for (row, register) in self.0.as_mut().iter_mut().zip(registers) {
            register.store_array(row);
        }
    }

    /// Loads a register for each of the first `K` components.
    #[inline(always)]
    pub fn load<S: Simd, const K: usize>(&self, simd: S) -> [f32x8<S>; K] {
        let mut registers = [f32x8::splat(simd, 0.0); K];
        for component in 0..K {
            registers[component] = f32x8::load_array_ref(simd, &self.0.as_ref()[component]);
        }
        registers
    }

    /// As [`Lanes::load`] for a `K` that may be greater. The registers that are left over are zero.
    #[inline(always)]
    pub fn load_padded<S: Simd, const K: usize>(&self, simd: S) -> [f32x8<S>; K] {
        let mut registers = [f32x8::splat(simd, 0.0); K];
        for component in 0..self.0.as_ref().len() {
            registers[component] = f32x8::load_array_ref(simd, &self.0.as_ref()[component]);
        }
        registers
    }

    #[inline(always)]
    pub fn store<S: Simd, const K: usize>(&mut self, registers: [f32x8<S>; K]) {
        for component in 0..K {
            registers[component].store_array(&mut self.0.as_mut()[component]);
        }
    }

    /// Copies the lanes in `mask` from `other`.
    #[inline(always)]
    pub fn blend<S: Simd>(&mut self, simd: S, mask: mask32x8<S>, other: &Self) {
        for (own, other) in self.0.as_mut().iter_mut().zip(other.0.as_ref()) {
            mask.select(f32x8::load_array_ref(simd, other), f32x8::load_array_ref(simd, own))
                .store_array(own);
        }
    }

    #[inline(always)]
    pub fn add_scaled<S: Simd>(&mut self, simd: S, other: &Self, factor: f32) {
        for (own, other) in self.0.as_mut().iter_mut().zip(other.0.as_ref()) {
            (f32x8::load_array_ref(simd, own) + f32x8::load_array_ref(simd, other) * factor).store_array(own);
        }
    }

    /// The squared length in each lane.
    #[inline(always)]
    pub fn squared<S: Simd>(&self, simd: S) -> f32x8<S> {
        let mut sum = f32x8::splat(simd, 0.0);
        for row in self.0.as_ref() {
            sum += f32x8::load_array_ref(simd, row) * f32x8::load_array_ref(simd, row);
        }
        sum
    }

    /// The lanes in which every component is finite.
    #[inline(always)]
    pub fn finite<S: Simd>(&self, simd: S) -> mask32x8<S> {
        let mut all = mask32x8::splat(simd, true);
        for row in self.0.as_ref() {
            all &= f32x8::load_array_ref(simd, row).abs().simd_le(f32::MAX);
        }
        all
    }

    /// The lanes in which some component is not zero.
    #[inline(always)]
    pub fn nonzero<S: Simd>(&self, simd: S) -> mask32x8<S> {
        let mut any = mask32x8::splat(simd, false);
        for row in self.0.as_ref() {
            any |= !f32x8::load_array_ref(simd, row).simd_eq(0.0);
        }
        any
    }
}

impl Lanes<f32> {
    #[inline(always)]
    pub fn of<S: Simd>(register: f32x8<S>) -> Self {
        Self([register.to_array()])
    }

    #[inline(always)]
    pub fn register<S: Simd>(&self, simd: S) -> f32x8<S> {
        f32x8::load_array_ref(simd, &self.0[0])
    }
}
