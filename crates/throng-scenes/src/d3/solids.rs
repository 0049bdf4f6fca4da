//! A 3D world has no contacts, so their keys do nothing here. The command warns of a scene that needs them.

use throng::Participant;

use super::{Body, Collider, Scene, engine};
use crate::SceneError;

pub(super) const COLLIDE: bool = false;

pub(super) fn configure(_: &Scene, _: &mut engine::World) -> Result<(), SceneError> {
    Ok(())
}

pub(super) fn body(_: &Body, body: engine::Body) -> engine::Body {
    body
}

pub(super) fn collider(_: &Collider, collider: engine::Collider) -> engine::Collider {
    collider
}

pub(super) fn enters(_: &engine::World) -> impl Iterator<Item = [Participant; 2]> {
    std::iter::empty()
}

pub(super) use enters as exits;
