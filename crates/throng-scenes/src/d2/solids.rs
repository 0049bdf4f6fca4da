//! The keys and the events that only a world with contacts has.

use throng::Participant;

use super::{Body, Collider, Scene, engine};
use crate::SceneError;

pub(super) const COLLIDE: bool = true;

pub(super) fn configure(scene: &Scene, world: &mut engine::World) -> Result<(), SceneError> {
    world.set_length_unit(scene.length_unit).map_err(SceneError::at("length_unit"))
}

pub(super) fn body(keys: &Body, body: engine::Body) -> engine::Body {
    body.bullet(keys.bullet)
}

pub(super) fn collider(keys: &Collider, collider: engine::Collider) -> engine::Collider {
    collider.friction(keys.friction).restitution(keys.restitution).swept(keys.swept)
}

pub(super) fn enters(world: &engine::World) -> impl Iterator<Item = [Participant; 2]> {
    world.collision_enters().map(|collision| [collision.first, collision.second])
}

pub(super) fn exits(world: &engine::World) -> impl Iterator<Item = [Participant; 2]> {
    world.collision_exits().map(|collision| [collision.first, collision.second])
}
