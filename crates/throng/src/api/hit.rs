//! What a query finds.

use super::N;
use crate::{base::Participant, geometry::Part};

/// A collider that a cast met, or that is near a point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The collider.
    pub target: Participant,
    /// If the collider is a chain, a mesh, a height field or a tile map, its piece.
    pub part: Option<Part<N>>,
    /// How far the ray or shape travelled, or how far the collider is from the point.
    pub distance: f32,
    /// The point on the collider, in the world.
    pub point: [f32; N],
    /// The unit normal at that point, which points out of the collider.
    pub normal: [f32; N],
}
