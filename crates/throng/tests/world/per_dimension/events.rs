//! Trigger enter and exit events, in the situations where engines tend to lose or invent them.

use throng::{BodyKind, Error, TriggerEvent};

use super::*;

#[test]
fn whatever_ends_an_overlap_gives_one_exit() {
    type End = fn(&mut World, BodyId, ColliderId) -> Result<(), Error>;
    let ends: [(End, bool); 12] = [
        (|world, body, _| world.set_velocity(body, xy(600.0, 0.0)), false),
        (|world, body, _| world.set_position(body, xy(9.0, 0.0)), false),
        (|world, body, _| world.write_positions(&[body], &[xy(9.0, 0.0)]), false),
        (|world, body, _| world.set_body_enabled(body, false), false),
        (|world, body, _| world.set_body_kind(body, BodyKind::Static), false),
        (|world, _, collider| world.set_collider_enabled(collider, false), false),
        (|world, _, collider| world.set_layers(collider, 0), false),
        (|world, _, collider| world.set_shape(collider, Shape::Ball { radius: 0.1 }), false),
        (|world, _, collider| world.set_local_pose(collider, xy(9.0, 0.0), about_z(0.0)), false),
        (|world, _, collider| world.remove_collider(collider), true),
        (|world, body, _| world.despawn(body), true),
        (|world, body, _| world.despawn_many(&[body, body]), true),
    ];
    for (end, removed) in ends {
        let mut world = World::new();
        let (_, zone) = spawn(&mut world, Body::fixed(), trigger(1.0));
        let (body, collider) = spawn(
            &mut world,
            Body::dynamic().position(xy(1.5, 0.0)).user_data(7),
            Collider::ball(1.0).user_data(8),
        );
        assert_eq!([step(&mut world), step(&mut world)], [[1, 0, 0], [0, 1, 0]]);

        end(&mut world, body, collider).unwrap();
        assert_eq!(world.overlapping(zone).unwrap().count(), usize::from(!removed));
        spawn(&mut world, Body::dynamic().position(xy(-50.0, 0.0)).user_data(1), trigger(1.0).user_data(2));
        assert_eq!(step(&mut world), [0, 0, 1]);
        spawn(&mut world, Body::dynamic().position(xy(-90.0, 0.0)).user_data(3), trigger(1.0).user_data(4));

        let TriggerEvent { trigger, other, .. } = world.trigger_exits().next().unwrap();
        assert_eq!((trigger.collider, trigger.removed), (zone, false));
        assert_eq!(
            (other.body, other.collider, other.body_data, other.collider_data, other.removed),
            (body, collider, 7, 8, removed)
        );
        assert_eq!(step(&mut world), [0, 0, 0]);
    }
}

#[test]
fn an_overlap_is_reported_by_the_step_that_makes_it() {
    let mut world = World::new();
    spawn(&mut world, Body::fixed().position(xy(10.0, 0.0)), trigger(0.5));
    let (body, _) = spawn(&mut world, Body::kinematic().velocity(xy(25.0, 0.0)), Collider::ball(0.5));
    let mut inside = 0;
    for _ in 0..40 {
        let [enters, stays, _] = step(&mut world);
        assert_eq!(enters + stays, usize::from((world.position(body).unwrap()[0] - 10.0).abs() <= 1.0));
        inside += enters + stays;
    }
    assert_eq!(inside, 5);
}

#[test]
fn a_body_removed_before_its_first_step_leaves_no_event_and_frees_its_slot() {
    let mut world = World::new();
    spawn(&mut world, Body::kinematic(), trigger(1.0));
    for _ in 0..1000 {
        let (body, collider) = spawn(&mut world, Body::dynamic(), trigger(1.0));
        assert_eq!((body.index(), collider.index()), (1, 1));
        world.despawn(body).unwrap();
    }
    assert_eq!(step(&mut world), [0, 0, 0]);
}

#[test]
fn replacing_ten_thousand_colliders_in_a_frame_gives_no_false_event() {
    let mut world = World::new();
    spawn(&mut world, Body::fixed(), trigger(1e6));
    let mut old: Vec<BodyId> = Vec::new();
    for round in 0..6 {
        // Every third round lies outside the zone, and reuses the slots of colliders that were inside it.
        let (y, inside): (f32, usize) = if round % 3 == 2 { (2e6, 0) } else { (0.0, 10_000) };
        let at = |i: u32| {
            (Body::kinematic().position(xy(i as f32 * 3.0, y)).user_data(round), [Collider::ball(1.0)])
        };
        let were_inside = world.stats().overlaps;
        world.despawn_many(&old).unwrap();
        let new = world.spawn_many(&(0..10_000).map(at).collect::<Vec<_>>()).unwrap();

        assert_eq!(step(&mut world), [inside, 0, were_inside]);
        assert!(world.trigger_enters().all(|event| event.other.body_data == round && !event.other.removed));
        assert!(world.trigger_exits().all(|event| event.other.body_data == round - 1 && event.other.removed));
        assert!(
            new.iter().all(|body| body.index() <= 30_000)
                && !old.iter().any(|&body| world.contains_body(body))
        );
        old = new;
    }
}

#[test]
fn masking_stationary_triggers_off_and_on_gives_one_exit_then_one_enter() {
    let mut world = World::new();
    let [_, (_, collider)] = [0; 2].map(|_| spawn(&mut world, Body::kinematic(), trigger(1.0)));
    assert_eq!(step(&mut world), [1, 0, 0]);
    world.set_mask(collider, 0).unwrap();
    assert_eq!([step(&mut world), step(&mut world)], [[0, 0, 1], [0, 0, 0]]);
    world.set_mask(collider, u32::MAX).unwrap();
    assert_eq!([step(&mut world), step(&mut world)], [[1, 0, 0], [0, 1, 0]]);
}

#[test]
fn every_pair_of_body_kinds_enters_except_two_static_bodies() {
    let kinds = [BodyKind::Static, BodyKind::Kinematic, BodyKind::Dynamic];
    for (a, b) in kinds.into_iter().flat_map(|a| kinds.map(|b| (a, b))) {
        for other_is_trigger in [false, true] {
            let mut world = World::new();
            spawn(&mut world, Body::new(a), trigger(1.0));
            spawn(&mut world, Body::new(b), Collider::ball(1.0).trigger(other_is_trigger));
            assert_eq!(step(&mut world)[0], usize::from([a, b] != [BodyKind::Static; 2]), "{a:?} {b:?}");
        }
    }
}

#[test]
fn user_data_and_the_world_itself_stay_out_of_the_hash() {
    let hash = |data: u64, x: f32| {
        let mut world = World::new();
        spawn(&mut world, Body::dynamic().user_data(data).velocity(xy(x, 0.0)), trigger(1.0).user_data(data));
        step(&mut world);
        world.state_hash()
    };
    assert_eq!(hash(1, 2.0), hash(9, 2.0));
    assert_ne!(hash(1, 2.0), hash(1, 2.0_f32.next_up()));
}
