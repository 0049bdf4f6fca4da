//! Joints as components.

use super::*;

fn pendulum(game: &mut Game) -> [Entity; 2] {
    [game.spawn(RigidBody::Static), game.spawn((RigidBody::Dynamic, ball(0.1), Mass(10.0), at(2.0, 0.0)))]
}

#[test]
fn a_joint_is_changed_without_being_made_anew() {
    let mut game = Game::new();
    let [frame, bob] = pendulum(&mut game);
    let hinge = game.spawn(Joint::revolute(frame, bob).with_anchor(Vector::ZERO).with_limits(-0.5, 1.0));
    game.steps(120);
    let id = game.get::<JointHandle>(hinge).id();
    assert!((game.physics().joint_angle(id).unwrap() + 0.5).abs() < 0.01);
    game.edit::<Joint>(hinge).motor = Some(Motor::speed(2.0, 1e4));
    game.steps(120);
    assert!((game.physics().joint_angle(id).unwrap() - 1.0).abs() < 0.01);
    assert!((game.position(bob).length() - 2.0).abs() < 0.01);

    game.time().pause();
    game.entity(hinge).remove::<Joint>();
    game.steps(1);
    assert_eq!(game.physics().joint_count(), 0);
}

#[test]
fn a_rod_stays_a_rod_and_becomes_a_rope() {
    let mut game = Game::new();
    let [frame, bob] = pendulum(&mut game);
    let rod = game.spawn(Joint::distance(frame, bob));
    game.steps(10);
    game.edit::<Joint>(rod).collides = true;
    game.steps(100);
    assert!((game.position(bob).length() - 2.0).abs() < 0.01);
    game.edit::<Joint>(rod).limits = Some([0.0, 5.0]);
    game.entity(bob).insert(LinearDamping(2.0));
    game.steps(600);
    assert!(game.position(bob).distance(v(0.0, -5.0)) < 0.05);
}

#[test]
fn local_anchors_are_scaled_as_children_are() {
    let mut game = Game::new();
    let frame = game.spawn((RigidBody::Static, Transform::from_scale(Vec3::new(-3.0, 3.0, 3.0))));
    let bob = game.spawn((RigidBody::Dynamic, ball(0.1), at(-3.0, -1.0)));
    game.spawn(Joint::fixed(frame, bob).with_local_anchor1(v(1.0, 0.0)).with_local_anchor2(v(0.0, 1.0)));
    game.steps(60);
    assert!(game.position(bob).distance(v(-3.0, -1.0)) < 1e-3);
}

#[test]
fn a_joint_waits_for_its_bodies() {
    let mut game = Game::new();
    let [frame, bob] = [game.spawn(RigidBody::Static), game.spawn(at(1.0, 0.0))];
    game.spawn(Joint::fixed(frame, bob));
    for _ in 0..2 {
        game.steps(1);
        assert_eq!(game.physics().joint_count(), 0);
        game.entity(bob).insert(RigidBody::Dynamic);
        game.steps(30);
        assert!(game.position(bob).distance(v(1.0, 0.0)) < 1e-3);
        game.entity(bob).remove::<RigidBody>();
    }
}

#[test]
fn a_joint_breaks_once_and_a_restore_mends_it() {
    let mut game = Game::new();
    let [frame, bob] = pendulum(&mut game);
    let cord = game.spawn(Joint::distance(frame, bob).with_break_force(150.0));
    game.steps(1);
    let snapshot = engine::Snapshot::of(game.physics());
    for _ in 0..2 {
        game.steps(60);
        let broken: Vec<_> = game.world().resource_mut::<Messages<JointBroken>>().drain().collect();
        assert!(matches!(broken[..], [JointBroken { joint, force: 150.0.., .. }] if joint == cord));
        game.edit::<Joint>(cord).set_changed();
        game.steps(1);
        assert!(game.get::<JointHandle>(cord).is_broken() && game.physics().joint_count() == 0);
        game.physics_mut().restore(&snapshot).unwrap();
        game.steps(0);
        assert!(!game.get::<JointHandle>(cord).is_broken());
    }
}

#[test]
fn a_target_joint_drags_its_body() {
    let mut game = Game::new();
    let body = game.spawn((RigidBody::Dynamic, ball(0.5), Mass(1.0)));
    let hand = game.spawn(Joint::target(body, v(1.0, 2.0), 200.0));
    game.steps(90);
    assert!(game.position(body).distance(v(1.0, 2.0)) < 0.01);
    game.edit::<Joint>(hand).target = v(-3.0, 0.0);
    game.steps(90);
    assert!(game.position(body).distance(v(-3.0, 0.0)) < 0.01);
}

#[test]
fn a_copy_of_a_joint_is_the_same_joint_anywhere() {
    let mut game = Game::new();
    let [frame, bob] = pendulum(&mut game);
    let hinge = game.spawn(Joint::revolute(frame, bob).with_anchor(Vector::ZERO).with_limits(-0.5, 1.0));
    game.steps(120);
    let [new_frame, new_bob, copy] = [frame, bob, hinge].map(|entity| game.entity(entity).clone_and_spawn());
    [new_frame, new_bob].into_iter().for_each(|entity| game.edit::<Transform>(entity).translation.x += 20.0);
    let mut joint = game.edit::<Joint>(copy);
    (joint.body1, joint.body2) = (new_frame, new_bob);
    game.steps(120);
    assert!((game.position(new_bob) - game.position(bob)).distance(v(20.0, 0.0)) < 0.01);
}

#[test]
fn a_joint_follows_a_scale_and_outlasts_a_bad_edit_and_a_rest() {
    let mut game = Game::new();
    let root = game.spawn(Transform::IDENTITY);
    let [frame, bob] = pendulum(&mut game);
    game.entity(root).add_children(&[frame, bob]);
    let weld = game.spawn(Joint::fixed(frame, bob));
    game.steps(10);
    game.edit::<Transform>(root).scale = Vec3::splat(2.0);
    game.steps(60);
    assert!(game.position(bob).distance(v(4.0, 0.0)) < 0.01);
    game.entity(weld).insert(JointDisabled);
    game.steps(10);
    assert!(game.position(bob).y < -0.1);
    game.entity(weld).remove::<JointDisabled>();
    game.steps(10);
    game.edit::<Joint>(weld).axis = Some(Vector::ZERO);
    game.steps(120);
    assert!(game.position(bob).distance(v(4.0, 0.0)) < 0.01);
}
