//! Guards against performance cliffs, by checking the step's work counters.

use throng::StepStats;

use super::*;

fn step_stats(world: &mut World) -> StepStats {
    step(world);
    *world.stats()
}

#[test]
fn coincident_balls_whose_layers_exclude_each_other_cost_no_pairs() {
    let filters: [fn(u32) -> [u32; 2]; 3] =
        [|_| [1, 2], |i| [1 << (i % 16), 1 << (16 + i % 7)], |i| [i + 1, 0]];
    for filter in filters {
        let mut world = World::new();
        for [layers, mask] in (0..1000).map(filter) {
            spawn(&mut world, Body::dynamic(), trigger(1.0).layers(layers).mask(mask));
        }
        assert_eq!(step_stats(&mut world).box_pairs, 0);
    }
}

#[test]
fn a_body_does_not_pay_for_its_own_overlapping_colliders() {
    let mut world = World::new();
    for i in 0..20 {
        world.spawn(&Body::dynamic().position(xy(i as f32 * 10.0, 0.0)), &vec![trigger(1.0); 2000]).unwrap();
        assert_eq!(step_stats(&mut world).box_pairs, 0);
    }
    spawn(&mut world, Body::dynamic(), trigger(1.0));
    let stats = step_stats(&mut world);
    assert_eq!((stats.box_pairs, stats.overlaps), (2000, 2000));
    assert!(stats.boxes_searched < 6 * stats.moving_colliders);
}

#[test]
fn bullets_that_ignore_each_other_pay_only_for_what_they_hit() {
    let [enemy, player, own_shot, enemy_shot]: [u32; 4] = [1, 2, 4, 8];
    let rng = &mut rng(5);
    let mut world = World::new();
    for i in 0..50_000 {
        let (layers, mask) = if i % 3 == 0 { (enemy_shot, player) } else { (own_shot, enemy) };
        spawn(
            &mut world,
            Body::kinematic().position(random_vector(rng, 0.5)),
            trigger(1.0).layers(layers).mask(mask),
        );
    }
    for i in 0..500 {
        spawn(
            &mut world,
            Body::kinematic().position(xy(i as f32 * 5.0, 0.0)),
            Collider::ball(1.0).layers(enemy),
        );
    }
    spawn(&mut world, Body::kinematic(), Collider::ball(1.0).layers(player));
    let stats = step_stats(&mut world);
    assert_eq!(stats.overlaps, 50_000);
    assert!(stats.box_pairs <= 100_000 && stats.boxes_searched < 110_000, "{stats:?}");
}

#[test]
fn the_work_of_a_step_does_not_grow_with_the_static_count() {
    let stats = |side: u32, as_triggers: bool| {
        let mut world = World::new();
        for i in 0..side * side {
            let tile = Collider::cuboid([0.5; N]).trigger(as_triggers);
            spawn(&mut world, Body::fixed().position(xy((i % side) as f32, (i / side) as f32)), tile);
        }
        spawn(&mut world, Body::dynamic().position(xy(3.5, 3.5)), Collider::ball(0.3).trigger(!as_triggers));
        let mut stats = step_stats(&mut world);
        stats.times = Default::default();
        stats
    };
    for (side, as_triggers) in [(100, false), (224, true)] {
        let stats = [stats(8, as_triggers), stats(side, as_triggers)];
        assert_eq!(stats[0], stats[1]);
        assert_eq!(
            (stats[1].moving_colliders, stats[1].tree_queries, stats[1].box_pairs, stats[1].overlaps),
            (1, 1, 4, 4)
        );
    }
}

#[test]
fn disabled_bodies_cost_nothing() {
    let mut world = World::new();
    world.spawn_many(&vec![(Body::dynamic().enabled(false), [trigger(1.0)]); 1000]).unwrap();
    let stats = step_stats(&mut world);
    assert_eq!((stats.moving_bodies, stats.moving_colliders, stats.boxes_searched), (0, 0, 0));
}

#[test]
fn many_layers_in_a_sparse_world_take_one_search() {
    let rng = &mut rng(6);
    let mut world = World::new();
    for team in (0..32).cycle().take(8000) {
        spawn(
            &mut world,
            Body::kinematic().position(random_vector(rng, 50.0)),
            trigger(0.3).layers(1 << team).mask(!(1 << team)),
        );
    }
    assert_eq!(step_stats(&mut world).boxes_searched, 8000);
}

#[test]
fn many_teams_in_heaps_of_their_own_pay_for_no_pairs() {
    let mut world = World::new();
    for team in (0..32).cycle().take(8000) {
        spawn(
            &mut world,
            Body::kinematic().position(xy(team as f32 * 9.0, 0.0)),
            trigger(0.3).layers(1 << team).mask(!(1 << team)),
        );
    }
    let [first, second] = [step_stats(&mut world), step_stats(&mut world)];
    assert_eq!(
        (first.box_pairs, second.box_pairs, first.boxes_searched - second.boxes_searched),
        (0, 0, 8000)
    );
}

#[test]
fn bullets_of_hundreds_of_masks_still_ignore_each_other() {
    let mut world = World::new();
    for mask in (0..300).cycle().take(9000) {
        spawn(&mut world, Body::kinematic(), trigger(1.0).layers(1).mask(mask << 2 | 2));
    }
    spawn(&mut world, Body::kinematic(), Collider::ball(1.0).layers(2));
    assert_eq!(step_stats(&mut world).box_pairs, 9000);
}

#[test]
fn a_moving_collider_that_matches_no_static_layer_makes_no_tree_query() {
    let mut world = World::new();
    let zones: Vec<ColliderId> =
        (0..100).map(|_| spawn(&mut world, Body::fixed(), trigger(1.0).mask(2)).1).collect();
    spawn(&mut world, Body::dynamic(), Collider::ball(1.0));
    assert_eq!(step_stats(&mut world).tree_queries, 0);
    world.set_mask(zones[7], 1).unwrap();
    assert_eq!((step_stats(&mut world).tree_queries, world.stats().overlaps), (1, 1));
    world.remove_collider(zones[7]).unwrap();
    assert_eq!(step_stats(&mut world).tree_queries, 0);
}
