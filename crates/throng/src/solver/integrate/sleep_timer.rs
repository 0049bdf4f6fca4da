//! Timing how long each body has been slow enough to sleep. `sleep/` puts the islands to sleep.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};

use crate::{
    math::{self, wide},
    solver::SolverKernels,
    state::{ColdBlock, HotBlock},
};

/// A body that no contact pushes on may sleep only below this fraction of the usual speeds.
const UNSUPPORTED_SPEED_FRACTION: f32 = 0.02;

/// However small a body is, it may sleep only below this angular speed, in radians per second.
const MAX_ANGULAR_SPEED: f32 = 0.1;

/// A body's rim is taken to be this many radii of gyration from its centre. The ends of a plank are at 1.7.
const RIM_RADIUS: f32 = 2.0;

pub(super) struct SleepTimer {
    /// The speed below which a supported body is still, or `None` if sleeping is turned off.
    pub sleep_speed: Option<f32>,
    pub dt: f32,
}

impl SleepTimer {
    /// Adds `dt` to the sleep time of each body that is still, and resets that of the others. `cold` is
    /// `None` if no body of the block rotates. A kinematic body is still only if it does not move at all.
    #[inline(always)]
    pub fn update<S: Simd, const N: usize, D: SolverKernels<N>>(
        &self,
        hot: &mut HotBlock<N>,
        cold: Option<&ColdBlock<N, D>>,
        displacement: [f32x8<S>; N],
        velocity: [f32x8<S>; N],
        is_supported: mask32x8<S>,
    ) {
        let Some(sleep_speed) = self.sleep_speed else { return };
        let simd = displacement[0].simd;
        let [dynamic] = hot.dynamic.load(simd);
        let [sleep_time] = hot.sleep_time.load(simd);
        let fraction = is_supported.select(dynamic, dynamic * UNSUPPORTED_SPEED_FRACTION);
        let max_speed_squared = fraction * fraction * (sleep_speed * sleep_speed);

        // The displacement is tested too, as pushing an overlap apart moves bodies but leaves no velocity.
        let mut is_still = math::dot(velocity, velocity).simd_le(max_speed_squared)
            & math::dot(displacement, displacement).simd_le(max_speed_squared * (self.dt * self.dt));
        if let Some(cold) = cold {
            let angular_speed_squared = cold.angular_velocity.squared(simd);
            let [inverse_mass] = cold.inverse_mass.load(simd);
            let inverse_inertia = D::least_inverse_inertia(simd, &cold.inverse_inertia);
            // The rim's speed is ω RIM_RADIUS √(I / m). It is compared without a root or a division.
            let is_rim_slow = (angular_speed_squared * inverse_mass * (RIM_RADIUS * RIM_RADIUS))
                .simd_le(max_speed_squared * inverse_inertia);
            let rotates_slowly =
                angular_speed_squared.simd_le(fraction * fraction * (MAX_ANGULAR_SPEED * MAX_ANGULAR_SPEED));
            is_still &= rotates_slowly & is_rim_slow;
        }
        hot.sleep_time.store([wide::masked(is_still, sleep_time + self.dt)]);
    }
}
