//! With no flag set, no body passes through a kinematic solid or another dynamic one.

use super::{engine::Attractor, *};

const POOL_RADIUS: f32 = 0.0286;

/// A body's centre of mass, in the frame of another body.
fn seen_from(world: &World, frame: BodyId, body: BodyId) -> DVec3 {
    orientation(world, frame).inverse()
        * (widen(world.center_of_mass(body).unwrap()) - position(world, frame))
}

#[test]
fn a_paddle_returns_a_ball_at_any_speed_of_either() {
    let rng = &mut rng(1);
    for round in 0..600_usize {
        let mut world = World::new();
        let radius = [0.002, 0.02, 0.3][round % 3];
        let [ball_speed, paddle_speed] = [[18.0, 0.0], [400.0, 3.0], [0.0, 30.0], [0.0, 900.0], [70.0, 70.0]]
            [round % 5]
            .map(|speed: f32| speed * rng.random_range(0.7..1.3));
        let paddle = Body::kinematic().velocity(xy(-paddle_speed, 0.0));
        let paddle = spawn(&mut world, paddle, Collider::cuboid(xyz(0.002, 1.0, 1.0)));
        let gap = radius + 0.01 + rng.random_range(0.0..3.0) * (ball_speed + paddle_speed) * DT;
        let ball = body_at(-gap, 0.0).velocity(xy(ball_speed, 0.0));
        let ball = spawn(&mut world, ball, elastic(Collider::ball(radius)));
        for _ in 0..6 {
            run(&mut world, 1);
            assert!(seen_from(&world, paddle, ball).x < 0.0, "round {round}");
        }
        assert_near(velocity(&world, ball).x, -ball_speed - 2.0 * paddle_speed, 1e-3);
    }
}

#[test]
fn nothing_leaves_a_cup_that_is_shaken_and_turned() {
    let rng = &mut rng(2);
    for round in 0..48_u8 {
        let mut world = world_with_gravity();
        let (size, speed, spin) =
            [(0.008, 2.0, 0.0), (0.008, 2.0, 20.0), (0.003, 10.0, 5.0), (0.1, 60.0, 100.0)]
                [usize::from(round % 4)];
        let half = 5.0 * size;
        let cup = world.spawn(&Body::kinematic(), &walls(half, 0.0015)).unwrap();
        let dice = [-3.0, -1.5, 0.0, 1.5, 3.0].map(|place: f32| {
            let shape =
                if round < 24 { Collider::cuboid([size; N]) } else { Collider::new(random_shape(rng, size)) };
            let body = body_at(place * size, (place.abs() * 1.5 - 2.0) * size).bullet(round % 8 >= 4);
            spawn(&mut world, body, shape.restitution(f32::from(round % 3) * 0.3))
        });
        for step in 0..180 {
            if step % 4 == 0 {
                world.set_velocity(cup, random_vector(rng, speed)).unwrap();
                let spin = angular_from_fn(|| spin * rng.random_range(-1.0..1.0));
                world.set_angular_velocity(cup, spin).unwrap();
            }
            run(&mut world, 1);
            for die in dice {
                let place = seen_from(&world, cup, die);
                assert!(
                    place.abs().max_element() < f64::from(half) + 0.0015,
                    "round {round}, step {step}: {place}"
                );
                let corner_speed = f64::from(2.0 * speed + 3.0 * half * spin);
                assert!(velocity(&world, die).length() < 4.0 * corner_speed, "round {round}, step {step}");
            }
        }
    }
}

#[test]
#[ignore = "slow"]
fn dice_in_a_cup_that_is_whirled_about_gain_little_more_speed_than_its_corners_have() {
    let rng = &mut rng(5);
    let (size, cup_speed, cup_spin) = (0.1, 60.0, 100.0);
    let corner_speed = (cup_speed + cup_spin * 5.0 * size * (N as f32).sqrt()) * (N as f32).sqrt();
    for round in 0..36_u8 {
        let mut world = world_with_gravity();
        let cup = world.spawn(&Body::kinematic(), &walls(5.0 * size, 0.0015)).unwrap();
        let dice = [-3.0, -1.5, 0.0, 1.5, 3.0].map(|place: f32| {
            let die = Collider::cuboid([size; N]).restitution(f32::from(round % 3) * 0.3);
            spawn(&mut world, body_at(place * size, (place.abs() * 1.5 - 2.0) * size), die)
        });
        for step in 0..180 {
            if step % 4 == 0 {
                world.set_velocity(cup, random_vector(rng, cup_speed)).unwrap();
                let spin = angular_from_fn(|| cup_spin * rng.random_range(-1.0..1.0));
                world.set_angular_velocity(cup, spin).unwrap();
            }
            run(&mut world, 1);
            for speed in dice.map(|die| speed(&world, die)) {
                assert!(speed < 1.5 * corner_speed, "round {round}, step {step}: {speed}");
            }
        }
    }
}

#[test]
fn a_blade_strikes_a_resting_ball_in_its_first_turn() {
    let rng = &mut rng(3);
    for round in 0..480_usize {
        let mut world = World::new();
        let rate = [10.0, 45.0, 130.0, 220.0, 377.0, 1000.0, 5000.0][round % 7];
        let radius = [0.005, 0.02, 0.1][round % 3];
        let frame = random_tilt(rng);
        let (sin, cos) = libm::sincosf(rng.random_range(0.6..5.6));
        let place = rotated(frame, xy(cos, sin).map(|part| part * 0.8));
        let ball = spawn(&mut world, body_at_point(place), Collider::ball(radius).restitution(0.5));
        if round % 5 < 2 {
            run(&mut world, 45);
            assert_eq!(world.stats().sleeping_bodies, 1);
        }
        let fan = Body::kinematic()
            .rotation(rotation(frame))
            .angular_velocity(narrow_angular(frame * DVec3::Z * f64::from(rate)));
        let fan = spawn(&mut world, fan, Collider::cuboid(xyz(0.45, 0.002, 0.2)).offset(xy(0.55, 0.0)));
        // The ball is never overtaken: its angle ahead of the blade falls to zero, and no further.
        let angle_ahead = |world: &World| {
            let place = seen_from(world, fan, ball);
            libm::atan2(place.y, place.x).rem_euclid(std::f64::consts::TAU)
        };
        let steps = (angle_ahead(&world) / f64::from(rate * DT)).ceil() as usize;
        run(&mut world, steps + 1);
        assert!(speed(&world, ball) > 0.5 * rate * 0.8, "round {round}: {}", speed(&world, ball));
    }
}

#[test]
fn the_tip_of_a_spinning_rod_strikes_a_thin_post() {
    let rng = &mut rng(4);
    for round in 0..240_usize {
        let mut world = World::new();
        let rate = [20.0, 70.0, 150.0, 220.0, 900.0][round % 5];
        let kind = [BodyKind::Static, BodyKind::Kinematic, BodyKind::Dynamic][round % 3];
        let angle = rng.random_range(0.3..2.8);
        let (sin, cos) = libm::sincosf(angle);
        let post = Body::new(kind).position(xy(0.9 * cos, 0.9 * sin));
        spawn(&mut world, post, Collider::cuboid(xyz(0.005, 0.005, 0.5)).density(1e5));
        let rod = body_at(0.0, 0.0).angular_velocity(angular_about_z(rate));
        let rod = spawn(&mut world, rod, Collider::cuboid(xyz(1.0, 0.01, 0.01)));
        run(&mut world, (angle / (rate * DT)).ceil() as usize + 1);
        assert!(angular_velocity(&world, rod).z < 0.7 * f64::from(rate), "round {round}");
    }
}

#[test]
fn no_body_is_pressed_through_a_thin_kinematic_floor() {
    for (radius, speed, density) in
        [(0.05, 100.0, 100.0), (0.05, 1.0, 1e5), (0.004, 0.1, 1e3), (0.004, 5.0, 1e3)]
    {
        for lift in [0.0, 0.05, 4.0] {
            let mut world = world_with_gravity();
            let floor = spawn(&mut world, Body::kinematic().velocity(xy(0.0, lift)), thin_floor(-50.0, 50.0));
            let pea = spawn(&mut world, body_at(0.0, radius), Collider::ball(radius));
            let press = body_at(0.0, 0.7).velocity(xy(0.0, -speed)).rotation_locked(true);
            let press = spawn(&mut world, press, unit_box().density(density));
            for _ in 0..90 {
                run(&mut world, 1);
                for place in [pea, press].map(|body| seen_from(&world, floor, body)) {
                    assert!(
                        place.y >= 0.0 || place.abs().max_element() > 50.0,
                        "{radius} {speed} {lift}: {place}"
                    );
                }
            }
        }
    }
}

#[test]
fn a_body_that_a_wall_holds_back_is_not_left_behind_by_a_bat() {
    let rng = &mut rng(5);
    for round in 0..200 {
        let (mut world, _) = world_with_floor();
        let bat = Body::kinematic().position(xy(-rng.random_range(0.2..0.9), 0.0)).velocity(xy(60.0, 0.0));
        let bat = spawn(&mut world, bat, Collider::cuboid(xyz(0.002, 9.0, 9.0)));
        let ball = body_at(0.0, 0.3).velocity(xy(rng.random_range(0.0..90.0), -200.0));
        let ball = spawn(&mut world, ball, Collider::ball(0.02).friction(0.0));
        for _ in 0..4 {
            run(&mut world, 1);
            assert!(seen_from(&world, bat, ball).x > 0.0 && height(&world, ball) > 0.0, "round {round}");
        }
    }
}

/// Checks that a ball that comes along x cuts the `object` ball by 30°, with an enter in the step of the
/// blow.
fn check_cut(world: &mut World, object: BodyId, case: &str) {
    for _ in 0..60 {
        run(world, 1);
        let enter =
            world.collision_enters().find(|enter| [enter.first.body, enter.second.body].contains(&object));
        // A ball that arrives at the very end of a step touches before it pushes.
        if enter.is_some_and(|enter| enter.impulse == 0.0) {
            run(world, 1);
        }
        let velocity = velocity(world, object);
        assert_eq!(enter.is_some(), velocity != DVec3::ZERO, "{case}");
        if enter.is_some() {
            let angle = libm::atan2(velocity.y, velocity.x).to_degrees();
            return assert!((angle - 30.0).abs() < 1.0, "{case}: {angle}");
        }
    }
    panic!("{case}: no hit");
}

fn pool_ball(world: &mut World, x: f32, y: f32, speed: f32) -> BodyId {
    spawn(
        world,
        body_at(x, y).velocity(xy(speed, 0.0)),
        Collider::ball(POOL_RADIUS).friction(0.0).restitution(0.95),
    )
}

#[test]
fn a_cue_ball_cuts_at_the_right_angle() {
    let rng = &mut rng(6);
    for round in 0..200 {
        let mut world = World::new();
        let object = pool_ball(&mut world, 0.0, POOL_RADIUS, 0.0);
        run(&mut world, 45 * (round % 2));
        let speed = rng.random_range(1.0..[12.0, 12.0, 100.0][round % 3]);
        pool_ball(&mut world, -rng.random_range(0.1..0.6), 0.0, speed);
        check_cut(&mut world, object, &format!("round {round} at {speed}"));
    }
}

#[test]
fn a_struck_ball_cuts_the_next_at_the_right_angle() {
    let rng = &mut rng(7);
    for round in 0..400 {
        let mut world = World::new();
        let max_gap = if rng.random() { 0.03 } else { 0.3 };
        let gap = rng.random_range(0.01..max_gap);
        let object = pool_ball(&mut world, 3.0_f32.sqrt() * POOL_RADIUS + gap, POOL_RADIUS, 0.0);
        pool_ball(&mut world, 0.0, 0.0, 0.0);
        run(&mut world, 45 * (round % 2));
        let speed = rng.random_range(1.0..12.0);
        pool_ball(&mut world, -rng.random_range(0.1..0.3), 0.0, speed);
        check_cut(&mut world, object, &format!("round {round} at {speed} over {gap}"));
    }
}

#[test]
fn a_ball_meets_what_is_in_its_way_off_a_cushion() {
    let rng = &mut rng(8);
    for round in 0..200 {
        let mut world = World::new();
        spawn(&mut world, Body::fixed().position(xy(0.0, -1.03)), Collider::cuboid(xyz(9.0, 1.0, 9.0)));
        let object = spawn(&mut world, body_at(0.07, 0.07), elastic(Collider::ball(0.03)));
        let (back, speed) = (rng.random_range(0.01..0.3), rng.random_range(2.0..9.0));
        spawn(&mut world, body_at(-back, back).velocity(xy(speed, -speed)), elastic(Collider::ball(0.03)));
        run(&mut world, 15);
        assert!(self::speed(&world, object) > 0.0, "round {round}");
    }
}

#[test]
fn marbles_in_a_row_keep_their_order() {
    let rng = &mut rng(9);
    for round in 0..300_usize {
        let mut world = World::new();
        let radius = [0.008, 0.02, 0.1][round % 3];
        let marble = Collider::ball(radius).restitution([0.0, 0.5, 0.9, 1.0][round % 4]);
        let mut x = 0.0;
        let row = [rng.random_range(3.0..70.0), 0.0, 0.0, 0.0].map(|speed| {
            x += radius * rng.random_range(4.0..14.0);
            spawn(&mut world, body_at(x, 0.0).velocity(xy(speed, 0.0)), marble.clone())
        });
        let momentum = velocity(&world, row[0]).x;
        for step in 0..30 {
            run(&mut world, 1);
            assert!(row.is_sorted_by_key(|&ball| position(&world, ball).x), "round {round}, step {step}");
        }
        assert_near(row.iter().map(|&ball| velocity(&world, ball).x).sum::<f64>(), momentum, 1e-3);
    }
}

#[test]
fn a_stone_strikes_a_thin_plank_and_a_plank_a_stone() {
    let rng = &mut rng(10);
    for round in 0..400_usize {
        let mut world = World::new();
        let speed = [40.0, 300.0][round / 4 % 2];
        let mut colliders = [
            [Collider::ball(0.03), Collider::cuboid([0.02; N])][round % 2].clone(),
            Collider::cuboid(xyz(0.005, 1.0, 0.2)),
        ];
        colliders.rotate_left(round / 2 % 2);
        let [thrown, struck] = colliders;
        let struck = spawn(&mut world, body_at(0.0, 0.0).mass(2.0), struck);
        run(&mut world, 45 * usize::from(round % 3 == 0));
        let start = body_at(-rng.random_range(0.1..6.0), rng.random_range(-0.9..0.9));
        let thrown = spawn(&mut world, start.velocity(xy(speed, 0.0)).mass(1.0), thrown);
        run(&mut world, 12);
        assert!(velocity(&world, struck).x > 0.1 * f64::from(speed), "round {round}");
        assert_near(velocity(&world, thrown).x + 2.0 * velocity(&world, struck).x, speed, 1e-3);
    }
}

#[test]
fn a_fast_ball_keeps_its_energy_under_any_acceleration() {
    for source in 0..3 {
        let mut world = World::new();
        add_pen(&mut world, 1.0);
        let ball = body_at(0.0, 0.0).velocity(xy(0.0, 40.0)).mass(1.0);
        let ball = spawn(&mut world, ball, elastic(Collider::ball(0.02)));
        match source {
            0 => world.set_gravity(xy(0.0, -30.0)).unwrap(),
            1 => _ = world.add_attractor(&Attractor::inverse_square(xy(0.0, -1e4), 3e9, 1.0)).unwrap(),
            _ => (),
        }
        for _ in 0..600 {
            if source == 2 {
                world.apply_force(ball, xy(0.0, -30.0)).unwrap();
            }
            run(&mut world, 1);
            assert_near(kinetic_energy(&world) + 30.0 * position(&world, ball).y, 800.0, 0.01);
        }
    }
}

#[test]
fn a_rolling_ball_that_is_held_back_stays_on_the_floor() {
    let mut world = world_without_sleep();
    let ball = spawn(&mut world, body_at(0.0, 0.02), Collider::ball(0.02).friction(0.0));
    spawn(&mut world, Body::fixed().position(xy(0.7, 0.0)), unit_box());
    run(&mut world, 20);
    world.set_velocity(ball, xy(100.0, 0.0)).unwrap();
    run(&mut world, 1);
    assert_within(position(&world, ball).x, 0.18, 1e-3);
    assert_within(velocity(&world, ball).y, 0.0, 1e-3);
}

/// Balls on a lattice that fly at up to `speed`, without overlaps.
fn burst(count: usize, speed: f32) -> (World, Vec<BodyId>) {
    let (mut world, rng) = (World::new(), &mut rng(11));
    let side = libm::powf(count as f32, 1.0 / N as f32).ceil() as usize;
    let fly = |index| {
        let body =
            body_at_point(cell(index, side).map(|cell| 0.1 * cell)).velocity(random_vector(rng, speed));
        spawn(&mut world, body, elastic(Collider::ball(0.02)))
    };
    let bodies = (0..count).map(fly).collect();
    (world, bodies)
}

#[test]
fn an_idle_bullet_changes_nothing_else() {
    let [plain, with_bullet] = [false, true].map(|is_bullet| {
        let (mut world, bodies) = burst(100, 30.0);
        spawn(&mut world, body_at(1000.0, 0.0).bullet(is_bullet), Collider::ball(0.02));
        let record = |_| {
            run(&mut world, 1);
            let mut stats = *world.stats();
            stats.times = Default::default();
            (stats, bodies.iter().map(|&body| (position(&world, body), velocity(&world, body))).collect())
        };
        (0..20).map(record).collect::<Vec<(_, Vec<_>)>>()
    });
    assert!(plain == with_bullet);
}

#[test]
fn a_dense_burst_of_fast_bodies_makes_few_pairs() {
    let (mut world, bodies) = burst(4000, 500.0);
    let energy = kinetic_energy(&world);
    for _ in 0..5 {
        run(&mut world, 1);
        assert!(world.stats().box_pairs < 20 * bodies.len());
    }
    assert_near(kinetic_energy(&world), energy, 0.01);
}

#[test]
fn no_part_of_a_tumbling_dumbbell_leaves_a_pen() {
    let rng = &mut rng(12);
    for round in 0..120_usize {
        let mut world = world_with_gravity();
        let drift = [0.0, 0.0, 40.0][round % 3];
        let kind = if round % 3 == 0 { BodyKind::Static } else { BodyKind::Kinematic };
        let pen = world.spawn(&Body::new(kind), &walls(2.0, 0.002)).unwrap();
        let body = body_at(0.0, 0.0)
            .velocity(random_vector(rng, [5.0, 50.0, 500.0, 5000.0][round % 4]))
            .angular_velocity(angular_from_fn(|| rng.random_range(-100.0..100.0)));
        let ends = [xy(-0.3, 0.0), xy(0.3, 0.0)];
        let body =
            world.spawn(&body, &ends.map(|end| Collider::ball(0.03).offset(end).restitution(0.5))).unwrap();
        for step in 0..60 {
            if drift > 0.0 && step % 10 == 0 {
                world.set_velocity(pen, random_vector(rng, drift)).unwrap();
            }
            run(&mut world, 1);
            for end in ends {
                let place = seen_from(&world, pen, body) + orientation(&world, body) * widen(end);
                assert!(place.abs().max_element() < 2.002, "round {round}, step {step}: {place}");
            }
        }
    }
}

#[test]
fn a_bullet_strikes_nothing_behind_what_stops_it() {
    let rng = &mut rng(13);
    for round in 0..200_usize {
        let mut world = World::new();
        let sheltered = spawn(&mut world, body_at(0.3, 0.0), Collider::ball(0.1));
        let shield = Body::new([BodyKind::Static, BodyKind::Kinematic, BodyKind::Dynamic][round % 3]);
        spawn(&mut world, shield, Collider::cuboid(xyz(0.05, 1.0, 1.0)).density(1e4));
        let shot = body_at(-rng.random_range(0.2..9.0), 0.0).velocity(xy(300.0, 0.0)).bullet(true);
        let shot = spawn(&mut world, shot, Collider::ball(0.02).restitution([0.0, 0.8][round % 2]));
        run(&mut world, 4);
        assert!(position(&world, shot).x < 0.0 && speed(&world, sheltered) == 0.0, "round {round}");
    }
}

#[test]
fn no_body_of_a_fast_crowd_passes_through_a_far_heavier_one() {
    let half: f32 = by_dimension(8.0, 2.5);
    for seed in 0..4 {
        let (rng, mut world) = (&mut rng(seed), World::new());
        world.spawn(&Body::fixed(), &walls(half, 0.2)).unwrap();
        let divider =
            spawn(&mut world, Body::dynamic(), Collider::cuboid(xyz(0.01, half, half)).density(1e9));
        let bodies: Vec<(BodyId, f64)> = (0..700)
            .map(|index| {
                let mut at = random_vector(rng, half - 0.5);
                at[0] += 0.2_f32.copysign(at[0]);
                let velocity = random_vector(rng, if index % 8 == 0 { 300.0 } else { 2.0 });
                let body = Body::dynamic().position(at).velocity(velocity);
                (spawn(&mut world, body, elastic(Collider::ball(0.1))), at[0].into())
            })
            .collect();
        for step in 0..10 {
            run(&mut world, 1);
            let has_crossed =
                |&&(body, side): &&(BodyId, f64)| seen_from(&world, divider, body).x * side < 0.0;
            assert_eq!(bodies.iter().filter(has_crossed).count(), 0, "seed {seed}, step {step}");
        }
    }
}
