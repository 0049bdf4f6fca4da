//! The scenes of solid bodies that exist only in 2D. In each, the container or the ground is the last body.

use std::f32::consts::PI;

use rand::RngExt;
use rand_pcg::Pcg32;

use super::{
    Body, COLLISIONS_SPACING, SceneDef, Shape,
    per_dimension::rigid::{
        WALL_HALF_THICKNESS, columns, cube, dropped_in_a_pen, gas, jittered, lattice, slab, small_ball,
        solid, walls, with_gravity,
    },
};
use crate::{Kind, sampling};

/// Elastic circles and rectangles in a closed pen.
pub(crate) fn mixed(count: usize, seed: u64) -> SceneDef {
    let shape = |rng: &mut Pcg32| {
        if rng.random() {
            small_ball(rng)
        } else {
            Shape::Cuboid { half_extents: [rng.random_range(0.10..0.15), rng.random_range(0.07..0.11)] }
        }
    };
    gas(count, seed, COLLISIONS_SPACING, 2.0, shape, |rng| rng.random_range(-PI..PI))
}

/// Circles and boxes that fall on a slab. Their restitution rises from left to right.
pub(crate) fn bouncing(count: usize, seed: u64) -> SceneDef {
    let rng = &mut sampling::rng(seed);
    let (points, [half_width, half_height]) = lattice(count, columns(count, 8.0), 1.2);
    let dropped = |point: [f32; 2]| {
        let shape = if rng.random() { Shape::Ball { radius: 0.25 } } else { cube(0.5) };
        let mut body = solid(jittered(rng, point, 0.2), shape);
        body.rotation = rng.random_range(-PI..PI);
        body.colliders[0].restitution = ((point[0] + half_width) / half_width * 2.5).floor() * 0.2;
        body
    };
    let floor = slab([0.0; 2], [half_width + 4.0 * half_height + 10.0, WALL_HALF_THICKNESS]);
    let ground = Body::new(Kind::Static, [0.0, -half_height - 3.0], vec![floor]);
    with_gravity(points.into_iter().map(dropped).chain([ground]).collect())
}

pub(crate) fn heap(count: usize, seed: u64) -> SceneDef {
    dropped_in_a_pen(count, seed, |_| Shape::Ball { radius: 0.25 })
}

/// Small boxes in a turning drum. The drum is 20 m across for 2,025 boxes, and grows with the count.
pub(crate) fn tumbler(count: usize, seed: u64) -> SceneDef {
    let rng = &mut sampling::rng(seed);
    let columns = columns(count, 1.0);
    let mut drum = Body::new(Kind::Kinematic, [0.0; 2], walls([columns.max(3) as f32 / 4.5; 2]));
    drum.angular_velocity = 25.0_f32.to_radians();
    let (points, _) = lattice(count, columns, 0.4);
    let boxes = points.into_iter().map(|point| solid(jittered(rng, point, 0.02), cube(0.25)));
    with_gravity(boxes.chain([drum]).collect())
}
