//! Particles against static and kinematic colliders.

use super::*;

#[track_caller]
fn assert_inside(world: &World, frame: DQuat, half: f32, what: &str) {
    for &at in world.particle_positions() {
        assert!((frame.inverse() * widen(at)).abs().max_element() < f64::from(half), "{what}: {at:?}");
    }
}

#[test]
fn no_particle_leaves_a_pen_of_thin_walls_at_any_speed() {
    let rng = &mut rng(1);
    for round in 0..60_u16 {
        let mut world = world_with_gravity();
        let turn = if round < 20 { about_z(0.0) } else { random_rotation(rng) };
        let restitution = f32::from(round % 3) / 2.0;
        world
            .spawn(&Body::fixed().rotation(turn), &thin_walls(3.0).map(|wall| wall.restitution(restitution)))
            .unwrap();
        world.set_particle_substeps([15, 1][usize::from(round % 2)]).unwrap();
        world.set_particle_friction([0.0, 0.5][usize::from(round / 40)]).unwrap();
        let speed = libm::powf(
            10.0,
            [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0, 12.0, 20.0, 38.0][usize::from(round / 2 % 10)],
        );
        for _ in 0..100 {
            let particle = Particle::new(rng.random_range(0.005..0.1)).position(random_vector(rng, 1.5));
            add_particle(&mut world, particle.velocity(random_vector(rng, speed)));
        }
        for _ in 0..30 {
            run(&mut world, 1);
            assert_inside(&world, quaternion(turn), 3.0, &format!("round {round}"));
        }
    }
}

#[test]
fn no_particle_is_pressed_through_a_wall_by_weight_or_by_a_piston() {
    for (gravity, piston) in [(1e5, 0.0), (10.0, 1.0), (10.0, 50.0)] {
        let mut world = World::new();
        world.set_gravity(xy(0.3 * gravity, -gravity)).unwrap();
        world.spawn(&Body::fixed(), &thin_walls(0.5)).unwrap();
        let lid = Body::kinematic().position(xy(0.0, 1.5)).velocity(xy(0.0, -piston));
        spawn(&mut world, lid, Collider::cuboid([1.0; N]));
        world.spawn_particles(&lattice(&mut rng(2), by_dimension(64, 400), 8, -0.49)).unwrap();
        for _ in 0..150 {
            run(&mut world, 1);
            assert_inside(&world, DQuat::IDENTITY, 0.5, &format!("{gravity}, {piston}"));
        }
    }
}

#[test]
fn no_particle_is_pressed_through_the_tip_of_a_wedge() {
    for angle in [0.02, 0.2, 0.6] {
        let mut world = world_with_gravity();
        world.set_gravity(xy(0.0, -1000.0)).unwrap();
        for side in [-1.0, 1.0] {
            spawn(
                &mut world,
                Body::fixed().rotation(about_z(side * (angle - PI / 2.0) + PI * f32::from(side > 0.0))),
                thin_floor(-30.0, 30.0),
            );
        }
        for index in 0..40_u8 {
            add_particle(
                &mut world,
                particle_at(xy(0.0, 4.0 + 0.11 * f32::from(index))).velocity(xy(0.1, -100.0)),
            );
        }
        world.set_particle_damping(1.0).unwrap();
        for _ in 0..30 {
            run(&mut world, 1);
            // In 3D, some particles escape from the open ends of the wedge.
            for at in world.particle_positions().iter().filter(|&&at| widen(at).z.abs() < 29.0) {
                assert!(at[0].abs() < at[1] * libm::tanf(angle), "{angle}: {at:?}");
            }
        }
    }
}

#[test]
fn a_turning_drum_of_thin_walls_keeps_every_particle() {
    for rate in [1.0, 20.0] {
        let mut world = world_with_gravity();
        let drum = world
            .spawn(&Body::kinematic().angular_velocity(angular_about_z(rate)), &thin_walls(1.0))
            .unwrap();
        world.set_particle_friction(0.3).unwrap();
        world.spawn_particles(&lattice(&mut rng(3), 150, by_dimension(14, 8), -0.7)).unwrap();
        for _ in 0..200 {
            run(&mut world, 1);
            assert_inside(&world, orientation(&world, drum), 1.0, &format!("{rate}"));
        }
    }
}

#[test]
fn a_particle_meets_every_shape_where_its_surface_is() {
    let rng = &mut rng(4);
    let mut hits = 0;
    for round in 0..600_u16 {
        let mut world = World::new();
        let shape = shape_of_kind(rng, (round % u16::from(KINDS)) as u8, 0.5);
        let collider = Collider::new(shape).offset(random_vector(rng, 0.1)).rotation(random_rotation(rng));
        let body = spawn(&mut world, Body::fixed().rotation(random_rotation(rng)), collider);
        let hull = Hull::of(&world, collider_of(&world, body));
        let from = widen(random_direction(rng)) * 1.5;
        let translation = (widen(random_vector(rng, 0.5)) - from) * 2.0;
        let steps = [1, 2, 30][usize::from(round / 6 % 3)];
        let ball = Hull::new(&Shape::Ball { radius: RADIUS }, narrow(from), about_z(0.0));
        let given = translation / f64::from(DT) / steps as f64;
        let particle = add_particle(&mut world, particle_at(narrow(from)).velocity(narrow(given)));
        for _ in 0..steps {
            run(&mut world, 1);
            assert!(
                hull.separation(&Hull::point(narrow(particle_position(&world, particle))))
                    > 0.7 * f64::from(RADIUS),
                "round {round}"
            );
        }
        let separation = hull.sweep(&ball, translation).0;
        let change = particle_velocity(&world, particle).distance(given) / given.length();
        assert!(
            separation < 1e-4 || change < 1e-6,
            "round {round}: a miss by {separation} changed its course"
        );
        assert!(
            separation > -0.6 * f64::from(RADIUS) || change > 1e-3,
            "round {round}: it went {separation} deep"
        );
        hits += usize::from(change > 1e-3);
    }
    assert!((200..550).contains(&hits), "{hits}");
}

#[test]
fn a_particle_bounces_by_the_restitution_of_the_wall_and_then_rests() {
    for restitution in [0.0, 0.5, 0.8] {
        let mut world = world_with_gravity();
        spawn(&mut world, Body::fixed(), thin_floor(-5.0, 5.0).restitution(restitution));
        let particle = add_particle(&mut world, particle_at(xy(0.0, 2.0 + RADIUS)));
        run(&mut world, 39);
        let heights = (0..70).map(|_| (run(&mut world, 1), particle_position(&world, particle).y).1);
        assert_within(
            heights.max_by(f64::total_cmp).unwrap() - f64::from(RADIUS),
            2.0 * restitution * restitution,
            0.02,
        );
        run(&mut world, 600);
        assert_close(particle_position(&world, particle), DVec3::Y * f64::from(RADIUS), 1e-4);
        assert!(max_speed(&world) < 1e-3);
    }
}

#[test]
fn a_particle_slips_on_a_slope_only_beyond_the_angle_of_friction() {
    for slope in [0.38, 0.42] {
        let mut world = world_with_gravity();
        let angle = libm::atanf(slope);
        spawn(&mut world, Body::fixed().rotation(about_z(angle)), thin_floor(-5.0, 5.0).friction(0.8));
        world.set_particle_friction(0.2).unwrap();
        let start = rotated(quaternion(about_z(angle)), xy(0.0, RADIUS));
        let particle = add_particle(&mut world, particle_at(start));
        run(&mut world, 120);
        let expected = if slope > 0.4 { 2.0 * GRAVITY * libm::cosf(angle) * (slope - 0.4) } else { 0.0 };
        assert_within(particle_position(&world, particle).distance(widen(start)), expected, 0.01);
    }
}

#[test]
fn a_particle_slides_over_flush_tiles_without_a_hop() {
    let mut world = world_with_gravity();
    for tile in 0..100_u8 {
        spawn(
            &mut world,
            Body::fixed().position(xy(f32::from(tile) / 4.0, -0.125)),
            Collider::cuboid([0.125; N]),
        );
    }
    let particle = add_particle(&mut world, particle_at(xy(0.0, RADIUS)).velocity(xy(5.0, 0.0)));
    for _ in 0..290 {
        run(&mut world, 1);
        assert_within(particle_position(&world, particle).y, RADIUS, 1e-3);
    }
    assert_near(particle_velocity(&world, particle).x, 5.0, 0.001);
}

#[test]
fn a_moving_floor_carries_a_particle_and_a_fast_bat_strikes_one() {
    let mut world = world_with_gravity();
    world.set_particle_friction(0.6).unwrap();
    spawn(&mut world, Body::kinematic().velocity(xy(1.0, 0.5)), thin_floor(-5.0, 5.0));
    let rider = add_particle(&mut world, particle_at(xy(0.0, RADIUS)));
    run(&mut world, 60);
    assert_close(particle_velocity(&world, rider), widen(xy(1.0, 0.5)), 1e-3);

    let mut world = World::new();
    spawn(&mut world, Body::kinematic().velocity(xy(0.0, 300.0)), thin_floor(-1.0, 1.0).restitution(1.0));
    let ball = add_particle(&mut world, particle_at(xy(0.0, 2.0)));
    run(&mut world, 1);
    assert_near(particle_velocity(&world, ball).y, 600.0, 1e-3);
    assert!(particle_position(&world, ball).y > 5.0);
}

#[test]
fn a_particle_that_starts_in_a_wall_leaves_it_without_speed() {
    let (mut world, _) = world_with_floor();
    let particle = add_particle(&mut world, particle_at(xy(0.0, -0.6)));
    run(&mut world, 10);
    assert_close(particle_position(&world, particle), DVec3::Y * f64::from(RADIUS), 1e-4);
    assert!(max_speed(&world) < 1e-3);
}

#[test]
fn a_mask_holds_in_the_step_after_the_last_particle_with_another_has_gone() {
    let mut world = World::new();
    spawn(&mut world, Body::fixed(), thin_floor(-5.0, 5.0).layers(2));
    let masked = add_particle(&mut world, particle_at(xy(0.0, 0.01)).mask(1));
    let other = add_particle(&mut world, particle_at(xy(3.0, 3.0)).mask(2));
    run(&mut world, 1);
    world.despawn_particle(other).unwrap();
    run(&mut world, 1);
    assert_eq!(world.particle_position(masked).unwrap(), xy(0.0, 0.01));
}

#[test]
fn a_particle_passes_through_masked_trigger_and_disabled_colliders() {
    let mut world = world_with_gravity();
    let floors = [
        thin_floor(-5.0, 5.0).layers(2),
        thin_floor(-5.0, 5.0).trigger(true),
        thin_floor(-5.0, 5.0).enabled(false),
        thin_floor(-5.0, 5.0).mask(4),
        thin_floor(-5.0, 5.0).layers(7),
    ];
    for (level, floor) in floors.into_iter().enumerate() {
        spawn(&mut world, Body::fixed().position(xy(0.0, -(level as f32))), floor);
    }
    let particles = [(1, 2, 0.0), (4, 1, -3.0), (1, 1, -4.0)].map(|(layers, mask, floor)| {
        (add_particle(&mut world, particle_at(xy(floor, 1.0)).layers(layers).mask(mask)), floor)
    });
    run(&mut world, 120);
    particles.iter().for_each(|&(particle, floor)| {
        assert_within(particle_position(&world, particle).y, floor + RADIUS, 1e-3)
    });
}

#[test]
fn no_particle_passes_a_gap_narrower_than_itself() {
    let rng = &mut rng(5);
    for round in 0..200 {
        let (radius, speed) =
            (libm::powf(10.0, rng.random_range(-2.0..-0.5)), libm::powf(10.0, rng.random_range(0.0..3.0)));
        let half_gap = radius * [0.5, 0.8, 0.95, 1.05][round % 4];
        let mut world = World::new();
        for side in [-1.0, 1.0] {
            spawn(
                &mut world,
                Body::fixed().position(xy(0.0, side * (1.0 + half_gap))),
                Collider::cuboid(xyz(0.005, 1.0, 1.0)),
            );
        }
        let start = xy(-2.0 * radius - speed * DT * rng.random_range(0.0..1.0), 0.0);
        let id = add_particle(&mut world, Particle::new(radius).position(start).velocity(xy(speed, 0.0)));
        run(&mut world, 3 + (4.0 * radius / speed / DT) as usize);
        assert_eq!(particle_position(&world, id).x > 0.0, half_gap > radius, "round {round}");
    }
}

#[test]
fn a_piston_squeezes_particles_out_instead_of_swallowing_them() {
    for (speed, half_width) in [(0.3, 0.3), (3.0, 2.0), (12.0, 0.5)] {
        let (mut world, _) = world_with_floor();
        // A wall closes the nearest way out.
        spawn(
            &mut world,
            Body::fixed().position(xy(-half_width - 0.5, 0.0)),
            Collider::cuboid(xyz(0.5, 1.0, 9.0)),
        );
        let body = Body::kinematic().position(xy(0.0, 1.2)).velocity(xy(0.0, -speed));
        let piston = spawn(&mut world, body, Collider::cuboid(xyz(half_width, 1.0, half_width)));
        [-0.2, 0.0, 0.13].into_iter().for_each(|x| _ = add_particle(&mut world, particle_at(xy(x, RADIUS))));
        while height(&world, piston) > 0.9 {
            run(&mut world, 1);
            let hull = Hull::of(&world, collider_of(&world, piston));
            for &at in world.particle_positions() {
                assert!(hull.separation(&Hull::point(at)) > 0.7 * f64::from(RADIUS), "{speed}: {at:?}");
                assert!(at[0] > -half_width && at[1] > 0.9 * RADIUS, "{speed}: {at:?}");
            }
        }
        assert!(max_speed(&world) < 1.0 + f64::from(speed), "{speed}: {}", max_speed(&world));
    }
}
