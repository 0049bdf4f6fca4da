//! Crowds of hulls, at the sizes of Box3D's benchmarks, and of characters. The ground is the last body.

use glam::Vec3;
use rand::RngExt;

use super::{
    Body, Collider, SceneDef, Shape, heading,
    per_dimension::{
        platformer::person,
        rigid::{WALL_HALF_THICKNESS, lattice, slab, solid, with_gravity},
    },
};
use crate::{
    Kind, Script,
    sampling::{self, rotated, uniform},
};

/// The side of a cell of the terrain, in metres.
const CELL_SIDE: f32 = 0.5;

/// `count` points that are spread evenly over a sphere, along a spiral that turns by the golden angle.
fn on_sphere(count: u8, radius: f32) -> Shape {
    let point = |index: u8| {
        let y = (2.0 * f32::from(index) + 1.0) / f32::from(count) - 1.0;
        let [x, z] = rotated([(1.0 - y * y).sqrt(), 0.0], 2.399_963 * f32::from(index));
        [x, y, z].map(|part| part * radius)
    };
    Shape::Hull { points: (0..count).map(point).collect() }
}

/// Hulls of 32 points and 4 m across fall on a floor, in columns that are 40 high.
pub(crate) fn convex_pile(count: usize, seed: u64) -> SceneDef {
    let rng = &mut sampling::rng(seed);
    let (places, half_extents) = lattice(count, (count as f32 / 40.0).sqrt().ceil() as usize, 4.4);
    let rock = |[x, y, z]: [f32; 3]| {
        let place = Vec3::new(x, y + half_extents[1], z) + Vec3::from(uniform(rng, [0.15; 3]));
        Body { rotation: heading(rng.random_range(-3.0..3.0)), ..solid(place.into(), on_sphere(32, 2.0)) }
    };
    let reach = half_extents[0] + 2.5 * half_extents[1];
    let floor = slab([0.0, -WALL_HALF_THICKNESS, 0.0], [reach, WALL_HALF_THICKNESS, reach]);
    with_gravity(
        places.into_iter().map(rock).chain([Body::new(Kind::Static, [0.0; 3], vec![floor])]).collect(),
    )
}

fn wave_height(x: f32, z: f32) -> f32 {
    libm::sinf(0.4 * x) * libm::sinf(0.3 * z + 1.0)
}

/// A wavy square mesh round the origin, with this many `cells` along each side.
pub fn waves(cells: u32) -> Shape {
    let vertex = |index: u32| {
        let [x, z] =
            [index % (cells + 1), index / (cells + 1)].map(|at| (at as f32 - cells as f32 / 2.0) * CELL_SIDE);
        [x, wave_height(x, z), z]
    };
    let triangles = |cell: u32| {
        let [a, b, c, d] = [0, 1, cells + 1, cells + 2].map(|step| cell + cell / cells + step);
        [[a, c, b], [b, c, d]]
    };
    Shape::Mesh {
        vertices: (0..(cells + 1).pow(2)).map(vertex).collect(),
        triangles: (0..cells * cells).flat_map(triangles).collect(),
    }
}

/// Balls, boxes, capsules and hulls of 12 points fall on [`waves`], three deep.
pub(crate) fn terrain(count: usize, seed: u64) -> SceneDef {
    let rng = &mut sampling::rng(seed);
    let columns = (count as f32 / 3.0).sqrt().ceil() as u32;
    let (places, half_extents) = lattice(count, columns as usize, 2.0);
    let thing = |[x, y, z]: [f32; 3]| {
        let shape = match rng.random_range(0..4) {
            0 => Shape::Ball { radius: 0.4 },
            1 => Shape::Cuboid { half_extents: [0.4, 0.3, 0.35] },
            2 => Shape::Capsule { a: [-0.25, 0.0, 0.0], b: [0.25, 0.0, 0.0], radius: 0.22 },
            _ => on_sphere(12, 0.45),
        };
        let place = Vec3::new(x, y + half_extents[1] + 1.0, z) + Vec3::from(uniform(rng, [0.4; 3]));
        Body { rotation: heading(rng.random_range(-3.0..3.0)), ..solid(place.into(), shape) }
    };
    let ground = Body::new(Kind::Static, [0.0; 3], vec![Collider::new(waves(4 * columns + 40))]);
    let mut scene = with_gravity(places.into_iter().map(thing).chain([ground]).collect());
    scene.description.sleep = false;
    scene
}

/// Characters, 2 m apart, pace to and fro in all directions on [`waves`].
pub(crate) fn walkers(count: usize, seed: u64) -> SceneDef {
    let rng = &mut sampling::rng(seed);
    let columns = (count as f32).sqrt().ceil() as u32;
    let walker = |[x, _, z]: [f32; 3]| {
        let [walk_x, walk_z] =
            rotated([rng.random_range(1.0..2.5), 0.0], rng.random_range(0.0..std::f32::consts::TAU));
        Body { walk: [walk_x, 0.0, walk_z], ..person([x, wave_height(x, z) + 0.1, z], 1.0) }
    };
    let ground = Body::new(Kind::Static, [0.0; 3], vec![Collider::new(waves(4 * columns + 48))]);
    let bodies = lattice(count, columns as usize, 2.0).0.into_iter().map(walker).chain([ground]).collect();
    SceneDef { script: Script::PACE, ..with_gravity(bodies) }
}
