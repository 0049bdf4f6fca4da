//! The queries from which a game builds its own character, and predicates.

use super::{
    engine::Slide,
    levels::{flat_levels, world_on},
    *,
};

fn figures() -> [Shape; 2] {
    [
        Shape::Capsule { a: xy(0.0, -0.5), b: xy(0.0, 0.5), radius: 0.4 },
        Shape::Cuboid { half_extents: xyz(0.4, 0.9, 0.4) },
    ]
}

/// A floor of each kind at y = 0, with a wall from x = 5.
fn rooms() -> impl Iterator<Item = World> {
    let wall = Collider::cuboid(xyz(1.0, 3.0, 4.0)).offset(xy(6.0, 3.0));
    flat_levels(-8.0, 8.0).into_iter().map(move |floor| world_on(&[floor, wall.clone()]).0)
}

#[test]
fn a_cast_with_a_skin_passes_along_the_ground_that_it_rests_on() {
    for world in rooms() {
        for (shape, skin) in figures().iter().flat_map(|shape| [0.0, 0.05].map(|skin| (shape, skin))) {
            let cast = |height: f32, direction| {
                world
                    .cast_shape_with_skin(
                        shape,
                        xy(0.1, height),
                        about_z(0.0),
                        direction,
                        f32::INFINITY,
                        skin,
                        QueryFilter::new(),
                    )
                    .unwrap()
            };
            for height in [0.9 + skin, 0.9, 0.88] {
                let wall = cast(height, xy(1.0, 0.0)).unwrap();
                assert_within(wall.distance, 4.5 - skin, 1e-4);
                assert_close(widen(wall.normal), -DVec3::X, 1e-4);
                assert!(cast(height, xy(-1.0, 0.3)).is_none());
            }
            for height in [0.9 + skin, 3.0] {
                let floor = cast(height, xy(0.0, -1.0)).unwrap();
                assert_within(floor.distance, height - 0.9 - skin, 1e-4);
                assert_close(widen(floor.normal), DVec3::Y, 1e-3);
            }
        }
    }
}

#[test]
fn a_cast_with_a_skin_agrees_with_a_plain_one_between_shapes_that_are_apart() {
    let (rng, mut hits) = (&mut rng(2), 0);
    for _ in 0..400 {
        let mut world = World::new();
        spawn(
            &mut world,
            Body::fixed().rotation(random_rotation(rng)),
            Collider::new(random_shape(rng, 1.0)),
        );
        let (shape, turn) = (random_shape(rng, 1.0), random_rotation(rng));
        let start = random_direction(rng).map(|part| 6.0 * part);
        let direction = narrow(widen(random_vector(rng, 1.0)) - widen(start));
        let plain = world.cast_shape(&shape, start, turn, direction, 20.0, QueryFilter::new()).unwrap();
        let skinned = world
            .cast_shape_with_skin(&shape, start, turn, direction, 20.0, 0.0, QueryFilter::new())
            .unwrap();
        if let Some(plain) = plain.filter(|hit| widen(hit.normal).dot(widen(direction).normalize()) < -0.5) {
            assert_within(skinned.unwrap().distance, plain.distance, 5e-3);
            hits += 1;
        }
    }
    assert!(hits > 100);
}

#[test]
fn the_penetrations_of_a_corner_are_its_two_sides() {
    let mut found = Vec::new();
    for world in rooms() {
        for shape in figures() {
            world
                .penetrations(&shape, xyz(4.63, 0.8, 0.1), about_z(0.0), QueryFilter::new(), &mut found)
                .unwrap();
            assert_eq!(found.len(), 2, "{found:?}");
            for (found, (depth, normal)) in found.iter().zip([(0.1, DVec3::Y), (0.03, -DVec3::X)]) {
                assert_within(found.depth, depth, 1e-4);
                assert_close(widen(found.normal), normal, 1e-3);
            }
            world.penetrations(&shape, xy(4.0, 0.95), about_z(0.0), QueryFilter::new(), &mut found).unwrap();
            assert_eq!(found, []);
        }
    }
}

#[test]
fn a_penetration_is_as_deep_as_the_reference_geometry_says() {
    let (rng, mut found) = (&mut rng(4), Vec::new());
    for _ in 0..300 {
        let mut world = World::new();
        let [own, other] = [1, 2].map(|layers| {
            let body = Body::fixed().position(random_vector(rng, 0.6)).rotation(random_rotation(rng));
            let body = spawn(&mut world, body, Collider::new(random_shape(rng, 1.0)).layers(layers));
            collider_of(&world, body)
        });
        let ((position, turn), shape) = (world.collider_pose(own).unwrap(), world.shape(own).unwrap());
        world.penetrations(shape, position, turn, QueryFilter::new().mask(2), &mut found).unwrap();
        let depth = -Hull::of(&world, own).separation(&Hull::of(&world, other));
        assert_eq!(found.len(), usize::from(depth > 0.0));
        // A deep overlap may be given a way out that is only locally the shortest.
        assert!(
            found.iter().all(|found| (depth - 1e-4..1.3 * depth + 1e-4).contains(&found.depth.into())),
            "{depth}: {found:?}"
        );
    }
}

#[test]
fn a_game_s_own_mover_falls_walks_steps_and_stops_as_a_character_does() {
    for mut world in rooms() {
        spawn(&mut world, Body::fixed().position(xy(4.0, 0.0)), Collider::cuboid(xyz(2.0, 0.25, 4.0)));
        for (shape, skin) in
            figures().into_iter().flat_map(|shape| [0.0, 0.02].map(|skin| (shape.clone(), skin)))
        {
            let (mut place, mut fall, hash) = (xy(-3.0, 2.0), 0.0, world.state_hash());
            for step in 0..240 {
                fall += GRAVITY * DT;
                let slide = Slide::by(xyz(3.0 * DT, -fall * DT, 0.3 * DT)).skin(skin);
                let slid =
                    world.move_and_slide(&shape, place, about_z(0.0), &slide, QueryFilter::new()).unwrap();
                (place, fall) = (slid.position, if slid.ground.is_some() { 0.0 } else { fall });
                assert!(step < 30 || slid.ground.is_some());
                assert!(step < 160 || slid.wall.is_some());
            }
            assert_close(widen(place), widen(xyz(4.6 - skin, 1.15 + skin, 1.2)), 2e-3);
            assert_eq!(world.state_hash(), hash);
        }
    }
}

#[test]
fn every_query_minds_a_predicate() {
    let mut world = World::new();
    let bodies = [1, 2, 3].map(|data| {
        spawn(&mut world, Body::dynamic().position(xy(data as f32, 0.0)).user_data(data), cube(0.5))
    });
    let is_last = |other: throng::Participant| other.body_data == 3;
    let (filter, ball, upright) =
        (QueryFilter::new().predicate(&is_last), Shape::Ball { radius: 0.1 }, about_z(0.0));
    let (origin, ahead) = ([0.0; N], xy(1.0, 0.0));
    let (mut nearest, mut overlaps, mut depths) = (Vec::new(), Vec::new(), Vec::new());
    world.nearest(origin, 3, 9.0, filter, &mut nearest).unwrap();
    world.overlap_box([-9.0; N], [9.0; N], filter, &mut overlaps).unwrap();
    world.penetrations(&Shape::Ball { radius: 9.0 }, origin, upright, filter, &mut depths).unwrap();
    let hits = [
        world.cast_ray(origin, ahead, 9.0, filter).unwrap(),
        world.cast_shape(&ball, origin, upright, ahead, 9.0, filter).unwrap(),
        world.cast_shape_with_skin(&ball, origin, upright, ahead, 9.0, 0.0, filter).unwrap(),
        world.move_and_slide(&ball, origin, upright, &Slide::by(xy(9.0, 0.0)), filter).unwrap().wall,
    ];
    let found = hits
        .into_iter()
        .flatten()
        .chain(nearest)
        .map(|hit| hit.target)
        .chain(overlaps)
        .chain(depths.iter().map(|it| it.target));
    assert_eq!(found.map(|target| target.body).collect::<Vec<_>>(), [bodies[2]; 7]);
}
