//! 3D colliders from meshes, and the figure that stands for a particle.

use bevy_math::{Vec3, primitives::Sphere};
pub(super) use bevy_mesh::Mesh3d as MeshComponent;
use bevy_mesh::{Mesh, Meshable};
use bevy_reflect::prelude::*;

use super::{Collider, api::ParticleFigure, engine};
use crate::{MeshError, mesh_data};

/// The kinds of collider that can be made from a mesh.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum FromMesh {
    /// Its triangles, for a level.
    #[default]
    Trimesh,
    /// Its convex hull, for a body that moves.
    ConvexHull,
    /// Hulls that cover it, for a concave body that moves. See [`Collider::convex_decomposition_from_mesh`].
    #[cfg(feature = "decomposition")]
    ConvexDecomposition,
}

impl FromMesh {
    pub(super) fn colliders(self, mesh: &Mesh) -> Result<Vec<Collider>, MeshError> {
        match self {
            Self::Trimesh => Ok(vec![Collider::trimesh_from_mesh(mesh)?]),
            Self::ConvexHull => Ok(vec![Collider::convex_hull_from_mesh(mesh)?]),
            #[cfg(feature = "decomposition")]
            Self::ConvexDecomposition => Collider::convex_decomposition_from_mesh(mesh),
        }
    }
}

impl Collider {
    /// The triangles of a mesh.
    pub fn trimesh_from_mesh(mesh: &Mesh) -> Result<Self, MeshError> {
        let vertices = mesh_data::positions(mesh)?;
        let triangles = mesh_data::triangles(mesh, vertices.len())?;
        Ok(Self::trimesh(vertices, triangles))
    }

    /// The convex polyhedron round a mesh.
    pub fn convex_hull_from_mesh(mesh: &Mesh) -> Result<Self, MeshError> {
        Ok(Self::of_hull(&engine::ConvexHull::new(mesh_data::positions(mesh)?)?))
    }

    /// Hulls that cover a closed mesh. Put each on a child of one body. This can take seconds, and its result
    /// may differ between machines.
    #[cfg(feature = "decomposition")]
    pub fn convex_decomposition_from_mesh(mesh: &Mesh) -> Result<Vec<Self>, MeshError> {
        let vertices = mesh_data::positions(mesh)?;
        let triangles = mesh_data::triangles(mesh, vertices.len())?;
        Ok(engine::Mesh::new(vertices, triangles)?.decompose()?.iter().map(Self::of_hull).collect())
    }

    fn of_hull(hull: &engine::ConvexHull) -> Self {
        Self::convex_hull(hull.vertices().iter().copied().map(Vec3::from))
    }
}

/// An icosahedron.
pub(super) fn particle_figure() -> ParticleFigure {
    let mesh = Sphere::new(1.0).mesh().ico(0).expect("it has few vertices");
    let corners = mesh_data::positions(&mesh).expect("it has positions");
    let triangles = mesh_data::triangles(&mesh, corners.len()).expect("it has triangles");
    ParticleFigure { corners, triangles }
}
