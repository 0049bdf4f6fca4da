//! Built-in scenes and pair workloads, for the tests, the command, the playground and the shootout alike.
//!
//! **Internal.** Its API is not stable.

pub mod d2;
pub mod d3;
pub mod palette;

mod bounds;
mod catalog;
mod hands;
mod scatter;
mod script;
mod sight;
mod simulation;
mod workload;

pub use bounds::Bounds;
pub use catalog::{BUILT_IN, BuiltIn, Scene};
pub use hands::{Dials, Hands, Ray, Tap, Toy};
pub use palette::Mood;
pub use script::{Orbit, Pouring, Script};
pub use sight::{Form, Grain, Model, Sight, is_backdrop};
pub use simulation::{EventCounts, Settings, Simulation};
pub use throng::SceneError;
pub use throng_files::scene::{Falloff, Kind};
pub use workload::{AnyWorkload, MakeWorkload, Workload};
