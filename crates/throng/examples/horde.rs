//! A horde of 20,000 presses through a gate towards a keep, whose defenders shell it.
//!
//! It shows how to spawn particles and steer them in bulk, with walls, a trigger and a query by radius.

use throng::{
    Error, ParticleId,
    d2::{Body, Collider, Particle, World},
};

const KEEP: [f32; 2] = [0.0, 12.0];
const GATE: [f32; 2] = [0.0, 0.0];

/// The walking speed, in metres a second.
const SPEED: f32 = 4.0;
/// How fast a soldier gains that speed, in metres a second squared.
const ACCELERATION: f32 = 20.0;
const DT: f32 = 1.0 / 60.0;

/// The velocity that a particle at this position steers towards: first to the gate, then to the keep.
fn desired_velocity([x, y]: [f32; 2]) -> [f32; 2] {
    let goal = if y < GATE[1] - 1.0 { GATE } else { KEEP };
    let distance = libm::hypotf(goal[0] - x, goal[1] - y) + 0.01;
    [(goal[0] - x) / distance * SPEED, (goal[1] - y) / distance * SPEED]
}

fn main() -> Result<(), Error> {
    let mut world = World::new();
    let wall = |side: f32| Collider::capsule([5.0 * side, 0.0], [200.0 * side, 0.0], 0.5);
    world.spawn(&Body::fixed(), &[wall(-1.0), wall(1.0)])?;
    world.spawn(&Body::fixed().position(KEEP), &[Collider::ball(3.0).trigger(true)])?;
    let cart =
        world.spawn(&Body::dynamic().position([0.0, 3.0]).mass(40.0), &[Collider::cuboid([1.0, 0.6])])?;

    let soldier = |number: u32| {
        let column = (number % 200) as f32;
        let rank = (number / 200) as f32;
        let radius: f32 = if number.is_multiple_of(97) { 0.45 } else { 0.3 };
        Particle::new(radius).position([column - 99.5, -5.0 - rank]).user_data(number.into())
    };
    world.spawn_particles(&(0..20_000).map(soldier).collect::<Vec<_>>())?;

    let mut velocities: Vec<[f32; 2]> = Vec::new();
    let mut to_remove: Vec<ParticleId> = Vec::new();
    let mut arrived = 0;
    let mut shelled = 0;
    for frame in 1..=600 {
        // `steer_particles` expects the order in which the positions are listed. Any step or removal may
        // change that order, so read them afresh in each frame.
        velocities.clear();
        velocities.extend(world.particle_positions().iter().copied().map(desired_velocity));
        world.steer_particles(&velocities, ACCELERATION * DT)?;

        world.step(DT)?;

        // The keep is the only trigger, so every particle that entered a trigger has arrived.
        to_remove.clear();
        to_remove.extend(world.particle_enters().map(|event| event.particle));
        arrived += to_remove.len();
        world.despawn_particles(&to_remove)?;
        // Once a second, a shell removes every particle within 4 m of a point in front of the gate.
        if frame % 60 == 0 {
            world.particles_in_radius([0.0, -8.0], 4.0, u32::MAX, &mut to_remove)?;
            shelled += to_remove.len();
            world.despawn_particles(&to_remove)?;
        }
    }

    println!("{arrived} reached the keep, {shelled} were shelled, {} are left", world.particle_count());
    println!("they shoved the cart to {:.1?}", world.position(cart)?);
    println!("last step: {:.2?}", world.stats().times.total);
    Ok(())
}
