//! A 3D game: a bowler aims at the pins with a ray cast, and a ball with sidespin knocks them down.
//!
//! It shows every 3D shape, compound bodies, locked axes, friction, collision events, queries and sleep.

use glam::{Quat, Vec3};
use throng::{
    BodyId, Error,
    d3::{Body, Collider, QueryFilter, World},
};

/// The time step, in seconds.
const STEP: f32 = 1.0 / 60.0;

/// The user data of every pin.
const PIN: u64 = 1;

/// Builds the lane and returns its ten pins. The lane runs along z, with its surface at y = 0.
fn build_lane(world: &mut World) -> Result<Vec<BodyId>, Error> {
    let boards = Collider::cuboid([0.75, 0.1, 11.0]).offset([0.0, -0.1, 9.0]).friction(0.05);
    let wall = |x: f32| Collider::cuboid([0.05, 0.5, 11.0]).offset([x, 0.4, 9.0]);
    let curtain = Collider::cuboid([0.75, 0.5, 0.05]).offset([0.0, 0.4, 20.0]);
    world.spawn(&Body::fixed(), &[boards, wall(-0.8), wall(0.8), curtain])?;

    // Each pin is one body with two colliders: a flat foot to stand on, and a capsule.
    let foot = Collider::cuboid([0.03, 0.02, 0.03]).offset([0.0, 0.02, 0.0]);
    let belly = Collider::capsule([0.0, 0.1, 0.0], [0.0, 0.32, 0.0], 0.055).restitution(0.6);
    let places = (0..4_u8).flat_map(|row| (0..=row).map(move |column| (f32::from(row), f32::from(column))));
    let pin = |(row, column): (f32, f32)| -> Result<BodyId, Error> {
        let body = Body::dynamic().position([0.305 * (column - row / 2.0), 0.0, 18.3 + 0.264 * row]);
        world.spawn(&body.mass(1.5).angular_damping(0.5).user_data(PIN), &[foot.clone(), belly.clone()])
    };
    places.map(pin).collect()
}

fn is_standing(world: &World, pin: BodyId) -> Result<bool, Error> {
    Ok((Quat::from_array(world.rotation(pin)?) * Vec3::Y).y > 0.9)
}

fn main() -> Result<(), Error> {
    let mut world = World::new();
    world.set_gravity([0.0, -9.81, 0.0])?;
    let pins = build_lane(&mut world)?;
    // Rotation is locked about x and z, so the bowler can turn but cannot tip over.
    let bowler = Body::dynamic().position([0.0, 0.9, -1.0]).mass(70.0).locked_axes([true, false, true]);
    let bowler = world.spawn(&bowler, &[Collider::capsule([0.0, -0.6, 0.0], [0.0, 0.6, 0.0], 0.3)])?;

    // The ray starts inside the bowler's own capsule, so the filter excludes that body.
    let hit = world.cast_ray([0.0, 0.2, -1.0], Vec3::Z, 30.0, QueryFilter::new().excluding(bowler))?;
    let head_pin = hit.expect("the head pin stands in the middle of the lane");
    println!("the head pin is {:.2} m away", head_pin.distance);

    let release_point = Vec3::new(0.3, 0.11, 0.0);
    let aim = (Vec3::from(head_pin.point) + Vec3::X * 0.4 - release_point).with_y(0.0).normalize();
    let ball = Body::dynamic().position(release_point).velocity(aim * 8.0).angular_velocity([20.0, 0.0, 6.0]);
    world.spawn(&ball.mass(7.0).angular_damping(0.3), &[Collider::ball(0.11)])?;

    let mut loud_hits = 0;
    for _ in 0..600 {
        world.step(STEP)?;
        // A game would play a sound for each new collision that is fast enough.
        let collisions = world.collision_enters().filter(|collision| collision.approach_speed > 1.0);
        loud_hits += collisions
            .filter(|collision| [collision.first.body_data, collision.second.body_data].contains(&PIN))
            .count();
    }
    let standing: usize =
        pins.iter().map(|&pin| is_standing(&world, pin).map(usize::from)).sum::<Result<_, _>>()?;
    println!("{} pins fell in {loud_hits} loud knocks", pins.len() - standing);
    println!("{} of {} bodies are asleep", world.stats().sleeping_bodies, world.body_count());
    Ok(())
}
