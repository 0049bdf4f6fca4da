//! The scenes of solid bodies that only 2D has. In each, what holds the bodies comes last.

use std::f32::consts::PI;

use rand::RngExt;
use rand_pcg::Pcg32;

use super::{
    Body, ROOM, SceneDef, Shape,
    each::rigid::{
        WALL, columns, cube, dropped_in_a_pen, falling, gas, jittered, lattice, slab, small_ball, solid,
        walls,
    },
};
use crate::{Kind, scatter};

pub(crate) fn mixed(count: usize, seed: u64) -> SceneDef {
    let shape = |rng: &mut Pcg32| -> Shape {
        match rng.random() {
            true => small_ball(rng),
            false => {
                Shape::Cuboid { half_extents: [rng.random_range(0.10..0.15), rng.random_range(0.07..0.11)] }
            }
        }
    };
    gas(count, seed, ROOM, 2.0, shape, |rng| rng.random_range(-PI..PI))
}

/// Restitution rises from left to right.
pub(crate) fn bouncing(count: usize, seed: u64) -> SceneDef {
    let rng: &mut Pcg32 = &mut scatter::rng(seed);
    let (points, [x, y]) = lattice(count, columns(count, 8.0), 1.2);
    let dropped = |point: [f32; 2]| -> Body {
        let shape: Shape = if rng.random() { Shape::Ball { radius: 0.25 } } else { cube(0.5) };
        let mut body: Body = solid(jittered(rng, point, 0.2), shape);
        body.rotation = rng.random_range(-PI..PI);
        body.colliders[0].restitution = ((point[0] + x) / x * 2.5).floor() * 0.2;
        body
    };
    let ground = Body::new(Kind::Static, [0.0, -y - 3.0], vec![slab([0.0; 2], [x + 4.0 * y + 10.0, WALL])]);
    falling(points.into_iter().map(dropped).chain([ground]).collect())
}

pub(crate) fn heap(count: usize, seed: u64) -> SceneDef {
    dropped_in_a_pen(count, seed, |_| Shape::Ball { radius: 0.25 })
}

/// The drum is 20 m across for 2,025 boxes, and grows with the count.
pub(crate) fn tumbler(count: usize, seed: u64) -> SceneDef {
    let (rng, columns): (&mut Pcg32, usize) = (&mut scatter::rng(seed), columns(count, 1.0));
    let mut drum = Body::new(Kind::Kinematic, [0.0; 2], walls([columns.max(3) as f32 / 4.5; 2]));
    drum.angular_velocity = 25.0_f32.to_radians();
    let boxes =
        lattice(count, columns, 0.4).0.into_iter().map(|point| solid(jittered(rng, point, 0.02), cube(0.25)));
    falling(boxes.chain([drum]).collect())
}
