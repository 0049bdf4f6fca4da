//! Small and thin things stack and settle as large ones do, with nothing set.

use super::*;

const DIE: f32 = 0.016;

#[test]
fn a_stack_is_as_high_as_its_parts_at_any_size() {
    // These are cards, coins, bars, sugar cubes, bricks, crates and blocks of stone.
    let stacks =
        [(0.06, 3e-4, 30), (0.024, 0.002, 10), (0.1, 0.01, 10), (0.012, 0.012, 25), (0.2, 0.065, 40)];
    for (width, thickness, count) in
        stacks.into_iter().chain([(0.6, 0.6, 30), (1.0, 1.0, 100), (3.0, 3.0, 50)])
    {
        let mut world = world_with_floor().0;
        let top = *tower(&mut world, [0.0; N], xyz(width, thickness, width), count).last().unwrap();
        let start = position(&world, top);
        run(&mut world, 120);
        assert!(is_all_asleep(&world), "{thickness} m thick");
        assert_near(height(&world, top), start.y, 1e-3);
        assert_close(horizontal(position(&world, top)), DVec3::ZERO, 0.01 * f64::from(width));
    }
}

#[test]
fn an_uneven_tower_of_small_blocks_stands_while_it_is_awake() {
    for (seed, side) in [0.01, 0.02, 0.02, 0.02, 0.02, 0.05, 0.1, 0.5].into_iter().enumerate() {
        let mut world = world_without_sleep();
        let rng = &mut rng(seed as u64);
        let blocks: Vec<BodyId> = (0..24_u8)
            .map(|level| {
                let shift = horizontal(widen(random_vector(rng, 0.075)));
                let place = narrow((shift + DVec3::Y * (f64::from(level) + 0.5) * 1.005) * side);
                spawn(&mut world, body_at_point(place).rotation(rotation(random_yaw(rng))), cube(side as f32))
            })
            .collect();
        run(&mut world, 60);
        let settled = position(&world, blocks[23]);
        assert_within(settled.y, 23.5 * side, 0.01 * side);
        run(&mut world, 600);
        assert_close(position(&world, blocks[23]), settled, 0.002 * side);
        assert!(speed(&world, blocks[23]) < 1e-4, "{side} m: {}", speed(&world, blocks[23]));
    }
}

#[test]
fn a_tower_whose_weight_is_beyond_its_base_falls() {
    for (overhang, stands) in [(0.9, true), (1.1, false)] {
        let mut world = world_with_floor().0;
        // The centre of the upper eleven blocks is six shifts from that of the lowest.
        let shift = overhang * 0.01 / 6.0;
        let blocks: Vec<BodyId> = (0..12_u8)
            .map(f32::from)
            .map(|level| spawn(&mut world, body_at(level * shift, (level + 0.5) * 0.02), cube(0.02)))
            .collect();
        run(&mut world, 240);
        assert_eq!(height(&world, blocks[11]) > 0.229, stands, "{overhang}");
    }
}

#[test]
fn no_number_of_sub_steps_or_length_unit_makes_a_stack_worse() {
    let settings = [1, 2, 4, 8, 12, 16, 32, 64, 200].map(|substeps| (substeps, 1.0));
    for (substeps, unit) in settings.into_iter().chain([(4, 0.1), (4, 0.02), (16, 0.02)]) {
        for (side, count) in [(0.02, 10), (0.02, 25), (0.5, 30)] {
            let mut world = world_without_sleep();
            world.set_substeps(substeps).unwrap();
            world.set_length_unit(unit).unwrap();
            let top = *tower(&mut world, [0.0; N], [side; N], count).last().unwrap();
            let start = position(&world, top);
            run(&mut world, 300);
            let error = position(&world, top).distance(start) / start.y;
            assert!(error < 0.004, "{count} of {side} m, {substeps} sub-steps, unit {unit}: {error}");
        }
    }
}

/// Drops `count` dice into a tray that is `side` dice wide, and gives them five seconds.
fn tray_of_dice(count: usize, side: usize) -> World {
    let mut world = world_with_gravity();
    world.set_sleep_allowed(false);
    let rng = &mut rng(count as u64);
    let half = side as f32 * DIE;
    let sides = (0..N).filter(|&axis| axis != 1).flat_map(|axis| [(axis, -1.0), (axis, 1.0)]);
    for (axis, sign) in sides.chain([(1, -1.0)]) {
        let place: [f32; N] = array::from_fn(|other| f32::from(other == axis) * sign * 2.0);
        let mut half_extents = [3.0; N];
        half_extents[axis] = if axis == 1 { 2.0 } else { 2.0 - half };
        spawn(&mut world, Body::fixed().position(place), Collider::cuboid(half_extents));
    }
    for index in 0..count {
        let mut place = cell(index, side).map(|cell| (2.0 * cell + 1.0) * DIE - half);
        place[1] += half;
        spawn(&mut world, body_at_point(place).rotation(random_rotation(rng)), cube(DIE));
    }
    run(&mut world, 300);
    world
}

#[test]
fn dice_come_to_rest_in_a_tray_without_sinking_into_each_other() {
    // The last heap is too large for the exact solver, and gets more sub-steps instead.
    let trays =
        [(60, by_dimension(6, 3), 3e-4), (60, by_dimension(12, 4), 3e-4), (400, by_dimension(24, 6), 1e-3)];
    for (count, side, max_overlap) in trays {
        let mut world = tray_of_dice(count, side);
        assert!(deepest_overlap(&world) < max_overlap, "{count}: {}", deepest_overlap(&world));
        world.set_sleep_allowed(true);
        run(&mut world, 120);
        assert!(is_all_asleep(&world), "{count}");
    }
}

#[test]
fn beads_that_lie_close_are_not_too_crowded_to_step() {
    let mut world = world_with_floor().0;
    let beads = (0..8000).map(|index| {
        let place = cell(index, by_dimension(400, 20)).map(|cell| cell * 0.006 + 0.003);
        (body_at_point(place), [Collider::ball(0.003)])
    });
    world.spawn_many(&beads.collect::<Vec<_>>()).unwrap();
    run(&mut world, 2);
    assert!(world.stats().contacts < 8000 * N * N);
}
