//! The 2D types and helpers that the walk is compiled with.

#[path = "per_dimension/mod.rs"]
mod per_dimension;

use std::f32::consts::TAU;

use throng::{
    BodyId, Error, JointId,
    d2::{self as engine, Body, Chain, Collider, Joint, Polygon, Shape, World},
};

pub use self::per_dimension::walk;
use crate::random::Random;

const N: usize = 2;

type Rotation = f32;
type AngularVelocity = f32;

fn rotation(random: &mut Random) -> Rotation {
    if random.flag() { 0.0 } else { random.number(-7.0..7.0) }
}

fn angular_velocity(random: &mut Random) -> AngularVelocity {
    random.number(-9.0..9.0)
}

/// The sine and cosine, which can be compared without the angle's jump from π to −π.
fn rotation_parts(angle: Rotation) -> [f32; 2] {
    libm::sincosf(angle).into()
}

/// One of the shapes that 3D lacks.
fn special_shape(random: &mut Random) -> Result<Shape, Error> {
    if random.one_in(3) {
        return Ok(Shape::Segment { a: random.vector(2.0), b: random.vector(2.0) });
    }
    if random.one_in(3) {
        let vertices: Vec<[f32; 2]> = (0..random.below(12)).map(|_| random.vector(3.0)).collect();
        return if random.flag() { Chain::open(vertices) } else { Chain::closed(vertices) }.map(Shape::Chain);
    }
    let count = random.pick(&[2, 3, 3, 4, 5, 8, 64, 65]);
    let [width, height] = random.numbers(0.1..1.0);
    let [x, y] = random.vector(0.5);
    let corner = |index: usize| libm::sincosf(index as f32 * TAU / count as f32);
    Polygon::new((0..count).map(corner).map(|(sin, cos)| [x + width * sin, y + height * cos]))
        .map(Shape::Polygon)
}

fn special_collider(shape: Shape) -> Collider {
    match shape {
        Shape::Polygon(polygon) => Collider::polygon(polygon),
        Shape::Segment { a, b } => Collider::segment(a, b),
        Shape::Chain(chain) => Collider::chain(chain),
        Shape::Tiles(tiles) => Collider::tiles(tiles),
        other => Collider::new(other),
    }
}

fn with_locks(body: Body, locks: [bool; 3]) -> Body {
    body.rotation_locked(locks[0])
}

fn set_locks(world: &mut World, body: BodyId, locks: [bool; 3]) -> Result<(), Error> {
    world.set_rotation_locked(body, locks[0])
}

fn locks(world: &World, body: BodyId) -> Result<[bool; 3], Error> {
    world.is_rotation_locked(body).map(|locked| [locked; 3])
}

/// 2D has neither.
fn with_axle_or_swing(joint: Joint, _: &mut Random) -> Joint {
    joint
}

/// A swing in 2D is a pair of limits.
fn set_swing(world: &mut World, joint: JointId, angle: Option<f32>) -> Result<(), Error> {
    world.set_joint_limits(joint, angle.map(|angle| [-angle, angle]))
}
