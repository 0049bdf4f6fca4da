//! Slopes, steps, and keeping to the ground.

use super::*;

#[test]
fn it_climbs_a_gentle_slope_at_its_pace_and_stands_there() {
    for degrees in [30.0, 45.0] {
        for_each_figure_on(&slopes(degrees), |mut world, figure| {
            let body = spawn(&mut world, standing_at(-2.0, 0.01).walk(xy(3.0, 0.0)), figure);
            for _ in 0..120 {
                run(&mut world, 1);
                assert!(is_grounded(&world, body) && world.wall(body).unwrap().is_none());
            }
            assert_within(position(&world, body).x, 4.0, 2e-3);
            let normal = widen(world.ground(body).unwrap().unwrap().normal);
            assert_within(libm::acos(normal.y).to_degrees(), degrees, 0.1);
            assert_within(velocity(&world, body).dot(normal), 0.0, 1e-3);

            let stop = position(&world, body);
            world.set_walk(body, [0.0; N]).unwrap();
            run(&mut world, 120);
            assert_close(position(&world, body), stop, 1e-5);
            assert!(is_all_asleep(&world) && is_grounded(&world, body));
        });
    }
}

#[test]
fn it_gains_no_height_on_a_steep_slope_and_is_still_at_its_foot() {
    for (degrees, pace) in [(60.0, 0.5), (60.0, 5.0), (48.0, 3.0), (80.0, 3.0)] {
        for_each_figure_on(&slopes(degrees), |mut world, figure| {
            let body = spawn(&mut world, standing_at(-1.0, 0.0).walk(xy(pace, 0.0)), figure);
            for _ in 0..150 {
                run(&mut world, 1);
                assert!(sole(&world, body).abs() < 1e-3 && is_grounded(&world, body), "{degrees}° at {pace}");
            }
            let stop = position(&world, body);
            for _ in 0..60 {
                run(&mut world, 1);
                assert_close(position(&world, body), stop, 1e-5);
                assert!(speed(&world, body) < 1e-3 && world.wall(body).unwrap().is_some());
            }
        });
    }
}

#[test]
fn it_slides_down_a_steep_slope_however_it_walks_and_jumps() {
    for_each_figure_on(&slopes(60.0), |mut world, figure| {
        let body = spawn(&mut world, standing_at(2.0, 5.0).walk(xy(4.0, 0.0)), figure);
        run(&mut world, 150);
        assert_within(sole(&world, body), 0.0, 1e-3);
        for _ in 0..300 {
            if is_grounded(&world, body) {
                world.jump(body, 4.0).unwrap();
            }
            run(&mut world, 1);
            assert!(sole(&world, body) < 0.81);
        }
    });
}

#[test]
fn it_stays_on_the_ground_going_downhill_and_over_hills() {
    let mut levels = [slopes(-30.0), slopes(-44.0)].concat();
    levels.extend(
        terrains(-10.0, 20.0, 0.5, |x, z| hills(x, z) * f32::from(x > 0.0)).into_iter().map(|it| vec![it]),
    );
    for pace in [1.0, 8.0, 40.0] {
        for_each_figure_on(&levels, |mut world, figure| {
            let body = spawn(&mut world, standing_at(-2.0, 0.0).walk(xyz(pace, 0.0, 0.1 * pace)), figure);
            for step in 1..(720.0 / pace) as u16 {
                run(&mut world, 1);
                assert!(is_grounded(&world, body), "at {} and {pace} m/s", position(&world, body));
                assert_within(position(&world, body).x, f32::from(step) * pace * DT - 2.0, 5e-3);
            }
        });
    }
}

#[test]
fn it_crosses_any_flat_level_and_the_join_of_any_two_undisturbed() {
    let joined =
        |left: Collider| flat_levels(0.0, 8.0).into_iter().map(move |right| vec![left.clone(), right]);
    let mut levels: Vec<_> = flat_levels(-8.0, 0.0).into_iter().flat_map(joined).collect();
    levels.push(vec![dirty_floor(&mut rng(1))]);
    levels.push((-8..8_i8).map(f32::from).map(|x| block([x, x + 1.0], [-1.0, 0.0])).collect());
    for_each_figure_on(&levels, |mut world, figure| {
        let walk = xyz(3.0, 0.0, 0.5);
        let body = spawn(&mut world, standing_at(-6.0, 0.0).step_height(0.0).walk(walk), figure);
        for _ in 0..240 {
            run(&mut world, 1);
            assert_close(velocity(&world, body), widen(walk), 5e-3);
            assert_within(sole(&world, body), 0.0, 2e-5);
            assert_close(widen(world.ground(body).unwrap().unwrap().normal), DVec3::Y, 2e-3);
        }
    });
}

/// A floor at y = 0 with a step of this height at x = 0, of each kind of shape.
fn ledges(height: f32) -> Vec<Vec<Collider>> {
    let cells = [cells_in([-8..16, -1..0, -4..4]), cells_in([0..16, 0..1, -4..4])].concat();
    vec![
        vec![block([-8.0, 16.0], [-1.0, 0.0]), block([0.0, 16.0], [0.0, height])],
        vec![profile(&[[-8.0, 0.0], [0.0, 0.0], [0.0, height], [16.0, height]])],
        vec![Collider::tiles(Tiles::new(xyz(1.0, height, 1.0), cells).unwrap())],
    ]
}

#[test]
fn it_climbs_a_low_step_and_never_a_high_one() {
    // In 3D it walks straight at the step, at a slant, and at a slant into a wall.
    for (slant, has_wall) in [(0.0, false), (0.2, false), (1.0, true)].into_iter().take(by_dimension(1, 3)) {
        for (step, pace) in [0.05, 0.25, 0.29, 0.35]
            .into_iter()
            .flat_map(|step| [0.1, 0.5, 5.0, 20.0].map(|pace| (step, pace)))
        {
            for_each_figure_on(&ledges(step), |mut world, figure| {
                if has_wall {
                    spawn(
                        &mut world,
                        Body::fixed().position(xyz(0.0, 0.0, 1.0)),
                        Collider::cuboid(xyz(20.0, 5.0, 0.5)),
                    );
                }
                let body =
                    spawn(&mut world, standing_at(-1.0, 0.0).walk(xyz(pace, 0.0, slant * pace)), figure);
                for _ in 0..(180.0 / pace) as usize {
                    world.step(DT).unwrap();
                    assert!(is_grounded(&world, body), "{step} m at {pace} m/s, {slant}");
                    assert!(step < 0.3 || sole(&world, body) < 1e-3, "{step} m at {pace} m/s, {slant}");
                }
                let end = if step < 0.3 { [2.0, step] } else { [-0.4, 0.0] };
                println!("{step} m at {pace} m/s, {slant}");
                assert_close(
                    position(&world, body).with_z(0.0),
                    widen(xy(end[0], end[1] + HALF_HEIGHT)),
                    0.01,
                );
            });
        }
    }
}

#[test]
fn it_goes_up_and_down_a_stair_without_leaving_it() {
    let corners =
        (0..12_u8).map(f32::from).flat_map(|step| [[0.3 * step, 0.2 * step], [0.3 * step, 0.2 * step + 0.2]]);
    let outline: Vec<_> = [[-8.0, 0.0]].into_iter().chain(corners).chain([[16.0, 2.4]]).collect();
    let blocks = (0..13_u8)
        .map(f32::from)
        .map(|step| block([if step == 0.0 { -8.0 } else { 0.3 * step - 0.3 }, 16.0], [-1.0, 0.2 * step]));
    for pace in [1.0, 6.0] {
        for_each_figure_on(&[vec![profile(&outline)], blocks.clone().collect()], |mut world, figure| {
            let body = spawn(&mut world, standing_at(-1.0, 0.0), figure);
            for (sign, end) in [(1.0, xy(5.0, 2.4 + HALF_HEIGHT)), (-1.0, xy(-1.0, HALF_HEIGHT))] {
                world.set_walk(body, xy(sign * pace, 0.0)).unwrap();
                for _ in 0..(360.0 / pace) as usize {
                    run(&mut world, 1);
                    assert!(is_grounded(&world, body), "at {}", position(&world, body));
                    assert!(speed(&world, body) < 1.5 * pace);
                }
                assert_close(position(&world, body), widen(end), 0.01);
            }
        });
    }
}

#[test]
fn it_falls_off_a_cliff_and_lands_with_one_enter_at_the_speed_of_its_fall() {
    let level = vec![block([-8.0, 0.0], [-6.0, 0.0]), block([0.0, 20.0], [-6.0, -5.0])];
    for_each_figure_on(&[level], |mut world, figure| {
        let body = spawn(&mut world, standing_at(-1.0, 0.0).walk(xy(3.0, 0.0)), figure);
        let mut enters = Vec::new();
        let mut airborne = 0.0;
        for _ in 0..150 {
            run(&mut world, 1);
            enters.extend(world.collision_enters());
            airborne += DT * f32::from(!is_grounded(&world, body));
        }
        assert_within(airborne, 1.0, 0.04);
        assert_close(position(&world, body), widen(xy(6.5, HALF_HEIGHT - 5.0)), 0.02);
        assert_eq!(enters.len(), 2);
        assert_near(enters[1].approach_speed, 10.0, 0.04);
    });
}

#[test]
fn it_can_stand_in_a_cleft_of_steep_sides() {
    let (mut world, _) = world_on(&[profile(&[[-2.0, 5.0], [0.0, 0.0], [2.0, 5.0]])]);
    let body = spawn(&mut world, standing_at(0.3, 4.0), capsule());
    run(&mut world, 150);
    assert!(is_grounded(&world, body) && is_all_asleep(&world));
}

#[test]
fn it_walks_alike_under_any_gravity_and_at_any_scale_and_distance() {
    let rng = &mut rng(3);
    for (scale, far) in [(1.0, 0.0), (50.0, 0.0), (0.02, 0.0), (1.0, 1e4)] {
        for _ in 0..4 {
            let turn = quaternion(random_rotation(rng));
            let place = |x: f32, y: f32| narrow(turn * widen(xy(x * scale, y * scale)) + widen([far; N]));
            let mut world = World::new();
            world.set_gravity(rotated(turn, xy(0.0, -GRAVITY * scale))).unwrap();
            // The default step height is 0.3 of the scale.
            for [x, top] in [[0.0, 0.0], [6.0, 0.25], [9.0, 0.6]] {
                let slab = Collider::cuboid(xyz(4.0, 1.0, 4.0).map(|half| half * scale));
                spawn(&mut world, Body::fixed().position(place(x, top - 1.0)).rotation(rotation(turn)), slab);
            }
            let figure = Collider::capsule(xy(0.0, -0.5 * scale), xy(0.0, 0.5 * scale), 0.4 * scale);
            let body = Body::character().position(place(0.0, 1.5)).rotation(rotation(turn));
            let body = spawn(&mut world, body.walk(rotated(turn, xy(3.0 * scale, 0.0))), figure);
            run(&mut world, 180);
            assert_close(
                position(&world, body),
                widen(place(4.603, 1.15)),
                f64::from(5e-3 * scale + 3e-7 * far),
            );
        }
    }
}

#[test]
fn it_circles_a_planet_if_it_is_told_which_way_is_up() {
    let mut world = World::new();
    spawn(&mut world, Body::fixed(), Collider::ball(5.0));
    world.add_attractor(&super::super::engine::Attractor::inverse_square([0.0; N], 300.0, 1.0)).unwrap();
    let body = spawn(&mut world, Body::character().position(xy(0.0, 5.5)), Collider::ball(0.5));
    let mut angle = 0.0;
    for _ in 0..600 {
        let up = position(&world, body).normalize();
        world.set_up(body, Some(narrow(up))).unwrap();
        world.set_walk(body, narrow(up.cross(DVec3::Z) * 4.0)).unwrap();
        run(&mut world, 1);
        angle += up.angle_between(position(&world, body));
        assert!(is_grounded(&world, body));
        assert_within(position(&world, body).length(), 5.5, 1e-3);
    }
    assert_near(angle, 40.0 / 5.5, 0.01);
}
