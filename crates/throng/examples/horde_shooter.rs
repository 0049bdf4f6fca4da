//! 50,000 particles chase a player round walls, while the player fires 600 bullets a second.
//!
//! Each bullet is a swept trigger. It hurts the first enemy on its path, unless it hits a wall first. Enemies
//! that die respawn at the edge of the map.

use std::{
    f32::consts::TAU,
    time::{Duration, Instant},
};

use throng::{
    BodyId, Error, Thing,
    d2::{Body, Collider, Particle, QueryFilter, SweptHit, World},
};

const DT: f32 = 1.0 / 60.0;
const FRAMES: u32 = 300;
const ENEMIES: u32 = 50_000;
const ENEMY_RADIUS: f32 = 0.25; // m
const ENEMY_SPEED: f32 = 4.0; // m/s
/// How many hits kill an enemy. Each particle keeps its remaining health in its user data.
const HEALTH: u64 = 2;
/// Each gun fires once a frame.
const GUNS: u32 = 10;
const BULLET_RADIUS: f32 = 0.05; // m
const BULLET_SPEED: f32 = 300.0; // m/s, or the width of ten enemies in each step
const BULLET_LIFE: u32 = 20; // frames

// The collision layers, one bit each.
const WALL: u32 = 1;
const ENEMY: u32 = 2;
const PLAYER: u32 = 4;
const BULLET: u32 = 8;

fn polar(radius: f32, angle: f32) -> [f32; 2] {
    [radius * libm::cosf(angle), radius * libm::sinf(angle)]
}

/// A point at `radius` from the origin, turned by `n` golden angles. Such points spread evenly, like the
/// seeds of a sunflower.
fn spiral_point(n: u32, radius: f32) -> [f32; 2] {
    polar(radius, (f64::from(n) * 0.381_966_011_25).fract() as f32 * TAU)
}

fn enemy(position: [f32; 2]) -> Particle {
    Particle::new(ENEMY_RADIUS).position(position).layers(ENEMY).user_data(HEALTH)
}

/// Steers every enemy towards `target`.
fn steer(world: &mut World, target: [f32; 2], velocities: &mut Vec<[f32; 2]>) -> Result<(), Error> {
    velocities.clear();
    velocities.extend(world.particle_positions().iter().map(|at| {
        let to = [target[0] - at[0], target[1] - at[1]];
        let scale = ENEMY_SPEED / (to[0] * to[0] + to[1] * to[1] + 1e-6).sqrt();
        to.map(|part| part * scale)
    }));
    world.steer_particles(velocities, 3.0 * ENEMY_SPEED * DT)
}

/// The first hit of each bullet in the last step, on a wall or on an enemy.
fn first_hits(world: &World) -> Vec<SweptHit> {
    let mut hits: Vec<SweptHit> = world.swept_hits().collect();
    hits.dedup_by_key(|hit| hit.trigger.body);
    hits
}

fn main() -> Result<(), Error> {
    let mut world = World::new();
    for n in 0..300 {
        let place = Body::fixed().position(spiral_point(n, 6.0 * (n as f32 + 1.0).sqrt())).rotation(n as f32);
        world.spawn(&place, &[Collider::cuboid([2.0, 0.1]).layers(WALL)])?;
    }
    let player = world.spawn(&Body::kinematic(), &[Collider::ball(0.5).layers(PLAYER)])?;
    let horde: Vec<Particle> =
        (0..ENEMIES).map(|n| enemy(spiral_point(n, (400.0 + 0.3 * n as f32).sqrt()))).collect();
    world.spawn_particles(&horde)?;
    let shot = [Collider::ball(BULLET_RADIUS).trigger(true).swept(true).layers(BULLET).mask(WALL | ENEMY)];

    // Each bullet in flight, with the frame in which it was fired and the point that it was fired from.
    let mut bullets: Vec<(BodyId, u32, [f32; 2])> = Vec::new();
    let mut velocities: Vec<[f32; 2]> = Vec::new();
    let mut wounds = 0;
    let mut kills = 0;
    let mut stopped = 0;
    let start = Instant::now();
    let mut total_step_time = Duration::ZERO;
    for frame in 0..FRAMES {
        world.set_velocity(player, polar(2.0, frame as f32 * DT))?;
        let muzzle = world.position(player)?;
        steer(&mut world, muzzle, &mut velocities)?;
        for gun in 0..GUNS {
            let bullet =
                Body::kinematic().position(muzzle).velocity(spiral_point(frame * GUNS + gun, BULLET_SPEED));
            bullets.push((world.spawn(&bullet, &shot)?, frame, muzzle));
        }

        world.step(DT)?;
        total_step_time += world.stats().times.total;

        for SweptHit { trigger, thing, time, .. } in first_hits(&world) {
            let bullet = trigger.body;
            // This check is not part of the game: a ray from the muzzle must meet no wall before the hit.
            let &(_, fired, from) = bullets.iter().find(|entry| entry.0 == bullet).expect("it is in flight");
            let flown = ((frame - fired) as f32 * DT + time) * BULLET_SPEED;
            let walls = QueryFilter::new().mask(WALL);
            assert_eq!(
                world.cast_ray(from, world.velocity(bullet)?, flown, walls)?,
                None,
                "shot through a wall"
            );
            world.despawn(bullet)?;

            let Thing::Particle { particle: victim, .. } = thing else {
                stopped += 1;
                continue;
            };
            match world.particle_data(victim) {
                Err(_) => {} // Another bullet has already killed this enemy.
                Ok(1) => {
                    world.despawn_particle(victim)?;
                    world.spawn_particle(&enemy(spiral_point(kills, 130.0)))?;
                    kills += 1;
                }
                Ok(health) => {
                    world.set_particle_data(victim, health - 1)?;
                    wounds += 1;
                }
            }
        }
        bullets.retain(|entry| world.contains_body(entry.0));
        for (bullet, ..) in bullets.extract_if(.., |entry| frame - entry.1 >= BULLET_LIFE) {
            world.despawn(bullet)?;
        }
    }

    let game_time = (start.elapsed() - total_step_time) / FRAMES;
    let step_time = total_step_time / FRAMES;
    println!("{} shots: {wounds} wounds, {kills} kills, {stopped} stopped by walls", FRAMES * GUNS);
    println!("a frame of {ENEMIES} enemies: {game_time:.2?} in the game, {step_time:.2?} in the step");
    assert_eq!(world.particle_count(), ENEMIES as usize);
    assert!(kills > 100 && stopped > 100);
    Ok(())
}
