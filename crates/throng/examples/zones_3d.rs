//! A headless server: a probe orbits a planet, through some of ten thousand static zones.
//!
//! It shows 3D, glam's vectors, an attractor, enter and exit events, and how to list a collider's overlaps.

use glam::{Quat, Vec3};
use throng::{
    Error,
    d3::{Attractor, Body, Collider, World},
};

fn main() -> Result<(), Error> {
    let mut world = World::new();
    world.add_attractor(&Attractor::inverse_square(Vec3::ZERO, 2000.0, 5.0))?;

    // Static colliders cost nothing until something comes near.
    let zone = Collider::cuboid(Vec3::splat(2.0)).rotation(Quat::from_xyzw(0.1, 0.2, 0.0, 1.0)).trigger(true);
    for number in 0..10_000_u16 {
        let position = Vec3::new(f32::from(number % 100) - 50.0, 0.0, f32::from(number / 100) - 50.0) * 10.0;
        world
            .spawn(&Body::fixed().position(position).user_data(number.into()), std::slice::from_ref(&zone))?;
    }
    // At 20 m the attractor accelerates the probe by 2000 / 20² = 5 m/s², so 10 m/s gives a circular orbit.
    let probe = world.spawn(&Body::dynamic().position(Vec3::X * 20.0).velocity(Vec3::Z * 10.0), &[])?;
    let hull = world.add_collider(probe, &Collider::ball(0.5))?;

    for step in 1..=380 {
        world.step(1.0 / 60.0)?;
        for exit in world.trigger_exits() {
            println!("step {step}: left zone {}", exit.trigger.body_data);
        }
        for enter in world.trigger_enters() {
            println!("step {step}: entered zone {}", enter.trigger.body_data);
        }
    }
    let inside: Vec<u64> = world.overlapping(hull)?.map(|zone| zone.body_data).collect();
    println!("half an orbit on, at {:.1}, in zones {inside:?}", Vec3::from(world.position(probe)?));
    Ok(())
}
