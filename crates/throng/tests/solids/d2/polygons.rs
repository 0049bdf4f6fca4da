//! Polygons and segments, which 3D does not have.

use throng::d2::Polygon;

use super::*;

#[test]
fn a_segment_of_no_length_is_refused_by_name_and_changes_nothing() {
    let (mut world, _) = world_with_floor();
    let hash = world.state_hash();
    let error = world.spawn(&body_at(0.0, 0.0), &[Collider::segment([1.0; 2], [1.0; 2])]).unwrap_err();
    assert!(error.to_string().contains("segment's length"), "{error}");
    assert_eq!(world.state_hash(), hash);
}

#[test]
fn a_capsule_has_the_mass_properties_of_a_fine_polygon_of_its_outline() {
    let vertex = |index: u8| -> [f32; 2] {
        let (sin, cos) = libm::sincosf((f32::from(index % 32) / 31.0 + f32::from(index / 32)) * PI);
        [2.0 + 0.5 * cos, 0.5 * sin + if index < 32 { 1.0 } else { -1.0 }]
    };
    let mut world = World::new();
    let polygon =
        spawn(&mut world, body_at(0.0, 0.0), Collider::polygon(Polygon::new((0..64).map(vertex)).unwrap()));
    let capsule = spawn(&mut world, body_at(0.0, 0.0), Collider::capsule([2.0, -1.0], [2.0, 1.0], 0.5));
    assert_near(world.mass(capsule).unwrap(), world.mass(polygon).unwrap(), 0.002);
    assert_near(world.inertia(capsule).unwrap(), world.inertia(polygon).unwrap(), 0.002);
    assert_eq!(world.center_of_mass(capsule).unwrap(), [2.0, 0.0]);
}
