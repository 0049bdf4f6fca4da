//! Components that are added, changed and removed after the spawn, running and paused.

use std::fmt::Debug;

use bevy::ecs::entity_disabling::Disabled;
use bevy_throng::throng::{BodyKind, Combine};

use super::*;

/// Takes a component through its life, and checks what the engine has: at first, then for each of the two
/// `values`, and as at first again.
fn check<C: Component<Mutability = Mutable> + Clone, T: PartialEq + Debug>(
    values: [(C, T); 2],
    read: impl Fn(&engine::World, BodyId, ColliderId) -> T,
) {
    for pause in ["none", "physics", "game"] {
        let mut game = Game::of(PhysicsPlugins::default());
        let entity = game.spawn((RigidBody::Dynamic, block(1.0, 1.0)));
        game.steps(1);
        match pause {
            "physics" => game.time().pause(),
            "game" => game.world().resource_mut::<Time<Virtual>>().pause(),
            _ => {}
        }
        let look = |game: &mut Game| {
            game.steps(1);
            read(game.physics(), game.body(entity), game.collider(entity))
        };
        let unset = look(&mut game);
        assert_ne!(unset, values[0].1);
        game.entity(entity).insert(values[0].0.clone());
        assert_eq!(look(&mut game), values[0].1);
        *game.edit::<C>(entity) = values[1].0.clone();
        assert_eq!(look(&mut game), values[1].1);
        game.entity(entity).remove::<C>();
        assert_eq!(look(&mut game), unset);
    }
}

#[test]
fn the_components_of_a_body_take_effect() {
    check([(Mass(2.0), 2.0), (Mass(3.0), 3.0)], |world, body, _| world.mass(body).unwrap());
    check([(GravityScale(2.0), 2.0), (GravityScale(0.0), 0.0)], |world, body, _| {
        world.gravity_scale(body).unwrap()
    });
    check([(LinearDamping(2.0), 2.0), (LinearDamping(3.0), 3.0)], |world, body, _| {
        world.linear_damping(body).unwrap()
    });
    check([(AngularDamping(2.0), 2.0), (AngularDamping(3.0), 3.0)], |world, body, _| {
        world.angular_damping(body).unwrap()
    });
    check([(Bullet, true); 2], |world, body, _| world.is_bullet(body).unwrap());
    check([(SleepingDisabled, false); 2], |world, body, _| world.can_sleep(body).unwrap());
    check([(RigidBodyDisabled, false); 2], |world, body, _| world.is_body_enabled(body).unwrap());
    check([(Disabled, false), (Disabled, false)], |world, body, _| world.is_body_enabled(body).unwrap());
    let locks = [
        (LockedAxes::ROTATION_LOCKED, (true, false)),
        (LockedAxes::new().lock_translation_y(), (false, true)),
    ];
    check(locks, |world, body, _| {
        (world.is_rotation_locked(body).unwrap(), world.locked_translation(body).unwrap()[1])
    });
}

#[test]
fn the_components_of_a_collider_take_effect() {
    let rough = Friction::new(2.0).with_combine_rule(CoefficientCombine::Max);
    check([(rough, (2.0, Some(Combine::Max))), (Friction::ZERO, (0.0, None))], |world, _, collider| {
        (world.friction(collider).unwrap(), world.friction_rule(collider).unwrap())
    });
    check([(Restitution::new(0.5), 0.5), (Restitution::new(1.0), 1.0)], |world, _, own| {
        world.restitution(own).unwrap()
    });
    check([(ColliderDensity(2.0), 2.0), (ColliderDensity(3.0), 3.0)], |world, body, _| {
        world.mass(body).unwrap()
    });
    check([(RollingResistance(0.1), 0.1), (RollingResistance(0.2), 0.2)], |world, _, own| {
        world.rolling_resistance(own).unwrap()
    });
    check([(Sensor, (true, 0.0)); 2], |world, body, own| {
        (world.is_trigger(own).unwrap(), world.mass(body).unwrap())
    });
    check([(ColliderDisabled, false); 2], |world, _, own| world.is_collider_enabled(own).unwrap());
    check([(CollisionLayers::new(2, 4), (2, 4)), (CollisionLayers::new(8, 1), (8, 1))], |world, _, own| {
        (world.layers(own).unwrap(), world.mask(own).unwrap())
    });
    check(
        [(Swept::default(), (true, false)), (Swept { stops_at_solids: true }, (true, true))],
        |world, _, own| (world.is_swept(own).unwrap(), world.stops_at_solids(own).unwrap()),
    );
    let sides = [v(0.0, 1.0), v(1.0, 0.0)];
    check(sides.map(|side| (OneWay(side), Some(side.into()))), |world, _, own| world.one_way(own).unwrap());
    check(sides.map(|side| (SurfaceVelocity(side), side.to_array())), |world, _, own| {
        world.surface_velocity(own).unwrap()
    });
}

#[test]
fn kinds_shapes_and_poses_take_effect_during_a_pause() {
    let mut game = Game::of(PhysicsPlugins::default());
    let entity = game.spawn((RigidBody::Dynamic, ball(0.5)));
    game.frame(10.5);
    game.time().pause();
    for kind in [RigidBody::Static, RigidBody::Animated, RigidBody::Dynamic] {
        *game.edit(entity) = kind;
        game.steps(1);
        *game.edit(entity) = block(1.0, 1.0);
        game.edit::<Transform>(entity).translation.x += 5.0;
        game.steps(1);
        hierarchy::assert_block_is_where_it_is_drawn(&mut game, entity);
        assert_eq!(
            game.physics().body_kind(game.body(entity)) == Ok(BodyKind::Static),
            kind == RigidBody::Static
        );
        assert_eq!(game.get::<LinearVelocity>(entity).0, Vector::ZERO);
    }
    game.entity(entity).remove::<Collider>();
    game.steps(1);
    assert_eq!((game.physics().body_count(), game.physics().collider_count()), (1, 0));
    game.entity(entity).remove::<RigidBody>();
    game.steps(1);
    assert_eq!(game.physics().body_count(), 0);
}

#[test]
fn colliders_take_the_material_of_their_body() {
    let mut game = Game::new();
    let body = game.spawn((RigidBody::Static, Friction::new(0.1)));
    let limbs =
        [game.spawn((ball(1.0), ChildOf(body))), game.spawn((ball(1.0), Friction::new(0.2), ChildOf(body)))];
    let frictions = |game: &mut Game| {
        game.steps(0);
        limbs.map(|limb| game.physics().friction(game.collider(limb)).unwrap())
    };
    assert_eq!(frictions(&mut game), [0.1, 0.2]);
    game.edit::<Friction>(body).coefficient = 0.3;
    assert_eq!(frictions(&mut game), [0.3, 0.2]);
    game.entity(limbs[1]).remove::<Friction>();
    assert_eq!(frictions(&mut game), [0.3, 0.3]);
    game.entity(body).remove::<Friction>();
    assert_eq!(frictions(&mut game), [0.6, 0.6]);
}

#[test]
fn forces_follow_newton() {
    let mut game = Game::new();
    game.0.insert_resource(Gravity::ZERO);
    let mut spawn = |x: f32| game.spawn((RigidBody::Dynamic, ball(1.0), Mass(2.0), at(100.0 * x, 0.0)));
    let [pushed, constant, rocket, kicked, spun] = [0.0, 1.0, 2.0, 3.0, 4.0].map(&mut spawn);
    game.0.add_systems(FixedUpdate, move |mut all: Query<&mut Forces>| {
        all.get_mut(pushed).unwrap().apply_force(v(6.0, 0.0))
    });
    game.entity(constant).insert(ConstantForce(v(6.0, 0.0)));
    game.entity(rocket).insert(ConstantLocalForce(v(0.0, -6.0)));
    game.edit::<Transform>(rocket).rotate_z(std::f32::consts::FRAC_PI_2);
    game.entity(kicked).insert((Forces::impulse(v(4.0, 0.0)), LinearVelocity(v(1.0, 0.0))));
    game.entity(spun).insert((ConstantTorque(about_z(1.0)), ConstantLocalTorque(about_z(1.0))));

    // The forces of a pause do not add up.
    game.time().pause();
    game.steps(30);
    assert_eq!(game.get::<LinearVelocity>(kicked).0, v(3.0, 0.0));
    game.time().unpause();
    [0, 5, 1, 54].into_iter().for_each(|steps| game.steps(steps));
    for entity in [pushed, constant, rocket, kicked] {
        assert!(game.get::<LinearVelocity>(entity).distance(v(3.0, 0.0)) < 1e-3);
    }
    let inertia = if N == 2 { 1.0 } else { 0.8 };
    let error = game.get::<AngularVelocity>(spun).0 - about_z(2.0 / inertia);
    assert!((error * Vector::ONE).length() < 1e-3);
}

#[test]
fn a_body_sleeps_under_a_constant_force_and_wakes_without_it() {
    let mut game = Game::new();
    game.spawn((block(9.0, 1.0), at(0.0, 1.0)));
    let balloon = game.spawn((RigidBody::Dynamic, block(1.0, 1.0), ConstantForce(v(0.0, 20.0))));
    game.steps(120);
    assert!(game.physics().is_sleeping(game.body(balloon)).unwrap());
    game.entity(balloon).remove::<ConstantForce>();
    game.steps(60);
    assert!(game.position(balloon).y < -4.0);
}

#[test]
fn a_clone_gets_a_body_of_its_own() {
    let mut game = Game::new();
    let original = game.spawn((RigidBody::Kinematic, ball(0.5), LinearVelocity(v(1.0, 0.0))));
    game.steps(60);
    let clone = game.entity(original).clone_and_spawn();
    game.edit::<LinearVelocity>(clone).y = 1.0;
    game.steps(60);
    assert!(
        game.position(original).distance(v(2.0, 0.0)) < 1e-3
            && game.position(clone).distance(v(2.0, 1.0)) < 1e-3
    );
    game.entity(clone).despawn();
    game.steps(0);
    assert_eq!(game.at(Vec3::new(2.0, 0.0, 0.0)), [original]);
}

#[test]
fn an_app_may_disable_entities_with_a_sparse_component() {
    #[derive(Component)]
    #[component(storage = "SparseSet")]
    struct Hidden;
    let mut game = Game::with(|app| {
        app.world_mut().register_disabling_component::<Hidden>();
        app.add_plugins(PhysicsPlugins::default());
    });
    let body = game.spawn(RigidBody::Kinematic);
    game.steps(1);
    game.edit::<LinearVelocity>(body).x = 60.0;
    game.frame(2.5);
    assert!((game.position(body).x - 1.5).abs() < 1e-3);
    game.entity(body).insert(Hidden);
    game.entity(body).despawn();
    game.steps(0);
    assert_eq!(game.physics().body_count(), 0);
}

#[test]
fn an_edit_of_one_coordinate_does_not_undo_a_blast() {
    let mut game = Game::new();
    game.0.insert_resource(Gravity::ZERO);
    let body = game.spawn((RigidBody::Dynamic, ball(0.5)));
    game.steps(1);
    game.entity(body).remove::<AngularVelocity>();
    let id = game.body(body);
    game.physics_mut().set_velocity(id, v(0.0, 8.0)).unwrap();
    game.edit::<LinearVelocity>(body).x = 1.0;
    game.steps(60);
    assert!(game.position(body).distance(v(1.0, 8.0)) < 1e-3);
}

#[test]
fn a_new_world_gets_the_settings_and_the_entities() {
    let mut game = Game::of(PhysicsPlugins::default().with_length_unit(50.0));
    let body = game.spawn((RigidBody::Dynamic, ball(20.0)));
    game.steps(30);
    game.0.insert_resource(PhysicsWorld::default());
    game.steps(30);
    assert_eq!(game.physics().length_unit(), 50.0);
    assert!((game.get::<LinearVelocity>(body).y + 490.5).abs() < 0.1);
}
