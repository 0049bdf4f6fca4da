//! A horde of 20,000 presses through a gate towards a keep, whose defenders shell it.
//!
//! Shows particles: spawning, steering them all at once, walls, a trigger, and a query by radius.

use throng::{
    Error, ParticleId,
    d2::{Body, Collider, Particle, World},
};

const KEEP: [f32; 2] = [0.0, 12.0];
const GATE: [f32; 2] = [0.0, 0.0];

/// In metres a second.
const PACE: f32 = 4.0;
/// The share of the way to the velocity that it wants which each takes in a step.
const EAGERNESS: f32 = 0.1;

/// The velocity that one at this position wants.
fn wish([x, y]: [f32; 2]) -> [f32; 2] {
    let goal: [f32; 2] = if y < GATE[1] - 1.0 { GATE } else { KEEP };
    let distance: f32 = libm::hypotf(goal[0] - x, goal[1] - y) + 0.01;
    [(goal[0] - x) / distance * PACE, (goal[1] - y) / distance * PACE]
}

fn main() -> Result<(), Error> {
    let mut world = World::new();
    let wall = |side: f32| Collider::capsule([5.0 * side, 0.0], [200.0 * side, 0.0], 0.5);
    world.spawn(&Body::fixed(), &[wall(-1.0), wall(1.0)])?;
    world.spawn(&Body::fixed().position(KEEP), &[Collider::ball(3.0).trigger(true)])?;
    let cart =
        world.spawn(&Body::dynamic().position([0.0, 3.0]).mass(40.0), &[Collider::cuboid([1.0, 0.6])])?;

    let recruit = |number: u32| -> Particle {
        let (column, rank): (f32, f32) = ((number % 200) as f32, (number / 200) as f32);
        let radius: f32 = if number.is_multiple_of(97) { 0.45 } else { 0.3 };
        Particle::new(radius).position([column - 99.5, -5.0 - rank]).user_data(number.into())
    };
    world.spawn_particles(&(0..20_000).map(recruit).collect::<Vec<_>>())?;

    let (mut velocities, mut leaving): (Vec<[f32; 2]>, Vec<ParticleId>) = (Vec::new(), Vec::new());
    let (mut arrived, mut shelled): (usize, usize) = (0, 0);
    for frame in 1..=600 {
        // Positions and velocities come in one order, and go back in it.
        velocities.clear();
        for (&position, [x, y]) in world.particle_positions().iter().zip(world.particle_velocities()) {
            let [wish_x, wish_y]: [f32; 2] = wish(position);
            velocities.push([x + (wish_x - x) * EAGERNESS, y + (wish_y - y) * EAGERNESS]);
        }
        world.write_particle_velocities(&velocities)?;

        world.step(1.0 / 60.0)?;

        leaving.clear();
        leaving.extend(world.particle_enters().map(|event| event.particle));
        arrived += leaving.len();
        world.despawn_particles(&leaving)?;
        if frame % 60 == 0 {
            world.particles_in_radius([0.0, -8.0], 4.0, u32::MAX, &mut leaving)?;
            shelled += leaving.len();
            world.despawn_particles(&leaving)?;
        }
    }

    println!("{arrived} reached the keep, {shelled} were shelled, {} are left", world.particle_count());
    println!("they shoved the cart to {:.1?}", world.position(cart)?);
    println!("last step: {:.2?}", world.stats().times.total);
    Ok(())
}
