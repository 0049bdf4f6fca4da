//! What a game tells a character, and characters among the world's other features.

use super::{super::engine::Snapshot, *};

#[test]
fn a_jump_is_as_high_at_any_time_step_and_can_be_cut_short() {
    for rate in [20.0, 60.0, 240.0] {
        let (mut world, _) = world_with_floor();
        let body = spawn(&mut world, standing_at(0.0, 0.0).walk(xy(2.0, 0.0)), capsule());
        world.step(1.0 / rate).unwrap();
        world.jump(body, 5.0).unwrap();
        (0..rate as usize / 2).for_each(|_| world.step(1.0 / rate).unwrap());
        assert_within(sole(&world, body), 1.25, 1e-3);
        let mut falling = world.velocity(body).unwrap();
        falling[1] = -20.0;
        world.set_velocity(body, falling).unwrap();
        (0..rate as usize / 10).for_each(|_| world.step(1.0 / rate).unwrap());
        assert!(is_grounded(&world, body));
        assert_close(velocity(&world, body), DVec3::X * 2.0, 1e-3);
    }
}

#[test]
fn a_blow_lasts_in_the_air_and_fades_on_the_ground() {
    let (mut world, _) = world_with_floor();
    let [shoved, thrown] = [0.0, 20.0].map(|x| spawn(&mut world, standing_at(x, 0.0), capsule()));
    run(&mut world, 60);
    world.apply_impulse(shoved, xy(70.0 * 4.0, 0.0)).unwrap();
    world.apply_impulse(thrown, xy(70.0 * 4.0, 70.0 * 5.0)).unwrap();
    run(&mut world, 210);
    assert_within(position(&world, shoved).x, 0.5, 0.01);
    assert_within(position(&world, thrown).x, 24.5, 0.1);
    assert!(is_all_asleep(&world));
}

#[test]
fn without_gravity_of_its_own_it_climbs_and_hangs() {
    let (mut world, _) = world_with_floor();
    let body = spawn(&mut world, standing_at(0.0, 0.0).walk(xy(0.0, 2.0)), capsule());
    run(&mut world, 30);
    assert_within(sole(&world, body), 0.0, 1e-4);
    world.set_gravity_scale(body, 0.0).unwrap();
    run(&mut world, 60);
    world.set_walk(body, [0.0; N]).unwrap();
    run(&mut world, 60);
    assert_within(sole(&world, body), 2.0, 1e-3);
    world.set_walk(body, xy(0.0, -3.0)).unwrap();
    run(&mut world, 60);
    assert!(is_grounded(&world, body));
}

#[test]
fn it_crouches_under_a_beam_and_stands_up_only_where_there_is_room() {
    let (mut world, _) = world_on(&[block([-8.0, 8.0], [-1.0, 0.0]), block([1.0, 3.0], [1.2, 2.0])]);
    let (body, [solid]) =
        world.spawn_with_handles(&standing_at(0.0, 0.0).walk(xy(2.0, 0.0)), &[capsule()]).unwrap();
    let tall = world.shape(solid).unwrap().clone();
    run(&mut world, 60);
    assert_within(position(&world, body).x, 0.6, 1e-3);
    assert_eq!(world.try_set_shape(solid, Shape::Ball { radius: 0.4 }), Ok(true));
    assert_within(height(&world, body), 0.4, 1e-5);
    assert!(is_grounded(&world, body));
    run(&mut world, 45);
    let hash = world.state_hash();
    assert_eq!(world.try_set_shape(solid, tall.clone()), Ok(false));
    assert_eq!(world.state_hash(), hash);
    run(&mut world, 45);
    assert_eq!(world.try_set_shape(solid, tall), Ok(true));
    run(&mut world, 1);
    assert_within(sole(&world, body), 0.0, 1e-4);
}

#[test]
fn it_sets_off_triggers_is_seen_by_rays_and_minds_layers() {
    let (mut world, _) = world_with_floor();
    let zone = spawn(&mut world, Body::fixed().position(xy(2.0, 1.0)), Collider::ball(0.5).trigger(true));
    spawn(&mut world, Body::fixed(), block([3.0, 4.0], [0.0, 3.0]).layers(2));
    let body = spawn(&mut world, standing_at(0.0, 0.0).walk(xy(3.0, 0.0)), capsule().mask(1));
    let mut events = Vec::new();
    for _ in 0..120 {
        run(&mut world, 1);
        events.extend(
            world
                .trigger_enters()
                .chain(world.trigger_exits())
                .map(|event| event.seen_from(body).unwrap()[1].body),
        );
    }
    assert_eq!(events, [zone; 2]);
    let hit = world.cast_ray(xy(6.0, 5.0), xy(0.0, -1.0), 9.0, QueryFilter::new()).unwrap().unwrap();
    assert_eq!(hit.target.body, body);
    assert_within(hit.distance, 3.2, 1e-3);
}

#[test]
fn a_sleeper_falls_when_the_tile_under_it_goes_and_a_step_of_no_time_changes_nothing() {
    let mut world = world_with_gravity();
    let tiles = Collider::tiles(Tiles::new([2.0; N], cells_in([-1..2, -1..0, -1..2])).unwrap());
    let (_, [map]) = world.spawn_with_handles(&Body::fixed(), &[tiles]).unwrap();
    let body = spawn(&mut world, standing_at(0.0, 0.0).position(xyz(1.0, HALF_HEIGHT, 1.0)), capsule());
    assert_eq!(step(&mut world), [1, 0, 0]);
    world.step(0.0).unwrap();
    assert!(is_grounded(&world, body) && world.collision_exits().count() == 0);
    run(&mut world, 60);
    assert!(is_all_asleep(&world) && step(&mut world) == [0, 1, 0]);
    world.set_tile(map, cells_in([0..1, -1..0, 0..1])[0], false).unwrap();
    assert_eq!(step(&mut world), [0, 0, 1]);
    run(&mut world, 60);
    assert!(sole(&world, body) < -4.0);
}

#[test]
fn a_crowd_among_crates_goes_on_to_the_bit_from_a_snapshot() {
    let rng = &mut rng(5);
    let (mut world, _) = world_with_floor();
    add_pen(&mut world, 12.0);
    for index in 0..by_dimension(12, 60) {
        let place = widen(cell(index, by_dimension(12, 8))) * 1.5 + widen(xyz(-8.0, 1.0, -8.0));
        if index % 3 == 0 {
            spawn(&mut world, body_at_point(narrow(place)), unit_box());
        } else {
            spawn(
                &mut world,
                Body::character().position(narrow(place)).walk(random_vector(rng, 3.0)),
                capsule(),
            );
        }
    }
    run(&mut world, 40);
    let mut snapshot = Snapshot::new();
    world.save(&mut snapshot);
    let mut twin = World::new();
    twin.restore(&snapshot).unwrap();
    twin.set_simd(throng::Simd::Baseline);
    let mut touching = world.collision_enters().count() + world.collision_stays().count();
    for _ in 0..200 {
        let [enters, stays, exits] = step(&mut world);
        assert_eq!([enters, stays, exits], step(&mut twin));
        assert_eq!(world.state_hash(), twin.state_hash());
        assert_eq!(stays, touching - exits);
        touching = stays + enters;
    }
}

#[test]
fn what_makes_no_sense_for_a_character_is_refused_by_name() {
    let (mut world, floor) = world_with_floor();
    let body = spawn(&mut world, standing_at(0.0, 0.0), capsule());
    let hash = world.state_hash();
    let level = flat_levels(0.0, 1.0).remove(0);
    let refusals = [
        (world.set_walk(floor, xy(1.0, 0.0)), "not a character"),
        (world.spawn(&Body::dynamic().walk(xy(1.0, 0.0)), &[]).map(drop), "not a character"),
        (world.set_walk(body, xy(f32::NAN, 0.0)), "walk"),
        (world.write_walks(&[body, floor], &[xy(1.0, 0.0); 2]), "body 1"),
        (world.jump(body, -1.0), "jump"),
        (world.set_max_slope(body, 45.0), "radians"),
        (world.set_step_height(body, Some(-0.1)), "step height"),
        (world.set_up(body, Some([0.0; N])), "up direction"),
        (world.add_collider(body, &level).map(drop), "character"),
    ];
    for (result, expected) in refusals {
        assert!(result.clone().unwrap_err().to_string().contains(expected), "{result:?}");
    }
    assert_eq!(world.state_hash(), hash);
}

#[test]
fn a_velocity_that_is_set_leaves_no_hidden_momentum_and_one_that_is_written_back_changes_nothing() {
    let (mut world, _) = world_on(&slopes(-30.0)[0]);
    let body = spawn(&mut world, standing_at(-1.0, 0.0).walk(xy(3.0, 0.0)), capsule());
    run(&mut world, 60);
    let (hash, own) = (world.state_hash(), world.velocity(body).unwrap());
    world.write_velocities(&[body], &[own]).unwrap();
    assert_eq!(world.state_hash(), hash);

    world.set_position(body, xy(-5.0, 9.0)).unwrap();
    world.set_velocity(body, [0.0; N]).unwrap();
    world.set_walk(body, [0.0; N]).unwrap();
    run(&mut world, 60);
    assert_close(position(&world, body), widen(xy(-5.0, 4.0)), 1e-3);

    world.set_walk(body, xy(1.0, 0.0)).unwrap();
    run(&mut world, 1);
    world.set_velocity(body, xy(1.0, 5.0)).unwrap();
    run(&mut world, 30);
    assert_close(velocity(&world, body), DVec3::X, 1e-3);
}

#[test]
fn a_knock_with_some_lift_ends_in_a_skid() {
    let (mut world, _) = world_with_floor();
    let body = spawn(&mut world, standing_at(0.0, 0.0), capsule());
    run(&mut world, 1);
    world.set_velocity(body, xy(10.0, 0.5)).unwrap();
    run(&mut world, 120);
    // It flies for a tenth of a second, and then slows at 8 a second.
    assert_within(position(&world, body).x, 1.0 + 1.25, 0.2);
}

#[test]
fn it_stands_up_on_a_slope_where_its_foot_gets_wider() {
    for_each_figure_on(&slopes(44.0), |mut world, figure| {
        let upright = spawn(&mut world, Body::fixed().enabled(false), figure);
        let upright = world.shape(collider_of(&world, upright)).unwrap().clone();
        let body = spawn(&mut world, standing_at(3.0, 3.0), Collider::ball(0.3));
        run(&mut world, 60);
        assert!(world.try_set_shape(collider_of(&world, body), upright).unwrap());
        run(&mut world, 10);
        assert!(is_grounded(&world, body));
        assert_within(position(&world, body).x, 3.0, 0.01);
    });
}

#[test]
fn with_a_locked_axis_it_jumps_as_high_and_does_not_move_along_that() {
    let (mut world, _) = world_with_floor();
    let locks = std::array::from_fn(|axis| axis == 0);
    let body =
        spawn(&mut world, standing_at(0.0, 0.0).locked_translation(locks).walk(xy(3.0, 0.0)), capsule());
    run(&mut world, 1);
    world.jump(body, 5.0).unwrap();
    (0..10).for_each(|_| world.step(0.05).unwrap());
    assert_close(position(&world, body), widen(xy(0.0, HALF_HEIGHT + 1.25)), 1e-3);
}

#[test]
fn it_stands_up_under_a_light_box_but_not_under_a_heavy_one_or_where_that_has_no_room() {
    for (mass, ceiling, has_room) in [(2.0, 9.0, true), (200.0, 9.0, false), (2.0, 1.9, false)] {
        let (mut world, _) =
            world_on(&[block([-8.0, 8.0], [-1.0, 0.0]), block([-8.0, 8.0], [ceiling, 10.0])]);
        let body = spawn(&mut world, standing_at(0.0, -0.5), Collider::cuboid([0.4; N]));
        spawn(&mut world, Body::dynamic().position(xy(0.0, 1.0)).mass(mass), Collider::cuboid([0.2; N]));
        run(&mut world, 60);
        let tall = Shape::Cuboid { half_extents: xyz(0.4, HALF_HEIGHT, 0.4) };
        assert_eq!(world.try_set_shape(collider_of(&world, body), tall), Ok(has_room));
        run(&mut world, 120);
        assert_close(position(&world, body), widen(xy(0.0, if has_room { HALF_HEIGHT } else { 0.4 })), 0.05);
    }
}
