//! The cells of an index, for debug drawing.

use crate::Aabb;

/// A cell or a node of an index, for drawing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cell<const N: usize> {
    /// The cell's bounds, which are a valid box.
    pub bounds: Aabb<N>,
    /// How many levels lie above the cell: 0 for the root of a tree, or for the coarsest grid.
    pub depth: u32,
}

impl<const N: usize> Cell<N> {
    /// Makes a cell, for a [`SpatialIndex`](crate::SpatialIndex) to list.
    pub fn new(bounds: Aabb<N>, depth: u32) -> Self {
        Self { bounds, depth }
    }
}
