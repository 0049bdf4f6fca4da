//! Bad and extreme input.

use std::thread;

use throng::Error;

use super::*;

/// A hundred trigger balls that pass through each other near the origin.
fn crowd() -> (World, Vec<BodyId>) {
    let rng = &mut rng(2);
    let mut world = World::new();
    let ball = |_| {
        (Body::dynamic().position(random_vector(rng, 4.0)).velocity(random_vector(rng, 3.0)), [trigger(0.6)])
    };
    let bodies = world.spawn_many(&(0..100).map(ball).collect::<Vec<_>>()).unwrap();
    (world, bodies)
}

#[test]
fn each_refusal_names_its_cause_and_changes_nothing() {
    const NAN: f32 = f32::NAN;
    let [(mut world, bodies), (mut control, foreign)] = [crowd(), crowd()];
    let [(stale, stale_collider, wall), _] = [&mut world, &mut control].map(|world| {
        let (body, collider) = spawn(world, Body::dynamic(), trigger(1.0));
        world.despawn(body).unwrap();
        (body, collider, spawn(world, Body::fixed(), trigger(1.0)).0)
    });
    let body = bodies[0];
    let collider = world.colliders_of(bodies[0]).unwrap().next().unwrap();
    let valid = (Body::dynamic(), [trigger(1.0)]);

    let refusals = vec![
        (world.step(NAN), "the time step is NaN"),
        (world.step(-DT), "the time step must be zero or more"),
        (world.set_gravity(xy(NAN, 0.0)), "the gravity is NaN"),
        (world.set_substeps(0), "the number of sub-steps must be from 1"),
        (world.apply_force(body, xy(0.0, NAN)), "the force is NaN"),
        (world.apply_torque(body, angular_about_z(f32::INFINITY)), "the torque is NaN or infinite"),
        (world.apply_impulse_at(body, xy(1.0, 0.0), xy(NAN, 0.0)), "the point is NaN"),
        (
            world.apply_impulse_at(body, xy(1e30, 0.0), xy(0.0, 1e30)),
            "the angular velocity after the impulse is",
        ),
        (world.set_position(body, xy(NAN, 0.0)), "the position is NaN"),
        (world.set_rotation(body, about_z(NAN)), "the rotation is NaN"),
        (world.set_velocity(wall, xy(1.0, 0.0)), "a static body cannot have a velocity"),
        (world.set_linear_damping(body, -1.0), "the linear damping must be zero or more, not -1.0"),
        (
            world.set_shape(collider, Shape::Ball { radius: 0.0 }),
            "the radius must be from 1e-9 to 1e9, not 0.0",
        ),
        (world.set_local_pose(collider, xy(1e20, 0.0), about_z(0.0)), "the offset must be"),
        (world.set_density(collider, -2.0), "the density must be zero or more"),
        (world.add_collider(body, &Collider::cuboid([-1.0; N])).map(drop), "the half extent must be"),
        (
            world.spawn(&Body::dynamic(), &[trigger(1.0), trigger(NAN)]).map(drop),
            "collider 1: the radius is NaN",
        ),
        (
            world.spawn_many(&[valid.clone(), (valid.0.velocity(xy(NAN, 0.0)), valid.1)]).map(drop),
            "body 1: the velocity is NaN",
        ),
        (
            world.add_attractor(&Attractor::fading([0.0; N], 1.0, 0.0)).map(drop),
            "the attractor's radius must be",
        ),
        (world.despawn(stale), "stale body handle"),
        (world.remove_collider(stale_collider), "stale collider handle"),
        (world.set_velocity(foreign[0], xy(1.0, 0.0)), "the body handle belongs to another world"),
        (world.despawn_many(&[body, stale]), "body 1: stale body handle"),
        (world.write_positions(&bodies[..2], &[xy(9.0, 9.0), xy(NAN, 0.0)]), "body 1: the position is NaN"),
        (world.write_velocities(&[body, wall], &[xy(9.0, 9.0); 2]), "body 1: a static body"),
        (world.write_velocities(&bodies, &[]), "0 values were given, where 100 are needed"),
        (
            world.read_positions(&foreign[..1], &mut [[0.0; N]]),
            "body 0: the body handle belongs to another world",
        ),
    ];
    for (outcome, expected) in refusals {
        let message = outcome.expect_err(expected).to_string();
        assert!(message.starts_with(expected), "{message}");
    }
    for _ in 0..10 {
        assert_eq!((step(&mut world), world.state_hash()), (step(&mut control), control.state_hash()));
    }
}

#[test]
fn far_off_and_runaway_bodies_harm_no_others() {
    let [(mut world, bodies), (mut control, control_bodies)] = [crowd(), crowd()];
    let strays = [
        Body::dynamic().position(xy(0.0, -100.0)).velocity(xy(0.0, -1e15)),
        Body::dynamic().position([1e10; N]),
        Body::fixed().position([-1e30; N]),
        Body::kinematic().position(xy(3e38, 0.0)).velocity(xy(3e38, 0.0)),
        Body::kinematic().position([1e30; N]).angular_velocity(angular_about_z(3e38)),
    ];
    let strays = strays.map(|body| spawn(&mut world, body, Collider::cuboid([50.0; N]).trigger(true)).0);
    let mut halted: Vec<BodyId> = Vec::new();
    for _ in 0..120 {
        assert_eq!(step(&mut world), step(&mut control));
        halted.extend(world.halted_bodies());
    }
    assert!(
        bodies.iter().zip(control_bodies).all(|(&body, twin)| world.position(body) == control.position(twin))
    );
    assert_eq!(halted, [strays[4], strays[3]]);
    assert!(strays.iter().all(|&body| widen(world.position(body).unwrap()).is_finite()
        && quaternion(world.rotation(body).unwrap()).is_finite()));
}

#[test]
fn a_world_recovers_from_a_step_that_exceeds_the_pair_limit() {
    for heap_is_static in [false, true] {
        let mut world = World::new();
        world.set_pair_limit(500);
        let (kinematic, _) = spawn(&mut world, Body::kinematic().velocity(xy(0.0, 0.6)), trigger(1.0));
        let [(removed_body, _), _] =
            [0.0, 0.1].map(|x| spawn(&mut world, Body::fixed().position(xy(x, 0.0)), Collider::ball(1.0)));
        assert_eq!(step(&mut world), [2, 0, 0]);

        world.despawn(removed_body).unwrap();
        let heaped = if heap_is_static { Body::fixed() } else { Body::dynamic() };
        let heap = world.spawn_many(&vec![(heaped, [trigger(1.0)]); 600]).unwrap();
        for _ in 0..2 {
            assert!(matches!(world.step(DT), Err(Error::TooManyPairs { limit: 500, stepped: true, .. })));
            assert_eq!(
                (world.trigger_enters().len(), world.trigger_stays().len(), world.trigger_exits().len()),
                (0, 2, 0)
            );
        }
        assert_near(world.position(kinematic).unwrap()[1], 0.03, 1e-5);

        world.despawn_many(&heap[1..]).unwrap();
        assert_eq!(step(&mut world), [2 - usize::from(heap_is_static), 1, 1]);
        assert_eq!(
            world.trigger_exits().next().map(|exit| (exit.other.body, exit.other.removed)),
            Some((removed_body, true))
        );
    }
}

#[test]
fn fifty_thousand_boxes_at_one_point_or_in_a_line_fit_a_small_stack() {
    let work = || {
        for (kind, spacing) in
            [(Body::dynamic(), 0.0), (Body::dynamic(), 1.0), (Body::fixed(), 0.0), (Body::fixed(), 1.0)]
        {
            let mut world = World::new();
            world.set_threads(throng::Threads::single());
            world.set_pair_limit(1_000_000);
            for i in 0..50_000 {
                spawn(
                    &mut world,
                    kind.clone().position(xy(i as f32 * spacing, 0.0)),
                    Collider::cuboid([0.5; N]).trigger(true),
                );
            }
            spawn(&mut world, Body::dynamic(), Collider::ball(0.1));
            let expected: Option<usize> = match (kind == Body::fixed(), spacing == 0.0) {
                (false, true) => None,
                (true, false) => Some(1),
                _ => Some(50_000),
            };
            assert_eq!(world.step(DT).ok().map(|()| world.stats().overlaps), expected);
        }
    };
    thread::Builder::new().stack_size(256 * 1024).spawn(work).unwrap().join().unwrap();
}

#[test]
fn a_failed_step_has_moved_all_or_nothing_and_says_which() {
    let scene = |heaped: Collider| {
        let mut world = World::new();
        world.set_gravity(xy(0.0, -10.0)).unwrap();
        spawn(&mut world, Body::fixed().position(xy(0.0, -9.0)), Collider::cuboid([9.0; N]));
        spawn(&mut world, Body::dynamic().position(xy(0.0, 1.0)), Collider::cuboid([0.5; N]));
        world.spawn_many(&vec![(Body::dynamic().position(xy(50.0, 0.0)), [heaped]); 40]).unwrap();
        world
    };
    let bodies = |world: &World| -> Vec<_> {
        world
            .bodies()
            .map(|body| (world.position(body), world.velocity(body), world.is_sleeping(body)))
            .collect()
    };

    let [mut limited, mut free] = [(); 2].map(|()| scene(trigger(1.0)));
    limited.set_pair_limit(500);
    for _ in 0..120 {
        let error = limited.step(DT).unwrap_err();
        assert!(matches!(error, Error::TooManyPairs { stepped: true, allowed: 500, .. }));
        assert!(error.to_string().contains("has moved on"));
        free.step(DT).unwrap();
        assert_eq!(bodies(&limited), bodies(&free));
        assert_eq!(limited.collision_enters().count(), free.collision_enters().count());
    }
    assert_eq!(limited.sleeping_body_count(), 1);
    limited.set_pair_limit(1000);
    assert_eq!(step(&mut limited), [40 * 39 / 2, 0, 0]);

    let mut world = scene(Collider::ball(1.0));
    world.set_pair_limit(800);
    let before = (bodies(&world), world.state_hash());
    let error = world.step(DT).unwrap_err();
    assert!(matches!(error, Error::TooManyPairs { stepped: false, allowed: 100, limit: 800, .. }));
    assert!(error.to_string().contains("nothing has moved"));
    assert_eq!((bodies(&world), world.state_hash()), before);
}

#[test]
fn a_bulk_read_that_fails_writes_nothing() {
    let mut world = World::new();
    let bodies = [1.0, 2.0, 3.0].map(|x| spawn(&mut world, Body::dynamic().position([x; N]), trigger(1.0)).0);
    world.despawn(bodies[2]).unwrap();
    for read in [World::read_positions, World::read_velocities] {
        let mut values = [[7.0; N]; 3];
        assert!(matches!(read(&world, &bodies, &mut values), Err(Error::InItem { index: 2, .. })));
        assert_eq!(values, [[7.0; N]; 3]);
    }
}
