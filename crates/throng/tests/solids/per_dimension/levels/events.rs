//! What levels report, and how they are drawn.

use super::*;

#[test]
fn a_body_that_crosses_a_level_enters_and_exits_once() {
    for level in flat_levels(-4.0, 4.0) {
        let (mut world, _) = world_on(&[level]);
        spawn(&mut world, body_at(-3.0, 0.6).velocity(xy(4.0, 0.0)), unit_box().friction(0.0));
        let counts = (0..240).map(|_| step(&mut world));
        let [enters, stays, exits] = counts.fold([0; 3], |sum, new| array::from_fn(|at| sum[at] + new[at]));
        assert_eq!([enters, exits], [1, 1]);
        assert!((90..130).contains(&stays), "{stays}");
    }
}

#[test]
fn a_body_in_a_valley_has_one_collision_that_bears_its_weight() {
    let (mut world, _) = world_on(&[profile(&[[-3.0, 0.5], [0.0, 0.0], [3.0, 0.5]])]);
    let ball = spawn(&mut world, body_at(0.0, 0.51), Collider::ball(0.5));
    run(&mut world, 20);
    let collisions: Vec<_> = world.collision_stays().collect();
    assert_eq!(collisions.len(), 1);
    assert_near(collisions[0].impulse, world.mass(ball).unwrap() * GRAVITY * DT, 0.03);
    run(&mut world, 200);
    assert!(is_all_asleep(&world));
    world.despawn(ball).unwrap();
    assert_eq!(step(&mut world), [0, 0, 1]);
}

#[test]
fn a_collision_names_the_piece_that_a_ray_finds_there() {
    for level in flat_levels(-4.0, 4.0) {
        let (mut world, _) = world_on(&[level]);
        let above = xyz(1.1, 0.5, -0.8);
        let hit = world.cast_ray(above, xy(0.0, -1.0), 9.0, QueryFilter::default()).unwrap().unwrap();
        spawn(&mut world, body_at_point(above), Collider::ball(0.5));
        run(&mut world, 5);
        let collision = world.collision_stays().next().unwrap();
        assert!(hit.part.is_some() && collision.part == hit.part, "{collision:?} and {hit:?}");
        assert_close(widen(collision.point), widen(hit.point), 2e-3);
    }
}

#[test]
fn a_trigger_and_a_level_meet_once_whichever_is_the_trigger() {
    for (level, is_level_the_trigger) in flat_levels(-4.0, 4.0).iter().flat_map(|l| [(l, false), (l, true)]) {
        let mut world = World::new();
        spawn(&mut world, Body::fixed(), level.clone().trigger(is_level_the_trigger));
        let visitor = Body::kinematic().position(xy(-6.0, 0.3)).velocity(xy(6.0, 0.0));
        spawn(&mut world, visitor, unit_box().trigger(!is_level_the_trigger));
        let mut events = Vec::new();
        for step in 1..=120 {
            run(&mut world, 1);
            events.extend(world.trigger_enters().chain(world.trigger_exits()).map(|_| step));
        }
        assert!(matches!(events[..], [15 | 16, 105 | 106]), "{events:?}");
    }
}

#[test]
fn a_level_is_drawn_where_it_is() {
    for level in terrains(-4.0, 4.0, 1.0, hills) {
        let (world, _) = world_on(&[level]);
        let mut points = Vec::new();
        world.draw_colliders(|stroke| points.extend(points_on(stroke.figure)));
        assert!(points.len() >= 8);
        for point in points.into_iter().map(widen) {
            assert_within(point.y, hills(point.x as f32, point.z as f32), 1e-5);
        }
    }
}

#[test]
fn a_level_is_refused_on_a_dynamic_body() {
    for level in flat_levels(-1.0, 1.0) {
        let (mut world, ground) = world_on(std::slice::from_ref(&level));
        let hash = world.state_hash();
        let errors = [
            world.spawn(&Body::dynamic(), std::slice::from_ref(&level)).unwrap_err(),
            world.set_body_kind(ground, BodyKind::Dynamic).unwrap_err(),
        ];
        assert!(errors.iter().all(|error| error.to_string().contains("dynamic body")), "{errors:?}");
        assert_eq!(world.state_hash(), hash);
    }
}
