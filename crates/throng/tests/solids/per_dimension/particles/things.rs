//! The queries and hits that see colliders and particles alike. Balls on static bodies are the reference.

use throng::Thing;

use super::{
    super::engine::{Subject, ThingHit},
    *,
};

#[test]
fn queries_see_particles_as_they_see_balls() {
    let rng = &mut rng(1);
    let (mut world, mut twin) = (World::new(), World::new());
    world.set_particle_damping(20.0).unwrap();
    for index in 0..600 {
        let particle =
            Particle::new(libm::powf(10.0, rng.random_range(-2.0..-0.7))).layers(rng.random_range(1..4));
        add_particle(
            &mut world,
            particle.position(random_vector(rng, by_dimension(8.0, 3.0))).user_data(index),
        );
    }
    run(&mut world, 240);
    add_particle(&mut world, particle_at(xy(1e5, 0.0)).user_data(600));
    assert!(world.sleeping_particle_count() > 300);
    for (id, data) in world.particles().zip(world.particle_user_data()) {
        let ball =
            Collider::ball(world.particle_radius(id).unwrap()).layers(world.particle_layers(id).unwrap());
        spawn(&mut twin, Body::fixed().position(world.particle_position(id).unwrap()).user_data(data), ball);
    }
    for data in 1000..1010 {
        let (body, collider) = (
            Body::fixed().position(random_vector(rng, 3.0)).user_data(data),
            Collider::new(random_shape(rng, 0.3)),
        );
        spawn(&mut world, body.clone(), collider.clone());
        spawn(&mut twin, body, collider);
    }

    let (mut ours, mut theirs, mut things, mut colliders, mut total) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new(), 0);
    let mut compare = |ours: &[ThingHit], theirs: &[Hit]| {
        assert_eq!(
            ours.iter().map(|hit| hit.distance).collect::<Vec<_>>(),
            theirs.iter().map(|hit| hit.distance).collect::<Vec<_>>()
        );
        for (ours, theirs) in ours.iter().zip(theirs).filter(|(hit, _)| hit.distance > 0.0) {
            assert_eq!(
                (ours.thing.user_data(), ours.point, ours.normal),
                (theirs.target.body_data, theirs.point, theirs.normal)
            );
            total += 1;
        }
    };
    for round in 0..300 {
        let filter = QueryFilter::new().mask(rng.random_range(1..4)).from_inside(rng.random());
        let (from, direction) = (
            random_vector(rng, by_dimension(9.0, 4.0)),
            if round % 5 == 0 { xy(1.0, 0.0) } else { random_direction(rng) },
        );
        let range = [2.0, 10.0, f32::INFINITY][round % 3];
        let (shape, turn) = (random_shape(rng, 0.4), random_rotation(rng));
        compare(
            world.things().cast_ray(from, direction, range, filter).unwrap().as_slice(),
            twin.cast_ray(from, direction, range, filter).unwrap().as_slice(),
        );
        compare(
            world.things().cast_shape(&shape, from, turn, direction, range, filter).unwrap().as_slice(),
            twin.cast_shape(&shape, from, turn, direction, range, filter).unwrap().as_slice(),
        );
        world.things().cast_ray_all(from, direction, range, filter, &mut ours).unwrap();
        twin.cast_ray_all(from, direction, range, filter, &mut theirs).unwrap();
        compare(&ours, &theirs);
        let count = [0, 1, 5, 1000][round % 4];
        world.things().nearest(from, count, range, filter, &mut ours).unwrap();
        twin.nearest(from, count, range, filter, &mut theirs).unwrap();
        assert!(
            ours.iter().map(|hit| hit.distance).eq(theirs.iter().map(|hit| hit.distance)),
            "round {round}"
        );
        world.things().overlap_shape(&shape, from, turn, filter, &mut things).unwrap();
        twin.overlap_shape(&shape, from, turn, filter, &mut colliders).unwrap();
        let mut both: [Vec<u64>; 2] = [
            things.iter().map(|it| it.user_data()).collect(),
            colliders.iter().map(|it| it.body_data).collect(),
        ];
        both.iter_mut().for_each(|data| data.sort_unstable());
        assert_eq!(both[0], both[1]);
    }
    assert!(total > 100, "{total}");
}

#[test]
fn one_list_gives_a_shots_hits_on_bodies_and_particles_in_order() {
    let mut world = World::new();
    for data in [3_u8, 1, 4, 2, 5] {
        let at = xy(f32::from(data), 0.0);
        if data % 2 == 0 {
            spawn(&mut world, body_at_point(at).user_data(data.into()).mass(2.0), Collider::ball(0.2));
        } else {
            add_particle(&mut world, Particle::new(0.2).position(at).user_data(data.into()).mass(2.0));
        }
    }
    spawn(
        &mut world,
        Body::kinematic().velocity(xy(600.0, 0.0)),
        Collider::ball(0.05).trigger(true).swept(true),
    );
    run(&mut world, 1);
    let hits: Vec<_> = world.swept_hits().collect();
    assert_eq!(hits.iter().map(|hit| hit.thing.user_data()).collect::<Vec<_>>(), [1, 2, 3, 4, 5]);
    for hit in hits {
        assert_eq!(matches!(hit.thing, Thing::Particle { .. }), hit.thing.user_data() % 2 == 1);
        assert_eq!(world.thing_position(hit.thing), Ok(xy(hit.thing.user_data() as f32, 0.0)));
        world.push_thing(hit.thing, xy(6.0, 0.0), hit.point).unwrap();
        assert_eq!(world.thing_velocity(hit.thing), Ok(xy(3.0, 0.0)));
        world.despawn_thing(hit.thing).unwrap();
    }
    assert_eq!((world.particle_count(), world.body_count()), (0, 1));
}

#[test]
fn debug_drawing_shows_each_particle_by_its_kind() {
    let mut world = World::new();
    let sleeper = add_particle(&mut world, particle_at(xy(9.0, 0.0)));
    run(&mut world, 60);
    let [grain, drop] =
        [particle_at(xy(1.0, 0.0)), Particle::water(RADIUS)].map(|it| add_particle(&mut world, it));
    let mut strokes = Vec::new();
    world.draw_particles(|stroke| {
        let (id, Figure::Circle { center, radius, .. }) = (stroke.particle.unwrap(), stroke.figure) else {
            panic!("{stroke:?}")
        };
        assert_eq!((center, radius), (world.particle_position(id).unwrap(), RADIUS));
        strokes.push((id, stroke.subject));
    });
    strokes.dedup();
    assert_eq!(strokes, [(sleeper, Subject::Sleeping), (grain, Subject::Particle), (drop, Subject::Water)]);
}

/// From so far away, even a double cannot tell one side of a particle from the other.
#[test]
fn a_cast_from_far_away_meets_only_the_particles_on_its_path() {
    let rng = &mut rng(2);
    for count in [2, 3000] {
        let mut world = World::new();
        for index in 0..count {
            add_particle(
                &mut world,
                Particle::new(0.1).position(xy(5.0, 4.0 * index as f32)).user_data(index),
            );
        }
        for round in 0..50 {
            let (shape, turn) = (random_shape(rng, 0.4), random_rotation(rng));
            let from = -libm::powf(10.0, rng.random_range(12.0..30.0));
            let hit = |y: f32| {
                let things = world.things();
                things.cast_shape(&shape, xy(from, y), turn, xy(1.0, 0.0), f32::INFINITY, QueryFilter::new())
            };
            assert_eq!(hit(2.0), Ok(None), "round {round}");
            let mut hits = Vec::new();
            let things = world.things();
            things
                .cast_ray_all(xy(from, 4.0), xy(1.0, 0.0), f32::INFINITY, QueryFilter::new(), &mut hits)
                .unwrap();
            assert!(
                matches!(hits[..], [ThingHit { thing: Thing::Particle { user_data: 1, .. }, .. }]),
                "{hits:?}"
            );
        }
    }
}
