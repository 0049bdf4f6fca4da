//! 2D solids, sleep, fast bodies and queries, held to closed-form mechanics and to slow references.

mod bounces;
mod costs;
mod determinism;
mod events;
mod extremes;
mod fast;
mod geometry;
mod manifolds;
mod mechanics;
mod queries;
mod sleep;
mod stacks;

use std::f32::consts::{PI, TAU};

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use throng::{
    BodyId, BodyKind, ColliderId, Error,
    d2::{Body, Collider, Collision, Polygon, QueryFilter, Shape, World},
};

const DT: f32 = 1.0 / 60.0;
const GRAVITY: f32 = 10.0;

fn rng(seed: u64) -> Pcg32 {
    Pcg32::seed_from_u64(seed)
}

fn falling() -> World {
    let mut world = World::new();
    world.set_gravity([0.0, -GRAVITY]).unwrap();
    world
}

/// A falling world, and its floor, whose top is at zero.
fn with_floor() -> (World, BodyId) {
    let mut world: World = falling();
    let floor: BodyId =
        spawn(&mut world, Body::fixed().position([0.0, -1.0]), Collider::cuboid([200.0, 1.0]));
    (world, floor)
}

fn spawn(world: &mut World, body: Body, collider: Collider) -> BodyId {
    world.spawn(&body, &[collider]).unwrap()
}

fn at(x: f32, y: f32) -> Body {
    Body::dynamic().position([x, y])
}

fn unit_box() -> Collider {
    Collider::cuboid([0.5; 2])
}

fn elastic(collider: Collider) -> Collider {
    collider.friction(0.0).restitution(1.0)
}

/// Four walls around a square that reaches `half` from the origin.
fn pen(world: &mut World, half: f32) {
    let wall = |side: u8| {
        let (sin, cos): (f32, f32) = libm::sincosf(f32::from(side) * PI / 2.0);
        let offset: [f32; 2] = [cos, sin].map(|part| part.round() * (half + 1.0));
        Collider::cuboid(if side.is_multiple_of(2) { [1.0, half + 2.0] } else { [half + 2.0, 1.0] })
            .offset(offset)
    };
    world.spawn(&Body::fixed(), &[0, 1, 2, 3].map(wall)).unwrap();
}

fn collider_of(world: &World, body: BodyId) -> ColliderId {
    world.colliders_of(body).unwrap().next().unwrap()
}

fn run(world: &mut World, steps: usize) {
    (0..steps).for_each(|_| world.step(DT).unwrap());
}

/// Steps, and returns the numbers of collisions that entered, stayed and exited.
fn step(world: &mut World) -> [usize; 3] {
    run(world, 1);
    [world.collision_enters().count(), world.collision_stays().count(), world.collision_exits().count()]
}

fn height(world: &World, body: BodyId) -> f32 {
    world.position(body).unwrap()[1]
}

fn speed(world: &World, body: BodyId) -> f32 {
    let [x, y]: [f32; 2] = world.velocity(body).unwrap();
    libm::hypotf(x, y)
}

fn kinetic_energy(world: &World) -> f64 {
    let of_body = |body: BodyId| -> f64 {
        let (speed, spin): (f32, f32) = (speed(world, body), world.angular_velocity(body).unwrap());
        f64::from(world.mass(body).unwrap() * speed * speed + world.inertia(body).unwrap() * spin * spin)
            / 2.0
    };
    world.bodies().map(of_body).sum()
}

fn random_vector(rng: &mut Pcg32, reach: f32) -> [f32; 2] {
    [0; 2].map(|_| rng.random_range(-reach..reach))
}

/// One of every kind, up to about `size` from its origin.
fn shape_of_kind(rng: &mut Pcg32, kind: u8, size: f32) -> Shape {
    let mut length = || -> f32 { size * rng.random_range(0.3..1.0) };
    match kind {
        0 => Shape::Ball { radius: length() },
        1 => Shape::Cuboid { half_extents: [length(), length()] },
        2 => Shape::Capsule { a: [-length(), 0.0], b: [length(), 0.3 * length()], radius: 0.5 * length() },
        3 => Shape::Segment { a: [-length(), 0.2 * length()], b: [length(), 0.0] },
        _ => {
            let (count, radius): (u32, f32) =
                (if kind == 4 { rng.random_range(3..5) } else { rng.random_range(5..13) }, size);
            let vertex = |corner: u32| -> [f32; 2] {
                let (sin, cos) =
                    libm::sincosf((corner as f32 + rng.random_range(0.0..0.5)) / count as f32 * TAU);
                [radius * (0.8 * cos + 0.1), radius * 0.6 * sin]
            };
            Shape::Polygon(Polygon::new((0..count).map(vertex)).unwrap())
        }
    }
}

const KINDS: u8 = 6;

fn random_shape(rng: &mut Pcg32, size: f32) -> Shape {
    let kind: u8 = rng.random_range(0..KINDS);
    shape_of_kind(rng, kind, size)
}

#[track_caller]
fn assert_within(actual: impl Into<f64>, expected: impl Into<f64>, tolerance: f64) {
    let (actual, expected): (f64, f64) = (actual.into(), expected.into());
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}

/// The same with the tolerance as a share.
#[track_caller]
fn assert_near(actual: impl Into<f64>, expected: impl Into<f64> + Copy, share: f64) {
    assert_within(actual, expected, share * expected.into().abs());
}
