//! Built-in scenes, pair workloads and the scene file, for the tests, the command, the playground and the shootout alike.
//!
//! **Internal.** The scene file's format is stable; this crate's API is not.

pub mod d2;
pub mod d3;
pub mod palette;

mod bounds;
mod catalog;
mod error;
mod file;
mod hands;
mod scatter;
mod script;
mod sight;
mod simulation;
mod workload;

pub use bounds::Bounds;
pub use catalog::{BUILT_IN, BuiltIn, Scene};
pub use error::SceneError;
pub use file::{Falloff, Kind};
pub use hands::{Dials, Hands, Ray, Tap, Toy};
pub use palette::Mood;
pub use script::{Orbit, Pouring, Script};
pub use sight::{Form, Grain, Model, Sight, is_backdrop};
pub use simulation::{EventCounts, Settings, Simulation};
pub use workload::{AnyWorkload, MakeWorkload, Workload};
