//! 3D scenes.

#[path = "each/mod.rs"]
#[allow(clippy::duplicate_mod, reason = "it is written once and compiled for each dimension")]
mod each;

use glam::Quat;
use throng::d3 as engine;
pub use throng_files::scene::d3::{Attractor, Body, Collider, Description, Particle, Shape};
use throng_files::scene::d3::{Rotation, Spin, upright};

pub use self::each::SceneDef;
pub(crate) use self::each::{
    Running, ball_pit, collisions, fountain, mixed_heap, pyramid, sparse_collisions, sparse_triggers,
    stirred_pit, triggers,
};
use crate::ShapeView;

const N: usize = 3;

/// The pen of 1,000 triggers, in metres: as crowded as the 2D one.
const PEN: [f32; N] = [3.4, 2.6, 2.2];

/// The side of the cube that each body of `collisions` has to itself, in metres: the least at which none start
/// overlapping.
const ROOM: f32 = 0.43;

fn quaternion(rotation: Rotation) -> Quat {
    Quat::from_array(rotation)
}

fn form(shape: &engine::Shape) -> ShapeView<'_> {
    match *shape {
        engine::Shape::Ball { radius } => ShapeView::Ball { radius },
        engine::Shape::Cuboid { half_extents } => ShapeView::Cuboid { half_extents: half_extents.into() },
        engine::Shape::Capsule { a, b, radius } => ShapeView::Capsule { a: a.into(), b: b.into(), radius },
        _ => unreachable!("a scene holds no other shape"),
    }
}
