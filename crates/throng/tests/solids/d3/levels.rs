//! The levels of 3D, for the shared tests. Each is 8 m wide along z.

use throng::d3::{ConvexHull, HeightField, Mesh};

use super::*;

type Triangle = [[f32; 3]; 3];

/// A mesh in which no two triangles share a vertex.
fn soup(triangles: &[Triangle]) -> Collider {
    let indices = (0..triangles.len() as u32).map(|index| [0, 1, 2].map(|corner| 3 * index + corner));
    Collider::mesh(Mesh::new(triangles.as_flattened().iter().copied(), indices).unwrap())
}

/// A level through these points. If they run along x, it faces up.
pub fn profile(points: &[[f32; 2]]) -> Collider {
    let strip = |ends: &[[f32; 2]]| {
        let [[a, b], [c, d]] = [ends[0], ends[1]].map(|[x, y]| [[x, y, -4.0], [x, y, 4.0]]);
        [[a, b, c], [c, b, d]]
    };
    soup(&points.windows(2).flat_map(strip).collect::<Vec<_>>())
}

fn field(from: f32, to: f32, step: f32, height: impl Fn(f32, f32) -> f32) -> HeightField {
    let [columns, rows] = [to - from, 8.0].map(|size| (size / step) as usize + 1);
    let at =
        |index: usize| height(from + (index % columns) as f32 * step, (index / columns) as f32 * step - 4.0);
    HeightField::new(columns, (0..columns * rows).map(at), [step; 2]).unwrap()
}

fn triangles(from: f32, to: f32, step: f32, height: impl Fn(f32, f32) -> f32) -> Vec<Triangle> {
    let placed = |(_, corners): (u32, Triangle)| corners.map(|[x, y, z]| [x + from, y, z - 4.0]);
    field(from, to, step, height).triangles().map(placed).collect()
}

/// Each kind of level that can follow a `height`.
pub fn terrains(from: f32, to: f32, step: f32, height: impl Fn(f32, f32) -> f32) -> Vec<Collider> {
    let field = Collider::height_field(field(from, to, step, &height)).offset([from, 0.0, -4.0]);
    vec![soup(&triangles(from, to, step, height)), field]
}

pub fn facets_of_terrain(from: f32, to: f32, step: f32, height: impl Fn(f32, f32) -> f32) -> Vec<Collider> {
    triangles(from, to, step, height).chunks(1).map(soup).collect()
}

/// A floor at y = 0 with T-junctions, slivers, repeats, mixed winding and triangles of no area.
pub fn dirty_floor(rng: &mut Pcg32) -> Collider {
    let spoil = |[a, b, c]: Triangle| {
        let fraction = [1e-6, 1e-3, 0.4][rng.random_range(0..3)];
        let split = narrow(widen(a).lerp(widen(b), fraction)).map(|x| x + rng.random_range(-1e-7..1e-7));
        [[a, split, c], [c, b, split], [a, split, b], [a, a, c], [a, split, c]]
    };
    soup(&triangles(-8.0, 8.0, 0.5, |_, _| 0.0).into_iter().flat_map(spoil).collect::<Vec<_>>())
}

/// Shapes that only 3D has, with a flat bottom at `half` below the origin. The first two have a flat top too.
pub fn other_convex_shapes(half: f32) -> Vec<Collider> {
    let corner = |index: u8| {
        let (sin, cos) = libm::sincosf(f32::from(index) * PI / 5.0);
        [cos, if index.is_multiple_of(2) { 1.0 } else { -1.0 }, sin].map(|x| x * half)
    };
    vec![
        Collider::hull(ConvexHull::new((0..10).map(corner)).unwrap()),
        Collider::cylinder(half, half),
        Collider::cone(half, half),
        Collider::cylinder(half, half).rotation(rotation(DQuat::from_rotation_x(TAU / 4.0))),
    ]
}

#[test]
fn things_fall_through_a_hole_in_a_height_field() {
    let field = HeightField::with_holes(4, [0.0; 12], [1.0, 2.0], [[1, 0]]).unwrap();
    let mut world = world_with_gravity();
    spawn(&mut world, Body::fixed(), Collider::height_field(field));
    let [over_hole, beside] = [1.0, 3.0].map(|z| spawn(&mut world, body_at_point([1.5, 1.0, z]), cube(0.6)));
    run(&mut world, 90);
    assert!(height(&world, over_hole) < -5.0);
    assert_within(height(&world, beside), 0.3, 2e-3);
}

#[test]
fn a_bad_level_is_refused_with_its_cause() {
    let corners = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0]];
    let cases = [
        (Mesh::new(corners, [[0; 3]; 0]).err(), "no triangle"),
        (Mesh::new(corners, [[0, 1, 1]]).err(), "no triangle with an area"),
        (Mesh::new(corners, [[0, 1, 2], [0, 1, 3]]).err(), "triangle 1"),
        (Mesh::new([corners[0], [f32::NAN; 3]], [[0, 1, 1]]).err(), "vertex 1"),
        (Mesh::new(corners, std::iter::repeat([0, 1, 2])).err(), "16777216"),
        (HeightField::new(3, [0.0; 7], [1.0; 2]).err(), "7 heights"),
        (HeightField::new(2, [0.0, 0.0, f32::INFINITY, 0.0], [1.0; 2]).err(), "height 2"),
        (HeightField::with_holes(2, [0.0; 4], [1.0; 2], [[1, 0]]).err(), "[1, 0]"),
    ];
    for (error, cause) in cases {
        let message = error.unwrap().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_thin_thing_that_strikes_a_corner_does_not_spin_its_way_into_a_mesh() {
    let corner = |index: usize| -> [f32; 3] { array::from_fn(|axis| [-1.0, 1.0][index >> axis & 1]) };
    let faces = [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]];
    let triangles = faces.map(|[a, b, c, d]| [[a, b, c].map(corner), [a, c, d].map(corner)]);
    let (block, mut rng) = (soup(triangles.as_flattened()), rng(9));
    for shape in [Collider::cuboid([0.3, 0.02, 0.1]), Collider::cylinder(0.006, 0.06)] {
        for throw in 0..3000 {
            let mut world = world_with_gravity();
            spawn(&mut world, Body::fixed(), block.clone());
            let away = (DVec3::ONE + widen(random_vector(&mut rng, 0.9))).normalize();
            let start = DVec3::ONE + widen(random_vector(&mut rng, 0.04)) + away * rng.random_range(0.7..1.2);
            let thrown = body_at_point(narrow(start)).velocity(narrow(away * -30.0));
            let body =
                spawn(&mut world, thrown.angular_velocity(random_vector(&mut rng, 15.0)), shape.clone());
            (0..15).for_each(|_| world.step(DT).unwrap());
            assert!(position(&world, body).abs().max_element() > 1.0, "throw {throw} of {shape:?}");
        }
    }
}
