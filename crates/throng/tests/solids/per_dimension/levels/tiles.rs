//! Editing tile maps, and getting out of them.

use std::collections::BTreeSet;

use super::*;

fn cell_at(x: i32, y: i32) -> [i32; N] {
    array::from_fn(|axis| [x, y, 0][axis])
}

#[test]
fn a_map_holds_the_cells_that_a_set_does() {
    let mut rng = rng(1);
    let (mut tiles, mut set) = (Tiles::new([1.0; N], [[0; N]; 0]).unwrap(), BTreeSet::new());
    for round in 0..5000 {
        let reach = [3, 40, 500_000][round % 3];
        let (cell, solid) = (array::from_fn(|_| rng.random_range(-reach..=reach)), rng.random_bool(0.6));
        let (copy, was_solid) = (tiles.clone(), set.contains(&cell));
        tiles.set(cell, solid).unwrap();
        _ = if solid { set.insert(cell) } else { set.remove(&cell) };
        assert_eq!((tiles.contains(cell), copy.contains(cell), tiles.len()), (solid, was_solid, set.len()));
    }
    assert_eq!(tiles.cells().into_iter().collect::<BTreeSet<_>>(), set);
    assert!(tiles.set(cell_at(0, -500_001), true).unwrap_err().to_string().contains("500,000"));
}

#[test]
fn digging_wakes_only_what_is_near_and_can_be_rolled_back() {
    let (mut world, ground) =
        world_on(&[Collider::tiles(Tiles::new([1.0; N], cells_in([-9..9, -3..0, -2..2])).unwrap())]);
    let [near, far] = [0.5, 5.5].map(|x| spawn(&mut world, body_at_point(xyz(x, 0.4, 0.5)), cube(0.8)));
    run(&mut world, 120);
    assert!(is_all_asleep(&world));
    let (mut snapshot, hash, map) =
        (engine::Snapshot::new(), world.state_hash(), collider_of(&world, ground));
    world.save(&mut snapshot);

    world.set_tile(map, cell_at(0, -1), false).unwrap();
    assert_ne!(world.state_hash(), hash);
    run(&mut world, 5);
    assert!(world.is_sleeping(far).unwrap() && !world.is_sleeping(near).unwrap());
    run(&mut world, 120);
    assert_within(height(&world, near), -0.6, 2e-3);

    world.restore(&snapshot).unwrap();
    assert!(world.tiles(map).unwrap().contains(cell_at(0, -1)));
    assert_eq!(world.state_hash(), hash);
}

#[test]
fn a_map_that_starts_empty_grows_wherever_it_is_set() {
    let (mut world, ground) = world_on(&[Collider::tiles(Tiles::new([1.0; N], [[0; N]; 0]).unwrap())]);
    let body = spawn(&mut world, body_at_point(xyz(300.5, -38.0, 0.5)), cube(0.8));
    run(&mut world, 2);
    world.set_tile(collider_of(&world, ground), cell_at(300, -41), true).unwrap();
    run(&mut world, 120);
    assert_within(height(&world, body), -39.6, 2e-3);
}

#[test]
fn a_body_inside_a_map_leaves_by_the_nearest_free_side() {
    let block = Collider::tiles(Tiles::new([1.0; N], cells_in([-5..5, -5..5, -5..5])).unwrap());
    for shape in convex_shapes(0.3) {
        for (start, axis, sign) in
            [(xy(2.5, 1.2), 0, 1.0), (xy(0.4, -3.0), 1, -1.0), (xy(-4.8, 3.3), 0, -1.0)]
        {
            let mut world = World::new();
            spawn(&mut world, Body::fixed(), block.clone());
            let body = spawn(&mut world, body_at_point(start), shape.clone());
            run(&mut world, 240);
            let (at, pace) = (position(&world, body), speed(&world, body));
            let aside = at[1 - axis] - f64::from(start[1 - axis]);
            assert!(at[axis] * sign > 5.05 && aside.abs() < 0.5 && pace < 1.0, "{shape:?}: {at}, {pace} m/s");
        }
    }
}

#[test]
fn a_particle_inside_a_map_leaves_it() {
    let mut world = World::new();
    spawn(
        &mut world,
        Body::fixed(),
        Collider::tiles(Tiles::new([1.0; N], cells_in([-5..5, -5..5, -5..5])).unwrap()),
    );
    let particle = world.spawn_particle(&Particle::new(0.05).position(xyz(2.4, 1.3, 0.2))).unwrap();
    run(&mut world, 240);
    let at = world.particle_position(particle).unwrap();
    assert!(at[0] > 5.04 && (at[1] - 1.3).abs() < 0.1, "{at:?}");
}

#[test]
fn a_box_slides_along_a_corridor_of_its_own_height() {
    let cells = [cells_in([-9..9, -1..0, -2..2]), cells_in([-9..9, 1..2, -2..2])].concat();
    let (mut world, _) = world_on(&[Collider::tiles(Tiles::new([1.0; N], cells).unwrap())]);
    let body = spawn(&mut world, body_at(-7.0, 0.5).velocity(xy(5.0, 0.0)), unit_box().friction(0.0));
    run(&mut world, 150);
    assert_close(velocity(&world, body), DVec3::X * 5.0, 0.01);
}

#[test]
fn a_body_walks_through_a_step_of_one_way_tiles_and_stays_on_the_floor() {
    for (size, shape) in
        [0.25, 1.0].into_iter().flat_map(|size| [(size, cube(0.8)), (size, Collider::ball(0.4))])
    {
        let step = if size < 1.0 { 0..3 } else { 0..1 };
        let cells = [cells_in([-20..60, -1..0, -4..4]), cells_in([2..5, step, -4..4])].concat();
        let (mut world, _) =
            world_on(&[Collider::tiles(Tiles::new([size; N], cells).unwrap()).one_way(xy(0.0, 1.0))]);
        let body = spawn(&mut world, body_at(-1.0, 0.4).velocity(xy(3.0, 0.0)), shape.friction(0.0));
        run(&mut world, 160);
        assert_close(position(&world, body), DVec3::new(7.0, 0.4, 0.0), 0.01);
    }
}
