//! The components that are one setting of a body or a collider.

use bevy_ecs::{entity::EntityIndexSet, prelude::*};
use throng::Error;

use super::{
    super::{BodyHandle, ColliderHandle, PhysicsWorld, engine::World},
    Edits, Pending,
    links::Link,
};
use crate::report::Report;

/// A component that is handed to the engine whenever it is added, changed or removed.
pub trait Property: Component + Copy {
    type Handle: Target;

    /// Whether a collider without the component takes that of its body.
    const IS_INHERITED: bool = false;

    /// Sets the value, or with `None` the default.
    fn apply(value: Option<Self>, world: &mut World, handle: &Self::Handle) -> Result<(), Error>;
}

/// What a property is set on.
pub trait Target: Link + Copy {
    /// The entities that need all their properties.
    fn new_ones(pending: &Pending) -> &EntityIndexSet;

    /// The entity of the body.
    fn body(&self, world: &World) -> Option<Entity>;
}

impl Target for BodyHandle {
    fn new_ones(pending: &Pending) -> &EntityIndexSet {
        &pending.new_bodies
    }

    fn body(&self, world: &World) -> Option<Entity> {
        Self::entity(world, self.id())
    }
}

impl Target for ColliderHandle {
    fn new_ones(pending: &Pending) -> &EntityIndexSet {
        &pending.new_colliders
    }

    fn body(&self, world: &World) -> Option<Entity> {
        BodyHandle::entity(world, world.body_of(self.id()).ok()?)
    }
}

pub fn apply<T: Property>(
    mut physics: ResMut<PhysicsWorld>,
    pending: Res<Pending>,
    values: Query<(Entity, Ref<T>)>,
    mut removed: RemovedComponents<T>,
    handles: Query<&T::Handle>,
    bodies: Query<&BodyHandle>,
    (mut edits, report): (Edits, Report),
) {
    if values.is_empty() && removed.is_empty() {
        return;
    }
    let world = &mut **physics;
    let value_of = |entity| values.get(entity).ok().map(|(_, value)| *value);
    let apply_to = |world: &mut World, entity: Entity, own: Option<T>| {
        let Ok(handle) = handles.get(entity) else { return };
        let value = own.or_else(|| value_of(handle.body(world).filter(|_| T::IS_INHERITED)?));
        // An entity whose body or collider was refused has had its error.
        if let Err(error) = T::apply(value, world, handle)
            && handle.linked(world, entity).is_some()
        {
            report.refused::<T>(
                if own.is_some() { entity } else { handle.body(world).unwrap_or(entity) },
                error,
            );
        }
    };

    let new_ones = T::Handle::new_ones(&pending);
    for &entity in new_ones {
        let own = value_of(entity);
        if own.is_some() || T::IS_INHERITED {
            apply_to(world, entity, own);
        }
    }
    let mut follow = |entity: Entity, own: Option<T>| {
        if own.is_none() || !new_ones.contains(&entity) {
            apply_to(world, entity, own);
        }
        if T::IS_INHERITED
            && let Ok(body) = bodies.get(entity)
        {
            let colliders = world.colliders_of(body.id()).into_iter().flatten();
            let heirs = colliders.filter_map(|collider| ColliderHandle::entity(world, collider));
            let heirs: Vec<Entity> =
                heirs.filter(|&heir| !values.contains(heir) && !new_ones.contains(&heir)).collect();
            heirs.into_iter().for_each(|heir| apply_to(world, heir, None));
        }
    };
    removed.read().filter(|&entity| !values.contains(entity)).for_each(|entity| follow(entity, None));
    let index_of = |entity| {
        // A body may have a material for its colliders, and none of its own.
        let of_body = || bodies.get(entity).ok().map(|body| usize::MAX - body.index());
        handles.get(entity).ok().map(Link::index).or_else(of_body)
    };
    for (_, entity) in edits.in_order(edits.ticks(), &values, |entity, _| index_of(entity)) {
        follow(entity, value_of(entity));
    }
}
