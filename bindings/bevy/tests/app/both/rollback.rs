//! The same hashes as without Bevy, and going back to a snapshot.

use bevy_throng::throng;
use engine::Snapshot;

use super::*;

/// A floor, a heap, a hammer on a hinge, a character and a zone. Returns the bodies.
fn scene(game: &mut Game) -> Vec<Entity> {
    let mut bodies = vec![game.floor()];
    for index in 0..30 {
        let place = at(0.3 * (index % 5) as f32, 0.6 + 1.1 * index as f32);
        let shape = if index % 2 == 0 { ball(0.5) } else { block(1.0, 1.0) };
        bodies.push(game.spawn((
            RigidBody::Dynamic,
            shape,
            Restitution::new(0.2),
            LinearVelocity(v(0.1, 0.0)),
            place,
        )));
    }
    let head = (block(1.0, 0.5), ColliderDensity(8.0), at(1.5, 0.0));
    let hammer = game.spawn((
        RigidBody::Dynamic,
        block(2.0, 0.25),
        AngularDamping(0.1),
        at(9.0, 5.0),
        children![head],
    ));
    game.spawn(
        Joint::revolute(bodies[0], hammer).with_anchor(v(8.0, 5.0)).with_motor(Motor::speed(1.0, 50.0)),
    );
    let walker = Character { walk: v(1.0, 0.0), ..default() };
    bodies.extend([hammer, game.spawn((walker, Collider::capsule(0.4, 1.0), Mass(70.0), at(-3.0, 0.9)))]);
    bodies.push(game.spawn((RigidBody::Kinematic, ball(2.0), Sensor)));
    bodies
}

fn plain_scene() -> (engine::World, Vec<BodyId>) {
    use engine::{Body, Collider, Joint};
    let block = |width: f32, height: f32| Collider::cuboid(0.5 * flat(Vec3::new(width, height, width)));
    let mut world = engine::World::new();
    world.set_gravity(v(0.0, -9.81)).unwrap();
    let mut bodies = vec![(Body::fixed().position(v(0.0, -0.5)), vec![block(200.0, 1.0)])];
    for index in 0..30 {
        let body = Body::dynamic().position(v(0.3 * (index % 5) as f32, 0.6 + 1.1 * index as f32));
        let shape = if index % 2 == 0 { Collider::ball(0.5) } else { block(1.0, 1.0) };
        bodies.push((body.velocity(v(0.1, 0.0)), vec![shape.restitution(0.2)]));
    }
    let head = block(1.0, 0.5).density(8.0).offset(v(1.5, 0.0));
    bodies.push((Body::dynamic().position(v(9.0, 5.0)).angular_damping(0.1), vec![block(2.0, 0.25), head]));
    let walker = Body::character().position(v(-3.0, 0.9)).mass(70.0).walk(v(1.0, 0.0));
    bodies.push((walker, vec![Collider::capsule(v(0.0, -0.5), v(0.0, 0.5), 0.4)]));
    bodies.push((Body::kinematic(), vec![Collider::ball(2.0).trigger(true)]));
    let bodies = world.spawn_many(&bodies).unwrap();
    let hinge =
        Joint::revolute(bodies[0], bodies[31]).anchor(v(8.0, 5.0)).motor(throng::Motor::speed(1.0, 50.0));
    world.add_joint(&hinge).unwrap();
    (world, bodies)
}

fn assert_entities_follow(game: &Game, bodies: &[Entity]) {
    for &entity in bodies {
        let (physics, body) = (game.physics(), game.body(entity));
        assert!(game.position(entity).distance(physics.position(body).unwrap().into()) < 1e-5);
        assert_eq!(game.get::<LinearVelocity>(entity).to_array(), physics.velocity(body).unwrap());
    }
}

#[test]
fn the_hash_is_that_of_the_engine_alone_at_any_frame_rate() {
    for frame in [0.3, 1.0, 4.7] {
        let (mut plain, ids) = plain_scene();
        let mut game = Game::of(PhysicsPlugins::default());
        let bodies = scene(&mut game);
        game.0.add_systems(
            FixedUpdate,
            move |mut commands: Commands, mut forces: Query<&mut Forces>, mut step: Local<u32>| {
                *step += 1;
                match *step {
                    40 => forces.get_mut(bodies[3]).unwrap().apply_linear_impulse(v(3.0, 1.0)),
                    60 => commands.entity(bodies[5]).despawn(),
                    80 => drop(commands.entity(bodies[7]).insert(LinearVelocity(v(-2.0, 5.0)))),
                    _ => {}
                }
            },
        );
        let mut taken = 0;
        while taken < 300 {
            game.frame(frame);
            while taken < (game.time().elapsed_secs() / DT).round() as u32 {
                taken += 1;
                match taken {
                    40 => plain.apply_impulse(ids[3], v(3.0, 1.0)).unwrap(),
                    60 => plain.despawn(ids[5]).unwrap(),
                    80 => plain.set_velocity(ids[7], v(-2.0, 5.0)).unwrap(),
                    _ => {}
                }
                plain.step(DT).unwrap();
            }
            assert_eq!(game.physics().state_hash(), plain.state_hash(), "after {taken} steps");
        }
    }
}

#[test]
fn a_restored_world_goes_on_to_the_same_hash() {
    let mut game = Game::of(PhysicsPlugins::default());
    let mut bodies = scene(&mut game);
    let root = game.spawn(at(20.1, 0.7).with_rotation(turn(Vec3::splat(0.4))).with_scale(Vec3::splat(1.3)));
    bodies.push(game.spawn((RigidBody::Dynamic, block(1.0, 1.0), at(3.0, 9.0), ChildOf(root))));
    game.frame(50.5);
    let snapshot = Snapshot::of(game.physics());
    game.steps(400);
    let hash = game.physics().state_hash();

    game.physics_mut().restore(&snapshot).unwrap();
    game.steps(0);
    assert_eq!(game.physics().state_hash(), snapshot.state_hash());
    assert_entities_follow(&game, &bodies);
    (0..400).for_each(|_| step_physics(game.world(), DT));
    assert_eq!(game.physics().state_hash(), hash);
}

/// As a rollback library does: it writes the saved components back, despawns what is newer, and spawns what
/// is gone as new entities.
#[test]
fn entities_can_be_rolled_back_with_their_components() {
    let mut game = Game::new();
    let mut bodies = scene(&mut game);
    let root = game.spawn(at(20.1, 0.7).with_rotation(turn(Vec3::splat(0.4))));
    bodies.push(game.spawn((RigidBody::Dynamic, block(1.0, 1.0), at(3.0, 9.0), ChildOf(root))));
    game.steps(150);
    let snapshot = Snapshot::of(game.physics());
    let save = |&body: &Entity| {
        (game.get::<Transform>(body), game.get::<LinearVelocity>(body), game.get::<AngularVelocity>(body))
    };
    let saved: Vec<_> = bodies.iter().map(save).collect();
    let handles = (game.get::<BodyHandle>(bodies[2]), game.get::<ColliderHandle>(bodies[2]));
    let play = |game: &mut Game, bodies: &[Entity]| {
        game.edit::<LinearVelocity>(bodies[4]).y = 3.0;
        game.steps(10);
        game.entity(bodies[2]).despawn();
        let shot = game.spawn((RigidBody::Dynamic, ball(0.2), LinearVelocity(v(0.0, -30.0)), at(0.5, 20.0)));
        game.steps(60);
        (shot, game.physics().state_hash())
    };
    let (shot, hash) = play(&mut game, &bodies);

    game.physics_mut().restore(&snapshot).unwrap();
    game.entity(shot).despawn();
    bodies[2] = game.spawn((RigidBody::Dynamic, block(1.0, 1.0), Restitution::new(0.2), handles));
    bodies.iter().zip(saved).for_each(|(&body, saved)| _ = game.entity(body).insert(saved));
    assert_eq!(play(&mut game, &bodies).1, hash);
}

#[test]
fn after_a_restore_the_entities_say_what_exists() {
    let mut game = Game::new();
    let [kept, lost] = [0.0, 5.0].map(|x| game.spawn((RigidBody::Dynamic, ball(0.5), at(x, 0.0))));
    let own = game.physics_mut().spawn(&engine::Body::fixed().user_data(7), &[]).unwrap();
    game.steps(1);
    let snapshot = Snapshot::of(game.physics());
    game.entity(lost).despawn();
    let newer = game.spawn((RigidBody::Static, ball(0.5), at(9.0, 0.0)));
    game.steps(60);

    game.physics_mut().restore(&snapshot).unwrap();
    game.edit::<Transform>(kept).translation.x = 2.0;
    game.steps(0);
    assert_eq!([2.0, 5.0, 9.0].map(|x| game.at(Vec3::new(x, 0.0, 0.0))), [vec![kept], vec![], vec![newer]]);
    assert!(game.physics().body_count() == 3 && game.physics().contains_body(own));
}

/// Peers may have their entities in other orders in Bevy's tables, as after a rollback.
#[test]
fn the_order_of_tables_changes_no_bit() {
    #[derive(Component)]
    struct Elsewhere;
    let hashes = [false, true].map(|is_shuffled| {
        let mut game = Game::new();
        game.floor();
        let spawn = |index: u32| {
            let place = at(3.0 * (index / 2) as f32, 0.5 + (index % 2) as f32);
            game.spawn((RigidBody::Dynamic, block(1.0, 1.0), LockedAxes::new(), Mass(1.0), place))
        };
        let bodies: Vec<Entity> = (0..40).map(spawn).collect();
        game.steps(90);
        assert_eq!(game.physics().sleeping_body_count(), 40);
        if is_shuffled {
            bodies.iter().rev().for_each(|&body| _ = game.entity(body).insert(Elsewhere));
        }
        for (index, &body) in bodies.iter().enumerate() {
            match index / 2 % 6 {
                0 => game.edit::<LinearVelocity>(body).x = 9.0,
                1 => game.edit::<Transform>(body).translation.x += 0.3,
                2 => *game.edit(body) = ball(0.5),
                3 => *game.edit(body) = LockedAxes::new().lock_translation_x(),
                4 => game.edit::<Mass>(body).0 = 5.0,
                _ => game.edit::<Forces>(body).apply_linear_impulse(v(1.0, 1.0)),
            }
        }
        game.steps(120);
        game.physics().state_hash()
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn a_turned_body_has_the_bits_that_it_was_given() {
    let (mut game, mut plain) = (Game::new(), engine::World::new());
    plain.set_gravity(v(0.0, -9.81)).unwrap();
    for index in 0..50_u8 {
        let rotation = turn(0.06 * f32::from(index) * Vec3::new(0.7, 0.2, 1.0));
        let place = at(3.0 * f32::from(index), 0.0).with_rotation(rotation);
        game.spawn((RigidBody::Dynamic, place, children![(Collider::capsule(0.3, 1.0), at(0.5, 0.0))]));
        let body = engine::Body::dynamic().position(flat(place.translation)).rotation(for_engine(rotation));
        let limb = engine::Collider::capsule(v(0.0, -0.5), v(0.0, 0.5), 0.3).offset(v(0.5, 0.0));
        plain.spawn(&body, &[limb]).unwrap();
    }
    game.steps(1);
    plain.step(DT).unwrap();
    assert_eq!(game.physics().state_hash(), plain.state_hash());
}
