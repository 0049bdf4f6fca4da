//! The code that `d2` and `d3` share. Each compiles this folder for its own dimension, and supplies the
//! modules that differ: `engine` is Throng's, `rapier` and `salva` are those libraries', and `boxnd` runs
//! Box2D or Box3D.

pub(super) mod motion;
mod parts;
pub(super) mod rays;
pub mod replay;
pub mod throng_world;
pub mod towers;
pub mod water;

#[cfg(feature = "rivals")]
pub mod chain;
#[cfg(feature = "rivals")]
pub mod joint_error;
#[cfg(feature = "rivals")]
pub mod joint_limits;
#[cfg(feature = "rivals")]
pub mod materials;
#[cfg(feature = "rivals")]
pub mod pits;
#[cfg(feature = "rivals")]
pub(super) mod pivot;
#[cfg(feature = "rivals")]
pub mod quality;
#[cfg(feature = "rivals")]
mod quality_meter;
#[cfg(feature = "rivals")]
pub mod rapier_bytes;
#[cfg(feature = "rivals")]
mod rapier_triggers;
#[cfg(feature = "rivals")]
pub mod rapier_walkers;
#[cfg(feature = "rivals")]
mod rapier_world;
#[cfg(feature = "rivals")]
pub mod rivals;
#[cfg(feature = "rivals")]
pub mod salva_world;
#[cfg(feature = "rivals")]
pub mod tower_race;
#[cfg(feature = "rivals")]
pub mod trials;

#[cfg(feature = "rivals")]
use super::{
    Joint, boxnd, geometry, rapier, salva,
    values::{LOCKED, angle_about_z, rotation_about, rotation_about_z, segment, spin},
};
use super::{N, Rotation, Spin, direction, engine, scenes};
