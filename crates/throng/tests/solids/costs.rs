//! Solids that cannot meet cost no pairs.

use super::*;

#[test]
fn solids_that_ignore_each_other_make_no_pairs() {
    let mut world = World::new();
    let shot: Collider = Collider::ball(0.5).layers(2).mask(1);
    world.spawn_many(&vec![(at(0.0, 0.0), [shot]); 50_000]).unwrap();
    world.spawn(&at(10.0, 0.0), &vec![unit_box(); 2000]).unwrap();
    world.spawn_many(&vec![(Body::kinematic().position([20.0, 0.0]), [unit_box()]); 2000]).unwrap();
    assert_eq!(step(&mut world), [0; 3]);
    assert_eq!(world.stats().box_pairs, 0);
}

#[test]
fn a_ball_on_a_field_of_tiles_pays_only_for_those_that_it_is_near() {
    let mut world: World = falling();
    for index in 0..10_000_u16 {
        spawn(
            &mut world,
            Body::fixed().position([f32::from(index % 100), -f32::from(index / 100)]),
            unit_box(),
        );
    }
    spawn(&mut world, at(10.0, 1.0).velocity([3.0, 0.0]), Collider::ball(0.5));
    for _ in 0..120 {
        run(&mut world, 1);
        let stats = world.stats();
        assert!(
            stats.tree_queries == 1 && stats.boxes_searched <= 1 && (1..=3).contains(&stats.box_pairs),
            "{stats:?}"
        );
    }
}
