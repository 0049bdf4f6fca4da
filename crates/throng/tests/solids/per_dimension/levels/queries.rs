//! Queries of levels, against the same pieces as colliders of their own.

use super::*;

/// Two worlds with the same random cells: as a tile map, and as cuboids.
fn tiles_and_cuboids(rng: &mut Pcg32) -> [World; 2] {
    let size = xyz(0.5, 0.7, 0.9);
    let cells: Vec<_> =
        cells_in([-5..5, -4..4, -3..3]).into_iter().filter(|_| rng.random_bool(0.1)).collect();
    let cuboid = |cell: &[i32; N]| {
        let center: [f32; N] = array::from_fn(|axis| (cell[axis] as f32 + 0.5) * size[axis]);
        Collider::cuboid(size.map(|side| side / 2.0)).offset(center)
    };
    let body = Body::fixed().position(random_vector(rng, 1.0)).rotation(random_rotation(rng));
    let cuboids = cells.iter().map(cuboid).collect();
    [cuboids, vec![Collider::tiles(Tiles::new(size, cells).unwrap())]].map(|colliders: Vec<_>| {
        let mut world = World::new();
        world.spawn(&body, &colliders).unwrap();
        world
    })
}

/// The answers to one query of each kind: three distances, and whether the shape overlaps.
fn answers(world: &World, rng: &mut Pcg32) -> [f32; 4] {
    let (from, aim, turn) = (random_vector(rng, 3.0), random_direction(rng), random_rotation(rng));
    let (shape, filter) = (random_shape(rng, 0.4), QueryFilter::default());
    let (mut near, mut found) = (Vec::new(), Vec::new());
    world.nearest(from, 1, 9.0, filter, &mut near).unwrap();
    world.overlap_shape(&shape, from, turn, filter, &mut found).unwrap();
    let hits = [
        world.cast_ray(from, aim, 9.0, filter).unwrap(),
        world.cast_shape(&shape, from, turn, aim, 9.0, filter).unwrap(),
        near.pop(),
    ];
    let [ray, cast, nearest] = hits.map(|hit| hit.map_or(-1.0, |hit| hit.distance));
    [ray, cast, nearest, f32::from(!found.is_empty())]
}

#[test]
fn a_tile_map_answers_as_its_cells_would() {
    for seed in 0..10 {
        let worlds = tiles_and_cuboids(&mut rng(seed));
        for query in 0..200 {
            let [expected, actual] = worlds.each_ref().map(|world| answers(world, &mut rng(query)));
            (0..4).for_each(|kind| assert_within(actual[kind], expected[kind], 1e-4));
        }
    }
}

#[test]
fn facets_answer_as_they_would_one_by_one() {
    let mut pieces = World::new();
    pieces.spawn(&Body::fixed(), &facets_of_terrain(-4.0, 4.0, 0.5, hills)).unwrap();
    for level in terrains(-4.0, 4.0, 0.5, hills) {
        let (whole, _) = world_on(&[level]);
        for query in 0..1000 {
            let [expected, actual] = [&pieces, &whole].map(|world| answers(world, &mut rng(query)));
            (0..4).for_each(|kind| assert_within(actual[kind], expected[kind], 1e-4));
        }
    }
}

#[test]
fn no_ray_slips_through_an_edge_or_a_vertex() {
    let mut rng = rng(4);
    for level in flat_levels(-4.0, 4.0) {
        let (world, _) = world_on(&[level]);
        for _ in 0..2000 {
            let [x, z] = [0; 2].map(|_| f32::from(rng.random_range(-6..=6_i8)) / 2.0);
            let from = widen(random_vector(&mut rng, 3.0)).with_y(2.0);
            let aim = widen(xyz(x, 0.0, z)) - from;
            let hit =
                world.cast_ray(narrow(from), narrow(aim), 99.0, QueryFilter::default()).unwrap().unwrap();
            assert_within(hit.distance, aim.length(), 1e-4);
        }
    }
}

#[test]
fn a_ray_that_ignores_back_faces_goes_on_past_one() {
    // The upper floor faces up, and the lower one, which is turned over, faces down.
    let floor = profile(&[[-2.0, 0.0], [2.0, 0.0]]);
    let (world, _) = world_on(&[floor.clone().offset(xy(0.0, 2.0)), floor.rotation(about_z(PI))]);
    let distance = |y: f32, aim: f32, back_faces: bool| {
        let filter = QueryFilter::default().back_faces(back_faces);
        world.cast_ray(xy(0.3, y), xy(0.0, aim), 9.0, filter).unwrap().map(|hit| hit.distance.round())
    };
    assert_eq!([distance(1.0, 1.0, true), distance(1.0, -1.0, true)], [Some(1.0); 2]);
    assert_eq!([distance(1.0, 1.0, false), distance(1.0, -1.0, false)], [None; 2]);

    let (world, _) = world_on(&[profile(&[[-2.0, 0.0], [2.0, 0.0], [2.0, 2.0], [-2.0, 2.0]])]);
    let filter = QueryFilter::default().back_faces(false);
    let hit = world.cast_ray(xy(0.3, 5.0), xy(0.0, -1.0), 9.0, filter).unwrap().unwrap();
    assert_within(hit.distance, 5.0, 1e-6);
}
