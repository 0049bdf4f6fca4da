//! Colliders from meshes, the mesh of the particles, and debug drawing.

use bevy::{asset::RenderAssetUsages, mesh::PrimitiveTopology};

use super::*;

fn with_assets(build: impl FnOnce(&mut App)) -> Game {
    Game::with(|app| {
        build(app.add_plugins((AssetPlugin::default(), bevy::mesh::MeshPlugin, PhysicsPlugins::default())));
    })
}

fn meshes(game: &mut Game) -> Mut<'_, Assets<Mesh>> {
    game.world().resource_mut()
}

#[test]
fn a_body_waits_for_its_meshes() {
    let mut game = with_assets(|_| {});
    game.floor();
    let mesh = meshes(&mut game).reserve_handle();
    let single = game.spawn((
        RigidBody::Dynamic,
        MeshOf(mesh.clone()),
        ColliderConstructor(FromMesh::ConvexHull),
        at(0.0, 1.0),
    ));
    let constructor =
        ColliderConstructorHierarchy::new(FromMesh::ConvexHull).without_constructor_for_name("Flag");
    let model = game.spawn((RigidBody::Dynamic, constructor, ColliderDensity(3.0), at(5.0, 1.0)));
    game.steps(60);
    let part = game.spawn((MeshOf(mesh.clone()), ChildOf(model)));
    game.spawn((Name::new("Flag"), ChildOf(model), children![MeshOf(mesh.clone())]));
    game.steps(60);
    assert_eq!([single, model].map(|body| game.position(body).y), [1.0; 2]);

    meshes(&mut game).insert(&mesh, block_mesh()).unwrap();
    game.edit::<Forces>(single).apply_linear_impulse(v(0.0, -3.0));
    game.steps(0);
    assert!((game.get::<LinearVelocity>(single).y + 3.0).abs() < 1e-3);
    game.steps(90);
    for entity in [single, part] {
        assert!((game.position(entity).y - 0.5).abs() < 0.01);
        hierarchy::assert_block_is_where_it_is_drawn(&mut game, entity);
    }
    assert!((game.physics().mass(game.body(model)).unwrap() - 3.0).abs() < 1e-4);
}

#[test]
fn a_mesh_without_triangles_is_named() {
    let mut game = with_assets(|_| {});
    let lines = Mesh::new(PrimitiveTopology::LineList, RenderAssetUsages::default());
    let lines = meshes(&mut game)
        .add(lines.with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, vec![Vec3::ZERO, Vec3::X]));
    game.spawn((MeshOf(lines), ColliderConstructor::default(), Name::new(format!("wires {N}"))));
    (0..3).for_each(|_| game.steps(1));
    let errors = crate::logged::errors_with(&format!("wires {N}"));
    assert!(matches!(&errors[..], [error] if error.contains("no triangles")));
}

#[test]
fn the_particle_mesh_has_a_figure_for_each_particle_of_its_layers() {
    let mut game = with_assets(|_| {});
    game.0.insert_resource(Gravity::ZERO);
    let drawing = game.spawn(ParticleMesh { layers: 2 });
    game.steps(1);
    let particle = engine::Particle::new(0.25).velocity(v(60.0, 0.0));
    let particles = [particle.layers(2), particle.position(v(0.0, 9.0))];
    game.physics_mut().spawn_particles(&particles).unwrap();
    game.frame(3.5);
    let mesh = game.get::<MeshOf>(drawing).0;
    let meshes = meshes(&mut game);
    let corners =
        meshes.get(&mesh).unwrap().attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap();
    assert_eq!(corners.len(), 4 * N);
    assert!(corners.iter().all(|&corner| (Vec3::from(corner).distance(2.5 * Vec3::X) - 0.25).abs() < 1e-3));
}

#[test]
fn the_debug_plugin_draws_the_outlines() {
    let mut game = with_assets(|app| _ = app.add_plugins((bevy::gizmos::GizmoPlugin, PhysicsDebugPlugin)));
    game.spawn((ball(2.0), at(5.0, 0.0)));
    game.steps(1);
    let gizmos = game.world().resource::<Assets<GizmoAsset>>();
    let strips = gizmos.iter().flat_map(|(_, gizmo)| &gizmo.buffer().strip_positions);
    let points: Vec<&Vec3> = strips.filter(|point| point.is_finite()).collect();
    assert!(
        points.len() >= 32 && points.iter().all(|point| (point.distance(5.0 * Vec3::X) - 2.0).abs() < 1e-3)
    );
}
