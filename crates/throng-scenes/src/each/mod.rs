//! What `d2` and `d3` have alike. Each compiles this folder for its own dimension.

mod description;
mod running;
mod triggers;

pub use self::description::{Attractor, Body, Collider, Scene};
pub(crate) use self::{
    running::Running,
    triggers::{sparse_triggers, triggers},
};
use super::{N, PEN, Rotation, Shape, Spin, engine, outlines, solids, upright};
