//! The code that `d2` and `d3` have in common. Each of them compiles this folder with its own `N` and types.

mod ball_pits;
mod car;
mod cave;
mod drawing;
mod driver;
mod emitter;
mod grab;
mod interaction;
mod joint_grid;
mod joints;
mod linkage;
pub(super) mod platformer;
mod player;
mod progress;
mod ragdolls;
pub(super) mod rigid;
mod rope_bridge;
mod roster;
mod running;
mod scene_def;
mod scene_info;
mod tabletop;
mod triggers;
mod water;
mod wrecking_ball;

pub(crate) use self::{
    ball_pits::{ball_pit, fountain, stirred_pit},
    car::car,
    cave::cave,
    platformer::platformer,
    rigid::{collisions, mixed_heap, pyramid, sparse_collisions},
    rope_bridge::rope_bridge,
    running::RunningScene,
    tabletop::tabletop,
    triggers::{sparse_triggers, triggers},
    water::{dam_break, water_wheel},
    wrecking_ball::wrecking_ball,
};
pub use self::{joint_grid::joint_grid, ragdolls::ragdolls, scene_def::SceneDef};
use super::{
    Attractor, Body, COLLISIONS_SPACING, Collider, Description, Joint, N, PEN_SIZE, Particle, Rotation,
    Shape, Spin, engine, heading, quaternion, shape_view, spin, spin_vector, tilt, trinkets, upright,
};
