//! The figures that each shape is drawn with.

use super::*;

#[test]
fn each_shape_is_drawn_on_its_surface_and_boxed_tightly() {
    let rng = &mut rng(1);
    for kind in (0..3).cycle().take(30) {
        let mut world = World::new();
        let collider = Collider::new(shape_of_kind(rng, kind, 1.0)).offset(random_vector(rng, 1.0));
        let body = body_at_point(random_vector(rng, 5.0)).rotation(random_rotation(rng));
        let body = spawn(&mut world, body, collider.rotation(random_rotation(rng)));
        let hull = Hull::of(&world, collider_of(&world, body));

        let mut figures = Vec::new();
        world.draw_colliders(|stroke| figures.push(stroke.figure));
        let lines = figures.iter().filter(|figure| matches!(figure, Figure::Line { .. })).count();
        let circles = figures.len() - lines;
        assert!(matches!((kind, circles, lines), (0, 3, 0) | (1, 0, 12) | (2, 2.., 4)), "{figures:?}");
        for (index, &figure) in figures.iter().enumerate() {
            assert!(!figures[..index].contains(&figure), "{figures:?}");
            let separations = points_on(figure).into_iter().map(|point| hull.separation(&Hull::point(point)));
            assert_within(separations.max_by(f64::total_cmp).unwrap(), 0.0, 1e-5);
        }

        let mut ends: Vec<[f32; 3]> = Vec::new();
        world.draw_bounds(|stroke| ends.extend(points_on(stroke.figure)));
        assert_eq!(ends.len(), 24);
        for (end, axis) in ends.into_iter().flat_map(|end| DVec3::AXES.map(|axis| (Hull::point(end), axis))) {
            let separations = [axis, -axis].map(|axis| hull.separation_along(&end, axis));
            assert!(separations.iter().any(|separation| separation.abs() < 1e-4), "{separations:?}");
        }
    }
}
