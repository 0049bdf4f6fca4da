//! The validation of polygons, and their mass properties.

use throng::{
    Error, PolygonFault,
    d2::{Body, Collider, Polygon, World},
};

#[test]
fn an_invalid_polygon_reports_its_fault() {
    let star: Vec<[f32; 2]> = (0..5).map(|corner| libm::sincosf(corner as f32 * 2.513).into()).collect();
    let cases: [(&[[f32; 2]], PolygonFault); 6] = [
        (&[[0.0, 0.0], [1.0, 0.0]], PolygonFault::VertexCount(2)),
        (&[[0.0; 2]; 65], PolygonFault::VertexCount(65)),
        (&[[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [0.0, 0.0]], PolygonFault::RepeatedVertex(3)),
        (&[[0.0, 0.0], [0.1, 0.1], [0.3, 0.3]], PolygonFault::Flat),
        (&[[0.0, 0.0], [4.0, 0.0], [1.0, 1.0], [0.0, 4.0]], PolygonFault::NotConvex(1)),
        (&star, PolygonFault::NotConvex(0)),
    ];
    for (vertices, fault) in cases {
        assert_eq!(Polygon::new(vertices.iter().copied()), Err(Error::InvalidPolygon(fault)));
    }
    let not_finite = Polygon::new([[0.0, 0.0], [1.0, f32::NAN], [0.0, 1.0]]);
    assert_eq!(not_finite.unwrap_err().to_string(), "polygon vertex 1: the coordinate is NaN or infinite");
}

#[test]
fn either_winding_and_collinear_vertices_are_accepted() {
    let anticlockwise: [[f32; 2]; 4] = [[0.0, 0.0], [0.1, 0.07], [0.3, 0.21], [0.0, 1.0]];
    assert_eq!(
        Polygon::new(anticlockwise.into_iter().rev()).unwrap().vertices(),
        [0, 2, 3].map(|index| anticlockwise[index])
    );
}

#[test]
fn a_right_triangle_has_the_textbook_mass() {
    let triangle = Polygon::new([[0.0, 0.0], [3.0, 0.0], [0.0, 6.0]]).unwrap();
    let mut world = World::new();
    let body = world.spawn(&Body::dynamic(), &[Collider::polygon(triangle).density(2.0)]).unwrap();
    assert_eq!(world.mass(body), Ok(18.0));
    assert_eq!(world.center_of_mass(body), Ok([1.0, 2.0]));
    assert_eq!(world.inertia(body), Ok(18.0 * (9.0 + 36.0) / 18.0));
}

#[test]
fn rounding_of_a_short_edge_never_cuts_into_a_turning_shape() {
    let square = |notch: [f32; 2]| {
        Polygon::new([[-50.0, -50.0], notch, [50.0, -50.0], [50.0, 50.0], [-50.0, 50.0]]).unwrap()
    };
    let cases: [(Collider, [f32; 2]); 3] = [
        (Collider::polygon(square([-49.999, -50.0])), [45.0, -49.8]),
        (Collider::polygon(square([-49.999, -50.0002])), [45.0, -49.8]),
        (Collider::cuboid([50.0, 1e-6]), [20.0, 0.0]),
    ];
    for (shape, inside) in cases {
        let mut world = World::new();
        let spinning = Body::kinematic().angular_velocity(1.0);
        world.spawn(&spinning, &[shape.trigger(true)]).unwrap();
        world
            .spawn(
                &spinning,
                &[Collider::ball(0.05).offset(inside), Collider::cuboid([0.05; 2]).offset(inside)],
            )
            .unwrap();
        for _ in 0..600 {
            world.step(1.0 / 60.0).unwrap();
            assert_eq!(world.stats().overlaps, 2);
        }
    }
}

#[test]
fn a_ring_closed_by_a_rounded_copy_of_its_start_is_refused() {
    let corner = |index: u8| -> [f32; 2] {
        libm::sincosf(1.3 + f32::from(index) * std::f32::consts::TAU / 6.0).into()
    };
    assert_eq!(
        Polygon::new((0..=6).map(corner)),
        Err(Error::InvalidPolygon(PolygonFault::RepeatedVertex(6)))
    );
}
