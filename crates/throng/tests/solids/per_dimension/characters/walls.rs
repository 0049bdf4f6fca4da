//! Walls, ceilings and overlaps.

use super::*;

#[test]
fn without_gravity_it_slides_along_any_wall_at_its_whole_speed_along_that() {
    let mut levels: Vec<_> = flat_levels(-8.0, 8.0).into_iter().map(|level| vec![level]).collect();
    levels.push((-8..8_i8).map(f32::from).map(|x| block([x, x + 1.0], [-1.0, 0.0])).collect());
    for_each_figure_on(&levels, |mut world, figure| {
        world.set_gravity([0.0; N]).unwrap();
        let body = spawn(&mut world, standing_at(-6.0, 0.1).walk(xy(3.0, -4.0)), figure);
        run(&mut world, 2);
        for _ in 0..200 {
            run(&mut world, 1);
            assert_close(velocity(&world, body), DVec3::X * 3.0, 2e-3);
            assert!(world.wall(body).unwrap().is_some() && !is_grounded(&world, body));
        }
    });
}

#[test]
fn it_falls_freely_past_a_wall_of_tiles_that_it_walks_into() {
    let wall = Collider::tiles(Tiles::new([1.0; N], cells_in([0..2, -30..3, -20..20])).unwrap());
    for_each_figure_on(&[vec![wall]], |mut world, figure| {
        let body = spawn(&mut world, standing_at(-0.5, 0.0).walk(xyz(5.0, 0.0, 2.0)), figure);
        run(&mut world, 120);
        assert_close(position(&world, body), widen(xyz(-0.4, HALF_HEIGHT - 20.0, 4.0)), 2e-3);
        assert_close(velocity(&world, body), widen(xyz(0.0, -20.0, 2.0)), 2e-3);
    });
}

#[test]
fn it_rests_in_a_corner_of_any_angle_and_walks_out_again() {
    for half_angle in [5.0, 20.0, 45.0, 70.0_f32] {
        for figure in figures() {
            // In 2D the corner is seen from above. In 3D its sides stand on a floor.
            let mut world = if N == 2 { World::new() } else { world_with_floor().0 };
            for side in [-1.0, 1.0] {
                let axis = by_dimension(DVec3::Z, DVec3::Y);
                let turn = DQuat::from_axis_angle(axis, side * f64::from(half_angle.to_radians()));
                let wall =
                    Body::fixed().rotation(rotation(turn)).position(xy(12.0, by_dimension(HALF_HEIGHT, 0.0)));
                spawn(&mut world, wall, Collider::cuboid(by_dimension(xy(30.0, 0.01), xyz(30.0, 3.0, 0.01))));
            }
            let body = spawn(
                &mut world,
                standing_at(-2.0, 0.0).walk(by_dimension(xy(5.0, 0.3), xyz(5.0, 0.0, 0.3))),
                figure,
            );
            run(&mut world, 300);
            let stop = position(&world, body);
            for _ in 0..30 {
                run(&mut world, 1);
                assert_close(position(&world, body), stop, 1e-4);
            }
            world.set_walk(body, xy(-3.0, 0.0)).unwrap();
            run(&mut world, 20);
            assert_close(position(&world, body), stop - DVec3::X, 2e-3);
        }
    }
}

#[test]
fn it_passes_under_a_ceiling_of_its_own_height_and_stops_under_a_lower_one() {
    let floor = block([-8.0, 16.0], [-1.0, 0.0]);
    let tunnel =
        (0..6_u8).map(f32::from).map(|x| block([x, x + 1.0], [1.8, 3.0])).chain([floor.clone()]).collect();
    for_each_figure_on(&[tunnel], |mut world, figure| {
        let body = spawn(&mut world, standing_at(-1.0, 0.0).walk(xy(4.0, 0.0)), figure);
        run(&mut world, 120);
        assert_close(position(&world, body), widen(xy(7.0, HALF_HEIGHT)), 2e-3);
    });
    for_each_figure_on(&[vec![floor, profile(&[[0.0, 2.8], [10.0, 0.8]])]], |mut world, figure| {
        let body = spawn(&mut world, standing_at(-1.0, 0.0).walk(xyz(4.0, 0.0, 0.5)), figure);
        run(&mut world, 150);
        let stop = position(&world, body);
        assert!((4.55..5.0).contains(&stop.x) && sole(&world, body).abs() < 1e-3, "{stop}");
        assert_within(stop.z, by_dimension(0.0, 1.25), 2e-3);
        assert!(world.ceiling(body).unwrap().is_some() && !world.is_squeezed(body).unwrap());
        world.set_walk(body, xy(-3.0, 0.0)).unwrap();
        run(&mut world, 20);
        assert_close(position(&world, body), stop - DVec3::X, 2e-3);
    });
}

#[test]
fn a_ceiling_ends_a_jump_and_does_not_hold_or_slow_it() {
    for_each_figure_on(
        &[vec![block([-8.0, 16.0], [-1.0, 0.0]), block([-8.0, 16.0], [2.3, 3.0])]],
        |mut world, figure| {
            let body = spawn(&mut world, standing_at(0.0, 0.0).walk(xy(3.0, 0.0)), figure);
            run(&mut world, 1);
            world.jump(body, 8.0).unwrap();
            let bumps =
                (0..29).filter(|_| world.step(DT).is_ok() && world.ceiling(body).unwrap().is_some()).count();
            assert!(bumps == 1 && is_grounded(&world, body));
            assert_within(position(&world, body).x, 1.5, 1e-3);
        },
    );
}

#[test]
fn no_speed_takes_it_through_a_thin_wall_or_floor() {
    let level = vec![profile(&[[-8.0, 0.0], [3.0, 0.0], [3.0, 200.0]])];
    for pace in [100.0, 1e4] {
        for_each_figure_on(std::slice::from_ref(&level), |mut world, figure| {
            let body =
                spawn(&mut world, standing_at(0.0, 5.0).velocity(xy(0.0, -pace)).walk(xy(pace, 0.0)), figure);
            run(&mut world, 10);
            assert_close(position(&world, body), widen(xy(2.6, HALF_HEIGHT)), 1e-3);
        });
    }
}

#[test]
fn it_is_put_out_of_whatever_it_is_spawned_in_without_being_thrown() {
    let floor = block([-8.0, 8.0], [-1.0, 0.0]);
    let tiles = Collider::tiles(Tiles::new([0.5; N], cells_in([-16..16, -12..0, -16..16])).unwrap());
    let halves = vec![block([-8.0, 0.0], [-6.0, 0.0]), block([0.0, 8.0], [-6.0, 0.0])];
    let mut cases = vec![
        (vec![floor.clone(), block([-1.0, 1.0], [0.0, 5.0])], [0.3, 0.0], [1.4, 0.0]),
        (vec![floor, block([-3.0, 3.0], [0.0, 1.0])], [0.3, 0.0], [0.3, 1.0]),
        (vec![tiles], [0.1, -3.0], [0.1, 0.0]),
        (halves, [0.0, -3.0], [0.0, 0.0]),
    ];
    cases.extend(flat_levels(-8.0, 8.0).into_iter().map(|level| (vec![level], [0.13, -0.25], [0.13, 0.0])));
    for (level, start, end) in cases {
        for_each_figure_on(&[level], |mut world, figure| {
            let body = spawn(&mut world, standing_at(start[0], start[1]), figure);
            for _ in 0..30 {
                run(&mut world, 1);
                assert!(speed(&world, body) < 0.2, "{start:?}");
            }
            let reached = position(&world, body) - widen(xy(end[0], end[1] + HALF_HEIGHT));
            assert!(
                reached.y.abs() < 1e-3 && reached.length() < if start[0] == 0.0 { 0.41 } else { 1e-3 },
                "{start:?}: {reached}"
            );
        });
    }
}

#[test]
fn a_moving_wall_pushes_it_however_fast_and_thin_and_never_through_another() {
    for pace in [1.0, 120.0] {
        for_each_figure_on(
            &[vec![block([-8.0, 16.0], [-1.0, 0.0]), block([6.0, 6.1], [0.0, 4.0])]],
            |mut world, figure| {
                let wall = spawn(
                    &mut world,
                    Body::kinematic().position(xy(-2.0, 0.0)),
                    block([-0.02, 0.0], [0.0, 3.0]),
                );
                let body = spawn(&mut world, standing_at(0.0, 0.0), figure);
                run(&mut world, 60);
                assert!(world.is_sleeping(body).unwrap());
                world.set_velocity(wall, xy(pace, 0.0)).unwrap();
                run(&mut world, (360.0 / pace) as usize);
                assert_close(position(&world, body), widen(xy(4.4, HALF_HEIGHT)), 2e-3);
                assert!(!world.is_squeezed(body).unwrap());
                let mut was_squeezed = false;
                for _ in 0..(240.0 / pace) as usize {
                    run(&mut world, 1);
                    was_squeezed |= world.is_squeezed(body).unwrap();
                    assert!(position(&world, body).x < 5.601 && sole(&world, body).abs() < 1e-3);
                }
                assert!(was_squeezed);
            },
        );
    }
}

/// Whatever it does in whatever clutter, it is never inside anything by more than a millimetre.
#[test]
fn it_never_sinks_into_random_clutter() {
    for seed in 0..12 {
        let rng = &mut rng(seed);
        let (mut world, _) = world_with_floor();
        add_pen(&mut world, 5.0);
        let mut clutter = Vec::new();
        for _ in 0..by_dimension(10, 40) {
            let place = narrow(widen(random_vector(rng, 4.5)) * DVec3::new(1.0, 0.15, 1.0));
            let body = Body::fixed().position(place).rotation(random_rotation(rng));
            let body = spawn(&mut world, body, Collider::new(random_shape(rng, 0.8)));
            clutter.push(Hull::of(&world, collider_of(&world, body)));
        }
        let body = spawn(&mut world, standing_at(0.0, 3.0), figures()[seed as usize % 2].clone());
        for step in 0..600 {
            if step % 40 == 0 {
                world.set_walk(body, random_vector(rng, 6.0)).unwrap();
            }
            if is_grounded(&world, body) && rng.random_ratio(1, 30) {
                world.jump(body, 5.0).unwrap();
            }
            run(&mut world, 1);
            let own = Hull::of(&world, collider_of(&world, body));
            assert!(clutter.iter().all(|other| own.separation(other) > -1.3e-3), "seed {seed}, step {step}");
            assert!(sole(&world, body) > -1e-3 && speed(&world, body) < 16.0, "seed {seed}, step {step}");
        }
    }
}
