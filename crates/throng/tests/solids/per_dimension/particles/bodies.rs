//! Particles and dynamic bodies pushing each other.

use super::*;

#[test]
fn a_hail_on_a_free_body_keeps_momentum_and_angular_momentum() {
    let rng = &mut rng(1);
    for round in 0..48_u8 {
        let mut world = World::new();
        world.set_particle_friction(f32::from(round % 2) * 0.5).unwrap();
        let collider =
            Collider::new(shape_of_kind(rng, round / 2 % KINDS, 0.5)).restitution(f32::from(round % 3) / 2.0);
        let mass: f32 = [0.1, 3.0, 100.0, 3.0][usize::from(round / 12)];
        let body = spawn(&mut world, body_at(0.0, 0.0).rotation(random_rotation(rng)).mass(mass), collider);
        let speed: f32 = if round < 36 { 4.0 } else { 100.0 };
        for particle in lattice(rng, by_dimension(40, 120), 8, 0.8) {
            add_particle(&mut world, particle.velocity(xy(0.0, -speed)).mass(0.05));
        }
        let total_angular_momentum = |world: &World| {
            let own =
                widen(world.center_of_mass(body).unwrap()).cross(velocity(world, body)) * f64::from(mass);
            let particles = world
                .particles()
                .map(|id| particle_position(world, id).cross(particle_velocity(world, id)) * 0.05);
            own + angular_momentum(world, body) + particles.sum::<DVec3>()
        };
        let before = [momentum(&world), total_angular_momentum(&world)];
        run(&mut world, (160.0 / speed) as usize + 1);
        assert!(
            velocity(&world, body).length() as f32 * mass
                > 0.02 * before[0].length() as f32 * if mass < 1.0 { 0.1 } else { 1.0 },
            "round {round}"
        );
        assert_close(momentum(&world), before[0], 1e-3 * before[0].length());
        // The tolerance is loose, because friction acts at a particle's surface but particles cannot rotate.
        assert_close(
            total_angular_momentum(&world),
            before[1],
            if round < 36 { 0.05 } else { 0.1 } * before[0].length(),
        );
    }
}

#[test]
fn an_elastic_hit_wakes_a_body_and_gives_it_the_textbook_velocity() {
    let mut world = World::new();
    let body = spawn(&mut world, body_at(0.0, 0.0).mass(3.0), elastic(Collider::ball(0.5)));
    run(&mut world, 60);
    assert!(world.is_sleeping(body).unwrap());
    let particle = add_particle(&mut world, particle_at(xy(-2.0, 0.0)).velocity(xy(200.0, 0.0)).mass(1.0));
    run(&mut world, 1);
    assert!(!world.is_sleeping(body).unwrap());
    assert_near(velocity(&world, body).x, 100.0, 1e-3);
    assert_near(particle_velocity(&world, particle).x, -100.0, 1e-3);
}

#[test]
fn a_light_body_rests_on_a_pile_and_a_heavy_one_sinks_in() {
    let heights: [f32; 2] = [0.3, 10.0].map(|density| {
        let mut world = pit(by_dimension(12, 8));
        run(&mut world, 60);
        let surface = pile_height(&world);
        let body = body_at(0.0, pile_height(&world) + 0.35);
        let body = spawn(&mut world, body, Collider::ball(0.3).density(density));
        run(&mut world, 480);
        assert!(
            speed(&world, body) < 0.05 && max_speed(&world) < 0.5,
            "{density}: {} {}",
            speed(&world, body),
            max_speed(&world)
        );
        let center = position(&world, body);
        assert!(
            world
                .particle_positions()
                .iter()
                .all(|&at| widen(at).distance(center) > 0.3 + 0.9 * f64::from(RADIUS))
        );
        height(&world, body) - surface
    });
    assert!(heights[0] > -0.1 && heights[1] < heights[0] - 0.3, "{heights:?}");
}

#[test]
fn a_heavy_load_presses_no_stack_into_the_floor() {
    for count in [1, 3] {
        let mut world = world_with_gravity();
        let mut shaft = walls(0.51, 5.0);
        shaft[1] = shaft[1].clone().enabled(false);
        world.spawn(&Body::fixed(), &shaft).unwrap();
        let plate = |level: u8| {
            spawn(
                &mut world,
                body_at(0.0, 0.2 * f32::from(level) - 0.41).mass(1.0),
                Collider::cuboid(xyz(0.5, 0.1, 0.5)),
            )
        };
        let plates: Vec<BodyId> = (0..count).map(plate).collect();
        let bottom = 0.2 * f32::from(count) - 0.5;
        let total = by_dimension(100, 600);
        for particle in lattice(&mut rng(2), total, 9, bottom) {
            add_particle(&mut world, particle.mass(50.0 / total as f32));
        }
        run(&mut world, 370);
        // The plates tremble under the grains, so their speed in any one step is a matter of chance.
        let mut mean_speed = 0.0;
        for _ in 0..30 {
            run(&mut world, 1);
            mean_speed +=
                plates.iter().map(|&plate| speed(&world, plate)).max_by(f32::total_cmp).unwrap() / 30.0;
            for (level, &plate) in plates.iter().enumerate() {
                assert_within(height(&world, plate), 0.2 * level as f32 - 0.41, 0.02);
            }
        }
        assert!(mean_speed < 0.1, "{count}: {mean_speed}");
        assert!(world.particle_positions().iter().all(|at| at[1] > bottom));
        assert!(max_speed(&world) < 0.5, "{count}: {}", max_speed(&world));
    }
}

#[test]
fn a_heavy_crate_rests_on_a_few_grains_on_the_floor() {
    let (mut world, _) = world_with_floor();
    world.set_particle_friction(0.5).unwrap();
    let corners = [(-0.4, -0.4), (0.4, -0.4), (0.0, 0.4)]
        .map(|(x, z)| add_particle(&mut world, particle_at(xyz(x, RADIUS, z))));
    let body = spawn(&mut world, body_at(0.0, 1.0).mass(1000.0), unit_box());
    run(&mut world, 300);
    assert_within(height(&world, body), 0.5 + 2.0 * RADIUS, 0.002);
    assert!(
        speed(&world, body) < 0.02 && corners.iter().all(|&id| particle_velocity(&world, id).length() < 0.02)
    );
}

#[test]
fn a_stream_moves_a_crate_only_if_it_beats_the_floors_friction() {
    // Sixty particles a second deliver `force` as momentum. Friction holds up to 6 N, although each impact
    // shifts the crate by 0.2 mm.
    for (force, slips) in [(3.0, false), (12.0, true)] {
        let (mut world, _) = world_with_floor();
        let body = spawn(&mut world, body_at(0.0, 0.25).mass(1.0), Collider::cuboid(xyz(0.5, 0.25, 0.5)));
        run(&mut world, 10);
        for _ in 0..60 {
            let particle = add_particle(
                &mut world,
                particle_at(xy(-0.7, 0.15)).velocity(xy(300.0, 0.0)).mass(force / 300.0 / 60.0),
            );
            run(&mut world, 1);
            world.despawn_particle(particle).unwrap();
        }
        let distance = position(&world, body).x;
        assert!(
            if slips { (2.0..3.3).contains(&distance) } else { distance.abs() < 0.02 },
            "{force}: {distance}"
        );
    }
}

#[test]
fn the_heavier_load_tips_a_seesaw() {
    let (mut world, _) = world_with_floor();
    spawn(&mut world, Body::fixed(), fulcrum());
    let plank = spawn(&mut world, body_at(0.0, 1.05).mass(2.0), Collider::cuboid(xyz(2.0, 0.05, 0.5)));
    world.set_particle_friction(1.0).unwrap();
    let loads = [(-1.5, 1.0), (1.5, 2.0)]
        .map(|(x, mass)| add_particle(&mut world, particle_at(xy(x, 1.1 + RADIUS)).mass(mass)));
    run(&mut world, 20);
    // The net torque of the two loads, divided by the inertia of the plank and both loads.
    let acceleration: f64 = 15.0 / (2.0 * 16.0 / 12.0 + 3.0 * 2.25);
    assert_near(angular_velocity(&world, plank).z, -acceleration / 3.0, 0.1);
    assert!(particle_position(&world, loads[0]).y > 1.2);
}
