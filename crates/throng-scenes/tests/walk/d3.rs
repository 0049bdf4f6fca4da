//! The 3D types and helpers that the walk is compiled with.

#[path = "per_dimension/mod.rs"]
#[allow(clippy::duplicate_mod, reason = "the walk is written once and compiled for each dimension")]
mod per_dimension;

use throng::{
    BodyId, Error, JointId,
    d3::{self as engine, Body, Collider, ConvexHull, HeightField, Joint, Mesh, Shape, World},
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

/// One of the shapes that 2D lacks, or a thin plate, which gives the hardest contacts.
fn special_shape(random: &mut Random) -> Result<Shape, Error> {
    let ([half_height, radius], count) = (random.numbers(0.05..1.0), random.below(14));
    Ok(match random.below(7) {
        0 => Shape::Cylinder { half_height, radius },
        1 => Shape::Cone { half_height, radius },
        2 | 3 => Shape::Hull(ConvexHull::new((0..count).map(|_| random.vector::<N>(1.0)))?),
        4 => {
            let vertices: Vec<[f32; N]> = (0..8).map(|_| random.vector(3.0)).collect();
            Shape::Mesh(Mesh::new(vertices, (0..count).map(|_| [0; 3].map(|_| random.count(0..8))))?)
        }
        5 => {
            let (heights, spacing) = (random.vector::<12>(0.5), random.numbers::<2>(0.3..2.0));
            Shape::HeightField(HeightField::with_holes(4, heights, spacing, [[random.count(0..3), 1]])?)
        }
        _ => Shape::Cuboid {
            half_extents: [random.number(0.5..3.0), random.number(0.001..0.1), random.number(0.5..3.0)],
        },
    })
}

fn special_collider(shape: Shape) -> Collider {
    match shape {
        Shape::Cylinder { half_height, radius } => Collider::cylinder(half_height, radius),
        Shape::Cone { half_height, radius } => Collider::cone(half_height, radius),
        Shape::Hull(hull) => Collider::hull(hull),
        Shape::Mesh(mesh) => Collider::mesh(mesh),
        Shape::HeightField(field) => Collider::height_field(field),
        other => Collider::new(other),
    }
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
