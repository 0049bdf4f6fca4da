//! How the API treats quaternions that are not of unit length.

use super::*;

const ROD: Shape = Shape::Capsule { a: [-2.0, 0.0, 0.0], b: [2.0, 0.0, 0.0], radius: 0.1 };

#[test]
fn a_zero_or_non_finite_quaternion_is_refused_by_name_and_changes_nothing() {
    let (mut world, _) = world_with_floor();
    let bodies = [0.0, 2.0].map(|x| spawn(&mut world, body_at(x, 0.5), unit_box()));
    let collider = collider_of(&world, bodies[0]);
    let all = QueryFilter::new();
    let hash = world.state_hash();
    let not_finite = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY].into_iter().flat_map(|value| {
        (0..4).map(move |part| {
            (array::from_fn(|index| if index == part { value } else { 0.5 }), "rotation is NaN or infinite")
        })
    });
    for (bad, words) in
        not_finite.chain([[0.0; 4], [-0.0; 4]].map(|zero: Rotation| (zero, "quaternion's length")))
    {
        let fine = body_at(0.0, 5.0);
        let turned = body_at(0.0, 5.0).rotation(bad);
        let outcomes: [Result<(), Error>; 10] = [
            world.spawn(&turned, &[unit_box()]).map(drop),
            world.spawn(&fine, &[unit_box(), unit_box().rotation(bad)]).map(drop),
            world.spawn_many(&[(fine.clone(), [unit_box()]), (turned, [unit_box()])]).map(drop),
            world.spawn_many(&[(fine, [unit_box().rotation(bad)])]).map(drop),
            world.add_collider(bodies[0], &unit_box().rotation(bad)).map(drop),
            world.set_rotation(bodies[0], bad),
            world.set_local_pose(collider, [1.0; 3], bad),
            world.write_rotations(&bodies, &[about_y(1.0), bad]),
            world.cast_shape(&ROD, [0.0, 5.0, 0.0], bad, [0.0, -1.0, 0.0], 9.0, all).map(drop),
            world.overlap_shape(&Shape::Ball { radius: 1.0 }, [0.0; 3], bad, all, &mut Vec::new()),
        ];
        for (call, outcome) in outcomes.into_iter().enumerate() {
            let message = outcome.expect_err(&format!("call {call} took {bad:?}")).to_string();
            assert!(message.contains(words), "call {call}: {message}");
        }
        assert_eq!((world.state_hash(), world.body_count(), world.collider_count()), (hash, 3, 3));
    }
}

#[test]
fn a_query_normalises_a_quaternion_of_any_other_length() {
    let (world, _) = world_with_floor();
    let all = QueryFilter::new();
    let mut found = Vec::new();
    for scale in [1e-30, 0.1, -1.0, 7.0, 1e30] {
        let upright = [0.0, 0.0, scale, scale];
        let hit =
            world.cast_shape(&ROD, [0.0, 5.0, 0.0], upright, [0.0, -1.0, 0.0], 9.0, all).unwrap().unwrap();
        assert_within(hit.distance, 2.9, 1e-5);
        for (height, count) in [(2.09, 1), (2.11, 0)] {
            world.overlap_shape(&ROD, [0.0, height, 0.0], upright, all, &mut found).unwrap();
            assert_eq!(found.len(), count);
        }
    }
}
