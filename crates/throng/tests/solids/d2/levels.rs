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

#[test]
fn the_pieces_of_a_concave_polygon_cover_it_once() {
    let mut rng = rng(5);
    for case in 0..100_u16 {
        let count = 5 + 3 * case;
        let star = |corner: u16| {
            let (sin, cos) = libm::sincosf(2.0 * PI * f32::from(corner) / f32::from(count));
            let radius = rng.random_range(1.5..4.0);
            [radius * cos, radius * sin * [1.0, -1.0][usize::from(case % 2)]]
        };
        let mut outline: Vec<_> = (0..count).map(star).collect();
        outline.push(outline[0]);
        let hole = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]];
        let pieces = Polygon::decompose_with_holes(outline.iter().copied(), [hole]).unwrap();
        assert!(pieces.len() < outline.len() + 2);

        let mut world = World::new();
        let colliders: Vec<_> = pieces.into_iter().map(|it| Collider::polygon(it).density(1.0)).collect();
        let body = world.spawn(&Body::dynamic(), &colliders).unwrap();
        let area: f32 = outline.windows(2).map(|it| (it[0][0] * it[1][1] - it[0][1] * it[1][0]) / 2.0).sum();
        assert_near(world.mass(body).unwrap(), area.abs() - 1.0, 1e-4);
        for _ in 0..50 {
            let ([x, y], mut found) = (random_vector(&mut rng, 4.0), Vec::new());
            let crosses = |[a, b]: [[f32; 2]; 2]| {
                (a[1] > y) != (b[1] > y) && x < a[0] + (y - a[1]) / (b[1] - a[1]) * (b[0] - a[0])
            };
            let crossings = outline.windows(2).filter(|it| crosses([it[0], it[1]])).count();
            world.overlap_point([x, y], QueryFilter::default(), &mut found).unwrap();
            assert_eq!(found.len(), crossings % 2 * usize::from(x.abs() > 0.5 || y.abs() > 0.5));
        }
    }
}

#[test]
fn an_outline_that_crosses_itself_is_refused() {
    let bow = Polygon::decompose([[0.0, 0.0], [1.0, 1.0], [1.0, 0.0], [0.0, 1.0]]).unwrap_err().to_string();
    assert!(bow.contains("vertex 0 and from vertex 2"), "{bow}");
    let triangle = |x: f32| [[x, 0.0], [x + 1.0, 0.0], [x, 1.0]];
    let stray = Polygon::decompose_with_holes(triangle(0.0), [triangle(5.0)]).unwrap_err().to_string();
    assert!(stray.contains("hole"), "{stray}");
}

#[test]
fn a_particle_that_is_placed_in_the_tip_of_a_chain_stays_in_it() {
    for (half_width, start) in
        [0.2, 0.5, 1.2].into_iter().flat_map(|it| [[0.0, 0.15], [0.005, 0.1]].map(|at| (it, at)))
    {
        let mut world = World::new();
        world.set_gravity([0.0, -10.0]).unwrap();
        let funnel = Chain::open([[-half_width, 2.0], [0.0, 0.0], [half_width, 2.0]]).unwrap();
        world.spawn(&Body::fixed(), &[Collider::chain(funnel)]).unwrap();
        let particle = world.spawn_particle(&engine::Particle::new(0.1).position(start)).unwrap();
        (0..60).for_each(|_| world.step(1.0 / 60.0).unwrap());
        let [x, y] = world.particle_position(particle).unwrap();
        assert!(x.abs() < half_width * y / 2.0, "{half_width}, {start:?}: {x}, {y}");
    }
}
