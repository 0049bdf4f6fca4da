//! Textbook mechanics, within 2%.

use throng::d2::Attractor;

use super::*;

#[test]
fn a_collision_keeps_momentum_and_parts_at_its_restitution() {
    for (shape, restitution) in [Collider::ball(0.5), unit_box()]
        .into_iter()
        .flat_map(|shape| [0.0, 0.3, 1.0].map(|e| (shape.clone(), e)))
    {
        let mut world = World::new();
        let light: BodyId = spawn(
            &mut world,
            at(0.0, 0.0).mass(1.0).velocity([4.0, 0.0]),
            shape.clone().restitution(restitution),
        );
        let heavy: BodyId = spawn(&mut world, at(2.0, 0.0).mass(3.0).velocity([-1.0, 0.0]), shape);
        run(&mut world, 30);
        let [u, v]: [f32; 2] = [light, heavy].map(|body| world.velocity(body).unwrap()[0]);
        assert_near(u + 3.0 * v, 1.0, 1e-4);
        assert_within(v - u, 5.0 * restitution, 0.02);
        assert_within(world.angular_velocity(light).unwrap(), 0.0, 0.02);
    }
}

#[test]
fn a_glancing_blow_keeps_angular_momentum() {
    let mut world = World::new();
    spawn(&mut world, at(0.0, 0.0), Collider::cuboid([0.1, 1.0]).offset([0.0, 0.3]));
    spawn(&mut world, at(-1.0, 1.0).velocity([3.0, 0.0]), Collider::ball(0.2).restitution(0.5));
    let angular_momentum = |world: &World| -> f32 {
        let of_body = |body: BodyId| -> f32 {
            let ([x, y], [u, v]) = (world.center_of_mass(body).unwrap(), world.velocity(body).unwrap());
            world.mass(body).unwrap() * (x * v - y * u)
                + world.inertia(body).unwrap() * world.angular_velocity(body).unwrap()
        };
        world.bodies().map(of_body).sum()
    };
    let (before, energy): (f32, f64) = (angular_momentum(&world), kinetic_energy(&world));
    run(&mut world, 30);
    assert_near(angular_momentum(&world), before, 0.01);
    assert!(kinetic_energy(&world) < 0.9 * energy);
}

#[test]
fn a_sliding_box_stops_where_the_mean_friction_says() {
    let (mut world, _) = with_floor();
    let body: BodyId = spawn(&mut world, at(0.0, 0.5).velocity([5.0, 0.0]), unit_box().friction(0.15));
    run(&mut world, 150);
    assert_near(world.position(body).unwrap()[0], 25.0 / (2.0 * (0.6_f32 * 0.15).sqrt() * GRAVITY), 0.02);
}

#[test]
fn a_sliding_disc_ends_up_rolling_at_two_thirds_of_its_speed() {
    let (mut world, _) = with_floor();
    let disc: BodyId = spawn(&mut world, at(0.0, 0.5).velocity([6.0, 0.0]), Collider::ball(0.5));
    run(&mut world, 120);
    assert_near(speed(&world, disc), 4.0, 0.005);
    assert_near(world.angular_velocity(disc).unwrap(), -8.0, 0.005);
}

fn on_a_slope(angle: f32, collider: Collider) -> (World, BodyId) {
    let (mut world, (sin, cos)) = (falling(), libm::sincosf(angle));
    spawn(&mut world, Body::fixed().rotation(angle), Collider::segment([-100.0, 0.0], [100.0, 0.0]));
    let body: BodyId = spawn(&mut world, at(-0.5 * sin, 0.5 * cos).rotation(angle), collider);
    run(&mut world, 120);
    (world, body)
}

#[test]
fn a_disc_rolls_down_at_two_thirds_of_a_slide() {
    let (world, disc) = on_a_slope(0.3, Collider::ball(0.5));
    assert_near(speed(&world, disc), 2.0 * 2.0 / 3.0 * GRAVITY * libm::sinf(0.3), 0.005);
}

#[test]
fn a_box_slips_at_the_angle_of_its_friction() {
    let limit: f32 = libm::atanf(0.6);
    let (world, held) = on_a_slope(0.98 * limit, unit_box());
    assert!(speed(&world, held) < 1e-3);
    let (world, slipped) = on_a_slope(1.02 * limit, unit_box());
    assert_near(
        speed(&world, slipped),
        2.0 * GRAVITY * (libm::sinf(1.02 * limit) - 0.6 * libm::cosf(1.02 * limit)),
        0.1,
    );
}

fn tiled(tile: impl Fn(f32) -> Collider) -> World {
    let mut world: World = falling();
    for x in -2..110 {
        spawn(&mut world, Body::fixed(), tile(x as f32).friction(0.0));
    }
    world
}

const TILES: [fn(f32) -> Collider; 2] =
    [|x| unit_box().offset([x, -0.5]), |x| Collider::segment([x, 0.0], [x + 1.0, 0.0])];

fn sliders() -> [Collider; 4] {
    [
        unit_box(),
        Collider::ball(0.5),
        Collider::capsule([-0.3, 0.0], [0.3, 0.0], 0.5),
        Collider::cuboid([0.7, 0.5]),
    ]
}

#[test]
fn nothing_catches_on_the_seams_between_flush_tiles() {
    for (tile, slider) in TILES.into_iter().flat_map(|tile| sliders().map(|slider| (tile, slider))) {
        let mut world: World = tiled(tile);
        let body: BodyId = spawn(&mut world, at(0.013, 0.5).velocity([5.0, 0.0]), slider.clone());
        for _ in 0..1200 {
            run(&mut world, 1);
            assert!((height(&world, body) - 0.5).abs() < 1e-3, "{slider:?} at {:?}", world.position(body));
        }
        assert_near(speed(&world, body), 5.0, 0.001);
    }
}

#[test]
fn nor_on_landing_beside_one() {
    for (tile, slider) in TILES.into_iter().flat_map(|tile| sliders().map(|slider| (tile, slider))) {
        for start in 0..50_u8 {
            let mut world: World = tiled(tile);
            let body: BodyId = spawn(
                &mut world,
                at(f32::from(start) / 50.0, 1.0).velocity([8.0, -4.0]).rotation_locked(true),
                slider.clone(),
            );
            run(&mut world, 20);
            assert!(
                (world.velocity(body).unwrap()[0] - 8.0).abs() < 0.02,
                "{slider:?} from {start}: {:?}",
                world.velocity(body)
            );
        }
    }
}

#[test]
fn nor_when_pressed_against_them() {
    for (slider, substeps) in
        sliders().into_iter().flat_map(|slider| [2, 4, 16].map(|substeps| (slider.clone(), substeps)))
    {
        let mut world: World = tiled(TILES[0]);
        world.set_substeps(substeps).unwrap();
        let body: BodyId = spawn(&mut world, at(0.013, 0.5).rotation_locked(true), slider.clone());
        for _ in 0..600 {
            world.set_velocity(body, [5.0, -8.0]).unwrap();
            run(&mut world, 1);
            assert!(
                (world.velocity(body).unwrap()[0] - 5.0).abs() < 0.02,
                "{slider:?} at {substeps}: {:?}",
                world.velocity(body)
            );
        }
    }
}

#[test]
fn nor_when_bouncing_off_them_at_speed() {
    for (shape, start) in [Collider::cuboid([0.15; 2]), Collider::ball(0.15)]
        .iter()
        .flat_map(|shape| (0..400_u16).map(move |start| (shape, start)))
    {
        let mut world: World = tiled(TILES[0]);
        let body: Body = at(f32::from(start) / 400.0, 1.15).velocity([48.0, -64.0]).rotation_locked(true);
        let body: BodyId = spawn(&mut world, body, elastic(shape.clone()));
        run(&mut world, 3);
        assert!(
            (world.velocity(body).unwrap()[0] - 48.0).abs() < 0.5,
            "{shape:?} from {start}: {:?}",
            world.velocity(body)
        );
    }
}

#[test]
fn a_kinematic_body_carries_and_pushes_and_is_not_pushed_back() {
    let (mut world, _) = with_floor();
    let lift: BodyId = spawn(
        &mut world,
        Body::kinematic().position([0.0, 5.0]).velocity([1.0, 0.5]),
        Collider::cuboid([3.0, 0.5]),
    );
    let rider: BodyId = spawn(&mut world, at(0.0, 6.0).mass(1e4), unit_box());
    spawn(&mut world, Body::kinematic().position([10.0, 0.5]).velocity([2.0, 0.0]), unit_box());
    let pushed: BodyId = spawn(&mut world, at(12.0, 0.5), unit_box());
    run(&mut world, 120);
    assert_eq!(world.velocity(lift).unwrap(), [1.0, 0.5]);
    (0..2).for_each(|axis| assert_near(world.velocity(rider).unwrap()[axis], [1.0, 0.5][axis], 0.001));
    assert_within(world.position(pushed).unwrap()[0], 15.0, 0.005);
}

#[test]
fn mass_gravity_scale_and_a_lock_do_as_they_say() {
    let (mut world, _) = with_floor();
    let balloon: BodyId =
        spawn(&mut world, at(0.0, 5.0).gravity_scale(-0.5).mass(8.0), unit_box().density(0.0));
    let tilted: BodyId = spawn(&mut world, at(5.0, 1.0).rotation(0.3).rotation_locked(true), unit_box());
    run(&mut world, 60);
    assert_near(world.velocity(balloon).unwrap()[1], 5.0, 1e-4);
    assert_near(world.inertia(balloon).unwrap(), 8.0 / 6.0, 1e-5);
    assert_near(world.rotation(tilted).unwrap(), 0.3, 1e-6);
    world.set_rotation_locked(tilted, false).unwrap();
    world.set_mass(balloon, None).unwrap();
    run(&mut world, 120);
    assert_within(world.rotation(tilted).unwrap(), 0.0, 0.01);
    assert_eq!(world.mass(balloon).unwrap(), 0.0);
}

#[test]
fn a_capsule_weighs_as_a_fine_polygon_of_its_outline() {
    let vertex = |index: u8| -> [f32; 2] {
        let (sin, cos) = libm::sincosf((f32::from(index % 32) / 31.0 + f32::from(index / 32)) * PI);
        [2.0 + 0.5 * cos, 0.5 * sin + if index < 32 { 1.0 } else { -1.0 }]
    };
    let mut world = World::new();
    let polygon: BodyId =
        spawn(&mut world, at(0.0, 0.0), Collider::polygon(Polygon::new((0..64).map(vertex)).unwrap()));
    let capsule: BodyId = spawn(&mut world, at(0.0, 0.0), Collider::capsule([2.0, -1.0], [2.0, 1.0], 0.5));
    assert_near(world.mass(capsule).unwrap(), world.mass(polygon).unwrap(), 0.002);
    assert_near(world.inertia(capsule).unwrap(), world.inertia(polygon).unwrap(), 0.002);
    assert_eq!(world.center_of_mass(capsule).unwrap(), [2.0, 0.0]);
}

#[test]
fn planets_that_touch_keep_their_orbit() {
    let mut world = World::new();
    world.add_attractor(&Attractor::inverse_square([0.0; 2], 400.0, 1.0)).unwrap();
    let [planet, _] = [-0.02, 0.02]
        .map(|y| spawn(&mut world, at(10.0, y).velocity([0.0, 40.0_f32.sqrt()]), Collider::ball(0.02)));
    let mut touching: usize = 0;
    for _ in 0..6000 {
        run(&mut world, 1);
        touching += world.stats().contacts;
        let [x, y]: [f32; 2] = world.position(planet).unwrap();
        assert_near(libm::hypotf(x, y), 10.0, 0.01);
    }
    assert!(touching > 50, "{touching}");
}

#[test]
fn a_game_in_pixels_is_the_same_as_one_in_metres() {
    let play = |unit: f32| -> Vec<[f32; 2]> {
        let (mut world, rng) = (World::new(), &mut rng(5));
        world.set_length_unit(unit).unwrap();
        world.set_gravity([0.0, -GRAVITY * unit]).unwrap();
        spawn(&mut world, Body::fixed(), Collider::cuboid([50.0 * unit, unit]));
        for level in 2..30_u8 {
            let shape: Shape = random_shape(rng, 0.5 * unit);
            spawn(
                &mut world,
                at(0.0, f32::from(level) * unit),
                Collider::new(shape).restitution(f32::from(level % 2) * 0.4),
            );
        }
        run(&mut world, 400);
        world.bodies().map(|body| world.position(body).unwrap().map(|part| part / unit)).collect()
    };
    // A power of two changes no rounding, so even the chaos is the same.
    assert_eq!(play(64.0), play(1.0));
}
