//! What `d2` and `d3` have alike. Each compiles this folder for its own dimension, in which `boxnd` is Box2D
//! or Box3D.

pub(super) mod motion;
pub mod ours;
pub(super) mod rays;

#[cfg(feature = "rivals")]
mod judge;
#[cfg(feature = "rivals")]
pub mod materials;
#[cfg(feature = "rivals")]
pub mod pits;
#[cfg(feature = "rivals")]
pub mod quality;
#[cfg(feature = "rivals")]
mod rapier_triggers;
#[cfg(feature = "rivals")]
mod rapier_world;
#[cfg(feature = "rivals")]
pub mod rivals;

use super::{N, Rotation, Spin, direction, engine, scenes};
#[cfg(feature = "rivals")]
use super::{boxnd, geometry, rapier};
