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

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use throng_exec::{LANES, baseline_token, lane_numbers};
use throng_pairs::Aabb;

use super::attractor_grid::AttractorGrid;
use crate::{
    geometry::Geometry,
    math::{self, Real, wide},
    state::{AttractorRecord, State},
};

/// What accelerates every dynamic body and particle during a step, whatever its mass.
pub(crate) struct ForceField<const N: usize> {
    pub gravity: [f32; N],
    /// A dense copy of the state's attractors, in order of slot.
    pub attractors: Vec<AttractorRecord<N>>,
    grid: AttractorGrid<N>,
}

impl<const N: usize> ForceField<N> {
    pub fn new() -> Self {
        Self { gravity: [0.0; N], attractors: Vec::new(), grid: AttractorGrid::default() }
    }

    pub fn update<D: Geometry<N>>(&mut self, state: &State<N, D>) {
        self.gravity = state.gravity;
        let attractors = || state.attractors.live_slots().map(|slot| state.attractors[slot]);
        if !attractors().eq(self.attractors.iter().copied()) {
            self.attractors.clear();
            self.attractors.extend(attractors());
            self.grid.rebuild(&self.attractors);
        }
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
        for attractor in &self.grid.everywhere {
            if let Some(attraction) = attractor.at(simd, points) {
                acceleration = math::add(acceleration, attraction);
            }
        }
        let Some(bounds) = self.grid.bounds else { return acceleration };
        let mut is_inside = mask32x8::splat(simd, true);
        for axis in 0..N {
            is_inside &= points[axis].simd_ge(bounds.min[axis]) & points[axis].simd_le(bounds.max[axis]);
        }
        let mut lanes = is_inside.to_bitmask();
        if lanes != 0 {
            lanes &= self.grid.may_reach(points);
        }
        while lanes != 0 {
            let lane = lanes.trailing_zeros() % LANES as u32;
            lanes &= lanes - 1;
            for index in self.grid.near(wide::lane(points, lane as usize)) {
                if let Some(attraction) = self.attractors[index].at(simd, points) {
                    let sum = math::add(acceleration, attraction);
                    acceleration = wide::select(lane_numbers(simd).simd_eq(lane), sum, acceleration);
                }
            }
        }
        acceleration
    }

    /// Adds the attractors' accelerations at one `point`.
    pub fn add_attraction_at(&self, mut acceleration: [f32; N], point: [f32; N]) -> [f32; N] {
        let simd = baseline_token();
        let is_inside =
            self.grid.bounds.is_some_and(|bounds| bounds.overlaps(&Aabb { min: point, max: point }));
        let near = is_inside.then(|| self.grid.near(point)).into_iter().flatten();
        for attractor in self.grid.everywhere.iter().chain(near.map(|index| &self.attractors[index])) {
            if let Some(attraction) = attractor.at(simd, wide::splat(simd, point)) {
                acceleration = math::add(acceleration, wide::lane(attraction, 0));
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
