//! A capsule's mass, against a sum over a fine grid.

use super::*;

/// The capsule's volume, its centroid, and its inertia about the centroid at a density of 1.
fn integrate(a: DVec3, b: DVec3, radius: f64) -> (f64, DVec3, DMat3) {
    const SIDE: usize = 160;
    let corner = a.min(b) - radius;
    let spacing = ((b - a).abs() + 2.0 * radius) / SIDE as f64;
    let axis = (b - a).normalize();
    let length = a.distance(b);
    let points: Vec<DVec3> = (0..SIDE.pow(3))
        .map(|index| corner + spacing * (widen(cell(index, SIDE)) + 0.5))
        .filter(|&point| point.distance(a + axis * (point - a).dot(axis).clamp(0.0, length)) < radius)
        .collect();
    let center = points.iter().sum::<DVec3>() / points.len() as f64;
    let of_point =
        |r: DVec3| DMat3::IDENTITY * r.length_squared() - DMat3::from_cols(r * r.x, r * r.y, r * r.z);
    let inertia: DMat3 = points.iter().map(|&point| of_point(point - center)).sum();
    (points.len() as f64 * spacing.element_product(), center, inertia * spacing.element_product())
}

#[test]
fn a_capsule_has_the_mass_centre_and_inertia_of_its_volume() {
    let rng = &mut rng(1);
    for length in [1e-3, 0.1, 0.5, 1.0, 2.0] {
        let a = random_vector(rng, 2.0);
        let radius: f32 = rng.random_range(0.3..0.6);
        let b = narrow(widen(a) + length * widen(random_direction(rng)));
        let offset = random_vector(rng, 1.0);
        let turn = random_tilt(rng);
        let mut world = World::new();
        let capsule = Collider::capsule(a, b, radius).density(3.0).offset(offset).rotation(rotation(turn));
        let body = spawn(&mut world, Body::dynamic(), capsule);
        let [a, b] = [a, b].map(|end| widen(offset) + turn * widen(end));
        let (volume, center, expected) = integrate(a, b, radius.into());
        assert_near(world.mass(body).unwrap(), 3.0 * volume, 0.002);
        assert_close(widen(world.center_of_mass(body).unwrap()), center, 1e-4);
        for axis in DVec3::AXES.into_iter().chain([(b - a).normalize()]) {
            assert_close(
                inertia(&world, body) * axis,
                3.0 * expected * axis,
                0.009 * (expected * axis).length(),
            );
        }
    }
}
