//! What `d2` and `d3` have alike. Each compiles this folder for its own dimension.

mod description;
pub(super) mod rigid;
mod running;
mod triggers;

pub use self::description::{Attractor, Body, Collider, Scene};
pub(super) use self::running::Model;
pub(crate) use self::{
    rigid::{collisions, mixed_heap, pyramid, sparse_collisions},
    running::Running,
    triggers::{sparse_triggers, triggers},
};
use super::{Lock, N, PEN, ROOM, Rotation, Shape, Spin, engine, figures::figures, locked, upright};
