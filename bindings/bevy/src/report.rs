//! Logging the components that the engine refuses.

use std::fmt::Display;

use bevy_ecs::{prelude::*, system::SystemParam};

#[derive(SystemParam)]
pub struct Report<'w, 's> {
    names: Query<'w, 's, &'static Name>,
}

impl Report<'_, '_> {
    /// Logs that the entity's `T` is of no use, and why.
    #[cold]
    pub fn refused<T>(&self, entity: Entity, cause: impl Display) {
        let component = std::any::type_name::<T>().rsplit("::").next().unwrap_or_default();
        let name = self.names.get(entity).map(|name| format!(" ({:?})", name.as_str())).unwrap_or_default();
        log::error!("the {component} of entity {entity}{name} is refused: {cause}");
    }

    /// The value of a `result` that came of the entity's `T`. An error is logged.
    #[inline]
    pub fn check<T, V>(&self, entity: Entity, result: Result<V, impl Display>) -> Option<V> {
        result.map_err(|cause| self.refused::<T>(entity, cause)).ok()
    }
}
