//! The constants that the contact kernels read during a sub-step.

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_exec::{greater, lesser};

use super::softness::Softness;
use crate::{base::Tolerances, math::wide};

/// The highest frequency of a spring between dynamic bodies, however short the sub-step is.
const MAX_HERTZ: f32 = 240.0;

/// A spring against a body that is not dynamic has this many times the usual frequency.
pub(super) const STATIC_HERTZ_FACTOR: f32 = 2.0;

/// The weight of each step in the [`running_mean`].
const MEAN_WEIGHT: f32 = 1.0 / 32.0;

/// A spring is never tuned to a sub-step that is shorter than this fraction of the real one.
const MIN_MEAN_FRACTION: f32 = 0.5;

/// Adds a sub-step of `h` seconds to the `mean` of those before it, which is zero if there were none.
///
/// A stack sags by the square of the sub-step that its springs are tuned to. If that were each step's own, a
/// stack would rise and sink with the frame rate, and never come to rest.
pub(super) fn running_mean(mean: f32, h: f32) -> f32 {
    if mean == 0.0 { h } else { mean + (h - mean) * MEAN_WEIGHT }
}

#[derive(Clone, Copy)]
pub(crate) struct Substep {
    /// The length of the sub-step, in seconds.
    pub h: f32,
    pub inverse_h: f32,
    pub is_last: bool,
    /// The times from the start of the step to the start and to the middle of the sub-step that is being
    /// relaxed, in seconds.
    pub elapsed: [f32; 2],
    /// The sub-step as a fraction of the world's, for which the contacts' impulses are stored.
    pub fraction: f32,
    pub slop: f32,
    /// The greatest separation that is taken for rounding error.
    pub rounding: f32,
    /// The limit on the bias, and so on the speed at which an overlap is pushed apart.
    pub max_push_speed: f32,
    dynamic_softness: Softness<f32>,
    static_softness: Softness<f32>,
}

impl Substep {
    /// `spring_cycles` is the frequency of a contact's spring, in cycles per sub-step of `mean_h` seconds.
    pub fn new(h: f32, mean_h: f32, fraction: f32, spring_cycles: f32, tolerances: &Tolerances) -> Self {
        let hertz = lesser(spring_cycles / greater(mean_h, MIN_MEAN_FRACTION * h), MAX_HERTZ);
        Self {
            h,
            inverse_h: 1.0 / h,
            is_last: false,
            elapsed: [0.0; 2],
            fraction,
            slop: tolerances.slop,
            rounding: tolerances.rounding,
            max_push_speed: tolerances.max_push_speed,
            dynamic_softness: Softness::new(hertz, h),
            static_softness: Softness::new(STATIC_HERTZ_FACTOR * hertz, h),
        }
    }

    /// The softness of eight contacts, given the inverse masses of A and of B.
    #[inline(always)]
    pub fn softness<S: Simd>(&self, inverse_masses: [f32x8<S>; 2]) -> Softness<f32x8<S>> {
        let simd = inverse_masses[0].simd;
        let Self { dynamic_softness: soft, static_softness: stiff, .. } = self;
        let is_static = wide::min_of(inverse_masses).simd_eq(0.0);
        Softness {
            bias_rate: is_static
                .select(f32x8::splat(simd, stiff.bias_rate), f32x8::splat(simd, soft.bias_rate)),
            mass_scale: is_static
                .select(f32x8::splat(simd, stiff.mass_scale), f32x8::splat(simd, soft.mass_scale)),
        }
    }
}
