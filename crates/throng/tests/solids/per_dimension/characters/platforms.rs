//! Platforms that move, conveyors, and one-way platforms.

use super::*;

#[test]
fn it_rides_a_platform_that_moves_sinks_and_reverses() {
    let mut decks = flat_levels(-4.0, 4.0);
    decks.push(block([-4.0, 4.0], [-0.1, 0.0]));
    for deck in decks {
        for figure in figures() {
            let mut world = world_with_gravity();
            let platform = spawn(&mut world, Body::kinematic(), deck.clone());
            let body = spawn(&mut world, standing_at(0.3, 0.0), figure);
            run(&mut world, 60);
            assert!(is_all_asleep(&world));
            for motion in [xy(4.0, 0.0), xy(-4.0, 3.0), xy(0.0, -12.0), xy(30.0, 30.0), xy(0.0, 0.0)] {
                world.set_velocity(platform, motion).unwrap();
                for _ in 0..20 {
                    run(&mut world, 1);
                    assert_close(
                        position(&world, body) - position(&world, platform),
                        widen(xy(0.3, HALF_HEIGHT)),
                        1e-3,
                    );
                    assert_eq!(world.ground(body).unwrap().unwrap().velocity, motion);
                    assert_close(velocity(&world, body), widen(motion), 1e-3);
                }
            }
            world.set_velocity(platform, xy(2.0, -1.0)).unwrap();
            world.set_walk(body, xy(-1.0, 0.0)).unwrap();
            run(&mut world, 60);
            assert_close(
                position(&world, body) - position(&world, platform),
                widen(xy(-0.7, HALF_HEIGHT)),
                1e-3,
            );
        }
    }
}

#[test]
fn it_keeps_its_place_on_a_platform_that_turns() {
    for figure in figures() {
        let mut world = world_with_gravity();
        // In 2D the platform tilts, and in 3D it spins.
        let spin = narrow_angular(by_dimension(DVec3::Z * 0.05, DVec3::Y * 2.0));
        let platform = spawn(&mut world, Body::kinematic(), block([-4.0, 4.0], [-0.5, 0.0]));
        let body = spawn(&mut world, standing_at(3.0, 0.0), figure);
        run(&mut world, 1);
        world.set_angular_velocity(platform, spin).unwrap();
        run(&mut world, 600);
        let sole = position(&world, body) - DVec3::Y * f64::from(HALF_HEIGHT);
        assert_close(
            orientation(&world, platform).inverse() * sole,
            DVec3::X * 3.0,
            by_dimension(0.25, 0.01),
        );
        assert!(is_grounded(&world, body));
    }
}

#[test]
fn a_jump_from_a_lift_is_as_high_above_that_as_one_from_the_ground() {
    for motion in [xy(0.0, 0.0), xy(0.0, -3.0), xy(0.0, -8.0), xy(5.0, 4.0)] {
        for figure in figures() {
            let mut world = world_with_gravity();
            let lift = spawn(&mut world, Body::kinematic(), block([-1.0, 1.0], [-0.5, 0.0]));
            let body = spawn(&mut world, standing_at(0.0, 0.0), figure);
            run(&mut world, 1);
            world.set_velocity(lift, motion).unwrap();
            run(&mut world, 10);
            world.jump(body, 5.0).unwrap();
            let offset = |world: &World| {
                position(world, body) - position(world, lift) - DVec3::Y * f64::from(HALF_HEIGHT)
            };
            run(&mut world, 30);
            assert_close(offset(&world), DVec3::Y * 1.25, 1e-3);
            run(&mut world, 32);
            assert_close(offset(&world), DVec3::ZERO, 1e-3);
            assert!(is_grounded(&world, body));
        }
    }
}

#[test]
fn a_conveyor_carries_it_and_throws_it_off_its_end() {
    let (mut world, _) = world_on(&[block([-4.0, 4.0], [-0.5, 0.0]).surface_velocity(xy(2.0, 0.0))]);
    let body = spawn(&mut world, standing_at(0.0, 0.0).walk(xy(-2.0, 0.0)), capsule());
    run(&mut world, 60);
    assert_within(position(&world, body).x, 0.0, 0.04);
    world.set_walk(body, [0.0; N]).unwrap();
    run(&mut world, 200);
    assert!(sole(&world, body) < -3.0);
    assert_within(velocity(&world, body).x, 2.0, 0.3);
}

#[test]
fn it_jumps_up_through_a_one_way_platform_and_drops_through_it_when_told() {
    let mut decks = flat_levels(-4.0, 4.0);
    decks.push(block([-4.0, 4.0], [-0.1, 0.0]));
    for deck in decks {
        for (figure, rise) in
            figures().into_iter().flat_map(|figure| [0.0, 0.3].map(|rise| (figure.clone(), rise)))
        {
            let (mut world, floor) = world_with_floor();
            let platform = Body::kinematic().position(xy(0.0, 1.5)).velocity(xy(0.0, rise));
            let platform = spawn(&mut world, platform, deck.clone().one_way(xy(0.0, 1.0)));
            let body = spawn(&mut world, standing_at(-5.0, 0.0).walk(xy(5.0, 0.0)), figure);
            let ground = |world: &World| world.ground(body).unwrap().unwrap().target.body;
            run(&mut world, 60);
            assert_within(position(&world, body).x, 0.0, 1e-3);
            world.set_walk(body, [0.0; N]).unwrap();
            world.drop_through(body).unwrap();
            world.jump(body, 7.5).unwrap();
            run(&mut world, 90);
            assert_eq!(ground(&world), platform);
            assert_within(sole(&world, body), height(&world, platform), 1e-3);
            world.drop_through(body).unwrap();
            run(&mut world, 60);
            assert_eq!(ground(&world), floor);
        }
    }
}

#[test]
fn it_drops_through_a_one_way_platform_that_sinks() {
    for (figure, pace) in
        figures().into_iter().flat_map(|figure| [0.5, 3.0].map(|pace| (figure.clone(), pace)))
    {
        let mut world = world_with_gravity();
        let lift =
            spawn(&mut world, Body::kinematic(), block([-2.0, 2.0], [-0.1, 0.0]).one_way(xy(0.0, 1.0)));
        let body = spawn(&mut world, standing_at(0.0, 0.0), figure);
        run(&mut world, 1);
        world.set_velocity(lift, xy(0.0, -pace)).unwrap();
        run(&mut world, 10);
        world.drop_through(body).unwrap();
        run(&mut world, 60);
        assert_within(sole(&world, body) - height(&world, lift), -5.0, 0.02);
    }
}
