//! 2D colliders from meshes, and the figure that stands for a particle.

use std::collections::{BTreeMap, BTreeSet};

use bevy_math::{Vec2, Vec3};
use bevy_mesh::Mesh;
pub(super) use bevy_mesh::Mesh2d as MeshComponent;
use bevy_reflect::prelude::*;

use super::{Collider, api::ParticleFigure, shape::corners_of_hull};
use crate::{MeshError, mesh_data};

/// The kinds of collider that can be made from a mesh.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum FromMesh {
    /// Its edges as closed polylines, for a level.
    #[default]
    Outline,
    /// Its convex hull, for a body that moves.
    ConvexHull,
}

impl FromMesh {
    pub(super) fn colliders(self, mesh: &Mesh) -> Result<Vec<Collider>, MeshError> {
        match self {
            Self::Outline => Collider::outlines_from_mesh(mesh),
            Self::ConvexHull => Ok(vec![Collider::convex_hull_from_mesh(mesh)?]),
        }
    }
}

impl Collider {
    /// The convex polygon round a mesh.
    pub fn convex_hull_from_mesh(mesh: &Mesh) -> Result<Self, MeshError> {
        let points = mesh_data::positions(mesh)?.into_iter().map(Vec3::truncate).collect::<Vec<_>>();
        let is_finite = points.iter().all(|point| point.is_finite());
        Ok(Self::convex_hull(if is_finite { corners_of_hull(points) } else { points }))
    }

    /// A closed polyline for each edge of a mesh: those of its islands, and those of its holes.
    pub fn outlines_from_mesh(mesh: &Mesh) -> Result<Vec<Self>, MeshError> {
        let points = mesh_data::positions(mesh)?;
        // Vertices are often repeated, so a corner is known by its place. Adding zero clears the sign of a
        // zero.
        let key = |index: u32| (points[index as usize].truncate() + 0.0).to_array().map(f32::to_bits);
        let point = |key: [u32; 2]| Vec2::from(key.map(f32::from_bits));

        // With every triangle anticlockwise, an inner edge is met once in each direction.
        let mut edges = BTreeSet::new();
        for triangle in mesh_data::triangles(mesh, points.len())? {
            let [a, b, c] = triangle.map(key);
            let [b, c] =
                if (point(b) - point(a)).perp_dot(point(c) - point(a)) < 0.0 { [c, b] } else { [b, c] };
            for (from, to) in [(a, b), (b, c), (c, a)] {
                if from != to && !edges.remove(&(to, from)) {
                    edges.insert((from, to));
                }
            }
        }
        let mut next: BTreeMap<[u32; 2], Vec<[u32; 2]>> = BTreeMap::new();
        edges.iter().for_each(|&(from, to)| next.entry(from).or_default().push(to));

        let mut outlines = Vec::new();
        for &(start, _) in &edges {
            let (mut corners, mut at) = (Vec::new(), start);
            while let Some(to) = next.get_mut(&at).and_then(Vec::pop) {
                corners.push(point(std::mem::replace(&mut at, to)));
            }
            if corners.len() > 2 {
                outlines.push(Self::closed_polyline(corners));
            }
        }
        if outlines.is_empty() { Err(MeshError::NoTriangles) } else { Ok(outlines) }
    }
}

/// An octagon.
pub(super) fn particle_figure() -> ParticleFigure {
    let corner = |index: u8| {
        let (sin, cos) = libm::sincosf(f32::from(index) * std::f32::consts::FRAC_PI_4);
        Vec3::new(cos, sin, 0.0)
    };
    ParticleFigure {
        corners: (0..8).map(corner).collect(),
        triangles: (1..7).map(|index| [0, index, index + 1]).collect(),
    }
}
