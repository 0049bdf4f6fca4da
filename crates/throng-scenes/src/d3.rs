//! The 3D scenes. Those that also exist in 2D are in `per_dimension/`.

#[path = "per_dimension/mod.rs"]
#[allow(clippy::duplicate_mod, reason = "it is written once and compiled for each dimension")]
mod per_dimension;
mod rubble;

use glam::{Quat, Vec3};
use throng::d3 as engine;
pub use throng_files::scene::d3::{Attractor, Body, Collider, Description, Joint, Lock, Particle, Shape};
use throng_files::scene::d3::{Rotation, Spin, upright};

pub(crate) use self::per_dimension::{
    RunningScene, ball_pit, car, collisions, fountain, mixed_heap, pyramid, rope_bridge, sparse_collisions,
    sparse_triggers, stirred_pit, tabletop, triggers, wrecking_ball,
};
pub use self::per_dimension::{SceneDef, joint_grid, ragdolls};
pub use self::rubble::waves;
pub(crate) use self::rubble::{convex_pile, terrain};
use crate::ShapeView;

const N: usize = 3;

/// The size of the pen for 1,000 triggers, in metres. It is as crowded as the 2D pen.
const PEN_SIZE: [f32; N] = [3.4, 2.6, 2.2];

/// The lattice spacing of the `collisions` scene, in metres. It is the smallest at which no bodies start out
/// overlapping.
const COLLISIONS_SPACING: f32 = 0.43;

fn quaternion(rotation: Rotation) -> Quat {
    Quat::from_array(rotation)
}

/// A turn about the vertical, in radians.
fn heading(angle: f32) -> Rotation {
    let (sin, cos) = libm::sincosf(angle / 2.0);
    [0.0, sin, 0.0, cos]
}

/// A turn about z, in radians.
fn tilt(angle: f32) -> Rotation {
    let (sin, cos) = libm::sincosf(angle / 2.0);
    [0.0, 0.0, sin, cos]
}

fn spin(angular_velocity: Vec3) -> Spin {
    angular_velocity.into()
}

fn spin_vector(spin: Spin) -> Vec3 {
    spin.into()
}

fn shape_view(shape: &engine::Shape) -> ShapeView<'_> {
    match *shape {
        engine::Shape::Ball { radius } => ShapeView::Ball { radius },
        engine::Shape::Cuboid { half_extents } => ShapeView::Cuboid { half_extents: half_extents.into() },
        engine::Shape::Capsule { a, b, radius } => ShapeView::Capsule { a: a.into(), b: b.into(), radius },
        _ => unreachable!("a scene holds no other shape"),
    }
}
