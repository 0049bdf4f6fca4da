//! The built-in 2D scenes of solid bodies. In each, what holds the bodies comes last.

use std::f32::consts::PI;

use rand::{RngExt, seq::SliceRandom};
use rand_pcg::Pcg32;

use crate::{
    Kind, Script,
    d2::{Body, Collider, Scene, Shape},
    scatter::{self, uniform},
};

const GRAVITY: [f32; 2] = [0.0, -10.0];

/// Half the thickness of walls and floors, in metres.
const WALL: f32 = 0.5;

/// The side of the square that each body of `collisions` has to itself: 200 fill 8.8 × 6.8 m.
const ROOM: f32 = 0.547;

fn solid(position: [f32; 2], shape: Shape) -> Body {
    Body::new(Kind::Dynamic, position, vec![Collider::new(shape)])
}

fn square(side: f32) -> Shape {
    Shape::Cuboid { half_extents: [side / 2.0; 2] }
}

fn slab(offset: [f32; 2], half_extents: [f32; 2]) -> Collider {
    Collider { offset, ..Collider::new(Shape::Cuboid { half_extents }) }
}

/// The floor, the two sides and the lid around a space that reaches `[x, y]` from the origin.
fn walls([x, y]: [f32; 2]) -> Vec<Collider> {
    let (level, upright): ([f32; 2], [f32; 2]) = ([x + 2.0 * WALL, WALL], [WALL, y + 2.0 * WALL]);
    vec![
        slab([0.0, -y - WALL], level),
        slab([-x - WALL, 0.0], upright),
        slab([x + WALL, 0.0], upright),
        slab([0.0, y + WALL], level),
    ]
}

/// `count` points of a lattice about the origin, row by row upwards, and how far its cells reach.
fn lattice(count: usize, columns: usize, pitch: f32) -> (Vec<[f32; 2]>, [f32; 2]) {
    let columns: usize = columns.max(1);
    let reach: [f32; 2] = [columns, count.div_ceil(columns).max(1)].map(|cells| cells as f32 * pitch / 2.0);
    let point = |index: usize| -> [f32; 2] {
        [
            ((index % columns) as f32 + 0.5) * pitch - reach[0],
            ((index / columns) as f32 + 0.5) * pitch - reach[1],
        ]
    };
    ((0..count).map(point).collect(), reach)
}

fn columns(count: usize, aspect: f32) -> usize {
    (count as f32 * aspect).sqrt().ceil() as usize
}

fn jittered(rng: &mut Pcg32, [x, y]: [f32; 2], most: f32) -> [f32; 2] {
    let [dx, dy]: [f32; 2] = uniform(rng, [most; 2]);
    [x + dx, y + dy]
}

fn falling(bodies: Vec<Body>) -> Scene {
    let mut scene = Scene::new(bodies, Script::None);
    scene.gravity = GRAVITY;
    scene
}

/// Elastic, frictionless bodies in a closed pen, in random order, none overlapping.
fn gas(count: usize, seed: u64, pitch: f32, speed: f32, shape: fn(&mut Pcg32) -> Shape) -> Scene {
    let rng: &mut Pcg32 = &mut scatter::rng(seed);
    let (mut points, reach) = lattice(count, columns(count, 8.8 / 6.8), pitch);
    points.shuffle(rng);
    let flying = |point: [f32; 2]| -> Body {
        let mut body: Body = solid(jittered(rng, point, 0.15 * pitch), shape(rng));
        body.velocity = uniform(rng, [speed; 2]);
        if !matches!(body.colliders[0].shape, Shape::Ball { .. }) {
            body.rotation = rng.random_range(-PI..PI);
        }
        body
    };
    let mut bodies: Vec<Body> =
        points.into_iter().map(flying).chain([Body::new(Kind::Static, [0.0; 2], walls(reach))]).collect();
    for collider in bodies.iter_mut().flat_map(|body| &mut body.colliders) {
        (collider.friction, collider.restitution) = (0.0, 1.0);
    }
    Scene::new(bodies, Script::Recolour)
}

fn small_ball(rng: &mut Pcg32) -> Shape {
    Shape::Ball { radius: rng.random_range(0.10..0.15) }
}

pub(crate) fn collisions(count: usize, seed: u64) -> Scene {
    gas(count, seed, ROOM, 2.0, small_ball)
}

pub(crate) fn sparse_collisions(count: usize, seed: u64) -> Scene {
    gas(count, seed, 1.0, 3.0, |_| Shape::Ball { radius: 0.25 })
}

pub(crate) fn mixed(count: usize, seed: u64) -> Scene {
    gas(count, seed, ROOM, 2.0, |rng| match rng.random() {
        true => small_ball(rng),
        false => Shape::Cuboid { half_extents: [rng.random_range(0.10..0.15), rng.random_range(0.07..0.11)] },
    })
}

/// Restitution rises from left to right.
pub(crate) fn bouncing(count: usize, seed: u64) -> Scene {
    let rng: &mut Pcg32 = &mut scatter::rng(seed);
    let (points, [x, y]) = lattice(count, columns(count, 8.0), 1.2);
    let dropped = |point: [f32; 2]| -> Body {
        let shape: Shape = if rng.random() { Shape::Ball { radius: 0.25 } } else { square(0.5) };
        let mut body: Body = solid(jittered(rng, point, 0.2), shape);
        body.rotation = rng.random_range(-PI..PI);
        body.colliders[0].restitution = ((point[0] + x) / x * 2.5).floor() * 0.2;
        body
    };
    let ground = Body::new(Kind::Static, [0.0, -y - 3.0], vec![slab([0.0; 2], [x + 4.0 * y + 10.0, WALL])]);
    falling(points.into_iter().map(dropped).chain([ground]).collect())
}

fn dropped_in_a_pen(count: usize, seed: u64, shape: fn(&mut Pcg32) -> Shape) -> Scene {
    let rng: &mut Pcg32 = &mut scatter::rng(seed);
    let (points, [x, y]) = lattice(count, columns(count, 1.0), 0.6);
    let mut pen: Vec<Collider> = walls([x, y + 0.5]);
    pen.pop();
    let bodies = points.into_iter().map(|point| solid(jittered(rng, point, 0.04), shape(rng)));
    falling(bodies.chain([Body::new(Kind::Static, [0.0; 2], pen)]).collect())
}

pub(crate) fn heap(count: usize, seed: u64) -> Scene {
    dropped_in_a_pen(count, seed, |_| Shape::Ball { radius: 0.25 })
}

pub(crate) fn mixed_heap(count: usize, seed: u64) -> Scene {
    dropped_in_a_pen(count, seed, |rng| if rng.random() { Shape::Ball { radius: 0.25 } } else { square(0.5) })
}

/// A count that is not triangular leaves the top off.
pub(crate) fn pyramid(count: usize) -> Scene {
    let base: usize = (0..).find(|base| base * (base + 1) / 2 >= count).expect("the numbers have no end");
    let place = |row: usize, column: usize| {
        [column as f32 + (1 + row) as f32 / 2.0 - base as f32 / 2.0, row as f32 + 0.5]
    };
    let boxes =
        (0..base).flat_map(|row| (0..base - row).map(move |column| solid(place(row, column), square(1.0))));
    let ground = Body::new(Kind::Static, [0.0, -WALL], vec![slab([0.0; 2], [base as f32 * 0.6 + 1.0, WALL])]);
    falling(boxes.take(count).chain([ground]).collect())
}

/// The drum is 20 m across for 2,025 boxes, and grows with the count.
pub(crate) fn tumbler(count: usize, seed: u64) -> Scene {
    let (rng, columns): (&mut Pcg32, usize) = (&mut scatter::rng(seed), columns(count, 1.0));
    let mut drum = Body::new(Kind::Kinematic, [0.0; 2], walls([columns.max(3) as f32 / 4.5; 2]));
    drum.angular_velocity = 25.0_f32.to_radians();
    let boxes = lattice(count, columns, 0.4)
        .0
        .into_iter()
        .map(|point| solid(jittered(rng, point, 0.02), square(0.25)));
    falling(boxes.chain([drum]).collect())
}
