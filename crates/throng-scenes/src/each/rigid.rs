//! Scenes of solid bodies, and the parts that they are made of. In each, what holds the bodies comes last.

use std::array;

use rand::{RngExt, seq::SliceRandom};
use rand_pcg::Pcg32;

use super::{Body, Collider, N, ROOM, Rotation, SceneDef, Shape, upright};
use crate::{
    Kind, Script,
    scatter::{self, uniform},
};

/// The axis that points up.
pub const UP: usize = 1;

/// Half the thickness of walls and floors, in metres.
pub const WALL: f32 = 0.5;

/// A vector with one part on `axis` and another on every other axis.
pub fn vector(axis: usize, along: f32, across: f32) -> [f32; N] {
    array::from_fn(|index| if index == axis { along } else { across })
}

pub fn solid(position: [f32; N], shape: Shape) -> Body {
    Body::new(Kind::Dynamic, position, vec![Collider::new(shape)])
}

pub fn cube(side: f32) -> Shape {
    Shape::Cuboid { half_extents: [side / 2.0; N] }
}

pub fn small_ball(rng: &mut Pcg32) -> Shape {
    Shape::Ball { radius: rng.random_range(0.10..0.15) }
}

pub fn slab(offset: [f32; N], half_extents: [f32; N]) -> Collider {
    Collider { offset, ..Collider::new(Shape::Cuboid { half_extents }) }
}

/// The floor, the sides and last the lid, around a space that has this `reach` from the origin.
pub fn walls(reach: [f32; N]) -> Vec<Collider> {
    thin_walls(reach, WALL)
}

pub fn thin_walls(reach: [f32; N], half_thickness: f32) -> Vec<Collider> {
    let wall = |(axis, side): (usize, f32)| -> Collider {
        let mut half_extents: [f32; N] = reach.map(|length| length + 2.0 * half_thickness);
        half_extents[axis] = half_thickness;
        slab(vector(axis, side * (reach[axis] + half_thickness), 0.0), half_extents)
    };
    let sides = (0..N).filter(|&axis| axis != UP).flat_map(|axis| [(axis, -1.0), (axis, 1.0)]);
    [(UP, -1.0)].into_iter().chain(sides).chain([(UP, 1.0)]).map(wall).collect()
}

/// `count` points of a lattice about the origin, layer by layer upwards, and how far its cells reach.
/// It has `columns` cells along each level axis.
pub fn lattice(count: usize, columns: usize, pitch: f32) -> (Vec<[f32; N]>, [f32; N]) {
    let columns: usize = columns.max(1);
    let layer: usize = columns.pow(N as u32 - 1);
    let reach: [f32; N] =
        vector(UP, count.div_ceil(layer).max(1) as f32, columns as f32).map(|cells| cells * pitch / 2.0);
    let point = |index: usize| -> [f32; N] {
        let cell: [usize; 3] = [index % columns, index / layer, index % layer / columns];
        array::from_fn(|axis| (cell[axis] as f32 + 0.5) * pitch - reach[axis])
    };
    ((0..count).map(point).collect(), reach)
}

/// Those of a lattice that is about `aspect` times as wide as it is high.
pub fn columns(count: usize, aspect: f32) -> usize {
    scatter::side::<N>(count as f32 * aspect).ceil() as usize
}

pub fn jittered(rng: &mut Pcg32, point: [f32; N], most: f32) -> [f32; N] {
    let shift: [f32; N] = uniform(rng, [most; N]);
    array::from_fn(|axis| point[axis] + shift[axis])
}

pub fn falling(bodies: Vec<Body>) -> SceneDef {
    let mut scene = SceneDef::new(bodies, Script::None);
    scene.description.gravity = vector(UP, -10.0, 0.0);
    scene
}

/// Elastic, frictionless bodies in a closed pen, in random order, none overlapping. Those that are not
/// balls get a `turn`.
pub fn gas(
    count: usize,
    seed: u64,
    pitch: f32,
    speed: f32,
    shape: fn(&mut Pcg32) -> Shape,
    turn: fn(&mut Pcg32) -> Rotation,
) -> SceneDef {
    let rng: &mut Pcg32 = &mut scatter::rng(seed);
    let (mut points, reach) = lattice(count, columns(count, 8.8 / 6.8), pitch);
    points.shuffle(rng);
    let flying = |point: [f32; N]| -> Body {
        let mut body: Body = solid(jittered(rng, point, 0.15 * pitch), shape(rng));
        body.velocity = uniform(rng, [speed; N]);
        if !matches!(body.colliders[0].shape, Shape::Ball { .. }) {
            body.rotation = turn(rng);
        }
        body
    };
    let mut bodies: Vec<Body> =
        points.into_iter().map(flying).chain([Body::new(Kind::Static, [0.0; N], walls(reach))]).collect();
    for collider in bodies.iter_mut().flat_map(|body| &mut body.colliders) {
        (collider.friction, collider.restitution) = (0.0, 1.0);
    }
    SceneDef::new(bodies, Script::Recolour)
}

pub fn collisions(count: usize, seed: u64) -> SceneDef {
    gas(count, seed, ROOM, 2.0, small_ball, |_| upright())
}

pub fn sparse_collisions(count: usize, seed: u64) -> SceneDef {
    gas(count, seed, 1.0, 3.0, |_| Shape::Ball { radius: 0.25 }, |_| upright())
}

pub fn dropped_in_a_pen(count: usize, seed: u64, shape: fn(&mut Pcg32) -> Shape) -> SceneDef {
    let rng: &mut Pcg32 = &mut scatter::rng(seed);
    let (points, mut reach) = lattice(count, columns(count, 1.0), 0.6);
    reach[UP] += 0.5;
    let mut pen: Vec<Collider> = walls(reach);
    pen.pop();
    let bodies = points.into_iter().map(|point| solid(jittered(rng, point, 0.04), shape(rng)));
    falling(bodies.chain([Body::new(Kind::Static, [0.0; N], pen)]).collect())
}

pub fn mixed_heap(count: usize, seed: u64) -> SceneDef {
    dropped_in_a_pen(count, seed, |rng| if rng.random() { Shape::Ball { radius: 0.25 } } else { cube(0.5) })
}

/// It is one box deep. A count that is not triangular leaves the top off.
pub fn pyramid(count: usize) -> SceneDef {
    let base: usize = (0..).find(|base| base * (base + 1) / 2 >= count).expect("the numbers have no end");
    let place = |row: usize, column: usize| -> [f32; N] {
        let x: f32 = column as f32 + (1 + row) as f32 / 2.0 - base as f32 / 2.0;
        array::from_fn(|axis| [x, row as f32 + 0.5, 0.0][axis])
    };
    let boxes =
        (0..base).flat_map(|row| (0..base - row).map(move |column| solid(place(row, column), cube(1.0))));
    let floor: Collider = slab([0.0; N], vector(UP, WALL, base as f32 * 0.6 + 1.0));
    falling(boxes.take(count).chain([Body::new(Kind::Static, vector(UP, -WALL, 0.0), vec![floor])]).collect())
}
