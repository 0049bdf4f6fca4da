//! Free rotation, against Euler's equations.

use super::*;

const BRICK: [f32; 3] = [0.1, 0.3, 0.5];

/// An angular velocity close to the brick's intermediate axis, about which rotation is unstable.
const NEAR_MIDDLE_AXIS: [f32; 3] = [0.05, 5.0, 0.05];

/// Runs for 10 s, in which the body must keep its angular momentum, energy and centre of mass. Returns how
/// many times its y axis flipped relative to the momentum.
#[track_caller]
fn tumble(world: &mut World, body: BodyId) -> usize {
    let momentum = angular_momentum(world, body);
    let energy = kinetic_energy(world);
    let center = widen(world.center_of_mass(body).unwrap());
    let mut side: f64 = 1.0;
    let mut flips = 0;
    for _ in 0..600 {
        assert_eq!(step(world), [0; 3]);
        assert_close(angular_momentum(world, body), momentum, 0.01 * momentum.length());
        assert_near(kinetic_energy(world), energy, 0.01);
        assert_close(widen(world.center_of_mass(body).unwrap()), center, 1e-3);
        if side * (orientation(world, body) * DVec3::Y).dot(momentum.normalize()) < -0.9 {
            (side, flips) = (-side, flips + 1);
        }
    }
    flips
}

/// A body with the rotation `frame`, and the angular velocity `spin` in its local frame.
fn spinning(frame: DQuat, spin: [f32; 3]) -> Body {
    Body::dynamic().rotation(rotation(frame)).angular_velocity(rotated(frame, spin))
}

#[test]
fn a_brick_spun_near_its_middle_axis_flips_and_keeps_its_momentum_and_energy() {
    let rng = &mut rng(1);
    for rate in [1.0, 1.0, 2.0, 4.0] {
        let mut world = World::new();
        let spin = NEAR_MIDDLE_AXIS.map(|part| part * rate);
        let brick = spawn(&mut world, spinning(random_tilt(rng), spin), Collider::cuboid(BRICK));
        assert!(tumble(&mut world, brick) >= 2);
    }
}

#[test]
fn a_brick_spun_near_a_stable_axis_stays_near_it() {
    for (axis, spin) in [(DVec3::X, [5.0, 0.05, 0.05]), (DVec3::Z, [0.05, 0.05, 5.0])] {
        let mut world = World::new();
        let frame = random_tilt(&mut rng(2));
        let brick = spawn(&mut world, spinning(frame, spin), Collider::cuboid(BRICK));
        tumble(&mut world, brick);
        assert_close(orientation(&world, brick) * axis, frame * axis, 0.1);
    }
}

#[test]
fn a_thin_rod_keeps_its_momentum_and_energy() {
    let rng = &mut rng(3);
    let rods = [
        Collider::cuboid([0.01, 1.0, 0.02]),
        Collider::capsule([0.0, -1.0, 0.0], [0.0, 1.0, 0.0], 0.01),
        Collider::capsule([-0.5, -0.6, 0.3], [0.6, 0.7, -0.4], 0.02),
    ];
    for rod in rods.iter().cycle().take(12) {
        let mut world = World::new();
        let body = spawn(&mut world, spinning(random_tilt(rng), random_vector(rng, 6.0)), rod.clone());
        tumble(&mut world, body);
    }
}

#[test]
fn a_compound_body_keeps_its_momentum_and_energy() {
    let rng = &mut rng(4);
    for _ in 0..12 {
        let mut world = World::new();
        let parts = [0, 1, 2].map(|kind| {
            let collider = Collider::new(shape_of_kind(rng, kind, 0.4)).density(rng.random_range(0.5..4.0));
            collider.offset(random_vector(rng, 1.0)).rotation(random_rotation(rng))
        });
        let body = world.spawn(&spinning(random_tilt(rng), random_vector(rng, 5.0)), &parts).unwrap();
        tumble(&mut world, body);
    }
}

/// The brick has a contact that never pushes, so the contact solver integrates it.
#[test]
fn a_brick_that_tumbles_just_above_a_floor_keeps_its_momentum_and_energy() {
    let hovering = || {
        let (mut world, _) = world_with_floor();
        let body = spinning(DQuat::from_rotation_x(1.2), NEAR_MIDDLE_AXIS).gravity_scale(0.0);
        let clear = widen(BRICK).length() as f32 + 0.0028;
        let brick = spawn(&mut world, body.position([0.0, clear, 0.0]), Collider::cuboid(BRICK));
        (world, brick)
    };
    let (mut world, brick) = hovering();
    assert!(tumble(&mut world, brick) >= 2);
    let (mut world, _) = hovering();
    let near: usize = (0..600).map(|_| (run(&mut world, 1), world.stats().contacts).1).sum();
    assert!(near > 20, "{near}");
}

#[test]
fn a_free_symmetric_top_precesses_at_its_momentum_over_its_transverse_inertia() {
    for [wide, high] in [[0.5, 0.1], [0.2, 0.6]] {
        let mut world = World::new();
        let frame = random_tilt(&mut rng(5));
        let top = spawn(&mut world, spinning(frame, [1.5, 4.0, 0.0]), Collider::cuboid([wide, high, wide]));
        let [across, along] = [wide * wide + high * high, 2.0 * wide * wide].map(f64::from);
        let rate = frame * DVec3::new(1.5, 4.0 * along / across, 0.0);
        for steps in 1..=300 {
            run(&mut world, 1);
            let turn = rate * f64::from(steps) * f64::from(DT);
            let expected = DQuat::from_scaled_axis(turn) * frame * DVec3::Y;
            assert_close(orientation(&world, top) * DVec3::Y, expected, 1e-3 + 1e-3 * turn.length());
        }
    }
}

#[test]
fn a_fast_top_on_a_floor_precesses_at_its_torque_over_its_momentum() {
    let mut world = world_without_sleep();
    let lean = DQuat::from_rotation_z(0.3);
    let tip = Collider::ball(0.05).offset([0.0, -0.4, 0.0]).density(0.0).friction(0.0);
    let body = spinning(lean, [0.0, 40.0, 0.0]).position([0.0, 0.05 + 0.4 * libm::cosf(0.3), 0.0]);
    let top = world.spawn(&body, &[Collider::cuboid([0.5, 0.05, 0.5]), tip]).unwrap();
    let before = horizontal(angular_momentum(&world, top));
    run(&mut world, 240);
    let after = horizontal(angular_momentum(&world, top));
    // The top's moment of inertia is 1/6 kg m² for each kilogram of its mass.
    assert_near(
        libm::atan2(before.cross(after).y, before.dot(after)),
        4.0 * GRAVITY * 0.4 / (40.0 / 6.0),
        0.03,
    );
    assert_within((orientation(&world, top) * DVec3::Y).y, libm::cos(0.3), 0.01);
}

#[test]
fn extreme_angular_velocities_gain_no_energy() {
    let rng = &mut rng(6);
    let shapes: [[f32; 3]; 4] = [BRICK, [0.002, 1.0, 0.004], [1.0, 0.002, 0.4], [0.5, 0.49, 0.51]];
    for rate in [30.0, 100.0, 200.0, 239.0, 300.0, 1e3, 1e5, 1e10] {
        for (half_extents, substeps) in shapes.into_iter().flat_map(|shape| [(shape, 1), (shape, 4)]) {
            let mut world = World::new();
            world.set_substeps(substeps).unwrap();
            let spin = random_direction(rng).map(|part| part * rate);
            spawn(&mut world, spinning(random_tilt(rng), spin), Collider::cuboid(half_extents));
            let energy = kinetic_energy(&world);
            for _ in 0..600 {
                run(&mut world, 1);
                let ratio = kinetic_energy(&world) / energy;
                assert!(ratio < 1.01, "{ratio} for {half_extents:?} at {rate} in {substeps} sub-steps");
            }
        }
    }
}

#[test]
fn a_brick_tumbles_at_a_high_spin_as_it_does_at_a_low_one() {
    let after = |speedup: u16| {
        let mut world = World::new();
        let spin = [2.0, 4.0, 1.0].map(|part| part * f32::from(speedup));
        let brick = spawn(&mut world, spinning(DQuat::IDENTITY, spin), Collider::cuboid(BRICK));
        run(&mut world, (360 / speedup).into());
        angular_velocity(&world, brick) / f64::from(speedup)
    };
    for speedup in [20, 60, 120, 360] {
        assert_close(after(speedup), after(1), 0.1);
    }
}

#[test]
fn a_brick_keeps_its_momentum_and_energy_at_any_spin() {
    let rng = &mut rng(7);
    for rate in [100.0, 300.0, 1e3, 1e4, 1e6] {
        let mut world = World::new();
        let spin = random_direction(rng).map(|part| part * rate);
        let brick = spawn(&mut world, spinning(random_tilt(rng), spin), Collider::cuboid(BRICK));
        tumble(&mut world, brick);
    }
}
