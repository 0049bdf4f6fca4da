//! What an index shows of itself.

use crate::Aabb;

/// A cell or a node of an index, for drawing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cell<const N: usize> {
    /// A valid box.
    pub bounds: Aabb<N>,
    /// How many levels lie above it: 0 for the root of a tree, or the coarsest grid.
    pub depth: u32,
}

impl<const N: usize> Cell<N> {
    /// For a [`SpatialIndex`](crate::SpatialIndex) to list.
    pub fn new(bounds: Aabb<N>, depth: u32) -> Self {
        Self { bounds, depth }
    }
}
