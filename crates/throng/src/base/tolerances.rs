//! Every length and speed that the engine holds anything against. All follow the length unit.

#[derive(Clone, Copy, Debug)]
pub(crate) struct Tolerances {
    /// The length of a metre.
    pub unit: f32,
    /// An overlap or a gap too small to see.
    pub slop: f32,
    /// Solids this close get a contact even at rest, in case something pushes them together.
    pub speculative_distance: f32,
    /// The fastest that an overlap is pushed apart.
    pub max_push_speed: f32,
    /// A contact that has borne a load for some steps bounces only if struck faster than this.
    pub restitution_threshold: f32,
    /// A body in contact may sleep below this speed.
    pub sleep_speed: f32,
}

impl Tolerances {
    pub fn for_unit(unit: f32) -> Self {
        Self {
            unit,
            slop: 0.005 * unit,
            speculative_distance: 0.02 * unit,
            max_push_speed: 3.0 * unit,
            restitution_threshold: unit,
            sleep_speed: 0.05 * unit,
        }
    }
}
