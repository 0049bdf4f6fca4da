//! An attractor: a point that accelerates bodies and particles towards itself.

use fearless_simd::{Simd, f32x8, prelude::*};

use crate::{
    base::{Error, check},
    math,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct AttractorRecord<const N: usize> {
    pub position: [f32; N],
    pub strength: f32,
    pub radius: f32,
    pub falloff: Falloff,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Falloff {
    /// `a = strength / d²` at a distance `d` outside the radius, and `a = strength d / radius³` inside it.
    InverseSquare,
    /// `a = strength (1 - d / radius)` inside the radius, and zero outside it.
    Fading,
}

impl<const N: usize> AttractorRecord<N> {
    pub fn checked(self) -> Result<Self, Error> {
        check::finite("attractor's position", self.position)?;
        check::finite("attractor's strength", self.strength)?;
        check::size("attractor's radius", self.radius)?;
        Ok(self)
    }

    /// The acceleration at eight points, unless all are out of its range.
    #[inline(always)]
    pub fn at<S: Simd>(&self, simd: S, mut points: [f32x8<S>; N]) -> Option<[f32x8<S>; N]> {
        for axis in 0..N {
            points[axis] = f32x8::splat(simd, self.position[axis]) - points[axis];
        }
        let squared = math::dot(points, points);
        if self.falloff == Falloff::Fading && !squared.simd_lt(self.radius * self.radius).any_true() {
            return None;
        }
        let distance = squared.sqrt();
        let zero = f32x8::splat(simd, 0.0);
        let strength = f32x8::splat(simd, self.strength);
        let per_length = match self.falloff {
            Falloff::InverseSquare => {
                let clamped_distance =
                    distance.simd_gt(self.radius).select(distance, f32x8::splat(simd, self.radius));
                strength / (clamped_distance * clamped_distance * clamped_distance)
            }
            Falloff::Fading => {
                let inside = distance.simd_gt(0.0) & squared.simd_lt(self.radius * self.radius);
                inside.select(strength / distance - self.strength / self.radius, zero)
            }
        };
        Some(math::scale(points, per_length))
    }
}
