//! What an engine tells of a body, to have its quality judged.

use serde::{Deserialize, Serialize};

use super::{N, Rotation, Spin};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Motion {
    pub position: [f32; N],
    pub rotation: Rotation,
    pub velocity: [f32; N],
    pub spin: Spin,
}
