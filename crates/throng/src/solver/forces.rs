//! Force integration: gravity, applied forces, attractors and damping. Free bodies, eight at a time, and
//! bodies in contact, one at a time, both follow these equations in each sub-step of length `h`:
//!
//! ```text
//! a  = s g + F / m + Σ attractors      s: gravity scale
//! v' = (v + a h) / (1 + c h)           c: damping rate
//! ```
//!
//! The damping is implicit Euler on `dv/dt = -c v`, so no rate can reverse a velocity.

use std::ops::{Add, Div, Mul};

use fearless_simd::{Simd, f32x8};

use crate::{
    geometry::Geometry,
    math::{self, Real},
    state::{AttractorRecord, State},
};

/// What accelerates every dynamic body and particle during a step, whatever its mass.
pub(crate) struct ForceField<const N: usize> {
    pub gravity: [f32; N],
    /// A dense copy of the state's attractors, in order of slot.
    pub attractors: Vec<AttractorRecord<N>>,
}

impl<const N: usize> ForceField<N> {
    pub fn new() -> Self {
        Self { gravity: [0.0; N], attractors: Vec::new() }
    }

    pub fn update<D: Geometry<N>>(&mut self, state: &State<N, D>) {
        self.gravity = state.gravity;
        self.attractors.clear();
        self.attractors.extend(state.attractors.live_slots().map(|slot| state.attractors[slot]));
    }

    /// `s g + F / m`: the part of the acceleration that stays the same through the step.
    #[inline(always)]
    pub fn constant_acceleration<T: Real + Mul<f32, Output = T> + Add<f32, Output = T>>(
        &self,
        gravity_scale: T,
        mut force: [T; N],
        inverse_mass: T,
    ) -> [T; N] {
        for axis in 0..N {
            // Adding zero turns -0 into 0, so that the sign of a zero force leaves no trace.
            force[axis] = force[axis] * inverse_mass + (gravity_scale * self.gravity[axis] + 0.0);
        }
        force
    }

    /// Adds the attractors' accelerations at eight `points`.
    #[inline(always)]
    pub fn add_attraction<S: Simd>(
        &self,
        simd: S,
        mut acceleration: [f32x8<S>; N],
        points: [f32x8<S>; N],
    ) -> [f32x8<S>; N] {
        for attractor in &self.attractors {
            if let Some(attraction) = attractor.at(simd, points) {
                acceleration = math::add(acceleration, attraction);
            }
        }
        acceleration
    }
}

/// `1 / (1 + c h)`: the fraction of a velocity that a sub-step of `h` seconds leaves, at the damping `rate`.
#[inline(always)]
pub(crate) fn damping_factor<T>(rate: T, h: f32) -> T
where
    T: Mul<f32, Output = T> + Add<f32, Output = T>,
    f32: Div<T, Output = T>,
{
    1.0 / (rate * h + 1.0)
}

/// `(v + a h) / (1 + c h)`, for one component of a linear or an angular velocity.
#[inline(always)]
pub(super) fn integrate_velocity<T: Real>(velocity: T, increment: T, damping_factor: T) -> T {
    (velocity + increment) * damping_factor
}
