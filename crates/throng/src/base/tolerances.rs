//! Every length and speed that the engine compares against. All of them scale with the length unit, and the
//! lengths shrink for small shapes.

use throng_exec::{greater, lesser};

/// A shape whose inner radius is at least this many length units gets the full lengths.
const FULL_SIZE: f32 = 0.04;

/// However thin a shape is, it gets this fraction of the lengths. Its speculative distance is then still
/// more than a body falls from rest in a step.
pub(crate) const MIN_SCALE: f32 = 0.1;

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
    /// The reciprocal of [`FULL_SIZE`], in the world's units.
    pub inverse_full_size: f32,
}

impl Tolerances {
    pub fn for_unit(unit: f32) -> Self {
        let slop = 0.005 * unit;
        Self {
            unit,
            slop,
            rounding: 0.01 * slop,
            speculative_distance: 0.02 * unit,
            max_push_speed: 3.0 * unit,
            restitution_threshold: unit,
            sleep_speed: 0.05 * unit,
            far_distance: 512.0 * unit,
            inverse_full_size: 1.0 / (FULL_SIZE * unit),
        }
    }

    /// The tolerances of a shape or a contact of this `size`. A shape's size is its inner radius, and a
    /// contact's is that of its smaller dynamic shape.
    #[inline(always)]
    pub fn for_size(&self, size: f32) -> Self {
        let scale = greater(lesser(size * self.inverse_full_size, 1.0), MIN_SCALE);
        Self {
            slop: self.slop * scale,
            rounding: self.rounding * scale,
            speculative_distance: self.speculative_distance * scale,
            ..*self
        }
    }
}
