//! The measures of an engine's quality on a scene of solids or of joints, in either dimension.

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

/// How far the joints of a scene gave way, over every step of a run.
#[derive(Clone, Copy)]
pub struct JointError {
    /// The mean distance between a joint's two anchors, in metres.
    pub mean_gap: f32,
    /// The greatest such distance.
    pub worst_gap: f32,
    /// The greatest angle beyond a limit, in radians, if the joints have limits.
    pub worst_angle: Option<f32>,
}
