//! The built-in scenes and pair workloads that the tests, the command, the playground and the shootout share.
//!
//! **Internal.** Its API is not stable.

pub mod d2;
pub mod d3;
pub mod palette;

mod bounds;
mod catalog;
mod drawing;
#[cfg(feature = "files")]
mod files;
mod interaction;
mod parts;
mod sampling;
mod script;
mod simulation;
mod vector;
mod workload;

pub use bounds::Bounds;
pub use catalog::{AnyScene, BUILT_IN, BuiltIn};
pub use drawing::{ColliderView, DotBatch, Drawable, JointLine, ParticleView, ShapeView, is_backdrop};
pub use interaction::{
    CarControls, EmitterControls, Interactive, LiveSettings, PlayerControls, PlayerView, Ray, SpawnKind,
};
pub use palette::Appearance;
pub use parts::{PartView, Parts};
pub use script::{Orbit, ParticleStream, Script};
pub use simulation::{EventCounts, Settings, Simulation};
pub use throng::SceneError;
pub use throng_files::scene::{Falloff, Kind};
pub use workload::{AnyWorkload, MakeWorkload, Workload};
