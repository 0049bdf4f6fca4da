//! What the shared tests need of 3D, and the tests that are particular to it.

use bevy::{
    camera::{primitives::Aabb, visibility::VisibilityClass},
    gltf::{GltfMaterialName, GltfMeshName, GltfPlugin, GltfSceneName},
    mesh::Mesh3d as MeshOf,
    prelude::*,
    world_serialization::WorldSerializationPlugin,
};
use bevy_throng::d3::*;

#[path = "both/mod.rs"]
#[allow(clippy::duplicate_mod, reason = "the tests are written once and compiled for each dimension")]
mod both;

use both::Game;

const N: usize = 3;
const NO_TURN: Quat = Quat::IDENTITY;
type Vector = Vec3;
type Direction = Dir3;

fn flat(point: Vec3) -> Vec3 {
    point
}

fn about_z(angle: f32) -> Vec3 {
    angle * Vec3::Z
}

fn turn(angles: Vec3) -> Quat {
    Quat::from_scaled_axis(angles)
}

fn for_engine(rotation: Quat) -> Quat {
    rotation
}

fn ball(radius: f32) -> Collider {
    Collider::sphere(radius)
}

fn block(width: f32, height: f32) -> Collider {
    Collider::cuboid(width, height, width)
}

fn level() -> Collider {
    Collider::trimesh_from_mesh(&Plane3d::default().into()).unwrap()
}

fn block_mesh() -> Mesh {
    Cuboid::from_length(1.0).into()
}

fn height_at(game: &mut Game, x: f32, z: f32) -> Option<f32> {
    let filter = SpatialQueryFilter::DEFAULT;
    game.query(|query| query.cast_ray(Vec3::new(x, 50.0, z), Dir3::NEG_Y, 99.0, &filter))
        .map(|hit| hit.point.y)
}

#[test]
fn each_mesh_of_a_gltf_scene_gets_its_collider() {
    let mut game = Game::with(|app| {
        let assets = AssetPlugin { file_path: "examples/assets".into(), ..default() };
        app.add_plugins((assets, WorldSerializationPlugin, bevy::mesh::MeshPlugin, GltfPlugin::default()));
        app.init_asset::<Image>().add_plugins(PhysicsPlugins::default());
        app.register_type::<(Transform, GlobalTransform, TransformTreeChanged)>();
        app.register_type::<(Name, ChildOf, Children, Mesh3d)>();
        app.register_type::<(Visibility, InheritedVisibility, ViewVisibility, VisibilityClass, Aabb)>();
        app.register_type::<(GltfSceneName, GltfMeshName, GltfMaterialName)>();
    });
    let scene = game.world().resource::<AssetServer>().load("level.gltf#Scene0");
    let constructor =
        ColliderConstructorHierarchy::new(FromMesh::Trimesh).without_constructor_for_name("Tower");
    let placed = Transform::from_xyz(0.0, 1.0, 0.0).with_scale(Vec3::splat(2.0));
    let root = game.spawn((WorldAssetRoot(scene), RigidBody::Static, constructor, placed));
    game.world().entity_mut(root).observe(|ready: On<CollidersReady>, mut commands: Commands| {
        commands.entity(ready.entity).insert(Name::new("ready"));
    });
    let start = std::time::Instant::now();
    while game.world().get::<Name>(root).is_none() {
        assert!(start.elapsed().as_secs() < 120, "the scene does not load");
        game.steps(0);
    }

    // The ground, the middle of the ramp, the mirrored slope, the fourth step, and the tower that is left
    // out.
    for (x, z, height) in
        [(0.0, 0.0, 0.0), (8.0, 4.0, 0.6), (8.0, -5.0, 1.25), (2.25, -5.0, 1.0), (5.0, -5.0, 0.0)]
    {
        let found = height_at(&mut game, 2.0 * x, 2.0 * z).unwrap();
        assert!((found - (1.0 + 2.0 * height)).abs() < 1e-3, "{found} at {x}, {z}");
    }
}

#[test]
fn a_mirrored_height_field_is_mirrored() {
    let field = Collider::heightfield(3, vec![0.0, 1.0, 5.0, 2.0, 0.5, 3.0], Vec2::new(1.0, 2.0));
    let mut game = Game::new();
    game.spawn((field.clone(), Transform::from_scale(Vec3::new(2.0, 3.0, 1.0))));
    game.spawn((field, Transform::from_scale(Vec3::new(-2.0, 3.0, 1.0))));
    game.steps(0);
    assert!((height_at(&mut game, 3.0, 0.001).unwrap() - 9.0).abs() < 0.01);
    for (x, z) in [(0.5, 0.3), (1.7, 1.9), (2.4, 0.5), (3.9, 1.0)] {
        assert!((height_at(&mut game, x, z).unwrap() - height_at(&mut game, -x, z).unwrap()).abs() < 1e-4);
    }
}

#[test]
fn stretched_round_shapes_keep_their_volume() {
    use std::f32::consts::PI;
    let shapes = [
        (Collider::sphere(1.0), 4.0 / 3.0 * PI),
        (Collider::capsule(1.0, 2.0), 10.0 / 3.0 * PI),
        (Collider::cylinder(1.0, 2.0), 2.0 * PI),
        (Collider::cone(1.0, 3.0), PI),
    ];
    for (shape, volume) in shapes {
        for scale in [Vec3::splat(2.0), Vec3::new(1.0, 3.0, 1.0), Vec3::new(2.0, -0.5, 1.0)] {
            let mut game = Game::new();
            let body = game.spawn((RigidBody::Dynamic, shape.clone(), Transform::from_scale(scale)));
            game.steps(0);
            let mass = game.physics().mass(game.body(body)).unwrap();
            assert!(
                (mass / (volume * scale.element_product().abs()) - 1.0).abs() < 0.03,
                "{shape:?} by {scale}"
            );
        }
    }
}

#[test]
fn both_dimensions_share_an_app() {
    use bevy_throng::d2;
    let mut game = Game::with(|app| {
        app.add_plugins((PhysicsPlugins::default(), d2::PhysicsPlugins::default().with_length_unit(10.0)));
    });
    let [flat, deep] = [game.spawn(d2::RigidBody::Dynamic), game.spawn(RigidBody::Dynamic)];
    game.steps(60);
    assert!((game.get::<d2::LinearVelocity>(flat).y + 98.1).abs() < 0.01);
    assert!((game.get::<LinearVelocity>(deep).y + 9.81).abs() < 0.01);
}
