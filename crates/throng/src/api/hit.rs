//! What a query finds.

use super::N;
use crate::base::Participant;

/// A collider that a cast met, or that is near a point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The collider.
    pub target: Participant,
    /// How far the ray or shape went, or how far the collider is from the point.
    pub distance: f32,
    /// On the collider, in the world.
    pub point: [f32; N],
    /// Out of the collider there, of unit length.
    pub normal: [f32; N],
}
