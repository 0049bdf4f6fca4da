//! The scenes of solid bodies, and the parts that they are built from. In each scene, the container or the
//! ground is the last body.

use std::array;

use rand::{RngExt, seq::SliceRandom};
use rand_pcg::Pcg32;

use super::{Body, COLLISIONS_SPACING, Collider, N, Rotation, SceneDef, Shape, upright};
use crate::{
    Kind, Script,
    sampling::{self, uniform},
};

/// The axis that points up.
pub const UP: usize = 1;

/// Half the thickness of walls and floors, in metres.
pub const WALL_HALF_THICKNESS: f32 = 0.5;

/// A vector whose component on `axis` is `along`, and whose other components are `across`.
pub fn vector(axis: usize, along: f32, across: f32) -> [f32; N] {
    array::from_fn(|index| if index == axis { along } else { across })
}

/// A dynamic body with one solid collider.
pub fn solid(position: [f32; N], shape: Shape) -> Body {
    Body::new(Kind::Dynamic, position, vec![Collider::new(shape)])
}

pub fn cube(side: f32) -> Shape {
    Shape::Cuboid { half_extents: [side / 2.0; N] }
}

pub fn small_ball(rng: &mut Pcg32) -> Shape {
    Shape::Ball { radius: rng.random_range(0.10..0.15) }
}

/// A cuboid collider at `offset` from its body.
pub fn slab(offset: [f32; N], half_extents: [f32; N]) -> Collider {
    Collider { offset, ..Collider::new(Shape::Cuboid { half_extents }) }
}

/// The walls round a space that is centred on the origin and has the half extents `inner`. The floor comes
/// first, then the sides, and the lid last.
pub fn walls(inner: [f32; N]) -> Vec<Collider> {
    walls_of_thickness(inner, WALL_HALF_THICKNESS)
}

/// Like [`walls`], with a thickness of the caller's choice.
pub fn walls_of_thickness(inner: [f32; N], half_thickness: f32) -> Vec<Collider> {
    let wall = |(axis, side): (usize, f32)| {
        let mut half_extents = inner.map(|length| length + 2.0 * half_thickness);
        half_extents[axis] = half_thickness;
        slab(vector(axis, side * (inner[axis] + half_thickness), 0.0), half_extents)
    };
    let sides = (0..N).filter(|&axis| axis != UP).flat_map(|axis| [(axis, -1.0), (axis, 1.0)]);
    [(UP, -1.0)].into_iter().chain(sides).chain([(UP, 1.0)]).map(wall).collect()
}

/// Returns `count` points of a lattice centred on the origin, and the lattice's half extents. The lattice has
/// `columns` cells along each horizontal axis, and is filled layer by layer from the bottom.
pub fn lattice(count: usize, columns: usize, spacing: f32) -> (Vec<[f32; N]>, [f32; N]) {
    let columns = columns.max(1);
    let per_layer = columns.pow(N as u32 - 1);
    let half_extents = vector(UP, count.div_ceil(per_layer).max(1) as f32, columns as f32)
        .map(|cells| cells * spacing / 2.0);
    let point = |index: usize| {
        let cell = [index % columns, index / per_layer, index % per_layer / columns];
        array::from_fn(|axis| (cell[axis] as f32 + 0.5) * spacing - half_extents[axis])
    };
    ((0..count).map(point).collect(), half_extents)
}

/// The number of columns that makes a lattice of `count` points about `aspect` times as wide as it is high.
pub fn columns(count: usize, aspect: f32) -> usize {
    sampling::side::<N>(count as f32 * aspect).ceil() as usize
}

/// Moves `point` by a random amount of up to `max_shift` along each axis.
pub fn jittered(rng: &mut Pcg32, point: [f32; N], max_shift: f32) -> [f32; N] {
    let shift = uniform(rng, [max_shift; N]);
    array::from_fn(|axis| point[axis] + shift[axis])
}

/// A scene of `bodies` under a gravity of 10 m/s².
pub fn with_gravity(bodies: Vec<Body>) -> SceneDef {
    let mut scene = SceneDef::new(bodies, Script::None);
    scene.description.gravity = vector(UP, -10.0, 0.0);
    scene
}

/// Elastic, frictionless bodies that fly about a closed pen. They start in random order and without overlaps.
/// Those that are not balls start with a random `rotation`.
pub fn gas(
    count: usize,
    seed: u64,
    spacing: f32,
    speed: f32,
    shape: fn(&mut Pcg32) -> Shape,
    rotation: fn(&mut Pcg32) -> Rotation,
) -> SceneDef {
    let rng = &mut sampling::rng(seed);
    let (mut points, half_extents) = lattice(count, columns(count, 8.8 / 6.8), spacing);
    points.shuffle(rng);
    let flying = |point| {
        let mut body = solid(jittered(rng, point, 0.15 * spacing), shape(rng));
        body.velocity = uniform(rng, [speed; N]);
        if !matches!(body.colliders[0].shape, Shape::Ball { .. }) {
            body.rotation = rotation(rng);
        }
        body
    };
    let pen = Body::new(Kind::Static, [0.0; N], walls(half_extents));
    let mut bodies: Vec<Body> = points.into_iter().map(flying).chain([pen]).collect();
    for collider in bodies.iter_mut().flat_map(|body| &mut body.colliders) {
        collider.friction = 0.0;
        collider.restitution = 1.0;
    }
    SceneDef::new(bodies, Script::Recolour)
}

pub fn collisions(count: usize, seed: u64) -> SceneDef {
    gas(count, seed, COLLISIONS_SPACING, 2.0, small_ball, |_| upright())
}

pub fn sparse_collisions(count: usize, seed: u64) -> SceneDef {
    gas(count, seed, 1.0, 3.0, |_| Shape::Ball { radius: 0.25 }, |_| upright())
}

/// Bodies that fall from a lattice into a pen without a lid.
pub fn dropped_in_a_pen(count: usize, seed: u64, shape: fn(&mut Pcg32) -> Shape) -> SceneDef {
    let rng = &mut sampling::rng(seed);
    let (points, mut half_extents) = lattice(count, columns(count, 1.0), 0.6);
    half_extents[UP] += 0.5;
    let mut pen = walls(half_extents);
    pen.pop();
    let bodies = points.into_iter().map(|point| solid(jittered(rng, point, 0.04), shape(rng)));
    with_gravity(bodies.chain([Body::new(Kind::Static, [0.0; N], pen)]).collect())
}

pub fn mixed_heap(count: usize, seed: u64) -> SceneDef {
    dropped_in_a_pen(count, seed, |rng| if rng.random() { Shape::Ball { radius: 0.25 } } else { cube(0.5) })
}

/// A pyramid of unit boxes, one box deep in 3D. If `count` is not a triangular number, the top is missing.
pub fn pyramid(count: usize) -> SceneDef {
    let base = (0..).find(|base| base * (base + 1) / 2 >= count).expect("the range is endless");
    let position = |row: usize, column: usize| {
        let x = column as f32 + (1 + row) as f32 / 2.0 - base as f32 / 2.0;
        array::from_fn(|axis| [x, row as f32 + 0.5, 0.0][axis])
    };
    let boxes =
        (0..base).flat_map(|row| (0..base - row).map(move |column| solid(position(row, column), cube(1.0))));
    let floor = slab([0.0; N], vector(UP, WALL_HALF_THICKNESS, base as f32 * 0.6 + 1.0));
    let ground = Body::new(Kind::Static, vector(UP, -WALL_HALF_THICKNESS, 0.0), vec![floor]);
    with_gravity(boxes.take(count).chain([ground]).collect())
}
