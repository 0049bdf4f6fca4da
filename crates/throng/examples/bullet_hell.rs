//! Turrets fill the air with bullets, which ignore each other and hit a ring of drones.
//!
//! It shows layers and masks, user data, spawning and removing in bulk, and the step's statistics.

use std::{collections::VecDeque, f32::consts::TAU};

use throng::{
    BodyId, Error,
    d2::{Body, Collider, World},
};

// The collision layers, one bit each.
const DRONES: u32 = 1 << 0;
const BULLETS: u32 = 1 << 1;

/// How many bullets are fired in each frame.
const VOLLEY: u32 = 200;
/// How many frames a bullet flies before it is removed.
const BULLET_LIFE: usize = 240;

fn polar(length: f32, turns: f32) -> [f32; 2] {
    let (sin, cos) = libm::sincosf(turns * TAU);
    [length * cos, length * sin]
}

fn main() -> Result<(), Error> {
    let mut world = World::new();
    let mut hits: [u32; 60] = [0; 60];
    for drone in 0..hits.len() {
        // A drone's user data is its index in `hits`. Events carry the user data, so no look-up is needed.
        let body = Body::kinematic().position(polar(30.0, drone as f32 / 60.0)).angular_velocity(1.0);
        world.spawn(&body.user_data(drone as u64), &[Collider::cuboid([0.4, 0.2]).layers(DRONES)])?;
    }

    // The mask names only the drones' layer, so bullets are never tested against each other.
    let bullet = [Collider::ball(0.1).trigger(true).layers(BULLETS).mask(DRONES)];
    let mut volleys: VecDeque<Vec<BodyId>> = VecDeque::new();
    for frame in 0..600 {
        let fire = |i: u32| {
            (
                Body::kinematic().velocity(polar(10.0, i as f32 / VOLLEY as f32 + frame as f32 * 0.0013)),
                &bullet,
            )
        };
        volleys.push_back(world.spawn_many(&(0..VOLLEY).map(fire).collect::<Vec<_>>())?);

        world.step(1.0 / 60.0)?;

        // Events borrow the world, so collect the bullets first and remove them after the loop.
        let mut spent: Vec<BodyId> = Vec::new();
        for hit in world.trigger_enters() {
            hits[hit.other.body_data as usize] += 1;
            spent.push(hit.trigger.body);
        }
        if volleys.len() > BULLET_LIFE {
            spent.extend(
                volleys.pop_front().into_iter().flatten().filter(|&bullet| world.contains_body(bullet)),
            );
        }
        world.despawn_many(&spent)?;
    }

    let stats = world.stats();
    println!("{} hits, {} of them on the first drone", hits.iter().sum::<u32>(), hits[0]);
    println!(
        "last step: {} bodies, {} box pairs, {:.2?}",
        stats.moving_bodies, stats.box_pairs, stats.times.total
    );
    Ok(())
}
