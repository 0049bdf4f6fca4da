//! Contacts between every pair of shape kinds, against the slow reference.

use super::*;

/// Calls `check` many times for each pair of shape kinds. Returns how many misses and how many hits it
/// reported.
fn check_all_shape_pairs(
    seed: u64,
    mut check: impl FnMut(&mut Pcg32, ShapePair) -> Option<bool>,
) -> [usize; 2] {
    let rng = &mut rng(seed);
    let mut counts: [usize; 2] = [0; 2];
    for round in 0..5400_u32 {
        let position = random_vector(rng, by_dimension(1.5, 1.1));
        let shapes = [1, KINDS].map(|period| {
            (
                shape_of_kind(rng, (round / u32::from(period) % u32::from(KINDS)) as u8, 1.0),
                random_rotation(rng),
            )
        });
        if let Some(met) = check(rng, ShapePair::new(shapes, position)) {
            counts[usize::from(met)] += 1;
        }
    }
    counts
}

#[test]
fn overlapping_shapes_touch_along_the_axis_of_least_penetration() {
    let counts = check_all_shape_pairs(1, |_, shape_pair| Some(shape_pair.check_contact()));
    assert!(counts.iter().all(|&count| count > 1500), "{counts:?}");
}

#[test]
fn overlapping_shapes_are_pushed_out_by_their_depth() {
    let [_, pushed_out] = check_all_shape_pairs(2, |_, shape_pair| Some(shape_pair.check_push_out()));
    assert!(pushed_out > 500, "{pushed_out}");
}

#[test]
fn a_moving_shape_collides_exactly_if_its_path_meets_the_other() {
    let counts = check_all_shape_pairs(3, |rng, shape_pair| shape_pair.check_path(random_vector(rng, 1.0)));
    assert!(counts.iter().all(|&count| count > 300), "{counts:?}");
}

#[test]
fn trigger_overlaps_match_the_reference_for_every_pair_of_shapes() {
    let counts = check_all_shape_pairs(4, |_, shape_pair| Some(shape_pair.check_trigger()));
    assert!(counts.iter().all(|&count| count > 1500), "{counts:?}");
}

#[test]
fn overlap_queries_and_shape_casts_match_the_reference_for_every_pair_of_shapes() {
    let counts =
        check_all_shape_pairs(5, |rng, shape_pair| shape_pair.check_queries(random_vector(rng, 2.0)));
    assert!(counts.iter().all(|&count| count > 1000), "{counts:?}");
}

#[test]
fn shapes_in_one_line_meet_end_to_end() {
    for radius in [1e-3, 0.25] {
        let mut world = World::new();
        let rod = Collider::capsule(xy(-1.0, 0.0), xy(1.0, 0.0), radius);
        spawn(&mut world, Body::fixed(), rod.clone());
        let body = spawn(&mut world, body_at(3.0, 0.0).velocity(xy(-2.0, 0.0)), rod);
        run(&mut world, 60);
        assert_within(world.position(body).unwrap()[0], 2.0 + 2.0 * radius, 2e-3);
    }
}
