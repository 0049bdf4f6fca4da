//! What `d2` and `d3` have alike. Each compiles this folder for its own dimension.

mod emitter;
mod grip;
mod hands;
mod pits;
pub(super) mod rigid;
mod running;
mod scene;
mod sight;
mod survey;
mod triggers;

pub use self::scene::SceneDef;
pub(crate) use self::{
    pits::{ball_pit, fountain, stirred_pit},
    rigid::{collisions, mixed_heap, pyramid, sparse_collisions},
    running::Running,
    triggers::{sparse_triggers, triggers},
};
use super::{
    Attractor, Body, Collider, Description, N, PEN, Particle, ROOM, Rotation, Shape, Spin, engine, form,
    quaternion, upright,
};
