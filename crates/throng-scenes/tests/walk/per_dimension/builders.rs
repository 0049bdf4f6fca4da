//! Builds random bodies, colliders, particles and attractors.

use throng::{BodyKind, Combine};

use super::{
    N, angular_velocity,
    engine::{Attractor, Body, Collider, Particle, Shape, Tiles},
    rotation, special_collider, special_shape, with_locks,
};
use crate::random::Random;

/// Objects start within this distance of the origin along each axis, which keeps them crowded.
pub const EXTENT: f32 = 3.0;

pub fn kind(random: &mut Random) -> BodyKind {
    random.pick(&[
        BodyKind::Static,
        BodyKind::Kinematic,
        BodyKind::Character,
        BodyKind::Dynamic,
        BodyKind::Dynamic,
        BodyKind::Dynamic,
    ])
}

pub fn cell(random: &mut Random) -> [i32; N] {
    random.vector(3.0).map(|x| x as i32)
}

fn tiles(random: &mut Random) -> Option<Shape> {
    let cells: Vec<[i32; N]> = (0..random.below(30)).map(|_| cell(random)).collect();
    let shape = Shape::Tiles(Tiles::new([1.0; N], cells).ok()?);
    shape.scaled(random.numbers(0.3..1.5)).ok().filter(|_| random.flag())
}

pub fn rule(random: &mut Random) -> Option<Combine> {
    random.pick(&[
        None,
        Some(Combine::Average),
        Some(Combine::Multiply),
        Some(Combine::Min),
        Some(Combine::Max),
    ])
}

pub fn shape(random: &mut Random) -> Shape {
    match random.below(6) {
        0 | 4 if let Ok(shape) = special_shape(random) => shape,
        5 if let Some(shape) = tiles(random) => shape,
        1 => Shape::Cuboid { half_extents: random.numbers(0.1..1.5) },
        2 => {
            Shape::Capsule { a: random.vector(1.0), b: random.vector(1.0), radius: random.number(0.05..0.5) }
        }
        _ => Shape::Ball { radius: random.number(0.1..1.1) },
    }
}

pub fn body(random: &mut Random) -> Body {
    let body = match kind(random) {
        BodyKind::Static => Body::fixed(),
        BodyKind::Kinematic => Body::kinematic(),
        BodyKind::Character if random.flag() => Body::character().walk(random.vector(5.0)),
        BodyKind::Character => {
            Body::character().max_slope(random.number(0.0..1.6)).step_height(random.number(0.0..1.0))
        }
        _ => Body::dynamic(),
    };
    (0..random.below(4)).fold(body.position(random.vector(EXTENT)), |body, _| match random.below(15) {
        0 => body.rotation(rotation(random)),
        1 => body.velocity(random.vector(3.0)),
        2 => body.velocity(random.vector(300.0)),
        3 => body.angular_velocity(angular_velocity(random)),
        4 => body.linear_damping(random.number(0.0..9.0)),
        5 => body.angular_damping(random.number(0.0..9.0)),
        6 => body.gravity_scale(random.number(-1.0..2.0)),
        7 => body.mass(random.number(0.1..100.0)),
        8 => body.rotation_locked(random.flag()),
        9 => with_locks(body, [random.flag(), random.flag(), random.flag()]),
        10 => body.bullet(random.flag()),
        11 => body.enabled(random.flag()),
        12 => body.locked_translation(std::array::from_fn(|_| random.flag())),
        13 => body.can_sleep(random.flag()),
        _ => body.user_data(random.user_data()),
    })
}

pub fn collider(random: &mut Random) -> Collider {
    let collider = match shape(random) {
        Shape::Ball { radius } => Collider::ball(radius),
        Shape::Cuboid { half_extents } => Collider::cuboid(half_extents),
        Shape::Capsule { a, b, radius } => Collider::capsule(a, b, radius),
        other => special_collider(other),
    };
    (0..random.below(4)).fold(collider, |collider, _| match random.below(15) {
        0 => collider.offset(random.vector(1.0)),
        1 => collider.rotation(rotation(random)),
        2 => collider.density(random.number(0.0..9.0)),
        3 => collider.friction(random.number(0.0..2.0)),
        4 => collider.restitution(random.number(0.0..1.01)),
        5 => collider.trigger(true),
        6 => collider.trigger(true).swept(true).stops_at_solids(random.flag()),
        7 => collider.layers(random.layers()),
        8 => collider.mask(random.layers()),
        9 => collider.enabled(random.flag()),
        10 => collider.one_way(random.vector(1.0)),
        11 => collider.surface_velocity(random.vector(3.0)),
        12 => collider.rolling_resistance(random.number(0.0..0.5)),
        13 => collider.friction_rule(rule(random)).restitution_rule(rule(random)),
        _ => collider.user_data(random.user_data()),
    })
}

pub fn body_with_colliders(random: &mut Random) -> (Body, Vec<Collider>) {
    (body(random), (0..random.pick(&[0, 1, 1, 1, 1, 1, 2, 2, 6])).map(|_| collider(random)).collect())
}

pub fn particle(random: &mut Random) -> Particle {
    let radius: f32 = if random.flag() { 0.25 } else { random.number(0.05..0.6) };
    let kind = if random.one_in(3) { Particle::water } else { Particle::new };
    (0..random.below(3)).fold(kind(radius).position(random.vector(EXTENT)), |particle, _| {
        match random.below(6) {
            5 => particle.density(random.number(0.1..9.0)),
            0 => particle.velocity(random.vector(9.0)),
            1 => particle.mass(random.number(0.01..9.0)),
            2 => particle.layers(random.layers()),
            3 => particle.mask(random.layers()),
            _ => particle.user_data(random.user_data()),
        }
    })
}

/// Most attractors have a positive strength, which keeps the bodies together.
pub fn attractor(random: &mut Random) -> Attractor {
    let make = if random.flag() { Attractor::fading } else { Attractor::inverse_square };
    make(random.vector(EXTENT), random.number(-9.0..50.0), random.number(0.5..30.0))
}
