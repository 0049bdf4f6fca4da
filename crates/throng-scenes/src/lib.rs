//! Built-in scenes, pair workloads and the scene file, for the tests, the command and the shootout alike.
//!
//! **Internal.** The scene file's format is stable; this crate's API is not.

pub mod d2;
pub mod d3;

mod catalog;
mod error;
mod figure;
mod file;
mod scatter;
mod script;
mod simulation;
mod workload;

pub use catalog::{BUILT_IN, BuiltIn, Scene};
pub use error::SceneError;
pub use figure::{Figure, Fill, Mood, Outline};
pub use file::{Falloff, Kind};
pub use script::{Orbit, Pouring, Script};
pub use simulation::{EventCounts, Settings, Simulation};
pub use workload::{AnyWorkload, MakeWorkload, Workload};
