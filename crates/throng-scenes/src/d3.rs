//! The 3D scenes. Those that also exist in 2D are in `per_dimension/`.

#[cfg(feature = "files")]
mod level;
#[path = "per_dimension/mod.rs"]
#[allow(clippy::duplicate_mod, reason = "it is written once and compiled for each dimension")]
mod per_dimension;
mod rocks;
mod rubble;

use glam::{Quat, Vec3};
use throng::d3 as engine;
pub use throng_files::scene::d3::{Attractor, Body, Collider, Description, Joint, Lock, Particle, Shape};
use throng_files::scene::d3::{Rotation, Spin, upright};

#[cfg(feature = "files")]
pub(crate) use self::level::level;
pub(crate) use self::per_dimension::{
    RunningScene, ball_pit, car, cave, collisions, dam_break, fountain, mixed_heap, platformer, pyramid,
    rope_bridge, sparse_collisions, sparse_triggers, stirred_pit, tabletop, triggers, water_wheel,
    wrecking_ball,
};
pub use self::per_dimension::{SceneDef, joint_grid, ragdolls};
pub(crate) use self::rocks::rocks;
pub use self::rubble::waves;
pub(crate) use self::rubble::{convex_pile, terrain, walkers};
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

/// A stack of ten coins and a twenty-sided die, each with its place on the table.
fn trinkets() -> Vec<(Vec3, Shape)> {
    const SHORT: f32 = 0.0065;
    const LONG: f32 = SHORT * 1.618_034;
    let coin = |level: u8| {
        let place = Vec3::new(-0.35 + 0.001 * f32::from(level % 3), 0.001 + 0.002 * f32::from(level), -0.1);
        (place, Shape::Cylinder { half_height: 0.001, radius: 0.012 })
    };
    // An icosahedron's corners are those of three golden rectangles.
    let corners = [[SHORT, LONG], [SHORT, -LONG], [-SHORT, LONG], [-SHORT, -LONG]];
    let points = corners.into_iter().flat_map(|[a, b]| [[0.0, a, b], [a, b, 0.0], [b, 0.0, a]]).collect();
    (0..10).map(coin).chain([(Vec3::new(-0.36, LONG, 0.06), Shape::Hull { points })]).collect()
}

fn shape_view(shape: &engine::Shape) -> ShapeView<'_> {
    match *shape {
        engine::Shape::Ball { radius } => ShapeView::Ball { radius },
        engine::Shape::Cuboid { half_extents } => ShapeView::Cuboid { half_extents: half_extents.into() },
        engine::Shape::Capsule { a, b, radius } => ShapeView::Capsule { a: a.into(), b: b.into(), radius },
        _ => ShapeView::Parts(shape),
    }
}
