//! A tower of wooden blocks, three to a level, at its real size.

use super::*;

const LEVELS: u8 = 18;
const THICKNESS: f32 = 0.015;

/// The blocks from the lowest. The one at the index `loose` is a little thinner than its neighbours.
fn block_tower(world: &mut World, loose: Option<u8>) -> Vec<BodyId> {
    let block = |index: u8| {
        let (level, across) = (index / 3, (f32::from(index % 3) - 1.0) * 0.0253);
        let thickness = if loose == Some(index) { THICKNESS - 3e-4 } else { THICKNESS };
        let y = f32::from(level) * THICKNESS + 0.5 * thickness;
        let (place, size) = match level % 2 {
            0 => ([0.0, y, across], [0.075, thickness, 0.025]),
            _ => ([across, y, 0.0], [0.025, thickness, 0.075]),
        };
        spawn(world, body_at_point(place), Collider::cuboid(size.map(|side| side / 2.0)).density(600.0))
    };
    (0..3 * LEVELS).map(block).collect()
}

#[test]
fn the_tower_stands_at_its_height_while_it_is_awake() {
    let mut world = world_without_sleep();
    let top = *block_tower(&mut world, None).last().unwrap();
    let start = position(&world, top);
    run(&mut world, 900);
    assert_close(position(&world, top), start, 1e-4);
}

#[test]
fn a_loose_block_slides_out_and_leaves_the_tower_standing() {
    // A block that is nearly out hangs wedged between two levels, whose friction takes 0.5 m/s from it in a
    // step.
    for (loose, pace) in [(7, 0.7), (19, 1.5), (12, 1.0)] {
        let mut world = world_with_floor().0;
        let blocks = block_tower(&mut world, Some(loose));
        run(&mut world, 60);
        let top = blocks[blocks.len() - 1];
        let start = position(&world, top);
        let pulled = blocks[usize::from(loose)];
        for _ in 0..(0.3 / pace / DT) as usize {
            world.set_velocity(pulled, [pace, 0.0, 0.0]).unwrap();
            run(&mut world, 1);
        }
        assert!(position(&world, pulled).x > 0.075, "block {loose}: {}", position(&world, pulled));
        run(&mut world, 120);
        assert_close(position(&world, top), start, 5e-4);
    }
}
