//! The code that `d2` and `d3` have in common. Each of them compiles this folder with its own `N` and types.

mod ball_pits;
mod drawing;
mod emitter;
mod grab;
mod interaction;
pub(super) mod rigid;
mod running;
mod scene_def;
mod scene_info;
mod tabletop;
mod triggers;

pub use self::scene_def::SceneDef;
pub(crate) use self::{
    ball_pits::{ball_pit, fountain, stirred_pit},
    rigid::{collisions, mixed_heap, pyramid, sparse_collisions},
    running::RunningScene,
    tabletop::tabletop,
    triggers::{sparse_triggers, triggers},
};
use super::{
    Attractor, Body, COLLISIONS_SPACING, Collider, Description, N, PEN_SIZE, Particle, Rotation, Shape, Spin,
    engine, heading, quaternion, shape_view, spin, upright,
};
