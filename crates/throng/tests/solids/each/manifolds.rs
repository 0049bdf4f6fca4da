//! Contacts between every two kinds of shape, against the slow reference.

use super::*;

/// Calls `check` with each two kinds many times, and counts how often it says that they missed, and met.
fn pairings(seed: u64, mut check: impl FnMut(&mut Pcg32, Pairing) -> Option<bool>) -> [usize; 2] {
    let (rng, mut counts): (&mut Pcg32, [usize; 2]) = (&mut rng(seed), [0; 2]);
    for round in 0..5400_u32 {
        let position: [f32; N] = random_vector(rng, per_dimension(1.5, 1.1));
        let shapes: [(Shape, Rotation); 2] = [1, KINDS].map(|period| {
            (
                shape_of_kind(rng, (round / u32::from(period) % u32::from(KINDS)) as u8, 1.0),
                random_rotation(rng),
            )
        });
        if let Some(met) = check(rng, Pairing::new(shapes, position)) {
            counts[usize::from(met)] += 1;
        }
    }
    counts
}

#[test]
fn overlapping_shapes_touch_along_the_shortest_way_out() {
    let counts: [usize; 2] = pairings(1, |_, pairing| Some(pairing.check_contact()));
    assert!(counts.iter().all(|&count| count > 1500), "{counts:?}");
}

#[test]
fn an_overlap_is_undone_by_its_depth() {
    let [_, parted]: [usize; 2] = pairings(2, |_, pairing| Some(pairing.check_parting()));
    assert!(parted > 500, "{parted}");
}

#[test]
fn a_moving_shape_collides_exactly_if_its_path_meets_the_other() {
    let counts: [usize; 2] = pairings(3, |rng, pairing| pairing.check_path(random_vector(rng, 1.0)));
    assert!(counts.iter().all(|&count| count > 300), "{counts:?}");
}

#[test]
fn every_pairing_overlaps_as_triggers_too() {
    let counts: [usize; 2] = pairings(4, |_, pairing| Some(pairing.check_trigger()));
    assert!(counts.iter().all(|&count| count > 1500), "{counts:?}");
}

#[test]
fn and_answers_queries_alike() {
    let counts: [usize; 2] = pairings(5, |rng, pairing| pairing.check_queries(random_vector(rng, 2.0)));
    assert!(counts.iter().all(|&count| count > 1000), "{counts:?}");
}

#[test]
fn shapes_in_one_line_meet_end_to_end() {
    for radius in [1e-3, 0.25] {
        let (mut world, rod) = (World::new(), Collider::capsule(xy(-1.0, 0.0), xy(1.0, 0.0), radius));
        spawn(&mut world, Body::fixed(), rod.clone());
        let body: BodyId = spawn(&mut world, at(3.0, 0.0).velocity(xy(-2.0, 0.0)), rod);
        run(&mut world, 60);
        assert_within(world.position(body).unwrap()[0], 2.0 + 2.0 * radius, 2e-3);
    }
}
