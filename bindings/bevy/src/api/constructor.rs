//! Making colliders from meshes and scenes, once those have loaded.

use bevy_app::prelude::*;
use bevy_asset::Assets;
use bevy_ecs::prelude::*;
use bevy_mesh::Mesh;
use bevy_reflect::prelude::*;

use super::{
    Collider, ColliderDensity, CollisionLayers, Forces, FromMesh, PhysicsSystems, Sensor,
    mesh::MeshComponent, sync::AwaitsMesh,
};
use crate::report::Report;

/// Gives its entity a [`Collider`] from the entity's mesh, once that has loaded, and is then removed. If
/// there are several pieces, they become children. A body on the entity stays disabled until then.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(AwaitsMesh)]
pub struct ColliderConstructor(pub FromMesh);

/// Gives a collider to each mesh below its entity, such as those of a glTF scene, whenever one appears. A
/// body on the entity stays disabled until the first have theirs.
///
/// The colliders take this entity's [`CollisionLayers`], [`ColliderDensity`] and [`Sensor`] as they are made.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(AwaitsMesh)]
#[non_exhaustive]
#[must_use]
pub struct ColliderConstructorHierarchy {
    /// What is made of the meshes that no name applies to, if anything.
    pub default: Option<FromMesh>,
    /// What is made of the meshes at or below an entity of each `Name`, such as a glTF node. The nearest
    /// counts.
    pub by_name: Vec<(String, Option<FromMesh>)>,
}

impl ColliderConstructorHierarchy {
    /// Makes this kind of collider from every mesh, or with `None` only from those that you name.
    pub fn new(default: impl Into<Option<FromMesh>>) -> Self {
        Self { default: default.into(), by_name: Vec::new() }
    }

    /// Makes another kind from the meshes at or below this name.
    pub fn with_constructor_for_name(mut self, name: impl Into<String>, kind: FromMesh) -> Self {
        self.by_name.push((name.into(), Some(kind)));
        self
    }

    /// Leaves out the meshes at or below this name.
    pub fn without_constructor_for_name(mut self, name: impl Into<String>) -> Self {
        self.by_name.push((name.into(), None));
        self
    }
}

/// The colliders of a [`ColliderConstructor`] or a [`ColliderConstructorHierarchy`] have been made. Observe
/// it to spawn what would fall through a level that is still loading.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CollidersReady {
    /// The entity that has the constructor.
    pub entity: Entity,
}

type Inherited = (Option<&'static CollisionLayers>, Option<&'static ColliderDensity>, Has<Sensor>);

pub(super) fn plugin(app: &mut App) {
    let systems = (find_meshes, construct.run_if(resource_exists::<Assets<Mesh>>), announce).chain();
    app.register_type::<ColliderConstructor>()
        .register_type::<ColliderConstructorHierarchy>()
        .add_systems(PostUpdate, systems.before(PhysicsSystems::Sync))
        .init_resource::<NewMeshes>()
        .add_observer(|added: On<Add, MeshComponent>, mut new: ResMut<NewMeshes>| new.0.push(added.entity));
}

#[derive(Resource, Default)]
struct NewMeshes(Vec<Entity>);

/// Gives a constructor to each new mesh below a hierarchy's root, and to each mesh below a new root.
fn find_meshes(
    mut commands: Commands,
    mut new: ResMut<NewMeshes>,
    roots: Query<(&ColliderConstructorHierarchy, Inherited)>,
    new_roots: Query<Entity, Added<ColliderConstructorHierarchy>>,
    bare_meshes: Query<(), (With<MeshComponent>, Without<Collider>, Without<ColliderConstructor>)>,
    (parents, children, names): (Query<&ChildOf>, Query<&Children>, Query<&Name>),
) {
    let below_new_roots =
        new_roots.iter().flat_map(|root| [root].into_iter().chain(children.iter_descendants(root)));
    for mesh in new.0.drain(..).chain(below_new_roots).filter(|&mesh| bare_meshes.contains(mesh)) {
        let path = || [mesh].into_iter().chain(parents.iter_ancestors(mesh));
        let Some((depth, (root, inherited))) =
            path().enumerate().find_map(|(depth, entity)| Some((depth, roots.get(entity).ok()?)))
        else {
            continue;
        };
        let named = names.iter_many(path().take(depth + 1)).find_map(|name| {
            root.by_name.iter().rfind(|(wanted, _)| wanted == name.as_str()).map(|&(_, kind)| kind)
        });
        if let Some(kind) = named.unwrap_or(root.default) {
            inherit(commands.entity(mesh).try_insert(ColliderConstructor(kind)), inherited);
        }
    }
}

fn construct(
    mut commands: Commands,
    meshes: Res<Assets<Mesh>>,
    waiting: Query<(Entity, &ColliderConstructor, &MeshComponent, Inherited)>,
    without_mesh: Query<Entity, (Added<ColliderConstructor>, Without<MeshComponent>)>,
    report: Report,
) {
    for entity in &without_mesh {
        report.refused::<ColliderConstructor>(
            entity,
            "the entity has no mesh; a scene needs a `ColliderConstructorHierarchy`",
        );
    }
    for (entity, constructor, mesh, inherited) in &waiting {
        let Some(mesh) = meshes.get(&mesh.0) else { continue };
        let colliders = report.check::<ColliderConstructor, _>(entity, constructor.0.colliders(mesh));
        match <[Collider; 1]>::try_from(colliders.unwrap_or_default()) {
            Ok([collider]) => drop(commands.entity(entity).try_insert(collider)),
            Err(pieces) => {
                for piece in pieces {
                    inherit(&mut commands.spawn((piece, ChildOf(entity))), inherited);
                }
            }
        }
        commands.entity(entity).try_remove::<ColliderConstructor>();
    }
}

fn inherit(
    entity: &mut EntityCommands,
    (layers, density, is_sensor): (Option<&CollisionLayers>, Option<&ColliderDensity>, bool),
) {
    if let Some(&layers) = layers {
        entity.try_insert_if_new(layers);
    }
    if let Some(&density) = density {
        entity.try_insert_if_new(density);
    }
    entity.try_insert_if(Sensor, || is_sensor);
}

/// Frees the bodies whose colliders are all there.
fn announce(
    mut commands: Commands,
    waiting: Query<
        (Entity, Has<ColliderConstructorHierarchy>),
        (With<AwaitsMesh>, Without<ColliderConstructor>),
    >,
    meshes: Query<Has<ColliderConstructor>, With<MeshComponent>>,
    children: Query<&Children>,
    mut forces: Query<&mut Forces>,
) {
    for (entity, is_root) in &waiting {
        let unfinished = || meshes.iter_many([entity].into_iter().chain(children.iter_descendants(entity)));
        if !is_root || (unfinished().next().is_some() && !unfinished().any(|is_unfinished| is_unfinished)) {
            forces.get_mut(entity).iter_mut().for_each(DetectChangesMut::set_changed);
            commands.entity(entity).try_remove::<AwaitsMesh>().trigger(|entity| CollidersReady { entity });
        }
    }
}
