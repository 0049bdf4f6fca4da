//! The levels of 2D, for the shared tests.

use throng::d2::{Chain, Polygon};

use super::*;

/// A level through these points. If they run along x, it faces up.
pub fn profile(points: &[[f32; 2]]) -> Collider {
    Collider::chain(Chain::open(points.iter().rev().copied()).unwrap())
}

fn samples(from: f32, to: f32, step: f32, height: impl Fn(f32, f32) -> f32) -> Vec<[f32; 2]> {
    (0..=((to - from) / step) as u16)
        .map(|index| from + f32::from(index) * step)
        .map(|x| [x, height(x, 0.0)])
        .collect()
}

/// Each kind of level that can follow a `height`.
pub fn terrains(from: f32, to: f32, step: f32, height: impl Fn(f32, f32) -> f32) -> Vec<Collider> {
    vec![profile(&samples(from, to, step, height))]
}

pub fn facets_of_terrain(from: f32, to: f32, step: f32, height: impl Fn(f32, f32) -> f32) -> Vec<Collider> {
    samples(from, to, step, height).windows(2).map(|ends| Collider::segment(ends[0], ends[1])).collect()
}

/// A floor at y = 0 that repeats vertices, has tiny segments, and doubles back.
pub fn dirty_floor(rng: &mut Pcg32) -> Collider {
    let stutter =
        |[x, _]: [f32; 2]| [0.0, 0.0, 1e-6, rng.random_range(-0.3..0.3)].map(|shift| [x + shift, 0.0]);
    profile(&samples(-8.0, 8.0, 0.5, |_, _| 0.0).into_iter().flat_map(stutter).collect::<Vec<_>>())
}

/// Shapes that only 2D has, with a flat bottom and top at `half` from the origin.
pub fn other_convex_shapes(half: f32) -> Vec<Collider> {
    let hexagon = [[-0.6, -1.0], [0.6, -1.0], [1.1, 0.0], [0.6, 1.0], [-0.6, 1.0], [-1.1, 0.0]];
    vec![Collider::polygon(Polygon::new(hexagon.map(|corner| corner.map(|x| x * half))).unwrap())]
}

#[test]
fn a_closed_chain_keeps_things_in_and_a_bad_one_is_refused() {
    let mut world = World::new();
    let pen = Chain::closed([[-2.0, -2.0], [2.0, -2.0], [2.0, 2.0], [-2.0, 2.0]]).unwrap();
    spawn(&mut world, Body::fixed(), Collider::chain(pen));
    let ball = spawn(&mut world, Body::dynamic().velocity([-90.0, 37.0]), elastic(Collider::ball(0.05)));
    run(&mut world, 300);
    assert!(position(&world, ball).abs().max_element() < 2.0);
    assert_near(speed(&world, ball), libm::hypotf(90.0, 37.0), 0.01);

    let message = |vertices: &[[f32; 2]]| Chain::open(vertices.iter().copied()).unwrap_err().to_string();
    assert!(message(&[]).contains("no segment") && message(&[[1.0, 1.0]; 3]).contains("no segment"));
    assert!(message(&[[0.0, 0.0], [1.0, f32::NAN]]).contains("vertex 1"));
}
