//! Triangle meshes.

use std::{fmt, sync::Arc};

use throng_exec::ieee;

use crate::{
    base::Error,
    geometry::{Facets, MAX_FACETS},
};

/// Triangles without thickness, which are solid from both sides. Clones share its memory.
///
/// It needs no cleaning: it may have repeated vertices, triangles of no area, slivers, T-junctions and mixed
/// winding. A closed one is hollow. The *front* of a triangle is where its corners are seen anticlockwise.
#[derive(Clone, PartialEq)]
pub struct Mesh(pub(super) Arc<Facets<3>>);

impl Mesh {
    /// Creates a mesh. Each of the `triangles` is three indices of `vertices`.
    ///
    /// # Errors
    /// If an index is out of range, no triangle has an area, there are over 2²⁴ triangles or vertices, or a
    /// coordinate is not finite or is beyond ±1e9.
    pub fn new(
        vertices: impl IntoIterator<Item = impl Into<[f32; 3]>>,
        triangles: impl IntoIterator<Item = impl Into<[u32; 3]>>,
    ) -> Result<Self, Error> {
        let vertices = vertices.into_iter().take(MAX_FACETS + 1).map(Into::into).collect();
        Self::from_vecs(vertices, triangles.into_iter().take(MAX_FACETS + 1).map(Into::into).collect())
    }

    /// The vertices, as they were given.
    pub fn vertices(&self) -> &[[f32; 3]] {
        &self.0.vertices
    }

    /// The triangles, as they were given.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.0.indices
    }

    fn from_vecs(vertices: Vec<[f32; 3]>, triangles: Vec<[u32; 3]>) -> Result<Self, Error> {
        ieee(|| Facets::new(vertices, triangles)).map(|facets| Self(Arc::new(facets)))
    }
}

impl fmt::Debug for Mesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Mesh of {} triangles", self.triangles().len())
    }
}
