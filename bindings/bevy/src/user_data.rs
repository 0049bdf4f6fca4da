//! Entities as the engine's user data.

use bevy_ecs::entity::Entity;

/// The entity that the user data of a body, a collider or a joint names.
///
/// What you add to the engine's world yourself has no entity, provided that its user data is below 2³¹.
#[inline]
pub fn entity_of(user_data: u64) -> Option<Entity> {
    // Bevy inverts the bits of the index, so a small number stands for an index that no app reaches.
    Entity::try_from_bits(user_data).filter(|entity| entity.index_u32() < 1 << 31)
}

/// As [`entity_of`], with a placeholder for what has no entity.
#[inline]
pub(crate) fn entity_or_placeholder(user_data: u64) -> Entity {
    entity_of(user_data).unwrap_or(Entity::PLACEHOLDER)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_numbers_are_no_entities() {
        assert_eq!([0, 1, 7, (1 << 31) - 1].map(entity_of), [None; 4]);
        let entity = bevy_ecs::world::World::new().spawn_empty().id();
        assert_eq!(entity_of(entity.to_bits()), Some(entity));
    }
}
