//! Textbook mechanics, within 2%.

use super::{engine::Attractor, *};

/// The factor m / (m + I/r²) by which rolling reduces the speed of a disc or a sphere.
const ROLLING: f32 = by_dimension(2.0 / 3.0, 5.0 / 7.0);

#[test]
fn a_collision_keeps_momentum_and_rebounds_by_its_restitution() {
    for (shape, restitution) in [Collider::ball(0.5), unit_box()]
        .into_iter()
        .flat_map(|shape| [0.0, 0.3, 1.0].map(|e| (shape.clone(), e)))
    {
        let mut world = World::new();
        let light = spawn(
            &mut world,
            body_at(0.0, 0.0).mass(1.0).velocity(xy(4.0, 0.0)),
            shape.clone().restitution(restitution),
        );
        let heavy = spawn(&mut world, body_at(2.0, 0.0).mass(3.0).velocity(xy(-1.0, 0.0)), shape);
        run(&mut world, 30);
        let [u, v] = [light, heavy].map(|body| world.velocity(body).unwrap()[0]);
        assert_near(u + 3.0 * v, 1.0, 1e-4);
        assert_within(v - u, 5.0 * restitution, 0.02);
        assert_close(angular_velocity(&world, light), DVec3::ZERO, 0.02);
    }
}

#[test]
fn a_glancing_blow_keeps_angular_momentum() {
    let mut world = World::new();
    spawn(&mut world, body_at(0.0, 0.0), Collider::cuboid(xyz(0.1, 1.0, 0.6)).offset(xy(0.0, 0.3)));
    spawn(
        &mut world,
        body_at_point(xyz(-1.0, 1.0, 0.2)).velocity(xyz(3.0, 0.0, 0.6)),
        Collider::ball(0.2).restitution(0.5),
    );
    let total = |world: &World| -> DVec3 {
        let of_body = |body: BodyId| {
            let momentum = velocity(world, body) * f64::from(world.mass(body).unwrap());
            widen(world.center_of_mass(body).unwrap()).cross(momentum) + angular_momentum(world, body)
        };
        world.bodies().map(of_body).sum()
    };
    let before = total(&world);
    let energy = kinetic_energy(&world);
    run(&mut world, 30);
    assert_close(total(&world), before, 0.01 * before.length());
    assert!(kinetic_energy(&world) < 0.9 * energy);
}

#[test]
fn a_sliding_box_stops_at_the_distance_given_by_the_mean_friction() {
    let (mut world, _) = world_with_floor();
    let body = spawn(&mut world, body_at(0.0, 0.5).velocity(xy(5.0, 0.0)), unit_box().friction(0.15));
    run(&mut world, 150);
    assert_near(world.position(body).unwrap()[0], 25.0 / (2.0 * (0.6_f32 * 0.15).sqrt() * GRAVITY), 0.02);
}

#[test]
fn a_sliding_ball_ends_up_rolling_at_the_textbook_speed() {
    let (mut world, _) = world_with_floor();
    let heading = random_yaw(&mut rng(1));
    let ball =
        spawn(&mut world, body_at(0.0, 0.5).velocity(rotated(heading, xy(6.0, 0.0))), Collider::ball(0.5));
    run(&mut world, 120);
    assert_near(speed(&world, ball), 6.0 * ROLLING, 0.005);
    let rate: f64 = (12.0 * ROLLING).into();
    assert_close(angular_velocity(&world, ball), heading * DVec3::NEG_Z * rate, 0.005 * rate);
}

fn on_a_slope(angle: f32, collider: Collider) -> (World, BodyId) {
    let mut world = world_with_gravity();
    let (sin, cos) = libm::sincosf(angle);
    let yaw = random_yaw(&mut rng(2));
    let slope = rotation(yaw * quaternion(about_z(angle)));
    spawn(&mut world, Body::fixed().rotation(slope), thin_floor(-100.0, 100.0));
    let body =
        spawn(&mut world, body_at_point(rotated(yaw, xy(-0.5 * sin, 0.5 * cos))).rotation(slope), collider);
    run(&mut world, 120);
    (world, body)
}

#[test]
fn a_ball_rolls_down_a_slope_at_the_textbook_acceleration() {
    let (world, ball) = on_a_slope(0.3, Collider::ball(0.5));
    assert_near(speed(&world, ball), 2.0 * ROLLING * GRAVITY * libm::sinf(0.3), 0.005);
}

#[test]
fn a_box_slips_at_the_angle_of_its_friction() {
    let limit = libm::atanf(0.6);
    let (world, held) = on_a_slope(0.98 * limit, unit_box());
    assert!(speed(&world, held) < 1e-3);
    let (world, slipped) = on_a_slope(1.02 * limit, unit_box());
    assert_near(
        speed(&world, slipped),
        2.0 * GRAVITY * (libm::sinf(1.02 * limit) - 0.6 * libm::cosf(1.02 * limit)),
        0.1,
    );
}

#[test]
fn a_kinematic_body_carries_and_pushes_and_is_not_pushed_back() {
    let (mut world, _) = world_with_floor();
    let lift = spawn(
        &mut world,
        Body::kinematic().position(xy(0.0, 5.0)).velocity(xyz(1.0, 0.5, -0.4)),
        Collider::cuboid(xyz(3.0, 0.5, 3.0)),
    );
    let rider = spawn(&mut world, body_at(0.0, 6.0).mass(1e4), unit_box());
    spawn(&mut world, Body::kinematic().position(xy(10.0, 0.5)).velocity(xy(2.0, 0.0)), unit_box());
    let pushed = spawn(&mut world, body_at(12.0, 0.5), unit_box());
    run(&mut world, 120);
    assert_eq!(world.velocity(lift).unwrap(), xyz(1.0, 0.5, -0.4));
    (0..N).for_each(|axis| assert_near(world.velocity(rider).unwrap()[axis], [1.0, 0.5, -0.4][axis], 0.001));
    assert_within(world.position(pushed).unwrap()[0], 15.0, 0.005);
}

#[test]
fn mass_gravity_scale_and_rotation_lock_take_effect() {
    let (mut world, _) = world_with_floor();
    let balloon = spawn(&mut world, body_at(0.0, 5.0).gravity_scale(-0.5).mass(8.0), unit_box().density(0.0));
    let tilted =
        spawn(&mut world, body_at(5.0, 1.0).rotation(about_z(0.3)).rotation_locked(true), unit_box());
    run(&mut world, 60);
    assert_near(world.velocity(balloon).unwrap()[1], 5.0, 1e-4);
    assert_near(inertia(&world, balloon).z_axis.z, 8.0 / 6.0, 1e-5);
    assert_near(angle_about_z(&world, tilted), 0.3, 1e-6);
    world.set_rotation_locked(tilted, false).unwrap();
    world.set_mass(balloon, None).unwrap();
    run(&mut world, 120);
    assert_within(angle_about_z(&world, tilted), 0.0, 0.01);
    assert_eq!(world.mass(balloon).unwrap(), 0.0);
}

#[test]
fn planets_that_touch_keep_their_orbit() {
    let mut world = World::new();
    world.add_attractor(&Attractor::inverse_square([0.0; N], 400.0, 1.0)).unwrap();
    let plane = random_tilt(&mut rng(3));
    let [planet, _] = [-0.02, 0.02].map(|y| {
        let body =
            body_at_point(rotated(plane, xy(10.0, y))).velocity(rotated(plane, xy(0.0, 40.0_f32.sqrt())));
        spawn(&mut world, body, Collider::ball(0.02))
    });
    let mut touching = 0;
    for _ in 0..6000 {
        run(&mut world, 1);
        touching += world.stats().contacts;
        assert_near(position(&world, planet).length(), 10.0, 0.01);
    }
    assert!(touching > 50, "{touching}");
}

#[test]
fn a_game_in_pixels_is_the_same_as_one_in_metres() {
    let play = |unit: f32| -> Vec<[f32; N]> {
        let mut world = World::new();
        let rng = &mut rng(5);
        world.set_length_unit(unit).unwrap();
        world.set_gravity(xy(0.0, -GRAVITY * unit)).unwrap();
        spawn(&mut world, Body::fixed(), Collider::cuboid(xyz(50.0, 1.0, 50.0).map(|half| half * unit)));
        for level in 2..30_u8 {
            let shape = random_shape(rng, 0.5 * unit);
            spawn(
                &mut world,
                body_at(0.0, f32::from(level) * unit).rotation(rotation(random_tilt(rng))),
                Collider::new(shape).restitution(f32::from(level % 2) * 0.4),
            );
        }
        run(&mut world, 400);
        world.bodies().map(|body| world.position(body).unwrap().map(|part| part / unit)).collect()
    };
    // Scaling by a power of two changes no rounding, so even a chaotic pile gives the same bits.
    assert_eq!(play(64.0), play(1.0));
}
