//! What joints do only in 3D: cones, twist, tilted axes and gyroscopes.

use super::{per_dimension::joints::*, *};

#[test]
fn a_cone_and_twist_limits_hold_from_any_side() {
    for seed in 0..6 {
        in_both_solvers(|prepare| {
            let rng = &mut rng(seed);
            let (axis, half_angle) = (widen(random_direction(rng)), rng.random_range(0.2..2.2));
            let mut world = World::new();
            let side = axis.cross(widen(random_direction(rng))).normalize();
            world
                .set_gravity(narrow(DQuat::from_axis_angle(side, f64::from(half_angle) + 0.6) * axis * 10.0))
                .unwrap();
            let frame = world.spawn(&Body::fixed().rotation(random_rotation(rng)), &[]).unwrap();
            let body = body_at_point(narrow(axis))
                .rotation(random_rotation(rng))
                .angular_velocity(narrow(axis * 6.0));
            let bob = spawn(&mut world, body.linear_damping(1.0), Collider::ball(0.3));
            let joint = Joint::spherical(frame, bob)
                .anchor([0.0; 3])
                .axis(narrow(axis))
                .swing(half_angle)
                .limits(-0.3, 0.5);
            let joint = join(&mut world, joint);
            prepare(&mut world, bob);
            let start = orientation(&world, bob);
            let widest = peak(&mut world, 300, |world| {
                let swing = DQuat::from_rotation_arc(axis, position(world, bob).normalize());
                let twist =
                    (swing.inverse() * orientation(world, bob) * start.inverse()).to_scaled_axis().dot(axis);
                assert_within(libm::sin(twist), libm::sinf(world.joint_angle(joint).unwrap()), 0.01);
                assert_within(world.joint_angle(joint).unwrap(), 0.1, 0.41);
                position(world, bob).angle_between(axis)
            });
            assert_within(widest, half_angle, 0.005);
        });
    }
}

#[test]
fn a_hinge_on_any_axis_turns_only_about_that() {
    for seed in 0..6 {
        in_both_solvers(|prepare| {
            let rng = &mut rng(seed);
            let axis = if seed == 0 { DVec3::NEG_X } else { widen(random_direction(rng)) };
            let mut world = world_with_gravity();
            let frame = ground(&mut world);
            let body = body_at_point(random_vector(rng, 0.6)).rotation(random_rotation(rng));
            let door = spawn(&mut world, body, Collider::cuboid([0.5, 1.0, 0.03]));
            let hinge = Joint::revolute(frame, door)
                .anchor([0.0; 3])
                .axis(narrow(axis * 3.0))
                .motor(Motor::speed(2.0, 1e3));
            join(&mut world, hinge);
            prepare(&mut world, door);
            let (place, start) = (position(&world, door), orientation(&world, door));
            run(&mut world, 120);
            let turn = DQuat::from_axis_angle(axis, 4.0);
            assert_below(orientation(&world, door).angle_between(turn * start), 0.01);
            assert_below(position(&world, door).distance(turn * place), 0.01);
            assert_below(total_gap(&world), 0.001);
        });
    }
}

/// A top whose axis is level precesses at `m g r / (I ω)`.
#[test]
fn a_gyroscope_precesses() {
    for spin in [60.0, 150.0] {
        let mut world = world_with_gravity();
        let stand = ground(&mut world);
        let top = spawn(
            &mut world,
            body_at(0.1, 0.0).mass(1.0).angular_velocity([spin, 0.0, 0.0]),
            Collider::cuboid([0.02, 0.3, 0.3]),
        );
        join(&mut world, Joint::spherical(stand, top).anchor([0.0; 3]));
        assert_below(peak(&mut world, 180, |world| position(world, top).y.abs()), 0.005);
        let rate = 10.0 * 0.1 / (0.06 * f64::from(spin));
        assert_within(libm::atan2(-position(&world, top).z, position(&world, top).x), 3.0 * rate, 0.03);
    }
}

#[test]
fn a_ball_on_a_pin_keeps_a_fast_spin() {
    let mut world = world_with_gravity();
    let stand = ground(&mut world);
    let top = spawn(&mut world, body_at(0.1, 0.0).angular_velocity([500.0, 0.0, 0.0]), Collider::ball(0.15));
    join(&mut world, Joint::spherical(stand, top).anchor([0.0; 3]));
    run(&mut world, 300);
    assert_near(angular_velocity(&world, top).length(), 500.0, 0.001);
}

/// Four hinges about one axis lock three degrees of freedom twice over.
#[test]
fn a_four_bar_linkage_turns_freely_and_bears_only_its_weight() {
    let mut world = world_with_gravity();
    let yaw = DQuat::from_rotation_y(0.7);
    let points = [[0.0, 0.0], [0.0, 0.5], [2.0, 1.5], [2.0, 0.0]].map(|[x, y]| yaw * DVec3::new(x, y, 0.0));
    let frame = ground(&mut world);
    let bars = [0, 1, 2].map(|bar| {
        spawn(&mut world, body_at_point(narrow(points[bar].midpoint(points[bar + 1]))).mass(1.0), cube(0.2))
    });
    let bodies = [frame, bars[0], bars[1], bars[2], frame];
    let hinges = [0, 1, 2, 3].map(|hinge| {
        join(
            &mut world,
            Joint::revolute(bodies[hinge], bodies[hinge + 1])
                .anchor(narrow(points[hinge]))
                .axis(narrow(yaw * DVec3::Z)),
        )
    });
    world.set_joint_motor(hinges[0], Motor::speed(3.0, 100.0)).unwrap();
    run(&mut world, 10);
    let sideways =
        peak(&mut world, 590, |world| widen(world.joint_force(hinges[1]).unwrap()).dot(yaw * DVec3::Z).abs());
    assert_within(world.joint_angle(hinges[0]).unwrap(), 30.0, 0.05);
    assert_below(total_gap(&world), 0.001);
    assert_below(sideways, 10.0);
}

#[test]
fn a_wheel_steers_about_its_suspension() {
    in_both_solvers(|prepare| {
        let mut world = World::new();
        let chassis = ground(&mut world);
        let wheel = spawn(&mut world, Body::dynamic(), Collider::ball(0.3));
        let steering = Freedom::FREE.motor(Motor::position(0.5, 100.0));
        let joint = Joint::wheel(chassis, wheel)
            .motor(Motor::speed(10.0, 100.0))
            .freedom(JointAxis::SwingY, steering);
        join(&mut world, joint);
        prepare(&mut world, wheel);
        run(&mut world, 60);
        assert_below(
            angular_velocity(&world, wheel).distance(DQuat::from_rotation_y(0.5) * DVec3::Z * 10.0),
            0.15,
        );
        let parallel = world.add_joint(&Joint::wheel(chassis, wheel).axle([0.0, 2.0, 0.0]));
        assert_eq!(parallel.unwrap_err().to_string(), "the joint has its axle along its suspension");
    });
}
