//! Solids that cannot meet cost no pairs.

use super::*;

#[test]
fn solids_that_ignore_each_other_make_no_pairs() {
    let mut world = World::new();
    let shot: Collider = Collider::ball(0.5).layers(2).mask(1);
    world.spawn_many(&vec![(at(0.0, 0.0), [shot]); 50_000]).unwrap();
    world.spawn(&at(10.0, 0.0), &vec![unit_box(); 2000]).unwrap();
    world.spawn_many(&vec![(Body::kinematic().position(xy(20.0, 0.0)), [unit_box()]); 2000]).unwrap();
    assert_eq!(step(&mut world), [0; 3]);
    assert_eq!(world.stats().box_pairs, 0);
}

#[test]
fn a_ball_on_a_field_of_tiles_pays_only_for_those_that_it_is_near() {
    let mut world: World = falling();
    for index in 0..10_000_u16 {
        let (column, row): (f32, f32) = (f32::from(index % 100), f32::from(index / 100));
        let place: [f32; N] = per_dimension(xy(column, -row), xyz(column, 0.0, row - 50.0));
        spawn(&mut world, Body::fixed().position(place), unit_box());
    }
    spawn(&mut world, at(10.0, 1.0).velocity(xyz(3.0, 0.0, 1.0)), Collider::ball(0.5));
    for _ in 0..120 {
        run(&mut world, 1);
        let stats = world.stats();
        assert!(
            stats.tree_queries == 1
                && stats.boxes_searched <= 1
                && (1..=per_dimension(3, 9)).contains(&stats.box_pairs),
            "{stats:?}"
        );
    }
}
