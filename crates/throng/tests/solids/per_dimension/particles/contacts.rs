//! Particles against each other, and under gravity, attractors, friction and damping.

use throng::{Simd, Threads};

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
            *crowding = [1.0, *crowding * 63.0 / 64.0, 0.39 * contacts / N as f64]
                .into_iter()
                .max_by(f64::total_cmp)
                .unwrap();
            *velocity += velocity_change;
            *at += (*velocity + velocity_change * 0.25) * h;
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
                let velocity = random_vector(rng, speed);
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
    let mut world = pit(6);
    run(&mut world, 400);
    for step in 0..200 {
        world
            .step(if step % 20 == 0 { [0.0, 1e-20, 1e-6][step % 3] } else { DT * rng.random_range(0.3..1.5) })
            .unwrap();
        assert!(max_speed(&world) < 0.5, "step {step}: {}", max_speed(&world));
    }
}

#[test]
fn long_frames_crush_no_pile() {
    let mut world = pit(8);
    run(&mut world, 400);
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
        // This is the restitution that docs/guide/particles.md gives.
        assert_within((particle_velocity(&world, second) - particle_velocity(&world, first)).x, 0.75, 0.05);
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
