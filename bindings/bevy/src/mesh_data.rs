//! Reading the positions and the triangles of a Bevy mesh.

use std::fmt;

use bevy_math::Vec3;
use bevy_mesh::{Mesh, MeshAccessError, PrimitiveTopology};

/// Why a mesh gives no collider.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum MeshError {
    /// Its data has gone to the renderer.
    Extracted,
    /// It has no positions of three floats.
    NoPositions,
    /// It is made of points or lines, or is empty.
    NoTriangles,
    /// An index names no vertex.
    BadIndex(u32),
    /// The engine refused its shape.
    Shape(throng::Error),
}

impl fmt::Display for MeshError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Extracted => {
                write!(f, "the mesh is only on the GPU; give it `RenderAssetUsages::MAIN_WORLD`")
            }
            Self::NoPositions => write!(f, "the mesh has no positions of three floats"),
            Self::NoTriangles => write!(f, "the mesh has no triangles"),
            Self::BadIndex(index) => write!(f, "the mesh's index {index} names no vertex"),
            Self::Shape(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for MeshError {}

impl From<throng::Error> for MeshError {
    fn from(error: throng::Error) -> Self {
        Self::Shape(error)
    }
}

impl From<MeshAccessError> for MeshError {
    fn from(error: MeshAccessError) -> Self {
        match error {
            MeshAccessError::ExtractedToRenderWorld => Self::Extracted,
            MeshAccessError::NotFound => Self::NoPositions,
        }
    }
}

pub fn positions(mesh: &Mesh) -> Result<Vec<Vec3>, MeshError> {
    let positions = mesh.try_attribute(Mesh::ATTRIBUTE_POSITION)?.as_float3();
    Ok(positions.ok_or(MeshError::NoPositions)?.iter().copied().map(Vec3::from).collect())
}

/// The triangles of a list or a strip, with or without indices, in a mesh of `vertex_count` vertices.
pub fn triangles(mesh: &Mesh, vertex_count: usize) -> Result<Vec<[u32; 3]>, MeshError> {
    let indices: Vec<u32> = match mesh.try_indices_option()? {
        Some(indices) => indices.iter().map(|index| index as u32).collect(),
        None => (0..vertex_count as u32).collect(),
    };
    if let Some(&index) = indices.iter().find(|&&index| index as usize >= vertex_count) {
        return Err(MeshError::BadIndex(index));
    }
    let triangles = match mesh.primitive_topology() {
        PrimitiveTopology::TriangleList => indices.as_chunks().0.to_vec(),
        // Every second triangle of a strip is wound the other way.
        PrimitiveTopology::TriangleStrip => (indices.array_windows().enumerate())
            .map(|(index, &[a, b, c])| if index % 2 == 0 { [a, b, c] } else { [b, a, c] })
            .collect(),
        _ => Vec::new(),
    };
    if triangles.is_empty() { Err(MeshError::NoTriangles) } else { Ok(triangles) }
}
