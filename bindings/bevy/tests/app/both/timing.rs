//! Interpolation, pauses, slow motion and threads.

use bevy::ecs::schedule::ScheduleLabel;

use super::*;

fn runner(game: &mut Game) -> Entity {
    game.spawn((RigidBody::Kinematic, LinearVelocity(v(60.0, 0.0)), AngularVelocity(about_z(6.0))))
}

#[test]
fn motion_is_drawn_evenly_one_step_behind() {
    for frame in [0.37, 1.0, 1.61, 5.2] {
        let mut game = Game::of(PhysicsPlugins::default());
        let root = game.spawn(at(0.0, 3.0).with_scale(Vec3::splat(2.0)));
        let [alone, child, snapping] = [(); 3].map(|()| runner(&mut game));
        game.entity(child).insert(ChildOf(root));
        game.entity(snapping).insert(NoTransformEasing);
        for count in 1..40 {
            game.frame(frame);
            let steps = frame as f32 * count as f32;
            let drawn = (steps - 1.0).clamp(0.0, f32::MAX);
            for entity in [alone, child] {
                assert!(
                    (game.position(entity).x - drawn).abs() < 1e-3,
                    "{} for {drawn}",
                    game.position(entity)
                );
                assert!(
                    game.global(entity).rotation().angle_between(Quat::from_rotation_z(0.1 * drawn)) < 5e-3
                );
            }
            assert_eq!(
                game.position(snapping).to_array(),
                game.physics().position(game.body(snapping)).unwrap()
            );
        }
    }
}

#[test]
fn the_fixed_schedule_sees_true_poses() {
    let mut game = Game::of(PhysicsPlugins::default());
    runner(&mut game);
    game.0.add_systems(FixedUpdate, |body: Single<(&Transform, &BodyHandle)>, physics: Res<PhysicsWorld>| {
        assert_eq!(flat(body.0.translation).to_array(), physics.position(body.1.id()).unwrap());
    });
    [0.4, 0.9, 3.3, 0.1, 1.0].into_iter().for_each(|steps| game.frame(steps));
}

#[test]
fn an_edit_of_one_part_leaves_the_others_alone() {
    let mut game = Game::of(PhysicsPlugins::default());
    let body = runner(&mut game);
    for _ in 0..100 {
        game.frame(0.6);
        game.edit::<Transform>(body).translation.y += 1.0;
    }
    game.frame(0.5);
    assert!(game.position(body).distance(v(59.5, 100.0)) < 1e-3);

    game.edit::<Transform>(body).translation = Vec3::ZERO;
    game.frame(0.2);
    assert_eq!(game.position(body), Vector::ZERO, "a teleport is not drawn on its way");
}

#[test]
fn what_rests_is_not_written() {
    let mut game = Game::of(PhysicsPlugins::default());
    game.floor();
    let body = game.spawn((RigidBody::Dynamic, block(1.0, 1.0), at(0.0, 1.0)));
    (0..60).for_each(|_| game.frame(2.3));
    assert_eq!(game.position(body).to_array(), game.physics().position(game.body(body)).unwrap());
    game.0.add_systems(
        Last,
        |changed: Query<(), Or<(Changed<Transform>, Changed<LinearVelocity>)>>, mut runs: Local<u32>| {
            *runs += 1;
            assert_eq!(changed.count(), if *runs == 1 { 2 } else { 0 });
        },
    );
    (0..5).for_each(|_| game.frame(0.7));
}

#[test]
fn the_clock_pauses_slows_and_hastens() {
    let mut game = Game::new();
    let body = runner(&mut game);
    let mut expected = 0.0;
    for speed in [1.0, 0.25, 0.0, 2.5] {
        game.time().set_relative_speed(speed);
        game.steps(4);
        expected += 4.0 * speed;
        assert!((game.position(body).x - expected).abs() < 1e-3);
        assert!((game.time().elapsed_secs() - expected * DT).abs() < 1e-5);
    }
    game.time().pause();
    game.steps(4);
    step_physics(game.world(), DT);
    assert!((game.get::<Transform>(body).translation.x - expected - 1.0).abs() < 1e-3);
}

#[test]
fn an_animated_platform_carries_a_crate_and_is_drawn_with_it() {
    let mut game = Game::of(PhysicsPlugins::default());
    let lift = game.spawn((RigidBody::Animated, block(4.0, 1.0)));
    let load = game.spawn((RigidBody::Dynamic, block(1.0, 1.0), at(0.0, 1.0)));
    game.0.add_systems(FixedUpdate, move |mut all: Query<&mut Transform>| {
        all.get_mut(lift).unwrap().translation += Vec3::new(0.01, 0.03, 0.0);
    });
    game.steps(60);
    let offset = game.position(load) - game.position(lift);
    for _ in 0..100 {
        game.frame(0.43);
        assert!((game.position(load) - game.position(lift)).distance(offset) < 2e-3);
    }
    assert!(offset.distance(v(0.0, 1.0)) < 0.1 && game.position(lift).y > 3.0);
}

#[test]
fn it_steps_in_a_schedule_of_the_game() {
    #[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
    struct Rollback;
    let mut game = Game::of(PhysicsPlugins::new(Rollback));
    let body = runner(&mut game);
    game.steps(1);
    (0..3).for_each(|_| game.world().run_schedule(Rollback));
    assert!((game.get::<Transform>(body).translation.x - 3.0).abs() < 1e-3);
}

#[test]
fn a_crowd_steps_on_the_task_pool_to_the_same_bits() {
    let mut game = Game::new();
    let crowd = (0..17_000).map(|index| at((index % 130) as f32 * 0.99, (index / 130) as f32));
    game.world().spawn_batch(crowd.map(|place| (RigidBody::Dynamic, ball(0.5), place)));
    game.steps(0);
    let mut alone = engine::World::clone(game.physics());
    alone.set_threads(bevy_throng::throng::Threads::single());
    game.steps(3);
    (0..3).for_each(|_| alone.step(DT).unwrap());
    assert_eq!(game.physics().state_hash(), alone.state_hash());
    assert_eq!(game.physics().stats().threads > 1, bevy::tasks::available_parallelism() > 1);
}

#[test]
fn a_rollback_in_the_fixed_schedule_is_not_seen() {
    let mut game = Game::of(PhysicsPlugins::default());
    let body = runner(&mut game);
    game.0.add_systems(FixedUpdate, |world: &mut World, mut past: Local<Vec<engine::Snapshot>>| {
        sync_physics(world);
        past.push(engine::Snapshot::of(world.resource::<PhysicsWorld>()));
        if let Some(index) = past.len().checked_sub(5) {
            world.resource_mut::<PhysicsWorld>().restore(&past[index]).unwrap();
            (0..4).for_each(|_| step_physics(world, DT));
        }
    });
    game.steps(1);
    for frame in 1..40_u8 {
        game.frame(0.4);
        assert!((game.position(body).x - 0.4 * f32::from(frame)).abs() < 1e-3);
    }
}

#[test]
fn a_step_by_hand_does_not_flicker() {
    let mut game = Game::of(PhysicsPlugins::default());
    let body = runner(&mut game);
    game.time().pause();
    game.frame(0.1);
    step_physics(game.world(), DT);
    for _ in 0..5 {
        game.frame(0.3);
        assert!((game.position(body).x - 1.0).abs() < 1e-4);
    }
}
