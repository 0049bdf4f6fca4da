//! Platforms, what stands on them, and what is below them in the hierarchy.

use super::*;

/// A crate and a character on a deck whose top is at zero.
fn riders(game: &mut Game) -> [Entity; 2] {
    [
        game.spawn((RigidBody::Dynamic, block(1.0, 1.0), at(-1.0, 0.5))),
        game.spawn((Character::default(), block(1.0, 1.0), at(1.0, 0.5))),
    ]
}

/// Moves a body along x at 2 m/s, as its kind is moved.
fn drive(game: &mut Game, kind: RigidBody) -> Entity {
    let body = game.spawn(kind);
    if kind == RigidBody::Animated {
        game.0.add_systems(FixedUpdate, move |mut all: Query<&mut Transform>, time: Res<Time<Physics>>| {
            all.get_mut(body).unwrap().translation.x += 2.0 * DT * time.relative_speed();
        });
    } else {
        game.entity(body).insert((
            LinearVelocity(v(2.0, 0.0)),
            Mass(1e6),
            GravityScale(0.0),
            LockedAxes::ROTATION_LOCKED,
        ));
    }
    body
}

fn assert_riders_kept_up(game: &Game, deck: Entity, [load, walker]: [Entity; 2]) {
    let travelled = game.position(deck).x;
    assert!(travelled > 3.0);
    // The crate slides by v² / 2 μ g before it has the speed of the deck.
    assert!(
        (game.position(load).x + 1.0 + 0.34 - travelled).abs() < 0.1,
        "{} of {travelled}",
        game.position(load)
    );
    assert!(
        (game.position(walker).x - 1.0 - travelled).abs() < 0.15,
        "{} of {travelled}",
        game.position(walker)
    );
}

#[test]
fn a_body_below_a_moving_body_carries_its_riders() {
    for carrier in [RigidBody::Kinematic, RigidBody::Animated, RigidBody::Dynamic] {
        for kind in [RigidBody::Static, RigidBody::Kinematic, RigidBody::Animated] {
            let mut game = Game::of(PhysicsPlugins::default());
            let ship = drive(&mut game, carrier);
            let deck = game.spawn((kind, block(9.0, 1.0), at(0.0, -0.5), ChildOf(ship)));
            let riders = riders(&mut game);
            (0..60).for_each(|_| game.frame(1.7));
            assert_riders_kept_up(&game, deck, riders);
            assert_eq!(game.get::<Transform>(deck), at(0.0, -0.5));
        }
    }
}

#[test]
fn riders_that_are_children_of_their_platform_move_once() {
    for kind in [RigidBody::Kinematic, RigidBody::Animated] {
        let mut game = Game::of(PhysicsPlugins::default());
        let deck = drive(&mut game, kind);
        game.spawn((block(9.0, 1.0), at(0.0, -0.5), ChildOf(deck)));
        let riders = riders(&mut game);
        game.steps(0);
        game.entity(deck).add_children(&riders);
        game.0.add_systems(FixedUpdate, |mut walker: Single<&mut Transform, With<Character>>| {
            walker.rotate_y(0.01 * (N - 2) as f32)
        });
        (0..60).for_each(|_| game.frame(1.7));
        assert_riders_kept_up(&game, deck, riders);
    }
}

#[test]
fn a_carried_kinematic_body_moves_against_its_carrier() {
    let mut game = Game::new();
    let ship = drive(&mut game, RigidBody::Kinematic);
    let lift =
        game.spawn((RigidBody::Kinematic, block(1.0, 1.0), LinearVelocity(v(0.0, 1.0)), ChildOf(ship)));
    let held = game.spawn((RigidBody::Dynamic, RigidBodyDisabled, at(0.0, 5.0), ChildOf(ship)));
    game.steps(60);
    assert!(
        game.position(lift).distance(v(2.0, 1.0)) < 1e-3 && game.position(held).distance(v(2.0, 5.0)) < 1e-3
    );
    hierarchy::assert_block_is_where_it_is_drawn(&mut game, lift);
    game.entity(lift).remove_parent_in_place();
    game.steps(60);
    assert!(game.position(lift).distance(v(2.0, 2.0)) < 1e-3);
}

#[test]
fn shifting_a_parent_throws_nothing_off_an_animated_platform() {
    let mut game = Game::new();
    let root = game.spawn(Transform::IDENTITY);
    game.spawn((RigidBody::Animated, block(9.0, 1.0), at(0.0, -0.5), ChildOf(root)));
    let riders = riders(&mut game);
    game.entity(root).add_children(&riders);
    game.steps(10);
    game.edit::<Transform>(root).translation.y += 20.0;
    game.steps(30);
    assert!(riders.iter().all(|&rider| (game.position(rider).y - 20.5).abs() < 0.01));
}

#[test]
fn forces_and_platforms_are_right_at_any_speed() {
    for speed in [0.6, 1.1, 3.0] {
        let mut game = Game::new();
        game.time().set_relative_speed(speed);
        let deck = drive(&mut game, RigidBody::Animated);
        game.spawn((block(9.0, 1.0), at(0.0, -0.5), ChildOf(deck)));
        let riders = riders(&mut game);
        let drone = game.spawn((RigidBody::Dynamic, Mass(1.0), at(0.0, 9.0)));
        game.0.add_systems(FixedUpdate, move |mut all: Query<&mut Forces>| {
            all.get_mut(drone).unwrap().apply_force(v(0.0, 9.81))
        });
        game.steps((120.0 / speed) as u32);
        assert_riders_kept_up(&game, deck, riders);
        assert!((game.position(drone).y - 9.0).abs() < 1e-3);
    }
}

#[test]
fn an_animated_body_arrives_when_time_stops() {
    let mut game = Game::new();
    let door = game.spawn((RigidBody::Animated, block(1.0, 1.0)));
    game.steps(1);
    game.edit::<Transform>(door).translation.x = 5.0;
    game.steps(0);
    game.world().resource_mut::<Time<Virtual>>().set_relative_speed(0.0);
    game.steps(1);
    hierarchy::assert_block_is_where_it_is_drawn(&mut game, door);
}
