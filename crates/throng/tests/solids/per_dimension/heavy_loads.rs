//! Heavy things on light ones, at rest and in a blow.

use super::*;

#[test]
fn a_heavy_box_lands_on_a_light_one_and_rests_there() {
    for ratio in [10.0, 100.0, 1000.0, 1e5] {
        for (side, drop) in [(0.03, 0.2), (0.3, 0.0), (1.0, 3.0), (4.0, 10.0)] {
            let mut world = world_with_floor().0;
            let light = spawn(&mut world, body_at(0.0, 0.5 * side), cube(side));
            let heavy = spawn(&mut world, body_at(0.15 * side, 1.5 * side + drop), cube(side).density(ratio));
            for _ in 0..180 {
                run(&mut world, 1);
                assert!(height(&world, heavy) > 1.49 * side, "{ratio} to 1, {side} m");
                assert!(velocity(&world, heavy).y < 0.05, "{ratio} to 1, {side} m");
            }
            assert!(is_all_asleep(&world), "{ratio} to 1, {side} m");
            assert_close(position(&world, light), widen(xy(0.0, 0.5 * side)), 0.02 * f64::from(side));
        }
    }
}

#[test]
fn a_tonne_lands_on_a_pyramid_of_light_boxes_and_the_floor_bears_its_weight() {
    let mut world = world_without_sleep();
    for (row, column) in (0..8_u8).flat_map(|row| (0..9 - row).map(move |column| (row, column))) {
        let [row, column] = [row, column].map(f32::from);
        spawn(&mut world, body_at((column + 0.5 * row - 4.0) * 0.5, (row + 0.5) * 0.5).mass(1.0), cube(0.5));
    }
    let tonne = spawn(&mut world, body_at(0.0, 5.0).mass(1000.0), Collider::cuboid(xyz(0.4, 0.2, 0.2)));
    run(&mut world, 120);
    assert_close(position(&world, tonne), DVec3::Y * 4.2, 0.003);
    let on_floor = world.collision_stays().filter(|contact| contact.first.collider.index() == 0);
    assert_near(on_floor.map(|contact| contact.impulse).sum::<f32>(), 1044.0 * GRAVITY * DT, 0.002);
}

#[test]
fn a_ram_stops_dead_at_a_light_box_before_a_wall() {
    for (side, gap) in [(0.04, 0.0), (0.04, 0.03), (1.0, 0.0), (1.0, 0.3)] {
        for (ratio, speed) in [(1.0, 4.0), (10.0, 0.4), (10.0, 5.0), (70.0, 12.0), (1000.0, 2.0)] {
            let mut world = World::new();
            spawn(&mut world, Body::fixed().position(xy(1.0, 0.0)), Collider::cuboid(xyz(1.0, 9.0, 9.0)));
            spawn(&mut world, body_at(-0.5 * side - gap, 0.0), cube(side));
            let ram = body_at(-1.5 * side - gap - 0.13 * speed, 0.0).velocity(xy(speed, 0.0));
            let ram = spawn(&mut world, ram, cube(side).density(ratio));
            run(&mut world, 90);
            let case = format!("{ratio} to 1 at {speed} m/s, {side} m, {gap} m from the wall");
            assert!(
                velocity(&world, ram).length() < 0.005 * f64::from(speed),
                "{case}: {}",
                velocity(&world, ram)
            );
            assert!(
                (-1.6..-1.49).contains(&(position(&world, ram).x / f64::from(side))),
                "{case}: {}",
                position(&world, ram)
            );
        }
    }
}

#[test]
fn a_player_who_walks_a_crate_into_a_wall_stays_outside_it() {
    for (mass, pace, side) in [(70.0, 5.0, 0.8), (120.0, 9.0, 0.6), (70.0, 1.0, 2.0)] {
        let mut world = world_with_floor().0;
        spawn(&mut world, Body::fixed().position(xy(4.0, 0.0)), Collider::cuboid(xyz(1.0, 9.0, 9.0)));
        let light = spawn(&mut world, body_at(0.0, 0.5 * side).mass(1.0), cube(side));
        let player = body_at(-1.5, 0.9).mass(mass).rotation_locked(true);
        let player = spawn(&mut world, player, Collider::capsule(xy(0.0, -0.6), xy(0.0, 0.6), 0.3));
        for _ in 0..240 {
            world.set_velocity(player, xy(pace, velocity(&world, player).y as f32)).unwrap();
            run(&mut world, 1);
            assert!(deepest_overlap(&world) < 0.005, "{mass} kg at {pace} m/s: {}", deepest_overlap(&world));
        }
        assert_within(position(&world, light).x, 3.0 - 0.5 * side, 0.003);
        assert_within(position(&world, player).x, 2.7 - side, 0.003);
    }
}

#[test]
fn a_heavy_box_slides_over_a_light_plank_as_coulomb_says() {
    let mut world = world_without_sleep();
    let plank = spawn(&mut world, body_at(0.0, 0.05).mass(1.0), Collider::cuboid(xyz(10.0, 0.05, 2.0)));
    let heavy = body_at(-5.0, 0.6).mass(1000.0).velocity(xy(6.0, 0.0));
    let heavy = spawn(&mut world, heavy, unit_box().friction(0.15));
    run(&mut world, 60);
    // The coefficient is √(0.15 × 0.6), and the floor's is greater.
    assert_near(velocity(&world, heavy).x, 6.0 - 0.3 * GRAVITY, 0.01);
    assert_close(position(&world, plank), DVec3::Y * 0.05, 0.001);
}

#[test]
fn a_press_shoots_nothing_out() {
    let mut world = world_with_floor().0;
    let pressed = [0.5, 1.5].map(|y| spawn(&mut world, body_at(0.01 * y, y), unit_box().friction(0.1)));
    let press = Body::kinematic().position(xy(0.0, 3.05)).rotation(about_z(0.003)).velocity(xy(0.0, -0.3));
    spawn(&mut world, press, Collider::cuboid(xyz(50.0, 1.0, 50.0)));
    for _ in 0..90 {
        run(&mut world, 1);
        // The wedge alone would give 100 m/s. A column that buckles is a toggle, which rightly gives a few.
        pressed.into_iter().for_each(|body| assert!(speed(&world, body) < 10.0, "{}", speed(&world, body)));
    }
}

#[test]
fn a_wall_of_216_bricks_bears_a_heavy_beam() {
    let mut world = world_with_floor().0;
    for (row, column) in (0..12_u8).flat_map(|row| (0..18_u8).map(move |column| (row, column))) {
        let x = 0.4 * (f32::from(column) - 8.75 + 0.5 * f32::from(row % 2));
        let brick = body_at(x, 0.2 * f32::from(row) + 0.1).mass(2.0);
        spawn(&mut world, brick, Collider::cuboid(xyz(0.2, 0.1, 0.15)));
    }
    let beam = spawn(&mut world, body_at(0.0, 2.6).mass(2000.0), Collider::cuboid(xyz(1.5, 0.2, 0.15)));
    run(&mut world, 60);
    assert_close(position(&world, beam), DVec3::Y * 2.6, 0.003);
}

#[test]
fn a_fast_heavy_body_ploughs_through_light_ones_without_a_stutter() {
    let (mut world, _) = world_with_floor();
    for index in 0..400_u16 {
        let [column, row] = [index % 40, index / 40].map(f32::from);
        spawn(&mut world, body_at(0.21 * column, 0.1 + 0.2 * row).mass(0.2), cube(0.2));
    }
    let car = body_at(-6.0, 0.6).mass(800.0).velocity(xy(30.0, 0.0)).gravity_scale(0.0);
    let car = spawn(&mut world, car, Collider::cuboid(xyz(1.8, 0.2, 0.7)));
    for _ in 0..30 {
        let start = position(&world, car);
        run(&mut world, 1);
        assert_close(position(&world, car) - start, velocity(&world, car) * f64::from(DT), 0.02);
    }
}

/// A ball of 100 kg at a `pace`, and then a row of `count` balls of 1 kg that ends at the origin.
fn ram_and_row(world: &mut World, pace: f32, count: u8, lead: f32) -> Vec<BodyId> {
    let place = |index: u8| -0.35 * f32::from(count - index);
    let ram = body_at(place(0) - lead, 0.0).mass(100.0).velocity(xy(pace, 0.0));
    let row = (1..=count).map(|index| body_at(place(index), 0.0).mass(1.0));
    [ram].into_iter().chain(row).map(|body| spawn(world, body, Collider::ball(0.1))).collect()
}

#[test]
fn a_fast_heavy_ball_keeps_a_row_of_light_ones_in_order_and_shares_its_momentum() {
    for pace in [30.0, 60.0, 120.0] {
        for (count, tenths) in (1..=8).flat_map(|count| (0..10_u8).map(move |tenths| (count, tenths))) {
            let mut world = World::new();
            let balls = ram_and_row(&mut world, pace, count, 0.1 * f32::from(tenths) * pace * DT);
            run(&mut world, 30);
            let places: Vec<_> = balls.iter().map(|&ball| position(&world, ball).x).collect();
            assert!(places.is_sorted(), "{pace} m/s, {tenths} tenths of a step away: {places:?}");
            let shared = f64::from(pace) * 100.0 / (100.0 + f64::from(count));
            assert!((velocity(&world, balls[0]).x - shared).abs() < 0.02 * shared);
        }
    }
}

#[test]
fn a_fast_heavy_ball_pushes_no_light_one_through_a_thin_dynamic_wall() {
    for pace in [60.0, 120.0] {
        for (count, tenths) in (1..=4).flat_map(|count| (0..10_u8).map(move |tenths| (count, tenths))) {
            let mut world = World::new();
            let wall =
                spawn(&mut world, body_at(0.11, 0.0).mass(1e4), Collider::cuboid(xyz(0.01, 20.0, 20.0)));
            let balls = ram_and_row(&mut world, pace, count, 0.1 * f32::from(tenths) * pace * DT);
            run(&mut world, 30);
            let places: Vec<_> = balls.iter().map(|&ball| position(&world, ball).x).collect();
            let wall = position(&world, wall).x;
            assert!(places.iter().all(|&x| x < wall), "{pace} m/s, {tenths} tenths away: {places:?}, {wall}");
        }
    }
}
