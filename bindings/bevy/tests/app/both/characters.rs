//! Characters as components.

use super::*;

fn player(game: &mut Game, height: f32) -> Entity {
    game.spawn((Character::default(), Collider::capsule(0.4, 1.0), at(0.0, height + 0.9)))
}

#[test]
fn a_character_walks_to_a_wall_and_jumps() {
    let mut game = Game::new();
    let floor = game.floor();
    let wall = game.spawn((block(1.0, 9.0), at(3.5, 0.0)));
    let player = player(&mut game, 0.0);
    game.edit::<Character>(player).walk = v(3.0, 0.0);
    game.steps(90);
    let contacts = game.get::<CharacterContacts>(player);
    assert_eq!([contacts.ground, contacts.wall].map(|touch| touch.unwrap().entity), [floor, wall]);
    assert!((game.position(player).x - 2.6).abs() < 0.01);

    // A jump that is asked for in a frame without a step is made once.
    game.edit::<Character>(player).jump(4.905);
    [0, 0, 30].into_iter().for_each(|steps| game.steps(steps));
    assert!((game.position(player).y - 0.9 - 1.226).abs() < 0.01);
    assert!(!game.get::<CharacterContacts>(player).is_grounded());
}

#[test]
fn a_character_drops_through_a_plank() {
    let mut game = Game::new();
    game.floor();
    game.spawn((block(4.0, 0.1), OneWay::default(), at(0.0, 2.95)));
    let player = player(&mut game, 3.0);
    game.steps(60);
    assert!((game.position(player).y - 3.9).abs() < 0.01);
    game.edit::<Character>(player).drop_through();
    game.steps(90);
    assert!((game.position(player).y - 0.9).abs() < 0.01);
}

#[test]
fn a_character_that_is_turned_in_every_frame_still_walks_and_stands() {
    let mut game = Game::of(PhysicsPlugins::default());
    game.floor();
    let player = game.spawn((Character { walk: v(2.0, 0.0), ..default() }, ball(0.5), at(0.0, 0.5)));
    game.steps(1);
    for _ in 0..150 {
        game.edit::<Transform>(player).rotate(turn(Vec3::splat(0.01)));
        game.frame(0.4);
        assert!(game.get::<CharacterContacts>(player).is_grounded());
    }
    assert!((game.position(player).x - 2.0).abs() < 0.01);
}

#[test]
fn a_character_walks_on_after_being_a_ragdoll() {
    let mut game = Game::new();
    game.floor();
    let player = player(&mut game, 0.0);
    game.edit::<Character>(player).walk = v(1.0, 0.0);
    *game.edit(player) = RigidBody::Dynamic;
    game.steps(10);
    assert!(game.position(player).x.abs() < 1e-3);
    *game.edit(player) = RigidBody::Character;
    game.steps(60);
    assert!((game.position(player).x - 1.0).abs() < 0.01);
}
