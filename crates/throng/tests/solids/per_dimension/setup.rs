//! Building worlds, and running them.

use super::*;

pub const DT: f32 = 1.0 / 60.0;
pub const GRAVITY: f32 = 10.0;

pub fn world_with_gravity() -> World {
    let mut world = World::new();
    world.set_gravity(xy(0.0, -GRAVITY)).unwrap();
    world
}

/// A world with gravity, and its floor, whose top is at y = 0.
pub fn world_with_floor() -> (World, BodyId) {
    let mut world = world_with_gravity();
    let floor =
        spawn(&mut world, Body::fixed().position(xy(0.0, -1.0)), Collider::cuboid(xyz(200.0, 1.0, 200.0)));
    (world, floor)
}

/// A world with gravity and a floor, in which sleep is turned off.
pub fn world_without_sleep() -> World {
    let (mut world, _) = world_with_floor();
    world.set_sleep_allowed(false);
    world
}

pub fn spawn(world: &mut World, body: Body, collider: Collider) -> BodyId {
    world.spawn(&body, &[collider]).unwrap()
}

pub fn body_at(x: f32, y: f32) -> Body {
    body_at_point(xy(x, y))
}

pub fn body_at_point(position: [f32; N]) -> Body {
    Body::dynamic().position(position)
}

pub fn unit_box() -> Collider {
    Collider::cuboid([0.5; N])
}

pub fn cube(side: f32) -> Collider {
    Collider::cuboid([side / 2.0; N])
}

/// Stacks `count` blocks of this `size` above `base`, and returns them from the lowest.
pub fn tower(world: &mut World, base: [f32; N], size: [f32; N], count: u16) -> Vec<BodyId> {
    let block = |level: u16| {
        let place = narrow(widen(base) + DVec3::Y * f64::from((f32::from(level) + 0.5) * size[1]));
        spawn(world, body_at_point(place), Collider::cuboid(size.map(|side| side / 2.0)))
    };
    (0..count).map(block).collect()
}

pub fn elastic(collider: Collider) -> Collider {
    collider.friction(0.0).restitution(1.0)
}

pub fn random_shape(rng: &mut Pcg32, size: f32) -> Shape {
    let kind: u8 = rng.random_range(0..KINDS);
    shape_of_kind(rng, kind, size)
}

/// The walls of a square or cube whose interior extends `half` from the origin.
pub fn walls(half: f32, half_thickness: f32) -> [Collider; 2 * N] {
    array::from_fn(|side| {
        let mut half_extents = [half + 2.0 * half_thickness; N];
        let mut offset: [f32; N] = [0.0; N];
        half_extents[side % N] = half_thickness;
        offset[side % N] = (half + half_thickness) * [1.0, -1.0][side / N];
        Collider::cuboid(half_extents).offset(offset)
    })
}

pub fn add_pen(world: &mut World, half: f32) {
    world.spawn(&Body::fixed(), &walls(half, 1.0)).unwrap();
}

pub fn collider_of(world: &World, body: BodyId) -> ColliderId {
    world.colliders_of(body).unwrap().next().unwrap()
}

/// Takes the steps, and then checks the invariants of the state.
#[track_caller]
pub fn run(world: &mut World, steps: usize) {
    (0..steps).for_each(|_| world.step(DT).unwrap());
    world.validate().unwrap();
}

/// Steps, and returns the numbers of collisions that entered, stayed and exited.
pub fn step(world: &mut World) -> [usize; 3] {
    run(world, 1);
    [world.collision_enters().count(), world.collision_stays().count(), world.collision_exits().count()]
}
