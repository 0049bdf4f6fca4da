//! What the walk needs to know of 3D.

#[path = "each/mod.rs"]
#[allow(clippy::duplicate_mod, reason = "the walk is written once and compiled for each dimension")]
mod each;

use throng::{
    BodyId, Error,
    d3::{self as engine, Body, Collider, Shape, World},
};

pub use self::each::walk;
use crate::dice::Dice;

const N: usize = 3;

type Rotation = [f32; 4];
type Spin = [f32; 3];

fn rotation(dice: &mut Dice) -> Rotation {
    if dice.flag() { [0.0, 0.0, 0.0, 1.0] } else { dice.vector(1.0) }
}

fn spin(dice: &mut Dice) -> Spin {
    dice.vector(9.0)
}

fn rotation_parts(rotation: Rotation) -> [f32; 4] {
    rotation
}

/// 3D has no shape of its own, so this is a plate, whose contacts are its hardest.
fn own_shape(dice: &mut Dice) -> Result<Shape, Error> {
    Ok(Shape::Cuboid {
        half_extents: [dice.number(0.5..3.0), dice.number(0.001..0.1), dice.number(0.5..3.0)],
    })
}

fn own_collider(shape: Shape) -> Collider {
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
