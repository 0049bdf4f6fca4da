//! How well an engine did on a scene of solids, in either dimension.

/// Lengths are in metres, and what is late is of the last 5 s.
pub struct Grades {
    /// The deepest.
    pub overlap: f32,
    pub late_overlap: f32,
    /// The mean distance that a dynamic body moved.
    pub drift: f32,
    pub late_drift: f32,
    /// The share of the kinetic energy that is left, in an elastic scene.
    pub energy_kept: Option<f64>,
}
