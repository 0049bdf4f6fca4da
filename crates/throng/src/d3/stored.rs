//! The 3D shapes in snapshot bytes. The order of the variants and of their fields is part of the format.

use serde::{Deserialize, Serialize};

use super::{ConvexHull, HeightField, Mesh, Shape};
use crate::base::{Error, check};

/// No hull has more vertices, and one of many more would take long to build.
const MAX_HULL_VERTICES: usize = 1024;

/// Any shape but a map of voxels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum StoredShape {
    Ball { radius: f32 },
    Cuboid { half_extents: [f32; 3] },
    Capsule { a: [f32; 3], b: [f32; 3], radius: f32 },
    Cylinder { half_height: f32, radius: f32 },
    Cone { half_height: f32, radius: f32 },
    Hull { vertices: Vec<[f32; 3]> },
    Mesh { vertices: Vec<[f32; 3]>, triangles: Vec<[u32; 3]> },
    HeightField { columns: u32, heights: Vec<f32>, spacing: [f32; 2], holes: Vec<[u32; 2]> },
}

impl StoredShape {
    pub fn of(shape: &Shape) -> Self {
        match *shape {
            Shape::Ball { radius } => Self::Ball { radius },
            Shape::Cuboid { half_extents } => Self::Cuboid { half_extents },
            Shape::Capsule { a, b, radius } => Self::Capsule { a, b, radius },
            Shape::Cylinder { half_height, radius } => Self::Cylinder { half_height, radius },
            Shape::Cone { half_height, radius } => Self::Cone { half_height, radius },
            Shape::Hull(ref hull) => Self::Hull { vertices: hull.vertices().into() },
            Shape::Mesh(ref mesh) => {
                Self::Mesh { vertices: mesh.vertices().into(), triangles: mesh.triangles().into() }
            }
            Shape::HeightField(ref field) => Self::HeightField {
                columns: field.columns() as u32,
                heights: field.heights().into(),
                spacing: field.spacing(),
                holes: field.holes().into(),
            },
            Shape::Tiles(_) => unreachable!("a map of voxels is stored as its changes"),
        }
    }

    pub fn build(self) -> Result<Shape, Error> {
        Ok(match self {
            Self::Ball { radius } => Shape::Ball { radius },
            Self::Cuboid { half_extents } => Shape::Cuboid { half_extents },
            Self::Capsule { a, b, radius } => Shape::Capsule { a, b, radius },
            Self::Cylinder { half_height, radius } => Shape::Cylinder { half_height, radius },
            Self::Cone { half_height, radius } => Shape::Cone { half_height, radius },
            Self::Hull { vertices } => {
                check::count("vertices", vertices.len(), MAX_HULL_VERTICES)?;
                Shape::Hull(ConvexHull::new(vertices)?)
            }
            Self::Mesh { vertices, triangles } => Shape::Mesh(Mesh::new(vertices, triangles)?),
            Self::HeightField { columns, heights, spacing, holes } => {
                Shape::HeightField(HeightField::with_holes(columns as usize, heights, spacing, holes)?)
            }
        })
    }
}

/// The address of a shape's memory, if clones share that.
pub(super) fn address(shape: &Shape) -> Option<usize> {
    match shape {
        Shape::Ball { .. }
        | Shape::Cuboid { .. }
        | Shape::Capsule { .. }
        | Shape::Cylinder { .. }
        | Shape::Cone { .. } => None,
        Shape::Hull(hull) => Some(hull.vertices().as_ptr().addr()),
        Shape::Mesh(mesh) => Some(mesh.vertices().as_ptr().addr()),
        Shape::HeightField(field) => Some(field.heights().as_ptr().addr()),
        Shape::Tiles(tiles) => Some(tiles.address()),
    }
}
