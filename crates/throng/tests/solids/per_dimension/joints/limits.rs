//! Limits, locked axes, and the angles and travel that joints report.

use super::*;

#[test]
fn hinge_limits_work_across_half_a_turn_and_beyond_a_whole_one() {
    for [min, max] in [[-1.0, 4.0], [-8.0, 0.5], [-0.2, 14.0]] {
        in_both_solvers(|prepare| {
            let mut world = World::new();
            let frame = spawn(&mut world, Body::fixed().rotation(about_z(2.5)), Collider::ball(0.1));
            let arm = spawn(&mut world, body_at(1.0, 0.0).rotation(about_z(-2.0)), cube(0.3));
            let hinge = join(&mut world, Joint::revolute(frame, arm).anchor(xy(0.0, 0.0)).limits(min, max));
            prepare(&mut world, arm);
            for (speed, limit) in [(12.0, max), (-12.0, min)] {
                world.set_joint_motor(hinge, Motor::speed(speed, 50.0)).unwrap();
                let beyond = peak(&mut world, 120, |world| {
                    ((world.joint_angle(hinge).unwrap() - limit) * speed.signum()).into()
                });
                assert_within(beyond, 0.0, 0.002);
                assert_below(
                    position(&world, arm).distance(DQuat::from_rotation_z(limit.into()) * DVec3::X),
                    0.003,
                );
            }
        });
    }
}

#[test]
fn a_free_hinge_counts_its_turns() {
    in_both_solvers(|prepare| {
        let mut world = World::new();
        let frame = ground(&mut world);
        let wheel =
            spawn(&mut world, Body::dynamic().angular_velocity(angular_about_z(-40.0)), Collider::ball(0.5));
        let hinge = join(&mut world, Joint::revolute(frame, wheel));
        prepare(&mut world, wheel);
        run(&mut world, 120);
        assert_within(world.joint_angle(hinge).unwrap(), -80.0, 0.02);
        assert_within(world.joint_speed(hinge).unwrap(), -40.0, 0.01);
    });
}

#[test]
fn a_slider_between_bodies_turned_half_a_turn_moves_along_its_axis_only() {
    in_both_solvers(|prepare| {
        let mut world = world_with_gravity();
        let rail = world.spawn(&Body::fixed().rotation(about_z(0.3)), &[]).unwrap();
        let car = spawn(&mut world, body_at(1.0, 2.0).rotation(about_z(0.3 + PI)), cube(0.4));
        let slider = join(
            &mut world,
            Joint::prismatic(rail, car).anchor(xy(3.0, 1.0)).axis(xy(3.0, -4.0)).limits(-1.0, 6.0),
        );
        prepare(&mut world, car);
        let start = orientation(&world, car);
        run(&mut world, 60);
        assert_within(world.joint_travel(slider).unwrap(), 4.0, 0.03);
        assert_within(world.joint_speed(slider).unwrap(), 8.0, 0.02);
        run(&mut world, 90);
        assert_below(position(&world, car).distance(widen(xy(1.0 + 3.6, 2.0 - 4.8))), 0.001);
        assert_below(orientation(&world, car).angle_between(start), 0.001);
    });
}

#[test]
fn a_general_joint_frees_limits_or_locks_each_axis() {
    in_both_solvers(|prepare| {
        let mut world = World::new();
        world.set_gravity(xyz(3.0, -10.0, 2.0)).unwrap();
        let frame = ground(&mut world);
        let body = spawn(&mut world, Body::dynamic(), cube(0.5));
        let joint = Joint::general(frame, body)
            .freedom(JointAxis::X, Freedom::FREE)
            .freedom(JointAxis::Y, Freedom::FREE.limits(-0.5, f32::INFINITY))
            .freedom(JointAxis::Angle, Freedom::FREE.limits(0.4, 0.4));
        let joint = join(&mut world, joint);
        prepare(&mut world, body);
        run(&mut world, 60);
        assert_below(position(&world, body).distance(widen(xy(1.5, -0.5))), 0.01);
        assert_within(world.joint_angle(joint).unwrap(), 0.4, 0.001);
    });
}

#[test]
fn frames_put_the_zero_where_they_line_up() {
    let mut world = World::new();
    let frame = ground(&mut world);
    let body = spawn(&mut world, Body::dynamic().rotation(about_z(1.0)), cube(0.5));
    join(&mut world, Joint::fixed(frame, body).local_frames(about_z(0.5), about_z(0.2)));
    run(&mut world, 60);
    assert_within(angle_about_z(&world, body), 0.3, 0.001);
    assert_below(angular_velocity(&world, body).length(), 0.01);
}

/// Each lane of each batch, and each size of the last batch, must give the same bits.
#[test]
fn results_are_the_same_for_any_number_of_joints() {
    let kinds: [fn(BodyId, BodyId) -> Joint; 5] = [
        Joint::spherical,
        |a, b| Joint::revolute(a, b).limits(-0.9, 0.1).friction(0.5),
        |a, b| with_cone(Joint::spherical(a, b), 0.5).spring(Spring::new(0.3, 0.1)),
        |a, b| Joint::wheel(a, b).spring(Spring::new(2.0, 0.2)).motor(Motor::speed(1.0, 20.0)),
        Joint::fixed,
    ];
    let outcomes = |count: usize, shift: usize| {
        let mut world = world_with_gravity();
        let frame = ground(&mut world);
        let add = |index: usize| {
            let body = body_at(3.0, 0.0).velocity(xyz(0.0, 1.0, 0.5));
            let body = spawn(&mut world, body, Collider::ball(0.3).offset(xy(0.2, 0.1)).mask(0));
            let joint =
                join(&mut world, kinds[(index + shift) % kinds.len()](frame, body).anchor(xy(0.0, 0.0)));
            (body, joint)
        };
        let pairs: Vec<(BodyId, JointId)> = (0..count).map(add).collect();
        assert_below(
            peak(&mut world, 90, |world| gap(world, pairs[0].1)),
            if shift == 3 { 2.0 } else { 0.002 },
        );
        pairs
            .into_iter()
            .map(|(body, joint)| (world.position(body), world.joint_force(joint)))
            .collect::<Vec<_>>()
    };
    let alone: Vec<_> = (0..kinds.len()).map(|kind| outcomes(1, kind).remove(0)).collect();
    for count in [7, 64, 131] {
        assert!(outcomes(count, 0).iter().eq(alone.iter().cycle().take(count)), "{count} joints");
    }
}
