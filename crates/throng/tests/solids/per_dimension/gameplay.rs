//! One body's contacts, poses for drawing, targets, locks and blasts.

use std::collections::BTreeSet;

use super::{
    engine::{Blast, Particle, Poses},
    levels::{flat_levels, world_on},
    *,
};

#[test]
fn a_body_s_contacts_are_those_of_the_events_awake_asleep_and_just_woken() {
    let rng = &mut rng(1);
    let (mut world, _) = world_with_floor();
    for index in 0..40 {
        let place = widen(cell(index, by_dimension(8, 4))) * DVec3::new(2.0, 1.1, 2.0) + DVec3::Y * 0.6;
        spawn(&mut world, body_at_point(narrow(place + widen(random_vector(rng, 0.04)))), unit_box());
    }
    let (bodies, mut found): (Vec<_>, _) = (world.bodies().collect(), Vec::new());
    for round in 0..40 {
        run(&mut world, 7);
        if round % 15 == 14 {
            assert!(world.sleeping_body_count() > 0);
            world.wake(bodies[round]).unwrap();
        }
        let all: Vec<_> = world.collision_enters().chain(world.collision_stays()).collect();
        for &body in &bodies {
            let expected: BTreeSet<_> =
                all.iter().filter_map(|it| it.seen_from(body)).map(|it| it.second.collider).collect();
            world.contacts_of(body, &mut found).unwrap();
            assert!(found.iter().map(|it| it.collision.second.collider).eq(expected), "round {round}");
        }
    }
}

#[test]
fn a_manifold_has_the_corners_of_a_box_and_the_one_point_of_a_ball() {
    let mut found = Vec::new();
    for floor in flat_levels(-4.0, 4.0).into_iter().chain([Collider::cuboid([4.0; N]).offset(xy(0.0, -4.0))])
    {
        let (mut world, _) = world_on(&[floor]);
        let block = spawn(&mut world, body_at_point(xyz(0.1, 0.5, 0.2)), unit_box());
        let ball = spawn(&mut world, body_at(2.1, 0.3), Collider::ball(0.3));
        run(&mut world, 20);
        for (body, count, reach) in [(block, by_dimension(2, 4), 0.5), (ball, 1, 0.0)] {
            world.contacts_of(body, &mut found).unwrap();
            assert!(found.len() == 1 && found[0].points().len() == count, "{found:?}");
            assert_close(widen(found[0].collision.normal), -DVec3::Y, 1e-3);
            assert_near(found[0].collision.impulse, world.mass(body).unwrap() * GRAVITY * DT, 0.01);
            for corner in found[0].points() {
                assert_close(
                    (widen(corner.point) - horizontal(position(&world, body))).abs(),
                    widen(xyz(reach, 0.0, reach)),
                    2e-3,
                );
                assert_within(corner.separation, 0.0, 1e-3);
            }
        }
    }
}

#[test]
fn blended_poses_lie_between_the_steps_and_leave_no_body_behind() {
    let rng = &mut rng(2);
    let (mut world, _) = world_with_floor();
    let (mut before, mut drawn) = (Poses::new(), Vec::new());
    for step in 0..400 {
        if step % 10 == 0 && step < 200 {
            let body = body_at(step as f32 * 0.3 - 30.0, 2.0)
                .angular_velocity(angular_from_fn(|| rng.random_range(-3.0..3.0)));
            drawn.push((spawn(&mut world, body.user_data(drawn.len() as u64), unit_box()), DVec3::ZERO));
        }
        let old: Vec<_> =
            drawn.iter().map(|&(body, _)| (position(&world, body), orientation(&world, body))).collect();
        world.save_poses(&mut before);
        run(&mut world, 1);
        for pose in world.blended_poses(&before, 0.25).filter(|pose| !world.is_sleeping(pose.body).unwrap()) {
            let (place, turn) = old[pose.user_data as usize];
            assert_close(widen(pose.position), place.lerp(position(&world, pose.body), 0.25), 1e-5);
            let across = turn.slerp(orientation(&world, pose.body), 0.25) * DVec3::X;
            let parts = pose.rotation.map(f64::from);
            let blended = if N == 2 {
                DVec3::new(parts[0], parts[1], 0.0)
            } else {
                DQuat::from_slice(&parts) * DVec3::X
            };
            assert_close(blended, across, 1e-3);
        }
        world
            .moved_bodies()
            .for_each(|pose| drawn[pose.user_data as usize] = (pose.body, widen(pose.position)));
        assert!(drawn.iter().all(|&(body, place)| position(&world, body) == place));
    }
    assert_eq!(world.moved_bodies().count(), 0);
}

#[test]
fn a_kinematic_body_reaches_its_target_in_a_step_of_any_length_carries_its_load_and_stops() {
    let mut world = world_with_gravity();
    let platform = spawn(&mut world, Body::kinematic(), Collider::cuboid(xyz(3.0, 0.5, 3.0)));
    let load = spawn(&mut world, body_at(1.0, 1.0), unit_box().friction(1.0));
    let rider = spawn(&mut world, Body::character().position(xy(-1.0, 1.0)), Collider::ball(0.5));
    run(&mut world, 60);
    let mut time = 0.0;
    for dt in [DT, 0.0, 0.008, 0.03].repeat(40) {
        time += dt;
        let target = xy(0.5 * time * time, 0.0);
        world.set_target_pose(platform, target, about_z(0.0)).unwrap();
        world.step(dt).unwrap();
        assert_eq!(world.position(platform), Ok(target));
    }
    assert_within((position(&world, load) - position(&world, platform)).x, 1.0, 0.03);
    assert_within((position(&world, rider) - position(&world, platform)).x, -1.0, 1e-3);
    world.set_target_pose(platform, xy(9.0, -9.0), about_z(2.0)).unwrap();
    run(&mut world, 60);
    assert_eq!(world.position(platform), Ok(xy(9.0, -9.0)));
    assert_within(angle_about_z(&world, platform), 2.0, 1e-6);
    assert!(world.is_sleeping(platform).unwrap());
    assert!(
        world.set_target_pose(load, [0.0; N], about_z(0.0)).unwrap_err().to_string().contains("kinematic")
    );
}

#[test]
fn a_pose_is_set_whole_or_not_at_all() {
    let mut world = World::new();
    let body = spawn(&mut world, Body::fixed(), unit_box());
    assert!(world.set_pose(body, xy(1.0, 2.0), about_z(f32::NAN)).is_err());
    assert_eq!(world.position(body), Ok([0.0; N]));
    world.set_pose(body, xy(1.0, 2.0), about_z(PI / 4.0)).unwrap();
    let hit = world.cast_ray(xy(1.0, 5.0), xy(0.0, -1.0), 9.0, QueryFilter::new()).unwrap().unwrap();
    assert_within(hit.point[1], 2.0 + 0.5_f32.sqrt(), 1e-5);
}

#[test]
fn a_locked_axis_holds_against_gravity_blows_and_slopes_but_not_a_teleport() {
    let (mut world, _) = world_with_floor();
    let only = |free: usize| array::from_fn(|axis| axis != free);
    let bead = spawn(
        &mut world,
        body_at(0.0, 3.0).locked_translation(only(0)).mass(1.0),
        Collider::ball(0.5).offset(xy(0.3, 0.0)),
    );
    let piston = spawn(&mut world, body_at(10.0, 4.0).locked_translation(only(1)), Collider::ball(0.5));
    spawn(
        &mut world,
        Body::fixed().position(xy(10.0, 1.0)).rotation(about_z(0.5)),
        Collider::cuboid(xyz(2.0, 0.1, 2.0)).friction(0.0),
    );
    let wheel = spawn(
        &mut world,
        body_at(20.0, 4.0).locked_translation([true; N]).angular_velocity(angular_about_z(2.0)),
        unit_box(),
    );
    world.apply_impulse(bead, xyz(1.0, 50.0, 50.0)).unwrap();
    run(&mut world, 180);
    assert_close(position(&world, bead), widen(xy(3.0, 3.0)), 3e-3);
    assert_close(position(&world, piston), widen(xy(10.0, 1.0 + 0.6 / libm::cosf(0.5))), 5e-3);
    assert_close(position(&world, wheel), widen(xy(20.0, 4.0)), 1e-3);
    assert_within(angular_velocity(&world, wheel).z, 2.0, 1e-3);
    assert!(
        world.joint_count() == 0
            && world.joints().count() == 0
            && world.joints_of(bead).unwrap().count() == 0
    );

    world.set_position(bead, xy(-20.0, 7.0)).unwrap();
    run(&mut world, 60);
    assert_close(position(&world, bead), widen(xy(-19.0, 7.0)), 3e-3);
    assert_eq!(world.locked_translation(bead), Ok(only(0)));
    world.set_locked_translation(bead, [false; N]).unwrap();
    run(&mut world, 120);
    assert_within(height(&world, bead), 0.5, 0.31);
}

#[test]
fn a_body_that_cannot_sleep_keeps_only_its_island_awake() {
    let (mut world, _) = world_with_floor();
    let [lower, upper, apart] = [(0.0, 0.5), (0.0, 1.5), (5.0, 0.5)]
        .map(|(x, y)| spawn(&mut world, body_at(x, y).can_sleep(y < 1.0), unit_box()));
    run(&mut world, 120);
    assert_eq!([lower, upper, apart].map(|body| world.is_sleeping(body).unwrap()), [false, false, true]);
    world.set_can_sleep(upper, true).unwrap();
    run(&mut world, 60);
    assert!(is_all_asleep(&world));
}

#[test]
fn a_blast_pushes_each_thing_once_by_its_distance() {
    let mut world = World::new();
    let ball = |radius: f32| Collider::ball(radius);
    let pair = world.spawn(&body_at(3.0, 0.0).mass(2.0), &[ball(1.0), ball(0.5)]).unwrap();
    let walker = spawn(&mut world, Body::character().position(xy(0.0, -2.0)).mass(5.0), ball(1.0));
    let [beyond, ignored] =
        [(6.0, 1), (-2.0, 2)].map(|(x, layers)| spawn(&mut world, body_at(x, 0.0), ball(1.0).layers(layers)));
    let grain = world.spawn_particle(&Particle::new(0.5).position(xy(0.0, 2.5)).mass(1.0)).unwrap();
    world.apply_blast(&Blast::impulse([0.0; N], 4.0, 20.0), QueryFilter::new().mask(1)).unwrap();
    assert_close(velocity(&world, pair), DVec3::X * 5.0, 1e-5);
    assert_close(velocity(&world, walker), DVec3::Y * -3.0, 1e-5);
    assert_close(widen(world.particle_velocity(grain).unwrap()), DVec3::Y * 10.0, 1e-5);
    assert_eq!([beyond, ignored].map(|body| speed(&world, body)), [0.0; 2]);
    world.apply_blast(&Blast::speed([0.0; N], 4.0, -10.0), QueryFilter::new()).unwrap();
    assert_close(velocity(&world, pair), DVec3::ZERO, 1e-5);
    assert_close(velocity(&world, ignored), DVec3::X * 7.5, 1e-5);
}

#[test]
fn what_overlaps_a_solid_is_right_as_it_sleeps_and_wakes() {
    let (mut world, _) = world_with_floor();
    let zones = [1.0, 30.0].map(|half| {
        world.spawn_with_handles(&Body::fixed(), &[Collider::cuboid([half; N]).trigger(true)]).unwrap().1[0]
    });
    let bodies = [0.0, 5.0, 10.0].map(|x| spawn(&mut world, body_at(x, 0.5 + x), unit_box()));
    for step in 0..300 {
        run(&mut world, 1);
        if step % 100 == 99 {
            world.wake(bodies[step / 100]).unwrap();
        }
        for (body, expected) in bodies.into_iter().zip([&zones[..], &zones[1..], &zones[1..]]) {
            assert!(
                world
                    .overlapping(collider_of(&world, body))
                    .unwrap()
                    .map(|it| it.collider)
                    .eq(expected.iter().copied())
            );
        }
    }
}

#[test]
fn a_body_is_not_blended_with_the_one_whose_slot_it_has_taken() {
    let (mut world, mut before) = (World::new(), super::engine::Poses::new());
    let gone = spawn(&mut world, body_at(100.0, 0.0), Collider::ball(0.5));
    world.save_poses(&mut before);
    world.despawn(gone).unwrap();
    let new = spawn(&mut world, body_at(0.0, 0.0), Collider::ball(0.5));
    assert_eq!(new.index(), gone.index());
    run(&mut world, 1);
    assert_eq!(world.blended_poses(&before, 0.5).map(|pose| pose.position).collect::<Vec<_>>(), [[0.0; N]]);
}
