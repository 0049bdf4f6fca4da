//! The measures of an engine's quality on a scene of solids, in either dimension.

/// Lengths are in metres.
pub struct QualityMetrics {
    /// The deepest overlap in the whole run.
    pub overlap: f32,
    /// The deepest overlap in the last 5 s.
    pub late_overlap: f32,
    /// The mean distance that a dynamic body moved over the whole run.
    pub drift: f32,
    /// The mean distance that a dynamic body moved in the last 5 s.
    pub late_drift: f32,
    /// The fraction of the kinetic energy that is left, if the scene is elastic.
    pub energy_kept: Option<f64>,
}
