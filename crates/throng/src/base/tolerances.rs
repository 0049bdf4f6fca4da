//! Every length and speed that the engine compares against. All of them scale with the length unit, and the
//! lengths shrink for small shapes.

use fearless_simd::{Simd, f32x8, prelude::*};
use throng_exec::{greater, lesser};

/// A small shape's slop is at most this fraction of its size, and its speculative distance the second.
const SLOP_PER_SIZE: f32 = 1.0 / 32.0;
pub(crate) const SPECULATIVE_DISTANCE_PER_SIZE: f32 = 0.5;

/// However thin a shape is, it keeps these fractions of the two. Its speculative distance is then still more
/// than a body falls from rest in a step.
const MIN_SLOP_FRACTION: f32 = 0.04;
const MIN_SPECULATIVE_FRACTION: f32 = 0.1;

const ROUNDING_PER_SLOP: f32 = 0.01;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Tolerances {
    /// The length of a metre, in the world's units.
    pub unit: f32,
    /// The linear slop: an overlap or a separation that is too small to see.
    pub slop: f32,
    /// A separation this small is taken for rounding error, and counts as touching.
    pub rounding: f32,
    /// Solids this close get a speculative contact even at rest, in case something pushes them together
    /// during the step.
    pub speculative_distance: f32,
    /// The greatest speed at which the solver pushes an overlap apart.
    pub max_push_speed: f32,
    /// A contact that has carried a load for some steps bounces only if it is struck faster than this.
    pub restitution_threshold: f32,
    /// A body in contact may fall asleep below this speed.
    pub sleep_speed: f32,
    /// Below this, floats are at most 0.03 mm apart. Contacts measure greater coordinates in `f64`.
    pub far_distance: f32,
}

impl Tolerances {
    pub fn for_unit(unit: f32) -> Self {
        let slop = 0.005 * unit;
        Self {
            unit,
            slop,
            rounding: ROUNDING_PER_SLOP * slop,
            speculative_distance: 0.02 * unit,
            max_push_speed: 3.0 * unit,
            restitution_threshold: unit,
            sleep_speed: 0.05 * unit,
            far_distance: 512.0 * unit,
        }
    }

    /// The tolerances of a shape or a contact of this `size`. A shape's size is its inner radius, and a
    /// contact's is that of its smaller dynamic shape.
    #[inline(always)]
    pub fn for_size(&self, size: f32) -> Self {
        let shrunk = |length: f32, per_size: f32, min_fraction: f32| {
            greater(lesser(size * per_size, length), min_fraction * length)
        };
        let slop = shrunk(self.slop, SLOP_PER_SIZE, MIN_SLOP_FRACTION);
        let speculative_distance =
            shrunk(self.speculative_distance, SPECULATIVE_DISTANCE_PER_SIZE, MIN_SPECULATIVE_FRACTION);
        Self { slop, rounding: ROUNDING_PER_SLOP * slop, speculative_distance, ..*self }
    }

    /// The slop and the speculative distance of [`Tolerances::for_size`], for eight sizes.
    #[inline(always)]
    pub fn for_sizes<S: Simd>(&self, sizes: f32x8<S>) -> [f32x8<S>; 2] {
        [
            clamp(sizes * SLOP_PER_SIZE, MIN_SLOP_FRACTION * self.slop, self.slop),
            clamp(
                sizes * SPECULATIVE_DISTANCE_PER_SIZE,
                MIN_SPECULATIVE_FRACTION * self.speculative_distance,
                self.speculative_distance,
            ),
        ]
    }
}

#[inline(always)]
fn clamp<S: Simd>(values: f32x8<S>, min: f32, max: f32) -> f32x8<S> {
    let below_max = values.simd_lt(max).select(values, f32x8::splat(values.simd, max));
    below_max.simd_gt(min).select(below_max, f32x8::splat(values.simd, min))
}
