//! Timing how long each body has been slow enough to sleep. `sleep/` puts the islands to sleep, unless they
//! are accelerating.

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*};
use throng_exec::lesser;

use crate::{
    geometry::Geometry,
    math::{self, wide},
    state::{ColdBlock, HotBlock, State},
};

/// A body that no contact pushes on may sleep only below this fraction of the usual speeds.
const UNSUPPORTED_SPEED_FRACTION: f32 = 0.02;

/// A body may sleep only below this angular speed, in radians per second. A small one trembles faster, so it
/// may also turn its rim at this fraction of the sleep speed.
const MAX_ANGULAR_SPEED: f32 = 0.1;
const TREMBLING_FRACTION: f32 = 0.1;

/// A small body may sleep only below this many of its radii per second, which for a die is 7 mm/s.
pub(crate) const MAX_RADII_PER_SECOND: f32 = 0.5;

/// A step that is longer than this many seconds lowers the sleep speed in proportion. Contacts are found before
/// the move, so a body that went farther could fall asleep on something that it has left.
const LONG_STEP: f32 = 0.25;

pub(super) struct SleepTimer {
    /// The speed below which a large, supported body is still, or `None` if sleeping is turned off.
    sleep_speed: Option<f32>,
    dt: f32,
}

impl SleepTimer {
    pub fn new<const N: usize, D: Geometry<N>>(state: &State<N, D>, dt: f32) -> Self {
        let sleep_speed = state.tolerances.sleep_speed * lesser(LONG_STEP / dt, 1.0);
        Self { sleep_speed: state.sleepers.allowed.then_some(sleep_speed), dt }
    }

    /// Adds `dt` to the sleep time of each `moving` body that is still, and resets that of the other lanes.
    /// `cold` is `None` if no body of the block rotates or is supported. A kinematic body is still only if it
    /// does not move at all.
    #[inline(always)]
    pub(super) fn update<S: Simd, const N: usize, D: Geometry<N>>(
        &self,
        hot: &mut HotBlock<N>,
        cold: Option<&ColdBlock<N, D>>,
        displacement: [f32x8<S>; N],
        velocity: [f32x8<S>; N],
        moving: mask32x8<S>,
        is_supported: mask32x8<S>,
    ) {
        let Some(sleep_speed) = self.sleep_speed else { return };
        let simd = displacement[0].simd;
        let [dynamic] = hot.dynamic.load(simd);
        let [sleep_time] = hot.sleep_time.load(simd);
        let drift_speed = dynamic * UNSUPPORTED_SPEED_FRACTION * sleep_speed;
        let mut max_speed = drift_speed;
        let mut is_still = moving;
        if let Some(cold) = cold {
            let [radius] = cold.radius.load(simd);
            let fraction = is_supported.select(dynamic, dynamic * UNSUPPORTED_SPEED_FRACTION);
            let usual_speed = fraction * sleep_speed;
            let angular_speed = cold.angular_velocity.squared(simd).sqrt();
            let rim_speed = angular_speed * radius;
            let trembles = rim_speed.simd_le(usual_speed * TREMBLING_FRACTION)
                & angular_speed.simd_le(fraction * MAX_RADII_PER_SECOND);
            is_still &= angular_speed.simd_le(fraction * MAX_ANGULAR_SPEED) & rim_speed.simd_le(usual_speed)
                | trembles;
            let visible_speed = radius.simd_gt(0.0).select(radius * MAX_RADII_PER_SECOND, usual_speed);
            max_speed = wide::min(wide::max(visible_speed, drift_speed), usual_speed);
        }

        // The displacement is tested too, as pushing an overlap apart moves bodies but leaves no velocity.
        let max_distance = max_speed * self.dt;
        is_still &= math::dot(velocity, velocity).simd_le(max_speed * max_speed)
            & math::dot(displacement, displacement).simd_le(max_distance * max_distance);
        hot.sleep_time.store([wide::masked(is_still, sleep_time + self.dt)]);
    }
}
