//! Free rotation, against Euler's equations.

use super::*;

const BRICK: [f32; 3] = [0.1, 0.3, 0.5];

/// Mostly about the brick's middle axis, which is unstable.
const NEAR_THE_MIDDLE: [f32; 3] = [0.05, 5.0, 0.05];

/// Runs for 10 s, in which the body must keep its angular momentum, its energy and its centre. Returns how often
/// its y axis turned from along the momentum to against it, or back.
#[track_caller]
fn tumble(world: &mut World, body: BodyId) -> usize {
    let (momentum, energy): (DVec3, f64) = (angular_momentum(world, body), kinetic_energy(world));
    let center: DVec3 = widen(world.center_of_mass(body).unwrap());
    let (mut side, mut flips): (f64, usize) = (1.0, 0);
    for _ in 0..600 {
        assert_eq!(step(world), [0; 3]);
        assert_close(angular_momentum(world, body), momentum, 0.01 * momentum.length());
        assert_near(kinetic_energy(world), energy, 0.01);
        assert_close(widen(world.center_of_mass(body).unwrap()), center, 1e-3);
        if side * (attitude(world, body) * DVec3::Y).dot(momentum.normalize()) < -0.9 {
            (side, flips) = (-side, flips + 1);
        }
    }
    flips
}

/// `spin` is in the body's own frame.
fn spinning(frame: DQuat, spin: [f32; 3]) -> Body {
    Body::dynamic().rotation(rotation(frame)).angular_velocity(turned(frame, spin))
}

#[test]
fn a_brick_spun_near_its_middle_axis_flips_and_keeps_its_momentum_and_energy() {
    let rng: &mut Pcg32 = &mut rng(1);
    for rate in [1.0, 1.0, 2.0, 4.0] {
        let (mut world, spin): (World, [f32; 3]) = (World::new(), NEAR_THE_MIDDLE.map(|part| part * rate));
        let brick: BodyId = spawn(&mut world, spinning(random_tilt(rng), spin), Collider::cuboid(BRICK));
        assert!(tumble(&mut world, brick) >= 2);
    }
}

#[test]
fn one_spun_near_another_axis_stays_near_it() {
    for (axis, spin) in [(DVec3::X, [5.0, 0.05, 0.05]), (DVec3::Z, [0.05, 0.05, 5.0])] {
        let (mut world, frame): (World, DQuat) = (World::new(), random_tilt(&mut rng(2)));
        let brick: BodyId = spawn(&mut world, spinning(frame, spin), Collider::cuboid(BRICK));
        tumble(&mut world, brick);
        assert_close(attitude(&world, brick) * axis, frame * axis, 0.1);
    }
}

#[test]
fn a_thin_rod_keeps_its_momentum_and_energy() {
    let rng: &mut Pcg32 = &mut rng(3);
    let rods: [Collider; 3] = [
        Collider::cuboid([0.01, 1.0, 0.02]),
        Collider::capsule([0.0, -1.0, 0.0], [0.0, 1.0, 0.0], 0.01),
        Collider::capsule([-0.5, -0.6, 0.3], [0.6, 0.7, -0.4], 0.02),
    ];
    for rod in rods.iter().cycle().take(12) {
        let mut world = World::new();
        let body: BodyId =
            spawn(&mut world, spinning(random_tilt(rng), random_vector(rng, 6.0)), rod.clone());
        tumble(&mut world, body);
    }
}

#[test]
fn so_does_a_body_of_several_offset_colliders() {
    let rng: &mut Pcg32 = &mut rng(4);
    for _ in 0..12 {
        let mut world = World::new();
        let parts: [Collider; 3] = [0, 1, 2].map(|kind| {
            let collider: Collider =
                Collider::new(shape_of_kind(rng, kind, 0.4)).density(rng.random_range(0.5..4.0));
            collider.offset(random_vector(rng, 1.0)).rotation(random_rotation(rng))
        });
        let body: BodyId = world.spawn(&spinning(random_tilt(rng), random_vector(rng, 5.0)), &parts).unwrap();
        tumble(&mut world, body);
    }
}

/// It has a contact that never pushes, so it is moved by the solver.
#[test]
fn and_a_brick_that_tumbles_just_above_a_floor() {
    let hovering = || -> (World, BodyId) {
        let (mut world, _) = with_floor();
        let body: Body = spinning(DQuat::from_rotation_x(1.2), NEAR_THE_MIDDLE).gravity_scale(0.0);
        let clear: f32 = widen(BRICK).length() as f32 + 0.0045;
        let brick: BodyId = spawn(&mut world, body.position([0.0, clear, 0.0]), Collider::cuboid(BRICK));
        (world, brick)
    };
    let (mut world, brick): (World, BodyId) = hovering();
    assert!(tumble(&mut world, brick) >= 2);
    let (mut world, _) = hovering();
    let near: usize = (0..600).map(|_| (run(&mut world, 1), world.stats().contacts).1).sum();
    assert!(near > 20, "{near}");
}

#[test]
fn a_free_symmetric_top_precesses_at_its_momentum_over_its_transverse_inertia() {
    for [wide, high] in [[0.5, 0.1], [0.2, 0.6]] {
        let (mut world, frame): (World, DQuat) = (World::new(), random_tilt(&mut rng(5)));
        let top: BodyId =
            spawn(&mut world, spinning(frame, [1.5, 4.0, 0.0]), Collider::cuboid([wide, high, wide]));
        let [across, along]: [f64; 2] = [wide * wide + high * high, 2.0 * wide * wide].map(f64::from);
        let rate: DVec3 = frame * DVec3::new(1.5, 4.0 * along / across, 0.0);
        for steps in 1..=300 {
            run(&mut world, 1);
            let turn: DVec3 = rate * f64::from(steps) * f64::from(DT);
            let expected: DVec3 = DQuat::from_scaled_axis(turn) * frame * DVec3::Y;
            assert_close(attitude(&world, top) * DVec3::Y, expected, 1e-3 + 1e-3 * turn.length());
        }
    }
}

#[test]
fn a_fast_top_on_a_floor_precesses_at_its_torque_over_its_momentum() {
    let (mut world, lean): (World, DQuat) = (awake(), DQuat::from_rotation_z(0.3));
    let tip: Collider = Collider::ball(0.05).offset([0.0, -0.4, 0.0]).density(0.0).friction(0.0);
    let body: Body = spinning(lean, [0.0, 40.0, 0.0]).position([0.0, 0.05 + 0.4 * libm::cosf(0.3), 0.0]);
    let top: BodyId = world.spawn(&body, &[Collider::cuboid([0.5, 0.05, 0.5]), tip]).unwrap();
    let before: DVec3 = level(angular_momentum(&world, top));
    run(&mut world, 240);
    let after: DVec3 = level(angular_momentum(&world, top));
    // For each kilogram, its inertia is 1/6.
    assert_near(
        libm::atan2(before.cross(after).y, before.dot(after)),
        4.0 * GRAVITY * 0.4 / (40.0 / 6.0),
        0.03,
    );
    assert_within((attitude(&world, top) * DVec3::Y).y, libm::cos(0.3), 0.01);
}

#[test]
fn wild_spins_gain_no_energy() {
    let rng: &mut Pcg32 = &mut rng(6);
    let shapes: [[f32; 3]; 4] = [BRICK, [0.002, 1.0, 0.004], [1.0, 0.002, 0.4], [0.5, 0.49, 0.51]];
    for rate in [30.0, 100.0, 200.0, 239.0, 300.0, 1e3, 1e5, 1e10] {
        for (half_extents, substeps) in shapes.into_iter().flat_map(|shape| [(shape, 1), (shape, 4)]) {
            let mut world = World::new();
            world.set_substeps(substeps).unwrap();
            let spin: [f32; 3] = random_direction(rng).map(|part| part * rate);
            spawn(&mut world, spinning(random_tilt(rng), spin), Collider::cuboid(half_extents));
            let energy: f64 = kinetic_energy(&world);
            for _ in 0..600 {
                run(&mut world, 1);
                let share: f64 = kinetic_energy(&world) / energy;
                assert!(share < 1.01, "{share} for {half_extents:?} at {rate} in {substeps} sub-steps");
            }
        }
    }
}
