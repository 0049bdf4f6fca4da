//! Sleeping bodies cost nothing, keep their events, and wake when they should.

use super::{engine::Attractor, *};

type Edit = fn(&mut World, BodyId) -> Result<(), Error>;

/// A floor and two boxes, one on the other, asleep.
fn sleeping_stack() -> (World, [BodyId; 3]) {
    let (mut world, floor) = world_with_floor();
    let [low, high] = [0.5, 1.5].map(|y| spawn(&mut world, body_at(0.0, y), unit_box()));
    assert_eq!(step(&mut world), [2, 0, 0]);
    (0..60).for_each(|_| assert_eq!(step(&mut world), [0, 2, 0]));
    assert!(world.is_sleeping(low).unwrap() && world.is_sleeping(high).unwrap());
    (world, [floor, low, high])
}

#[test]
fn taking_the_floor_away_in_any_way_wakes_what_is_on_it() {
    let edits: [Edit; 10] = [
        |world, floor| world.despawn(floor),
        |world, floor| world.set_body_enabled(floor, false),
        |world, floor| world.set_position(floor, xy(0.0, -50.0)),
        |world, floor| world.write_positions(&[floor], &[xy(0.0, -50.0)]),
        |world, floor| world.set_body_kind(floor, BodyKind::Dynamic),
        |world, floor| world.remove_collider(collider_of(world, floor)),
        |world, floor| {
            world.set_shape(collider_of(world, floor), Shape::Cuboid { half_extents: xyz(5.0, 0.1, 5.0) })
        },
        |world, floor| world.set_mask(collider_of(world, floor), 0),
        |world, floor| world.set_trigger(collider_of(world, floor), true),
        |world, floor| world.set_collider_enabled(collider_of(world, floor), false),
    ];
    for edit in edits {
        let (mut world, [floor, _, high]) = sleeping_stack();
        edit(&mut world, floor).unwrap();
        assert_eq!(world.collision_stays().count(), 2);
        run(&mut world, 20);
        assert!(height(&world, high) < 1.0);
    }
}

#[test]
fn a_push_or_a_change_wakes_the_whole_island_and_ends_no_contact() {
    let edits: [Edit; 9] = [
        |world, body| world.wake(body),
        |world, body| world.apply_force(body, xy(0.1, 0.0)),
        |world, body| world.apply_angular_impulse(body, angular_about_z(1e-3)),
        |world, body| world.write_velocities(&[body], &[xy(0.01, 0.0)]),
        |world, body| world.set_mass(body, Some(2.0)),
        |world, body| world.set_gravity_scale(body, 1.1),
        |world, body| world.set_friction(collider_of(world, body), 0.1),
        |world, _| world.set_gravity(xy(0.0, -11.0)),
        |world, _| world.add_attractor(&Attractor::fading([0.0; N], 1.0, 9.0)).map(drop),
    ];
    for edit in edits {
        let (mut world, [_, low, high]) = sleeping_stack();
        world.set_velocity(high, [0.0; N]).unwrap();
        assert!(world.is_sleeping(low).unwrap());
        edit(&mut world, high).unwrap();
        assert!(!world.is_sleeping(low).unwrap());
        (0..90).for_each(|_| assert_eq!(step(&mut world), [0, 2, 0]));
        assert!(world.is_sleeping(low).unwrap());
    }
}

#[test]
fn writing_back_what_was_read_changes_nothing() {
    let [mut untouched, mut synced] = [(); 2].map(|()| {
        let mut world = world_with_floor().0;
        let rng = &mut Pcg32::seed_from_u64(1);
        for place in -50..50_i16 {
            let body = body_at(3.0 * f32::from(place), 1.0).rotation(random_rotation(rng));
            spawn(&mut world, body, unit_box().rotation(random_rotation(rng)));
        }
        world
    });
    let bodies: Vec<BodyId> = synced.bodies().collect();
    for _ in 0..600 {
        run(&mut untouched, 1);
        run(&mut synced, 1);
        for &body in &bodies {
            synced.set_position(body, synced.position(body).unwrap()).unwrap();
            synced.set_rotation(body, synced.rotation(body).unwrap()).unwrap();
            synced.set_velocity(body, synced.velocity(body).unwrap()).unwrap();
            synced.set_angular_velocity(body, synced.angular_velocity(body).unwrap()).unwrap();
            let collider = collider_of(&synced, body);
            let (offset, rotation) = synced.local_pose(collider).unwrap();
            synced.set_local_pose(collider, offset, rotation).unwrap();
        }
    }
    assert_eq!([untouched.stats().sleeping_bodies, synced.stats().sleeping_bodies], [100; 2]);
    assert_eq!(synced.state_hash(), untouched.state_hash());
}

#[test]
fn the_smallest_change_of_rotation_wakes_a_body() {
    let (mut world, [floor, low, _]) = sleeping_stack();
    let upright = world.rotation(floor).unwrap();
    world.write_rotations(&[floor, low], &[upright, world.rotation(low).unwrap()]).unwrap();
    run(&mut world, 1);
    assert!(world.is_sleeping(low).unwrap());
    world.write_rotations(&[floor], &[about_z(1e-9)]).unwrap();
    run(&mut world, 1);
    assert_ne!(world.rotation(floor).unwrap(), upright);
    assert!(!world.is_sleeping(low).unwrap());
}

#[test]
fn an_impact_moves_a_sleeping_body_as_it_does_an_awake_one() {
    let [asleep, awake] = [true, false].map(|sleeps| -> f32 {
        let (mut world, [_, _, high]) = sleeping_stack();
        world.set_sleep_allowed(sleeps);
        spawn(
            &mut world,
            body_at(-2.0, 1.6).velocity(xy(20.0, 0.0)),
            Collider::ball(0.3).density(by_dimension(1.0, 2.5)),
        );
        run(&mut world, 6);
        speed(&world, high)
    });
    assert!(awake > 2.0);
    assert_near(asleep, awake, 1e-3);
}

#[test]
fn a_platform_sleeps_with_its_load_and_wakes_it_by_moving() {
    let mut world = world_with_gravity();
    let platform = spawn(&mut world, Body::kinematic(), unit_box());
    let load = spawn(&mut world, body_at(0.0, 1.0), unit_box());
    run(&mut world, 60);
    assert_eq!(world.stats().sleeping_bodies, 2);
    world.set_velocity(platform, xy(0.0, -0.01)).unwrap();
    run(&mut world, 600);
    assert_within(height(&world, load), 0.9, 0.002);
}

#[test]
fn a_slowly_drifting_body_does_not_fall_asleep() {
    let mut world = World::new();
    let body = spawn(&mut world, body_at(0.0, 0.0).velocity(xy(0.0, 0.01)), unit_box());
    run(&mut world, 600);
    assert_near(height(&world, body), 0.1, 1e-3);
}

#[test]
fn triggers_detect_sleeping_bodies_without_waking_them() {
    let (mut world, [_, low, high]) = sleeping_stack();
    let counts = |world: &mut World| {
        run(world, 1);
        [world.trigger_enters().len(), world.trigger_stays().count(), world.trigger_exits().len()]
    };
    for kind in [BodyKind::Static, BodyKind::Kinematic] {
        let zone =
            spawn(&mut world, Body::new(kind).position(xy(0.0, 1.0)), Collider::ball(0.3).trigger(true));
        assert_eq!(counts(&mut world), [2, 0, 0]);
        (0..60).for_each(|_| assert_eq!(counts(&mut world), [0, 2, 0]));
        assert_eq!(
            (world.stats().shape_tests, world.overlapping(collider_of(&world, zone)).unwrap().count()),
            (0, 2)
        );
        world.set_position(zone, xy(0.0, 2.0)).unwrap();
        assert_eq!(counts(&mut world), [0, 1, 1]);
        assert!(world.is_sleeping(low).unwrap());
        world.wake(high).unwrap();
        (0..60).for_each(|_| assert_eq!(counts(&mut world), [0, 1, 0]));
        world.despawn(zone).unwrap();
        assert_eq!([counts(&mut world), counts(&mut world)], [[0, 0, 1], [0; 3]]);
    }
}

#[test]
fn a_step_does_no_more_work_for_more_sleepers_or_tiles() {
    let work = |count: u16| {
        let mut world = world_with_gravity();
        for x in (0..count).map(f32::from) {
            spawn(&mut world, Body::fixed().position(xy(x, -0.5)), unit_box());
            spawn(&mut world, Body::fixed().position(xy(x, 0.5)), Collider::ball(0.1).trigger(true));
            spawn(&mut world, body_at(x, 0.3), Collider::cuboid([0.3; N]));
        }
        spawn(&mut world, Body::fixed().position(xy(-10.0, 0.0)), Collider::cuboid(xyz(5.0, 0.5, 5.0)));
        spawn(&mut world, body_at(-14.0, 1.0).velocity(xy(1.0, 0.0)), Collider::ball(0.5));
        run(&mut world, 60);
        let mut stats = *world.stats();
        assert_eq!((stats.sleeping_bodies, stats.overlaps), (count.into(), count.into()));
        (stats.times, stats.sleeping_bodies, stats.overlaps) = Default::default();
        stats
    };
    assert_eq!((work(20).moving_bodies, work(20).contacts), (1, 1));
    assert_eq!(work(10_000), work(20));
}

#[test]
fn a_seesaw_does_not_fall_asleep_as_it_starts_to_tip() {
    for (half_length, off_center) in [(2.0, 0.02), (5.0, 0.1), (10.0, 0.1)] {
        let (mut world, _) = world_with_floor();
        spawn(&mut world, Body::fixed(), fulcrum());
        let plank = spawn(&mut world, body_at(off_center, 1.1), Collider::cuboid(xyz(half_length, 0.1, 0.5)));
        run(&mut world, 600);
        assert!(angle_about_z(&world, plank) < (-0.9 / half_length).into(), "{half_length}");
    }
}

#[test]
fn edits_that_change_nothing_wake_nothing() {
    let (mut world, bodies) = sleeping_stack();
    for body in bodies {
        world.set_position(body, world.position(body).unwrap()).unwrap();
        world.set_body_kind(body, world.body_kind(body).unwrap()).unwrap();
        world.set_body_enabled(body, true).unwrap();
        world.set_mass(body, None).unwrap();
        let collider = collider_of(&world, body);
        let (offset, rotation) = world.local_pose(collider).unwrap();
        world.set_local_pose(collider, offset, rotation).unwrap();
        world.set_shape(collider, world.shape(collider).unwrap().clone()).unwrap();
        world.set_density(collider, world.density(collider).unwrap()).unwrap();
        world.set_collider_enabled(collider, true).unwrap();
    }
    assert!(world.is_sleeping(bodies[1]).unwrap());
}

#[test]
fn turning_sleep_off_resets_the_sleep_timer() {
    let mut world = World::new();
    let ball = spawn(&mut world, body_at(0.0, 0.0), Collider::ball(0.5));
    run(&mut world, 31);
    world.set_sleep_allowed(false);
    world.set_velocity(ball, xy(10.0, 0.0)).unwrap();
    run(&mut world, 10);
    world.set_sleep_allowed(true);
    world.step(0.0).unwrap();
    assert_eq!(speed(&world, ball), 10.0);
}

#[test]
fn a_ball_of_any_size_rolls_down_the_gentlest_slope() {
    for radius in [0.008, 0.5, 5.0] {
        for (degrees, start_speed) in [(0.02, 0.0), (0.1, 0.0), (0.5, 0.0), (0.1, -0.02), (0.3, -0.1)] {
            let angle = f32::to_radians(degrees);
            let mut world = world_with_gravity();
            let floor = Collider::cuboid(xyz(20.0, 0.5, 20.0)).offset(xy(0.0, -0.5));
            spawn(&mut world, Body::fixed().rotation(about_z(-angle)), floor);
            let body = body_at(0.0, radius).velocity(xy(start_speed, 0.0));
            let body = body.angular_velocity(angular_about_z(-start_speed / radius));
            let ball = spawn(&mut world, body, Collider::ball(radius));
            run(&mut world, 480);
            let gain = 8.0 * GRAVITY * angle * by_dimension(2.0 / 3.0, 5.0 / 7.0);
            assert_near(velocity(&world, ball).x - f64::from(start_speed), gain, 0.03);
        }
    }
}

#[test]
fn a_pole_that_is_barely_past_its_balance_falls() {
    for half_height in [0.025, 1.0, 10.0] {
        for (slenderness, excess) in [(0.01, 0.01), (0.15, 0.002)] {
            let (mut world, _) = world_with_floor();
            let half_width = slenderness * half_height;
            let tilt = libm::atanf(slenderness) + excess;
            let center = rotated(quaternion(about_z(tilt)), xy(half_width, half_height));
            let shape = Collider::cuboid(xyz(half_width, half_height, 0.5 * half_height));
            let pole = spawn(&mut world, body_at_point(center).rotation(about_z(tilt)), shape);
            run(&mut world, 720);
            assert_within(height(&world, pole), half_width, 0.01 * f64::from(half_height));
        }
    }
}

#[test]
fn the_weakest_pull_moves_a_ball_whenever_it_is_turned_on() {
    type Pull = fn(&mut World, BodyId, f32) -> Result<(), Error>;
    let pulls: [Pull; 3] = [
        |world, ball, pull| world.set_gravity(xy(0.0, -pull)).and(world.set_gravity_scale(ball, 1.0)),
        |world, ball, pull| world.set_gravity_scale(ball, pull / GRAVITY),
        |world, _, pull| world.add_attractor(&Attractor::fading(xy(0.0, -1e3), pull, 1e9)).map(drop),
    ];
    for (turn_on, pull) in
        pulls.into_iter().flat_map(|turn_on| [1e-5, 1e-3, 10.0].map(|pull| (turn_on, pull)))
    {
        // The ball is new, about to fall asleep, or asleep.
        for wait in [0, 30, 31, 60] {
            let mut world = world_with_gravity();
            let ball = spawn(&mut world, body_at(0.0, 0.0).gravity_scale(0.0), Collider::ball(0.5));
            run(&mut world, wait);
            turn_on(&mut world, ball, pull).unwrap();
            run(&mut world, 180);
            assert_near(height(&world, ball), -4.5 * pull, 0.01);
        }
    }
}

#[test]
fn a_small_thing_stays_awake_at_a_speed_at_which_a_large_one_sleeps() {
    for (half, sleeps) in [(0.008, false), (0.03, false), (0.5, true)] {
        for is_locked in [false, true] {
            let (mut world, _) = world_with_floor();
            let body = body_at(0.0, half).velocity(xy(0.03, 0.0)).rotation_locked(is_locked);
            let body = spawn(&mut world, body, Collider::cuboid([half; N]).friction(0.0));
            run(&mut world, 120);
            assert_eq!(world.is_sleeping(body).unwrap(), sleeps, "{half}");
        }
    }
}

#[test]
fn a_damped_ball_falls_asleep_as_it_coasts_to_a_stop() {
    let (mut world, _) = world_with_floor();
    let body = body_at(0.0, 0.5).velocity(xy(0.03, 0.0)).angular_velocity(angular_about_z(-0.06));
    let ball = spawn(&mut world, body.angular_damping(0.5), Collider::ball(0.5));
    run(&mut world, 45);
    assert!(world.is_sleeping(ball).unwrap());
}

#[test]
fn a_stack_falls_asleep_under_steps_of_random_length() {
    for seed in 0..8 {
        let rng = &mut rng(seed);
        let (mut world, _) = world_with_floor();
        let stack = array::from_fn::<_, 10, _>(|level| {
            spawn(&mut world, body_at(0.0, level as f32 + 0.5), unit_box())
        });
        (0..200).for_each(|_| world.step(rng.random_range(0.008..0.033)).unwrap());
        assert_eq!(world.sleeping_body_count(), 10, "{seed}");
        assert_close(position(&world, stack[9]), 9.5 * DVec3::Y, 0.03);
    }
}

#[test]
fn thousands_that_fall_asleep_at_once_are_all_found_and_woken() {
    let mut world = World::new();
    let place = |index: usize| cell(index, 20).map(|cell| 2.0 * cell);
    let kind = |index: usize| if index.is_multiple_of(10) { Body::fixed() } else { Body::dynamic() };
    let bodies: Vec<BodyId> = (0..2000)
        .map(|index| spawn(&mut world, kind(index).position(place(index)), Collider::ball(0.5)))
        .collect();
    run(&mut world, 60);
    assert_eq!(world.stats().sleeping_bodies, 1800);
    let mut found = Vec::new();
    for (index, &body) in bodies.iter().enumerate() {
        world.overlap_point(place(index), QueryFilter::new(), &mut found).unwrap();
        assert!(found.iter().map(|it| it.body).eq([body]));
    }
    world.despawn(bodies[0]).unwrap();
    world.set_velocity(bodies[1], xy(5.0, 0.0)).unwrap();
    run(&mut world, 20);
    assert!(world.position(bodies[2]).unwrap()[0] > place(2)[0]);
}

#[test]
fn a_vast_crowd_falls_asleep_over_a_few_searches() {
    let mut world = World::new();
    for index in 0..40_000 {
        spawn(&mut world, body_at_point(cell(index, 200)), Collider::ball(0.2));
    }
    let mut counts: Vec<usize> = (0..60)
        .map(|_| {
            world.step(DT).unwrap();
            world.stats().sleeping_bodies
        })
        .collect();
    counts.dedup();
    assert_eq!(counts, [0, 16_384, 32_768, 40_000]);
}

#[test]
fn a_body_that_creeps_off_its_support_in_one_long_step_stays_awake() {
    let mut world = World::new();
    world.set_gravity(xy(0.0, -0.001)).unwrap();
    spawn(&mut world, Body::fixed().position(xy(0.0, -0.02)), cube(0.04).friction(0.0));
    let ball = spawn(&mut world, body_at(0.0, 0.5).velocity(xy(0.01, 0.0)), Collider::ball(0.5));
    run(&mut world, 20);
    world.step(100.0).unwrap();
    assert!(world.position(ball).unwrap()[0] > 1.0);
    assert_eq!(world.is_sleeping(ball), Ok(false));
}
