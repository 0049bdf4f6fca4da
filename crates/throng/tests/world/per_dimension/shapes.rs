//! Overlap tests, against an independent reference.

use super::*;

#[test]
fn every_pairing_of_shapes_agrees_with_the_reference() {
    let rng = &mut rng(1);
    let mut outcomes: [usize; 3] = [0; 3];
    for _ in 0..6000 {
        let mut world = World::new();
        let [a, b] =
            [Body::dynamic(), if rng.random() { Body::fixed() } else { Body::kinematic() }].map(|body| {
                let collider = Collider::new(random_shape(rng))
                    .offset(random_vector(rng, 0.3))
                    .rotation(random_rotation(rng));
                let body = body.position(random_vector(rng, 1.0)).rotation(random_rotation(rng));
                spawn(&mut world, body, collider.trigger(true)).1
            });
        let found = step(&mut world)[0] == 1;
        let expected = hull_of(&world, a).overlaps(&hull_of(&world, b));
        assert!(
            expected != Some(!found),
            "found {found}: {:?}",
            [a, b].map(|collider| hull_of(&world, collider))
        );
        outcomes[expected.map_or(2, usize::from)] += 1;
    }
    assert!(outcomes[0] > 1500 && outcomes[1] > 1500 && outcomes[2] < 150, "{outcomes:?}");
}

#[test]
fn touching_shapes_overlap_and_the_smallest_gap_separates_them() {
    let shapes = || [Collider::ball(0.5), Collider::cuboid([0.5; N])];
    for (x, enters) in [(1.0, 1), (1.0_f32.next_up(), 0)] {
        for (a, b) in shapes().into_iter().flat_map(|a| shapes().map(|b| (a.clone(), b))) {
            let mut world = World::new();
            spawn(&mut world, Body::fixed(), a.trigger(true));
            spawn(&mut world, Body::kinematic().position(xy(x, 0.0)), b);
            assert_eq!(step(&mut world)[0], enters);
        }
    }
}

#[test]
fn the_smallest_and_largest_sizes_work() {
    for size in [1e-9, 1e9] {
        for (factor, enters) in [(1.3, 1), (1.8, 0)] {
            let mut world = World::new();
            spawn(&mut world, Body::dynamic().position(xy(factor * size, factor * size)), trigger(size));
            spawn(&mut world, Body::dynamic(), Collider::cuboid([size; N]));
            assert_eq!(step(&mut world)[0], enters);
            assert!(world.halted_bodies().is_empty());
        }
    }
}
