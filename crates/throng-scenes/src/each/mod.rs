//! What `d2` and `d3` have alike. Each compiles this folder for its own dimension.

mod description;
mod emitter;
mod grip;
mod hands;
mod pits;
pub(super) mod rigid;
mod running;
mod sight;
mod survey;
mod triggers;

pub use self::description::{Attractor, Body, Collider, Particle, Scene};
pub(crate) use self::{
    pits::{ball_pit, fountain, stirred_pit},
    rigid::{collisions, mixed_heap, pyramid, sparse_collisions},
    running::Running,
    triggers::{sparse_triggers, triggers},
};
use super::{Lock, N, PEN, ROOM, Rotation, Shape, Spin, engine, form, locked, quaternion, upright};
