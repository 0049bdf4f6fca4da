//! Chains, meshes, height fields and tile maps.

mod creeping;
mod crossing;
mod events;
mod impacts;
mod queries;
mod tiles;

use super::{
    engine::{Particle, Tiles},
    *,
};

/// A level of each kind, whose top is flat at y = 0 between two whole values of x. Its pieces are 0.5 m wide.
pub(super) fn flat_levels(from: f32, to: f32) -> Vec<Collider> {
    let columns = (2.0 * from) as i32..(2.0 * to) as i32;
    let mut levels = terrains(from, to, 0.5, |_, _| 0.0);
    levels.push(Collider::tiles(Tiles::new([0.5; N], cells_in([columns, -2..0, -8..8])).unwrap()));
    levels
}

/// The cells within these ranges. In 2D, the last is ignored.
pub(super) fn cells_in([xs, ys, zs]: [std::ops::Range<i32>; 3]) -> Vec<[i32; N]> {
    let zs = if N == 2 { 0..1 } else { zs };
    let columns = xs.flat_map(|x| ys.clone().map(move |y| [x, y]));
    columns.flat_map(|[x, y]| zs.clone().map(move |z| array::from_fn(|axis| [x, y, z][axis]))).collect()
}

pub(super) fn world_on(levels: &[Collider]) -> (World, BodyId) {
    let mut world = world_with_gravity();
    let ground = world.spawn(&Body::fixed(), levels).unwrap();
    (world, ground)
}

/// One of each convex shape, which rests with its origin at a height of `half`.
fn convex_shapes(half: f32) -> Vec<Collider> {
    let lying = Collider::capsule(xy(-half, 0.0), xy(half, 0.0), half);
    let upright = Collider::capsule(xy(0.0, -0.4 * half), xy(0.0, 0.4 * half), 0.6 * half);
    [vec![Collider::ball(half), cube(2.0 * half), lying, upright], other_convex_shapes(half)].concat()
}

pub(super) fn hills(x: f32, z: f32) -> f32 {
    0.6 * libm::sinf(0.9 * x) * libm::cosf(0.7 * z)
}
