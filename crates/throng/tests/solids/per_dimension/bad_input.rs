//! Bad and extreme input.

use super::*;

#[test]
fn bad_values_are_refused_by_name_and_change_nothing() {
    let (mut world, floor) = world_with_floor();
    let ground = collider_of(&world, floor);
    let all = QueryFilter::new();
    let hash = world.state_hash();
    let mut refused = |body: Body, collider: Collider| world.spawn(&body, &[collider]).map(drop);
    let mut errors = vec![
        (refused(body_at(0.0, 0.0).mass(0.0), unit_box()), "mass must be above zero"),
        (refused(body_at(0.0, 0.0).gravity_scale(f32::NAN), unit_box()), "gravity scale is NaN"),
        (refused(body_at(0.0, 0.0), unit_box().friction(-1.0)), "friction must be"),
        (refused(body_at(0.0, 0.0), unit_box().restitution(1.5)), "restitution must be from 0 to 1"),
        (refused(body_at(0.0, 0.0), Collider::capsule([0.0; N], [1.0; N], 0.0)), "radius must be"),
        (refused(body_at(0.0, 0.0), Collider::capsule([f32::NAN; N], [1.0; N], 1.0)), "end point is NaN"),
    ];
    errors.extend([
        (world.set_length_unit(0.0), "length unit"),
        (world.set_mass(floor, Some(f32::INFINITY)), "mass is NaN or infinite"),
        (world.set_restitution(ground, -0.1), "restitution"),
        (world.cast_ray([0.0; N], [0.0; N], 1.0, all).map(drop), "direction's length"),
        (world.cast_ray([f32::NAN; N], [1.0; N], 1.0, all).map(drop), "origin is NaN"),
        (
            world
                .cast_shape(&Shape::Ball { radius: 1.0 }, [0.0; N], about_z(0.0), [1.0; N], -1.0, all)
                .map(drop),
            "distance must be",
        ),
        (world.overlap_box([1.0; N], [0.0; N], all, &mut Vec::new()), "box's size"),
        (world.nearest([0.0; N], 1, f32::NAN, all, &mut Vec::new()), "distance is NaN"),
    ]);
    for (outcome, words) in errors {
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
    assert_eq!((world.state_hash(), world.restitution(ground)), (hash, Ok(0.0)));
}

#[test]
fn bodies_that_start_inside_each_other_separate_gently() {
    for (a, b, restitution) in
        (0..KINDS).flat_map(|a| (0..KINDS).map(move |b| (a, b, f32::from((a + b) % 2))))
    {
        let mut world = World::new();
        let rng = &mut rng(a.into());
        let bodies = [a, b].map(|kind| {
            spawn(
                &mut world,
                body_at_point([1.0; N]).rotation(rotation(random_tilt(rng))).mass(1.0),
                Collider::new(shape_of_kind(rng, kind, 0.5)).restitution(restitution),
            )
        });
        for _ in 0..120 {
            run(&mut world, 1);
            assert!(bodies.iter().all(|&body| speed(&world, body) < 1.0), "{a} {b}");
            assert!(world.collision_stays().all(|touch| (widen(touch.normal).length() - 1.0).abs() < 1e-5));
        }
        let [first, second] = bodies.map(|body| Hull::of(&world, collider_of(&world, body)));
        assert!(first.separation(&second) > -0.011, "{a} {b}: {}", first.separation(&second));
    }
}

#[test]
fn a_crowd_on_one_spot_spreads_out_or_meets_the_pair_limit() {
    let crowded = |count: usize| {
        let mut world = World::new();
        world.spawn_many(&vec![(body_at(0.0, 0.0), [Collider::ball(0.5)]); count]).unwrap();
        world
    };
    let on_a_small_stack = std::thread::Builder::new().stack_size(256 << 10).spawn(move || {
        let mut world = crowded(50_000);
        world.set_threads(throng::Threads::single());
        let hash = world.state_hash();
        assert!(matches!(world.step(DT), Err(Error::TooManyPairs { .. })));
        assert_eq!(world.state_hash(), hash);

        let mut world = crowded(200);
        spawn(&mut world, body_at(0.0, 0.0), Collider::new(shape_of_kind(&mut rng(1), KINDS - 1, 1.0)));
        run(&mut world, 600);
        let fastest = world.bodies().map(|body| speed(&world, body)).max_by(f32::total_cmp).unwrap();
        assert!(fastest < 25.0, "{fastest}");
        // Packed balls have twice as many neighbours in 3D.
        assert!(world.stats().contacts < by_dimension(700, 1400), "{}", world.stats().contacts);
    });
    on_a_small_stack.unwrap().join().unwrap();
}

#[test]
fn collisions_balance_across_a_step_at_the_pair_limit() {
    let (mut world, _) = world_with_floor();
    let [kept, gone] = [0.0, 5.0].map(|x| spawn(&mut world, body_at(x, 0.5), unit_box()));
    assert_eq!(step(&mut world), [2, 0, 0]);
    world.despawn(gone).unwrap();
    world.set_pair_limit(0);
    assert!(world.step(DT).is_err());
    assert_eq!(
        [world.collision_enters().count(), world.collision_stays().count(), world.collision_exits().count()],
        [0, 2, 0]
    );
    world.set_pair_limit(100);
    assert_eq!(step(&mut world), [0, 1, 1]);
    assert!(
        world
            .collision_exits()
            .all(|exit| exit.second.body == gone && exit.second.removed && exit.first.body != kept)
    );
}

#[test]
fn bodies_with_extreme_values_do_not_affect_others() {
    let values: [f32; 6] = [0.0, 1e-30, 1.0, 1e10, 1e30, f32::MAX];
    for seed in 0..60 {
        let rng = &mut rng(seed);
        let [(mut control, _), (mut world, _)] = [world_with_floor(), world_with_floor()];
        let [expected, watched] = [&mut control, &mut world].map(|world| {
            spawn(world, body_at(0.0, 2.0).rotation(about_z(0.3)), unit_box().layers(1).mask(1))
        });
        let extreme = |rng: &mut Pcg32| {
            values[rng.random_range(0..values.len())] * if rng.random() { 1.0 } else { -1.0 }
        };
        let extreme_vector = |rng: &mut Pcg32| -> [f32; N] { array::from_fn(|_| extreme(rng)) };
        for _ in 0..20 {
            let size: f32 = [1e-8, 1.0, 1e8][rng.random_range(0..3)];
            let body = body_at_point(extreme_vector(rng))
                .rotation(rotation(random_tilt(rng)))
                .velocity(extreme_vector(rng))
                .angular_velocity(angular_from_fn(|| extreme(rng)))
                .bullet(rng.random());
            let collider = Collider::new(random_shape(rng, size))
                .density(extreme(rng).abs())
                .restitution(rng.random_range(0..2) as f32);
            spawn(&mut world, body, collider.layers(2).trigger(rng.random_bool(0.1)).swept(true));
        }
        for _ in 0..40 {
            let dt = [DT, DT, DT, 1e-20, 1e-6][rng.random_range(0..5)];
            [&mut control, &mut world].into_iter().for_each(|world| world.step(dt).unwrap());
            world
                .cast_ray(
                    extreme_vector(rng),
                    array::from_fn(|axis| if axis == 0 { 1.0 } else { extreme(rng) }),
                    f32::INFINITY,
                    QueryFilter::new(),
                )
                .unwrap();
            world
                .nearest(extreme_vector(rng), usize::MAX, f32::INFINITY, QueryFilter::new(), &mut Vec::new())
                .unwrap();
            for Collision { point, normal, approach_speed, impulse, .. } in
                world.collision_enters().chain(world.collision_stays())
            {
                assert!(
                    point
                        .iter()
                        .chain(&normal)
                        .chain(&[approach_speed, impulse])
                        .all(|value| value.is_finite()),
                    "{seed}"
                );
            }
        }
        assert_eq!(world.position(watched), control.position(expected), "{seed}");
        assert!(
            world
                .bodies()
                .flat_map(|body| [world.position(body), world.velocity(body)])
                .all(|vector| vector.unwrap().iter().all(|part| part.is_finite()))
        );
        assert!(
            world
                .bodies()
                .all(|body| orientation(&world, body).is_finite()
                    && angular_velocity(&world, body).is_finite())
        );
    }
}

#[test]
fn an_angular_velocity_whose_square_overflows_halts_the_body_and_keeps_a_valid_rotation() {
    let mut world = World::new();
    let body = spawn(&mut world, Body::kinematic().angular_velocity(angular_about_z(1e25)), unit_box());
    world.set_substeps(1).unwrap();
    for rate in [1e13, 1e25] {
        world.set_angular_velocity(body, angular_about_z(rate)).and(world.step(DT)).unwrap();
        let hit = world.cast_ray(xy(5.0, 0.0), xy(-1.0, 0.0), 9.0, QueryFilter::new()).unwrap();
        assert!((4.29..4.51).contains(&hit.unwrap().distance), "{rate}: {hit:?}");
    }
    assert_eq!(world.halted_bodies(), [body]);
}

#[test]
fn a_refused_impulse_wakes_nothing() {
    let (mut world, floor) = world_with_floor();
    let body = spawn(&mut world, body_at(0.0, 0.5).mass(0.01), unit_box());
    run(&mut world, 60);
    assert!(world.apply_impulse(body, xy(f32::MAX, 0.0)).is_err());
    assert_eq!((world.is_sleeping(body), world.sleeping_body_count()), (Ok(true), 1));

    let [down, up] =
        [body, floor].map(|side| world.collision_stays().find_map(|touch| touch.seen_from(side)).unwrap());
    assert_eq!((down.second.body, down.normal, up.normal), (floor, xy(0.0, -1.0), xy(0.0, 1.0)));
}

/// The mass of a body with many colliders is worked out late, and that moves the anchor of its lock.
#[test]
fn a_refused_impulse_leaves_a_growing_body_as_it_is() {
    let mut world = World::new();
    let body = spawn(&mut world, body_at(0.0, 0.0).locked_translation([true; N]), cube(0.01));
    for index in 1..8_u8 {
        world.add_collider(body, &cube(0.01).offset(xy(f32::from(index), 0.0))).unwrap();
    }
    let hash = world.state_hash();
    assert!(world.apply_impulse(body, xy(f32::MAX, 0.0)).is_err());
    assert_eq!(world.state_hash(), hash);
}
