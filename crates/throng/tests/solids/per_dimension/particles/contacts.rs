//! Particles against each other, and under gravity, attractors, friction and damping.

use throng::{Simd, Threads};
use throng_exec::greater;

use super::{super::engine::Attractor, *};

/// The method of docs/particle-solver.md, applied to all pairs, with no grid and no neighbour lists.
struct Reference {
    /// Position, velocity, radius, mass and crowding.
    all: Vec<(DVec3, DVec3, f64, f64, f64)>,
    filters: Vec<[u32; 2]>,
}

impl Reference {
    fn substep(&mut self, h: f64) {
        let before = self.all.clone();
        for (index, (at, velocity, radius, mass, crowding)) in self.all.iter_mut().enumerate() {
            let mut velocity_change = DVec3::ZERO;
            let mut contacts: f64 = 0.0;
            let [layers, mask] = self.filters[index];
            for (other, filter) in before.iter().zip(&self.filters) {
                let offset = *at - other.0;
                let contact_distance_squared = (*radius + other.2) * (*radius + other.2);
                let squared = offset.length_squared();
                if squared > 0.0
                    && squared < contact_distance_squared
                    && layers & filter[1] != 0
                    && mask & filter[0] != 0
                {
                    let inverse_mass_sum = *crowding / *mass + other.4 / other.3;
                    velocity_change += offset
                        * (1.68 * (contact_distance_squared - squared)
                            / (contact_distance_squared + 3.0 * squared)
                            / inverse_mass_sum
                            / *mass
                            / h);
                    contacts += 1.0;
                }
            }
            let needed = greater(0.39 * contacts / N as f64, 1.0);
            let decay = if *crowding > 1.6 * needed { 1.0 / (1.0 + 4.0 * h) } else { 63.0 / 64.0 };
            *crowding = greater(*crowding * decay, needed);
            *velocity += velocity_change;
            *at +=
                (*velocity + velocity_change * [0.25, 1.4, 0.45].get(contacts as usize).unwrap_or(&0.25)) * h;
        }
    }
}

/// A missed contact leaves a particle's velocity unchanged, which is an error far larger than rounding.
#[test]
fn no_contact_is_missed_at_any_speed_size_or_place() {
    let rng = &mut rng(1);
    let mut struck = 0;
    for round in 0..48 {
        let spread: f32 = [1.0, 1.9, 10.0, 10.0][round % 4];
        let speed: f32 = [0.5, 3.0, 12.0][round / 4 % 3];
        let is_layered = round / 12 % 2 == 1;
        let is_scattered = round >= 24;
        let mut world = World::new();
        let mut reference = Reference { all: Vec::new(), filters: Vec::new() };
        let mut ids = Vec::new();
        for _ in 0..3000 {
            let radius = 2.0 * RADIUS / libm::powf(spread, rng.random());
            let far = if is_scattered {
                widen(xyz(-20.0, 7.0, 13.0)) * f64::from(rng.random_range(-1..2))
            } else {
                DVec3::ZERO
            };
            let at =
                widen(narrow(widen(random_vector(rng, by_dimension(1.0, 0.5) / spread.sqrt() + 0.2)) + far));
            if ids.len() < 300
                && reference
                    .all
                    .iter()
                    .all(|other| other.0.distance(at) > 1.001 * (other.2 + f64::from(radius)))
            {
                // The reference has only springs, which stop two particles only up to about a radius a
                // sub-step.
                let velocity = random_vector(rng, speed.clamp(0.0, 120.0 * radius));
                let mass: f32 = rng.random_range(1.0..3.0);
                let filter: [u32; 2] =
                    if is_layered { [rng.random_range(1..4), rng.random_range(1..4)] } else { [1, 1] };
                let particle = Particle::new(radius).position(narrow(at)).velocity(velocity).mass(mass);
                ids.push(add_particle(&mut world, particle.layers(filter[0]).mask(filter[1])));
                reference.all.push((at, widen(velocity), radius.into(), mass.into(), 1.0));
                reference.filters.push(filter);
            }
        }
        let start: Vec<DVec3> = reference.all.iter().map(|one| one.1).collect();
        // Few enough sub-steps that chaos has no time to grow.
        world.set_particle_substeps(6).unwrap();
        for _ in 0..2 {
            world.step(0.4 * DT).unwrap();
            (0..6).for_each(|_| reference.substep(f64::from(DT) / 15.0));
        }
        let errors =
            ids.iter().zip(&reference.all).map(|(&id, one)| particle_velocity(&world, id).distance(one.1));
        // Rounding may count a grazing contact in only one of the two solvers. That changes a particle's
        // crowding, and so changes a few velocities slightly.
        let worst = errors.max_by(f64::total_cmp).unwrap();
        assert!(worst < 0.02 * f64::from(speed), "round {round}: {worst}");
        struck += start
            .iter()
            .zip(&reference.all)
            .filter(|(start, one)| start.distance(one.1) > 0.1 * f64::from(speed))
            .count();
    }
    assert!(struck > 2000, "{struck}");
}

#[test]
fn collisions_keep_momentum_and_make_no_energy() {
    for friction in [0.0, 0.6] {
        let rng = &mut rng(2);
        let mut world = World::new();
        world.set_particle_friction(friction).unwrap();
        for particle in lattice(rng, 500, by_dimension(22, 8), 0.0) {
            add_particle(
                &mut world,
                particle.velocity(random_vector(rng, 3.0)).mass(libm::powf(100.0, rng.random())),
            );
        }
        let energy = |world: &World| -> f64 {
            world
                .particles()
                .map(|id| {
                    particle_velocity(world, id).length_squared()
                        * f64::from(world.particle_mass(id).unwrap())
                })
                .sum()
        };
        let before = momentum(&world);
        let most = energy(&world);
        for _ in 0..60 {
            run(&mut world, 1);
            assert!(energy(&world) <= most);
        }
        assert_close(momentum(&world), before, 1e-4 * before.length());
        assert!(energy(&world) < 0.9 * most);
    }
}

#[test]
fn a_pile_comes_to_rest_with_little_overlap_and_one_sort_a_step() {
    for friction in [0.0, 0.5] {
        let mut world = pit(by_dimension(14, 8));
        world.set_particle_friction(friction).unwrap();
        world.set_sleep_allowed(false);
        // Without friction, a few particles on top keep sliding for many seconds.
        let rests = (0..40).any(|_| {
            run(&mut world, 60);
            max_speed(&world) < 0.05
        });
        assert!(rests, "{friction}: {}", max_speed(&world));
        assert!(deepest_overlap(&world) < 0.05, "{friction}: {}", deepest_overlap(&world));
        assert_eq!(world.stats().particle_sorts, 1);
    }
}

#[test]
fn radii_that_differ_tenfold_make_a_stable_pile() {
    let rng = &mut rng(3);
    let mut world = world_with_gravity();
    add_pen(&mut world, by_dimension(1.0, 0.5));
    for _ in 0..1500 {
        let radius: f32 = if rng.random_ratio(1, 150) { 0.2 } else { 0.02 };
        add_particle(&mut world, Particle::new(radius).position(random_vector(rng, by_dimension(0.8, 0.3))));
    }
    world.set_particle_substeps(30).unwrap();
    world.set_particle_damping(0.5).unwrap();
    run(&mut world, 600);
    assert!(deepest_overlap(&world) < 0.5, "{}", deepest_overlap(&world));
    assert!(max_speed(&world) < 0.5, "{}", max_speed(&world));
}

#[test]
fn friction_holds_a_heap_that_would_otherwise_flow_away() {
    let heights: [[f32; 2]; 2] = [0.0, 0.7].map(|friction| {
        let (mut world, _) = world_with_floor();
        world.set_particle_friction(friction).unwrap();
        world
            .spawn_particles(&lattice(&mut rng(4), by_dimension(400, 1500), by_dimension(16, 10), 0.0))
            .unwrap();
        [300, 600].map(|steps| {
            run(&mut world, steps);
            pile_height(&world)
        })
    });
    assert!(heights[0][1] < 2.0 * RADIUS, "{heights:?}");
    assert!(heights[1][1] > 10.0 * RADIUS && heights[1][1] > 0.98 * heights[1][0], "{heights:?}");
}

#[test]
fn gravity_damping_and_orbits_match_the_textbook() {
    let mut world = world_with_gravity();
    let particle = add_particle(&mut world, particle_at([0.0; N]));
    run(&mut world, 60);
    assert_near(particle_position(&world, particle).y, -0.5 * GRAVITY, 0.003);

    world.set_gravity([0.0; N]).unwrap();
    world.set_particle_damping(2.0).unwrap();
    run(&mut world, 60);
    assert_near(particle_velocity(&world, particle).y, -GRAVITY * libm::expf(-2.0), 0.005);

    world.set_particle_damping(0.0).unwrap();
    world.add_attractor(&Attractor::inverse_square([0.0; N], 40.0, 0.1)).unwrap();
    world.set_particle_position(particle, xy(1.0, 0.0)).unwrap();
    world.set_particle_velocity(particle, xy(0.0, 40.0_f32.sqrt())).unwrap();
    for _ in 0..100 {
        run(&mut world, 60);
        assert_near(particle_position(&world, particle).length(), 1.0, 0.01);
    }
}

#[test]
fn a_thousand_particles_at_one_point_spread_out_slowly() {
    for scatter in [0.0, 0.5] {
        let rng = &mut rng(5);
        let mut world = World::new();
        for _ in 0..1000 {
            add_particle(
                &mut world,
                particle_at(random_vector(rng, 1.0).map(|part| 1.0 + part * scatter * RADIUS)),
            );
        }
        for step in 0..240 {
            run(&mut world, 1);
            assert!(max_speed(&world) < 50.0 * f64::from(RADIUS), "step {step}: {}", max_speed(&world));
        }
        assert!(deepest_overlap(&world) < 0.02, "{}", deepest_overlap(&world));
    }
}

#[test]
fn steps_of_uneven_length_leave_a_pile_at_rest() {
    let rng = &mut rng(6);
    let mut world = resting_pit(6);
    for step in 0..200 {
        world
            .step(if step % 20 == 0 { [0.0, 1e-20, 1e-6][step % 3] } else { DT * rng.random_range(0.3..1.5) })
            .unwrap();
        assert!(max_speed(&world) < 0.5, "step {step}: {}", max_speed(&world));
    }
}

#[test]
fn long_frames_crush_no_pile() {
    let mut world = resting_pit(8);
    for dt in [0.25, 0.1, DT, 1.0, DT] {
        world.step(dt).unwrap();
        assert!(
            max_speed(&world) < 0.5 && deepest_overlap(&world) < 0.06,
            "{dt}: {}",
            deepest_overlap(&world)
        );
    }
}

#[test]
fn particles_squeezed_into_one_corner_separate() {
    for (count, gravity) in [(20, 10.0), (2, 100.0), (20, 100.0)] {
        let mut world = World::new();
        world.set_gravity([-gravity; N]).unwrap();
        add_pen(&mut world, 0.5);
        world.spawn_particles(&vec![particle_at([-0.45; N]); count]).unwrap();
        run(&mut world, 400);
        assert!(deepest_overlap(&world) < 0.2, "{count}, {gravity}: {}", deepest_overlap(&world));
    }
}

#[test]
fn a_crowd_that_passes_through_itself_hides_no_contact() {
    for mask in [0, 4] {
        let mut world = World::new();
        let first = add_particle(&mut world, particle_at(xy(-0.3, 0.0)).velocity(xy(1.0, 0.0)));
        world.spawn_particles(&vec![particle_at([0.0; N]).layers(2).mask(mask); 20_000]).unwrap();
        let second = add_particle(&mut world, particle_at([0.0; N]));
        run(&mut world, 20);
        assert_within(particle_velocity(&world, first).x, 0.5, 0.01);
        assert_within(particle_velocity(&world, second).x, 0.5, 0.01);
    }
}

#[test]
#[ignore = "slow"]
fn threads_simd_user_data_and_shrinking_do_not_change_the_hash() {
    let hash = |threads: Threads, simd: Simd, data: u64| {
        let rng = &mut rng(7);
        let mut world = world_with_gravity();
        world.set_threads(threads);
        world.set_simd(simd);
        world.set_particle_friction(0.3).unwrap();
        add_pen(&mut world, 8.0);
        for index in 0..60 {
            let body = if index % 3 == 0 {
                Body::dynamic()
            } else {
                Body::kinematic().velocity(random_vector(rng, 1.0))
            };
            let collider = Collider::new(random_shape(rng, 0.5)).trigger(index % 3 == 1);
            spawn(&mut world, body.position(random_vector(rng, by_dimension(7.0, 2.0))), collider);
        }
        for step in 0..12 {
            for _ in 0..1000 {
                let particle = Particle::new(rng.random_range(0.01..0.06))
                    .layers(rng.random_range(1..4))
                    .user_data(data);
                add_particle(
                    &mut world,
                    particle
                        .position(random_vector(rng, by_dimension(7.0, 2.0)))
                        .velocity(random_vector(rng, 3.0)),
                );
            }
            let leaving: Vec<ParticleId> = world.particles().step_by(97).collect();
            world.despawn_particles(&leaving).unwrap();
            run(&mut world, 2);
            if data > 0 && step % 4 == 0 {
                world.shrink_to_fit();
            }
        }
        world.state_hash()
    };
    let expected = hash(Threads::single(), Simd::Auto, 0);
    assert_eq!(hash(Threads::single(), Simd::Baseline, 7), expected);
    #[cfg(feature = "parallel")]
    assert_eq!(hash(Threads::new(3).unwrap(), Simd::Auto, 0), expected);
}

#[test]
fn every_particle_of_a_crowd_on_one_spot_meets_what_strikes_it() {
    for (radius, mask) in [(0.2 * RADIUS, u32::MAX), (RADIUS, 2), (3.0 * RADIUS, u32::MAX)] {
        let mut world = World::new();
        let crowd =
            world.spawn_particles(&vec![particle_at([0.0; N]).layers(2).mask(1).mass(1e-3); 500]).unwrap();
        add_particle(
            &mut world,
            Particle::new(radius).position(xy(-0.4, 0.0)).velocity(xy(1.0, 0.0)).mask(mask).mass(100.0),
        );
        run(&mut world, 40);
        let struck = crowd.iter().filter(|&&id| particle_velocity(&world, id).x > 0.9).count();
        assert_eq!(struck, 500, "{radius}");
    }
}

#[test]
fn two_particles_part_by_the_restitution_at_any_speed() {
    let rng = &mut rng(8);
    for round in 0..240 {
        let restitution: f32 = [0.0, 0.0, 0.3, 0.6, 0.9, 1.0][round % 6];
        let (radius, speed) =
            (libm::powf(10.0, rng.random_range(-2.5..0.0)), libm::powf(10.0, rng.random_range(-0.5..2.7)));
        let masses: [f32; 2] = [1.0, libm::powf(10.0, rng.random_range(-1.0..1.0))];
        let mut world = World::new();
        world.set_particle_restitution(restitution).unwrap();
        let gap = 2.0 * radius + speed * DT * rng.random_range(1.0..2.0);
        let first = add_particle(
            &mut world,
            Particle::new(radius).position(xy(-gap, 0.0)).velocity(xy(speed, 0.0)).mass(masses[0]),
        );
        let second = add_particle(&mut world, Particle::new(radius).mass(masses[1]));
        run(&mut world, 6);
        let parting =
            (particle_velocity(&world, second) - particle_velocity(&world, first)).x / f64::from(speed);
        assert!(
            (parting - f64::from(restitution)).abs() < 0.06,
            "round {round}: {parting} for {restitution}"
        );
        assert!(particle_position(&world, second).x > particle_position(&world, first).x, "round {round}");
        assert_near(momentum(&world).x, speed, 1e-4);
    }
}

#[test]
fn a_grain_that_lands_on_another_does_not_spring_back() {
    for (radius, drop) in [(0.005, 0.3), (0.05, 2.0), (0.05, 20.0), (0.5, 5.0)] {
        let (mut world, _) = world_with_floor();
        add_particle(&mut world, Particle::new(radius).position(xy(0.0, radius)));
        let upper = add_particle(&mut world, Particle::new(radius).position(xy(0.0, 3.0 * radius + drop)));
        run(&mut world, ((2.0 * drop / GRAVITY).sqrt() / DT) as usize + 1);
        for _ in 0..60 {
            run(&mut world, 1);
            let rise = particle_position(&world, upper).y as f32 - 3.0 * radius;
            assert!((-0.5 * radius..0.03 * drop).contains(&rise), "{radius}, {drop}: {rise}");
        }
    }
}

#[test]
fn a_loose_block_that_is_dropped_hardly_rebounds() {
    let mut world = world_with_gravity();
    add_tank(&mut world, xyz(1.0, 6.0, 0.5));
    let rng = &mut rng(9);
    for id in
        world.fill_with_particles(xy(0.0, 2.0), xyz(1.0, 3.5, 0.5), &Particle::new(1.2 * RADIUS)).unwrap()
    {
        let at = particle_position(&world, id) + widen(random_vector(rng, 0.19 * RADIUS));
        world.set_particle_position(id, narrow(at)).unwrap();
        world.set_particle_radius(id, RADIUS).unwrap();
    }
    let heights: Vec<f32> = (0..100).map(|_| (run(&mut world, 1), mean_height(&world)).1).collect();
    let landed =
        (1..heights.len()).find(|&step| heights[step] > heights[step - 1]).unwrap_or(heights.len() - 1);
    let rebound = heights[landed..].iter().copied().max_by(f32::total_cmp).unwrap() - heights[landed - 1];
    assert!(rebound < 0.2, "{rebound}");
}

#[test]
fn a_bullet_stops_in_a_pile() {
    for speed in [30.0, 300.0, 3000.0] {
        let mut world = pit(8);
        run(&mut world, 120);
        let surface = pile_height(&world);
        let bullet = add_particle(&mut world, particle_at(xy(0.013, 0.9)).velocity(xy(0.0, -speed)));
        world.set_particle_impact_speed(Some(0.3 * speed)).unwrap();
        for _ in 0..4 {
            run(&mut world, 1);
            assert!(
                world.particle_impacts().all(|impact| impact.particle != bullet || impact.point[1] > surface),
                "{speed}"
            );
        }
    }
}

#[test]
fn one_odd_particle_far_away_costs_a_pile_no_sorts_and_no_substeps() {
    let work = |odd: Option<Particle>| {
        let mut world = pit(8);
        world.set_sleep_allowed(false);
        world.set_particle_friction(0.5).unwrap();
        run(&mut world, 240);
        odd.into_iter().for_each(|odd| _ = add_particle(&mut world, odd.position(xy(50.0, 0.0))));
        (0..30).fold([0, 0], |[sorts, substeps], _| {
            run(&mut world, 1);
            [sorts + world.stats().particle_sorts, substeps + world.stats().particle_substeps]
        })
    };
    let plain = work(None);
    for odd in [
        Particle::new(RADIUS).velocity(xy(5.0, 0.0)),
        Particle::new(RADIUS).velocity(xy(500.0, 0.0)),
        Particle::new(1e-4),
    ] {
        let [sorts, substeps] = work(Some(odd));
        assert!(
            sorts <= plain[0] + 3 && substeps <= plain[1] + 3,
            "{odd:?}: {sorts} and {substeps}, against {plain:?}"
        );
    }
}

#[test]
fn a_heap_keeps_its_shape_on_a_moving_platform() {
    let heights = [0.0, 0.1, 2.0].map(|speed| {
        let mut world = world_with_gravity();
        world.set_particle_friction(0.7).unwrap();
        spawn(
            &mut world,
            Body::kinematic().position(xy(0.0, -1.0)).velocity(xy(speed, 0.0)),
            Collider::cuboid(xyz(50.0, 1.0, 50.0)),
        );
        let rng = &mut rng(4);
        for particle in lattice(rng, by_dimension(400, 1000), by_dimension(16, 10), 0.0) {
            add_particle(
                &mut world,
                particle.velocity(narrow(widen(xy(speed, 0.0)) + widen(random_vector(rng, 1.0)))),
            );
        }
        [240, 480].map(|steps| (run(&mut world, steps), mean_height(&world)).1)
    });
    assert!(
        heights.iter().all(|[early, late]| *early > 0.8 * heights[0][0] && *late > 0.92 * early),
        "{heights:?}"
    );
}

#[test]
fn a_packed_block_of_sand_that_lands_flat_does_not_spring_back() {
    let mut world = world_with_gravity();
    add_tank(&mut world, [6.0; N]);
    world.set_particle_friction(0.6).unwrap();
    world.fill_with_particles([2.0; N], xyz(3.0, 4.0, 2.6), &Particle::new(RADIUS)).unwrap();
    // It falls by 2 m in 38 steps, and standing on the floor it has its centre at 1 m.
    run(&mut world, 42);
    for _ in 0..90 {
        run(&mut world, 1);
        assert!(mean_height(&world) < 1.3, "{}", mean_height(&world));
    }
}

#[test]
fn a_cloud_from_one_spot_spreads_without_more_substeps() {
    let mut world = World::new();
    world.spawn_particles(&vec![particle_at([0.0; N]); 3000]).unwrap();
    for _ in 0..360 {
        world.step(DT).unwrap();
        assert!(world.stats().particle_substeps <= 8);
    }
    let places: Vec<DVec3> = world.particle_positions().iter().map(|&place| widen(place)).collect();
    let is_clear = |(index, a): (usize, &DVec3)| {
        places[..index].iter().all(|b| a.distance(*b) > 1.8 * f64::from(RADIUS))
    };
    assert!(places.iter().enumerate().all(is_clear));
}
