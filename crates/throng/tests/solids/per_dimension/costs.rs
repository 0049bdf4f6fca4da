//! Solids that cannot collide produce no broad-phase pairs.

use super::*;

#[test]
fn solids_that_ignore_each_other_make_no_pairs() {
    let mut world = World::new();
    let shot = Collider::ball(0.5).layers(2).mask(1);
    world.spawn_many(&vec![(body_at(0.0, 0.0), [shot]); 50_000]).unwrap();
    world.spawn(&body_at(10.0, 0.0), &vec![unit_box(); 2000]).unwrap();
    world.spawn_many(&vec![(Body::kinematic().position(xy(20.0, 0.0)), [unit_box()]); 2000]).unwrap();
    assert_eq!(step(&mut world), [0; 3]);
    assert_eq!(world.stats().box_pairs, 0);
}

#[test]
fn a_ball_on_a_field_of_tiles_pays_only_for_those_that_it_is_near() {
    let mut world = world_with_gravity();
    for index in 0..10_000_u16 {
        let column = f32::from(index % 100);
        let row = f32::from(index / 100);
        let place = by_dimension(xy(column, -row), xyz(column, 0.0, row - 50.0));
        spawn(&mut world, Body::fixed().position(place), unit_box());
    }
    spawn(&mut world, body_at(10.0, 1.0).velocity(xyz(3.0, 0.0, 1.0)), Collider::ball(0.5));
    for _ in 0..120 {
        run(&mut world, 1);
        let stats = world.stats();
        assert!(
            stats.tree_queries == 1
                && stats.boxes_searched <= 1
                && (1..=by_dimension(3, 9)).contains(&stats.box_pairs),
            "{stats:?}"
        );
    }
}

#[test]
fn a_ray_that_looks_only_for_walls_does_not_index_the_crowd() {
    const WALLS: u32 = 2;
    let mut world = World::new();
    let wall = spawn(&mut world, Body::fixed().position(xy(9.0, 0.0)), unit_box().layers(WALLS));
    let walker = spawn(&mut world, body_at(5.0, 0.0), unit_box());
    spawn(&mut world, body_at(3.0, 0.0), unit_box().layers(WALLS).trigger(true));
    let look = |world: &mut World| {
        let hit = world.cast_ray([0.0; N], xy(1.0, 0.0), 20.0, QueryFilter::new().mask(WALLS)).unwrap();
        run(world, 1);
        (hit.unwrap().target.body, world.stats().query_tree_builds)
    };
    assert_eq!(look(&mut world), (wall, 0));
    world.set_layers(collider_of(&world, walker), WALLS).unwrap();
    assert_eq!(look(&mut world), (walker, 1));
}
