//! Bodies and colliders under parents. Bevy's own `GlobalTransform` says where they should be.

use super::*;

fn tilted() -> Transform {
    at(3.0, -2.0).with_rotation(turn(Vec3::new(0.3, -0.5, 0.7))).with_scale(Vec3::splat(2.0))
}

/// Checks a `block(1.0, 1.0)` just inside and just outside each of its corners.
pub fn assert_block_is_where_it_is_drawn(game: &mut Game, entity: Entity) {
    let global = game.global(entity);
    for bits in 0..1 << N {
        let corner = Vec3::from_array(
            [0, 1, 2].map(|axis| if axis < N { (bits >> axis & 1) as f32 - 0.5 } else { 0.0 }),
        );
        assert!(
            game.at(global.transform_point(0.99 * corner)).contains(&entity),
            "{entity} is not at {global:?}"
        );
        for axis in 0..N {
            let outside = corner * (0.99 + 0.02 * Vec3::AXES[axis]);
            assert!(
                !game.at(global.transform_point(outside)).contains(&entity),
                "{entity} exceeds {global:?}"
            );
        }
    }
}

#[test]
fn a_parent_moves_turns_and_scales_what_is_below_it_in_the_same_frame() {
    let scales = [Vec3::ONE, Vec3::splat(3.0), Vec3::new(-1.0, 1.0, 1.0), Vec3::new(2.0, 0.5, 1.5)];
    for kind in [None, Some(RigidBody::Static), Some(RigidBody::Kinematic), Some(RigidBody::Dynamic)] {
        let mut game = Game::of(PhysicsPlugins::default());
        game.0.insert_resource(Gravity::ZERO);
        let root = game.spawn(tilted());
        let middle = game.spawn((at(1.0, 1.0), ChildOf(root)));
        let body = game.spawn((block(1.0, 1.0), tilted(), ChildOf(middle)));
        let limb = game.spawn((block(1.0, 1.0), tilted(), ChildOf(body)));
        kind.map(|kind| game.entity(body).insert(kind).id());
        for (index, scale) in scales.into_iter().enumerate() {
            let moved =
                at(index as f32, 5.0).with_rotation(turn(Vec3::splat(index as f32))).with_scale(scale);
            game.0.add_systems(Update, move |mut all: Query<&mut Transform>, mut done: Local<bool>| {
                if !std::mem::replace(&mut *done, true) {
                    *all.get_mut(root).unwrap() = moved;
                }
            });
            for steps in [0.0, 1.3, 5.0] {
                game.frame(steps);
                assert_block_is_where_it_is_drawn(&mut game, body);
                assert_block_is_where_it_is_drawn(&mut game, limb);
            }
        }
    }
}

#[test]
fn nothing_drifts_under_a_parent_that_spins() {
    let mut game = Game::of(PhysicsPlugins::default());
    game.0.insert_resource(Gravity::ZERO);
    let root = game.spawn(tilted());
    let kinds = [RigidBody::Static, RigidBody::Kinematic, RigidBody::Animated, RigidBody::Dynamic];
    let bodies = kinds.map(|kind| game.spawn((kind, block(1.0, 1.0), Sensor, tilted(), ChildOf(root))));
    for _ in 0..1000 {
        game.edit::<Transform>(root).rotate(turn(Vec3::new(0.01, 0.02, 0.03)));
        game.frame(0.7);
    }
    assert_eq!(bodies.map(|body| game.get::<Transform>(body)), [tilted(); 4]);
}

#[test]
fn a_body_falls_and_spins_alike_under_any_parent() {
    let parents = [Transform::IDENTITY, tilted(), tilted().with_scale(Vec3::new(-2.0, 2.0, 2.0))];
    for parent in parents {
        let mut game = Game::new();
        let root = game.spawn(parent);
        let body =
            game.spawn((RigidBody::Dynamic, block(1.0, 1.0), AngularVelocity(about_z(2.0)), ChildOf(root)));
        game.steps(0);
        let start = game.position(body);
        game.steps(60);
        assert!(game.position(body).distance(start + v(0.0, -4.905)) < 0.03);
        assert_block_is_where_it_is_drawn(&mut game, body);
    }
}

#[test]
fn a_body_carries_what_is_fixed_below_it_and_not_what_is_dynamic() {
    let mut game = Game::new();
    game.floor();
    let motion = (LinearVelocity(v(1.0, 0.0)), AngularVelocity(about_z(0.5)));
    let ship = game.spawn((RigidBody::Kinematic, motion, at(0.0, 50.0)));
    let fixed = game.spawn((RigidBody::Static, block(1.0, 1.0), at(3.0, 0.0), ChildOf(ship)));
    let idle = game.spawn((RigidBody::Kinematic, block(1.0, 1.0), at(2.0, 0.0), ChildOf(fixed)));
    let cargo = game.spawn((RigidBody::Dynamic, block(1.0, 1.0), at(0.0, -49.5), ChildOf(ship)));
    for _ in 0..120 {
        game.steps(1);
        [fixed, idle, cargo]
            .into_iter()
            .for_each(|entity| assert_block_is_where_it_is_drawn(&mut game, entity));
    }
    assert_eq!([game.get::<Transform>(fixed), game.get::<Transform>(idle)], [at(3.0, 0.0), at(2.0, 0.0)]);
    assert!(game.position(cargo).distance(v(0.0, 0.5)) < 0.01);
    assert!(game.physics().is_sleeping(game.body(cargo)).unwrap());
}

#[test]
fn a_collider_belongs_to_the_nearest_body_above_it() {
    let mut game = Game::new();
    let outer = game.spawn(RigidBody::Kinematic);
    let inner = game.spawn((at(5.0, 0.0), ChildOf(outer)));
    let limb = game.spawn((block(1.0, 1.0), at(0.0, 2.0), ChildOf(inner)));
    let check = |game: &mut Game, expected: Option<Entity>| {
        game.steps(0);
        let hit = game.query(|query| query.project_point(Vector::ZERO, &default())).unwrap();
        assert_eq!((hit.entity, hit.body), (limb, expected));
        assert_block_is_where_it_is_drawn(game, limb);
    };
    check(&mut game, Some(outer));
    game.entity(inner).insert(RigidBody::Static);
    check(&mut game, Some(inner));
    game.entity(inner).remove::<RigidBody>();
    check(&mut game, Some(outer));
    game.entity(inner).remove::<ChildOf>();
    check(&mut game, None);
    game.entity(limb).insert(ChildOf(outer));
    check(&mut game, Some(outer));
    assert_eq!((game.physics().body_count(), game.physics().collider_count()), (1, 1));
}

#[test]
fn a_transform_that_is_only_touched_wakes_nothing() {
    let mut game = Game::of(PhysicsPlugins::default());
    game.floor();
    let root = game.spawn(at(0.1, 0.3).with_scale(Vec3::splat(1.1)));
    let body = game.spawn((RigidBody::Dynamic, block(1.0, 1.0), at(0.0, 0.5), ChildOf(root)));
    for _ in 0..120 {
        game.edit::<Transform>(root).set_changed();
        game.edit::<Transform>(body).set_changed();
        game.edit::<LinearVelocity>(body).set_changed();
        game.frame(0.9);
    }
    assert!(game.physics().is_sleeping(game.body(body)).unwrap());
}
