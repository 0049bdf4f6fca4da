//! The 3D types and helpers that the walk is compiled with.

#[path = "per_dimension/mod.rs"]
#[allow(clippy::duplicate_mod, reason = "the walk is written once and compiled for each dimension")]
mod per_dimension;

use throng::{
    BodyId, Error, JointId,
    d3::{self as engine, Body, Collider, Joint, Shape, World},
};

pub use self::per_dimension::walk;
use crate::random::Random;

const N: usize = 3;

type Rotation = [f32; 4];
type AngularVelocity = [f32; 3];

fn rotation(random: &mut Random) -> Rotation {
    if random.flag() { [0.0, 0.0, 0.0, 1.0] } else { random.vector(1.0) }
}

fn angular_velocity(random: &mut Random) -> AngularVelocity {
    random.vector(9.0)
}

fn rotation_parts(rotation: Rotation) -> [f32; 4] {
    rotation
}

/// 3D has no shape that 2D lacks, so this is a thin plate, which gives the hardest contacts.
fn special_shape(random: &mut Random) -> Result<Shape, Error> {
    Ok(Shape::Cuboid {
        half_extents: [random.number(0.5..3.0), random.number(0.001..0.1), random.number(0.5..3.0)],
    })
}

fn special_collider(shape: Shape) -> Collider {
    Collider::new(shape)
}

fn with_locks(body: Body, locks: [bool; 3]) -> Body {
    body.locked_axes(locks)
}

fn set_locks(world: &mut World, body: BodyId, locks: [bool; 3]) -> Result<(), Error> {
    world.set_locked_axes(body, locks)
}

fn locks(world: &World, body: BodyId) -> Result<[bool; 3], Error> {
    world.locked_axes(body)
}

fn with_axle_or_swing(joint: Joint, random: &mut Random) -> Joint {
    match random.below(4) {
        0 => joint.axle(random.vector::<N>(1.0)),
        1 => joint.local_axle(random.vector::<N>(1.0)),
        _ => joint.swing(random.number(0.0..3.2)),
    }
}

fn set_swing(world: &mut World, joint: JointId, angle: Option<f32>) -> Result<(), Error> {
    world.set_joint_swing(joint, angle)
}
