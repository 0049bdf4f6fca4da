//! Components through reflection, as inspectors and scene files use them.

use bevy::{
    ecs::entity::EntityHashMap,
    world_serialization::{DynamicWorldBuilder, serde::WorldDeserializer},
};
use serde::de::DeserializeSeed;

use super::*;

#[test]
fn a_scene_file_gives_the_same_world() {
    let new_game = || {
        let mut game =
            Game::with(|app| _ = app.add_plugins((AssetPlugin::default(), PhysicsPlugins::default())));
        game.0.register_type::<(Transform, ChildOf, Children)>();
        game
    };
    let mut saved = new_game();
    let frame = saved.spawn((RigidBody::Static, level(), Friction::new(0.3), OneWay::default()));
    let bob = saved.spawn((
        RigidBody::Dynamic,
        Mass(2.0),
        LockedAxes::ROTATION_LOCKED,
        ConstantForce(v(1.0, 0.0)),
        at(3.0, 0.0),
    ));
    let limb = saved.spawn((
        ball(0.5),
        Restitution::new(0.5),
        CollisionLayers::new(2, 3),
        at(0.0, 1.0),
        ChildOf(bob),
    ));
    let player = saved.spawn((Character { walk: v(1.0, 0.0), ..default() }, block(1.0, 1.0), at(-5.0, 0.0)));
    let joint = saved.spawn(Joint::distance(frame, bob).with_spring(Spring::new(2.0, 0.5)));
    let entities = [frame, bob, limb, player, joint];
    let registry = saved.world().resource::<AppTypeRegistry>().clone();
    let registry = registry.read();
    let scene = DynamicWorldBuilder::from_world(saved.world(), &registry)
        .extract_entities(entities.into_iter())
        .build();
    let text = scene.serialize(&registry).unwrap();

    let mut loaded = new_game();
    loaded.spawn(Name::new("so that the entities differ"));
    let mut assets = loaded.world().resource::<AssetServer>().clone();
    let reader = WorldDeserializer { type_registry: &registry, load_from_path: &mut assets };
    let scene = reader.deserialize(&mut ron::Deserializer::from_str(&text).unwrap()).unwrap();
    let mut map = EntityHashMap::new();
    scene.write_to_world(loaded.world(), &mut map).unwrap();

    saved.steps(60);
    loaded.steps(60);
    assert_eq!(loaded.physics().joint_count(), 1);
    for entity in [bob, limb, player] {
        assert!(saved.position(entity).distance(loaded.position(map[&entity])) < 1e-4);
    }
}

#[test]
fn an_inspector_can_resize_a_collider() {
    let mut game = Game::new();
    let entity = game.spawn(ball(1.0));
    game.steps(1);
    let mut collider = game.world().get_reflect_mut(entity, std::any::TypeId::of::<Collider>()).unwrap();
    *collider.path_mut::<f32>("radius").unwrap() = 3.0;
    game.steps(0);
    assert_eq!(game.at(2.9 * Vec3::X), [entity]);
}
