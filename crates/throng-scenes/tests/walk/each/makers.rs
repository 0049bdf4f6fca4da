//! Random things to put in a world.

use throng::BodyKind;

use super::{
    engine::{Attractor, Body, Collider, Particle, Shape},
    own_collider, own_shape, rotation, spin, with_locks,
};
use crate::dice::Dice;

/// Things start within this of the origin, which crowds them.
pub const REACH: f32 = 3.0;

pub fn kind(dice: &mut Dice) -> BodyKind {
    dice.pick(&[
        BodyKind::Static,
        BodyKind::Kinematic,
        BodyKind::Dynamic,
        BodyKind::Dynamic,
        BodyKind::Dynamic,
    ])
}

pub fn shape(dice: &mut Dice) -> Shape {
    match dice.below(4) {
        0 if let Ok(shape) = own_shape(dice) => shape,
        1 => Shape::Cuboid { half_extents: dice.numbers(0.1..1.5) },
        2 => Shape::Capsule { a: dice.vector(1.0), b: dice.vector(1.0), radius: dice.number(0.05..0.5) },
        _ => Shape::Ball { radius: dice.number(0.1..1.1) },
    }
}

pub fn body(dice: &mut Dice) -> Body {
    let body: Body = match kind(dice) {
        BodyKind::Static => Body::fixed(),
        BodyKind::Kinematic => Body::kinematic(),
        _ => Body::dynamic(),
    };
    (0..dice.below(4)).fold(body.position(dice.vector(REACH)), |body, _| match dice.below(13) {
        0 => body.rotation(rotation(dice)),
        1 => body.velocity(dice.vector(3.0)),
        2 => body.velocity(dice.vector(300.0)),
        3 => body.angular_velocity(spin(dice)),
        4 => body.linear_damping(dice.number(0.0..9.0)),
        5 => body.angular_damping(dice.number(0.0..9.0)),
        6 => body.gravity_scale(dice.number(-1.0..2.0)),
        7 => body.mass(dice.number(0.1..100.0)),
        8 => body.rotation_locked(dice.flag()),
        9 => with_locks(body, [dice.flag(), dice.flag(), dice.flag()]),
        10 => body.bullet(dice.flag()),
        11 => body.enabled(dice.flag()),
        _ => body.user_data(dice.user_data()),
    })
}

pub fn collider(dice: &mut Dice) -> Collider {
    let collider: Collider = match shape(dice) {
        Shape::Ball { radius } => Collider::ball(radius),
        Shape::Cuboid { half_extents } => Collider::cuboid(half_extents),
        Shape::Capsule { a, b, radius } => Collider::capsule(a, b, radius),
        other => own_collider(other),
    };
    (0..dice.below(4)).fold(collider, |collider, _| match dice.below(11) {
        0 => collider.offset(dice.vector(1.0)),
        1 => collider.rotation(rotation(dice)),
        2 => collider.density(dice.number(0.0..9.0)),
        3 => collider.friction(dice.number(0.0..2.0)),
        4 => collider.restitution(dice.number(0.0..1.01)),
        5 => collider.trigger(true),
        6 => collider.trigger(true).swept(true),
        7 => collider.layers(dice.layers()),
        8 => collider.mask(dice.layers()),
        9 => collider.enabled(dice.flag()),
        _ => collider.user_data(dice.user_data()),
    })
}

pub fn body_with_colliders(dice: &mut Dice) -> (Body, Vec<Collider>) {
    (body(dice), (0..dice.pick(&[0, 1, 1, 1, 1, 1, 2, 2, 6])).map(|_| collider(dice)).collect())
}

pub fn particle(dice: &mut Dice) -> Particle {
    let radius: f32 = if dice.flag() { 0.25 } else { dice.number(0.05..0.6) };
    (0..dice.below(3)).fold(Particle::new(radius).position(dice.vector(REACH)), |particle, _| {
        match dice.below(5) {
            0 => particle.velocity(dice.vector(9.0)),
            1 => particle.mass(dice.number(0.01..9.0)),
            2 => particle.layers(dice.layers()),
            3 => particle.mask(dice.layers()),
            _ => particle.user_data(dice.user_data()),
        }
    })
}

/// Most pull, which keeps things together.
pub fn attractor(dice: &mut Dice) -> Attractor {
    let make = if dice.flag() { Attractor::fading } else { Attractor::inverse_square };
    make(dice.vector(REACH), dice.number(-9.0..50.0), dice.number(0.5..30.0))
}
