//! One-way colliders, conveyors, rolling resistance, and the rules that combine materials.

use throng::Combine;

use super::*;

/// A one-way platform of each kind, whose top is at y = 0 between two values of x.
fn platforms(from: f32, to: f32) -> [Collider; 2] {
    let slab = Collider::cuboid(xyz((to - from) / 2.0, 0.1, 4.0)).offset(xy((from + to) / 2.0, -0.1));
    [slab, profile(&[[from, 0.0], [to, 0.0]])].map(|platform| platform.one_way(xy(0.0, 1.0)))
}

fn player(x: f32, y: f32) -> Body {
    body_at(x, y).rotation_locked(true)
}

#[test]
fn a_platform_lets_through_what_comes_from_below_and_then_holds_it() {
    for platform in platforms(-3.0, 3.0) {
        for shape in [unit_box(), Collider::ball(0.5), Collider::capsule(xy(0.0, -0.2), xy(0.0, 0.2), 0.3)] {
            for pace in [8.0, 12.0, 60.0] {
                let mut world = world_with_gravity();
                spawn(&mut world, Body::fixed(), platform.clone());
                let body = spawn(&mut world, player(0.2, -2.0).velocity(xy(0.0, pace)), shape.clone());
                run(&mut world, 45);
                assert_close(velocity(&world, body), DVec3::Y * f64::from(pace - 7.5), 1e-3);
                run(&mut world, 800);
                assert_within(height(&world, body), 0.5, 3e-3);
            }
        }
    }
}

#[test]
fn a_platform_lets_through_what_comes_from_the_side_or_starts_inside() {
    for platform in platforms(-3.0, 3.0) {
        for shape in [unit_box(), Collider::ball(0.5)] {
            for y in [-0.5, -0.1, 0.0, 0.3] {
                let mut world = World::new();
                spawn(&mut world, Body::fixed(), platform.clone());
                let body = spawn(&mut world, body_at(-5.0, y).velocity(xy(5.0, 0.0)), shape.clone());
                run(&mut world, 120);
                assert_close(position(&world, body), widen(xy(5.0, y)), 1e-3);

                let mut world = world_with_gravity();
                spawn(&mut world, Body::fixed(), platform.clone());
                let body = spawn(&mut world, body_at(0.0, y), shape.clone());
                run(&mut world, 60);
                assert_close(velocity(&world, body), DVec3::Y * -10.0, 1e-3);
            }
        }
    }
}

#[test]
fn a_platform_holds_every_landing() {
    let mut rng = rng(1);
    for landing in 0..1000 {
        let (kind, case) = (landing % 2, landing / 2 % 5);
        let mut world = world_with_gravity();
        let halves = [platforms(-4.0, 0.0)[kind].clone(), platforms(0.0, 4.0)[kind].clone()];
        let rise = if case == 2 { rng.random_range(0.5..6.0) } else { 0.0 };
        let slope = if case == 3 { rng.random_range(-0.4..0.4) } else { 0.0 };
        world.spawn(&Body::kinematic().velocity(xy(0.0, rise)).rotation(about_z(slope)), &halves).unwrap();
        // At the very edge, or else over the join.
        let x = if case == 0 { rng.random_range(4.4..4.49) } else { rng.random_range(-0.6..0.6) };
        let (y, fall) = (rng.random_range(1.0..3.0), xy(0.0, -rng.random_range(0.0..60.0)));
        let body = spawn(&mut world, player(x, y).velocity(fall), unit_box().friction(2.0));
        if case == 4 {
            spawn(&mut world, player(x, y + 1.2).velocity(fall).mass(20.0), unit_box());
        }
        for _ in 0..60 {
            world.step(DT).unwrap();
        }
        let above = height(&world, body) - rise;
        assert!(
            (0.49 - slope.abs()..0.51 + 2.0 * slope.abs()).contains(&above),
            "landing {landing}: {above}"
        );
    }
}

#[test]
fn a_conveyor_brings_a_box_to_its_speed_as_friction_allows() {
    for count in [1, 300] {
        let mut world = world_with_gravity();
        let belt = Collider::cuboid(xyz(400.0, 1.0, 4.0)).friction(0.5).surface_velocity(xy(2.0, 0.0));
        let belt = spawn(&mut world, Body::fixed().position(xy(0.0, -1.0)), belt);
        let place = |index: u16| body_at(f32::from(index), 0.5);
        let boxes: Vec<_> =
            (0..count).map(|at| spawn(&mut world, place(at), unit_box().friction(0.5))).collect();
        run(&mut world, 12);
        assert_near(velocity(&world, boxes[0]).x, 1.0, 0.03);
        run(&mut world, 200);
        assert_close(velocity(&world, boxes[0]), DVec3::X * 2.0, 1e-3);

        let belt = collider_of(&world, belt);
        world.set_surface_velocity(belt, [0.0; N]).unwrap();
        run(&mut world, 200);
        assert!(is_all_asleep(&world));
        world.set_surface_velocity(belt, xy(-0.02, 0.0)).unwrap();
        run(&mut world, 200);
        assert_close(velocity(&world, boxes[0]), DVec3::X * -0.02, 1e-3);
    }
}

#[test]
fn rolling_resistance_slows_a_ball_by_its_torque_and_holds_it_on_a_slope() {
    // With the torque c r m g, a rolling ball slows at c g / (1 + I / m r²).
    let share = by_dimension(2.0 / 3.0, 5.0 / 7.0);
    for is_on_ball in [false, true] {
        let [of_ball, of_floor] = if is_on_ball { [0.1, 0.02] } else { [0.0, 0.1] };
        let (mut world, floor) = world_with_floor();
        world.set_rolling_resistance(collider_of(&world, floor), of_floor).unwrap();
        let rolling = body_at(0.0, 0.25).velocity(xy(2.0, 0.0)).angular_velocity(angular_about_z(-8.0));
        let ball = spawn(&mut world, rolling, Collider::ball(0.25).rolling_resistance(of_ball));
        run(&mut world, 60);
        assert_near(2.0 - speed(&world, ball), share * 0.1 * GRAVITY, 0.02);
        run(&mut world, 240);
        assert!(is_all_asleep(&world));

        world.set_sleep_allowed(false);
        world.set_gravity(xy(0.7, -GRAVITY)).unwrap();
        let before = position(&world, ball);
        run(&mut world, 300);
        assert_close(position(&world, ball), before, 2e-3);
    }
}

#[test]
fn a_lively_ball_is_dead_on_cloth_and_bounces_off_a_cushion() {
    let mut world = world_with_gravity();
    let cloth = Collider::cuboid(xyz(5.0, 0.5, 5.0)).restitution_rule(Combine::Min).friction(0.0);
    let cushion = Collider::cuboid(xyz(0.5, 1.0, 5.0)).restitution(0.75).restitution_rule(Combine::Min);
    world.spawn(&Body::fixed(), &[cloth.offset(xy(0.0, -0.5)), cushion.offset(xy(3.5, 0.0))]).unwrap();
    let lively = Collider::ball(0.1).restitution(0.95).friction(0.0);
    let ball = spawn(&mut world, body_at(0.0, 0.5).velocity(xy(4.0, 0.0)), lively);
    run(&mut world, 25);
    assert_close(velocity(&world, ball), DVec3::X * 4.0, 0.02);
    run(&mut world, 40);
    assert_close(velocity(&world, ball), DVec3::X * -3.0, 0.02);
}

#[test]
fn each_rule_gives_its_friction_and_the_later_of_two_holds() {
    use Combine::*;
    let cases = [
        ([None, None], 0.4),
        ([Some(Average), None], 0.5),
        ([Some(GeometricMean), Some(Max)], 0.8),
        ([Some(Multiply), Some(Max)], 0.16),
        ([Some(Multiply), Some(Min)], 0.2),
    ];
    for ([of_floor, of_box], friction) in cases {
        let (mut world, floor) = world_with_floor();
        world.set_friction(collider_of(&world, floor), 0.2).unwrap();
        world.set_friction_rule(collider_of(&world, floor), of_floor).unwrap();
        let slab = Collider::cuboid(xyz(1.0, 0.1, 1.0)).friction(0.8).friction_rule(of_box);
        let body = spawn(&mut world, body_at(0.0, 0.1).velocity(xy(10.0, 0.0)), slab);
        run(&mut world, 60);
        assert_near(10.0 - speed(&world, body), friction * GRAVITY, 0.02);
    }
}
