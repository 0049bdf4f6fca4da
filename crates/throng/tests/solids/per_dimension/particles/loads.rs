//! Piles and loads, for which the particles choose their own sub-steps.

use super::*;

#[test]
fn a_deep_pile_of_fine_grains_needs_no_tuning() {
    for (radius, depth) in [(0.005, 60), (0.05, 150), (0.5, 30)] {
        let mut world = world_with_gravity();
        let side = by_dimension::<usize>(8, 4);
        let width = 2.3 * radius * side as f32;
        add_tank(&mut world, xyz(width, 4.0 * radius * depth as f32, width));
        let rng = &mut rng(1);
        for index in 0..depth * side.pow(N as u32 - 1) {
            let spot = (widen(cell(index, side)) + 0.5) * 2.3 + widen(random_vector(rng, 0.14));
            add_particle(&mut world, Particle::new(radius).position(narrow(spot * f64::from(radius))));
        }
        run(&mut world, 420);
        assert!(deepest_overlap(&world) < 0.15, "{radius}: {}", deepest_overlap(&world));
        assert!(max_speed(&world) < 1.0, "{radius}: {}", max_speed(&world));
    }
}

#[test]
fn a_heavy_particle_rests_on_light_ones() {
    for ratio in [1e2, 1e3, 1e4] {
        let mut world = world_with_gravity();
        add_tank(&mut world, xyz(0.101, 1.0, 0.101));
        world
            .fill_with_particles([5e-4; N], xyz(0.101, 0.301, 0.101), &Particle::new(RADIUS).mass(1.0))
            .unwrap();
        let heavy = add_particle(&mut world, particle_at(xyz(0.0505, 0.351, 0.0505)).mass(ratio));
        for _ in 0..180 {
            run(&mut world, 1);
            assert!(
                particle_position(&world, heavy).y > 0.27,
                "{ratio}: {}",
                particle_position(&world, heavy)
            );
        }
        assert!(deepest_overlap(&world) < 0.25, "{ratio}: {}", deepest_overlap(&world));
    }
}

#[test]
fn a_pile_that_slept_through_a_stiffening_wakes_calmly() {
    // Its columns are exact, so that none can topple by itself when the pile wakes.
    let mut world = filled_tank(xyz(2.0, 1.0, 2.0), Particle::new(RADIUS));
    world.set_particle_friction(0.5).unwrap();
    assert!((0..20).any(|_| (run(&mut world, 30), world.stats().moving_particles == 0).1));
    let (pile, before): (Vec<ParticleId>, u32) = (world.particles().collect(), world.particle_substeps());
    let heavy = add_particle(&mut world, particle_at(xy(50.0, 0.0)).mass(1e4));
    world.spawn_particles(&[particle_at(xy(60.0, 0.0)), particle_at(xy(70.0, 0.0))]).unwrap();
    run(&mut world, 60);
    assert!(world.particle_substeps() > 4 * before && world.is_particle_sleeping(pile[0]).unwrap());
    world.despawn_particle(heavy).unwrap();
    world.set_particle_velocity(pile[0], xy(1e-3, 0.0)).unwrap();
    for _ in 0..60 {
        run(&mut world, 1);
        let fastest =
            pile.iter().map(|&id| particle_velocity(&world, id).length()).max_by(f64::total_cmp).unwrap();
        assert!(fastest < 0.3, "{fastest}");
    }
}

#[test]
fn stiffening_under_a_heavy_lid_does_not_throw_it_off() {
    for (particle, ratio) in
        [(Particle::new(RADIUS), 30.0), (Particle::water(RADIUS), 3.0), (Particle::water(RADIUS), 30.0)]
    {
        let mut world = filled_tank(xyz(1.0, 0.8, 0.5), particle);
        let mass = ratio
            * world.particle_count() as f32
            * world.particle_mass(world.particles().next().unwrap()).unwrap();
        let body = Body::dynamic().position(xyz(0.5, 1.2, 0.25)).mass(mass);
        let lid = spawn(&mut world, body, Collider::cuboid(xyz(0.49, 0.2, 0.24)).friction(0.0));
        for step in 0..180 {
            run(&mut world, 1);
            let y = height(&world, lid);
            assert!((0.55..if step < 120 { 1.25 } else { 1.15 }).contains(&y), "{particle:?}, {ratio}: {y}");
        }
        assert!(height(&world, lid) > 0.85, "{particle:?}, {ratio}: {}", height(&world, lid));
    }
}

#[test]
fn a_closed_tank_that_is_overfilled_stays_whole_and_cheap() {
    for particle in [Particle::new(RADIUS), Particle::water(RADIUS)] {
        let rng = &mut rng(2);
        let mut world = world_with_gravity();
        add_pen(&mut world, by_dimension(0.5, 0.25));
        let body = spawn(&mut world, body_at(0.0, 0.0), cube(0.2).density(0.5));
        for _ in 0..240 {
            if world.particle_count() < 400 {
                world
                    .spawn_particles(&[(); 3].map(|()| particle.position(random_vector(rng, 0.15))))
                    .unwrap();
            }
            run(&mut world, 1);
            assert!(
                position(&world, body).abs().max_element() < 0.5,
                "{particle:?}: {}",
                position(&world, body)
            );
            assert!(world.particle_substeps() < 160, "{particle:?}: {}", world.particle_substeps());
        }
        assert!(world.particle_positions().as_flattened().iter().all(|x| x.abs() < 0.5));
    }
}

#[test]
fn sand_bears_a_heavy_lid_that_is_dropped_on_it() {
    let mut world = filled_tank(xyz(1.0, 0.8, 0.5), Particle::new(RADIUS));
    world.set_particle_friction(0.6).unwrap();
    let mass = 10.0 * world.particles().map(|id| world.particle_mass(id).unwrap()).sum::<f32>();
    let body = Body::dynamic().position(xyz(0.5, 1.2, 0.25)).mass(mass);
    let lid = spawn(&mut world, body, Collider::cuboid(xyz(0.49, 0.2, 0.24)).friction(0.0));
    for _ in 0..180 {
        run(&mut world, 1);
        assert!((0.8..1.25).contains(&height(&world, lid)), "{}", height(&world, lid));
    }
}
