//! A deterministic 2D and 3D physics engine for scenes where tens of thousands of things move.
//!
//! Start from [`d2::World`] or [`d3::World`]. One program can hold both. Their methods are the same, but
//! that 3D can also lock single axes.
//!
//! ```
//! use throng::d2::{Body, Collider, World};
//!
//! let mut world = World::new();
//! world.spawn(&Body::fixed().position([2.0, 0.0]), &[Collider::ball(1.0).trigger(true)])?;
//! let player = world.spawn(&Body::dynamic().velocity([60.0, 0.0]), &[Collider::ball(0.5)])?;
//!
//! world.step(1.0 / 60.0)?;
//! assert_eq!(world.trigger_enters().next().unwrap().other.body, player);
//! # Ok::<(), throng::Error>(())
//! ```
//!
//! - Vectors go in as anything that converts to an array, such as those of any version of glam, and
//!   come out as arrays. Units are metres, kilograms, seconds and radians.
//! - A call that returns an [`Error`] has changed nothing; [`d2::World::step`] states the one exception.
//! - Within one version, the same calls give the same bits on every platform, SIMD level and thread count, and
//!   whatever floating-point mode, such as flush-to-zero, the calling thread is in.
//! - Unoptimised, a step is hundreds of times slower. With this in your `Cargo.toml`, your debug builds get
//!   full speed:
//!   ```toml
//!   [profile.dev.package."*"]
//!   opt-level = 3
//!   debug-assertions = false
//!   overflow-checks = false
//!   ```
//! - A program that follows the user docs keeps working in later releases. A release breaks that only where users
//!   gain by it, and its `CHANGELOG.md` then gives the upgrade step. All else may change freely: items that are
//!   hidden from this reference, the bits of results, tolerances, work counters and the wording of errors.
//! - A scene file that a release has written opens, whole, in every later one.
//!
//! | Feature | Adds |
//! |---|---|
//! | `parallel` (default) | threads, from rayon |
//! | `scene-file` | `Scene`, in `d2` and `d3`: saving a world as a JSON file, and loading it |
//! | `tracy` | each step's stages, workers and counts in the Tracy profiler, which your own `tracy-client` dependency turns on |

pub mod d2;
pub mod d3;

mod attractor;
mod check;
mod convex;
mod dimension;
mod error;
mod event;
mod exclusions;
mod fingerprint;
mod handle;
mod lanes;
mod mass;
mod math;
mod outline;
mod plane;
#[cfg(feature = "scene-file")]
mod scene_error;
mod space;
mod state;
mod stats;
mod step;
mod tolerances;
mod wide;

pub use error::{Error, PolygonFault};
pub use event::{Participant, ParticleEvent, TriggerEvent};
pub use handle::{AttractorId, BodyId, ColliderId, ParticleId};
#[cfg(feature = "scene-file")]
pub use scene_error::SceneError;
pub use state::BodyKind;
pub use stats::{StepStats, StepTimes};
#[cfg(feature = "parallel")]
pub use throng_pairs::ThreadsError;
pub use throng_pairs::{
    Aabb, BoxFault, Candidates, Cell, DEFAULT_PAIR_LIMIT, Error as FinderError, Method, Simd, SpatialIndex,
    Threads, Tuning,
};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
