//! Bodies that are put inside each other come apart, and are not thrown.

use super::*;

#[test]
fn bodies_on_one_spot_come_apart_slowly() {
    let rng = &mut rng(1);
    for (count, size, scatter) in
        [(2, 1.0, 0.0), (20, 1.0, 0.0), (12, 0.02, 0.0), (40, 0.3, 0.1), (150, 0.1, 0.05)]
    {
        for collider in [cube(size), Collider::ball(0.5 * size)] {
            let mut world = World::new();
            for _ in 0..count {
                let place = random_vector(rng, 1.0).map(|x| x * scatter);
                spawn(&mut world, body_at_point(place), collider.clone());
            }
            run(&mut world, 400);
            let case = format!("{count} of {size} m");
            let bodies: Vec<BodyId> = world.bodies().collect();
            let hulls: Vec<Hull> =
                bodies.iter().map(|&body| Hull::of(&world, collider_of(&world, body))).collect();
            for (index, &body) in bodies.iter().enumerate() {
                assert!(speed(&world, body) < 0.5, "{case}: {}", speed(&world, body));
                for other in (0..index).filter(|&other| {
                    position(&world, bodies[other]).distance(position(&world, body)) < f64::from(2.0 * size)
                }) {
                    assert!(hulls[index].separation(&hulls[other]) > f64::from(-0.05 * size), "{case}");
                }
            }
        }
    }
}

#[test]
fn a_stack_that_is_put_too_tight_rises_to_its_height_without_a_jump() {
    let mut world = world_with_floor().0;
    let blocks: Vec<BodyId> = (0..12_u8)
        .map(|level| spawn(&mut world, body_at(0.0, 0.4 + 0.7 * f32::from(level)), unit_box()))
        .collect();
    for _ in 0..180 {
        run(&mut world, 1);
        assert!(height(&world, blocks[11]) < 11.51 && speed(&world, blocks[11]) < 0.5);
    }
    assert_within(height(&world, blocks[11]), 11.5, 0.01);
}
