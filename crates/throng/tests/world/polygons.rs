//! What makes a polygon, and what it weighs.

use throng::{
    Error, PolygonFault,
    d2::{Body, Collider, Polygon, Shape, World},
};

#[test]
fn a_fault_is_named() {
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
fn either_winding_and_vertices_in_a_row_are_fine() {
    let anticlockwise: [[f32; 2]; 4] = [[0.0, 0.0], [0.1, 0.07], [0.3, 0.21], [0.0, 1.0]];
    assert_eq!(Polygon::new(anticlockwise.into_iter().rev()).unwrap().vertices(), anticlockwise);
}

#[test]
fn a_right_triangle_has_the_textbook_mass() {
    let triangle = Polygon::new([[0.0, 0.0], [3.0, 0.0], [0.0, 6.0]]).unwrap();
    let mut world = World::new();
    let body =
        world.spawn(&Body::dynamic(), &[Collider::new(Shape::Polygon(triangle)).density(2.0)]).unwrap();
    assert_eq!(world.mass(body), Ok(18.0));
    assert_eq!(world.center_of_mass(body), Ok([1.0, 2.0]));
    assert_eq!(world.inertia(body), Ok(18.0 * (9.0 + 36.0) / 18.0));
}
