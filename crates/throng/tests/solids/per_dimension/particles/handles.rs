//! Particle handles and properties survive the sorting of the particles.

use std::collections::BTreeMap;

use super::*;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Model {
    velocity: [f32; N],
    radius: f32,
    mass: f32,
    layers: u32,
    data: u64,
}

#[test]
fn a_handle_names_one_particle_through_sorts_spawns_and_removals() {
    let rng = &mut rng(1);
    let mut world = World::new();
    let mut models: BTreeMap<ParticleId, (Model, DVec3)> = BTreeMap::new();
    let mut gone: Vec<ParticleId> = Vec::new();
    for round in 0..200 {
        // The particles are alternately uniform and varied, so the engine adds and drops its per-particle
        // arrays.
        let is_varied = round / 25 % 2 == 1;
        let model = |rng: &mut Pcg32| {
            let kind: u8 = if is_varied { rng.random_range(1..9) } else { 1 };
            let velocity = random_vector(rng, 9.0);
            let radius = 0.02 * f32::from(kind);
            Model { velocity, radius, mass: f32::from(kind), layers: kind.into(), data: rng.random() }
        };
        for _ in 0..rng.random_range(0..30) {
            let new = model(rng);
            let at = random_vector(rng, 3.0);
            let particle = Particle::new(new.radius).position(at).velocity(new.velocity).mass(new.mass);
            models.insert(
                add_particle(&mut world, particle.layers(new.layers).mask(0).user_data(new.data)),
                (new, widen(at)),
            );
        }
        for (&id, (old, _)) in models.iter_mut().step_by(7) {
            *old = model(rng);
            world.set_particle_velocity(id, old.velocity).unwrap();
            world.set_particle_radius(id, old.radius).unwrap();
            world.set_particle_mass(id, old.mass).unwrap();
            world.set_particle_layers(id, old.layers).unwrap();
            world.set_particle_data(id, old.data).unwrap();
        }
        let leaving: Vec<ParticleId> =
            models.extract_if(.., |_, _| round == 120 || rng.random_ratio(1, 4)).map(|(id, _)| id).collect();
        world.despawn_particles(&leaving.repeat(2)).unwrap();
        gone.extend(leaving);
        world.set_particle_friction((round % 3) as f32).unwrap();
        run(&mut world, 1);

        assert_eq!(world.particle_count(), models.len());
        let rows = world
            .particles()
            .zip(world.particle_positions())
            .zip(world.particle_velocities().zip(world.particle_radii()));
        for ((id, &at), (velocity, radius)) in rows {
            let (model, expected) = models.get_mut(&id).unwrap();
            *expected += widen(model.velocity) * f64::from(DT);
            assert_close(widen(at), *expected, 1e-3);
            let mass = world.particle_mass(id).unwrap();
            let layers = world.particle_layers(id).unwrap();
            assert_eq!(
                Model { velocity, radius, mass, layers, data: world.particle_data(id).unwrap() },
                *model
            );
            assert_eq!(
                (world.particle_position(id), world.particle_velocity(id), world.particle_mask(id)),
                (Ok(at), Ok(velocity), Ok(0))
            );
        }
    }
    assert!(gone.iter().all(|&id| matches!(world.particle_position(id), Err(Error::StaleHandle { .. }))));
}

#[test]
fn velocities_are_written_in_the_order_of_the_positions() {
    let mut world = World::new();
    let ids = world.spawn_particles(&lattice(&mut rng(2), 100, 5, 0.0)).unwrap();
    run(&mut world, 1);
    let outward = world.particle_positions().to_vec();
    world.write_particle_velocities(&outward).unwrap();
    assert!(ids.iter().all(|&id| particle_velocity(&world, id) == particle_position(&world, id)));
}

#[test]
fn a_particle_weighs_as_a_ball_of_density_one() {
    let mut world = World::new();
    let particle = add_particle(&mut world, particle_at([0.0; N]));
    let body = spawn(&mut world, body_at(1.0, 0.0), Collider::ball(RADIUS));
    assert_eq!(world.particle_mass(particle), world.mass(body));
}
