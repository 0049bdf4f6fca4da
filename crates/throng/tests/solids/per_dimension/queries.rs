//! Queries, checked by applying the slow reference to every collider.

use throng::Participant;

use super::*;

const ALL: QueryFilter = QueryFilter::new();

/// Scenes are scaled by this factor, so that a query finds about as many colliders in either dimension.
const SCALE: f32 = by_dimension(1.0, 0.4);

fn spawn_random_body(world: &mut World, rng: &mut Pcg32, extent: f32) -> BodyId {
    let kind = [BodyKind::Static, BodyKind::Kinematic][rng.random_range(0..2)];
    let velocity =
        if kind == BodyKind::Kinematic && rng.random() { random_vector(rng, 1.0) } else { [0.0; N] };
    let body = Body::new(kind).position(random_vector(rng, extent)).rotation(random_rotation(rng));
    let collider = Collider::new(random_shape(rng, 1.0)).offset(random_vector(rng, 0.5));
    spawn(
        world,
        body.velocity(velocity),
        collider.layers(rng.random_range(1..4)).trigger(rng.random_bool(0.2)),
    )
}

/// Edits a world at random. After each edit, calls `check` with a filter and the colliders that pass it.
fn with_random_worlds(
    seed: u64,
    mut check: impl FnMut(&mut Pcg32, &World, QueryFilter, &[(ColliderId, Hull)]),
) {
    let mut world = World::new();
    let rng = &mut rng(seed);
    let mut bodies: Vec<BodyId> = (0..60).map(|_| spawn_random_body(&mut world, rng, 8.0 * SCALE)).collect();
    for _ in 0..400 {
        let index: usize = rng.random_range(0..bodies.len());
        match rng.random_range(0..6) {
            0 => world
                .despawn(bodies[index])
                .map(|()| bodies[index] = spawn_random_body(&mut world, rng, 8.0 * SCALE)),
            1 => world.set_position(bodies[index], random_vector(rng, 8.0 * SCALE)),
            2 => world.set_shape(collider_of(&world, bodies[index]), random_shape(rng, 1.0)),
            3 => world.set_body_enabled(bodies[index], rng.random_bool(0.7)),
            _ => world.step(DT),
        }
        .unwrap();
        let mask: u32 = rng.random_range(1..4);
        let triggers: bool = rng.random();
        let seen = bodies
            .iter()
            .filter(|&&body| !bodies[..3].contains(&body) && world.is_body_enabled(body).unwrap())
            .map(|&body| collider_of(&world, body));
        let seen = seen.filter(|&collider| {
            world.layers(collider).unwrap() & mask != 0 && (triggers || !world.is_trigger(collider).unwrap())
        });
        let hulls: Vec<(ColliderId, Hull)> =
            seen.map(|collider| (collider, Hull::of(&world, collider))).collect();
        check(
            rng,
            &world,
            ALL.mask(mask).triggers(triggers).excluding(bodies[0]).excluding_all(&bodies[1..3]),
            &hulls,
        );
    }
}

/// The sorted distances along `translation` at which `cast_shape` meets the colliders, or `None` if it grazes
/// one.
fn distances(cast_shape: &Hull, translation: [f32; N], hulls: &[(ColliderId, Hull)]) -> Option<Vec<f64>> {
    let sweeps: Vec<(f64, Option<f64>)> =
        hulls.iter().map(|(_, hull)| hull.sweep(cast_shape, widen(translation))).collect();
    let mut distances: Vec<f64> =
        sweeps.iter().filter_map(|(_, fraction)| Some((*fraction)? * widen(translation).length())).collect();
    distances.sort_by(f64::total_cmp);
    sweeps.iter().all(|(least, _)| !(1e-9..1e-4).contains(&least.abs())).then_some(distances)
}

#[test]
fn ray_casts_match_the_reference() {
    let mut hits = Vec::new();
    let mut total = 0;
    with_random_worlds(1, |rng, world, filter, hulls| {
        let origin = random_vector(rng, 9.0 * SCALE);
        let translation = random_vector(rng, 15.0 * SCALE);
        let Some(expected) = distances(&Hull::point(origin), translation, hulls) else { return };
        world
            .cast_ray_all(origin, translation, widen(translation).length() as f32, filter, &mut hits)
            .unwrap();
        assert_eq!(hits.len(), expected.len());
        hits.iter().zip(expected).for_each(|(hit, distance)| assert_within(hit.distance, distance, 1e-3));
        hits.iter().for_each(|hit| {
            Hull::of(world, hit.target.collider).check_hit(hit, &Hull::point(origin), translation)
        });
        assert_eq!(
            world.cast_ray(origin, translation, widen(translation).length() as f32, filter).unwrap().as_ref(),
            hits.first()
        );
        total += hits.len();
    });
    assert!(total > 200, "{total}");
}

#[test]
fn shape_casts_match_the_reference() {
    let mut total = 0;
    with_random_worlds(2, |rng, world, filter, hulls| {
        let shape = random_shape(rng, 0.5);
        let position = random_vector(rng, 9.0 * SCALE);
        let turn = random_rotation(rng);
        let cast_shape = Hull::new(&shape, position, turn);
        let translation = random_vector(rng, 8.0 * SCALE);
        let Some(expected) = distances(&cast_shape, translation, hulls) else { return };
        let hit = world
            .cast_shape(&shape, position, turn, translation, widen(translation).length() as f32, filter)
            .unwrap();
        assert_eq!(hit.is_some(), !expected.is_empty());
        if let Some(hit) = hit {
            assert_within(hit.distance, expected[0], 1e-3);
            Hull::of(world, hit.target.collider).check_hit(&hit, &cast_shape, translation);
            total += usize::from(hit.distance > 0.0);
        }
    });
    assert!(total > 80, "{total}");
}

#[test]
fn overlap_and_nearest_queries_match_the_reference() {
    let mut found = Vec::new();
    let mut hits = Vec::new();
    let mut total = 0;
    with_random_worlds(3, |rng, world, filter, hulls| {
        let mut compare = |found: &[Participant], query_shape: Hull| {
            let mut expected: Vec<ColliderId> = hulls
                .iter()
                .filter(|(_, hull)| hull.separation(&query_shape) <= 0.0)
                .map(|(id, _)| *id)
                .collect();
            expected.sort_by_key(|collider| collider.index());
            assert_eq!(found.iter().map(|found| found.collider).collect::<Vec<_>>(), expected);
            total += found.len();
        };
        let point = random_vector(rng, 8.0 * SCALE);
        let shape = random_shape(rng, 2.0);
        world.overlap_point(point, filter, &mut found).unwrap();
        compare(&found, Hull::point(point));
        let half_extents = xyz(2.0, 1.0, 0.5);
        let [min, max] = [-1.0, 1.0].map(|side| narrow(widen(point) + side * widen(half_extents)));
        world.overlap_box(min, max, filter, &mut found).unwrap();
        compare(&found, Hull::new(&Shape::Cuboid { half_extents }, point, about_z(0.0)));
        let turn = rotation(random_tilt(rng) * quaternion(about_z(1.0)));
        world.overlap_shape(&shape, point, turn, filter, &mut found).unwrap();
        compare(&found, Hull::new(&shape, point, turn));

        let count: usize = rng.random_range(0..9);
        let range = [3.0 * SCALE, f32::INFINITY][rng.random_range(0..2)];
        world.nearest(point, count, range, filter, &mut hits).unwrap();
        let mut separations: Vec<f64> = hulls
            .iter()
            .map(|(_, hull)| hull.separation(&Hull::point(point)))
            .filter(|&separation| separation <= range.into())
            .collect();
        separations.sort_by(f64::total_cmp);
        assert_eq!(hits.len(), count.min(separations.len()));
        for (hit, separation) in hits.iter().zip(separations) {
            assert_within(hit.distance, separation.clamp(0.0, f64::MAX), 1e-4);
            assert_within(widen(hit.point).distance(widen(point)), hit.distance, 1e-4);
        }
    });
    assert!(total > 500, "{total}");
}

#[test]
fn edits_between_queries_cause_no_rebuild_and_steps_without_queries_build_no_tree() {
    let mut world = World::new();
    let bodies: Vec<BodyId> =
        (0..20_000_u16).map(|x| spawn(&mut world, body_at(f32::from(x) * 2.0, 0.0), unit_box())).collect();
    for (x, &body) in (0..1000_u16).map(|x| f32::from(x) * 2.0).zip(&bodies) {
        let look = |world: &World| {
            world.cast_ray(xy(x, 5.0), xy(0.0, -1.0), 9.0, ALL).unwrap().map(|hit| hit.target.body)
        };
        assert_eq!(look(&world), Some(body));
        if body.index() % 2 == 0 { world.set_position(body, xy(x, 50.0)) } else { world.despawn(body) }
            .unwrap();
        assert_eq!(look(&world), None);
    }
    assert_eq!([0; 2].map(|_| (run(&mut world, 1), world.stats().query_tree_builds).1), [1, 0]);
}

#[test]
fn several_threads_can_query_at_once() {
    let mut world = World::new();
    let rng = &mut rng(4);
    (0..3000).for_each(|_| _ = spawn_random_body(&mut world, rng, by_dimension(50.0, 12.0)));
    run(&mut world, 1);
    let fan = || -> Vec<Option<Hit>> {
        (0..200_u8)
            .map(|x| {
                world
                    .cast_ray(
                        xy(0.0, by_dimension(60.0, 14.0)),
                        xyz(f32::from(x) - 100.0, -100.0, f32::from(x % 50) - 25.0),
                        f32::INFINITY,
                        ALL,
                    )
                    .unwrap()
            })
            .collect()
    };
    let fans =
        std::thread::scope(|scope| [0; 4].map(|_| scope.spawn(fan)).map(|thread| thread.join().unwrap()));
    assert!(fans.iter().all(|hits| *hits == fan() && hits.iter().flatten().count() > 150));
}

#[test]
fn a_parallel_ray_misses_and_one_from_inside_hits_at_once() {
    for kind in 0..KINDS {
        let mut world = World::new();
        let collider = if kind == 3 {
            thin_floor(-1.0, 1.0)
        } else {
            Collider::new(shape_of_kind(&mut rng(1), kind, 0.9))
        };
        spawn(&mut world, Body::fixed(), collider);
        assert_eq!(world.cast_ray(xy(-5.0, 1.0), xy(1.0, 0.0), 10.0, ALL).unwrap(), None);
        let hit = world.cast_ray([0.0; N], xy(0.0, 3.0), 10.0, ALL).unwrap().unwrap();
        assert_eq!((hit.distance, hit.point, hit.normal), (0.0, [0.0; N], xy(0.0, -1.0)));
        assert_eq!(world.cast_ray([0.0; N], xy(0.0, 3.0), 10.0, ALL.from_inside(false)).unwrap(), None);
    }
}

#[test]
fn a_capsule_cast_at_one_degree_gets_the_normal_of_the_wall() {
    let (world, _) = world_with_floor();
    let capsule = Shape::Capsule { a: xy(0.0, -0.5), b: xy(0.0, 0.5), radius: 0.25 };
    let (sin, cos) = libm::sincosf(PI / 180.0);
    let hit =
        world.cast_shape(&capsule, xy(0.0, 1.0), about_z(0.0), xy(cos, -sin), 100.0, ALL).unwrap().unwrap();
    assert_eq!(hit.normal, xy(0.0, 1.0));
    assert_near(hit.distance, 0.25 / sin, 1e-5);
}

#[test]
fn exclusions_add_up_and_too_many_are_refused() {
    let mut world = World::new();
    let row: Vec<BodyId> = (1..=30)
        .map(|x| spawn(&mut world, Body::fixed().position(xy(x as f32, 0.0)), Collider::ball(0.2)))
        .collect();
    let first =
        |filter| world.cast_ray([0.0; N], xy(1.0, 0.0), 99.0, filter).map(|hit| hit.unwrap().target.body);
    let one_by_one = |count: usize| row[..count].iter().copied().fold(ALL, QueryFilter::excluding);
    for count in 0..=16 {
        assert_eq!(first(one_by_one(count)), Ok(row[count]));
    }
    let full = row[16..28].chunks(3).fold(one_by_one(16), QueryFilter::excluding_all);
    assert_eq!(first(full), Ok(row[28]));

    let mut hits = Vec::new();
    let mut found = Vec::new();
    world.nearest([0.0; N], 3, 99.0, full, &mut hits).unwrap();
    world.overlap_point(xy(30.0, 0.0), full, &mut found).unwrap();
    for overfull in [one_by_one(17), full.excluding_all(&row[28..29])] {
        let outcomes = [
            first(overfull).map(drop),
            world.cast_ray_all([0.0; N], xy(1.0, 0.0), 99.0, overfull, &mut hits),
            world.nearest([0.0; N], 3, 99.0, overfull, &mut hits),
            world.overlap_point([0.0; N], overfull, &mut found),
        ];
        assert_eq!(outcomes, [const { Err(Error::TooManyExclusions) }; 4]);
        assert_eq!((hits.len(), found.len()), (2, 1));
    }
}

#[test]
fn many_rays_at_once_find_what_each_finds_alone() {
    let (mut world, rng) = (World::new(), &mut rng(12));
    (0..300).for_each(|_| _ = spawn_random_body(&mut world, rng, 30.0 * SCALE));
    run(&mut world, 1);
    let ray = |_| engine::Ray::new(random_vector(rng, 30.0 * SCALE), random_vector(rng, 1.0), 5.0);
    let (mut rays, mut hits): (Vec<_>, _) = ((0..3000).map(ray).collect(), vec![None; 7]);
    world.cast_rays(&rays, ALL.mask(1), &mut hits).unwrap();
    let alone = |ray: &engine::Ray| world.cast_ray(ray.origin, ray.direction, 5.0, ALL.mask(1)).unwrap();
    assert!(hits == rays.iter().map(alone).collect::<Vec<_>>());
    assert!((100..2900).contains(&hits.iter().flatten().count()));

    rays[1234].direction = [0.0; N];
    let error = world.cast_rays(&rays, ALL, &mut hits).unwrap_err();
    assert!(matches!(error, throng::Error::InItem { index: 1234, .. }) && hits.len() == 3000, "{error}");
}
