//! The contents of collision events, and the pairing of every enter with an exit.

use std::collections::HashSet;

use super::{
    engine::{Stroke, Subject},
    *,
};

/// How far from the centre of the pen a random edit may put a body.
const EXTENT: f32 = by_dimension(5.0, 2.0);

#[test]
fn a_collision_reports_its_point_and_impulse_in_the_step_in_which_it_happens() {
    for ball_first in [false, true] {
        let mut world = World::new();
        let mut parts = [
            (Body::fixed(), unit_box()),
            (
                body_at_point(xyz(0.2, 1.0, -0.1)).velocity(xy(0.0, -6.0)).mass(2.0),
                Collider::ball(0.25).restitution(0.5),
            ),
        ];
        parts.rotate_left(ball_first.into());
        let [first, _] = parts.map(|(body, collider)| spawn(&mut world, body, collider));
        assert_eq!([0; 3].map(|_| step(&mut world)), [[0; 3], [0; 3], [1, 0, 0]]);
        let hit = world.collision_enters().next().unwrap();
        assert_eq!((hit.first.body, hit.normal), (first, xy(0.0, if ball_first { -1.0 } else { 1.0 })));
        (0..N).for_each(|axis| assert_within(hit.point[axis], [0.2, 0.5, -0.1][axis], 1e-5));
        assert_near(hit.approach_speed, 6.0, 1e-5);
        assert_near(hit.impulse, 2.0 * 6.0 * 1.5, 1e-5);
        assert_eq!(step(&mut world), [0, 0, 1]);
        let exit = world.collision_exits().next().unwrap();
        assert_eq!((exit.point, exit.impulse), (hit.point, 0.0));
    }
}

#[test]
fn only_pairs_with_a_dynamic_body_and_matching_layers_collide() {
    let kinds = [BodyKind::Static, BodyKind::Kinematic, BodyKind::Dynamic];
    for (a, b, mask) in kinds.into_iter().flat_map(|a| kinds.map(|b| [(a, b, 1), (a, b, 2)])).flatten() {
        let mut world = World::new();
        world.spawn(&Body::new(a), &[unit_box(), unit_box().offset(xy(-0.5, 0.0))]).unwrap();
        spawn(&mut world, Body::new(b).position(xy(0.9, 0.0)), unit_box().mask(mask));
        assert_eq!(step(&mut world)[0], usize::from([a, b].contains(&BodyKind::Dynamic) && mask == 1));
    }
}

fn random_edit(world: &mut World, rng: &mut Pcg32) -> Result<(), Error> {
    let bodies: Vec<BodyId> = world.bodies().skip(1).collect();
    let kind = [BodyKind::Static, BodyKind::Kinematic, BodyKind::Dynamic][rng.random_range(0..8).min(2)];
    let collider = |rng: &mut Pcg32| Collider::new(random_shape(rng, 0.6)).trigger(rng.random_bool(0.2));
    if bodies.len() < 25 {
        let body = Body::new(kind)
            .position(random_vector(rng, EXTENT))
            .rotation(rotation(random_tilt(rng)))
            .angular_damping(5.0)
            .mass(1.0);
        return world.spawn(&body, &[collider(rng), collider(rng)][..rng.random_range(1..=2)]).map(drop);
    }
    let body = bodies[rng.random_range(0..bodies.len())];
    match rng.random_range(0..9) {
        0 => world.despawn(body),
        1 => world
            .set_body_kind(body, kind)
            .and_then(|()| world.set_velocity(body, [0.0; N]))
            .and_then(|()| world.set_angular_velocity(body, angular_about_z(0.0))),
        2 => world.set_body_enabled(body, rng.random_bool(0.7)),
        3 => world.set_position(body, random_vector(rng, EXTENT)),
        4 => world.set_shape(collider_of(world, body), random_shape(rng, 0.6)),
        5 => world.set_mask(collider_of(world, body), rng.random_range(0..4) | 2),
        6 => world.set_trigger(collider_of(world, body), rng.random_bool(0.3)),
        7 => world.set_collider_enabled(collider_of(world, body), rng.random_bool(0.7)),
        _ => world.wake(body),
    }
}

type Pairs = HashSet<[ColliderId; 2]>;

fn apply_events(open: &mut Pairs, [enters, stays, exits]: [Vec<[ColliderId; 2]>; 3]) {
    exits.iter().for_each(|pair| assert!(open.remove(pair)));
    assert_eq!((stays.len(), &stays.into_iter().collect()), (open.len(), &*open));
    enters.into_iter().for_each(|pair| assert!(open.insert(pair)));
}

#[test]
fn events_balance_and_match_the_geometry_through_edits_and_sleep() {
    let mut slept = 0;
    let mut removed = 0;
    for seed in 0..12 {
        let mut world = world_with_gravity();
        let rng = &mut rng(seed);
        let mut touching = Pairs::new();
        let mut overlapping = Pairs::new();
        add_pen(&mut world, EXTENT + 1.0);
        for frame in 0..1500 {
            if frame < 25 || rng.random_bool(0.03) {
                random_edit(&mut world, rng).unwrap();
            }
            world.step(if rng.random_bool(0.01) { 0.0 } else { DT }).unwrap();
            let collision = |event: Collision| [event.first.collider, event.second.collider];
            let overlap = |event: throng::TriggerEvent| [event.trigger.collider, event.other.collider];
            apply_events(
                &mut touching,
                [
                    world.collision_enters().map(collision).collect(),
                    world.collision_stays().map(collision).collect(),
                    world.collision_exits().map(collision).collect(),
                ],
            );
            apply_events(
                &mut overlapping,
                [
                    world.trigger_enters().map(overlap).collect(),
                    world.trigger_stays().map(overlap).collect(),
                    world.trigger_exits().map(overlap).collect(),
                ],
            );
            slept += world.stats().sleeping_bodies;
            removed +=
                world.collision_exits().filter(|exit| exit.first.removed || exit.second.removed).count();
            if frame % 50 == 0 {
                check_overlaps(&world, &overlapping);
            }
        }
    }
    assert!(slept > 50_000 && removed > 20, "{slept} {removed}");
}

fn check_overlaps(world: &World, overlapping: &Pairs) {
    let enabled = world.bodies().filter(|&body| world.is_body_enabled(body).unwrap());
    let all: Vec<(BodyId, ColliderId)> = enabled
        .flat_map(|body| world.colliders_of(body).unwrap().map(move |collider| (body, collider)))
        .collect();
    let takes_part = |collider: ColliderId| {
        world.is_collider_enabled(collider).unwrap() && world.mask(collider).unwrap() & 1 != 0
    };
    for &(body, trigger) in all.iter().filter(|(_, collider)| world.is_trigger(*collider).unwrap()) {
        for &(other_body, other) in &all {
            let moves =
                [body, other_body].iter().any(|&body| world.body_kind(body).unwrap() != BodyKind::Static);
            let separation = Hull::of(world, trigger).separation(&Hull::of(world, other));
            let expected =
                body != other_body && moves && takes_part(trigger) && takes_part(other) && separation < 0.0;
            assert!(
                separation.abs() < 1e-4
                    || expected
                        == (overlapping.contains(&[trigger, other])
                            || overlapping.contains(&[other, trigger]))
            );
        }
    }
}

#[test]
fn drawing_traces_the_colliders_their_boxes_and_the_contacts() {
    let mut world = world_with_floor().0;
    let rng = &mut rng(1);
    for kind in 0..KINDS {
        spawn(
            &mut world,
            body_at(3.0 * f32::from(kind), 1.0).rotation(about_z(1.0)),
            Collider::new(shape_of_kind(rng, kind, 0.5)),
        );
    }
    run(&mut world, 240);
    let mut strokes = Vec::new();
    world.draw_colliders(|stroke| strokes.push(stroke));
    world.draw_bounds(|stroke| strokes.push(stroke));
    world.draw_contacts(|stroke| strokes.push(stroke));
    let count = |subject: Subject| strokes.iter().filter(|stroke| stroke.subject == subject).count();
    let edges = by_dimension(4, 12);
    let shapes: usize = KINDS.into();
    assert_eq!(
        [Subject::Solid(BodyKind::Static), Subject::Bounds, Subject::Contact].map(count),
        [edges, edges * (shapes + 1), shapes]
    );
    assert!(count(Subject::Sleeping) > 10);
    for Stroke { figure, collider, .. } in strokes
        .into_iter()
        .filter(|stroke| stroke.subject != Subject::Bounds && stroke.subject != Subject::Contact)
    {
        let separation =
            |point: [f32; N]| Hull::of(&world, collider.unwrap()).separation(&Hull::point(point));
        assert_within(
            points_on(figure).into_iter().map(separation).max_by(f64::total_cmp).unwrap(),
            0.0,
            0.02,
        );
    }
}
