//! Converting to and from the keys of a scene file that are particular to 3D.

use throng_files::scene::AnyDescription;
pub(super) use throng_files::scene::d3 as keys;

use super::Shape;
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

pub(super) fn shape(key: &keys::Shape) -> Result<Shape, Error> {
    Ok(match *key {
        keys::Shape::Ball { radius } => Shape::Ball { radius },
        keys::Shape::Cuboid { half_extents } => Shape::Cuboid { half_extents },
        keys::Shape::Capsule { a, b, radius } => Shape::Capsule { a, b, radius },
    })
}

pub(super) fn shape_key(shape: &Shape) -> keys::Shape {
    match *shape {
        Shape::Ball { radius } => keys::Shape::Ball { radius },
        Shape::Cuboid { half_extents } => keys::Shape::Cuboid { half_extents },
        Shape::Capsule { a, b, radius } => keys::Shape::Capsule { a, b, radius },
    }
}
