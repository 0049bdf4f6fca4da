//! A bad component logs one error that names its entity, and harms nothing else.

use super::*;
use crate::logged::errors_with;

fn check(component: &str, cause: &str, spoil: impl Fn(&mut EntityWorldMut)) {
    for is_late in [false, true] {
        let mut game = Game::of(PhysicsPlugins::default());
        game.floor();
        let name = format!("{component} {cause} {is_late} {N}");
        let bad = game.spawn((RigidBody::Dynamic, ball(0.5), at(5.0, 3.0), Name::new(name.clone())));
        let good = game.spawn((RigidBody::Dynamic, ball(0.5), at(0.0, 3.0)));
        if is_late {
            game.frame(2.5);
        }
        spoil(&mut game.entity(bad));
        for frame in 0..60_u8 {
            game.frame(2.5);
            if component == "Collider" {
                game.edit::<Transform>(bad).scale =
                    Vec3::splat(1.0 + f32::from(frame % 2 * u8::from(!is_late)));
            }
        }

        let errors = errors_with(&name);
        assert_eq!(errors.len(), 1, "{name}: {errors:?}");
        let (subject, reason) = errors[0].split_once(" is refused: ").unwrap();
        assert!(
            subject.starts_with(&format!("the {component} of entity {bad} (\"{name}\")"))
                && reason.contains(cause),
            "{errors:?}"
        );
        assert!(game.position(good).distance(v(0.0, 0.5)) < 0.01);
        game.physics().validate().unwrap();
    }
}

fn with(bundle: impl Bundle + Clone) -> impl Fn(&mut EntityWorldMut) {
    move |entity| _ = entity.insert(bundle.clone())
}

#[test]
fn each_kind_of_bad_component_is_named() {
    check("Collider", "radius", with(ball(-1.0)));
    check("Collider", "-2", with((ball(-2.0), at(5.0, 3.0).with_scale(Vec3::new(1.0, 2.0, 1.0)))));
    check("Collider", "finite", with(Collider::convex_hull([Vector::NAN; 5])));
    check("Collider", "dynamic", with(level()));
    check("Transform", "finite", with(at(f32::NAN, 0.0)));
    check("Mass", "mass", with(Mass(0.0)));
    check("Friction", "friction", with(Friction::new(-1.0)));
    check("LinearVelocity", "velocity", with(LinearVelocity(Vector::INFINITY)));
    check("Forces", "impulse", with(Forces::impulse(Vector::NAN)));
    check("ConstantForce", "force", with(ConstantForce(Vector::NAN)));
    check("Character", "slope", with((RigidBody::Character, Character { max_slope: 9.0, ..default() })));
    check("Joint", "itself", |entity| _ = entity.insert(Joint::fixed(entity.id(), entity.id())));
    check("Joint", "no body", |entity| _ = entity.insert(Joint::fixed(entity.id(), Entity::PLACEHOLDER)));
}

#[test]
fn a_mended_component_takes_effect() {
    let mut game = Game::new();
    game.floor();
    let body = game.spawn((RigidBody::Dynamic, ball(-1.0), Friction::new(0.1), at(f32::NAN, 0.0)));
    game.steps(1);
    *game.edit(body) = at(0.0, 2.0);
    game.steps(1);
    *game.edit(body) = ball(1.0);
    game.steps(90);
    assert!(game.position(body).distance(v(0.0, 1.0)) < 0.01);
    assert_eq!(game.physics().friction(game.collider(body)), Ok(0.1));
}

#[test]
fn a_level_that_is_made_dynamic_loses_only_its_level_shape() {
    let mut game = Game::new();
    let body = game.spawn((RigidBody::Static, level(), children![ball(1.0)]));
    for (kind, colliders) in [(RigidBody::Static, 2), (RigidBody::Dynamic, 1), (RigidBody::Kinematic, 2)] {
        *game.edit(body) = kind;
        game.steps(1);
        assert_eq!(game.physics().collider_count(), colliders);
    }
}

#[test]
fn a_scale_of_zero_is_no_error() {
    let mut game = Game::new();
    let name = format!("appearing {N}");
    let body = game.spawn((
        RigidBody::Static,
        block(1.0, 1.0),
        Transform::from_scale(Vec3::ZERO),
        Name::new(name.clone()),
    ));
    game.steps(1);
    game.edit::<Transform>(body).scale = Vec3::splat(0.5);
    game.steps(1);
    hierarchy::assert_block_is_where_it_is_drawn(&mut game, body);
    assert_eq!(errors_with(&name), [""; 0]);
}
