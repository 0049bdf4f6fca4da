//! Chains of segments.

use std::{fmt, sync::Arc};

use throng_exec::ieee;

use crate::{
    base::Error,
    geometry::{Facets, MAX_FACETS},
};

/// A line through some vertices, without thickness, which is solid from both sides. Clones share its memory.
///
/// It may repeat vertices and cross itself. A closed one is hollow. The *front* of each segment is on its
/// right, so an anticlockwise loop faces outward.
#[derive(Clone, PartialEq)]
pub struct Chain(pub(super) Arc<Facets<2>>);

impl Chain {
    /// Creates a chain that ends at the first and the last of its `vertices`.
    ///
    /// # Errors
    /// If no two vertices differ, there are over 2²⁴, or a coordinate is not finite or is beyond ±1e9.
    pub fn open(vertices: impl IntoIterator<Item = impl Into<[f32; 2]>>) -> Result<Self, Error> {
        Self::new(vertices.into_iter().take(MAX_FACETS + 1).map(Into::into).collect(), false)
    }

    /// Creates a loop, whose last vertex is joined to its first.
    ///
    /// # Errors
    /// As for [`Chain::open`].
    pub fn closed(vertices: impl IntoIterator<Item = impl Into<[f32; 2]>>) -> Result<Self, Error> {
        Self::new(vertices.into_iter().take(MAX_FACETS + 1).map(Into::into).collect(), true)
    }

    /// The vertices, as they were given.
    pub fn vertices(&self) -> &[[f32; 2]] {
        &self.0.vertices
    }

    /// Whether the chain is a loop.
    pub fn is_closed(&self) -> bool {
        self.0.indices.len() == self.0.vertices.len()
    }

    pub(crate) fn new(vertices: Vec<[f32; 2]>, is_closed: bool) -> Result<Self, Error> {
        let count = vertices.len() as u32;
        let segments =
            (0..count.saturating_sub((!is_closed).into())).map(|start| [start, (start + 1) % count]);
        ieee(|| Facets::new(vertices, segments.collect())).map(|facets| Self(Arc::new(facets)))
    }
}

impl fmt::Debug for Chain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Chain of {} segments", self.0.indices.len())
    }
}
