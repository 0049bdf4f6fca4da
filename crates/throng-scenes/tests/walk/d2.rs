//! What the walk needs to know of 2D.

#[path = "each/mod.rs"]
mod each;

use std::f32::consts::TAU;

use throng::{
    BodyId, Error,
    d2::{self as engine, Body, Collider, Polygon, Shape, World},
};

pub use self::each::walk;
use crate::dice::Dice;

const N: usize = 2;

type Rotation = f32;
type Spin = f32;

fn rotation(dice: &mut Dice) -> Rotation {
    if dice.flag() { 0.0 } else { dice.number(-7.0..7.0) }
}

fn spin(dice: &mut Dice) -> Spin {
    dice.number(-9.0..9.0)
}

/// Without the jump from π to −π.
fn rotation_parts(angle: Rotation) -> [f32; 2] {
    libm::sincosf(angle).into()
}

/// One of the shapes that 3D lacks.
fn own_shape(dice: &mut Dice) -> Result<Shape, Error> {
    if dice.one_in(3) {
        return Ok(Shape::Segment { a: dice.vector(2.0), b: dice.vector(2.0) });
    }
    let (count, [width, height], [x, y]): (usize, [f32; 2], [f32; 2]) =
        (dice.pick(&[2, 3, 3, 4, 5, 8, 64, 65]), dice.numbers(0.1..1.0), dice.vector(0.5));
    let corner = |index: usize| libm::sincosf(index as f32 * TAU / count as f32);
    Polygon::new((0..count).map(corner).map(|(sin, cos)| [x + width * sin, y + height * cos]))
        .map(Shape::Polygon)
}

fn own_collider(shape: Shape) -> Collider {
    match shape {
        Shape::Polygon(polygon) => Collider::polygon(polygon),
        Shape::Segment { a, b } => Collider::segment(a, b),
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
