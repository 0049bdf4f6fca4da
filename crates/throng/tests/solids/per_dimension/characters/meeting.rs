//! Characters with each other.

use super::*;

#[test]
fn two_that_walk_into_each_other_stop_in_touch_with_one_enter() {
    for figure in figures() {
        let (mut world, _) = world_with_floor();
        let [left, right] = [(-2.0, 5.0), (2.0, -3.0)]
            .map(|(x, pace)| spawn(&mut world, standing_at(x, 0.0).walk(xy(pace, 0.0)), figure.clone()));
        let mut enters = 0;
        for _ in 0..90 {
            run(&mut world, 1);
            assert!(position(&world, right).x - position(&world, left).x > 0.799);
            enters += world
                .collision_enters()
                .filter(|it| it.seen_from(left).is_some_and(|it| it.second.body == right))
                .count();
        }
        assert_within(position(&world, right).x - position(&world, left).x, 0.8, 1e-3);
        assert_eq!(world.wall(left).unwrap().unwrap().target.body, right);
        assert!(enters == 1 && speed(&world, left) < 1e-3);
    }
}

#[test]
fn one_stands_on_another_and_is_carried_and_both_ride_a_fast_platform() {
    let mut world = world_with_gravity();
    let platform = spawn(&mut world, Body::kinematic(), block([-8.0, 8.0], [-1.0, 0.0]));
    let [lower, upper, beside] = [(0.0, 0.0), (0.0, 2.5), (-0.85, 0.0)]
        .map(|(x, y)| spawn(&mut world, standing_at(x, y), figures()[1].clone()));
    run(&mut world, 90);
    assert!(is_all_asleep(&world));
    assert_eq!(world.ground(upper).unwrap().unwrap().target.body, lower);
    world.set_velocity(platform, xy(6.0, 0.0)).unwrap();
    run(&mut world, 60);
    assert_close(position(&world, beside), widen(xy(5.15, HALF_HEIGHT)), 0.11);
    assert_close(position(&world, lower), widen(xy(6.0, HALF_HEIGHT)), 0.11);
    assert_close(position(&world, upper) - position(&world, lower), DVec3::Y * 1.8, 0.31);
}

#[test]
fn a_crowd_that_is_spawned_on_one_spot_spreads_and_one_that_converges_keeps_its_room() {
    for has_gravity in [true, false] {
        let mut world = if has_gravity { world_with_floor().0 } else { World::new() };
        let figure = if has_gravity { capsule() } else { Collider::ball(0.4) };
        let crowd: Vec<_> = (0..by_dimension(6, 30))
            .map(|_| spawn(&mut world, standing_at(0.0, 0.0), figure.clone()))
            .collect();
        let deepest = |world: &World| {
            let hulls: Vec<_> = crowd.iter().map(|&body| Hull::of(world, collider_of(world, body))).collect();
            let gaps = (0..hulls.len())
                .flat_map(|a| (0..a).map(move |b| (a, b)))
                .map(|(a, b)| hulls[a].separation(&hulls[b]));
            -gaps.min_by(f64::total_cmp).unwrap()
        };
        run(&mut world, 240);
        assert!(deepest(&world) < 0.01, "{}", deepest(&world));
        for _ in 0..240 {
            for &body in &crowd {
                world.set_walk(body, narrow(-position(&world, body).normalize_or_zero() * 4.0)).unwrap();
            }
            run(&mut world, 1);
            assert!(deepest(&world) < 0.03, "{}", deepest(&world));
        }
    }
}

#[test]
fn it_jumps_as_high_with_two_others_on_its_head_until_a_ceiling_stops_them() {
    for (ceiling, expected) in [(20.0, 1.25), (6.0, 0.6)] {
        let (mut world, _) =
            world_on(&[block([-8.0, 8.0], [-1.0, 0.0]), block([-8.0, 8.0], [ceiling, 30.0])]);
        let stack = [0.0, 1.85, 3.7].map(|y| spawn(&mut world, standing_at(0.0, y), figures()[1].clone()));
        run(&mut world, 90);
        world.jump(stack[0], 5.0).unwrap();
        let mut peak = 0.0;
        for _ in 0..150 {
            run(&mut world, 1);
            peak = throng_exec::greater(peak, sole(&world, stack[0]));
            assert!(sole(&world, stack[2]) + 1.8 < ceiling + 0.01);
        }
        assert_within(peak, expected, 0.2 * (1.3 - expected));
        for (body, y) in stack.into_iter().zip([0.0, 1.8, 3.6]) {
            assert_close(position(&world, body), widen(xy(0.0, y + HALF_HEIGHT)), 0.01);
        }
    }
}
