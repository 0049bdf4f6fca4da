//! Things that swing and whirl keep their energy.

use super::*;

#[test]
fn a_pendulum_keeps_its_energy_for_a_minute() {
    let kinds: [fn(BodyId, BodyId) -> Joint; 3] = [
        |a, b| Joint::revolute(a, b).anchor(xy(0.0, 0.0)),
        |a, b| Joint::spherical(a, b).anchor(xy(0.0, 0.0)),
        Joint::distance,
    ];
    for (length, bob) in [
        (2.0, Collider::ball(0.2)),
        (2.0, Collider::ball(0.005)),
        (0.3, Collider::cuboid(xyz(0.1, 0.02, 0.05))),
    ] {
        for (index, kind) in kinds.into_iter().enumerate() {
            let mut world = world_with_gravity();
            let top = ground(&mut world);
            let bob = spawn(
                &mut world,
                body_at(length, 0.0).velocity(xyz(0.0, 0.0, 0.2 * index as f32)).mass(1.0),
                bob.clone(),
            );
            join(&mut world, kind(top, bob));
            run(&mut world, 1);
            let start = energy(&world);
            run(&mut world, 3600);
            println!("kind {index}, {length} m");
            assert_within(energy(&world), start, (0.03 * GRAVITY * length).into());
        }
    }
}

#[test]
fn a_pendulum_has_its_period() {
    in_both_solvers(|prepare| {
        let mut world = world_with_gravity();
        world.set_sleep_allowed(false);
        let top = ground(&mut world);
        let bob = spawn(&mut world, body_at(0.1, -2.0).mass(1.0), Collider::ball(0.1));
        join(&mut world, Joint::distance(top, bob));
        prepare(&mut world, bob);
        run(&mut world, 600);
        let frequency = (GRAVITY / 4.01_f32.sqrt()).sqrt();
        assert_within(position(&world, bob).x, 0.1 * libm::cosf(10.0 * frequency), 0.002);
    });
}

#[test]
fn balls_that_whirl_on_a_rope_keep_their_speed() {
    for (radius, own_speed) in [(1.0, 3.0), (0.5, 10.0), (0.25, 12.0)] {
        in_both_solvers(|prepare| {
            let mut world = World::new();
            let [a, b] = [-1.0, 1.0].map(|side| {
                spawn(
                    &mut world,
                    body_at(side * radius, 0.0).velocity(xy(0.0, side * own_speed)).mass(1.0),
                    Collider::ball(0.1),
                )
            });
            let rope = join(&mut world, Joint::distance(a, b).limits(0.0, 2.0 * radius));
            prepare(&mut world, b);
            run(&mut world, 1200);
            assert_within(speed(&world, a), own_speed, (0.02 * own_speed).into());
            assert_within(world.joint_travel(rope).unwrap(), 2.0 * radius, 0.002);
            let tension = own_speed * own_speed / radius;
            assert_within(widen(world.joint_force(rope).unwrap()).length(), tension, (0.06 * tension).into());
        });
    }
}

#[test]
fn a_slack_rope_does_nothing() {
    in_both_solvers(|prepare| {
        let mut world = world_with_gravity();
        let top = ground(&mut world);
        let ball = spawn(&mut world, body_at(0.0, 1.0).mass(1.0), Collider::ball(0.1));
        join(&mut world, Joint::distance(top, ball).limits(0.0, 2.0));
        prepare(&mut world, ball);
        run(&mut world, 42);
        assert_within(velocity(&world, ball).y, -7.0, 0.01);
        assert_below(peak(&mut world, 120, |world| -position(world, ball).y), 2.001);
        assert!(world.is_sleeping(ball).unwrap());
    });
}

/// A bead slides out along a rod that turns at `ω`, as `cosh ω t`.
#[test]
fn a_slider_on_a_turning_base_feels_the_centrifugal_force() {
    in_both_solvers(|prepare| {
        let mut world = World::new();
        let base = world.spawn(&Body::kinematic().angular_velocity(angular_about_z(2.0)), &[]).unwrap();
        let bead = spawn(
            &mut world,
            body_at(1.0, 0.0).velocity(xy(0.0, 2.0)).angular_velocity(angular_about_z(2.0)).mass(1.0),
            cube(0.2),
        );
        let slider = join(&mut world, Joint::prismatic(base, bead).anchors(xy(0.0, 0.0), xy(1.0, 0.0)));
        prepare(&mut world, bead);
        run(&mut world, 60);
        assert_within(world.joint_travel(slider).unwrap(), libm::coshf(2.0), 0.02);
        assert_within(world.joint_axis_position(slider, JointAxis::Y).unwrap(), 0.0, 0.001);
    });
}

#[test]
fn a_free_linkage_keeps_its_momentum() {
    for (count, seed) in [(2, 1), (8, 2), (40, 3)] {
        let rng = &mut rng(seed);
        let mut world = World::new();
        let first = spawn(&mut world, body_at(-0.2, 0.0).mass(3.0), Collider::ball(0.15));
        let links = chain(&mut world, first, [DVec3::ZERO, DVec3::X], count, Joint::spherical);
        links.iter().for_each(|&link| world.set_velocity(link, random_vector(rng, 2.0)).unwrap());
        let momenta = |world: &World| {
            let linear = |body| velocity(world, body) * f64::from(world.mass(body).unwrap());
            let angular = |body| angular_momentum(world, body) + position(world, body).cross(linear(body));
            [world.bodies().map(linear).sum::<DVec3>(), world.bodies().map(angular).sum()]
        };
        let (before, start) = (momenta(&world), energy(&world));
        assert_below(peak(&mut world, 180, energy), start);
        assert_below(momenta(&world)[0].distance(before[0]), 1e-3);
        assert_below(momenta(&world)[1].distance(before[1]), 0.02 * (before[1].length() + 1.0));
    }
}

#[test]
fn two_welded_bodies_that_tumble_keep_their_energy() {
    let mut world = World::new();
    let head = spawn(&mut world, body_at(0.0, 0.5).mass(3.0), Collider::cuboid(xyz(0.3, 0.08, 0.12)));
    let handle = spawn(&mut world, body_at(0.0, 0.0).mass(1.0), Collider::cuboid(xyz(0.03, 0.4, 0.03)));
    join(&mut world, Joint::fixed(head, handle));
    world.apply_impulse_at(head, xyz(1.0, 1.0, 1.5), xyz(0.3, 0.6, 0.1)).unwrap();
    run(&mut world, 5);
    let start = kinetic_energy(&world);
    run(&mut world, 900);
    assert_within(kinetic_energy(&world) / start, 1.0, 0.03);
}

#[test]
fn an_undamped_spring_between_tumbling_bodies_gains_no_energy() {
    in_both_solvers(|prepare| {
        let mut world = World::new();
        let trunk = spawn(&mut world, body_at(0.0, 0.0).mass(10.0), Collider::cuboid(xyz(0.5, 0.2, 0.3)));
        let limb = spawn(&mut world, body_at(1.0, 0.1).mass(3.0), Collider::cuboid(xyz(0.5, 0.05, 0.1)));
        join(&mut world, Joint::spherical(trunk, limb).anchor(xy(0.5, 0.1)).spring(Spring::new(1.0, 0.0)));
        prepare(&mut world, trunk);
        world.apply_impulse_at(trunk, xyz(0.0, 10.0, 12.0), xyz(-0.5, 0.2, 0.0)).unwrap();
        let start = kinetic_energy(&world);
        assert_below(peak(&mut world, 1800, kinetic_energy), 1.02 * start);
    });
}

/// The bob is a point, so the period is that of a simple pendulum.
#[test]
fn a_body_without_colliders_swings_and_lets_others_swing() {
    for has_hub in [false, true] {
        let mut world = world_with_gravity();
        let top = ground(&mut world);
        let bob = world.spawn(&body_at(0.05, -1.0).mass(100.0), &[]).unwrap();
        if has_hub {
            let hub = world.spawn(&Body::dynamic(), &[]).unwrap();
            join(&mut world, Joint::revolute(top, hub));
            join(&mut world, Joint::fixed(hub, bob));
        } else {
            join(&mut world, Joint::revolute(top, bob).anchor([0.0; N]));
        }
        run(&mut world, 90);
        assert_within(position(&world, bob).x, 0.05 * libm::cos(1.5 * 10.0_f64.sqrt()), 0.002);
    }
}

/// The crank is 4 cm long and the rod 12 cm, so the piston stays from 8 to 16 cm.
#[test]
fn a_crank_at_six_thousand_turns_a_minute_keeps_its_stroke() {
    let mut world = world_with_gravity();
    let block = ground(&mut world);
    let crank = spawn(&mut world, body_at(0.0, 0.0).mass(5.0), Collider::ball(0.05));
    let rod = spawn(&mut world, body_at(0.1, 0.0).mass(0.5), Collider::cuboid(xyz(0.06, 0.004, 0.004)));
    let piston = spawn(&mut world, body_at(0.16, 0.0).mass(0.5), cube(0.04));
    let shaft = join(&mut world, Joint::revolute(block, crank));
    join(&mut world, Joint::revolute(crank, rod).anchor(xy(0.04, 0.0)));
    join(&mut world, Joint::revolute(rod, piston));
    join(&mut world, Joint::prismatic(block, piston));
    for step in 0..120_u8 {
        world.set_joint_motor(shaft, Motor::speed(10.5 * f32::from(step.min(60)), 1e5)).unwrap();
        run(&mut world, 1);
        assert_within(position(&world, piston).x, 0.12, 0.0405);
    }
    assert_near(world.joint_speed(shaft).unwrap(), 630.0, 0.01);
}

#[test]
fn a_tiny_body_swings_calmly_from_a_rope_that_is_tied_far_from_its_centre() {
    for arm in [0.1, 0.3, 0.5] {
        let mut world = world_with_gravity();
        let top = ground(&mut world);
        let bob = spawn(&mut world, body_at(2.0, 0.0).mass(5.0), Collider::ball(0.01));
        join(
            &mut world,
            Joint::distance(top, bob).anchors([0.0; N], xy(2.0 - arm, 0.0)).limits(0.0, 2.0 - arm),
        );
        assert_near(peak(&mut world, 300, |world| speed(world, bob).into()), 40.0_f64.sqrt(), 0.02);
    }
}
