//! Continuous collision detection: no body tunnels, and swept triggers report everything along their paths.

use super::{engine::TriggerHit, *};

#[test]
fn no_body_leaves_a_pen_of_thin_walls_at_any_speed() {
    let rng = &mut rng(1);
    for round in 0..360_u16 {
        let mut world = world_with_gravity();
        world.spawn(&Body::fixed(), &thin_walls(3.0)).unwrap();
        let speed = libm::powf(10.0, 1.0 + f32::from(round / 6 % 10));
        let throw = |index: u8| {
            let body = body_at(f32::from(index) - 1.0, 0.0)
                .velocity(random_vector(rng, speed))
                .rotation(rotation(random_tilt(rng)))
                .angular_velocity(angular_from_fn(|| rng.random_range(-50.0..50.0)));
            let shape =
                shape_of_kind(rng, (round % u16::from(KINDS)) as u8, [0.02, 0.1, 0.4][usize::from(index)]);
            spawn(&mut world, body, Collider::new(shape).restitution(f32::from(round / 60 % 3) / 2.0))
        };
        let bodies = [0, 1, 2].map(throw);
        for _ in 0..60 {
            run(&mut world, 1);
            for body in bodies {
                let center = world.center_of_mass(body).unwrap();
                assert!(center.iter().all(|part| part.abs() <= 3.0), "round {round}, {body:?}: {center:?}");
            }
        }
    }
}

#[test]
fn no_body_is_knocked_or_pressed_through_a_thin_floor() {
    for (speed, density) in [(100.0, 100.0), (1.0, 1e5)] {
        let mut world = world_with_gravity();
        spawn(&mut world, Body::fixed(), thin_floor(-50.0, 50.0));
        let pea = spawn(&mut world, body_at(0.0, 0.05), Collider::ball(0.05));
        spawn(
            &mut world,
            body_at(0.0, 2.0).velocity(xy(0.0, -speed)).rotation_locked(true),
            unit_box().density(density),
        );
        for _ in 0..120 {
            run(&mut world, 1);
            assert!(
                height(&world, pea) >= 0.0 || horizontal(position(&world, pea)).abs().max_element() > 50.0
            );
        }
    }
}

fn along(line: DVec3, length: f32) -> [f32; N] {
    narrow(line * f64::from(length))
}

#[test]
fn bullets_that_meet_head_on_never_swap_sides() {
    let rng = &mut rng(3);
    for round in 0..90_u8 {
        let line = random_tilt(rng) * DVec3::X;
        let mut world = World::new();
        let restitution = f32::from(round % 3) / 2.0;
        let [left, right] = [-1.0, 1.0].map(|side: f32| {
            let body = body_at_point(along(line, side * (5.0 + f32::from(round) * 0.04)))
                .velocity(along(line, -200.0 * side))
                .bullet(true);
            spawn(&mut world, body, Collider::ball(0.1).restitution(restitution))
        });
        let mut enters = 0;
        for _ in 0..6 {
            enters += step(&mut world)[0];
            assert!((position(&world, right) - position(&world, left)).dot(line) > 0.19);
        }
        assert_eq!(enters, 1);
        assert_within(speed(&world, left), 200.0 * restitution, 0.01);
    }
}

#[test]
fn a_bullet_hits_a_fast_body_that_is_not_a_bullet() {
    let rng = &mut rng(4);
    for (kind, round) in [BodyKind::Dynamic, BodyKind::Kinematic]
        .into_iter()
        .flat_map(|kind| (0..50_u8).map(move |round| (kind, round)))
    {
        let mut world = World::new();
        let line = random_tilt(rng) * DVec3::X;
        let bullet = spawn(
            &mut world,
            body_at_point(along(line, -5.0)).velocity(along(line, 200.0)).bullet(true),
            Collider::ball(0.1),
        );
        let other =
            Body::new(kind).position(along(line, f32::from(round) * 0.15)).velocity(along(line, -200.0));
        let other = spawn(&mut world, other, Collider::ball(0.1));
        run(&mut world, 5);
        assert!(position(&world, bullet).dot(line) < position(&world, other).dot(line));
    }
}

#[test]
fn a_bullet_hits_a_moving_plate_even_off_a_wall() {
    for (start, wall) in [(-8.0, 20.0), (1.0, 2.0)] {
        let mut world = World::new();
        spawn(
            &mut world,
            Body::fixed().position(xy(wall, 0.0)),
            elastic(Collider::cuboid(xyz(0.1, 5.0, 5.0))),
        );
        let plate = spawn(
            &mut world,
            body_at(0.0, 0.0).velocity(xyz(0.0, 1.0, 0.5)).mass(100.0),
            Collider::cuboid(xyz(0.02, 2.0, 2.0)),
        );
        let bullet = spawn(
            &mut world,
            body_at(start, 0.0).velocity(xy(600.0, 0.0)).bullet(true),
            Collider::ball(0.02),
        );
        for _ in 0..10 {
            run(&mut world, 1);
            assert!((world.position(bullet).unwrap()[0] - world.position(plate).unwrap()[0]) * start > 0.0);
        }
        assert!(world.velocity(plate).unwrap()[0] * start < 0.0);
    }
}

#[test]
fn a_bolt_that_is_set_spinning_by_a_moving_plate_stays_on_its_side() {
    let rng = &mut rng(5);
    for round in 0..1200_usize {
        let mut world = World::new();
        let kind = [BodyKind::Kinematic, BodyKind::Dynamic][round % 2];
        let plate = spawn(&mut world, Body::new(kind), Collider::cuboid(xyz(0.02, 200.0, 200.0)));
        let bolt = body_at(-2.0, 0.0).velocity(xy([100.0, 300.0, 700.0][round % 3], 0.0)).bullet(true);
        let bolt =
            spawn(&mut world, bolt.rotation(random_rotation(rng)), Collider::cuboid(xyz(0.2, 0.01, 0.01)));
        run(&mut world, 10);
        assert!(position(&world, bolt).x < position(&world, plate).x, "round {round}");
    }
}

fn projectile(world: &mut World, x: f32, speed: f32) -> BodyId {
    spawn(
        world,
        Body::kinematic().position(xy(x, 0.0)).velocity(xy(speed, 0.0)),
        Collider::ball(0.05).trigger(true).swept(true),
    )
}

fn trigger_step(world: &mut World) -> [usize; 3] {
    run(world, 1);
    [world.trigger_enters().len(), world.trigger_hits().len(), world.trigger_exits().len()]
}

#[test]
fn a_swept_trigger_enters_with_its_time_and_then_exits() {
    let mut world = World::new();
    let [far, near] = [9.0, 7.0]
        .map(|x| spawn(&mut world, Body::fixed().position(xy(x, 0.0)), Collider::cuboid(xyz(0.1, 1.0, 1.0))));
    let shot = projectile(&mut world, 0.0, 300.0);
    assert_eq!([trigger_step(&mut world), trigger_step(&mut world)], [[0, 0, 0], [2, 2, 0]]);
    let hits: Vec<TriggerHit> = world.trigger_hits().collect();
    assert_eq!([hits[0].trigger.body, hits[0].other.body, hits[1].other.body], [shot, near, far]);
    assert_near(hits[0].time, 1.85 / 300.0, 1e-4);
    assert_eq!((hits[0].point, hits[0].normal), (xy(6.9, 0.0), xy(-1.0, 0.0)));
    assert_eq!([trigger_step(&mut world), trigger_step(&mut world)], [[0, 0, 2], [0, 0, 0]]);
}

#[test]
fn a_swept_trigger_reports_initial_overlaps_and_passing_bodies_but_not_teleports() {
    let mut world = World::new();
    spawn(&mut world, Body::fixed(), unit_box());
    let shot = projectile(&mut world, 0.0, 300.0);
    assert_eq!([trigger_step(&mut world), trigger_step(&mut world)], [[1, 1, 0], [0, 0, 1]]);
    world.set_velocity(shot, [0.0; N]).unwrap();
    world.set_position(shot, xy(-10.0, 0.0)).unwrap();
    assert_eq!(trigger_step(&mut world), [0; 3]);
    spawn(&mut world, body_at(-10.0, -2.0).velocity(xy(0.0, 300.0)), Collider::ball(0.05));
    assert_eq!(trigger_step(&mut world), [1, 1, 0]);
    assert_within(world.trigger_hits().next().unwrap().point[1], -0.05, 1e-5);
}

#[test]
fn sweeps_of_every_shape_match_the_reference() {
    let rng = &mut rng(2);
    let mut hits = 0;
    for _ in 0..3000 {
        let mut world = World::new();
        let translations = [random_vector(rng, 6.0), random_vector(rng, 2.0)];
        let [own, other] = [0, 1].map(|side| {
            let body = Body::kinematic()
                .position(random_vector(rng, by_dimension(2.0, 1.2)))
                .rotation(random_rotation(rng));
            let collider = Collider::new(random_shape(rng, 1.0)).trigger(side == 0).swept(true);
            let body = spawn(&mut world, body.velocity(translations[side].map(|part| part / DT)), collider);
            Hull::of(&world, collider_of(&world, body))
        });
        let (least, fraction) = other.sweep(&own, widen(translations[0]) - widen(translations[1]));
        run(&mut world, 1);
        if least.abs() > 1e-3 {
            assert_eq!(world.trigger_hits().len(), usize::from(fraction.is_some()));
            world
                .trigger_hits()
                .zip(fraction)
                .for_each(|(hit, fraction)| assert_within(hit.time / DT, fraction, 1e-4));
            hits += world.trigger_hits().len();
        }
    }
    assert!(hits > 500, "{hits}");
}
