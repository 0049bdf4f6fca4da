//! Timing how long each body has been slow enough to sleep.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

use crate::{
    math::{self, wide},
    solver::SolverKernels,
    state::{ColdBlock, HotBlock},
};

/// A body that no contact pushes on may sleep only below this share of the usual speed.
const ADRIFT: f32 = 0.02;

/// However small a body in contact is, it may sleep only below this spin, in radians a second.
const SLEEP_SPIN: f32 = 0.1;

/// A body's rim is taken to be this many radii of gyration out. The ends of a plank are at 1.7.
const RIM: f32 = 2.0;

pub(super) struct SleepTimer {
    /// Below which a body in contact is still, or `None` if nothing may sleep.
    pub speed: Option<f32>,
    pub dt: f32,
}

impl SleepTimer {
    /// Without a pack, nothing spins. A kinematic body counts as still only if it is exactly so.
    #[inline(always)]
    pub fn count<S: Simd, const N: usize, D: SolverKernels<N>>(
        &self,
        hot: &mut HotBlock<N>,
        cold: Option<&ColdBlock<N, D>>,
        [travel, velocity]: [[f32x8<S>; N]; 2],
        is_held: mask32x8<S>,
    ) {
        let (Some(speed), simd) = (self.speed, travel[0].simd) else { return };
        let ([dynamic], [sleep_time]) = (hot.dynamic.load(simd), hot.sleep_time.load(simd));
        let share: f32x8<S> = is_held.select(dynamic, dynamic * ADRIFT);
        let limit: f32x8<S> = share * share * (speed * speed);
        // An overlap that is being undone moves bodies without leaving them any velocity.
        let mut is_still: mask32x8<S> = math::dot(velocity, velocity).simd_le(limit)
            & math::dot(travel, travel).simd_le(limit * (self.dt * self.dt));
        if let Some(cold) = cold {
            let (angular_velocity, [inverse_mass]) =
                (cold.angular_velocity.squared(simd), cold.inverse_mass.load(simd));
            is_still &= angular_velocity.simd_le(share * share * (SLEEP_SPIN * SLEEP_SPIN))
                & (angular_velocity * inverse_mass * (RIM * RIM))
                    .simd_le(limit * D::least_inverse_inertia(simd, &cold.inverse_inertia));
        }
        hot.sleep_time.store([wide::masked(is_still, sleep_time + self.dt)]);
    }
}
