//! Invalid input, which is refused, and extreme input, which must do no harm.

use super::{super::engine::Attractor, *};

#[test]
fn bad_input_is_refused_by_name_and_changes_nothing() {
    let mut world = pit(2);
    let mut other = World::new();
    let id = world.particles().next().unwrap();
    let foreign = add_particle(&mut other, particle_at([0.0; N]));
    let before = world.state_hash();
    let nan = [f32::NAN; N];
    let good = particle_at([0.0; N]);
    let mut velocities = vec![[1.0; N]; world.particle_count()];
    velocities[7] = nan;
    let refusals = [
        (world.spawn_particle(&particle_at(nan)).map(drop), "position is NaN"),
        (world.spawn_particle(&good.velocity([f32::INFINITY; N])).map(drop), "velocity is NaN or infinite"),
        (world.spawn_particle(&Particle::new(0.0)).map(drop), "radius must be"),
        (world.spawn_particle(&good.mass(0.0)).map(drop), "mass must be"),
        (world.spawn_particles(&[good, Particle::new(f32::NAN)]).map(drop), "particle 1: the radius"),
        (world.despawn_particles(&[id, foreign]), "particle 1: the particle handle belongs to another world"),
        (world.set_particle_position(id, nan), "position"),
        (world.set_particle_velocity(id, nan), "velocity"),
        (world.set_particle_radius(id, -1.0), "radius"),
        (world.set_particle_mass(id, f32::NAN), "mass"),
        (world.write_particle_velocities(&velocities), "particle 7: the velocity"),
        (world.write_particle_velocities(&velocities[..3]), "3 values were given"),
        (world.set_particle_substeps(0), "sub-steps"),
        (world.set_particle_friction(f32::NAN), "friction"),
        (world.set_particle_damping(-1.0), "damping"),
        (world.set_particle_restitution(1.5), "restitution"),
        (world.set_water_viscosity(101.0), "viscosity"),
        (world.set_water_tension(-1.0), "tension"),
        (world.set_particle_impact_speed(Some(f32::NAN)), "impact speed"),
        (world.spawn_particle(&Particle::water(0.1).density(0.0)).map(drop), "density"),
        (world.steer_particles(&velocities, 1.0), "particle 7: the velocity"),
        (world.steer_particles(&vec![[0.0; N]; velocities.len()], -1.0), "change of velocity"),
        (world.fill_with_particles([0.0; N], [1e6; N], &good).map(drop), "number of particles in the box"),
        (world.particles_in_box([1.0; N], [0.0; N], 1, &mut Vec::new()), "box's size"),
        (world.particles_in_radius(nan, 1.0, 1, &mut Vec::new()), "point"),
    ];
    for (outcome, words) in refusals {
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
    assert_eq!(world.state_hash(), before);
}

#[test]
fn particles_that_fly_off_do_not_affect_others() {
    let mut world = resting_pit(6);
    let pile: Vec<(ParticleId, DVec3)> =
        world.particles().map(|id| (id, particle_position(&world, id))).collect();
    for far in [1e10, -1e18, 1e18, 1e30, 1e30, f32::MAX, f32::MIN] {
        add_particle(&mut world, particle_at([far; N]).velocity([far; N]));
        add_particle(&mut world, particle_at(xy(5.0, 5.0)).velocity(xy(far.abs(), 0.0)));
    }
    run(&mut world, 60);
    let moved: f64 = pile.iter().map(|&(id, before)| particle_position(&world, id).distance(before)).sum();
    assert!(moved / (pile.len() as f64) < 0.1 * f64::from(RADIUS), "{moved}");
    assert!(pile.iter().all(|&(id, _)| particle_velocity(&world, id).length() < 0.3));
    assert!(world.particle_positions().as_flattened().iter().all(|part| part.is_finite()));
}

#[test]
#[ignore = "slow"]
fn no_mix_of_extremes_makes_a_nan_or_a_panic() {
    let rng = &mut rng(1);
    let random_magnitude = |rng: &mut Pcg32, most: f32| {
        libm::powf(
            10.0,
            if rng.random() { rng.random_range(-1.0..1.0) } else { rng.random_range(-most..most) },
        )
    };
    for round in 0..400 {
        let vector = |rng: &mut Pcg32| -> [f32; N] {
            let extent = random_magnitude(rng, 38.0);
            random_vector(rng, extent)
        };
        let mut world = World::new();
        world.set_gravity(vector(rng)).unwrap();
        world.set_particle_friction(if round % 2 == 0 { 0.0 } else { random_magnitude(rng, 3.0) }).unwrap();
        world.set_particle_damping(if round % 3 == 0 { random_magnitude(rng, 38.0) } else { 0.0 }).unwrap();
        world
            .add_attractor(&Attractor::inverse_square(
                vector(rng),
                random_magnitude(rng, 38.0),
                random_magnitude(rng, 9.0),
            ))
            .unwrap();
        for kind in [
            Body::fixed(),
            Body::kinematic().velocity(vector(rng)),
            Body::dynamic().velocity(vector(rng)),
            Body::dynamic(),
        ] {
            let size = random_magnitude(rng, 7.0);
            let collider = Collider::new(random_shape(rng, size))
                .density(random_magnitude(rng, 20.0))
                .restitution(rng.random());
            spawn(
                &mut world,
                kind.position(vector(rng)),
                collider.trigger(rng.random_ratio(1, 4)).swept(true),
            );
        }
        for _ in 0..30 {
            let kind = if round % 4 > rng.random_range(0..3) { Particle::water } else { Particle::new };
            let particle = kind(random_magnitude(rng, 9.0)).position(vector(rng)).velocity(vector(rng));
            add_particle(
                &mut world,
                if rng.random() { particle } else { particle.mass(random_magnitude(rng, 12.0)) },
            );
        }
        for _ in 0..5 {
            world.step(DT * random_magnitude(rng, 30.0)).unwrap();
            let bodies = world
                .bodies()
                .flat_map(|body| [world.position(body).unwrap(), world.velocity(body).unwrap()]);
            let all =
                world.particle_positions().iter().copied().chain(world.particle_velocities()).chain(bodies);
            assert!(all.flatten().all(f32::is_finite), "round {round}");
        }
    }
}

#[test]
fn a_graze_at_ten_billion_metres_a_second_stays_finite() {
    let mut world = world_with_gravity();
    world.set_particle_substeps(1).unwrap();
    let post = Collider::capsule(xy(0.669_973_13, 0.287_552_48), xy(0.650_736_7, -0.783_947_7), 0.248_445_5);
    spawn(
        &mut world,
        Body::fixed().position(xy(-0.092_369_2, -0.694_536_7)).rotation(about_z(0.010_456_681)),
        post,
    );
    let particle = Particle::new(0.210_725_55).position(xy(0.112_045_17, -0.844_520_75));
    let id = add_particle(&mut world, particle.velocity(xy(-74_939_280.0, -9_999_439_000.0)));
    run(&mut world, 1);
    assert!(particle_position(&world, id).is_finite());
}

/// Testing all pairs of these particles would take five billion tests.
#[test]
fn a_hundred_thousand_at_one_point_take_a_step() {
    let mut world = World::new();
    world.spawn_particles(&vec![particle_at([0.0; N]); 100_000]).unwrap();
    run(&mut world, 2);
    assert!(max_speed(&world) < 100.0 * f64::from(RADIUS), "{}", max_speed(&world));
}
