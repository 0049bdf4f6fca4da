//! Particles.

mod bad_input;
mod bodies;
mod contacts;
mod crowds;
mod floating;
mod handles;
mod impacts;
mod loads;
mod placing;
mod queries;
mod sleep;
mod things;
mod walls;
mod water;

use throng::ParticleId;

use super::{engine::Particle, *};

const RADIUS: f32 = 0.05;

fn particle_at(position: [f32; N]) -> Particle {
    Particle::new(RADIUS).position(position)
}

fn add_particle(world: &mut World, particle: Particle) -> ParticleId {
    world.spawn_particle(&particle).unwrap()
}

/// A loose lattice of particles, `side` wide and centred on the y axis, that rises from the height `bottom`.
fn lattice(rng: &mut Pcg32, count: usize, side: usize, bottom: f32) -> Vec<Particle> {
    let middle = (side - 1) as f32 / 2.0;
    let corner = widen(xyz(-middle, 0.5, -middle));
    let place = |index: usize| {
        let spot = (widen(cell(index, side)) + corner) * 2.2 + widen(random_vector(rng, 0.09));
        particle_at(narrow(spot * f64::from(RADIUS) + DVec3::Y * f64::from(bottom)))
    };
    (0..count).map(place).collect()
}

/// A world with gravity and a pen of half-width 1 m, filled with particles about `layers` deep.
fn pit(layers: usize) -> World {
    let mut world = world_with_gravity();
    add_pen(&mut world, 1.0);
    world.spawn_particles(&lattice(&mut rng(1), layers * 20_usize.pow(N as u32 - 1), 18, -1.0)).unwrap();
    world
}

/// The same, once it has come to rest. It does not sleep. Without some damping, particles on top would keep
/// sliding for many seconds.
fn resting_pit(layers: usize) -> World {
    let mut world = pit(layers);
    world.set_sleep_allowed(false);
    world.set_particle_damping(1.0).unwrap();
    run(&mut world, 400);
    world.set_particle_damping(0.0).unwrap();
    world
}

/// Adds an open tank whose floor reaches from the origin to `size`, and whose walls are as high as that.
fn add_tank(world: &mut World, size: [f32; N]) {
    let sides = (0..2 * N).filter(|&side| side != N + 1).map(|side| {
        let (mut half_extents, mut offset) = (size.map(|x| x / 2.0 + 1.0), size.map(|x| x / 2.0));
        half_extents[side % N] = 0.5;
        offset[side % N] = if side < N { -0.5 } else { size[side % N] + 0.5 };
        Collider::cuboid(half_extents).offset(offset)
    });
    world.spawn(&Body::fixed(), &sides.collect::<Vec<_>>()).unwrap();
}

/// A world with gravity and a tank, which is filled up to `size` with particles a diameter apart.
fn filled_tank(size: [f32; N], particle: Particle) -> World {
    let mut world = world_with_gravity();
    add_tank(&mut world, array::from_fn(|axis| size[axis] * if axis == 1 { 4.0 } else { 1.0 }));
    world.fill_with_particles([0.0; N], size, &particle).unwrap();
    world
}

fn mean_height(world: &World) -> f32 {
    world.particle_positions().iter().map(|at| at[1]).sum::<f32>() / world.particle_count() as f32
}

fn particle_position(world: &World, particle: ParticleId) -> DVec3 {
    widen(world.particle_position(particle).unwrap())
}

fn particle_velocity(world: &World, particle: ParticleId) -> DVec3 {
    widen(world.particle_velocity(particle).unwrap())
}

fn max_speed(world: &World) -> f64 {
    world.particle_velocities().map(|velocity| widen(velocity).length()).max_by(f64::total_cmp).unwrap()
}

fn pile_height(world: &World) -> f32 {
    world.particle_positions().iter().map(|at| at[1]).max_by(f32::total_cmp).unwrap()
}

fn momentum(world: &World) -> DVec3 {
    let particles = world
        .particles()
        .map(|id| particle_velocity(world, id) * f64::from(world.particle_mass(id).unwrap()));
    particles
        .chain(world.bodies().map(|body| velocity(world, body) * f64::from(world.mass(body).unwrap())))
        .sum()
}

/// The deepest overlap of two particles, as a fraction of the smaller radius, found by brute force.
fn deepest_overlap(world: &World) -> f64 {
    let all: Vec<(DVec3, f64)> = world
        .particle_positions()
        .iter()
        .zip(world.particle_radii())
        .map(|(&at, radius)| (widen(at), radius.into()))
        .collect();
    let overlap = |(a, b): (&(DVec3, f64), &(DVec3, f64))| {
        (a.1 + b.1 - a.0.distance(b.0)) / if a.1 < b.1 { a.1 } else { b.1 }
    };
    let pairs = all.iter().enumerate().flat_map(|(index, a)| all[..index].iter().map(move |b| (a, b)));
    pairs.map(overlap).max_by(f64::total_cmp).unwrap()
}
