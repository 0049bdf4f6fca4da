//! Friction is the same in every direction, and resists twisting.

use super::*;

#[test]
fn a_brick_stops_at_the_same_distance_on_a_straight_line_whatever_its_heading_and_yaw() {
    let expected = 25.0 / (2.0 * 0.6 * f64::from(GRAVITY));
    let mut distances = Vec::new();
    for (heading, yaw) in
        (0..16).flat_map(|part| [0.0, 0.3, TAU / 8.0, 2.0].map(|yaw| (f64::from(part) * TAU / 16.0, yaw)))
    {
        let (mut world, _) = world_with_floor();
        let direction = DQuat::from_rotation_y(heading) * DVec3::X;
        let body = body_at(0.0, 0.1).rotation(about_y(yaw)).velocity(narrow(5.0 * direction));
        let brick = spawn(&mut world, body, Collider::cuboid([0.5, 0.1, 0.3]));
        for _ in 0..90 {
            run(&mut world, 1);
            assert_close(horizontal(position(&world, brick)).reject_from(direction), DVec3::ZERO, 0.005);
        }
        assert!(speed(&world, brick) < 1e-3);
        assert_within(orientation(&world, brick).angle_between(quaternion(about_y(yaw))), 0.0, 0.02);
        distances.push(position(&world, brick).dot(direction));
    }
    assert_near(distances[0], expected, 0.02);
    distances.iter().for_each(|&distance| assert_near(distance, distances[0], 0.005));
}

#[test]
fn a_box_on_a_slope_holds_or_slips_alike_whichever_way_is_down() {
    for (part, fraction) in (0..16).flat_map(|part| [(part, 0.98), (part, 1.02)]) {
        let mut world = world_without_sleep();
        let direction = DQuat::from_rotation_y(f64::from(part) * TAU / 16.0) * DVec3::X;
        world.set_gravity(narrow((0.6 * fraction * direction - DVec3::Y) * f64::from(GRAVITY))).unwrap();
        let body = spawn(&mut world, body_at(0.0, 0.2), Collider::cuboid([0.5, 0.2, 0.5]));
        run(&mut world, 120);
        let (expected, tolerance): (f64, f64) = if fraction < 1.0 { (0.0, 1e-3) } else { (0.24, 0.024) };
        assert_close(velocity(&world, body), expected * direction, tolerance);
    }
}

/// Friction acts at a mean radius of 0.38 m if the weight is spread evenly, and of 0.71 m if it is all on the
/// corners.
#[test]
fn a_box_spun_flat_on_the_floor_stops_where_it_is() {
    for rate in [10.0, -10.0] {
        let mut world = world_without_sleep();
        let body = spawn(&mut world, body_at(0.0, 0.5).angular_velocity([0.0, rate, 0.0]), unit_box());
        let steps = (0..120)
            .take_while(|_| (run(&mut world, 1), angular_velocity(&world, body).length() > 0.01).1)
            .count();
        let friction_radius = rate.abs() / 6.0 / (0.6 * GRAVITY * (steps + 1) as f32 * DT);
        assert!((0.36..0.73).contains(&friction_radius), "{friction_radius}");
        run(&mut world, 60);
        assert_close(angular_velocity(&world, body), DVec3::ZERO, 1e-3);
        assert_close(position(&world, body), 0.5 * DVec3::Y, 0.005);
    }
}

#[test]
fn a_ball_spun_on_the_floor_stops_as_if_on_a_contact_patch_of_five_millimetres() {
    let mut world = world_without_sleep();
    let ball = spawn(&mut world, body_at(0.0, 0.1).angular_velocity([0.0, 10.0, 0.0]), Collider::ball(0.1));
    run(&mut world, 60);
    assert_near(10.0 - angular_velocity(&world, ball).y, 0.6 * GRAVITY * 0.005 / (0.4 * 0.1 * 0.1), 0.02);
    run(&mut world, 60);
    assert_close(angular_velocity(&world, ball), DVec3::ZERO, 1e-3);
    assert_close(position(&world, ball), 0.1 * DVec3::Y, 1e-3);
}

#[test]
fn without_friction_a_box_and_a_ball_keep_spinning() {
    for collider in [unit_box(), Collider::ball(0.5)] {
        let mut world = world_without_sleep();
        let body =
            spawn(&mut world, body_at(0.0, 0.5).angular_velocity([0.0, 5.0, 0.0]), collider.friction(0.0));
        run(&mut world, 300);
        assert_close(angular_velocity(&world, body), 5.0 * DVec3::Y, 0.01);
        assert_close(position(&world, body), 0.5 * DVec3::Y, 0.005);
    }
}

#[test]
fn a_turntable_takes_a_box_round_with_it() {
    let mut world = world_with_gravity();
    spawn(&mut world, Body::kinematic().angular_velocity([0.0, 1.0, 0.0]), Collider::cuboid([3.0, 0.5, 3.0]));
    let rider = spawn(&mut world, body_at(1.0, 1.0), unit_box());
    run(&mut world, 180);
    assert_close(angular_velocity(&world, rider), DVec3::Y, 0.01);
    assert_close(position(&world, rider), DQuat::from_rotation_y(3.0) * DVec3::new(1.0, 1.0, 0.0), 0.15);
}

#[test]
fn a_turntable_keeps_a_box_at_its_radius_for_a_minute() {
    for substeps in [4, 16] {
        let mut world = world_with_gravity();
        let table = Body::kinematic().angular_velocity([0.0, 1.0, 0.0]);
        world.set_substeps(substeps).unwrap();
        spawn(&mut world, table, Collider::cuboid([5.0, 0.5, 5.0]));
        let rider = body_at(2.0, 1.0).velocity([0.0, 0.0, -2.0]).angular_velocity([0.0, 1.0, 0.0]);
        let rider = spawn(&mut world, rider, unit_box());
        run(&mut world, 3600);
        assert_within(horizontal(position(&world, rider)).length(), 2.0, 0.05);
    }
}

/// Adds a rider, and a heavy dynamic turntable on a frictionless floor, with its top at y = 0.2. Returns the
/// rider.
fn ride(world: &mut World, rate: f32, rider: (Body, Collider), table_is_first: bool) -> BodyId {
    let floor = Collider::cuboid([50.0, 1.0, 50.0]).friction(0.0);
    spawn(world, Body::fixed().position([3.0, -1.0, 0.0]), floor);
    let table = body_at(0.0, 0.1).angular_velocity([0.0, rate, 0.0]).mass(1e6);
    let mut parts = [(table, Collider::cuboid([5.0, 0.1, 5.0]).friction(1.0)), rider];
    parts.rotate_left(usize::from(!table_is_first));
    parts.map(|(body, collider)| spawn(world, body, collider))[usize::from(table_is_first)]
}

#[test]
fn a_dynamic_turntable_keeps_a_box_in_its_place() {
    for (rate, radius) in [(0.3, 4.0), (1.0, 2.0), (-3.0, 0.4)] {
        for table_is_first in [true, false] {
            let mut world = world_with_gravity();
            let rider = body_at(radius, 0.3).velocity([0.0, 0.0, -rate * radius]);
            let rider = (rider.angular_velocity([0.0, rate, 0.0]), Collider::cuboid([0.25, 0.1, 0.25]));
            let rider = ride(&mut world, rate, rider, table_is_first);
            run(&mut world, 1200);
            assert_near(horizontal(position(&world, rider)).length(), radius, 0.01);
        }
    }
}

/// A ball that rolls on a turntable goes round a circle of its own, at 2/7 of the table's rate.
#[test]
fn a_ball_on_a_turntable_circles_at_two_sevenths_of_its_rate() {
    for rate in [1.0, 3.0] {
        let mut world = world_with_gravity();
        let start = DVec3::new(0.2, 0.0, 0.0);
        let ball = body_at(1.0, 0.7).velocity(narrow(start)).angular_velocity([2.0 * rate, rate, -0.4]);
        let ball = ride(&mut world, rate, (ball, Collider::ball(0.5)), true);
        for seconds in 1..=20 {
            run(&mut world, 60);
            let turn = DQuat::from_rotation_y(2.0 / 7.0 * f64::from(rate) * f64::from(seconds));
            assert_close(velocity(&world, ball), turn * start, 0.02);
        }
    }
}

#[test]
fn a_rider_does_not_speed_a_light_turntable_up() {
    let (mut world, floor) = world_with_floor();
    let table = body_at(0.0, 0.1).angular_velocity([0.0, 1.0, 0.0]).mass(8.0);
    let table = spawn(&mut world, table, Collider::cuboid([2.0, 0.1, 2.0]).friction(1.0));
    world.set_friction(collider_of(&world, floor), 0.0).unwrap();
    for x in [-1.5, 1.5] {
        let rider = body_at(x, 0.45).velocity([0.0, 0.0, -x]).angular_velocity([0.0, 1.0, 0.0]).mass(3.0);
        spawn(&mut world, rider, cube(0.5));
    }
    run(&mut world, 1200);
    assert_near(angular_velocity(&world, table).y, 1.0, 0.01);
}
