//! Each event is seen once, whatever the number of steps in a frame.

use super::*;

#[derive(Resource, Default)]
struct Seen {
    in_update: Vec<(&'static str, Entity, Entity)>,
    in_fixed_update: Vec<(&'static str, Entity, Entity)>,
    by_observers: Vec<(&'static str, Entity, Entity)>,
}

fn read(
    starts: &mut MessageReader<CollisionStart>,
    ends: &mut MessageReader<CollisionEnd>,
) -> Vec<(&'static str, Entity, Entity)> {
    let starts = starts.read().map(|event| ("start", event.collider1, event.collider2));
    starts.chain(ends.read().map(|event| ("end", event.collider1, event.collider2))).collect()
}

fn watched() -> Game {
    let mut game = Game::of(PhysicsPlugins::default());
    type Readers<'w, 's> = (MessageReader<'w, 's, CollisionStart>, MessageReader<'w, 's, CollisionEnd>);
    (game.0.init_resource::<Seen>())
        .add_systems(Update, |mut seen: ResMut<Seen>, (mut starts, mut ends): Readers| {
            seen.in_update.extend(read(&mut starts, &mut ends));
        })
        .add_systems(FixedUpdate, |mut seen: ResMut<Seen>, (mut starts, mut ends): Readers| {
            seen.in_fixed_update.extend(read(&mut starts, &mut ends));
        });
    game
}

fn observe(game: &mut Game, entity: Entity) {
    game.entity(entity)
        .observe(|event: On<CollisionStart>, mut seen: ResMut<Seen>| {
            seen.by_observers.push(("start", event.collider1, event.collider2));
        })
        .observe(|event: On<CollisionEnd>, mut seen: ResMut<Seen>| {
            seen.by_observers.push(("end", event.collider1, event.collider2));
        });
}

const PATTERNS: [&[u32]; 5] = [&[1], &[5], &[0, 0, 0, 1], &[0, 5, 0, 0, 0, 1], &[0, 1, 5]];

#[test]
fn a_passage_through_sensors_is_seen_once() {
    for pattern in PATTERNS {
        let mut game = watched();
        let gates = [1.0, 2.0, 3.0].map(|x| game.spawn((block(0.2, 9.0), Sensor, at(x, 0.0))));
        let runner = game.spawn((RigidBody::Kinematic, ball(0.1), LinearVelocity(v(12.0, 0.0))));
        observe(&mut game, runner);
        pattern.iter().cycle().take(120).for_each(|&steps| game.steps(steps));

        let expected: Vec<_> =
            gates.iter().flat_map(|&gate| [("start", gate, runner), ("end", gate, runner)]).collect();
        let sorted = |mut list: Vec<_>| {
            list.sort();
            list
        };
        let seen = game.world().remove_resource::<Seen>().unwrap();
        assert_eq!(sorted(seen.in_update), sorted(expected.clone()));
        assert_eq!(seen.in_fixed_update, expected);
        assert_eq!(
            seen.by_observers,
            expected.iter().map(|&(what, gate, _)| (what, runner, gate)).collect::<Vec<_>>()
        );
    }
}

#[test]
fn a_despawn_gives_one_end_that_names_it() {
    for pattern in PATTERNS {
        for (is_sensor, rest) in [(false, 2), (false, 90), (true, 2), (true, 90)] {
            let mut game = watched();
            let floor = game.floor();
            let body = game
                .spawn((if is_sensor { RigidBody::Kinematic } else { RigidBody::Dynamic }, at(0.0, 0.499)));
            let limb = game.spawn((ball(0.5), ChildOf(body)));
            if is_sensor {
                game.entity(limb).insert(Sensor);
            }
            observe(&mut game, floor);
            game.steps(rest);
            game.entity(body).despawn();
            // Bevy forgets a removal after two frames, and gives the index out again.
            (0..4).for_each(|_| game.steps(0));
            game.spawn((RigidBody::Static, ball(0.5), at(0.0, 9.0)));
            pattern.iter().cycle().take(12).for_each(|&steps| game.steps(steps));

            let seen = game.world().remove_resource::<Seen>().unwrap();
            let pair = if is_sensor { (limb, floor) } else { (floor, limb) };
            assert_eq!(seen.in_update, [("start", pair.0, pair.1), ("end", pair.0, pair.1)]);
            assert_eq!(seen.in_fixed_update, seen.in_update);
            assert_eq!(seen.by_observers, [("start", floor, limb), ("end", floor, limb)]);
            assert_eq!(game.physics().body_count(), 2);
        }
    }
}

#[test]
fn an_observer_may_despawn_and_push() {
    let mut game = watched();
    let coin = game.spawn((ball(1.0), Sensor));
    let players = [0.0, 1.0].map(|x| game.spawn((RigidBody::Kinematic, ball(0.1), at(x, 0.0))));
    game.entity(coin).observe(
        |event: On<CollisionStart>, mut all: Query<&mut LinearVelocity>, mut commands: Commands| {
            all.get_mut(event.body2.unwrap()).unwrap().y += 60.0;
            commands.entity(event.collider1).despawn();
        },
    );
    game.steps(2);
    let heights = players.map(|player| game.physics().position(game.body(player)).unwrap()[1]);
    assert!((heights[0] - 1.0).abs() < 1e-4 && heights[1] == 0.0);
    assert_eq!(game.world().resource::<Seen>().in_update.len(), 4);
}

#[test]
fn an_impact_has_its_speed_and_each_side_its_normal() {
    let mut game = Game::new();
    game.0.insert_resource(Gravity::ZERO).init_resource::<Impacts>();
    #[derive(Resource, Default)]
    struct Impacts(Vec<(Entity, Impact)>);
    game.0.add_observer(|event: On<CollisionStart>, mut impacts: ResMut<Impacts>| {
        impacts.0.push((event.collider1, event.impact.unwrap()));
    });
    let floor = game.floor();
    let body = game.spawn((RigidBody::Dynamic, ball(0.5), LinearVelocity(v(0.0, -3.0)), at(0.0, 1.0)));
    game.steps(30);
    let [(first, up), (second, down)] = game.world().resource::<Impacts>().0[..] else { panic!() };
    assert_eq!((first, second, up.normal, down.normal), (floor, body, v(0.0, 1.0), v(0.0, -1.0)));
    assert!((up.speed - 3.0).abs() < 1e-3);
}

#[test]
fn colliding_entities_follow_the_contacts() {
    let mut game = Game::new();
    let floor = game.floor();
    let zone = game.spawn((ball(1.0), Sensor, at(0.0, 1.5), CollidingEntities::default()));
    let body = game.spawn((RigidBody::Dynamic, at(0.0, 0.5), CollidingEntities::default()));
    let limb = game.spawn((block(1.0, 1.0), ChildOf(body)));
    let list = |game: &Game, entity| {
        game.get::<CollidingEntities>(entity).iter().copied().collect::<std::collections::BTreeSet<_>>()
    };
    game.steps(90);
    assert_eq!((list(&game, zone), list(&game, body)), ([limb].into(), [floor, zone].into()));
    game.edit::<Transform>(body).translation.x = 9.0;
    game.steps(2);
    assert_eq!((list(&game, zone), list(&game, body)), ([].into(), [floor].into()));
}

#[test]
fn a_particle_enters_and_leaves_a_sensor() {
    let mut game = Game::new();
    let zone = game.spawn((block(4.0, 1.0), Sensor, at(0.0, -2.0)));
    let particle = game.physics_mut().spawn_particle(&engine::Particle::new(0.1).user_data(7)).unwrap();
    game.steps(60);
    let enters: Vec<_> = game.world().resource_mut::<Messages<ParticleEnter>>().drain().collect();
    assert_eq!(
        enters.iter().map(|e| (e.sensor, e.particle, e.user_data)).collect::<Vec<_>>(),
        [(zone, particle, 7)]
    );
    assert_eq!(game.world().resource::<Messages<ParticleExit>>().len(), 1);
}

#[test]
fn queries_name_entities_and_obey_their_filter() {
    let mut game = Game::new();
    let player = game.spawn((RigidBody::Kinematic, children![ball(0.5)]));
    let mist = game.spawn((ball(0.5), Sensor, at(2.0, 0.0)));
    let glass = game.spawn((ball(0.5), CollisionLayers::new(2, u32::MAX), at(4.0, 0.0)));
    let wall = game.spawn((RigidBody::Static, block(1.0, 1.0), at(6.0, 0.0)));
    game.steps(0);
    let others = SpatialQueryFilter::from_excluded_entities([player]);
    game.query(|query| {
        let first =
            |filter: &SpatialQueryFilter| query.cast_ray(Vector::ZERO, Direction::X, 9.0, filter).unwrap();
        assert_eq!((first(&default()).body, first(&default()).distance), (Some(player), 0.0));
        assert_eq!(first(&SpatialQueryFilter::DEFAULT.from_outside()).entity, glass);
        assert_eq!(first(&others.clone().with_sensors()).entity, mist);
        let hit = first(&others.clone().with_mask(1));
        assert_eq!((hit.entity, hit.distance, hit.normal), (wall, 5.5, v(-1.0, 0.0)));
        assert_eq!(query.ray_hits(Vector::ZERO, Direction::X, 9.0, &others).len(), 2);
        let hit = query.cast_shape(&ball(0.5), Vector::ZERO, NO_TURN, Direction::X, 9.0, &others).unwrap();
        assert!(hit.entity == glass && (hit.distance - 3.0).abs() < 1e-3);
        assert_eq!(query.shape_intersections(&ball(0.6), v(5.0, 0.0), NO_TURN, &others), [glass, wall]);
        assert_eq!(query.aabb_intersections(v(5.0, -1.0), v(9.0, 1.0), &others), [wall]);
    });
}
