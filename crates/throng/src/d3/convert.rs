//! Converting to and from the keys of a scene file that are particular to 3D.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use throng_files::scene::AnyDescription;
pub(super) use throng_files::scene::d3 as keys;

use super::{ConvexHull, HeightField, Mesh, Shape, Tiles};
use crate::base::Error;

pub(super) fn of_this_dimension(scene: AnyDescription) -> Option<keys::Description> {
    if let AnyDescription::D3(scene) = scene { Some(scene) } else { None }
}

pub(super) fn rotation_key(rotation: [f32; 4]) -> [f32; 4] {
    rotation
}

pub(super) fn locks(key: keys::Lock) -> [bool; 3] {
    match key {
        keys::Lock::All(locked) => [locked; 3],
        keys::Lock::Axes(locks) => locks,
    }
}

pub(super) fn lock_key(locks: [bool; 3]) -> keys::Lock {
    if locks == [locks[0]; 3] { keys::Lock::All(locks[0]) } else { keys::Lock::Axes(locks) }
}

/// Makes a scene's shapes. A thousand rocks of one hull share its memory, as they did before they were saved.
#[derive(Default)]
pub(super) struct Shapes(FxHashMap<Vec<[u32; 3]>, Shape>);

impl Shapes {
    pub fn get(&mut self, key: &keys::Shape) -> Result<Shape, Error> {
        let keys::Shape::Hull { points } = key else { return shape(key) };
        Ok(match self.0.entry(points.iter().map(|point| point.map(f32::to_bits)).collect()) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(place) => place.insert(shape(key)?).clone(),
        })
    }
}

fn shape(key: &keys::Shape) -> Result<Shape, Error> {
    Ok(match *key {
        keys::Shape::Ball { radius } => Shape::Ball { radius },
        keys::Shape::Cuboid { half_extents } => Shape::Cuboid { half_extents },
        keys::Shape::Capsule { a, b, radius } => Shape::Capsule { a, b, radius },
        keys::Shape::Cylinder { half_height, radius } => Shape::Cylinder { half_height, radius },
        keys::Shape::Cone { half_height, radius } => Shape::Cone { half_height, radius },
        keys::Shape::Hull { ref points } => Shape::Hull(ConvexHull::new(points.iter().copied())?),
        keys::Shape::Mesh { ref vertices, ref triangles } => {
            Shape::Mesh(Mesh::new(vertices.iter().copied(), triangles.iter().copied())?)
        }
        keys::Shape::HeightField { ref heights, spacing, ref holes } => {
            let (columns, heights) = (heights.first().map_or(0, Vec::len), heights.iter().flatten().copied());
            Shape::HeightField(HeightField::with_holes(columns, heights, spacing, holes.iter().copied())?)
        }
        keys::Shape::Tiles { size, ref cells } => Shape::Tiles(Tiles::new(size, cells.iter().copied())?),
    })
}

pub(super) fn shape_key(shape: &Shape) -> keys::Shape {
    match *shape {
        Shape::Ball { radius } => keys::Shape::Ball { radius },
        Shape::Cuboid { half_extents } => keys::Shape::Cuboid { half_extents },
        Shape::Capsule { a, b, radius } => keys::Shape::Capsule { a, b, radius },
        Shape::Cylinder { half_height, radius } => keys::Shape::Cylinder { half_height, radius },
        Shape::Cone { half_height, radius } => keys::Shape::Cone { half_height, radius },
        Shape::Hull(ref hull) => keys::Shape::Hull { points: hull.vertices().into() },
        Shape::Mesh(ref mesh) => {
            keys::Shape::Mesh { vertices: mesh.vertices().into(), triangles: mesh.triangles().into() }
        }
        Shape::HeightField(ref field) => keys::Shape::HeightField {
            heights: field.heights().chunks(field.columns()).map(Vec::from).collect(),
            spacing: field.spacing(),
            holes: field.holes().into(),
        },
        Shape::Tiles(ref tiles) => keys::Shape::Tiles { size: tiles.size(), cells: tiles.cells() },
    }
}
