//! Every length and speed that the engine compares against. All of them scale with the length unit.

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
            rounding: 0.01 * slop,
            speculative_distance: 0.02 * unit,
            max_push_speed: 3.0 * unit,
            restitution_threshold: unit,
            sleep_speed: 0.05 * unit,
            far_distance: 512.0 * unit,
        }
    }
}
