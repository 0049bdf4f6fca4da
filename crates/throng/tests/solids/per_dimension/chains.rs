//! Blows that pass through a chain of bodies.

use super::*;

/// Spawns `count` balls of this `radius` in a row, `gap` apart, and one more that strikes them at `speed`.
fn struck_row(
    world: &mut World,
    ball: &Collider,
    radius: f32,
    gap: f32,
    count: u8,
    speed: f32,
) -> Vec<BodyId> {
    let striker =
        spawn(world, body_at(-2.0 * radius - 0.11 * speed, 0.0).velocity(xy(speed, 0.0)), ball.clone());
    let row = (0..count)
        .map(|index| spawn(world, body_at(f32::from(index) * (2.0 * radius + gap), 0.0), ball.clone()));
    [striker].into_iter().chain(row).collect()
}

#[test]
fn a_dropped_stack_does_not_rebound() {
    for (side, count, drop) in [(1.0, 3, 5.0), (1.0, 10, 2.0), (0.3, 25, 0.5), (0.02, 8, 0.1), (2.0, 6, 20.0)]
    {
        let mut world = world_with_floor().0;
        let top = *tower(&mut world, xy(0.0, drop), [side; N], count).last().unwrap();
        let rest = (f32::from(count) - 0.5) * side;
        let mut has_landed = false;
        for _ in 0..150 {
            run(&mut world, 1);
            let excess = (height(&world, top) - rest) / side;
            assert!(excess > -0.02 && (excess < 0.02 || !has_landed), "{count} of {side} m: {excess}");
            has_landed |= excess < 0.02;
        }
        assert!(has_landed);
    }
}

#[test]
fn a_row_without_restitution_moves_off_as_one() {
    for (radius, count, speed) in [(0.5, 2, 3.0), (0.5, 9, 10.0), (0.02, 5, 2.0), (0.1, 30, 6.0)] {
        let mut world = World::new();
        let balls = struck_row(&mut world, &Collider::ball(radius), radius, 0.0, count, speed);
        run(&mut world, 30);
        balls
            .iter()
            .for_each(|&ball| assert_near(velocity(&world, ball).x, speed / f32::from(count + 1), 0.02));
    }
}

#[test]
fn a_row_with_gaps_and_without_restitution_moves_off_as_one() {
    let mut faults = Vec::new();
    for (radius, gap) in [(0.02, 0.001), (0.03, 0.01), (0.1, 0.002), (0.25, 0.02), (0.5, 0.001), (0.5, 0.1)] {
        for (count, speed) in [(2, 1.0), (4, 3.0), (6, 6.0), (9, 12.0)] {
            let mut world = World::new();
            let balls = struck_row(&mut world, &Collider::ball(radius), radius, gap, count, speed);
            run(&mut world, 120);
            let error =
                |&ball: &BodyId| (velocity(&world, ball).x as f32 - speed / f32::from(count + 1)).abs();
            let error = balls.iter().map(error).max_by(f32::total_cmp).unwrap() / speed;
            if error > 0.02 || !balls.is_sorted_by_key(|&ball| position(&world, ball).x) {
                faults.push(format!("{count} of {radius} m, {gap} apart, at {speed}: {error}"));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

/// How far the top of some boxes rises again after it has come down, as a fraction of their side.
fn rebound(world: &mut World, top: BodyId, side: f32) -> f32 {
    let mut lowest = height(world, top);
    let rises = (0..120).map(|_| {
        run(world, 1);
        lowest = std::cmp::min_by(lowest, height(world, top), f32::total_cmp);
        height(world, top) - lowest
    });
    rises.chain([0.0]).max_by(f32::total_cmp).unwrap() / side
}

#[test]
fn a_stack_with_gaps_does_not_rebound_from_any_height() {
    let mut faults = Vec::new();
    for (side, count) in [(1.0, 5_u8), (1.0, 16), (0.3, 10), (0.05, 8), (0.5, 30)] {
        for (gap, drop) in [(0.0, 0.02), (0.0, 0.2), (0.002, 0.05), (0.002, 1.0), (0.03, 0.3), (0.1, 3.0)] {
            let mut world = world_with_floor().0;
            let place = |level: u8| body_at(0.0, (drop + 0.5 + f32::from(level) * (1.0 + gap)) * side);
            let top = (0..count).map(|level| spawn(&mut world, place(level), cube(side))).last().unwrap();
            let rise = rebound(&mut world, top, side);
            if rise > 0.02 {
                faults.push(format!("{count} of {side} m, {gap} apart, from {drop}: {rise}"));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_box_that_is_slammed_onto_a_stack_stays_there() {
    let mut faults = Vec::new();
    for (side, count) in [(1.0, 1), (1.0, 4), (0.4, 9), (0.05, 5)] {
        for (ratio, speed) in [(1.0, 0.8), (1.0, 8.0), (1.0, 30.0), (3.0, 3.0), (3.0, 15.0), (50.0, 6.0)] {
            for wait in [0, 60] {
                let mut world = world_with_floor().0;
                tower(&mut world, [0.0; N], [side; N], count);
                run(&mut world, wait);
                let top =
                    body_at(0.0, (f32::from(count) + 0.5) * side + 0.03 * speed).velocity(xy(0.0, -speed));
                let top = spawn(&mut world, top, cube(side).density(ratio));
                let rise = rebound(&mut world, top, side);
                if rise > 0.02 {
                    faults.push(format!(
                        "{ratio} to 1 on {count} of {side} m at {speed}, after {wait}: {rise}"
                    ));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_ram_stops_dead_at_a_row_of_boxes_before_a_wall() {
    let mut faults = Vec::new();
    for (side, count, gap) in
        [(1.0, 3_u8, 0.0), (1.0, 3, 0.01), (0.3, 6, 0.05), (0.05, 4, 0.001), (0.5, 12, 0.0)]
    {
        for (ratio, speed) in [(1.0, 0.7), (1.0, 10.0), (3.0, 0.7), (3.0, 5.0), (100.0, 0.5), (100.0, 8.0)] {
            let mut world = World::new();
            spawn(&mut world, Body::fixed().position(xy(1.0, 0.0)), Collider::cuboid(xyz(1.0, 9.0, 9.0)));
            let x = |index: u8| 0.5 * side - f32::from(index + 1) * (side + gap);
            for index in 0..count {
                spawn(&mut world, body_at(x(index), 0.0), cube(side));
            }
            let ram = body_at(x(count) - 0.13 * speed, 0.0).velocity(xy(speed, 0.0));
            let ram = spawn(&mut world, ram, cube(side).density(ratio));
            run(&mut world, 120);
            let rebound = -velocity(&world, ram).x as f32 / speed;
            if rebound > 0.02 {
                faults
                    .push(format!("{ratio} to 1 on {count} of {side} m, {gap} apart, at {speed}: {rebound}"));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_cradle_passes_the_whole_blow_to_its_last_ball() {
    for (radius, gap) in [(0.01, 0.0), (0.01, 2e-4), (0.0286, 0.0), (0.0286, 0.002), (0.5, 0.0), (0.5, 0.001)]
    {
        for (count, speed) in [(4, 0.3), (4, 2.0), (7, 9.0), (20, 4.0)] {
            let mut world = World::new();
            let balls = struck_row(&mut world, &elastic(Collider::ball(radius)), radius, gap, count, speed);
            run(&mut world, 40);
            for (index, &ball) in balls.iter().enumerate() {
                let expected = if index == usize::from(count) { speed } else { 0.0 };
                let error = (velocity(&world, ball).x as f32 - expected).abs() / speed;
                assert!(
                    error < 0.005,
                    "ball {index} of {count} of {radius} m, {gap} apart, at {speed}: {error}"
                );
            }
        }
    }
}

#[test]
fn a_ball_bounces_off_a_resting_one_as_off_the_floor() {
    for (radius, drop, ratio) in [(0.5, 5.0, 1.0), (0.02, 0.5, 1.0), (0.1, 2.0, 30.0), (0.3, 1.0, 0.2)] {
        let mut world = world_with_gravity();
        spawn(&mut world, Body::fixed().position(xy(0.0, -0.5)), elastic(unit_box()));
        spawn(&mut world, body_at(0.0, radius), elastic(Collider::ball(radius)));
        run(&mut world, 60);
        let start = 3.0 * radius + drop;
        let ball = spawn(&mut world, body_at(0.0, start), elastic(Collider::ball(radius)).density(ratio));
        let fall = ((2.0 * drop / GRAVITY).sqrt() / DT) as usize;
        run(&mut world, fall + 2);
        let heights = (0..2 * fall - 4).map(|_| {
            run(&mut world, 1);
            height(&world, ball)
        });
        assert_near(heights.max_by(f32::total_cmp).unwrap() - 3.0 * radius, drop, 0.03);
    }
}

#[test]
fn a_heavy_elastic_ball_that_traps_a_light_one_keeps_the_energy() {
    for ratio in [10.0, 100.0, 1000.0] {
        let mut world = World::new();
        spawn(&mut world, Body::fixed().position(xy(0.5, 0.0)), elastic(unit_box()));
        spawn(&mut world, body_at(-0.2, 0.0), elastic(Collider::ball(0.2)));
        let heavy = body_at(-1.0, 0.0).velocity(xy(3.0, 0.0));
        let heavy = spawn(&mut world, heavy, elastic(Collider::ball(0.2)).density(ratio));
        let energy = kinetic_energy(&world);
        run(&mut world, 40);
        assert_near(kinetic_energy(&world), energy, 0.005);
        assert!(velocity(&world, heavy).x < -2.8, "{ratio}: {}", velocity(&world, heavy));
    }
}

#[test]
fn a_break_scatters_the_rack_evenly_and_keeps_its_energy() {
    const RADIUS: f32 = 0.0286;
    let mut world = World::new();
    let ball = elastic(Collider::ball(RADIUS));
    let cue = spawn(&mut world, body_at(-0.5, 0.0).velocity(xy(11.0, 0.0)), ball.clone());
    let places = (0..5_u8).flat_map(|row| (0..=row).map(move |column| [f32::from(row), f32::from(column)]));
    let rack: Vec<BodyId> = places
        .map(|[row, column]| body_at(row * 3.0_f32.sqrt() * RADIUS, (2.0 * column - row) * RADIUS))
        .map(|body| spawn(&mut world, body, ball.clone()))
        .collect();
    let energy = kinetic_energy(&world);
    run(&mut world, 20);
    assert_near(kinetic_energy(&world), energy, 0.01);
    let momentum = rack.iter().chain([&cue]).map(|&ball| velocity(&world, ball)).sum();
    assert_close(momentum, DVec3::X * 11.0, 1e-3);
    let [left, right] = [10, 14].map(|corner| velocity(&world, rack[corner]));
    assert_close(left, right.with_y(-right.y), 0.01);
    assert!(right.y > 2.0, "{right}");
}

#[test]
fn a_blow_that_finds_a_wall_within_the_step_is_reported_in_that_step() {
    let mut world = World::new();
    let wall = spawn(&mut world, Body::fixed().position(xy(0.55, 0.0)), unit_box());
    let light = spawn(&mut world, body_at(-0.02, 0.0).mass(1.0), cube(0.04));
    spawn(&mut world, body_at(-0.06, 0.0).mass(1.0), cube(0.04));
    spawn(&mut world, body_at(-0.105, 0.0).mass(50.0).velocity(xy(5.5, 0.0)), cube(0.04));
    assert_eq!(step(&mut world), [3, 0, 0]);
    let blow = world.collision_enters().find_map(|enter| enter.seen_from(wall)).unwrap();
    assert_eq!(blow.second.body, light);
    assert_near(blow.impulse, 50.0 * 5.5, 0.01);
    assert_close(widen(blow.normal), -DVec3::X, 1e-3);
    assert_eq!(step(&mut world), [0, 3, 0]);
}
