//! Converting to and from the keys of a scene file that are particular to 2D.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use throng_files::scene::AnyDescription;
pub(super) use throng_files::scene::d2 as keys;

use super::{Chain, Dim, Polygon, Shape, Tiles};
use crate::{base::Error, math::Dimension};

pub(super) fn of_this_dimension(scene: AnyDescription) -> Option<keys::Description> {
    if let AnyDescription::D2(scene) = scene { Some(scene) } else { None }
}

/// An angle that gives the same cosine and sine again, if there is one. The arctangent itself may be off in
/// its last bit.
pub(super) fn rotation_key(rotation: [f32; 2]) -> f32 {
    let angle = Dim::orientation(rotation);
    let near = [angle, angle.next_down(), angle.next_up()];
    near.into_iter().find(|&angle| Dim::rotation(angle) == Ok(rotation)).unwrap_or(angle)
}

pub(super) fn locks(key: keys::Lock) -> [bool; 3] {
    [key; 3]
}

pub(super) fn lock_key(locks: [bool; 3]) -> keys::Lock {
    locks[0]
}

/// Makes a scene's shapes. A thousand rocks of one polygon share its memory, and so keep it in the cache.
#[derive(Default)]
pub(super) struct Shapes(FxHashMap<Vec<[u32; 2]>, Shape>);

impl Shapes {
    pub fn get(&mut self, key: &keys::Shape) -> Result<Shape, Error> {
        let keys::Shape::Polygon { vertices } = key else { return shape(key) };
        Ok(match self.0.entry(vertices.iter().map(|vertex| vertex.map(f32::to_bits)).collect()) {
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
        keys::Shape::Segment { a, b } => Shape::Segment { a, b },
        keys::Shape::Polygon { ref vertices } => Shape::Polygon(Polygon::new(vertices.iter().copied())?),
        keys::Shape::Chain { ref vertices, closed } => Shape::Chain(Chain::new(vertices.clone(), closed)?),
        keys::Shape::Tiles { size, ref cells } => Shape::Tiles(Tiles::new(size, cells.iter().copied())?),
    })
}

pub(super) fn shape_key(shape: &Shape) -> keys::Shape {
    match *shape {
        Shape::Ball { radius } => keys::Shape::Ball { radius },
        Shape::Cuboid { half_extents } => keys::Shape::Cuboid { half_extents },
        Shape::Capsule { a, b, radius } => keys::Shape::Capsule { a, b, radius },
        Shape::Segment { a, b } => keys::Shape::Segment { a, b },
        Shape::Polygon(ref polygon) => keys::Shape::Polygon { vertices: polygon.vertices().into() },
        Shape::Chain(ref chain) => {
            keys::Shape::Chain { vertices: chain.vertices().into(), closed: chain.is_closed() }
        }
        Shape::Tiles(ref tiles) => keys::Shape::Tiles { size: tiles.size(), cells: tiles.cells() },
    }
}
