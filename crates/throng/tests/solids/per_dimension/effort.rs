//! An island gets the effort that its own state calls for, and that effort is bounded.

use super::*;

/// A tower that topples under a heavy ball, which gives the exact solver all its kinds of work.
fn add_demolition(world: &mut World, x: f32) -> Vec<BodyId> {
    let mut bodies = tower(world, xy(x, 0.0), [0.05; N], 12);
    let ball = body_at(x - 0.6, 0.5).velocity(xyz(3.0, 0.0, 0.03));
    bodies.push(spawn(world, ball, Collider::ball(0.04).density(20.0).restitution(0.5)));
    bodies
}

#[test]
fn a_hard_island_takes_the_same_path_beside_a_heap_as_alone() {
    let [alone, beside] = [0, 3000].map(|count| {
        let mut world = world_with_floor().0;
        let bodies = add_demolition(&mut world, -5.0);
        for index in 0..count {
            let place = cell(index, by_dimension(150, 20)).map(|cell| cell * 0.5 + 0.25);
            spawn(&mut world, body_at_point(place), cube(0.5));
        }
        run(&mut world, 14);
        assert!(world.stats().exact_islands > 0);
        bodies.iter().map(|&body| position(&world, body)).collect::<Vec<_>>()
    });
    alone.into_iter().zip(beside).for_each(|(alone, beside)| assert_close(alone, beside, 1e-5));
}

#[cfg(feature = "parallel")]
#[test]
fn hard_islands_are_shared_among_threads_and_restored_from_snapshots_to_the_bit() {
    let [mut alone, mut shared] = [1, 3].map(|threads| {
        let mut world = world_with_floor().0;
        world.set_threads(throng::Threads::new(threads).unwrap());
        (0..40_u8).for_each(|index| drop(add_demolition(&mut world, 3.0 * f32::from(index))));
        world
    });
    let mut threads = 0;
    let mut snapshot = engine::Snapshot::new();
    for step in 0..40 {
        shared.save(&mut snapshot);
        run(&mut shared, 2);
        shared.restore(&snapshot).unwrap();
        run(&mut shared, 1);
        run(&mut alone, 1);
        assert_eq!(shared.state_hash(), alone.state_hash(), "step {step}");
        threads = threads.max(shared.stats().threads);
    }
    assert!(threads > 1);
}

#[test]
fn low_pyramids_and_lone_dice_keep_the_standard_effort() {
    let mut world = world_without_sleep();
    for (row, column) in (0..10_u8).flat_map(|row| (0..10 - row).map(move |column| (row, column))) {
        spawn(
            &mut world,
            body_at(f32::from(column) + 0.5 * f32::from(row), f32::from(row) + 0.5),
            unit_box(),
        );
    }
    let rng = &mut rng(1);
    for index in 1..=30_u8 {
        spawn(&mut world, body_at(-f32::from(index), 0.3).rotation(random_rotation(rng)), cube(0.016));
    }
    for _ in 0..200 {
        run(&mut world, 1);
        assert_eq!(world.stats().exact_islands, 0);
    }
}

#[test]
fn an_island_leaves_the_exact_solver_with_its_load() {
    let mut world = world_without_sleep();
    tower(&mut world, [0.0; N], [1.0; N], 2);
    let load = spawn(&mut world, body_at(0.0, 2.5), unit_box().density(500.0));
    run(&mut world, 30);
    let stats = world.stats();
    assert_eq!([stats.exact_islands, stats.exact_contacts, stats.exact_iterations], [1, 3, 1]);
    world.despawn(load).unwrap();
    run(&mut world, 2);
    assert_eq!(world.stats().exact_islands, 0);
}

#[test]
fn the_work_of_a_tumbling_pile_of_very_different_masses_is_bounded() {
    let mut world = world_with_gravity();
    add_pen(&mut world, 3.0);
    let rng = &mut rng(2);
    for index in 0..by_dimension(25, 100) {
        let body = body_at_point(cell(index, 5).map(|cell| cell * 1.1 - 2.2)).rotation(random_rotation(rng));
        let size = rng.random_range(0.1..0.45);
        spawn(
            &mut world,
            body.mass([1.0, 30.0, 1000.0][index % 3]),
            if index % 2 == 0 { cube(size) } else { Collider::ball(size) },
        );
    }
    let mut exact_steps = 0;
    for _ in 0..150 {
        run(&mut world, 1);
        let stats = world.stats();
        exact_steps += usize::from(stats.exact_islands > 0);
        assert!(
            stats.exact_iterations * stats.exact_contacts
                <= stats.exact_islands.pow(2) * (8192 + 180 * stats.exact_contacts)
        );
    }
    assert!(exact_steps > 50);
    assert!(deepest_overlap(&world) < 0.01, "{}", deepest_overlap(&world));
}

#[test]
fn bodies_that_are_teleported_out_of_a_heap_get_their_own_effort_at_once() {
    for wait in 40..56 {
        let mut world = world_without_sleep();
        let rows = (0..24_u8).flat_map(|row| (0..24 - row).map(move |column| [row, column].map(f32::from)));
        let boxes: Vec<BodyId> =
            rows.map(|[row, x]| spawn(&mut world, body_at(x + 0.5 * row, row + 0.5), unit_box())).collect();
        run(&mut world, wait);
        let [light, heavy] = [boxes[298], boxes[299]];
        world.set_mass(heavy, Some(1000.0)).unwrap();
        world.set_position(light, xy(-9.0, 0.5)).unwrap();
        world.set_position(heavy, xy(-9.0, 1.5)).unwrap();
        run(&mut world, 4);
        assert_within(height(&world, heavy), 1.5, 0.003);
    }
}
