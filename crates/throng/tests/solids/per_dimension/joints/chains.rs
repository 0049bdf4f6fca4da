//! Chains, bridges and beams hold their length, whatever they carry.

use super::*;

#[test]
fn a_hung_chain_holds_any_load_and_sleeps() {
    for (mass, pin) in [100.0, 1000.0, 50_000.0].into_iter().flat_map(|mass| PINS.map(|pin| (mass, pin))) {
        let mut world = world_with_gravity();
        let load = loaded_chain(&mut world, DVec3::NEG_Y, 20, mass, pin);
        assert_below(peak(&mut world, 120, total_gap), 0.003);
        assert_within(height(&world, load), -5.25, 0.001);
        assert!(is_all_asleep(&world), "{mass} kg");
    }
}

#[test]
fn a_swung_chain_keeps_its_length_and_gains_no_energy() {
    for (mass, pin) in [1.0, 100.0, 1000.0].into_iter().flat_map(|mass| PINS.map(|pin| (mass, pin))) {
        let mut world = world_with_gravity();
        loaded_chain(&mut world, DVec3::X, 20, mass, pin);
        let scale = f64::from(GRAVITY * (5.25 * mass + 50.0));
        let mut stretch: f64 = 0.0;
        let gain = peak(&mut world, 600, |world| {
            stretch = if total_gap(world) > stretch { total_gap(world) } else { stretch };
            energy(world)
        });
        assert_below(stretch / 5.0, 0.001);
        assert_below(gain / scale, 0.002);
        assert!(mass < 1000.0 || energy(&world) > -0.1 * scale, "{}", energy(&world) / scale);
    }
}

/// The load starts above the top, so the chain snaps taut. It is thrown, so in 3D it leaves its plane.
#[test]
#[ignore = "slow"]
fn a_chain_that_snaps_taut_holds() {
    for seed in 0..24 {
        let rng = &mut rng(seed);
        let (angle, count, mass) = (
            rng.random_range(0.2..1.5),
            rng.random_range(3..40),
            libm::powf(10.0, rng.random_range(0.0..3.5)),
        );
        let mut world = world_with_gravity();
        let load = loaded_chain(
            &mut world,
            DQuat::from_rotation_z(angle) * DVec3::X,
            count,
            mass,
            PINS[seed as usize % 2],
        );
        world.set_velocity(load, random_vector(rng, 3.0)).unwrap();
        let (length, start) = (count as f64 * 0.25, energy(&world));
        let scale = f64::from(GRAVITY) * length * (f64::from(mass) + count as f64);
        println!("{count} links and {mass} kg");
        let worst = peak(&mut world, 400, |world| {
            assert_below((energy(world) - start) / scale, 0.01);
            total_gap(world)
        });
        // The worst is the one step in which three tonnes snap nine links taut.
        assert_below(worst / length, 0.02);
    }
}

#[test]
fn a_bridge_that_is_built_straight_or_slack_holds_a_load() {
    for (span, pin) in [5.0, 4.8].into_iter().flat_map(|span| PINS.map(|pin| (span, pin))) {
        let mut world = world_with_gravity();
        let banks = ground(&mut world);
        let down = DQuat::from_rotation_z(-libm::acos(span / 5.0)) * DVec3::X;
        let left = chain(&mut world, banks, [DVec3::ZERO, down], 10, pin);
        let right = chain(&mut world, left[9], [down * 2.5, down.with_y(-down.y)], 10, pin);
        join(&mut world, pin(right[9], banks).anchor(xy(span as f32, 0.0)));
        let load = spawn(
            &mut world,
            body_at_point(narrow(down * 2.5 - DVec3::Y * 0.5)).mass(200.0),
            Collider::ball(0.2),
        );
        join(&mut world, pin(left[9], load).anchor(narrow(down * 2.5)));
        assert_below(peak(&mut world, 600, total_gap), 0.005);
        assert_within(height(&world, load), 2.5 * down.y - 0.5, 0.1);
        assert_below(speed(&world, load).into(), 0.05);
    }
}

#[test]
fn a_cantilever_of_welded_cubes_does_not_droop() {
    for count in [2_u8, 10, 60] {
        let mut world = world_with_gravity();
        let mut last = ground(&mut world);
        for index in 0..count {
            let cube = spawn(&mut world, body_at(f32::from(index) + 0.5, 0.0), unit_box());
            join(&mut world, Joint::fixed(last, cube).anchor(xy(index.into(), 0.0)));
            last = cube;
        }
        assert_below(
            peak(&mut world, 120, |world| position(world, last).y.abs()),
            2e-4 * f64::from(count) * f64::from(count) / 2.0,
        );
        assert!(is_all_asleep(&world), "{count}");
    }
}

#[test]
fn a_rope_of_point_masses_holds_a_tonne() {
    let mut world = world_with_gravity();
    let mut last = ground(&mut world);
    for index in 1..=20_u8 {
        let body = body_at(0.25 * f32::from(index), 0.0).mass(if index == 20 { 1000.0 } else { 1.0 });
        let bead = world.spawn(&body, &[]).unwrap();
        join(
            &mut world,
            if index % 2 == 0 {
                Joint::distance(last, bead)
            } else {
                Joint::distance(last, bead).limits(0.0, 0.25)
            },
        );
        last = bead;
    }
    let worst = peak(&mut world, 600, |world| {
        assert_below(energy(world), 0.002 * 50_000.0);
        total_gap(world)
    });
    assert_below(worst, 5.005);
    assert!(energy(&world) > -0.15 * 50_000.0, "{}", energy(&world));
}

#[test]
#[ignore = "slow"]
fn a_very_long_chain_holds() {
    let mut world = world_with_gravity();
    let load = loaded_chain(&mut world, DVec3::NEG_Y, 20_000, 100.0, Joint::spherical);
    run(&mut world, 10);
    assert_within(height(&world, load), -5000.25, 0.01);
    assert_eq!(world.stats().direct_joints, 20_001);
}

/// A net has too many loops to be solved directly.
#[test]
fn a_net_sags_little_and_comes_to_rest() {
    const SIDE: usize = 20;
    let mut world = world_with_gravity();
    let mut knots = Vec::new();
    for index in 0..SIDE * SIDE {
        let (x, y) = ((index % SIDE) as f32 * 0.2, (index / SIDE) as f32 * -0.2);
        let body = if index < SIDE {
            Body::fixed()
        } else {
            Body::dynamic().velocity(xy(0.1, 0.0)).linear_damping(1.0)
        };
        knots.push(spawn(&mut world, body.position(xy(x, y)), Collider::ball(0.08)));
        if index >= SIDE {
            join(&mut world, Joint::spherical(knots[index - SIDE], knots[index]).anchor(xy(x, y + 0.1)));
        }
        if index >= SIDE && index % SIDE > 0 {
            join(&mut world, Joint::spherical(knots[index - 1], knots[index]).anchor(xy(x - 0.1, y)));
        }
    }
    run(&mut world, 1);
    assert_eq!((world.stats().joints, world.stats().direct_joints), (world.joint_count(), 0));
    assert_below(peak(&mut world, 600, widest_gap), 0.005);
    assert!(is_all_asleep(&world));
}
