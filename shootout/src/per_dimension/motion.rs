//! The state of a body, as an engine reports it for the measurements of quality.

use serde::{Deserialize, Serialize};

use super::{N, Rotation, Spin};

/// A worker sends this as JSON, so the names of its fields are part of the protocol.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Motion {
    pub position: [f32; N],
    pub rotation: Rotation,
    pub velocity: [f32; N],
    /// The angular velocity.
    pub spin: Spin,
}
