//! Motors, friction, springs and the target joint.

use super::*;

/// A 10 kg box on a vertical slider.
fn lift(
    configure: impl Fn(Joint) -> Joint,
    prepare: &dyn Fn(&mut World, BodyId),
) -> (World, BodyId, JointId) {
    let mut world = world_with_gravity();
    let frame = ground(&mut world);
    let cabin = spawn(&mut world, Body::dynamic().mass(10.0), cube(0.5));
    let slider =
        join(&mut world, configure(Joint::prismatic(frame, cabin).anchor(xy(0.7, 0.0)).axis(xy(0.0, 1.0))));
    prepare(&mut world, cabin);
    (world, cabin, slider)
}

#[test]
fn a_motor_lifts_what_its_force_can_and_no_more() {
    in_both_solvers(|prepare| {
        for (force, expected) in
            [(f32::INFINITY, 2.0), (150.0, 2.0), (105.0, 0.5), (95.0, -0.5), (0.0, -10.0)]
        {
            let (mut world, cabin, _) = lift(|slider| slider.motor(Motor::speed(2.0, force)), prepare);
            run(&mut world, 60);
            assert_within(velocity(&world, cabin).y, expected, 0.01);
        }
    });
}

#[test]
fn a_motor_lifts_a_tonne_through_a_light_arm() {
    for (torque, rises) in [(21_000.0, true), (19_000.0, false)] {
        let mut world = world_with_gravity();
        let frame = ground(&mut world);
        let arm = spawn(&mut world, body_at(1.0, 0.0).mass(1.0), Collider::cuboid(xyz(1.0, 0.05, 0.05)));
        let load = spawn(&mut world, body_at(2.0, -1.0).mass(1000.0), cube(0.5));
        let hinge = join(
            &mut world,
            Joint::revolute(frame, arm).anchor(xy(0.0, 0.0)).motor(Motor::speed(0.1, torque)),
        );
        join(&mut world, Joint::distance(arm, load).anchors(xy(2.0, 0.0), xy(2.0, -1.0)));
        run(&mut world, 45);
        let speed = world.joint_speed(hinge).unwrap();
        assert!(if rises { (speed - 0.1).abs() < 0.001 } else { speed < -0.15 }, "{speed}");
    }
}

#[test]
fn friction_holds_up_to_its_force_and_adds_to_a_motor() {
    in_both_solvers(|prepare| {
        let cases = [
            (110.0, None, 0.0),
            (60.0, None, -4.0),
            (30.0, Some(Motor::speed(9.0, 150.0)), 2.0),
            (60.0, Some(Motor::speed(1.0, 50.0)), 0.0),
        ];
        for (friction, motor, expected) in cases {
            let (mut world, cabin, slider) = lift(|slider| slider.friction(friction), prepare);
            world.set_joint_motor(slider, motor).unwrap();
            run(&mut world, 60);
            assert_within(velocity(&world, cabin).y, expected, 0.01);
            assert!(expected != 0.0 || height(&world, cabin).abs() < 0.001, "{}", height(&world, cabin));
        }
    });
}

#[test]
fn a_servo_goes_to_its_position_without_overshoot_and_sleeps_there() {
    in_both_solvers(|prepare| {
        for motor in [Motor::position(1.5, 400.0), Motor::position(1.5, 1e9).max_speed(1.0)] {
            let (mut world, cabin, _) = lift(|slider| slider.motor(motor), prepare);
            let top = peak(&mut world, 240, |world| {
                assert!(speed(world, cabin) <= 1.001 * motor.speed.clamp(0.0, 100.0));
                position(world, cabin).y
            });
            assert_within(top, 1.5, 0.002);
            assert!(is_all_asleep(&world));
        }
    });
}

#[test]
fn a_slow_motor_keeps_its_body_awake_and_a_stalled_one_does_not() {
    in_both_solvers(|prepare| {
        let (mut world, cabin, _) =
            lift(|slider| slider.motor(Motor::speed(0.002, 500.0)).limits(-1.0, 0.01), prepare);
        run(&mut world, 240);
        assert_within(height(&world, cabin), 0.008, 0.0003);
        run(&mut world, 150);
        assert!(is_all_asleep(&world));
    });
}

/// `x = e^(-ζ Ω t) (cos ω t + ζ Ω / ω sin ω t)`, with `ω = Ω √(1 - ζ²)`.
#[test]
fn a_spring_has_its_frequency_and_its_damping_whatever_the_masses() {
    in_both_solvers(|prepare| {
        for (frequency, ratio) in [(0.5, 0.0), (2.0, 0.0), (1.0, 0.2)] {
            let omega = 2.0 * PI * frequency;
            let damped = omega * (1.0_f32 - ratio * ratio).sqrt();
            let expected = |time: f32| {
                libm::expf(-ratio * omega * time)
                    * (libm::cosf(damped * time) + ratio * omega / damped * libm::sinf(damped * time))
            };
            let mut world = World::new();
            let spring = Spring::new(frequency, ratio);
            let [a, b, door] = [(0.0, 3.0), (2.0, 50.0), (-7.0, 8.0)]
                .map(|(x, mass)| spawn(&mut world, body_at(x, 0.0).mass(mass), cube(0.2)));
            let frame = ground(&mut world);
            let coil = join(&mut world, Joint::distance(a, b).spring(spring.rest(1.8)));
            let hinge = join(
                &mut world,
                Joint::revolute(frame, door).anchor(xy(-6.0, 0.0)).spring(spring.rest(-0.2)),
            );
            [a, door].into_iter().for_each(|body| prepare(&mut world, body));
            for step in 1..=150_u8 {
                run(&mut world, 1);
                let expected = 0.2 * expected(f32::from(step) * DT);
                assert_within(world.joint_travel(coil).unwrap() - 1.8, expected, 0.015);
                assert_within(world.joint_angle(hinge).unwrap() + 0.2, expected, 0.015);
            }
        }
    });
}

#[test]
fn a_very_stiff_spring_is_stable() {
    in_both_solvers(|prepare| {
        for frequency in [30.0, 100.0, 1e5] {
            let (mut world, cabin, _) =
                lift(|slider| slider.spring(Spring::new(frequency, 0.0).rest(0.01)), prepare);
            assert_below(peak(&mut world, 60, |world| position(world, cabin).y.abs()), 0.021);
            assert_within(
                height(&world, cabin),
                0.01 - GRAVITY / (4.0 * PI * PI * frequency * frequency),
                1e-4,
            );
        }
    });
}

#[test]
fn a_target_joint_drags_its_anchor_with_no_more_than_its_force() {
    in_both_solvers(|prepare| {
        for (force, holds) in [(1000.0, true), (90.0, false)] {
            let mut world = world_with_gravity();
            let body = spawn(&mut world, Body::dynamic().mass(10.0).angular_damping(3.0), cube(0.5));
            let hand = join(&mut world, Joint::target(body, force).anchor(xy(0.2, 0.2)));
            prepare(&mut world, body);
            world.set_joint_target(hand, xyz(1.0, 2.0, -0.5)).unwrap();
            let pull = peak(&mut world, 240, |world| widen(world.joint_force(hand).unwrap()).length());
            assert_below(pull, 1.05 * f64::from(force));
            assert_eq!(gap(&world, hand) < 0.002, holds, "{}", gap(&world, hand));
        }
    });
}

#[test]
fn a_car_drives_at_the_speed_of_its_wheels() {
    for spin in [10.0, 120.0] {
        let mut world = world_with_gravity();
        spawn(
            &mut world,
            Body::fixed().position(xy(0.0, -1.0)),
            Collider::cuboid(xyz(500.0, 1.0, 500.0)).friction(1.0),
        );
        let chassis = spawn(&mut world, body_at(0.0, 0.6).mass(800.0), Collider::cuboid(xyz(1.8, 0.2, 0.7)));
        let corners = [(-1.3, -0.9), (1.3, 0.9), (-1.3, 0.9), (1.3, -0.9)];
        let mount = |&(x, z): &(f32, f32)| {
            let wheel = spawn(
                &mut world,
                body_at_point(xyz(x, 0.35, z)).mass(20.0),
                Collider::ball(0.35).friction(1.0),
            );
            join(
                &mut world,
                Joint::wheel(chassis, wheel).spring(Spring::new(8.0, 1.0)).motor(Motor::speed(-spin, 400.0)),
            )
        };
        let wheels: Vec<JointId> = corners[..2 * N - 2].iter().map(mount).collect();
        let astray = |world: &World| {
            wheels
                .iter()
                .map(|&wheel| f64::from(world.joint_axis_position(wheel, JointAxis::X).unwrap().abs()))
                .sum()
        };
        assert_below(
            peak(&mut world, if spin > 50.0 { by_dimension(1000, 560) } else { 240 }, astray),
            0.004,
        );
        assert_within(velocity(&world, chassis).x, 0.35 * spin, (0.01 * spin).into());
        assert_below(position(&world, chassis).z.abs(), 1.0);
        // This is the reduced mass of a wheel and the chassis.
        let stiffness = 20.0 * 800.0 / 820.0 * (16.0 * PI) * (16.0 * PI) * wheels.len() as f32;
        let sag =
            wheels.iter().map(|&wheel| world.joint_travel(wheel).unwrap()).sum::<f32>() / wheels.len() as f32;
        assert_within(sag, 8000.0 / stiffness, (0.05 * sag).into());
    }
}

#[test]
fn a_servo_stops_all_that_it_carries_at_its_position() {
    let mut world = World::new();
    let stand = ground(&mut world);
    let base = spawn(&mut world, body_at(0.0, 0.0).mass(20.0), cube(0.6));
    let barrel = spawn(&mut world, body_at(1.5, 0.0).mass(200.0), Collider::cuboid(xyz(1.5, 0.1, 0.1)));
    let turret = join(&mut world, Joint::revolute(stand, base).motor(Motor::position(1.0, 2000.0)));
    join(&mut world, Joint::fixed(base, barrel));
    assert_within(peak(&mut world, 120, |world| world.joint_angle(turret).unwrap().into()), 1.0, 0.01);

    let mut world = world_with_gravity();
    let shaft = ground(&mut world);
    let cabin = spawn(&mut world, body_at(0.0, 0.0).mass(100.0), cube(1.0));
    let lift = join(
        &mut world,
        Joint::prismatic(shaft, cabin).axis(xy(0.0, 1.0)).motor(Motor::position(-10.0, 1500.0)),
    );
    assert_within(peak(&mut world, 300, |world| -f64::from(world.joint_travel(lift).unwrap())), 10.0, 0.02);
}

#[test]
fn a_winch_rests_once_its_rope_is_in() {
    let mut world = world_with_gravity();
    let top = ground(&mut world);
    let load = spawn(&mut world, body_at(0.0, -1.0).mass(2.0), Collider::ball(0.1));
    join(&mut world, Joint::distance(top, load).limits(0.0, 1.0).motor(Motor::speed(-1.0, 200.0)));
    run(&mut world, 180);
    assert!(is_all_asleep(&world) && position(&world, load).length() < 0.005, "{}", position(&world, load));
}

#[test]
fn a_spring_off_the_centre_has_one_stiffness_in_every_pose() {
    in_both_solvers(|prepare| {
        let mut world = world_with_gravity();
        let top = ground(&mut world);
        let plank = spawn(&mut world, body_at(0.5, -1.0).mass(1.0), Collider::cuboid(xyz(0.5, 0.05, 0.05)));
        join(
            &mut world,
            Joint::distance(top, plank).anchors(xy(0.0, 0.0), xy(0.0, -1.0)).spring(Spring::new(1.0, 0.0)),
        );
        prepare(&mut world, plank);
        assert_below(peak(&mut world, 1200, |world| position(world, plank).y), -0.98);
    });
}

#[test]
fn a_spring_that_is_set_again_keeps_its_length() {
    let mut world = world_with_gravity();
    let top = ground(&mut world);
    let load = spawn(&mut world, body_at(0.0, -1.0), Collider::ball(0.1));
    let joint = join(&mut world, Joint::distance(top, load).spring(Spring::new(2.0, 1.0)));
    for _ in 0..180 {
        world.set_joint_spring(joint, Spring::new(2.0, 1.0)).unwrap();
        run(&mut world, 1);
    }
    assert_within(
        height(&world, load),
        -1.0 - f64::from(GRAVITY) / (16.0 * std::f64::consts::PI * std::f64::consts::PI),
        0.002,
    );
    assert!(is_all_asleep(&world));
}

#[test]
fn a_strong_hand_swings_a_taut_chain_towards_a_point_that_is_out_of_reach() {
    let mut world = world_with_gravity();
    let load = loaded_chain(&mut world, DVec3::NEG_Y, 20, 100.0, Joint::spherical);
    let hand = join(&mut world, Joint::target(load, 1e5));
    world.set_joint_target(hand, xy(10.0, 0.0)).unwrap();
    run(&mut world, 180);
    assert!(position(&world, load).x > 5.0, "{}", position(&world, load));
}
