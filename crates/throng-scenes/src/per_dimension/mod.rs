//! The code that `d2` and `d3` have in common. Each of them compiles this folder with its own `N` and types.

mod ball_pits;
mod drawing;
mod emitter;
mod grab;
mod interaction;
mod joint_grid;
mod joints;
mod ragdolls;
pub(super) mod rigid;
mod running;
mod scene_def;
mod scene_info;
mod tabletop;
mod triggers;

pub(crate) use self::{
    ball_pits::{ball_pit, fountain, stirred_pit},
    rigid::{collisions, mixed_heap, pyramid, sparse_collisions},
    running::RunningScene,
    tabletop::tabletop,
    triggers::{sparse_triggers, triggers},
};
pub use self::{joint_grid::joint_grid, ragdolls::ragdolls, scene_def::SceneDef};
use super::{
    Attractor, Body, COLLISIONS_SPACING, Collider, Description, Joint, N, PEN_SIZE, Particle, Rotation,
    Shape, Spin, engine, heading, quaternion, shape_view, spin, tilt, upright,
};
